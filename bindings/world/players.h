// A runtime's players, and players as Lua sees them. Push one with push_reference.
#pragma once

#include "bindings/runtime/registry.h"
#include "core/world/players.h"

// Saves read and write these directly: `known` has the absent players too.
KeelPlayers *runtime_players(const Runtime *runtime);

// Both run the scripts' callbacks, do not raise, and are harmless when repeated.
void player_join(Runtime *runtime, KeelPlayer *player);
void player_leave(Runtime *runtime, KeelPlayer *player);

// Raises unless the argument is a player who is present.
KeelPlayer *check_player(lua_State *L, int argument);

// For the metatable that all light userdata share.
extern const Class player_class;

// For the tables of keel.world and keel.testing.
int l_world_state(lua_State *L);
int l_testing_spawn_player(lua_State *L);
