#include "bindings/modules/l_net_time.h"

#include "bindings/net/shared_clock.h"
#include "bindings/runtime/package.h"
#include "bindings/vm/arguments.h"

static KeelSmoothing *smoothing_of(lua_State *L)
{
    return shared_clock_smoothing(runtime_of(L));
}

static double check_amount(lua_State *L, const char *name)
{
    if (lua_type(L, 1) != LUA_TNUMBER || !(lua_tonumber(L, 1) >= 0)) {
        raise_error(L, "net.%s must be 0 or more, got %s", name,
                    lua_type(L, 1) == LUA_TNUMBER ? lua_tostring(L, 1) : luaL_typename(L, 1));
    }
    return lua_tonumber(L, 1);
}

int net_get_snap_threshold(lua_State *L)
{
    lua_pushnumber(L, smoothing_of(L)->snap_threshold);
    return 1;
}

int net_set_snap_threshold(lua_State *L)
{
    smoothing_of(L)->snap_threshold = check_amount(L, "snap_threshold");
    return 0;
}

int net_get_smoothing_speed(lua_State *L)
{
    lua_pushnumber(L, smoothing_of(L)->speed);
    return 1;
}

int net_set_smoothing_speed(lua_State *L)
{
    smoothing_of(L)->speed = check_amount(L, "smoothing_speed");
    return 0;
}
