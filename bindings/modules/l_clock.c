#include "bindings/modules/modules.h"
#include "bindings/net/shared_clock.h"
#include "bindings/runtime/package.h"
#include "bindings/vm/arguments.h"

/// Game time, which can be scaled and paused, and real time.
/// @module clock

/// Seconds since the run began. Game time is the same throughout a frame and drives tasks; real
/// time is read afresh at each call. Reading a save sets game time to what it was then.
/// "server" is the server's game time, on a client too.
/// @param name? "game"|"real"|"server" "game" if left out
/// @return number seconds
static int l_clock_now(lua_State *L)
{
    enum { GAME, REAL, SERVER };
    static const char *const names[] = {
        [GAME] = "game", [REAL] = "real", [SERVER] = "server", NULL};
    int name = lua_isnoneornil(L, 1) ? GAME : check_choice(L, 1, names);
    const Runtime *runtime = runtime_of(L);
    if (name == GAME) {
        lua_pushnumber(L, keel_clock_game_time(&runtime->clock));
    } else if (name == REAL) {
        lua_pushnumber(L, keel_now(runtime->platform) - runtime->created_at);
    } else {
        lua_pushnumber(L, shared_clock_now(runtime));
    }
    return 1;
}

/// Makes game time run slower or faster, from the next frame on. The frame rate stays.
/// On a client, the server's scale holds until the connection ends.
/// @param scale number from 0 to 1000; 1 is normal
static int l_clock_set_scale(lua_State *L)
{
    double scale = check_non_negative(L, 1);
    if (scale > KEEL_SCALE_LIMIT) {
        raise_argument(L, 1, "the scale is at most %g", KEEL_SCALE_LIMIT);
    }
    KeelClock *clock = shared_clock_own(runtime_of(L));
    keel_clock_set_pace(clock, scale, clock->is_paused);
    return 0;
}

/// Stops game time, or lets it go on, from the next frame on. Frames continue meanwhile.
/// On a client, the server's pause holds until the connection ends.
/// @param paused boolean
static int l_clock_set_paused(lua_State *L)
{
    bool is_paused = check_boolean(L, 1);
    KeelClock *clock = shared_clock_own(runtime_of(L));
    keel_clock_set_pace(clock, clock->scale, is_paused);
    return 0;
}

/// How fast game time runs when it is not paused. On a client, that is the server's scale.
/// @return number scale
static int l_clock_scale(lua_State *L)
{
    lua_pushnumber(L, runtime_of(L)->clock.scale);
    return 1;
}

/// Whether game time is stopped. On a client, that is for the server to say.
/// @return boolean is_paused
static int l_clock_is_paused(lua_State *L)
{
    lua_pushboolean(L, runtime_of(L)->clock.is_paused);
    return 1;
}

static int open_clock(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"now", l_clock_now},
        {"set_scale", l_clock_set_scale},
        {"set_paused", l_clock_set_paused},
        {"scale", l_clock_scale},
        {"is_paused", l_clock_is_paused},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module clock_module = {.name = "clock", .open = open_clock};
