#include "bindings/world/foreign_component.h"

#include "bindings/runtime/calls.h"
#include "bindings/values/references.h"
#include "bindings/values/view.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/cache.h"
#include "bindings/world/component_state.h"
#include "core/value/struct.h"
#include "core/world/names.h"

typedef struct Foreign {
    ComponentId id;
    char type_name[]; // for errors, when the type may have gone
} Foreign;

// A method's name, on its way to the component's home.
typedef struct MethodRequest {
    KeelComponent *component;
    const char *name;
} MethodRequest;

typedef struct MethodSearch {
    const KeelComponentType *type;
    KeelNearest *nearest;
    bool is_there;
} MethodSearch;

// Their addresses are the Lua registry's keys of two tables with weak values: the Foreign of each
// component's id, and the function that calls each name.
static const char FOREIGNERS = 0;
static const char CALLERS = 0;

static const Class foreign_class;

void push_foreign_component(lua_State *L, KeelComponent *component)
{
    push_weak_cache(L, &FOREIGNERS);
    if (lua_rawgeti(L, -1, (lua_Integer)component->id) == LUA_TNIL) {
        lua_pop(L, 1);
        class_push_metatable(L, &foreign_class);
        mark_component_metatable(L);
        lua_pop(L, 1);
        const KeelString *name = component->type->schema->name.string;
        Foreign *foreign = class_new(L, &foreign_class, sizeof *foreign + name->size + 1, 0);
        foreign->id = component_id(component);
        memcpy(foreign->type_name, name->bytes, name->size);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, (lua_Integer)component->id);
    }
    lua_remove(L, -2);
}

KeelComponent *to_foreign_component(lua_State *L, int index)
{
    const Foreign *foreign = class_test(L, index, &foreign_class);
    return foreign ? component_resolve(package_of_vm(vm_of(L))->runtime, foreign->id) : NULL;
}

// The component at argument 1, where there is a Foreign.
static KeelComponent *check_living(lua_State *L)
{
    const Foreign *foreign = class_check(L, 1, &foreign_class);
    KeelComponent *component = component_resolve(runtime_of(L), foreign->id);
    if (!component) {
        const KeelWorld *world = peek_world(L);
        raise_error(L, "the %s of %s is gone: %s", foreign->type_name,
                    keel_actor_label(world, foreign->id.actor).text,
                    actor_is_valid(world, foreign->id.actor) ? "it was removed"
                                                             : "the actor was destroyed");
    }
    return component;
}

// One that Keel gives every component, or NULL.
static lua_CFunction own_method(const char *name)
{
    const luaL_Reg *method = component_class.methods;
    while (method->name && strcmp(method->name, name) != 0) {
        method++;
    }
    return method->func;
}

// All that can still be asked of a component that has gone.
static bool asks_if_gone(lua_State *L, const char *name)
{
    return name && strcmp(name, "is_valid") == 0 && !to_foreign_component(L, 1);
}

static int push_method_and_self(lua_State *L, void *context)
{
    const MethodRequest *request = context;
    const KeelComponentType *type = request->component->type;
    if (!component_push_method(L, type, request->name)) {
        lua_CFunction method = own_method(request->name);
        if (!method) {
            raise_error(L, "%s has no method '%s'", keel_schema_name(type->schema), request->name);
        }
        lua_pushcfunction(L, method);
    }
    component_push_self(L, request->component);
    return 1;
}

// Upvalue 1 is the method's name.
static int call_method(lua_State *L)
{
    const char *name = lua_tostring(L, lua_upvalueindex(1));
    if (!class_test(L, 1, &foreign_class)) {
        raise_error(L, "'%s' is a method: call it with a colon, as in component:%s()", name, name);
    }
    if (asks_if_gone(L, name)) {
        lua_pushboolean(L, false);
        return 1;
    }
    MethodRequest request = {.component = check_living(L), .name = name};
    Package *home = component_type_package(request.component->type);
    return package_call(L, 2, (PackageCall){home, name, push_method_and_self, .context = &request});
}

static void search_at_home(lua_State *L, void *context)
{
    MethodSearch *search = context;
    search->is_there = component_push_method(L, search->type, search->nearest->wanted);
    for (const KeelComponentType *type = search->type; type && !search->is_there;
         type = type->parent) {
        type_push_table(L, (const ComponentType *)type);
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            if (lua_type(L, -2) == LUA_TSTRING && lua_isfunction(L, -1)) {
                keel_nearest_offer(search->nearest, lua_tostring(L, -2));
            }
        }
        lua_pop(L, 1);
    }
}

bool component_has_method(lua_State *L, const KeelComponentType *type, KeelNearest *nearest)
{
    MethodSearch search = {type, nearest, false};
    KeelError error;
    if (!vm_try(&component_type_package(type)->vm, search_at_home, &search, &error)) {
        raise_error(L, "cannot reach '%s': %s", nearest->wanted, error.message);
    }
    return search.is_there;
}

static bool is_callable(lua_State *L, const KeelComponent *component, KeelNearest *nearest)
{
    return component_has_method(L, component->type, nearest) || own_method(nearest->wanted);
}

// For the name at argument 2.
static void push_caller(lua_State *L)
{
    push_weak_cache(L, &CALLERS);
    lua_pushvalue(L, 2);
    if (lua_rawget(L, -2) == LUA_TNIL) {
        lua_pushvalue(L, 2);
        lua_pushcclosure(L, call_method, 1);
        lua_pushvalue(L, 2);
        lua_pushvalue(L, -2);
        lua_rawset(L, -5);
    }
}

static const char *check_name(lua_State *L, const KeelComponent *component)
{
    if (lua_type(L, 2) != LUA_TSTRING) {
        raise_error(L, "the fields of %s are named by strings, got a %s",
                    keel_schema_name(component->type->schema), luaL_typename(L, 2));
    }
    return check_text(L, 2);
}

static bool find_field(const KeelComponent *component, const char *name, size_t *field)
{
    const KeelSchema *schema = keel_struct_schema(component->data.node);
    return keel_schema_find_field(schema, name, strlen(name), field, NULL) == KEEL_OK;
}

_Noreturn static void refuse_name(lua_State *L, const KeelComponent *component, const char *kinds,
                                  KeelNearest *nearest)
{
    const KeelSchema *schema = component->type->schema;
    for (size_t i = 0; i < schema->field_count; i++) {
        keel_nearest_offer(nearest, keel_field_name(&schema->fields[i]));
    }
    raise_error(L,
                "%s has no %s '%s', and other keys are private to '%s'; to share one, declare it "
                "in `fields` or add a method%s",
                keel_schema_name(schema), kinds, nearest->wanted,
                component_type_package(component->type)->vm.name, keel_nearest_hint(nearest));
}

static int foreign_index(lua_State *L)
{
    if (lua_type(L, 2) == LUA_TSTRING && asks_if_gone(L, lua_tostring(L, 2))) {
        push_caller(L);
        return 1;
    }
    KeelComponent *component = check_living(L);
    const char *name = check_name(L, component);
    KeelNearest nearest = {.wanted = name};
    size_t field = 0;
    if (find_field(component, name, &field)) {
        push_view(L, field_reading(L, keel_struct_get(component->data.node, field)));
    } else if (strcmp(name, "actor") == 0) {
        push_actor(L, component->actor->id);
    } else if (is_callable(L, component, &nearest)) {
        push_caller(L);
    } else {
        refuse_name(L, component, "declared field or method", &nearest);
    }
    return 1;
}

static int foreign_new_index(lua_State *L)
{
    KeelComponent *component = check_living(L);
    const char *name = check_name(L, component);
    KeelNearest nearest = {.wanted = name};
    size_t field = 0;
    if (find_field(component, name, &field)) {
        push_view(L, component->data);
        lua_insert(L, 2);
        lua_settable(L, 2);
        return 0;
    }
    if (strcmp(name, "actor") == 0) {
        raise_error(L, "cannot set 'actor': a component stays with its actor");
    }
    if (is_callable(L, component, &nearest)) {
        raise_error(L, "cannot replace the method '%s' of %s; wrap it with world.hook", name,
                    keel_schema_name(component->type->schema));
    }
    refuse_name(L, component, "declared field", &nearest);
}

static int foreign_to_string(lua_State *L)
{
    const Foreign *foreign = class_check(L, 1, &foreign_class);
    lua_pushfstring(L, "%s of %s", foreign->type_name,
                    keel_actor_label(peek_world(L), foreign->id.actor).text);
    return 1;
}

static const Class foreign_class = {
    .name = "component of another package",
    .metamethods = (const luaL_Reg[]){{"__index", foreign_index},
                                      {"__newindex", foreign_new_index},
                                      {"__tostring", foreign_to_string},
                                      {0}},
};
