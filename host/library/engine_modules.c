// The engine's own Lua modules.
#include "bindings/world/actors.h"
#include "host/library/embedding.h"

static void offer_modules(lua_State *L)
{
    const KeelRuntime *runtime = keel_runtime_of(L);
    bool is_mod = package_of(L)->role == PACKAGE_MOD;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (size_t i = 0; i < runtime->engine_modules.count; i++) {
        const EngineModule *module = &runtime->engine_modules.items[i];
        if (!is_mod || module->is_for_mods) {
            lua_pushcfunction(L, module->open);
            lua_setfield(L, -2, module->name);
        }
    }
    lua_pop(L, 1);
}

const Module engine_module = {.name = "engine", .prepare_state = offer_modules};

static bool is_standard(const char *name)
{
    static const char *const LIBRARIES[] = {"_G", "coroutine", "debug",  "io",    "math",
                                            "os", "package",   "string", "table", "utf8"};
    for (size_t i = 0; i < KEEL_COUNT(LIBRARIES); i++) {
        if (strcmp(LIBRARIES[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static const char *find_bad_name(const KeelRuntime *runtime, const char *name)
{
    if (name[0] == '\0' || strchr(name, ':')) {
        return "must not be empty or have a colon";
    }
    if (strcmp(name, "keel") == 0 || strncmp(name, "keel.", strlen("keel.")) == 0) {
        return "is kept for Keel's own modules";
    }
    if (is_standard(name)) {
        return "is that of one of Lua's own libraries";
    }
    for (size_t i = 0; i < runtime->engine_modules.count; i++) {
        if (strcmp(runtime->engine_modules.items[i].name, name) == 0) {
            return "has been added already";
        }
    }
    return NULL;
}

KeelResult keel_add_module(KeelRuntime *runtime, const char *name, int (*open)(lua_State *L),
                           bool is_for_mods)
{
    RETURN_IF_FAILED(call_check(runtime, __func__));
    if (!name || !open) {
        return call_missing(__func__, name ? "open" : "name");
    }
    if (runtime->has_tried_loading) {
        return call_fail(KEEL_ERROR_REFUSED, "keel_add_module: call it before keel_load");
    }
    const char *problem = find_bad_name(runtime, name);
    if (problem) {
        return call_fail(KEEL_ERROR_INVALID, "keel_add_module: the name '%s' %s", name, problem);
    }
    KeelMemory *memory = runtime->host.memory;
    EngineModule module = {keel_copy_text(memory, name), open, is_for_mods};
    if (!module.name || !keel_array_push(memory, &runtime->engine_modules, module)) {
        keel_free(module.name);
        return call_result(KEEL_NO_MEMORY, NULL);
    }
    return KEEL_SUCCESS;
}

KeelRuntime *keel_runtime_of(lua_State *L)
{
    return package_of_vm(vm_of(L))->runtime->options.host;
}

KeelId keel_to_actor(lua_State *L, int index)
{
    return to_actor_id(L, index);
}

void keel_push_actor(lua_State *L, KeelId actor)
{
    push_actor(L, keel_reference_kind(actor) == KEEL_ACTOR_REFERENCE ? actor : 0);
}
