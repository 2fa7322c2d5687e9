// What :relevancy and the debugger's Network category are made of.
#include "bindings/console/console.h"
#include "bindings/net/interest.h"
#include "bindings/values/references.h"
#include "bindings/world/actors.h"
#include "bindings/world/players.h"

static void set_number(lua_State *L, const char *name, double number)
{
    lua_pushnumber(L, number);
    lua_setfield(L, -2, name);
}

static void set_count(lua_State *L, const char *name, size_t count)
{
    lua_pushinteger(L, (lua_Integer)count);
    lua_setfield(L, -2, name);
}

static void set_boolean(lua_State *L, const char *name, bool boolean)
{
    lua_pushboolean(L, boolean);
    lua_setfield(L, -2, name);
}

static void push_connection(lua_State *L, const KeelConnection *connection)
{
    KeelConnectionCounters counters = keel_connection_counters(connection);
    lua_newtable(L);
    set_number(L, "round_trip", counters.round_trip);
    set_number(L, "sent", counters.sent.bytes_per_second);
    set_number(L, "received", counters.received.bytes_per_second);
    set_count(L, "backlog", counters.backlog);
    const KeelPlayer *player = net_player_of(connection);
    if (player) {
        push_reference(L, player->reference);
        lua_setfield(L, -2, "player");
        set_count(L, "actors", interest_count(connection));
    }
}

static int describe_network(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    lua_newtable(L);
    lua_pushstring(L, net_address(runtime));
    lua_setfield(L, -2, "address");
    lua_pushstring(L, net_last_reason(runtime));
    lua_setfield(L, -2, "last_reason");
    set_count(L, "actors", peek_world(L)->net.all.count);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const KeelConnection *at = NULL; (at = net_next_connection(runtime, at));) {
        push_connection(L, at);
        lua_rawseti(L, -2, ++count);
    }
    lua_setfield(L, -2, "connections");
    return 1;
}

static int describe_copy(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    const KeelActor *actor = check_actor(L, 1);
    const KeelConnection *connection = net_connection_of(runtime, check_player(L, 2));
    if (!connection) {
        return 0;
    }
    InterestReport report = {0};
    lua_newtable(L);
    set_boolean(L, "has_it", interest_report(runtime, connection, actor, &report));
    set_boolean(L, "is_dormant", report.is_dormant);
    set_boolean(L, "is_behind", report.is_behind);
    set_number(L, "age", report.seconds_since_sent);
    return 1;
}

void add_net_natives(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"network", describe_network},
        {"describe_copy", describe_copy},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
