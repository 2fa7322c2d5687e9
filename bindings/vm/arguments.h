// Reading a binding's arguments. Misuse raises at the script's line and names the argument.
// Nothing is coerced: a string is not a number, and a number is not a string.
#pragma once

#include "bindings/vm/vm.h"
#include "core/base/vector.h"

#include <math.h>

__attribute__((cold)) _Noreturn void raise_bad_number(lua_State *L, int argument, double number);

// A finite one.
static inline double check_number(lua_State *L, int argument)
{
    double number = lua_type(L, argument) == LUA_TNUMBER ? lua_tonumber(L, argument) : NAN;
    if (!isfinite(number)) {
        raise_bad_number(L, argument, number);
    }
    return number;
}

double check_positive(lua_State *L, int argument);
double check_non_negative(lua_State *L, int argument);
int64_t check_integer(lua_State *L, int argument); // 3.0 is one
bool check_boolean(lua_State *L, int argument);
void check_function(lua_State *L, int argument);

// Two arguments, x and y.
KeelVec2 check_vec2(lua_State *L, int argument);

// Any bytes. Strings are borrowed from the argument.
const char *check_string(lua_State *L, int argument, size_t *size);

// A string without NULs, such as a name or a path.
const char *check_text(lua_State *L, int argument);

// A valid tag, such as a message's channel.
const char *check_tag(lua_State *L, int argument);

// The index of a string in the NULL-terminated `choices`.
int check_choice(lua_State *L, int argument, const char *const *choices);

// The same without raising: -1 and an error that lists the choices and suggests the nearest.
int find_choice(const char *name, const char *const *choices, KeelError *error);

// Raises "bad argument #N to 'function' (...)".
_Noreturn void raise_argument(lua_State *L, int argument, const char *format, ...)
    KEEL_PRINTF(3, 4);

// Raises at the script's line. Unlike luaL_error, it takes all of printf's formats.
_Noreturn void raise_error(lua_State *L, const char *format, ...) KEEL_PRINTF(2, 3);

// Raises unless the status is KEEL_OK: with general words, or with the error's.
void check_status(lua_State *L, KeelStatus status);
void check_result(lua_State *L, KeelStatus status, const KeelError *error);

// Raises "not enough memory" unless the allocation succeeded.
static inline void check_memory(lua_State *L, bool succeeded)
{
    if (!succeeded) {
        raise_error(L, "not enough memory");
    }
}

// As luaL_checkstack, which would call a lack of memory a stack overflow. `what` may be NULL.
void check_stack(lua_State *L, int count, const char *what);

// For an expected failure: pushes `nil, message` and returns 2.
int push_failure(lua_State *L, const char *message);
