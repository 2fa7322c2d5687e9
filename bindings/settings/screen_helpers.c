#include "bindings/settings/screen_helpers.h"

#include "bindings/screens/canvas.h"
#include "bindings/screens/layers.h"
#include "bindings/settings/page_tables.h"
#include "bindings/settings/shared_settings.h"
#include "bindings/vm/arguments.h"

// Copies, so that the screen can come for them after the blocks have changed.
static KeelStatus remember_request(Runtime *runtime, const char *page, const char *block)
{
    SettingsState *state = runtime_state(runtime, &settings_module);
    char *page_copy = keel_copy_text(runtime->memory, page);
    char *block_copy = keel_copy_text(runtime->memory, block);
    if (!page_copy || !block_copy) {
        keel_free(page_copy);
        keel_free(block_copy);
        return KEEL_NO_MEMORY;
    }
    keel_free(state->wanted_page);
    keel_free(state->wanted_block);
    state->wanted_page = page_copy;
    state->wanted_block = block_copy;
    return KEEL_OK;
}

static KeelStatus request(lua_State *L, const char *name, KeelError *error)
{
    const KeelSettings *settings = settings_of(L);
    const char *package = vm_of(L)->name;
    const KeelPages *pages = push_arranged_pages(L, (KeelPageFilter){0});
    const char *page = "";
    const char *id = "";
    KeelStatus status =
        name ? keel_pages_find_page(settings, pages, package, name, &page, error) : KEEL_OK;
    if (status != KEEL_OK) {
        return status;
    }
    KeelBlock *block = NULL;
    if (name && !keel_text_equal_ignoring_case(page, name) &&
        keel_settings_find(settings, package, name, &block, NULL) == KEEL_OK) {
        id = keel_block_id(block);
    }
    return remember_request(runtime_of(L), page, id) == KEEL_OK ? KEEL_OK : keel_fail_memory(error);
}

KeelStatus show_settings(lua_State *L, const char *name, KeelError *error)
{
    Runtime *runtime = runtime_of(L);
    const Canvas *canvas = canvas_of(runtime);
    if (!canvas->has_window && !runtime->options.is_watched) {
        KeelStatus printed = print_pages(L, vm_of(L)->name, name, error);
        // A game that asked for a window in vain may still take screenshots of its own.
        if (printed != KEEL_OK || !canvas->has_said_headless) {
            return printed;
        }
    }
    KeelStatus status = request(L, name, error);
    if (status == KEEL_OK) {
        screens_show(runtime, "settings", true);
    }
    return status;
}

static void push_name(lua_State *L, const char *name)
{
    lua_pushstring(L, name && *name != '\0' ? name : NULL);
}

// take_request() gives whether settings.show was called since, and its page and block.
static int screen_take_request(lua_State *L)
{
    SettingsState *state = runtime_state(runtime_of(L), &settings_module);
    lua_pushboolean(L, state->wanted_page != NULL);
    push_name(L, state->wanted_page);
    push_name(L, state->wanted_block);
    keel_free(state->wanted_page);
    keel_free(state->wanted_block);
    state->wanted_page = NULL;
    state->wanted_block = NULL;
    return 3;
}

static int screen_status(lua_State *L)
{
    const KeelSettings *settings = settings_of(L);
    lua_createtable(L, 0, 4);
    lua_pushinteger(L, (lua_Integer)settings->revision);
    lua_setfield(L, -2, "revision");
    lua_pushboolean(L, settings->history.count > 0);
    lua_setfield(L, -2, "can_undo");
    lua_pushstring(L, settings->target == KEEL_LAYER_USER ? "user" : "project");
    lua_setfield(L, -2, "target");
    push_name(L, settings->save_failure.message);
    lua_setfield(L, -2, "save_failure");
    return 1;
}

static int screen_begin_step(lua_State *L)
{
    KeelSettings *settings = settings_of(L);
    settings->last_step++;
    lua_pushinteger(L, (lua_Integer)settings->last_step);
    return 1;
}

void push_settings_screen_helpers(lua_State *L)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"take_request", screen_take_request},
        {"status", screen_status},
        {"begin_step", screen_begin_step},
        {NULL, NULL},
    };
    luaL_newlib(L, FUNCTIONS);
}
