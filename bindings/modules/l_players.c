/// Who is playing. A game without a network has one local player.
/// @module players

#include "bindings/runtime/callbacks.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/actors.h"
#include "bindings/world/players.h"

static int push_if_present(lua_State *L, const KeelPlayer *player)
{
    push_reference(L, player && player->is_present ? player->reference : 0);
    return 1;
}

/// Those who are present, in the order in which they joined.
/// @return keel.Player[] players
static int l_players_list(lua_State *L)
{
    const KeelList *present = &runtime_players(runtime_of(L))->present;
    lua_createtable(L, (int)present->count, 0);
    lua_Integer count = 0;
    for (const KeelLink *link = present->first; link; link = link->next) {
        push_reference(L, KEEL_CONTAINER(link, KeelPlayer, in_present)->reference);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

/// The player with that id, if they are present.
/// @param id string
/// @return keel.Player? player
static int l_players_find(lua_State *L)
{
    const char *id = check_text(L, 1);
    return push_if_present(L, keel_players_find(runtime_players(runtime_of(L)), id));
}

/// The player at this machine. A dedicated server has none, nor has a client until it is let in.
/// @return keel.Player? player
static int l_players_me(lua_State *L)
{
    return push_if_present(L, runtime_players(runtime_of(L))->me);
}

/// Calls back for each player who joins from now on. The local player's turn comes when the game
/// starts, after the `app.on_start` callbacks have run up to their first wait.
/// @param callback fun(player: keel.Player)
/// @return keel.Handle listener
static int l_players_on_join(lua_State *L)
{
    return callbacks_add(L, &players_of(runtime_of(L))->on_join);
}

/// Calls back for each player who has left. Their `state` and `pawn` can still be read.
/// @param callback fun(player: keel.Player)
/// @return keel.Handle listener
static int l_players_on_leave(lua_State *L)
{
    return callbacks_add(L, &players_of(runtime_of(L))->on_leave);
}

static int open_players(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"find", l_players_find},       {"list", l_players_list},         {"me", l_players_me},
        {"on_join", l_players_on_join}, {"on_leave", l_players_on_leave}, {NULL, NULL},
    };
    class_declare(L, &player_class);
    luaL_newlib(L, functions);
    return 1;
}

static bool is_present(Vm *vm, KeelReference reference)
{
    const Runtime *runtime = package_of_vm(vm)->runtime;
    if (keel_reference_kind(reference) == KEEL_ACTOR_REFERENCE) {
        return actor_is_valid(&runtime->world->core, reference);
    }
    const KeelPlayer *player = keel_players_get(runtime_players(runtime), reference);
    return player && player->is_present;
}

static void create_players(Runtime *runtime, void *state)
{
    Players *players = state;
    players->core.memory = runtime->memory;
    runtime->vms.is_present = is_present;
}

static void announce_me(Runtime *runtime, void *state)
{
    Players *players = state;
    players->has_announced_me = true;
    if (players->core.me && players->core.me->is_present) {
        players_tell(runtime, &players->on_join, players->core.me);
    }
}

static void destroy_players(Runtime *runtime, void *state)
{
    (void)runtime;
    Players *players = state;
    keel_players_free(&players->core);
}

const Module players_module = {
    .name = "players",
    .open = open_players,
    .state_size = sizeof(Players),
    .create = create_players,
    .after_start = announce_me,
    .destroy = destroy_players,
};
