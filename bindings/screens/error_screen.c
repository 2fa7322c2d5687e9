#include "bindings/screens/error_screen.h"

#include "bindings/runtime/globals.h"
#include "bindings/runtime/scripts.h"
#include "bindings/screens/layers.h"
#include "bindings/vm/arguments.h"

typedef struct ErrorScreen {
    LoadFailure *failure;
} ErrorScreen;

static ErrorScreen *error_screen_of(const Runtime *runtime)
{
    return runtime_state(runtime, &error_screen_module);
}

void error_screen_show(Runtime *runtime, LoadFailure *failure)
{
    error_screen_of(runtime)->failure = failure;
    screens_show(runtime, "error", true);
}

static const Script *find_failed_script(const Runtime *runtime)
{
    for (size_t i = 0; i < runtime->packages.count; i++) {
        const Package *package = runtime->packages.items[i];
        for (KeelLink *link = package->loaded_scripts.first; link; link = link->next) {
            const Script *script = KEEL_CONTAINER(link, Script, link);
            if (script->failure && !package->vm.is_stopped) {
                return script;
            }
        }
    }
    return NULL;
}

static int get_reload_failure(lua_State *L)
{
    const Script *script = find_failed_script(runtime_of(L));
    lua_pushstring(L, script ? script->name : NULL);
    lua_pushstring(L, script ? script->failure : NULL);
    return 2;
}

static int get_load_failure(lua_State *L)
{
    const LoadFailure *failure = error_screen_of(runtime_of(L))->failure;
    if (!failure) {
        return 0;
    }
    lua_pushstring(L, failure->text);
    lua_pushboolean(L, failure->is_watched);
    lua_pushboolean(L, failure->has_console);
    return 3;
}

static int retry(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    LoadFailure *failure = error_screen_of(runtime)->failure;
    if (failure) {
        failure->asker = (KeelConsoleClient)check_integer(L, 1);
        keel_error_set(&failure->reply, "%s", check_text(L, 2));
        failure->wants_retry = true;
        runtime_quit(runtime, 0);
    }
    return 0;
}

static void prepare_state(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"load_failure", get_load_failure},
        {"reload_failure", get_reload_failure},
        {"retry", retry},
        {NULL, NULL},
    };
    offer_natives(L, "screens.error_natives", functions);
}

static void refresh(Runtime *runtime, void *state)
{
    const ErrorScreen *screen = state;
    screens_show(runtime, "error", screen->failure || find_failed_script(runtime));
}

const Module error_screen_module = {
    .name = "error_screen",
    .state_size = sizeof(ErrorScreen),
    .prepare_state = prepare_state,
    .refresh = refresh,
};
