// Bringing actors into play, and ending them. Nothing here raises, and all of it runs scripts.
#pragma once

#include "bindings/world/actors.h"

typedef enum EndReason {
    END_DESTROYED,
    END_TRAVEL,
    END_REMOVED,
    END_IRRELEVANT,
    END_QUIT,
} EndReason;

// As scripts see it: "destroyed".
const char *end_reason_name(EndReason reason);

// For actors that the core has just built, parents first: `init` on all, then `post_load` if they
// come from a save, then world.on_spawn and `begin_play` for each that is active. What has
// happened to an actor or component already is not repeated, so call it again after adding
// components or switching actors on or off. The caller owns `ids`.
void actors_start(Runtime *runtime, const KeelActorId *ids, size_t count, bool is_loaded);

// The same for an actor and all below it. False when out of memory.
bool actors_start_tree(Runtime *runtime, KeelActor *root);

// Destroys an actor and all below it: they stop being valid at once, then come world.on_destroy
// and `end_play`, children first, and then they go. Harmless on one that is not valid. Deep in a
// chain of such calls, the callbacks run when the outermost is done.
void actor_destroy(Runtime *runtime, KeelActorId id, EndReason reason);

// Call for the root of each spawn by a script. If that is a file's top level, a reload of the file
// replaces the actor. False when out of memory.
bool actor_note_spawner(Package *package, KeelActorId id);

// Destroys every actor that there is now, oldest first, except those with one of the flags in
// `spared` and what is below them. A spared actor is detached from a parent that goes.
void actors_destroy_all(Runtime *runtime, EndReason reason, uint32_t spared);
