#include "bindings/modules/modules.h"
#include "bindings/runtime/callbacks.h"
#include "bindings/runtime/reload.h"
#include "bindings/runtime/scripts.h"
#include "bindings/runtime/tasks.h"
#include "bindings/screens/canvas.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "core/base/text.h"
#include "core/base/version.h"

/// The run as a whole: its start, its frames and its end.
/// @module app
/// @field args string[] the words after `--` on the command line
/// @field version string Keel's version, such as "0.1.0"

typedef struct App {
    Callbacks on_tick;
} App;

/// Runs `callback` as a task once every package has loaded, in load order. After that moment, it
/// runs later in the frame, unless a reload is why its file runs.
/// @param callback fun()
/// @return keel.Handle listener
static int l_app_on_start(lua_State *L)
{
    check_function(L, 1);
    Runtime *runtime = runtime_of(L);
    if (!runtime->is_started || reload_is_running_caller(L)) {
        return callbacks_add(L, &runtime->on_start);
    }
    lua_settop(L, 1);
    task_defer(task_new(L, 0));
    return 1;
}

/// Calls `callback` every frame with the game time that the frame covers, which is 0 in a pause.
/// @param callback fun(dt: number)
/// @return keel.Handle listener
static int l_app_on_tick(lua_State *L)
{
    App *app = runtime_state(runtime_of(L), &app_module);
    return callbacks_add(L, &app->on_tick);
}

/// Calls `callback` to draw each frame that is shown, in screen space, over the components.
/// @param callback fun()
/// @return keel.Handle listener
static int l_app_on_draw(lua_State *L)
{
    check_function(L, 1);
    canvas_wrap(L, 1);
    return callbacks_add(L, &canvas_of(runtime_of(L))->on_draw);
}

static int option_side(lua_State *L, const char *name, int absent)
{
    int64_t side = option_integer(L, 1, name, absent);
    if (side < 1 || side > KEEL_WINDOW_SIDE_LIMIT) {
        raise_argument(L, 1, "option '%s' must be from 1 to %d", name, KEEL_WINDOW_SIDE_LIMIT);
    }
    return (int)side;
}

/// @class keel.WindowOptions
/// @field title? string the game's name if left out
/// @field width? integer in logical pixels; 1280 at first
/// @field height? integer 720 at first

/// Opens the window, or changes it. Without a display the game runs headless, and screenshots have
/// this size. A mod may not.
/// @param options? keel.WindowOptions
/// @return boolean is_open
static int l_app_window(lua_State *L)
{
    static const char *const options[] = {"title", "width", "height", NULL};
    check_options(L, 1, options);
    Package *package = package_of(L);
    check_not_mod(L, "open a window");
    const char *title = option_text(L, 1, "title", package->vm.name);
    luaL_argcheck(L, keel_text_is_utf8(title, strlen(title)), 1, "'title' must be UTF-8");
    KeelScreenSize size = canvas_size(package->runtime);
    int width = option_side(L, "width", size.width);
    int height = option_side(L, "height", size.height);
    lua_pushboolean(L, canvas_open_window(package->runtime, title, width, height));
    return 1;
}

/// Calls `callback` when the run ends, before settings are saved. It cannot wait.
/// @param callback fun()
/// @return keel.Handle listener
static int l_app_on_quit(lua_State *L)
{
    return callbacks_add(L, &runtime_of(L)->on_quit);
}

/// Ends the run after this frame. A mod may not.
/// @param status? integer the exit status, from 0 to 255
static int l_app_quit(lua_State *L)
{
    int64_t status = lua_isnoneornil(L, 1) ? 0 : check_integer(L, 1);
    luaL_argcheck(L, status >= 0 && status <= UINT8_MAX, 1, "a status is from 0 to 255");
    check_not_mod(L, "quit the game");
    runtime_quit(runtime_of(L), (int)status);
    return 0;
}

/// The number of the current frame: 1 in the first, and 0 before it.
/// @return integer frame
static int l_app_frame(lua_State *L)
{
    lua_pushinteger(L, runtime_of(L)->clock.frame);
    return 1;
}

/// The package's value of this name. `make` is called only the first time, so the value is the
/// same after a reload.
/// @generic T
/// @param name string
/// @param make fun(): T
/// @return T value
static int l_app_keep(lua_State *L)
{
    check_text(L, 1);
    check_function(L, 2);
    lua_settop(L, 2);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, KEPT_VALUES);
    lua_pushvalue(L, 1);
    if (lua_rawget(L, 3) != LUA_TNIL) {
        return 1;
    }
    // What `make` adds must outlive a reload too, so it belongs to no real file.
    script_enter_file(L, "app.keep", lua_gettop(L) + 1);
    lua_pushvalue(L, 2);
    lua_call(L, 0, 1);
    luaL_argcheck(L, !lua_isnil(L, -1), 2, "the function returned nothing to keep");
    lua_pushvalue(L, 1);
    lua_pushvalue(L, -2);
    lua_rawset(L, 3);
    return 1;
}

static void push_texts(lua_State *L, TextList texts)
{
    lua_createtable(L, (int)texts.count, 0);
    for (size_t i = 0; i < texts.count; i++) {
        lua_pushstring(L, texts.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static int open_app(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"on_start", l_app_on_start}, {"on_tick", l_app_on_tick}, {"on_draw", l_app_on_draw},
        {"window", l_app_window},     {"on_quit", l_app_on_quit}, {"quit", l_app_quit},
        {"frame", l_app_frame},       {"keep", l_app_keep},       {NULL, NULL},
    };
    luaL_newlib(L, functions);
    push_texts(L, runtime_of(L)->options.arguments);
    lua_setfield(L, -2, "args");
    lua_pushliteral(L, KEEL_VERSION);
    lua_setfield(L, -2, "version");
    return 1;
}

static int push_step(lua_State *L, void *clock)
{
    lua_pushnumber(L, ((const KeelClock *)clock)->step);
    return 1;
}

static void tick(Runtime *runtime, void *state)
{
    App *app = state;
    callbacks_call(runtime, &app->on_tick, push_step, &runtime->clock);
}

static bool is_ticking(const Runtime *runtime, const void *state)
{
    (void)runtime;
    return ((const App *)state)->on_tick.listeners.count > 0;
}

const Module app_module = {
    .name = "app",
    .open = open_app,
    .state_size = sizeof(App),
    .step[PHASE_TICK] = tick,
    .is_busy = is_ticking,
};
