// On a server: when each thing about a replicated actor last changed, and the bodies of the
// messages that tell a client. docs/net-protocol.md describes the bytes; replica.h reads them.
#pragma once

#include "core/net/actor_properties.h"
#include "core/net/net_ids.h"
#include "core/net/wire.h"

typedef struct KeelFieldNote {
    uint64_t version;
    uint64_t stamp;
} KeelFieldNote;

// One for each type of which the actor has, or has had, a component.
typedef struct KeelComponentState {
    uint32_t key;
    KeelHandle component; // 0 once it is removed
    KeelReplication mode;
    uint64_t stamp;      // of its coming or going
    uint64_t mode_stamp; // a reload can change the mode
    uint64_t version;
    KeelSchema *schema;
    KeelFieldNote *fields; // beside the schema's
} KeelComponentState;

// In the `content` of a server's KeelNetActor. Stamps count this actor's changes, from 1.
typedef struct KeelActorState {
    uint64_t stamp;
    KeelReference owning_player;
    uint64_t prints[KEEL_PROPERTY_COUNT];
    uint64_t stamps[KEEL_PROPERTY_COUNT];
    KEEL_ARRAY(KeelComponentState) components;
} KeelActorState;

// Brings the actor's state up to date, and makes it if need be. NULL when out of memory, after
// which it may be called again.
const KeelActorState *keel_actor_state_note(const KeelWorld *world, KeelNetActor *net);

// Harmless when repeated.
void keel_actor_state_free(KeelNetActor *net);

// Call before a component's `init`. If it is on a replicated actor, or on a part of one, this keeps
// what was given to the fields that are not replicated, for all who come later. False when out of
// memory.
bool keel_component_keep_given(const KeelWorld *world, KeelComponent *component);

// Stands for a component's type in every message but the one that brings it.
uint32_t keel_component_key(const KeelComponent *component);

// The first byte of a spawn, after the id.
typedef enum KeelSpawnKind {
    KEEL_SPAWN_ACTOR,
    KEEL_SPAWN_WORLD_STATE,
    KEEL_SPAWN_PLAYER_STATE,
} KeelSpawnKind;

// The first byte of what is said about one component.
typedef enum KeelComponentNews {
    KEEL_NEWS_END, // of the list
    KEEL_NEWS_CHANGED,
    KEEL_NEWS_REMOVED,
    KEEL_NEWS_ADDED,
    KEEL_NEWS_INHERITED, // added by the actor's prefab
} KeelComponentNews;

// One client, and what it has been told of the actor. Writing brings the last two up to date.
typedef struct KeelAudience {
    KeelReference player;
    uint64_t stamp;
    bool is_owner;
} KeelAudience;

typedef struct KeelStateWriter {
    KeelNetIds *ids;
    KeelPrefabs *prefabs;
    KeelBuffer *out;
    KeelAudience audience;
    KeelError *error;

    bool has_news;       // if not, the message is not worth sending
    bool has_new_parent; // or has lost the one it had
} KeelStateWriter;

// Both note the actor's changes first. After a failure, `out` holds nothing of use.
KeelStatus keel_actor_write_spawn(KeelStateWriter *writer, KeelActor *actor);
KeelStatus keel_actor_write_changes(KeelStateWriter *writer, KeelActor *actor);
