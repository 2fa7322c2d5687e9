// What the world keeps for an actor with `net`. The rules that read it are in core/net/.
#pragma once

#include "core/base/array.h"
#include "core/base/list.h"
#include "core/base/map.h"
#include "core/base/status.h"
#include "core/value/reference.h"

struct KeelActor;
struct KeelWorld;

typedef uint64_t KeelNetId; // from 1 up, and never used again

typedef enum KeelDormancy {
    KEEL_DORMANCY_AWAKE,
    KEEL_DORMANCY_NEVER,
    KEEL_DORMANCY_PARTIAL,
    KEEL_DORMANCY_ALL,
    KEEL_DORMANCY_INITIAL,
    KEEL_DORMANCY_COUNT,
} KeelDormancy;

extern const char *const keel_dormancy_names[]; // in that order, and then NULL

// The keys of `net`, but for `owner`.
typedef struct KeelNetOptions {
    double cull_distance;
    double priority;
    double max_speed; // INFINITY unless given
    KeelDormancy dormancy;
    bool always_relevant;
    bool only_relevant_to_owner;
    bool use_owner_relevancy;
    bool is_moved_by_owner;
} KeelNetOptions;

extern const KeelNetOptions keel_net_defaults;

typedef enum KeelNetTieKind {
    KEEL_TIE_OWNER,      // to a player or an actor
    KEEL_TIE_INSTIGATOR, // to an actor
    KEEL_TIE_FORCED,     // to a player, for whom it is relevant in any case
} KeelNetTieKind;

// Lets a net actor be found from the player or actor that it names.
typedef struct KeelNetTie {
    struct KeelNetActor *net;
    KeelNetTieKind kind;
    KeelReference target;
    KeelLink in_target;
    struct KeelNetTie *next; // of the same net actor
} KeelNetTie;

// Never moves, and is charged to its actor's account.
typedef struct KeelNetActor {
    struct KeelActor *actor;
    KeelNetId id;           // of a replica, the server's
    KeelNetOptions options; // changed only by keel_net_actor_configure
    KeelReference owner;    // a player, an actor that may have gone since, or 0
    uint32_t flush_count;   // see core/net/dormancy.h

    bool is_replica;    // it is a client's copy of the server's actor
    bool is_owned_here; // of a replica: the server says that this client owns it

    KeelLink in_all;
    KeelLink in_always_relevant;
    KeelNetTie *ties;

    // For the features of those names. Each frees its own, at the latest on KEEL_NET_GOING.
    void *content;
    void *interest;
    void *motion;
} KeelNetActor;

typedef enum KeelNetEvent {
    KEEL_NET_MADE,       // the rest of its actor may not have been built yet
    KEEL_NET_CONFIGURED, // its options have changed, of which dormancy is one
    KEEL_NET_OWNED,      // its owner has changed or gone, or that of an actor that owns it
    KEEL_NET_TIED,       // its instigator or an ancestor has changed, or for whom it is forced
    KEEL_NET_FLUSHED,
    KEEL_NET_GOING, // its actor is about to be freed, or to lose `net`
} KeelNetEvent;

// `notice` runs in the middle of a change, so it only takes notes: it runs no script, and does not
// change the world. Append `link` to `observers` to begin, and remove it to stop.
typedef struct KeelNetObserver {
    KeelLink link;
    void (*notice)(struct KeelNetObserver *observer, KeelNetActor *net, KeelNetEvent event);
} KeelNetObserver;

// A world's `net`. Zeroed is empty. The lists also hold actors that are ending or inactive.
typedef struct KeelNetActors {
    KeelList all;             // by `in_all`, oldest first
    KeelList always_relevant; // by `in_always_relevant`
    KeelList observers;
    KeelMap by_id;
    KeelMap replicas_by_id;
    KeelMap ties; // from a target to a KeelList
    KeelNetId last_id;
} KeelNetActors;

// Every actor must have lost its record.
void keel_net_actors_free(KeelNetActors *actors);

// Gives the actor these options, and `net` if it has none. Fails only for lack of memory.
KeelStatus keel_net_actor_configure(struct KeelWorld *world, struct KeelActor *actor,
                                    const KeelNetOptions *options);

// Harmless on an actor without `net`.
void keel_net_actor_remove(struct KeelWorld *world, struct KeelActor *actor);

// Makes the actor the replica of the server's `id`, with `net` if it has none. Do so before its
// begin_play. KEEL_DAMAGED if another replica has that id.
KeelStatus keel_net_actor_make_replica(struct KeelWorld *world, struct KeelActor *actor,
                                       KeelNetId id, KeelError *error);

// Among this machine's own actors, and among replicas. NULL if there is none.
KeelNetActor *keel_net_actor_find(const struct KeelWorld *world, KeelNetId id);
KeelNetActor *keel_net_replica_find(const struct KeelWorld *world, KeelNetId id);

void keel_net_actor_notify(struct KeelWorld *world, KeelNetActor *net, KeelNetEvent event);
