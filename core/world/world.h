// The actors of one runtime. The world holds state and keeps it consistent; it calls nobody, so
// `end_play` and the like are for the layer above to run before and after a change.
#pragma once

#include "core/base/list.h"
#include "core/base/map.h"
#include "core/base/status.h"
#include "core/space/space.h"
#include "core/value/value.h"
#include "core/world/net_record.h"

typedef enum KeelActorFlag {
    KEEL_ACTOR_HIDDEN = 1 << 0,
    KEEL_ACTOR_NO_COLLISION = 1 << 1,
    KEEL_ACTOR_PERSISTENT = 1 << 2, // it outlives a travel
    KEEL_ACTOR_UNSAVED = 1 << 3,
    KEEL_ACTOR_ANNOUNCED = 1 << 4, // world.on_spawn has told of it

    // These decide whether queries find it, and change only through keel_actor_set_flag.
    KEEL_ACTOR_STATE = 1 << 5,        // Keel made it, for the world or for a player
    KEEL_ACTOR_ENDING = 1 << 6,       // destroyed, and still readable for its end_play
    KEEL_ACTOR_SWITCHED_OFF = 1 << 7, // by its prefab's groups
    KEEL_ACTOR_INACTIVE = 1 << 8,     // it or an ancestor is switched off; the world keeps this
    KEEL_ACTOR_SET_ASIDE = 1 << 9,    // its file is being reloaded, or it is being restored
    KEEL_ACTOR_ABSENT = 1 << 10,      // it only holds saved data, for a prefab that is not there

    KEEL_ACTOR_SOLID = 1 << 15, // its shape blocks others

    KEEL_ACTOR_UNLISTED = KEEL_ACTOR_STATE | KEEL_ACTOR_ENDING | KEEL_ACTOR_INACTIVE |
                          KEEL_ACTOR_SET_ASIDE | KEEL_ACTOR_ABSENT,
} KeelActorFlag;

typedef struct KeelTransform {
    KeelVec3 position;
    KeelVec3 rotation; // yaw about Z in `x`, then pitch about Y in `y` and roll about X in `z`
    KeelVec3 scale;
} KeelTransform;

#define KEEL_IDENTITY ((KeelTransform){.scale = {1, 1, 1}})

// What most actors do without, and so get only when they need it.
typedef struct KeelActorExtras {
    struct KeelActor *actor;
    struct KeelName *name;
    KeelLink in_name;

    struct KeelActor *parent;
    KeelLink in_parent;
    KeelList children;   // of their extras, in the order they were attached
    KeelTransform local; // only while it has a parent
    KeelVec3 rotation;   // in world space, like `scale`
    KeelVec3 scale;

    KeelActorId instigator; // changed only by keel_actor_set_instigator
    KeelNetActor *net;
    KeelList dependants;       // for the layer above, which empties it before the actor goes
    struct KeelOrigin *origin; // the prefab that it comes from; see `release_origin`
} KeelActorExtras;

// Never moves. It is charged to the account of whoever spawned it.
typedef struct KeelActor {
    KeelActorId id;
    uint32_t flags;
    KeelLink in_world;
    struct KeelTagging *tags;         // in the order they were added
    struct KeelComponent *components; // likewise
    KeelActorExtras *extras;          // may be NULL
} KeelActor;

// Must not move.
typedef struct KeelWorld {
    KeelMemory *memory;
    KeelSpace space;
    KEEL_ARRAY(KeelActor *) slots; // beside space.bodies
    KEEL_ARRAY(uint32_t) free_slots;
    KeelList actors; // oldest first
    size_t listed_count;
    uint64_t last_serial;

    KeelMap names;
    KeelMap tags;
    KeelMap component_types;
    struct KeelEpitaph *epitaphs;
    KeelList tilemaps; // of KeelTilemap by `in_world`, oldest first; the layer above owns them
    KeelNetActors net;

    void (*release_origin)(struct KeelOrigin *origin); // set by whoever gives actors an origin
} KeelWorld;

typedef KEEL_ARRAY(KeelActorId) KeelActorIds;

void keel_world_open(KeelWorld *world, KeelMemory *memory);

// Removes what actors are left. Every component type must have been removed, or be so after.
void keel_world_close(KeelWorld *world);

// A bare actor.
KeelStatus keel_world_add(KeelWorld *world, KeelMemory *memory, KeelVec3 position,
                          KeelActor **actor, KeelError *error);

// Frees the actor, its components and all below it.
void keel_world_remove(KeelWorld *world, KeelActor *actor);

// NULL once it has been removed, and for any number that is not an actor of this world.
static inline KeelActor *keel_world_actor(const KeelWorld *world, KeelActorId id)
{
    return keel_space_has(&world->space, id) ? world->slots.items[keel_reference_slot(id)] : NULL;
}

static inline bool keel_actor_is_listed(const KeelActor *actor)
{
    return !(actor->flags & KEEL_ACTOR_UNLISTED);
}

// NULL for an actor without `net`.
static inline KeelNetActor *keel_actor_net(const KeelActor *actor)
{
    return actor->extras ? actor->extras->net : NULL;
}

static inline bool keel_actor_is_replica(const KeelActor *actor)
{
    return keel_actor_net(actor) && actor->extras->net->is_replica;
}

void keel_actor_set_flag(KeelWorld *world, KeelActor *actor, KeelActorFlag flag, bool is_set);

// Brings KEEL_ACTOR_INACTIVE up to date from `root` down, after it has got another parent.
void keel_actor_update_activity(KeelWorld *world, KeelActor *root);

// Makes them if need be. NULL when out of memory.
KeelActorExtras *keel_actor_extras(KeelActor *actor);
