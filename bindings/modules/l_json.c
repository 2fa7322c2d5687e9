/// Values to and from JSON text.
/// @module json
#include "bindings/modules/modules.h"
#include "bindings/values/convert.h"
#include "bindings/values/json_text.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/vm/scratch.h"
#include "core/value/json.h"

/// @class keel.JsonOptions
/// @field pretty? boolean one member to a line, indented by two spaces

/// The value that a JSON text holds, or nil and a message with the line and column of the mistake.
/// `null` reads as nil, and of two equal keys the last one counts.
/// @param text string UTF-8 or UTF-16, with or without a byte order mark
/// @return any value, string? message
static int l_json_decode(lua_State *L)
{
    size_t size = 0;
    const char *text = check_string(L, 1, &size);
    return push_json(L, text, size, NULL);
}

/// A value as JSON, with sorted keys. Raises, with the path to it, on what JSON cannot hold: NaN,
/// infinity, a string that is not UTF-8, and a table whose keys are neither strings nor 1 to n.
/// @param value any
/// @param options? keel.JsonOptions
/// @return string text
static int l_json_encode(lua_State *L)
{
    luaL_checkany(L, 1);
    lua_settop(L, 2);
    check_options(L, 2, (const char *const[]){"pretty", NULL});
    bool is_pretty = option_boolean(L, 2, "pretty", false);
    KeelValue value = check_value(L, 1);
    int guard = lua_gettop(L);
    KeelBuffer *text = push_scratch(L);
    KeelError error;
    KeelStatus status =
        keel_json_encode(text, value, is_pretty ? KEEL_JSON_PRETTY : KEEL_JSON_COMPACT, &error);
    close_value_guard(L, guard);
    if (status == KEEL_INVALID) {
        raise_argument(L, 1, "%s", error.message);
    }
    push_buffer_text(L, text);
    return 1;
}

static int open_json(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"decode", l_json_decode},
        {"encode", l_json_encode},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module json_module = {.name = "json", .open = open_json};
