// What the console's Lua needs in any state, to look at values without trusting them.
#include "bindings/console/console.h"
#include "bindings/console/visit.h"
#include "bindings/runtime/globals.h"
#include "bindings/values/view.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/coroutines.h"
#include "bindings/vm/scratch.h"
#include "core/base/text.h"
#include "core/value/json.h"
#include "core/value/struct.h"

#include <string.h>

enum { ATTEMPT_INSTRUCTIONS = 1000000 };

// From now on it raises at every instruction, which no pcall outlasts.
static void give_up(lua_State *L, lua_Debug *where)
{
    (void)where;
    if (console_of(package_of_vm(vm_of(L))->runtime)->attempts == 0) {
        lua_sethook(L, NULL, 0, 0); // a coroutine inherited it, and has outlived the attempt
        return;
    }
    lua_sethook(L, give_up, LUA_MASKCOUNT, 1);
    lua_pushliteral(L, "it takes too long");
    lua_error(L);
}

// The call is protected inside the coroutine, so that an error closes the function's variables.
static int call_protected(lua_State *L)
{
    bool succeeded = lua_pcall(L, lua_gettop(L) - 1, 2, 0) == LUA_OK;
    lua_pushboolean(L, succeeded);
    lua_insert(L, 1);
    return lua_gettop(L);
}

static int attempt(lua_State *L)
{
    Console *console = console_of(runtime_of(L));
    lua_settop(L, 2);
    lua_State *thread = lua_newthread(L);
    lua_insert(L, 1);
    lua_pushcfunction(thread, call_protected);
    lua_xmove(L, thread, 2);
    lua_sethook(thread, give_up, LUA_MASKCOUNT, ATTEMPT_INSTRUCTIONS);
    int count = 0;
    console->attempts++;
    int status = coroutine_resume(L, thread, 2, &count);
    console->attempts--;
    if (status != LUA_OK) {
        lua_pushboolean(L, false);
        return 1;
    }
    lua_xmove(thread, L, count);
    return count;
}

// One pass over the keys of a table or a view. Those beyond the sequence go to a list.
typedef struct Census {
    lua_Integer length;
    lua_Integer total;
    lua_Integer kept;
    lua_Integer limit;
} Census;

enum { CONTAINER = 1, KEPT_KEYS = 3 };

static void count_table(lua_State *L, Census *census)
{
    while (lua_rawgeti(L, CONTAINER, census->length + 1) != LUA_TNIL) {
        lua_pop(L, 1);
        census->length++;
    }
    for (; lua_next(L, CONTAINER); lua_pop(L, 1)) {
        lua_Integer index = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        census->total++;
        if ((index < 1 || index > census->length) && census->kept < census->limit) {
            lua_pushvalue(L, -2);
            lua_rawseti(L, KEPT_KEYS, ++census->kept);
        }
    }
}

static void count_view(lua_State *L, const KeelNode *node, Census *census)
{
    KeelPair pair;
    for (size_t cursor = 0; keel_node_next(node, &cursor, &pair); census->total++) {
        if (pair.key.type == KEEL_INTEGER && pair.key.integer == census->length + 1) {
            census->length++;
        } else if (census->kept < census->limit) {
            push_view(L, pair.key);
            lua_rawseti(L, KEPT_KEYS, ++census->kept);
        }
    }
}

static int list_keys(lua_State *L)
{
    Census census = {.limit = check_integer(L, 2)};
    lua_settop(L, 2);
    lua_newtable(L);
    KeelValue view = to_view(L, CONTAINER);
    if (view.type != KEEL_NIL) {
        count_view(L, view.node, &census);
    } else if (lua_istable(L, CONTAINER)) {
        count_table(L, &census);
    }
    lua_pushinteger(L, census.length);
    lua_pushinteger(L, census.total);
    return 3;
}

static int view_kind(lua_State *L)
{
    KeelValue view = to_view(L, 1);
    if (view.type == KEEL_NIL) {
        return 0;
    }
    if (view.type != KEEL_STRUCT) {
        lua_pushstring(L, view.type == KEEL_TABLE ? "table" : "set");
        return 1;
    }
    lua_pushliteral(L, "struct");
    lua_pushstring(L, keel_schema_name(keel_struct_schema(view.node)));
    return 2;
}

static int push_converted(lua_State *L, void (*convert)(KeelBuffer *, const char *, size_t))
{
    size_t size = 0;
    const char *bytes = check_string(L, 1, &size);
    KeelBuffer *text = push_scratch(L);
    convert(text, bytes, size);
    push_buffer_text(L, text);
    return 1;
}

static int escape(lua_State *L)
{
    return push_converted(L, keel_text_escape);
}

static int json_string(lua_State *L)
{
    return push_converted(L, keel_json_append_string);
}

static int float_text(lua_State *L)
{
    lua_pushstring(L, keel_number_text(check_number(L, 1)).text);
    return 1;
}

static int push_globals(lua_State *L)
{
    lua_pushglobaltable(L);
    return 1;
}

static int list_modules(lua_State *L)
{
    lua_newtable(L);
    for (const Module *const *module = runtime_of(L)->options.modules; *module; module++) {
        if ((*module)->open) {
            lua_pushboolean(L, true);
            lua_setfield(L, -2, (*module)->name);
        }
    }
    return 1;
}

static int open_module(lua_State *L)
{
    const char *name = check_text(L, 1);
    return push_module(L, runtime_of(L), name) ? 1 : 0;
}

static int print_to_client(lua_State *L)
{
    size_t size = 0;
    const char *text = push_printed_line(L, &size);
    const Console *console = console_of(package_of_vm(vm_of(L))->runtime);
    KeelConsoleClient client = (KeelConsoleClient)lua_tointeger(L, lua_upvalueindex(1));
    if (client == 0) {
        console->host->output.print(console->host->output.context, text, size);
    } else {
        bool is_asked_for = visit_running_client(console->runtime) == client;
        console_send(console, client, is_asked_for ? KEEL_CONSOLE_PRINTED : KEEL_CONSOLE_OUTPUT,
                     text, size);
    }
    return 0;
}

static int make_print(lua_State *L)
{
    lua_pushinteger(L, check_integer(L, 1));
    lua_pushcclosure(L, print_to_client, 1);
    return 1;
}

void add_guest_natives(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"attempt", attempt},
        {"keys", list_keys},
        {"view_kind", view_kind},
        {"escape", escape},
        {"json_string", json_string},
        {"float_text", float_text},
        {"globals", push_globals},
        {"modules", list_modules},
        {"module", open_module},
        {"make_print", make_print},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
