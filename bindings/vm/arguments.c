#include "bindings/vm/arguments.h"

#include "bindings/vm/heap.h"
#include "bindings/vm/place.h"
#include "core/base/tags.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void raise_argument(lua_State *L, int argument, const char *format, ...)
{
    char message[KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    luaL_argerror(L, argument, message);
    abort(); // not reached, which Lua's header does not say
}

void raise_error(lua_State *L, const char *format, ...)
{
    char message[KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    // Unlike luaL_error, this finds the script behind a C function such as pcall or table.move.
    Place place = place_of_caller(L);
    if (place.line > 0) {
        lua_pushfstring(L, "%s:%d: %s", place.source, place.line, message);
    } else {
        lua_pushstring(L, message);
    }
    lua_error(L);
    abort(); // not reached
}

void raise_bad_number(lua_State *L, int argument, double number)
{
    luaL_checktype(L, argument, LUA_TNUMBER);
    raise_argument(L, argument, "finite number expected, got %s",
                   isnan(number) ? "NaN" : keel_number_text(number).text);
}

double check_positive(lua_State *L, int argument)
{
    double number = check_number(L, argument);
    if (number <= 0) {
        raise_argument(L, argument, "number above 0 expected, got %g", number);
    }
    return number;
}

double check_non_negative(lua_State *L, int argument)
{
    double number = check_number(L, argument);
    if (number < 0) {
        raise_argument(L, argument, "0 or more expected, got %g", number);
    }
    return number;
}

int64_t check_integer(lua_State *L, int argument)
{
    if (lua_type(L, argument) != LUA_TNUMBER) {
        luaL_typeerror(L, argument, "integer");
    }
    int is_integer = 0;
    lua_Integer integer = lua_tointegerx(L, argument, &is_integer);
    if (!is_integer) {
        raise_argument(L, argument, "integer expected, got %s",
                       keel_number_text(check_number(L, argument)).text);
    }
    return integer;
}

bool check_boolean(lua_State *L, int argument)
{
    luaL_checktype(L, argument, LUA_TBOOLEAN);
    return lua_toboolean(L, argument);
}

void check_function(lua_State *L, int argument)
{
    luaL_checktype(L, argument, LUA_TFUNCTION);
}

KeelVec2 check_vec2(lua_State *L, int argument)
{
    double x = check_number(L, argument);
    return (KeelVec2){x, check_number(L, argument + 1)};
}

const char *check_string(lua_State *L, int argument, size_t *size)
{
    luaL_checktype(L, argument, LUA_TSTRING);
    return lua_tolstring(L, argument, size);
}

const char *check_text(lua_State *L, int argument)
{
    size_t size = 0;
    const char *text = check_string(L, argument, &size);
    if (strlen(text) != size) {
        raise_argument(L, argument, "the string may not contain a zero byte");
    }
    return text;
}

const char *check_tag(lua_State *L, int argument)
{
    size_t size = 0;
    const char *tag = check_string(L, argument, &size);
    KeelError error;
    if (keel_tag_check(tag, size, &error) != KEEL_OK) {
        raise_argument(L, argument, "%s", error.message);
    }
    return tag;
}

int find_choice(const char *name, const char *const *choices, KeelError *error)
{
    for (int i = 0; choices[i]; i++) {
        if (strcmp(name, choices[i]) == 0) {
            return i;
        }
    }
    KeelNearest nearest = {.wanted = name};
    keel_error_set(error, "'%.80s' is not one of ", name);
    for (int i = 0; choices[i]; i++) {
        keel_nearest_offer(&nearest, choices[i]);
        keel_error_set(error, "%s%s%s", error->message, i > 0 ? ", " : "", choices[i]);
    }
    keel_error_set(error, "%s%s", error->message, keel_nearest_hint(&nearest));
    return -1;
}

int check_choice(lua_State *L, int argument, const char *const *choices)
{
    KeelError error;
    int index = find_choice(check_text(L, argument), choices, &error);
    if (index < 0) {
        raise_argument(L, argument, "%s", error.message);
    }
    return index;
}

void check_status(lua_State *L, KeelStatus status)
{
    if (status != KEEL_OK) {
        raise_error(L, "%s", keel_status_text(status));
    }
}

void check_result(lua_State *L, KeelStatus status, const KeelError *error)
{
    if (status != KEEL_OK) {
        raise_error(L, "%s", error->message);
    }
}

void check_stack(lua_State *L, int count, const char *what)
{
    KeelStatus status = heap_grow_stack(L, count);
    if (status == KEEL_TOO_LARGE) {
        luaL_error(L, what ? "stack overflow (%s)" : "stack overflow", what);
    }
    check_memory(L, status == KEEL_OK);
}

int push_failure(lua_State *L, const char *message)
{
    lua_pushnil(L);
    lua_pushstring(L, message);
    return 2;
}
