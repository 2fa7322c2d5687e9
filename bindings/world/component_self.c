// A component's `self`: a plain table for its private fields, whose metatable reaches the declared
// ones and the methods. It is known by its address, which a script can neither forge nor lose.
#include "bindings/values/references.h"
#include "bindings/values/view_object.h"
#include "bindings/values/view_write.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/component_state.h"
#include "core/value/struct.h"
#include "core/world/names.h"

// Of every metamethod.
enum { COMPONENTS_UPVALUE = 1, NAME_UPVALUE, METHODS_UPVALUE };

// Its address is the registry's key of a table of wrappers' closures, by method name.
static const char CLOSURES = 0;

static Component *find_by_self(const Components *components, lua_State *L, int index)
{
    return keel_map_get_id(&components->by_self, (uintptr_t)lua_topointer(L, index));
}

KeelComponent *component_of_self(lua_State *L, int index)
{
    const Components *components = components_of(package_of_vm(vm_of(L))->runtime);
    return (KeelComponent *)find_by_self(components, L, index);
}

static Component *metamethod_self(lua_State *L)
{
    return find_by_self(lua_touserdata(L, lua_upvalueindex(COMPONENTS_UPVALUE)), L, 1);
}

// `main:Health of actor 12 "hero"`
static const char *push_label(lua_State *L, const Component *component)
{
    const char *name = lua_tostring(L, lua_upvalueindex(NAME_UPVALUE));
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_pushliteral(L, "actor");
    lua_rawget(L, 1);
    KeelActorId actor = component ? component->core.actor->id : to_actor_id(L, -1);
    if (actor == 0) {
        return lua_pushstring(L, name);
    }
    return lua_pushfstring(L, "%s of %s", name, keel_actor_label(peek_world(L), actor).text);
}

_Noreturn static void refuse_dead(lua_State *L)
{
    const char *key = luaL_tolstring(L, 2, NULL);
    raise_error(L, "cannot use '%s': the component %s is gone; check :is_valid() first", key,
                push_label(L, NULL));
}

static const MethodWrapper *find_wrapper(const KeelComponentType *type, const char *name,
                                         bool takes_outer)
{
    const MethodWrapper *inner = NULL;
    for (; type; type = type->parent) {
        for (KeelLink *link = ((const ComponentType *)type)->wrappers.first; link;
             link = link->next) {
            const MethodWrapper *wrapper = KEEL_CONTAINER(link, MethodWrapper, in_type);
            if (strcmp(wrapper->name, name) != 0) {
                continue;
            }
            if (!wrapper->is_outer) {
                inner = wrapper;
            } else if (takes_outer) {
                return wrapper;
            }
        }
    }
    return inner;
}

// Replaces the name on top of the stack. The closure is kept, so that a call makes no garbage.
static void look_up_closure(lua_State *L, lua_CFunction function)
{
    int name = lua_gettop(L);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &CLOSURES) == LUA_TNIL) {
        lua_newtable(L);
        lua_copy(L, -1, -2);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &CLOSURES);
    }
    lua_pushvalue(L, name);
    lua_rawget(L, name + 1);
    if (lua_tocfunction(L, -1) != function) {
        lua_pushvalue(L, name);
        lua_pushcclosure(L, function, 1);
        lua_pushvalue(L, name);
        lua_pushvalue(L, -2);
        lua_rawset(L, name + 1);
    }
    lua_replace(L, name);
    lua_settop(L, name);
}

// At home. Replaces the name on top of the stack with that method, or nil, and gives its Lua type.
static int self_look_up(lua_State *L, const ComponentType *type)
{
    bool is_name = lua_type(L, -1) == LUA_TSTRING;
    const MethodWrapper *wrapper =
        is_name ? find_wrapper(&type->core, lua_tostring(L, -1), true) : NULL;
    if (wrapper) {
        look_up_closure(L, wrapper->function);
        return LUA_TFUNCTION;
    }
    type_push_table(L, type);
    lua_pushvalue(L, -2);
    int found = lua_gettable(L, -2);
    lua_copy(L, -1, -3);
    lua_pop(L, 2);
    return found;
}

// A type may hold constants beside its methods.
static bool keep_if_method(lua_State *L, int found)
{
    if (found != LUA_TFUNCTION) {
        lua_pop(L, 1);
        lua_pushnil(L);
    }
    return found == LUA_TFUNCTION;
}

bool component_push_method(lua_State *L, const KeelComponentType *type, const char *name)
{
    lua_pushstring(L, name);
    return keep_if_method(L, self_look_up(L, (const ComponentType *)type));
}

bool component_push_bare_method(lua_State *L, const KeelComponentType *type, const char *name)
{
    type_push_table(L, (const ComponentType *)type);
    int found = lua_getfield(L, -1, name);
    lua_remove(L, -2);
    return keep_if_method(L, found);
}

bool component_push_inner_method(lua_State *L, const KeelComponentType *type, const char *name)
{
    const MethodWrapper *wrapper = find_wrapper(type, name, false);
    if (!wrapper) {
        return component_push_bare_method(L, type, name);
    }
    lua_pushstring(L, name);
    lua_pushcclosure(L, wrapper->function, 1);
    return true;
}

// Whether argument 2 names a declared field.
static bool find_field(lua_State *L, const KeelNode *data, size_t *field)
{
    if (lua_type(L, 2) != LUA_TSTRING) {
        return false;
    }
    size_t size = 0;
    const char *name = lua_tolstring(L, 2, &size);
    return keel_schema_find_field(keel_struct_schema(data), name, size, field, NULL) == KEEL_OK;
}

static int index_dead(lua_State *L)
{
    if (lua_type(L, 2) != LUA_TSTRING || strcmp(lua_tostring(L, 2), "is_valid") != 0) {
        refuse_dead(L);
    }
    lua_rawget(L, lua_upvalueindex(METHODS_UPVALUE));
    return 1;
}

// Keel's own methods come last, so that a script's name always wins.
static int self_index(lua_State *L)
{
    const Component *component = metamethod_self(L);
    size_t field = 0;
    if (!component) {
        return index_dead(L);
    }
    if (find_field(L, component->core.data.node, &field)) {
        push_view(L, field_reading(L, keel_struct_get(component->core.data.node, field)));
        return 1;
    }
    lua_pushvalue(L, 2);
    if (self_look_up(L, type_of(component)) == LUA_TNIL) {
        lua_pushvalue(L, 2);
        lua_rawget(L, lua_upvalueindex(METHODS_UPVALUE));
    }
    return 1;
}

static void write_field(lua_State *L, KeelNode *data, size_t field)
{
    ViewWrite write = view_write_begin(L, data, field);
    KeelError error;
    KeelValue name = keel_struct_schema(data)->fields[field].name;
    KeelStatus status = view_write_read(L, &write, 3, name, &error);
    if (status == KEEL_OK) {
        status = keel_struct_take(data, field, write.value, &error);
    }
    view_write_end(L, &write, status, &error);
}

static int self_new_index(lua_State *L)
{
    const Component *component = metamethod_self(L);
    size_t field = 0;
    if (!component) {
        refuse_dead(L);
    }
    if (find_field(L, component->core.data.node, &field)) {
        write_field(L, component->core.data.node, field);
    } else {
        lua_rawset(L, 1);
    }
    return 0;
}

static int self_to_string(lua_State *L)
{
    const Component *component = metamethod_self(L);
    lua_pushfstring(L, component ? "%s" : "%s (gone)", push_label(L, component));
    return 1;
}

// For the prompt: the label, and a table of the declared fields and the private ones.
static int self_show(lua_State *L)
{
    self_to_string(L);
    const Component *component = metamethod_self(L);
    if (!component) {
        return 1;
    }
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, 1);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -4);
    }
    lua_pushnil(L);
    lua_setfield(L, -2, "actor"); // the label has it
    KeelPair pair;
    for (size_t cursor = 0; keel_node_next(component->core.data.node, &cursor, &pair);) {
        push_view(L, field_reading(L, pair.value));
        lua_setfield(L, -2, pair.key.string->bytes);
    }
    return 2;
}

void self_push_metatable(lua_State *L, const char *name)
{
    static const luaL_Reg metamethods[] = {
        {"__index", self_index},
        {"__newindex", self_new_index},
        {"__tostring", self_to_string},
        {"__show", self_show},
        {NULL, NULL},
    };
    lua_newtable(L);
    lua_pushlightuserdata(L, components_of(runtime_of(L)));
    lua_pushstring(L, name);
    class_push_metatable(L, &component_class);
    lua_getfield(L, -1, "__methods");
    lua_remove(L, -2);
    luaL_setfuncs(L, metamethods, METHODS_UPVALUE);
    mark_component_metatable(L);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "__name");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
}

bool self_is_at(lua_State *L, int index)
{
    if (luaL_getmetafield(L, index, "__index") == LUA_TNIL) {
        return false;
    }
    bool is_self = lua_tocfunction(L, -1) == self_index;
    lua_pop(L, 1);
    return is_self;
}

static bool type_claims(lua_State *L, const KeelComponent *component, const char *name)
{
    const KeelSchema *schema = keel_struct_schema(component->data.node);
    type_push_table(L, (const ComponentType *)component->type);
    bool is_member = lua_getfield(L, -1, name) != LUA_TNIL;
    lua_pop(L, 2);
    return is_member || keel_map_get(&schema->fields_by_name, name, strlen(name));
}

static void push_new_self(lua_State *L, Component *component)
{
    lua_createtable(L, 0, 2);
    if (!type_claims(L, &component->core, "actor")) {
        push_actor(L, component->core.actor->id);
        lua_setfield(L, -2, "actor");
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, type_of(component)->metatable);
    lua_setmetatable(L, -2);

    Runtime *runtime = runtime_of(L);
    const void *address = lua_topointer(L, -1);
    lua_pushvalue(L, -1);
    int self = luaL_ref(L, LUA_REGISTRYINDEX);
    KeelMap *by_self = &components_of(runtime)->by_self;
    if (!keel_map_put_id(runtime->memory, by_self, (uintptr_t)address, component)) {
        luaL_unref(L, LUA_REGISTRYINDEX, self);
        raise_error(L, "not enough memory");
    }
    component->self = self;
    component->self_address = address;
}

void component_push_self(lua_State *L, KeelComponent *component)
{
    Component *own = (Component *)component;
    if (own->self_address) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, own->self);
    } else {
        push_new_self(L, own);
    }
}

void self_forget(KeelComponent *core)
{
    Component *component = (Component *)core;
    Package *package = type_of(component)->package;
    ticks_stop(component);
    while (core->dependants.first) { // only if it goes without component_remove
        keel_list_remove(core->dependants.first);
    }
    if (component->self_address) {
        keel_map_remove_id(&components_of(package->runtime)->by_self,
                           (uintptr_t)component->self_address);
        luaL_unref(package->vm.spare, LUA_REGISTRYINDEX, component->self);
    }
}
