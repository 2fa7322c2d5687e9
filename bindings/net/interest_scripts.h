// What components have to say about who gets their actor: `net_priority` and `net_dormant`.
#pragma once

#include "bindings/runtime/runtime.h"
#include "core/world/components.h"

typedef struct TypeAnswer {
    const KeelComponentType *type; // only ever compared
    bool has_priority;
} TypeAnswer;

// Which types have `net_priority`. Empty it each frame, since a script may add one at any time.
typedef KEEL_ARRAY(TypeAnswer) TypeAnswers;

// Runs no script.
bool actor_has_own_priority(Runtime *runtime, TypeAnswers *known, const KeelActor *actor);

// Both run scripts, and do not raise. A method that fails is reported, and has no say.

// The greatest number that the actor's components give, or `otherwise` if none gives one.
double ask_net_priority(Runtime *runtime, KeelActorId actor, KeelReference player,
                        double otherwise);

// Whether some component says so, and none says otherwise.
bool ask_net_dormant(Runtime *runtime, KeelActorId actor, KeelReference player);
