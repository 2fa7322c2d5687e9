#include "bindings/modules/modules.h"
#include "bindings/net/relay.h"
#include "bindings/runtime/callbacks.h"
#include "bindings/runtime/timers.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"

/// Messages between scripts and packages, on channels that are named by tags.
/// @module messages

/// @class keel.ChannelOptions
/// @field match? "exact"|"partial" a partial listener also hears the channels below its own

/// @class keel.SendOptions
/// @field to? "server"|"clients"|keel.Player whose listeners get it; this machine's if left out

static bool option_is_partial(lua_State *L, int argument)
{
    enum { EXACT, PARTIAL };
    static const char *const matches[] = {[EXACT] = "exact", [PARTIAL] = "partial", NULL};
    check_options(L, argument, (const char *const[]){"match", NULL});
    return option_choice(L, argument, "match", matches, EXACT) == PARTIAL;
}

/// Calls `callback` with its own copy of each payload that is sent on a channel, by any package.
/// `sender` is the player who sent it to the server.
/// @param channel string
/// @param callback fun(payload: any, channel: string, sender: keel.Player?)
/// @param options? keel.ChannelOptions
/// @return keel.Handle listener
static int l_messages_listen(lua_State *L)
{
    const char *channel = check_tag(L, 1);
    check_function(L, 2);
    messages_listen(L, channel, option_is_partial(L, 3), 2);
    return 1;
}

/// Lets clients send to the server on a channel. The server drops what comes on any other.
/// @param channel string
/// @param options? keel.ChannelOptions
/// @return keel.Handle handle
static int l_messages_accept(lua_State *L)
{
    const char *channel = check_tag(L, 1);
    relay_accept(L, channel, option_is_partial(L, 2));
    return 1;
}

static int push_payload(lua_State *L, void *payload)
{
    push_value(L, *(const KeelValue *)payload);
    return 1;
}

/// Delivers a payload to the channel's listeners, before it returns. With `to`, it goes reliably
/// to those on other machines, and to those here only if they are meant too.
/// @param channel string
/// @param payload? any a value
/// @param options? keel.SendOptions
static int l_messages_send(lua_State *L)
{
    const char *channel = check_tag(L, 1);
    bool has_options = !lua_isnoneornil(L, 3);
    if (has_options) {
        check_options(L, 3, (const char *const[]){"to", NULL});
    }
    lua_settop(L, 3);
    KeelValue payload = check_value(L, 2);
    KeelStatus status = KEEL_OK;
    if (has_options && option_push(L, 3, "to", LUA_TNONE)) {
        relay_send(L, channel, payload);
    } else {
        status = messages_send(runtime_of(L), channel, push_payload, &payload);
    }
    close_value_guard(L, 4);
    check_dispatch(L, status);
    return 0;
}

// A waiting task and its listener share a table, which takes the listener's arguments.
enum { MAILBOX = 1, TASK_ID = 2 };

static int wake_waiter(lua_State *L)
{
    lua_settop(L, 3);
    lua_rawseti(L, lua_upvalueindex(MAILBOX), 3);
    lua_rawseti(L, lua_upvalueindex(MAILBOX), 2);
    lua_rawseti(L, lua_upvalueindex(MAILBOX), 1);
    KeelHandle id = (KeelHandle)lua_tointeger(L, lua_upvalueindex(TASK_ID));
    Task *task = registry_find(runtime_of(L), id, &task_kind);
    if (task && !task->is_running) {
        task_run(&task->timed.entry);
    }
    return 0;
}

// The stack holds the channel, the words for listings, the mailbox and the listener's id.
static int finish_wait(lua_State *L)
{
    registry_release(registry_find(runtime_of(L), (KeelHandle)lua_tointeger(L, 4), NULL));
    lua_rawgeti(L, 3, 1);
    if (lua_rawgeti(L, 3, 2) == LUA_TNIL) {
        return push_failure(L, "timeout");
    }
    if (lua_rawgeti(L, 3, 3) != LUA_TNIL) {
        return 3;
    }
    lua_pop(L, 1);
    return 2;
}

/// Waits, in a task, for the next message on exactly this channel. Gives `nil, "timeout"` if none
/// comes in time.
/// @param channel string
/// @param timeout? number seconds of game time; no limit if left out
/// @return any payload, string channel, keel.Player? sender
static int l_messages_wait(lua_State *L)
{
    const char *channel = check_tag(L, 1);
    bool has_timeout = !lua_isnoneornil(L, 2);
    double timeout = has_timeout ? check_non_negative(L, 2) : 0;
    Entry *task = task_check_can_wait(L);
    lua_settop(L, 1);
    const char *what = lua_pushfstring(L, "the message %s", channel);
    lua_createtable(L, 3, 0);
    lua_pushvalue(L, -1);
    lua_pushinteger(L, (lua_Integer)task->id);
    lua_pushcclosure(L, wake_waiter, 2);
    Entry *listener = messages_listen(L, channel, false, -1);
    entry_bind(listener, task);
    if (has_timeout && !timer_set(task, KEEL_GAME, timeout)) {
        registry_release(listener);
        check_memory(L, false);
    }
    lua_settop(L, 3);
    lua_pushinteger(L, (lua_Integer)listener->id);
    return task_suspend(L, what, finish_wait);
}

static int open_messages(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"accept", l_messages_accept},
        {"listen", l_messages_listen},
        {"send", l_messages_send},
        {"wait", l_messages_wait},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module messages_module = {.name = "messages", .open = open_messages};
