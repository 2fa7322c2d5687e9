// What :relevancy and the debugger's Network category are made of.
#include "bindings/console/console.h"
#include "bindings/net/interest.h"
#include "bindings/values/references.h"
#include "bindings/vm/table_fields.h"
#include "bindings/world/actors.h"
#include "bindings/world/players.h"

static void push_connection(lua_State *L, const KeelConnection *connection)
{
    KeelConnectionCounters counters = keel_connection_counters(connection);
    lua_newtable(L);
    set_number_field(L, "round_trip", counters.round_trip);
    set_number_field(L, "sent", counters.sent.bytes_per_second);
    set_number_field(L, "received", counters.received.bytes_per_second);
    set_count_field(L, "backlog", counters.backlog);
    const KeelPlayer *player = net_player_of(connection);
    if (player) {
        push_reference(L, player->reference);
        lua_setfield(L, -2, "player");
        set_count_field(L, "actors", interest_count(connection));
    }
}

static int describe_network(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    lua_newtable(L);
    set_text_field(L, "address", net_address(runtime));
    set_text_field(L, "last_reason", net_last_reason(runtime));
    set_count_field(L, "actors", peek_world(L)->net.all.count);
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
    set_boolean_field(L, "has_it", interest_report(runtime, connection, actor, &report));
    set_boolean_field(L, "is_dormant", report.is_dormant);
    set_boolean_field(L, "is_behind", report.is_behind);
    set_number_field(L, "age", report.seconds_since_sent);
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
