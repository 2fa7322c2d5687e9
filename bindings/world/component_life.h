// The part that components play in an actor's life; see lifecycle.h.
#pragma once

#include "bindings/world/lifecycle.h"

typedef enum ComponentStage {
    STAGE_INIT,
    STAGE_POST_LOAD,
    STAGE_BEGIN_PLAY,
} ComponentStage;

// Calls that method on each of the actor's components that has not had it, while the actor stays
// valid. STAGE_BEGIN_PLAY is given for inactive actors too: it then begins nothing, and for either
// kind it starts or stops ticks to match. It does not raise.
void components_reach(Runtime *runtime, KeelActorId id, ComponentStage stage);

// For an actor that is ending: `end_play` on each component that has begun play, newest first.
// Then it releases what is bound to them and forgets them, so that the core may free them.
void components_end(Runtime *runtime, KeelActorId id, EndReason reason);

// A type's name or the type itself, as `actor:get` takes them. Raises if it is unknown.
KeelComponentType *check_component_type(lua_State *L, int argument);

// The same in a table of options. NULL if it is left out.
KeelComponentType *option_component_type(lua_State *L, int argument, const char *name);

// The living component that the value at the index stands for, from any package, or NULL.
KeelComponent *to_component(lua_State *L, int index);
