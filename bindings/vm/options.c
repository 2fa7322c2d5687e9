#include "bindings/vm/options.h"

#include "bindings/vm/arguments.h"
#include "core/base/text.h"

#include <math.h>
#include <string.h>

void check_options(lua_State *L, int argument, const char *const *names)
{
    if (lua_isnoneornil(L, argument)) {
        return;
    }
    argument = lua_absindex(L, argument);
    luaL_checktype(L, argument, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, argument); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) {
            raise_argument(L, argument, "options have names, as in { %s = ... }", names[0]);
        }
        KeelError error;
        if (find_choice(lua_tostring(L, -2), names, &error) < 0) {
            raise_argument(L, argument, "unknown option: %s", error.message);
        }
    }
}

bool option_push(lua_State *L, int argument, const char *name, int type)
{
    if (!lua_istable(L, argument)) {
        lua_pushnil(L);
        return false;
    }
    argument = lua_absindex(L, argument);
    lua_pushstring(L, name);
    int found = lua_rawget(L, argument);
    if (found != LUA_TNIL && type != LUA_TNONE && found != type) {
        raise_argument(L, argument, "option '%s': %s expected, got %s", name, lua_typename(L, type),
                       lua_typename(L, found));
    }
    return found != LUA_TNIL;
}

void option_require(lua_State *L, int argument, const char *name)
{
    argument = lua_absindex(L, argument);
    if (!option_push(L, argument, name, LUA_TNONE)) {
        raise_argument(L, argument, "option '%s' is required", name);
    }
    lua_pop(L, 1);
}

double option_number(lua_State *L, int argument, const char *name, double absent)
{
    double number = absent;
    if (option_push(L, argument, name, LUA_TNUMBER)) {
        number = lua_tonumber(L, -1);
        if (!isfinite(number)) {
            raise_argument(L, argument, "option '%s': finite number expected, got %s", name,
                           isnan(number) ? "NaN" : keel_number_text(number).text);
        }
    }
    lua_pop(L, 1);
    return number;
}

int64_t option_integer(lua_State *L, int argument, const char *name, int64_t absent)
{
    int is_integer = 1;
    bool is_there = option_push(L, argument, name, LUA_TNUMBER);
    int64_t integer = is_there ? lua_tointegerx(L, -1, &is_integer) : absent;
    lua_pop(L, 1);
    if (!is_integer) {
        raise_argument(L, argument, "option '%s': integer expected, got %s", name,
                       keel_number_text(option_number(L, argument, name, 0)).text);
    }
    return integer;
}

bool option_boolean(lua_State *L, int argument, const char *name, bool absent)
{
    bool boolean = option_push(L, argument, name, LUA_TBOOLEAN) ? lua_toboolean(L, -1) : absent;
    lua_pop(L, 1);
    return boolean;
}

const char *option_text(lua_State *L, int argument, const char *name, const char *absent)
{
    const char *text = absent;
    if (option_push(L, argument, name, LUA_TSTRING)) {
        size_t size = 0;
        text = lua_tolstring(L, -1, &size);
        if (strlen(text) != size) {
            raise_argument(L, argument, "option '%s' may not contain a zero byte", name);
        }
    }
    lua_pop(L, 1);
    return text;
}

int option_choice(lua_State *L, int argument, const char *name, const char *const *choices,
                  int absent)
{
    const char *text = option_text(L, argument, name, NULL);
    if (!text) {
        return absent;
    }
    KeelError error;
    int index = find_choice(text, choices, &error);
    if (index < 0) {
        raise_argument(L, argument, "option '%s': %s", name, error.message);
    }
    return index;
}
