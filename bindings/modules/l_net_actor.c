#include "bindings/modules/l_net_actor.h"

#include "bindings/modules/l_net_time.h"
#include "bindings/net/network.h"
#include "bindings/net/relevancy_settings.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/module_fields.h"
#include "bindings/world/actors.h"
#include "bindings/world/players.h"
#include "core/net/dormancy.h"
#include "core/world/names.h"

static KeelNetActor *check_net(lua_State *L)
{
    const KeelActor *actor = check_actor(L, 1);
    if (!keel_actor_net(actor)) {
        raise_error(L, "%s is not replicated; give it `net = {}` in its spawn or its prefab",
                    keel_actor_label(peek_world(L), actor->id).text);
    }
    return keel_actor_net(actor);
}

static KeelNetActor *check_authority(lua_State *L, const char *what)
{
    KeelNetActor *net = check_net(L);
    if (net->is_replica) {
        raise_error(L, "only the server can %s %s; check net.is_server() first", what,
                    keel_actor_label(peek_world(L), net->actor->id).text);
    }
    return net;
}

// Others rely on a state actor being its player's, and always there.
static void refuse_state_actor(lua_State *L, const KeelNetActor *net, const char *what)
{
    if (net->actor->flags & KEEL_ACTOR_STATE) {
        raise_error(L, "the %s of a state actor cannot change", what);
    }
}

/// What this machine is to the actor: its "authority", the client that owns it ("autonomous"), or
/// another client ("simulated").
/// @method keel.Actor:local_role
/// @return "authority"|"autonomous"|"simulated" role
static int actor_local_role(lua_State *L)
{
    lua_pushstring(L, keel_role_name(keel_local_role(keel_actor_net(check_actor(L, 1)))));
    return 1;
}

/// What the other end is to the actor. On a server that is "autonomous" if a client owns it.
/// "none" without a network, and for an actor that this machine does not share.
/// @method keel.Actor:remote_role
/// @return "authority"|"autonomous"|"simulated"|"none" role
static int actor_remote_role(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    const KeelNetActor *net = keel_actor_net(check_actor(L, 1));
    bool is_serving = net_mode(runtime) == NET_SERVER;
    const KeelPlayer *owner =
        keel_players_get(runtime_players(runtime), keel_net_owning_player(peek_world(L), net));
    bool is_owned_by_client = is_serving && owner && net_connection_of(runtime, owner);
    lua_pushstring(L, keel_role_name(keel_remote_role(net, is_serving, is_owned_by_client)));
    return 1;
}

static KeelReference check_owner(lua_State *L, int argument)
{
    if (lua_isnoneornil(L, argument)) {
        return 0;
    }
    if (to_actor_id(L, argument) != 0) {
        return check_valid_actor(L, argument)->id;
    }
    if (!lua_islightuserdata(L, argument)) {
        raise_argument(L, argument, "a player, an actor or nil expected, got %s",
                       luaL_typename(L, argument));
    }
    return check_player(L, argument)->reference;
}

/// Gives an actor with `net` to a player, or to an actor and so to whoever owns that. Not for
/// clients.
/// @method keel.Actor:set_owner
/// @param owner keel.Player|keel.Actor|nil
static int actor_set_owner(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelNetActor *net = check_authority(L, "set the owner of");
    refuse_state_actor(L, net, "owner");
    KeelError error;
    check_result(L, keel_net_actor_set_owner(world, net, check_owner(L, 2), &error), &error);
    return 0;
}

/// Its owner, unless that is an actor that has been destroyed.
/// @method keel.Actor:owner
/// @return keel.Player|keel.Actor|nil owner
static int actor_owner(lua_State *L)
{
    const KeelNetActor *net = keel_actor_net(check_actor(L, 1));
    KeelReference owner = net ? net->owner : 0;
    bool exists = keel_players_get(runtime_players(runtime_of(L)), owner) ||
                  actor_is_valid(peek_world(L), owner);
    push_reference(L, exists ? owner : 0);
    return 1;
}

/// Says whether its changes are sent. Those made while it is dormant are kept until it is flushed
/// or woken. Not for clients.
/// @method keel.Actor:set_dormancy
/// @param dormancy "never"|"awake"|"partial"|"all"|"initial"
static int actor_set_dormancy(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelNetActor *net = check_authority(L, "set the dormancy of");
    keel_net_actor_set_dormancy(world, net, check_choice(L, 2, keel_dormancy_names));
    return 0;
}

/// What `set_dormancy` or its `net` said last; "awake" if neither did.
/// @method keel.Actor:dormancy
/// @return "never"|"awake"|"partial"|"all"|"initial" dormancy
static int actor_dormancy(lua_State *L)
{
    lua_pushstring(L, keel_dormancy_names[check_net(L)->options.dormancy]);
    return 1;
}

/// Sends a dormant actor's changes once. It stays dormant. Not for clients.
/// @method keel.Actor:flush_dormancy
static int actor_flush_dormancy(lua_State *L)
{
    KeelWorld *world = world_of(L);
    keel_net_actor_flush(world, check_authority(L, "flush"));
    return 0;
}

/// Makes it relevant to that player whatever the other rules say, until this is called with false.
/// Not for clients.
/// @method keel.Actor:force_relevant
/// @param player keel.Player
/// @param forced? boolean true if left out
static int actor_force_relevant(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelNetActor *net = check_authority(L, "force the relevancy of");
    bool is_forced = lua_isnoneornil(L, 3) || check_boolean(L, 3);
    const KeelPlayer *player = is_forced ? check_player(L, 2) : check_known_player(L, 2);
    check_memory(L, keel_net_actor_force(world, net, player->reference, is_forced) == KEEL_OK);
    return 0;
}

const luaL_Reg actor_net_methods[] = {
    {"local_role", actor_local_role},
    {"remote_role", actor_remote_role},
    {"set_owner", actor_set_owner},
    {"owner", actor_owner},
    {"set_dormancy", actor_set_dormancy},
    {"dormancy", actor_dormancy},
    {"flush_dormancy", actor_flush_dormancy},
    {"force_relevant", actor_force_relevant},
    {NULL, NULL},
};

/// Whether the player should have the actor, and the rule that decides so. Not for clients.
/// @function net.relevancy
/// @param actor keel.Actor
/// @param player keel.Player
/// @return boolean relevant
/// @return string rule such as "distance", or "not_replicated" for an actor without `net`
static int net_relevancy(lua_State *L)
{
    bool has_net = keel_actor_net(check_actor(L, 1)) != NULL;
    KeelViewer viewer = relevancy_viewer(runtime_of(L), check_player(L, 2));
    if (!has_net) {
        lua_pushboolean(L, false);
        lua_pushliteral(L, "not_replicated");
        return 2;
    }
    const KeelNetActor *net = check_authority(L, "tell the relevancy of");
    KeelRelevancy relevancy = keel_relevancy(peek_world(L), net, &viewer);
    lua_pushboolean(L, relevancy.is_relevant);
    lua_pushstring(L, keel_relevancy_rule_name(relevancy.rule));
    return 2;
}

static int get_distance_relevancy(lua_State *L)
{
    lua_pushboolean(L, relevancy_settings(runtime_of(L))->uses_distance);
    return 1;
}

static int set_distance_relevancy(lua_State *L)
{
    if (!lua_isboolean(L, 1)) {
        raise_error(L, "net.distance_relevancy must be true or false, got %s", luaL_typename(L, 1));
    }
    relevancy_settings(runtime_of(L))->uses_distance = lua_toboolean(L, 1);
    return 0;
}

static int get_relevancy_timeout(lua_State *L)
{
    lua_pushnumber(L, relevancy_settings(runtime_of(L))->timeout);
    return 1;
}

static int set_relevancy_timeout(lua_State *L)
{
    if (lua_type(L, 1) != LUA_TNUMBER || !(lua_tonumber(L, 1) >= 0)) {
        raise_error(L, "net.relevancy_timeout must be 0 or more seconds, got %s",
                    lua_type(L, 1) == LUA_TNUMBER ? lua_tostring(L, 1) : luaL_typename(L, 1));
    }
    relevancy_settings(runtime_of(L))->timeout = lua_tonumber(L, 1);
    return 0;
}

void net_add_relevancy(lua_State *L)
{
    static const ModuleField fields[] = {
        {"distance_relevancy", get_distance_relevancy, set_distance_relevancy},
        {"relevancy_timeout", get_relevancy_timeout, set_relevancy_timeout},
        {"smoothing_speed", net_get_smoothing_speed, net_set_smoothing_speed},
        {"snap_threshold", net_get_snap_threshold, net_set_snap_threshold},
        {0},
    };
    lua_pushcfunction(L, net_relevancy);
    lua_setfield(L, -2, "relevancy");
    module_fields_add(L, fields);
}
