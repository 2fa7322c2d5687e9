// Actors as plain data, and back. A record is one actor: a table that holds nothing but booleans,
// numbers, strings and tables, so it reads the same in any run. docs/save-format.md lays it out.
#pragma once

#include "core/value/schemas.h"
#include "core/world/players.h"

enum { KEEL_SNAPSHOT_FORMAT = 1 };

// Where actors are taken from or put. All of it is borrowed.
typedef struct KeelStage {
    KeelMemory *memory; // pays for all that is made
    KeelWorld *world;
    struct KeelPrefabs *prefabs;
    KeelPlayers *players;
    const KeelSchemas *schemas;

    // Tells this run from others. With it, a reference to an actor that is not among the records
    // lasts as long as the run. With 0, it is left out.
    int64_t run;
} KeelStage;

// Taking records. The world must not change between the open and the close.
typedef struct KeelCapture KeelCapture;

// Of those actors and all below them, or with NULL of the whole world, state actors included.
// Leaves out those that are gone, ending or unsaved, and all below them.
KeelStatus keel_capture_open(KeelStage stage, const KeelActorIds *actors, KeelCapture **capture,
                             KeelError *error);

// Records count from 0, and each has its index + 1 for an id.
size_t keel_capture_count(const KeelCapture *capture);
KeelStatus keel_capture_record(KeelCapture *capture, size_t index, KeelValue *record,
                               KeelError *error);

// The id of the actor's record, or 0.
int64_t keel_capture_id(const KeelCapture *capture, KeelActorId actor);

// Any value, such as a package's storage, as plain data that refers to these records.
KeelStatus keel_capture_pack(KeelCapture *capture, KeelValue value, KeelValue *packed,
                             KeelError *error);

// Harmless on NULL.
void keel_capture_close(KeelCapture *capture);

// Making actors from records, which are not trusted: open, add each record, build, commit, close.
// After a failure, only close. Between build and commit the new actors exist but are in no query,
// and scripts may run: that is the time to end the old ones. The new have KEEL_ACTOR_SET_ASIDE.
typedef struct KeelRestore KeelRestore;

KeelStatus keel_restore_open(KeelStage stage, KeelRestore **restore, KeelError *error);

// In the order in which they were taken. Retains the record, which must not change.
KeelStatus keel_restore_add(KeelRestore *restore, KeelValue record, KeelError *error);

// After the adds: that record stands for an actor that exists, such as a state actor. The commit
// gives the actor the record's tags, components and children in the place of its own components
// and tags, so call components_end for it first.
KeelStatus keel_restore_onto(KeelRestore *restore, int64_t id, KeelActorId actor, KeelError *error);

// Checks and builds everything. No actor that was in the world changes.
KeelStatus keel_restore_build(KeelRestore *restore, KeelError *error);

// These two follow the build. The actor is 0 if there is none for that id.
KeelActorId keel_restore_actor(KeelRestore *restore, int64_t id);

// Undoes keel_capture_pack. A struct of an unknown type stays a stand-in, as in codec.h.
KeelStatus keel_restore_unpack(KeelRestore *restore, KeelValue packed, KeelValue *value,
                               KeelError *error);

// Cannot fail. Gives the actors for actors_start, parents first, borrowed until the close.
const KeelActorIds *keel_restore_commit(KeelRestore *restore);

// Without a commit, removes all that was built. Harmless on NULL.
void keel_restore_close(KeelRestore *restore);

// All records as one value, `{ format = 1, actors = { ... }, given = { ... } }`.
KeelStatus keel_snapshot_take(KeelStage stage, const KeelActorIds *actors, KeelValue *snapshot,
                              KeelError *error);

// Opens, adds and builds such a value. The caller commits and closes, and releases `given`: a list
// of the new actors that stand for those which keel_snapshot_take was given.
KeelStatus keel_snapshot_build(KeelStage stage, KeelValue snapshot, KeelRestore **restore,
                               KeelValue *given, KeelError *error);
