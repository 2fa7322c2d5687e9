// The players of one runtime, and the state actors that Keel makes for them and for the world.
#pragma once

#include "core/world/world.h"

enum { KEEL_PLAYER_TEXT_LIMIT = 255 }; // bytes, of an id and of a name

#define KEEL_LOCAL_PLAYER_ID "local"
#define KEEL_LOCAL_PLAYER_NAME "Player"

// Never moves, and stays known after leaving: whoever joins with its id is this player again.
typedef struct KeelPlayer {
    KeelReference reference;
    bool is_present;
    KeelLink in_present;
    KeelActorId state; // 0 until it is needed. Like the pawn, it may have been destroyed since.
    KeelActorId pawn;
    KeelVec2 view; // where they look from while they have no pawn
    char name[KEEL_PLAYER_TEXT_LIMIT + 1];
    char id[];
} KeelPlayer;

// Zeroed but for `memory` is empty. Must not move.
typedef struct KeelPlayers {
    KeelMemory *memory;
    KEEL_ARRAY(KeelPlayer *) known; // the absent too, oldest first
    KeelMap by_id;
    KeelList present;        // in the order in which they joined
    KeelPlayer *me;          // this machine's, or NULL
    KeelActorId world_state; // like a player's `state`
} KeelPlayers;

void keel_players_free(KeelPlayers *players);

// Present or not. Each is NULL if there is none.
KeelPlayer *keel_players_find(const KeelPlayers *players, const char *id);
KeelPlayer *keel_players_get(const KeelPlayers *players, KeelReference reference);

// The player of that id. One who was unknown is made, absent and named after the id.
// An id, like a name, is UTF-8 of 1 to KEEL_PLAYER_TEXT_LIMIT bytes.
KeelStatus keel_players_know(KeelPlayers *players, const char *id, KeelPlayer **player,
                             KeelError *error);

KeelStatus keel_player_set_name(KeelPlayer *player, const char *name, KeelError *error);

// Harmless when repeated. An absent player keeps their state actor and their pawn.
void keel_player_set_present(KeelPlayers *players, KeelPlayer *player, bool is_present);

// Takes the pawn from whoever had it. 0 leaves the player without one.
void keel_player_possess(KeelPlayers *players, KeelPlayer *player, KeelActorId pawn);

// The same, and the player owns the new pawn in the place of the old one, as far as they have
// `net`.
KeelStatus keel_player_take_pawn(KeelWorld *world, KeelPlayers *players, KeelPlayer *player,
                                 KeelActorId pawn, KeelError *error);

// `state` points at a player's `state` or at `world_state`. If that is no actor, or one that has
// gone, this makes a bare one, flagged KEEL_ACTOR_STATE and KEEL_ACTOR_PERSISTENT. It has
// `net`, and is always relevant.
KeelStatus keel_state_actor_ensure(KeelWorld *world, KeelActorId *state, KeelError *error);

// The same for a player's, which they own.
KeelStatus keel_player_ensure_state(KeelWorld *world, KeelPlayer *player, KeelError *error);
