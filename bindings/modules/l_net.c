/// Hosting and joining a game. The same scripts run alone, on a server and on its clients.
/// @module net
/// @field distance_relevancy boolean false makes actors relevant at any distance; starts true
/// @field relevancy_timeout number seconds until an irrelevant actor ends on a client; starts at 2
/// @field smoothing_speed number how quickly a client's server time follows, a second; starts at 2
/// @field snap_threshold number a greater change of server time is taken at once; starts at 0.5

#include "bindings/modules/l_net_actor.h"
#include "bindings/net/exchange.h"
#include "bindings/net/network_private.h"
#include "bindings/runtime/callbacks.h"
#include "bindings/runtime/handles.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/vm/table_fields.h"
#include "bindings/world/players.h"

enum { LEAST_BANDWIDTH = 1000, MOST_BANDWIDTH = 16 << 20 };

// A bare port may be a number.
static const char *check_address(lua_State *L, int argument)
{
    if (lua_type(L, argument) == LUA_TNUMBER) {
        lua_pushfstring(L, "%I", (lua_Integer)check_integer(L, argument));
        lua_replace(L, argument);
    }
    return check_text(L, argument);
}

static size_t option_within(lua_State *L, const char *name, int64_t least, int64_t most,
                            int64_t absent)
{
    int64_t number = option_integer(L, 2, name, absent);
    if (number < least || number > most) {
        raise_argument(L, 2, "option '%s' must be from %lld to %lld", name, (long long)least,
                       (long long)most);
    }
    return (size_t)number;
}

/// @class keel.NetListenOptions
/// @field password? string what a client must give
/// @field max_players? integer how many clients, up to 1,024; 32 if left out
/// @field bandwidth? integer bytes a second of state, for each client; 262,144 if left out
/// @field dedicated? boolean the local player leaves

/// Makes this game a server. A mod may not.
/// @param address string|integer `"HOST:PORT"`, or a port on loopback; port 0 takes a free one
/// @param options? keel.NetListenOptions
/// @return string? address with the port that it got
/// @return string? message
static int l_net_listen(lua_State *L)
{
    static const char *const names[] = {"password", "max_players", "bandwidth", "dedicated", NULL};
    check_not_mod(L, "listen for players");
    Runtime *runtime = runtime_of(L);
    NetListenOptions options = {.address = check_address(L, 1)};
    check_options(L, 2, names);
    options.password = option_text(L, 2, "password", NULL);
    options.max_players =
        option_within(L, "max_players", 1, NET_PLAYER_LIMIT, NET_DEFAULT_MAX_PLAYERS);
    options.bandwidth = (double)option_within(L, "bandwidth", LEAST_BANDWIDTH, MOST_BANDWIDTH,
                                              KEEL_DEFAULT_BANDWIDTH);
    options.is_dedicated = option_boolean(L, 2, "dedicated", false);
    KeelError error;
    if (net_listen(runtime, &options, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    lua_pushstring(L, net_address(runtime));
    return 1;
}

static void cancel_joining(Entry *entry)
{
    Runtime *runtime = entry->package->runtime;
    const NetRun *run = &runtime->network->run;
    if (run->joining == entry->id && !run->has_joined) {
        net_disconnect(runtime, "cancelled");
    }
}

static const EntryKind joining_kind = {
    .name = "connect",
    .class = &awaitable_class,
    .size = sizeof(Entry),
    .release = cancel_joining,
};

/// @class keel.NetConnectOptions
/// @field password? string
/// @field name? string the player's; "Player" if left out

/// Joins a server, under a hold. The local player leaves at once. `:wait()` gives true once the
/// game has joined, or nil and a message once it is standalone again. Releasing the handle before
/// that gives up the attempt; afterwards it does nothing. A mod may not.
/// @param address string|integer `"HOST:PORT"`, or a port on loopback
/// @param options? keel.NetConnectOptions
/// @return keel.Awaitable connect
static int l_net_connect(lua_State *L)
{
    static const char *const names[] = {"password", "name", NULL};
    check_not_mod(L, "connect to a server");
    Runtime *runtime = runtime_of(L);
    NetConnectOptions options = {.address = check_address(L, 1)};
    check_options(L, 2, names);
    options.password = option_text(L, 2, "password", NULL);
    options.name = option_text(L, 2, "name", NULL);
    Entry *joining = registry_add(L, &joining_kind);
    joining->file = NULL; // a reload leaves the connection alone
    options.awaitable = joining->id;
    KeelError error;
    if (net_connect(runtime, &options, &error) != KEEL_OK) {
        awaitable_finish(runtime, options.awaitable, error.message);
    }
    return 1;
}

static const char *optional_reason(lua_State *L, int argument, const char *absent)
{
    const char *reason = lua_isnoneornil(L, argument) ? "" : check_text(L, argument);
    return reason[0] ? reason : absent;
}

/// Leaves the server, or stops being one. The game is standalone when the frame ends. Harmless if
/// it is already. A mod may not.
/// @param reason? string what the other machines are told
static int l_net_disconnect(lua_State *L)
{
    check_not_mod(L, "disconnect the game");
    Runtime *runtime = runtime_of(L);
    bool is_server = net_mode(runtime) == NET_SERVER;
    const char *usual = is_server ? "the server has shut down" : "the player has disconnected";
    net_disconnect(runtime, optional_reason(L, 1, usual));
    return 0;
}

/// On a server, ends a client's connection. The player leaves before the frame ends.
/// @param player keel.Player
/// @param reason? string what their `net.on_disconnect` is told
/// @return boolean kicked false for a player who has no connection, such as the local one
static int l_net_kick(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    const KeelPlayer *player = check_player(L, 1);
    const char *reason = optional_reason(L, 2, "kicked by the server");
    if (net_mode(runtime) == NET_CLIENT) {
        raise_error(L, "only the server can kick; check net.is_server() first");
    }
    KeelConnection *connection = net_connection_of(runtime, player);
    if (connection) {
        net_drop(runtime, connection, reason);
    }
    lua_pushboolean(L, connection != NULL);
    return 1;
}

/// Calls back when the game is standalone again: a client has been refused, has left or has lost
/// its server, or a server has stopped listening. It may listen or connect anew.
/// @param callback fun(reason: string)
/// @return keel.Handle listener
static int l_net_on_disconnect(lua_State *L)
{
    return callbacks_add(L, &runtime_of(L)->network->on_disconnect);
}

/// A game is a client from the moment that it begins to connect.
/// @return "standalone"|"server"|"client" mode
static int l_net_mode(lua_State *L)
{
    static const char *const names[] = {
        [NET_STANDALONE] = "standalone", [NET_SERVER] = "server", [NET_CLIENT] = "client"};
    lua_pushstring(L, names[net_mode(runtime_of(L))]);
    return 1;
}

/// Whether this machine decides what happens: true unless it is a client.
/// @return boolean is_server
static int l_net_is_server(lua_State *L)
{
    lua_pushboolean(L, net_mode(runtime_of(L)) != NET_CLIENT);
    return 1;
}

/// Where the game listens, or what it connects to.
/// @return string? address nil when it is standalone
static int l_net_address(lua_State *L)
{
    lua_pushstring(L, net_address(runtime_of(L)));
    return 1;
}

/// What has passed over a connection, without the transport's own headers.
/// @class keel.NetStats
/// @field sent integer bytes
/// @field received integer bytes
/// @field sent_per_second number bytes, over the last whole second
/// @field received_per_second number
/// @field backlog integer bytes that are not yet known to have arrived
/// @field round_trip number seconds

/// Of a player's connection on a server, or, with no player, of a client's own.
/// @param player? keel.Player
/// @return keel.NetStats? stats nil if there is no such connection
static int l_net_stats(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    const KeelPlayer *player = lua_isnoneornil(L, 1) ? NULL : check_player(L, 1);
    bool is_own =
        net_mode(runtime) == NET_CLIENT && (!player || player == runtime_players(runtime)->me);
    const KeelConnection *connection =
        is_own ? net_next_connection(runtime, NULL) : net_connection_of(runtime, player);
    if (!connection) {
        lua_pushnil(L);
        return 1;
    }
    KeelConnectionCounters counters = keel_connection_counters(connection);
    lua_createtable(L, 0, 6);
    set_count_field(L, "sent", counters.sent.bytes);
    set_count_field(L, "received", counters.received.bytes);
    set_number_field(L, "sent_per_second", counters.sent.bytes_per_second);
    set_number_field(L, "received_per_second", counters.received.bytes_per_second);
    set_count_field(L, "backlog", counters.backlog);
    set_number_field(L, "round_trip", counters.round_trip);
    return 1;
}

/// While an rpc to the server runs, or its `validate`: the player who called it. For a call that
/// the server makes itself, that is its own player, if it has one. Otherwise nil.
/// @return keel.Player? player
static int l_net_caller(lua_State *L)
{
    push_reference(L, exchange_of(runtime_of(L))->caller);
    return 1;
}

int open_net(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"address", l_net_address},
        {"caller", l_net_caller},
        {"connect", l_net_connect},
        {"disconnect", l_net_disconnect},
        {"is_server", l_net_is_server},
        {"kick", l_net_kick},
        {"listen", l_net_listen},
        {"mode", l_net_mode},
        {"on_disconnect", l_net_on_disconnect},
        {"stats", l_net_stats},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    net_add_relevancy(L);
    return 1;
}
