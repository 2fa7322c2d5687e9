// What the console's Lua does to clients and to the runtime, from the package `keel`.
#include "bindings/console/console.h"
#include "bindings/console/visit.h"
#include "bindings/runtime/reload.h"
#include "bindings/runtime/tasks.h"
#include "bindings/runtime/watchdog.h"
#include "bindings/screens/canvas.h"
#include "bindings/settings/page_tables.h"
#include "bindings/settings/shared_settings.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/scratch.h"
#include "bindings/vm/table_fields.h"
#include "core/base/text.h"

#include <string.h>

static int send_frame(lua_State *L)
{
    static const char *const names[] = {"result",     "error",  "incomplete",
                                        "candidates", "output", NULL};
    static const KeelConsoleKind kinds[] = {KEEL_CONSOLE_RESULT, KEEL_CONSOLE_ERROR,
                                            KEEL_CONSOLE_INCOMPLETE, KEEL_CONSOLE_CANDIDATES,
                                            KEEL_CONSOLE_OUTPUT};
    KeelConsoleFrame frame = {.kind = kinds[check_choice(L, 2, names)]};
    frame.text = check_string(L, 3, &frame.size);
    frame.name = luaL_optstring(L, 4, NULL);
    frame.number = (uint32_t)luaL_optinteger(L, 5, 0);
    const KeelConsolePort *port = console_of(runtime_of(L))->port;
    port->send(port->context, (KeelConsoleClient)check_integer(L, 1), &frame);
    return 0;
}

static int hang_up(lua_State *L)
{
    const KeelConsolePort *port = console_of(runtime_of(L))->port;
    port->drop(port->context, (KeelConsoleClient)check_integer(L, 1), KEEL_CONSOLE_QUIT, "");
    return 0;
}

static int wait_frame(lua_State *L)
{
    return task_wait_in(L, &console_of(runtime_of(L))->waiters, "the next frame", NULL);
}

static int list_packages(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    lua_newtable(L);
    for (size_t i = 0; i < runtime->packages.count; i++) {
        const Vm *vm = &runtime->packages.items[i]->vm;
        if (!vm->is_stopped) {
            lua_pushstring(L, vm->name);
            lua_rawseti(L, -2, luaL_len(L, -2) + 1);
        }
    }
    return 1;
}

static int release(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    Entry *entry = registry_find(runtime, (KeelHandle)check_integer(L, 1), NULL);
    if (!entry || entry->package == runtime->builtin) {
        return 0;
    }
    lua_pushstring(L, entry->kind->name);
    registry_release(entry);
    return 1;
}

static int reload(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    Console *console = console_of(runtime);
    const char *name = luaL_optstring(L, 1, NULL);
    KeelBuffer *errors = push_scratch(L);
    ReloadRequest request = {
        .package = name ? package_find(runtime, name, strlen(name)) : NULL,
        .retries_failed = true,
    };
    console->caught_errors = errors;
    ReloadResult result = runtime_reload(runtime, request);
    console->caught_errors = NULL;
    lua_pushinteger(L, (lua_Integer)result.reloaded);
    lua_pushinteger(L, (lua_Integer)result.failed);
    push_buffer_text(L, errors);
    return 3;
}

static int list_settings(lua_State *L)
{
    const char *name = luaL_optstring(L, 1, NULL);
    KeelError error;
    if (push_listed_pages(L, settings_of(L)->options.game, name, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    return 1;
}

static int start_sampling(lua_State *L)
{
    KeelError error;
    if (watchdog_start_sampling(runtime_of(L), &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    lua_pushboolean(L, true);
    return 1;
}

static int stop_sampling(lua_State *L)
{
    Samples samples = watchdog_stop_sampling(runtime_of(L));
    lua_newtable(L);
    for (size_t i = 0; i < samples.line_count; i++) {
        const SampledLine *line = samples.lines[i];
        lua_newtable(L);
        set_text_field(L, "package", line->package);
        set_text_field(L, "file", line->source);
        lua_pushinteger(L, line->line);
        lua_setfield(L, -2, "line");
        lua_pushinteger(L, (lua_Integer)line->count);
        lua_setfield(L, -2, "samples");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_pushinteger(L, (lua_Integer)samples.total);
    return 2;
}

static int find_nearest(lua_State *L)
{
    KeelNearest nearest = {.wanted = check_text(L, 1)};
    luaL_checktype(L, 2, LUA_TTABLE);
    for (int i = 1; lua_rawgeti(L, 2, i) == LUA_TSTRING; i++) {
        keel_nearest_offer(&nearest, lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    lua_pushstring(L, nearest.name);
    return 1;
}

static int take_screenshot(lua_State *L)
{
    KeelError error;
    if (canvas_screenshot(runtime_of(L), check_text(L, 1), &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    lua_pushboolean(L, true);
    return 1;
}

void add_desk_natives(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"send", send_frame},
        {"hang_up", hang_up},
        {"visit", visit_package},
        {"wait_frame", wait_frame},
        {"packages", list_packages},
        {"release", release},
        {"reload", reload},
        {"screenshot", take_screenshot},
        {"settings", list_settings},
        {"nearest", find_nearest},
        {"start_sampling", start_sampling},
        {"stop_sampling", stop_sampling},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
