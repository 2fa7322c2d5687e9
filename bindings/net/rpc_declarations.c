#include "bindings/net/rpc_declarations.h"

#include "bindings/net/rpc.h"
#include "bindings/runtime/handles.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "core/base/text.h"

/// How the calls of one method are routed.
/// @class keel.RpcDeclaration
/// @field to "server"|"client"|"multicast" "client" is the machine of the actor's owner
/// @field reliable? boolean whether it arrives once and in order; if not, it may be lost
/// @field validate? fun(self: any, ...: any): (boolean, "kick"?) for "server": whether it may run

const char *const RPC_TARGET_NAMES[] = {
    [KEEL_CALL_PLAIN] = "plain",
    [KEEL_CALL_MULTICAST] = "multicast",
    [KEEL_CALL_SERVER] = "server",
    [KEEL_CALL_CLIENT] = "client",
    NULL,
};

static void release_rpc(Entry *entry)
{
    component_type_unwrap(&((Rpc *)entry)->wrapper);
}

static const EntryKind rpc_kind = {
    .name = "rpc",
    .class = &handle_class,
    .size = sizeof(Rpc),
    .release = release_rpc,
};

static KeelCallTarget option_target(lua_State *L, int declaration)
{
    const KeelCallTarget first = KEEL_CALL_MULTICAST;
    return first + option_choice(L, declaration, "to", RPC_TARGET_NAMES + first, 0);
}

// Each machine calls these for itself.
static bool is_called_by_keel(const char *name)
{
    static const char *const names[] = {"init",     "post_load",    "begin_play",  "tick",
                                        "end_play", "on_reload",    "on_overlap",  "on_overlap_end",
                                        "draw",     "net_priority", "net_dormant", NULL};
    KeelError unused;
    return find_choice(name, names, &unused) >= 0 ||
           strncmp(name, "on_rep_", strlen("on_rep_")) == 0;
}

static const char *check_method_name(lua_State *L, int index)
{
    size_t size = 0;
    const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &size) : "";
    if (size == 0 || size > KEEL_SCHEMA_NAME_LIMIT || strlen(name) != size ||
        !keel_text_is_utf8(name, size)) {
        raise_argument(L, 1,
                       "the keys of 'rpc' are names of methods, of at most %d bytes, as in "
                       "rpc = { fire = { to = \"server\" } }",
                       KEEL_SCHEMA_NAME_LIMIT);
    }
    if (is_called_by_keel(name)) {
        raise_argument(L, 1, "rpc '%s': Keel calls that method itself; call an rpc from it", name);
    }
    return name;
}

static void check_keys_on_top(lua_State *L, const char *name)
{
    static const char *const keys[] = {"to", "reliable", "validate", NULL};
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        KeelError error;
        const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
        if (find_choice(key, keys, &error) < 0) {
            raise_argument(L, 1, "rpc '%s': unknown option: %s", name, error.message);
        }
    }
}

// Pushes a key of the declaration, and says whether it is there.
static bool push_key(lua_State *L, int declaration, const char *name, const char *key, int type)
{
    lua_pushstring(L, key);
    int found = lua_rawget(L, declaration);
    if (found != LUA_TNIL && found != type) {
        raise_argument(L, 1, "rpc '%s': option '%s': %s expected, got %s", name, key,
                       lua_typename(L, type), lua_typename(L, found));
    }
    return found != LUA_TNIL;
}

static void check_declaration_on_top(lua_State *L, const char *name)
{
    int declaration = lua_gettop(L);
    if (!lua_istable(L, declaration)) {
        raise_argument(L, 1, "rpc '%s' must be a table such as { to = \"server\" }, got %s", name,
                       luaL_typename(L, declaration));
    }
    check_keys_on_top(L, name);
    if (!push_key(L, declaration, name, "to", LUA_TSTRING)) {
        raise_argument(L, 1, "rpc '%s' needs 'to': \"server\", \"client\" or \"multicast\"", name);
    }
    KeelError error;
    if (find_choice(lua_tostring(L, -1), RPC_TARGET_NAMES + KEEL_CALL_MULTICAST, &error) < 0) {
        raise_argument(L, 1, "rpc '%s': for 'to', %s", name, error.message);
    }
    push_key(L, declaration, name, "reliable", LUA_TBOOLEAN);
    if (push_key(L, declaration, name, "validate", LUA_TFUNCTION) &&
        option_target(L, declaration) != KEEL_CALL_SERVER) {
        raise_argument(L, 1, "rpc '%s': 'validate' is for to = \"server\" only", name);
    }
    lua_settop(L, declaration);
}

void rpc_check_option(lua_State *L)
{
    if (option_push(L, 1, "rpc", LUA_TTABLE)) {
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            check_declaration_on_top(L, check_method_name(L, -2));
        }
    }
    lua_pop(L, 1);
}

static void declare_on_top(lua_State *L, KeelComponentType *type, const char *name)
{
    int declaration = lua_gettop(L);
    if (keel_map_get(&type->schema->fields_by_name, name, strlen(name))) {
        raise_argument(L, 1, "rpc '%s' has the name of a field; rename one", name);
    }
    Rpc *rpc = registry_add_for(package_of(L), &rpc_kind);
    check_memory(L, rpc != NULL);
    rpc->entry.place = place_of_caller(L);
    rpc->target = option_target(L, declaration);
    rpc->is_reliable = option_boolean(L, declaration, "reliable", false);
    memcpy(rpc->name, name, strlen(name) + 1);
    if (option_push(L, declaration, "validate", LUA_TFUNCTION)) {
        entry_keep(L, &rpc->entry, RPC_VALIDATE_SLOT, -1);
    }
    lua_settop(L, declaration);
    rpc->wrapper = (MethodWrapper){.name = rpc->name, .function = rpc_route, .is_outer = true};
    component_type_wrap(type, &rpc->wrapper);
}

void rpc_declare(lua_State *L, KeelComponentType *type)
{
    if (option_push(L, 1, "rpc", LUA_TTABLE)) {
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            declare_on_top(L, type, check_method_name(L, -2));
        }
    }
    lua_pop(L, 1);
}

static const Rpc *find_own(const KeelComponentType *type, const char *name)
{
    const Rpc *newest = NULL; // there are two while a file runs again
    for (const KeelLink *link = component_type_wrappers(type)->first; link; link = link->next) {
        const MethodWrapper *wrapper = KEEL_CONTAINER(link, MethodWrapper, in_type);
        if (wrapper->function == rpc_route && strcmp(wrapper->name, name) == 0) {
            newest = KEEL_CONTAINER(wrapper, Rpc, wrapper);
        }
    }
    return newest;
}

const Rpc *rpc_find(const KeelComponentType *type, const char *name)
{
    const Rpc *rpc = NULL;
    for (; type && !rpc; type = type->parent) {
        rpc = find_own(type, name);
    }
    return rpc;
}
