// Reaching components and their methods from C. A component's Lua side, its `self`, lives in the
// state of the package that defined its type: "at home" below means that `L` is of that state.
#pragma once

#include "bindings/runtime/callbacks.h"
#include "bindings/world/component_life.h"
#include "core/net/modes.h"

// What to keep across a call into Lua, which may remove any component.
typedef struct ComponentId {
    KeelActorId actor;
    KeelHandle component;
} ComponentId;

static inline ComponentId component_id(const KeelComponent *component)
{
    return (ComponentId){component->actor->id, component->id};
}

// NULL once it is gone.
KeelComponent *component_resolve(const Runtime *runtime, ComponentId id);

// The package that defined it.
Package *component_type_package(const KeelComponentType *type);

// Pushes what `actor:get` gives the caller, at home or not.
void push_component(lua_State *L, KeelComponent *component);

// At home. Pushes its `self`. Runs no script.
void component_push_self(lua_State *L, KeelComponent *component);

// The component whose `self` is at the index, or NULL.
KeelComponent *component_of_self(lua_State *L, int index);

// At home. Both push the type's method, inherited or not, and say whether there is one; if not,
// they push nil. The first gives the wrapper, if the method has one, and the second never does.
bool component_push_method(lua_State *L, const KeelComponentType *type, const char *name);
bool component_push_bare_method(lua_State *L, const KeelComponentType *type, const char *name);

// The same, passing over outer wrappers only.
bool component_push_inner_method(lua_State *L, const KeelComponentType *type, const char *name);

// Calls the method, if the component has it, from anywhere. An error is reported, and gives false.
// `push` gives the arguments after `self`, and may be NULL.
bool component_call(KeelComponent *component, const char *name, PushArguments push, void *context);

// `end_play` if it has begun play; then what is bound to it is released, and it goes. Harmless on
// one that is ending. It runs scripts, and does not raise.
void component_remove(Runtime *runtime, KeelComponent *component, EndReason reason);

// Says what this machine is now, and starts and stops ticks to match each type's `tick_on`.
void components_set_machine(Runtime *runtime, KeelMachine machine);

// Stands in for one method wherever a component of a type, or of one that extends it, is asked for
// that: `self:name()`, the lifecycle and ticks. It does so even where the type has no such method.
// `function` is called at home with the method's arguments, `self` first, and has the name as its
// upvalue 1. Of several for one name only one is called, so it must serve them all.
typedef struct MethodWrapper {
    KeelLink in_type; // in no list once the type has gone; a reload keeps it
    const char *name; // borrowed
    lua_CFunction function;
    bool is_outer; // it comes before the others, and goes on with component_push_inner_method
} MethodWrapper;

// The wrapper is the caller's, and stays put until it is taken off. That is harmless when repeated.
void component_type_wrap(KeelComponentType *type, MethodWrapper *wrapper);
void component_type_unwrap(MethodWrapper *wrapper);

// The type's own MethodWrappers, oldest first, without those of the type that it extends.
const KeelList *component_type_wrappers(const KeelComponentType *type);
