#include "bindings/modules/modules.h"
#include "bindings/runtime/package.h"
#include "bindings/vm/arguments.h"

/// Game time, which can be scaled and paused, and real time.
/// @module clock

/// Seconds since the run began. Game time is the same throughout a frame and drives tasks; real
/// time is read afresh at each call. Reading a save sets game time to what it was then.
/// @param name? "game"|"real" "game" if left out
/// @return number seconds
static int l_clock_now(lua_State *L)
{
    enum { GAME, REAL };
    static const char *const names[] = {[GAME] = "game", [REAL] = "real", NULL};
    int name = lua_isnoneornil(L, 1) ? GAME : check_choice(L, 1, names);
    const Runtime *runtime = runtime_of(L);
    const KeelClock *clock = &runtime->clock;
    lua_pushnumber(L, name == GAME ? keel_clock_game_time(clock)
                                   : runtime->platform->now() - runtime->created_at);
    return 1;
}

/// Makes game time run slower or faster, from the next frame on. The frame rate stays.
/// @param scale number from 0 to 1000; 1 is normal
static int l_clock_set_scale(lua_State *L)
{
    double scale = check_non_negative(L, 1);
    if (scale > KEEL_SCALE_LIMIT) {
        raise_argument(L, 1, "the scale is at most %g", KEEL_SCALE_LIMIT);
    }
    KeelClock *clock = &runtime_of(L)->clock;
    keel_clock_set_pace(clock, scale, clock->is_paused);
    return 0;
}

/// Stops game time, or lets it go on, from the next frame on. Frames continue meanwhile.
/// @param paused boolean
static int l_clock_set_paused(lua_State *L)
{
    bool is_paused = check_boolean(L, 1);
    KeelClock *clock = &runtime_of(L)->clock;
    keel_clock_set_pace(clock, clock->scale, is_paused);
    return 0;
}

static int open_clock(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"now", l_clock_now},
        {"set_scale", l_clock_set_scale},
        {"set_paused", l_clock_set_paused},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module clock_module = {.name = "clock", .open = open_clock};
