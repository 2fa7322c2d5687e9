// A runtime's players, and players as Lua sees them. Push one with push_reference.
#pragma once

#include "bindings/runtime/registry.h"
#include "core/world/players.h"

// The state of players_module.
typedef struct Players {
    KeelPlayers core;
    bool has_chosen_me;    // until then, the first to ask for the players makes the local one
    bool has_announced_me; // the game has started, and on_join has had its turn
    Callbacks on_join;
    Callbacks on_leave;
} Players;

extern const Module players_module;

Players *players_of(const Runtime *runtime);

// Saves read and write these directly: `known` has the absent players too.
KeelPlayers *runtime_players(const Runtime *runtime);

// Both run the scripts' callbacks, do not raise, and are harmless when repeated.
void player_join(Runtime *runtime, KeelPlayer *player);
void player_leave(Runtime *runtime, KeelPlayer *player);

// The local player leaves, for a client or a dedicated server, and comes back. Both may run
// scripts.
void players_dismiss_me(Runtime *runtime);
void players_restore_me(Runtime *runtime);

// Calls `on_join` or `on_leave`, and changes nothing.
void players_tell(Runtime *runtime, Callbacks *callbacks, KeelPlayer *player);

// Each raises unless the argument is a player, who for the second must be present.
KeelPlayer *check_known_player(lua_State *L, int argument);
KeelPlayer *check_player(lua_State *L, int argument);

// For the metatable that all light userdata share.
extern const Class player_class;

// For the table of keel.world.
int l_world_state(lua_State *L);
