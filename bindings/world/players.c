#include "bindings/world/players.h"

#include "bindings/runtime/callbacks.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/actors.h"

Players *players_of(const Runtime *runtime)
{
    Players *players = runtime_state(runtime, &players_module);
    KeelPlayers *core = &players->core;
    // Not before someone asks. Out of memory, whoever asks next tries again.
    if (!players->has_chosen_me &&
        keel_players_know(core, KEEL_LOCAL_PLAYER_ID, &core->me, NULL) == KEEL_OK) {
        keel_player_set_name(core->me, KEEL_LOCAL_PLAYER_NAME, NULL);
        keel_player_set_present(core, core->me, true);
        players->has_chosen_me = true;
    }
    return players;
}

KeelPlayers *runtime_players(const Runtime *runtime)
{
    return &players_of(runtime)->core;
}

static int push_player(lua_State *L, void *player)
{
    push_reference(L, ((const KeelPlayer *)player)->reference);
    return 1;
}

void players_tell(Runtime *runtime, Callbacks *callbacks, KeelPlayer *player)
{
    KeelStatus status = callbacks_call(runtime, callbacks, push_player, player);
    if (status != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "scripts were not told of the player '%s': %s",
                    player->id, keel_status_text(status));
    }
}

void player_join(Runtime *runtime, KeelPlayer *player)
{
    Players *players = players_of(runtime);
    if (!player->is_present) {
        keel_player_set_present(&players->core, player, true);
        players_tell(runtime, &players->on_join, player);
    }
}

void player_leave(Runtime *runtime, KeelPlayer *player)
{
    Players *players = players_of(runtime);
    if (player->is_present) {
        keel_player_set_present(&players->core, player, false);
        players_tell(runtime, &players->on_leave, player);
    }
}

void players_dismiss_me(Runtime *runtime)
{
    Players *players = runtime_state(runtime, &players_module);
    KeelPlayer *me = players->core.me;
    players->has_chosen_me = true;
    players->core.me = NULL;
    if (me && players->has_announced_me) {
        player_leave(runtime, me);
    } else if (me) {
        keel_player_set_present(&players->core, me, false);
    }
}

void players_restore_me(Runtime *runtime)
{
    KeelPlayers *core = runtime_players(runtime);
    if (!core->me && keel_players_know(core, KEEL_LOCAL_PLAYER_ID, &core->me, NULL) == KEEL_OK) {
        keel_player_set_name(core->me, KEEL_LOCAL_PLAYER_NAME, NULL);
        player_join(runtime, core->me);
    }
}

KeelPlayer *check_known_player(lua_State *L, int argument)
{
    KeelReference reference = (uintptr_t)lua_touserdata(L, argument);
    const Runtime *runtime = package_of_vm(vm_of(L))->runtime;
    KeelPlayer *player = keel_players_get(runtime_players(runtime), reference);
    if (!player) {
        raise_argument(L, argument, "player expected, got %s",
                       to_actor_id(L, argument) ? "an actor" : luaL_typename(L, argument));
    }
    return player;
}

KeelPlayer *check_player(lua_State *L, int argument)
{
    KeelPlayer *player = check_known_player(L, argument);
    if (!player->is_present) {
        raise_error(L, "the player '%s' has left", player->id);
    }
    return player;
}

/// The one actor for game-wide state: add components to it. It outlives travel, and is in no query
/// or count.
/// @function world.state
/// @return keel.Actor state
int l_world_state(lua_State *L)
{
    Players *players = runtime_state(runtime_of(L), &players_module);
    KeelActorId *state = &players->core.world_state;
    KeelError error;
    check_result(L, keel_state_actor_ensure(world_of(L), state, &error), &error);
    push_actor(L, *state);
    return 1;
}

/// Someone who plays. One player is always the same Lua value, so it can be a table key.
/// @class keel.Player
/// @field id string the same each time they join
/// @field name string
/// @field state keel.Actor for components about the player; it outlives travel
/// @field pawn? keel.Actor the actor that they possess

static int player_id(lua_State *L)
{
    lua_pushstring(L, check_known_player(L, 1)->id);
    return 1;
}

static int player_name(lua_State *L)
{
    lua_pushstring(L, check_known_player(L, 1)->name);
    return 1;
}

static int player_state(lua_State *L)
{
    KeelPlayer *player = check_known_player(L, 1);
    KeelError error;
    check_result(L, keel_player_ensure_state(world_of(L), player, &error), &error);
    push_actor(L, player->state);
    return 1;
}

static int player_pawn(lua_State *L)
{
    KeelActorId pawn = check_known_player(L, 1)->pawn;
    push_actor(L, actor_is_valid(peek_world(L), pawn) ? pawn : 0);
    return 1;
}

/// Makes the actor this player's pawn, and takes it from any other player. With nil, the player
/// has none. A player owns a pawn with `net` until they leave it.
/// @method keel.Player:possess
/// @param actor? keel.Actor
static int player_possess(lua_State *L)
{
    KeelPlayer *player = check_player(L, 1);
    const KeelActor *pawn = lua_isnoneornil(L, 2) ? NULL : check_actor(L, 2);
    if (pawn && pawn->flags & KEEL_ACTOR_STATE) {
        raise_argument(L, 2, "a state actor cannot be a pawn; spawn an actor to possess");
    }
    const KeelActor *old = keel_world_actor(world_of(L), player->pawn);
    if ((pawn && keel_actor_is_replica(pawn)) || (old && keel_actor_is_replica(old))) {
        raise_error(L, "only the server gives and takes a replicated pawn; ask it with an rpc");
    }
    KeelPlayers *players = runtime_players(runtime_of(L));
    KeelError error;
    KeelStatus status =
        keel_player_take_pawn(world_of(L), players, player, pawn ? pawn->id : 0, &error);
    check_result(L, status, &error);
    return 0;
}

/// Says where the player looks from while they have no pawn. The server sends them what is near.
/// @method keel.Player:set_view
/// @param x number
/// @param y number
static int player_set_view(lua_State *L)
{
    KeelPlayer *player = check_player(L, 1);
    double x = check_coordinate(L, 2);
    double y = check_coordinate(L, 3);
    player->view = (KeelVec2){x, y};
    return 0;
}

static int player_to_string(lua_State *L)
{
    lua_pushfstring(L, "player \"%s\"", check_known_player(L, 1)->id);
    return 1;
}

const Class player_class = {
    .name = "keel.Player",
    .methods = (const luaL_Reg[]){{"possess", player_possess}, {"set_view", player_set_view}, {0}},
    .properties = (const luaL_Reg[]){{"id", player_id},
                                     {"name", player_name},
                                     {"state", player_state},
                                     {"pawn", player_pawn},
                                     {0}},
    .metamethods = (const luaL_Reg[]){{"__tostring", player_to_string}, {0}},
};
