/// Loading holds. Whatever must finish before the game shows adds a hold, and a loading screen
/// stays up while there are any.
/// @module loading
#include "bindings/loading/holds.h"
#include "bindings/modules/l_bundle.h"
#include "bindings/modules/modules.h"
#include "bindings/runtime/handles.h"
#include "bindings/runtime/tasks.h"
#include "bindings/screens/canvas.h"
#include "bindings/screens/loading_screen.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"

/// One reason why the game may not show yet. Releasing it ends it.
/// @class keel.Hold: keel.Handle

/// @class keel.HoldOptions
/// @field text? string what a loading screen shows
/// @field priority? integer the highest one's text is shown; 0 by default

/// @class keel.HoldInfo
/// @field id integer
/// @field reason string
/// @field text? string
/// @field priority integer
/// @field progress? number nil while unknown
/// @field package string the package that added it
/// @field source string the file and line that added it
/// @field age number in seconds, which a pause does not stop

/// @class keel.HoldChange
/// @field change "added"|"progress"|"text"|"removed"
/// @field id integer
/// @field reason string
/// @field text? string
/// @field progress? number of this hold
/// @field total_progress? number `loading.progress()` after the change
/// @field count integer how many holds there are after the change

static const KeelHolds *core_of(lua_State *L)
{
    return &holds_of(runtime_of(L))->core;
}

/// Says how far the work is. Listeners hear of it in steps of 1%.
/// @method keel.Hold:set_progress
/// @param progress? number 0 to 1; above 1 is 1, and nil or below 0 is unknown
static int l_hold_set_progress(lua_State *L)
{
    Hold *hold = check_entry(L, 1, &hold_kind);
    double progress = lua_isnoneornil(L, 2) ? KEEL_PROGRESS_UNKNOWN : check_number(L, 2);
    check_dispatch(L, hold_set_progress(hold, progress));
    return 0;
}

/// Changes what a loading screen shows for this hold.
/// @method keel.Hold:set_text
/// @param text? string nil or "" for none
static int l_hold_set_text(lua_State *L)
{
    Hold *hold = check_entry(L, 1, &hold_kind);
    const char *text = lua_isnoneornil(L, 2) ? NULL : check_text(L, 2);
    check_dispatch(L, hold_set_text(hold, text));
    return 0;
}

/// Adds a hold whose progress is unknown. It lasts until it is released or its package ends.
/// @param reason string a name for logs and listings
/// @param options? keel.HoldOptions
/// @return keel.Hold hold
static int l_loading_add_hold(lua_State *L)
{
    static const char *const NAMES[] = {"text", "priority", NULL};
    HoldOptions options = {.reason = check_text(L, 1)};
    luaL_argcheck(L, *options.reason, 1, "a hold needs a reason");
    check_options(L, 2, NAMES);
    options.text = option_text(L, 2, "text", NULL);
    options.priority = option_integer(L, 2, "priority", 0);
    check_dispatch(L, hold_start(registry_add(L, &hold_kind), options));
    return 1;
}

/// Whether any package has a hold.
/// @return boolean has_holds
static int l_loading_has_holds(lua_State *L)
{
    lua_pushboolean(L, core_of(L)->by_age.count > 0);
    return 1;
}

/// The holds of every package, oldest first.
/// @return keel.HoldInfo[] holds
static int l_loading_holds(lua_State *L)
{
    push_holds(L, runtime_of(L));
    return 1;
}

/// Waits until there are no holds, and returns at once if there are none. Only in a task.
static int l_loading_wait(lua_State *L)
{
    task_check_can_wait(L);
    Holds *holds = holds_of(runtime_of(L));
    if (holds->core.by_age.count == 0) {
        return 0;
    }
    return task_wait_in(L, &holds->waiters, "the loading holds", l_loading_wait);
}

/// The mean over the holds that know their progress, or nil while none does. It may fall.
/// @return number? progress
static int l_loading_progress(lua_State *L)
{
    return push_progress(L, keel_holds_progress(core_of(L)));
}

/// The progress for a screen: the highest that `loading.progress()` has been since there was no
/// hold, or nil until it is first known.
/// @return number? progress
static int l_loading_display_progress(lua_State *L)
{
    return push_progress(L, keel_holds_display_progress(core_of(L)));
}

/// The text of the highest priority among the holds that have one, the oldest on a tie.
/// @return string? text
static int l_loading_text(lua_State *L)
{
    push_value(L, keel_holds_text(core_of(L)));
    return 1;
}

/// Calls `callback` with every change to any hold, before the call that made the change returns.
/// The channel `Keel.Message.Loading.HoldChanged` gets the same.
/// @param callback fun(change: keel.HoldChange)
/// @return keel.Handle listener
static int l_loading_on_changed(lua_State *L)
{
    return callbacks_add(L, &holds_of(runtime_of(L))->on_changed);
}

/// @class keel.LoadingState
/// @field progress? number it never falls while holds exist; nil while unknown
/// @field text? string
/// @field elapsed number seconds since the screen came up, which a pause does not stop
/// @field holds keel.HoldInfo[]

/// @class keel.LoadingScreenOptions
/// @field draw? fun(state: keel.LoadingState) left out, the screen has the built-in look
/// @field min_time? number the seconds that it stays up at least; 0 by default
/// @field fade? number the seconds over which it then fades out; 0.2 by default
/// @field assets? string[] paths and globs that load ahead of all others, before the first `draw`

static double option_seconds(lua_State *L, const char *name, double absent)
{
    double seconds = option_number(L, 1, name, absent);
    if (seconds < 0) {
        raise_argument(L, 1, "option '%s' must be 0 or more, got %g", name, seconds);
    }
    return seconds;
}

/// Sets what is shown while holds exist. The last loaded package's newest screen wins, and
/// releasing it brings back the one before.
/// @param options keel.LoadingScreenOptions
/// @return keel.Handle screen
static int l_loading_set_screen(lua_State *L)
{
    static const char *const NAMES[] = {"draw", "min_time", "fade", "assets", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    check_options(L, 1, NAMES);
    double min_time = option_seconds(L, "min_time", 0);
    double fade = option_seconds(L, "fade", DEFAULT_FADE_SECONDS);
    bool has_draw = option_push(L, 1, "draw", LUA_TFUNCTION);
    TextList assets = {0};
    if (option_push(L, 1, "assets", LUA_TTABLE)) {
        lua_replace(L, 1); // so that an error names the right argument
        assets = check_paths(L, 1);
    }

    LoadingScreen *screen = registry_add(L, &loading_screen_kind);
    screen->min_time = min_time;
    screen->fade = fade;
    if (has_draw) {
        entry_keep(L, &screen->entry, LOADING_SCREEN_DRAW, 2);
    }
    KeelError error;
    check_result(L, loading_screen_start(screen, assets, &error), &error);
    return 1;
}

static const luaL_Reg HOLD_METHODS[] = {
    {"set_progress", l_hold_set_progress},
    {"set_text", l_hold_set_text},
    {NULL, NULL},
};

const Class hold_class = {.name = "keel.Hold", .parent = &handle_class, .methods = HOLD_METHODS};

static int open_loading(lua_State *L)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"add_hold", l_loading_add_hold},
        {"has_holds", l_loading_has_holds},
        {"holds", l_loading_holds},
        {"wait", l_loading_wait},
        {"progress", l_loading_progress},
        {"display_progress", l_loading_display_progress},
        {"text", l_loading_text},
        {"set_screen", l_loading_set_screen},
        {"on_changed", l_loading_on_changed},
        {NULL, NULL},
    };
    class_declare(L, &hold_class);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}

static void report(Runtime *runtime, void *state)
{
    holds_report(runtime, state, canvas_of(runtime)->has_window);
}

const Module loading_module = {
    .name = "loading",
    .open = open_loading,
    .state_size = sizeof(Holds),
    .step[PHASE_OUTPUT] = report,
    .end = holds_hide_progress,
    .destroy = holds_hide_progress,
};
