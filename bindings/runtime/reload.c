#include "bindings/runtime/reload.h"

#include "bindings/runtime/registry.h"
#include "bindings/runtime/scripts.h"
#include "bindings/vm/report.h"
#include "core/base/hash.h"

#include <lualib.h>

typedef struct Reload {
    Package *package;
    Script *script;
    KeelBuffer failure;
    bool has_failed;
} Reload;

// The stack while a file runs again.
enum { PATCH = 1, OLD_BY_NEW = 2 };

// Its address is the registry's key of that last table.
static const char PAIRS = 0;

void reload_offer_pair(lua_State *L)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &PAIRS) == LUA_TTABLE) {
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -4);
        lua_rawset(L, -3);
    }
    lua_pop(L, 3);
}

bool reload_is_running_caller(lua_State *L)
{
    const Package *package = package_of(L);
    const Reload *reload = package->runtime->reload;
    return reload && reload->package == package && package->top_file == reload->script->name;
}

static void note_failure(Reload *reload, const char *message)
{
    if (!reload->has_failed) {
        reload->has_failed = true;
        keel_buffer_append_text(&reload->failure, message);
    }
}

static Entry *entry_at(KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, Entry, in_package) : NULL;
}

// The first entry of the reloading file from `link` on: of its old version, or of its new one.
static Entry *next_entry(const Reload *reload, KeelLink *link, bool is_old)
{
    while (link && (entry_at(link)->file != reload->script->name ||
                    entry_at(link)->is_set_aside != is_old)) {
        link = link->next;
    }
    return entry_at(link);
}

static Entry *first_entry(const Reload *reload, bool is_old)
{
    return next_entry(reload, reload->package->entries.first, is_old);
}

static void set_all_aside(const Reload *reload, bool is_aside)
{
    for (Entry *entry = first_entry(reload, !is_aside); entry;
         entry = next_entry(reload, entry->in_package.next, !is_aside)) {
        entry->is_set_aside = is_aside;
        void (*hook)(Entry *) = is_aside ? entry->kind->set_aside : entry->kind->put_back;
        if (hook) {
            hook(entry);
        }
    }
}

// Releasing runs scripts, which may release others, so they are gathered first.
static void release_all(const Reload *reload, bool is_old)
{
    KeelList doomed = {0};
    for (Entry *entry = first_entry(reload, is_old); entry;) {
        KeelLink *next = entry->in_package.next;
        keel_list_append(&doomed, &entry->in_package);
        entry = next_entry(reload, next, is_old);
    }
    while (doomed.last) {
        registry_release(entry_at(doomed.last));
    }
}

static void push_patch(lua_State *L, const Reload *reload)
{
    script_push(L, reload->package->runtime->builtin, "patch.lua");
    lua_call(L, 0, 1);
    lua_getfield(L, -1, "begin");
    lua_remove(L, -2);
    lua_pushfstring(L, "@%s", reload->script->name);
    lua_pushcfunction(L, luaopen_debug);
    lua_call(L, 0, 1);
    lua_createtable(L, 2, 0);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_rawseti(L, -2, 1);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, KEPT_VALUES);
    lua_rawseti(L, -2, 2);
    lua_call(L, 3, 1);
}

static void push_new_callbacks(lua_State *L, const Reload *reload)
{
    lua_newtable(L);
    lua_Integer count = 0;
    for (Entry *entry = first_entry(reload, false); entry;
         entry = next_entry(reload, entry->in_package.next, false)) {
        for (int slot = 0; slot < ENTRY_SLOTS; slot++) {
            count += entry_push(L, entry, slot);
            if (lua_isnil(L, -1)) {
                lua_pop(L, 1);
            } else {
                lua_rawseti(L, -2, count);
            }
        }
    }
}

// A table takes the old one's place by being patched into it, and anything else outright.
static void offer_module(lua_State *L, const char *name)
{
    int module = lua_gettop(L);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_pushvalue(L, module);
    if (lua_istable(L, module) && lua_getfield(L, module + 1, name) == LUA_TTABLE) {
        lua_rawset(L, OLD_BY_NEW);
    } else if (!lua_isnil(L, module)) {
        lua_pushvalue(L, module);
        lua_setfield(L, module + 1, name);
    }
}

static void run_file(lua_State *L, Reload *reload)
{
    const Script *script = reload->script;
    lua_pushcfunction(L, report_describe_with_traceback);
    int handler = lua_gettop(L);
    lua_pushcfunction(L, script_top_level);
    script_push_again(L, reload->script);
    if (script->module) {
        lua_pushstring(L, script->module);
        lua_pushstring(L, script->name);
    }
    if (lua_pcall(L, lua_gettop(L) - handler - 1, 1, handler) != LUA_OK) {
        note_failure(reload, report_message(L));
    } else if (script->module) {
        offer_module(L, script->module);
    }
}

// A lone script has reloaded once it first waits. An error after that is one like any other.
static int trace_lone_script(lua_State *L)
{
    return reload_is_running_caller(L) ? report_describe_with_traceback(L) : report_trace(L);
}

static int finish_lone_script(lua_State *L, int status, lua_KContext unused)
{
    (void)unused;
    if (status == LUA_OK || status == LUA_YIELD) {
        return 0;
    }
    if (reload_is_running_caller(L)) {
        note_failure(runtime_of(L)->reload, report_message(L));
    } else {
        report_error(L, status);
    }
    return 0;
}

static int run_lone_script(lua_State *L)
{
    lua_pushcfunction(L, trace_lone_script);
    lua_insert(L, 1);
    return finish_lone_script(L, lua_pcallk(L, lua_gettop(L) - 2, 0, 1, 0, finish_lone_script), 0);
}

static void run_and_patch(lua_State *L, void *context)
{
    Reload *reload = context;
    push_patch(L, reload);
    lua_newtable(L);
    lua_pushvalue(L, OLD_BY_NEW);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &PAIRS);
    if (reload->script->files) {
        run_file(L, reload);
    } else {
        script_push_again(L, reload->script);
        script_spawn(L, run_lone_script);
    }
    lua_settop(L, OLD_BY_NEW);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &PAIRS);
    push_new_callbacks(L, reload);
    lua_getfield(L, PATCH, reload->has_failed ? "roll_back" : "commit");
    lua_insert(L, 1);
    lua_call(L, 3, 0);
}

static void forget_failure(Script *script)
{
    keel_free(script->failure);
    script->failure = NULL;
}

static bool reload_script(Package *package, Script *script)
{
    Runtime *runtime = package->runtime;
    Reload reload = {.package = package, .script = script, .failure.memory = runtime->memory};
    report_forget(&package->vm);
    set_all_aside(&reload, true);
    runtime->reload = &reload;
    KeelError error;
    if (!vm_try(&package->vm, run_and_patch, &reload, &error)) {
        note_failure(&reload, error.message);
    }
    runtime->reload = NULL;
    release_all(&reload, !reload.has_failed);
    forget_failure(script);
    if (reload.has_failed) {
        script->failure = keel_copy_text(runtime->memory, keel_buffer_text(&reload.failure));
        set_all_aside(&reload, false);
        vm_log(&package->vm, KEEL_LOG_ERROR, "%s did not reload, so the old code runs on: %s",
               script->name, keel_buffer_text(&reload.failure));
    } else {
        script->loaded_hash = script->tried_hash;
        vm_log(&package->vm, KEEL_LOG_INFO, "reloaded %s", script->name);
    }
    keel_buffer_free(&reload.failure);
    return !reload.has_failed;
}

// A file that is gone, perhaps for the moment of a save, has not changed.
static bool needs_reload(const Package *package, Script *script, ReloadRequest request)
{
    bool is_asked_for =
        !request.package || request.package == package || request.package->files == script->files;
    KeelBuffer text = {.memory = package->runtime->memory};
    bool is_read = is_asked_for && script_read(package, script, &text, NULL) == KEEL_OK;
    uint64_t hash = keel_hash_bytes(text.bytes, text.size);
    keel_buffer_free(&text);
    if (is_read && hash == script->loaded_hash) {
        forget_failure(script); // the edit was taken back
        script->tried_hash = hash;
    }
    return is_read && hash != script->loaded_hash &&
           (request.retries_failed || hash != script->tried_hash);
}

static void reload_package(Package *package, ReloadRequest request, ReloadResult *result)
{
    // A script that the loop comes to may require new ones, which join the end of the list.
    for (KeelLink *link = package->loaded_scripts.first; link; link = link->next) {
        Script *script = KEEL_CONTAINER(link, Script, link);
        if (!package->vm.is_stopped && needs_reload(package, script, request)) {
            *(reload_script(package, script) ? &result->reloaded : &result->failed) += 1;
        }
    }
}

ReloadResult runtime_reload(Runtime *runtime, ReloadRequest request)
{
    ReloadResult result = {0};
    for (size_t i = 0; i < runtime->packages.count; i++) {
        Package *package = runtime->packages.items[i];
        KeelError error;
        if (package_refresh_files(package, &error) != KEEL_OK) {
            vm_log(&package->vm, KEEL_LOG_WARNING, "%s", error.message);
        }
    }
    for (size_t i = 0; i < runtime->packages.count; i++) {
        reload_package(runtime->packages.items[i], request, &result);
    }
    runtime_refresh_modules(runtime);
    return result;
}
