#include "bindings/screens/loading_screen.h"

#include "bindings/loading/holds.h"
#include "bindings/runtime/globals.h"
#include "bindings/runtime/handles.h"
#include "bindings/screens/canvas.h"
#include "bindings/screens/layers.h"
#include "bindings/values/convert.h"

// One appearance of the layer. Times are unscaled ticks, whose differences are exact.
typedef struct Showing {
    bool is_up; // and not fading yet
    KeelTicks began_at;
    KeelTicks ended_at;
    double opacity;
    double progress; // these two outlast the last hold
    KeelValue text;
} Showing;

typedef struct LoadingScreens {
    KeelList all; // oldest first
    Showing showing;
} LoadingScreens;

static LoadingScreens *loading_screens_of(const Runtime *runtime)
{
    return runtime_state(runtime, &loading_screen_module);
}

static void release_screen(Entry *entry)
{
    keel_list_remove(&((LoadingScreen *)entry)->in_runtime);
}

const EntryKind loading_screen_kind = {
    .name = "loading screen",
    .class = &handle_class,
    .size = sizeof(LoadingScreen),
    .release = release_screen,
};

static void note_assets(Bundle *bundle, KeelHandle owner)
{
    const Package *package = bundle->entry.package;
    LoadingScreen *screen = registry_find(package->runtime, owner, &loading_screen_kind);
    screen->assets = 0;
    for (const KeelBundleEntry *entry = bundle->core.first; entry; entry = entry->next) {
        if (keel_bundle_entry_failure(entry)) {
            vm_log(&package->vm, KEEL_LOG_WARNING, "%s:%d: the loading screen lacks an asset: %s",
                   screen->entry.place.source, screen->entry.place.line,
                   keel_bundle_entry_failure(entry));
        }
    }
}

static KeelStatus load_assets(LoadingScreen *screen, TextList paths, KeelError *error)
{
    Bundle *bundle = registry_add_for(screen->entry.package, &bundle_kind);
    if (!bundle) {
        return keel_fail_memory(error);
    }
    bundle->entry.place = screen->entry.place;
    entry_bind(&bundle->entry, &screen->entry);
    screen->assets = bundle->entry.id;
    BundleOptions options = {
        .paths = paths,
        .priority = INT64_MAX,
        .on_done = note_assets,
        .owner = screen->entry.id,
    };
    return bundle_start(bundle, options, error);
}

KeelStatus loading_screen_start(LoadingScreen *screen, TextList assets, KeelError *error)
{
    keel_list_append(&loading_screens_of(screen->entry.package->runtime)->all, &screen->in_runtime);
    KeelStatus status = assets.count > 0 ? load_assets(screen, assets, error) : KEEL_OK;
    if (status != KEEL_OK) {
        registry_release(&screen->entry);
    }
    return status;
}

// The newest screen of the last loaded package that has one, or NULL.
static LoadingScreen *winner(const Runtime *runtime)
{
    LoadingScreen *best = NULL;
    for (KeelLink *link = loading_screens_of(runtime)->all.first; link; link = link->next) {
        LoadingScreen *screen = KEEL_CONTAINER(link, LoadingScreen, in_runtime);
        if (!best || screen->entry.package->order >= best->entry.package->order) {
            best = screen;
        }
    }
    return best;
}

static double seconds_since(const KeelClock *clock, KeelTicks then)
{
    return keel_clock_seconds(clock, clock->now[KEEL_UNSCALED] - then);
}

static void follow_holds(Showing *showing, const KeelHolds *holds, KeelTicks now)
{
    keel_value_release(showing->text);
    *showing = (Showing){
        .is_up = true,
        .began_at = showing->is_up ? showing->began_at : now,
        .opacity = 1,
        .progress = keel_holds_display_progress(holds),
        .text = keel_value_retain(keel_holds_text(holds)),
    };
}

static void wind_down(Showing *showing, const LoadingScreen *screen, const KeelClock *clock)
{
    if (showing->progress >= 0) {
        showing->progress = 1;
    }
    if (showing->is_up) {
        showing->is_up = screen && seconds_since(clock, showing->began_at) < screen->min_time;
        showing->ended_at = clock->now[KEEL_UNSCALED];
    }
    if (!showing->is_up) {
        double fade = screen ? screen->fade : DEFAULT_FADE_SECONDS;
        double faded = seconds_since(clock, showing->ended_at);
        showing->opacity = faded < fade ? 1 - faded / fade : 0;
    }
}

static void update(Runtime *runtime, void *state)
{
    Showing *showing = &((LoadingScreens *)state)->showing;
    const KeelHolds *holds = &holds_of(runtime)->core;
    if (holds->by_age.count > 0) {
        follow_holds(showing, holds, runtime->clock.now[KEEL_UNSCALED]);
    } else if (showing->opacity > 0) {
        wind_down(showing, winner(runtime), &runtime->clock);
    } else {
        return;
    }
    screens_show(runtime, "loading", showing->opacity > 0);
}

static int push_state(lua_State *L, void *context)
{
    const Runtime *runtime = context;
    const Showing *showing = &loading_screens_of(runtime)->showing;
    lua_createtable(L, 0, 4);
    push_progress(L, showing->progress);
    lua_setfield(L, -2, "progress");
    push_value(L, showing->text);
    lua_setfield(L, -2, "text");
    lua_pushnumber(L, seconds_since(&runtime->clock, showing->began_at));
    lua_setfield(L, -2, "elapsed");
    push_holds(L, runtime);
    lua_setfield(L, -2, "holds");
    return 1;
}

// The natives are described in scripts/keel/screens/loading_natives.lua.

static int native_state(lua_State *L)
{
    return push_state(L, runtime_of(L));
}

static int native_status(lua_State *L)
{
    const Showing *showing = &loading_screens_of(runtime_of(L))->showing;
    lua_pushboolean(L, showing->is_up);
    lua_pushnumber(L, showing->opacity);
    return 2;
}

static const char *draw_winner(Runtime *runtime)
{
    LoadingScreen *screen = winner(runtime);
    if (!screen || screen->has_raised || screen->entry.slots[LOADING_SCREEN_DRAW] == 0) {
        return "none";
    }
    if (registry_find(runtime, screen->assets, &bundle_kind)) {
        return "waiting";
    }
    KeelHandle id = screen->entry.id;
    double opacity = loading_screens_of(runtime)->showing.opacity;
    if (canvas_call(&screen->entry, LOADING_SCREEN_DRAW, push_state, runtime, opacity)) {
        return "drawn";
    }
    screen = registry_find(runtime, id, &loading_screen_kind);
    if (screen) {
        screen->has_raised = true;
    }
    return "none";
}

static int native_draw_scripted(lua_State *L)
{
    lua_pushstring(L, draw_winner(runtime_of(L)));
    return 1;
}

static void prepare_state(lua_State *L)
{
    static const luaL_Reg NATIVES[] = {
        {"state", native_state},
        {"status", native_status},
        {"draw_scripted", native_draw_scripted},
        {NULL, NULL},
    };
    offer_natives(L, "screens.loading_natives", NATIVES);
}

// The fault may have been in any file that has changed.
static void retry_screens(Runtime *runtime, void *state)
{
    (void)runtime;
    for (KeelLink *link = ((LoadingScreens *)state)->all.first; link; link = link->next) {
        KEEL_CONTAINER(link, LoadingScreen, in_runtime)->has_raised = false;
    }
}

static void destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    keel_value_release(((LoadingScreens *)state)->showing.text);
}

const Module loading_screen_module = {
    .state_size = sizeof(LoadingScreens),
    .prepare_state = prepare_state,
    .after_start = update,
    .step = {[PHASE_INPUT] = update, [PHASE_OUTPUT] = update},
    .refresh = retry_screens,
    .destroy = destroy,
};
