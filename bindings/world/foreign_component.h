// Another package's component: its declared fields, its methods and `actor`, and nothing private.
#pragma once

#include "bindings/world/component_access.h"
#include "core/base/text.h"

// For a state that is not the component's home. One component is always the same Lua value there.
void push_foreign_component(lua_State *L, KeelComponent *component);

// The component that such a value stands for. NULL once it is gone, and for anything else.
KeelComponent *to_foreign_component(lua_State *L, int index);

// From any state: whether the type has the method `nearest->wanted`. If not, its methods' names are
// offered, and are good until a script next runs.
bool component_has_method(lua_State *L, const KeelComponentType *type, KeelNearest *nearest);
