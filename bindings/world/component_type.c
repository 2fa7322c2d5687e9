// Defining component types, finding them, and letting them go.
#include "bindings/runtime/handles.h"
#include "bindings/runtime/reload.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/world/component_state.h"

enum { TABLE_SLOT, FIELDS_SLOT };

// One run of `world.component`. The type goes with its last definition.
typedef struct TypeDefinition {
    Entry entry;
    ComponentType *type; // NULL until it is complete
    KeelSchema *schema;
    TypeOptions options;
} TypeDefinition;

// Its address is the key of a type's full name, in the metatable of the type's table.
static const char NAME = 0;

static const char *name_in_metatable(lua_State *L, int index)
{
    if (!lua_istable(L, index) || !lua_getmetatable(L, index)) {
        return NULL;
    }
    lua_rawgetp(L, -1, &NAME);
    const char *name = lua_tostring(L, -1);
    lua_pop(L, 2);
    return name;
}

// Borrowed from the value at the index. NULL if that is neither a type nor a string without NULs.
static const char *to_type_name(lua_State *L, int index)
{
    if (lua_type(L, index) == LUA_TSTRING) {
        const char *name = lua_tostring(L, index);
        return strlen(name) == lua_rawlen(L, index) ? name : NULL;
    }
    const char *name = name_in_metatable(L, index);
    // A table that a reload has patched into an older one forwards to that.
    if (!name && lua_istable(L, index) && luaL_getmetafield(L, index, "__newindex") != LUA_TNIL) {
        name = name_in_metatable(L, -1);
        lua_pop(L, 1);
    }
    return name;
}

// NULL, and the reason, unless the value at the index is a type or the name of one.
static KeelComponentType *to_component_type(lua_State *L, int index, KeelError *error)
{
    const char *name = to_type_name(L, index);
    if (!name) {
        bool is_string = lua_type(L, index) == LUA_TSTRING;
        keel_error_set(error, "component type or its name expected, got %s",
                       is_string ? "a string with a zero byte" : luaL_typename(L, index));
        return NULL;
    }
    KeelComponentType *type = NULL;
    KeelStatus status = keel_component_type_find(peek_world(L), vm_of(L)->name, name, &type, error);
    return status == KEEL_OK ? type : NULL;
}

KeelComponentType *check_component_type(lua_State *L, int argument)
{
    KeelError error;
    KeelComponentType *type = to_component_type(L, argument, &error);
    if (!type) {
        raise_argument(L, argument, "%s", error.message);
    }
    return type;
}

KeelComponentType *option_component_type(lua_State *L, int argument, const char *name)
{
    KeelError error;
    bool is_given = option_push(L, argument, name, LUA_TNONE);
    KeelComponentType *type = is_given ? to_component_type(L, lua_gettop(L), &error) : NULL;
    lua_pop(L, 1);
    if (is_given && !type) {
        raise_argument(L, argument, "option '%s': %s", name, error.message);
    }
    return type;
}

Package *component_type_package(const KeelComponentType *type)
{
    return ((const ComponentType *)type)->package;
}

void type_push_table(lua_State *L, const ComponentType *type)
{
    if (type->earlier) {
        entry_push(L, &type->definition->entry, TABLE_SLOT);
    } else {
        lua_rawgeti(L, LUA_REGISTRYINDEX, type->table);
    }
}

static ComponentType *find_type(const Runtime *runtime, const KeelSchema *schema)
{
    KeelComponentType *type = NULL;
    if (schema) {
        (void)keel_component_type_find(&runtime->world->core, "", keel_schema_name(schema), &type,
                                       NULL);
    }
    return (ComponentType *)type;
}

static int or_inherited(int given, int inherited)
{
    return given == INHERITED ? inherited : given;
}

static void take_options(ComponentType *type, TypeOptions options)
{
    KeelComponentType *core = &type->core;
    const KeelComponentType *parent = core->parent ? core->parent : &(KeelComponentType){0};
    type->layer = options.layer;
    core->replication = or_inherited(options.replication, parent->replication);
    core->default_replication =
        or_inherited(options.default_replication, parent->default_replication);
    core->tick_on = or_inherited(options.tick_on, parent->tick_on);
}

static void adopt(ComponentType *type, TypeDefinition *definition)
{
    Runtime *runtime = type->package->runtime;
    type->definition = definition;
    type->is_draw_stalled = false;
    type->is_overlap_stalled = false;
    type->core.parent = (KeelComponentType *)find_type(runtime, definition->schema->parent);
    take_options(type, definition->options);
    keel_component_type_set_schema(&runtime->world->core, &type->core, definition->schema);
    types_announce(runtime);
}

static bool list_type(Runtime *runtime, ComponentType *type)
{
    Components *components = components_of(runtime);
    if (!keel_array_push(runtime->memory, &components->types, type)) {
        return false;
    }
    ComponentType **types = components->types.items;
    size_t at = components->types.count - 1;
    for (; at > 0 && types[at - 1]->package->order > type->package->order; at--) {
        types[at] = types[at - 1];
    }
    types[at] = type;
    components->next_to_tick += at < components->next_to_tick;
    return true;
}

static void unlist_type(Components *components, const ComponentType *type)
{
    for (size_t at = components->types.count; at-- > 0;) {
        ComponentType *other = components->types.items[at];
        if (other == type) {
            keel_array_remove(&components->types, at);
            components->next_to_tick -= at < components->next_to_tick;
        } else if (other->core.parent == &type->core) {
            other->core.parent = NULL;
        }
    }
    if (components->ticking == type) {
        components->ticking = NULL;
    }
}

static void free_type(ComponentType *type)
{
    Runtime *runtime = type->package->runtime;
    unlist_type(components_of(runtime), type);
    while (type->wrappers.first) {
        keel_list_remove(type->wrappers.first);
    }
    const int references[] = {type->table, type->metatable, type->ticks.selves};
    for (size_t i = 0; i < KEEL_COUNT(references); i++) {
        if (references[i] != 0) {
            luaL_unref(type->package->vm.spare, LUA_REGISTRYINDEX, references[i]);
        }
    }
    keel_schema_release(type->core.schema);
    keel_free(type);
}

static void remove_type(ComponentType *type)
{
    Runtime *runtime = type->package->runtime;
    keel_component_type_remove(&runtime->world->core, &type->core);
    components_abandon(type);
    free_type(type);
    types_announce(runtime);
}

// Of a type's two definitions, a reload that works releases the earlier, and one that fails the
// later.
static void release_definition(Entry *entry)
{
    TypeDefinition *definition = (TypeDefinition *)entry;
    ComponentType *type = definition->type;
    if (type && !type->earlier) {
        remove_type(type);
    } else if (type && type->earlier == definition) {
        type->earlier = NULL;
        type->is_reloaded = true;
        type->redefined_at = type->definition->entry.id;
    } else if (type) {
        adopt(type, type->earlier);
        type->earlier = NULL;
    }
    keel_schema_release(definition->schema);
}

static const EntryKind definition_kind = {
    .name = "component type",
    .class = &handle_class,
    .size = sizeof(TypeDefinition),
    .release = release_definition,
};

static int show_type(lua_State *L)
{
    lua_pushfstring(L, "component type %s", lua_tostring(L, lua_upvalueindex(1)));
    lua_pushvalue(L, 1);
    return 2;
}

// `super` stands with what is inherited, so that a method of that name wins.
static void push_inherited(lua_State *L, const ComponentType *parent)
{
    lua_createtable(L, 0, 1);
    type_push_table(L, parent);
    lua_setfield(L, -2, "super");
    lua_createtable(L, 0, 1);
    type_push_table(L, parent);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
}

static void push_new_table(lua_State *L, const char *name, const ComponentType *parent)
{
    lua_newtable(L);
    lua_newtable(L);
    if (parent) {
        push_inherited(L, parent);
        lua_setfield(L, -2, "__index");
    }
    lua_pushstring(L, name);
    lua_pushcclosure(L, show_type, 1);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__show");
    lua_setfield(L, -2, "__tostring");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_pushstring(L, name);
    lua_rawsetp(L, -2, &NAME);
    lua_setmetatable(L, -2);
}

static KeelSchema *push_schema(lua_State *L, const char *name, const ComponentType *parent,
                               int fields)
{
    KeelSchemaDefinition definition = {
        .package = vm_of(L)->name,
        .name = name,
        .parent = parent ? parent->core.schema : NULL,
        .schemas = &runtime_of(L)->schemas,
    };
    return check_fields(L, fields, definition);
}

// Both this and the next have the new table on top of the stack.
static void add_type(lua_State *L, TypeDefinition *definition, ComponentType *parent)
{
    Package *package = package_of(L);
    Runtime *runtime = package->runtime;
    lua_pushvalue(L, -1);
    int table = luaL_ref(L, LUA_REGISTRYINDEX);
    self_push_metatable(L, keel_schema_name(definition->schema));
    int metatable = luaL_ref(L, LUA_REGISTRYINDEX);

    ComponentType *type = keel_allocate(package->vm.memory, sizeof *type);
    check_memory(L, type != NULL);
    *type = (ComponentType){
        .core.schema = keel_schema_retain(definition->schema),
        .core.parent = (KeelComponentType *)parent,
        .core.is_one_sided = package->manifest.side != NULL,
        .core.component_size = sizeof(Component),
        .core.release = self_forget,
        .package = package,
        .definition = definition,
        .table = table,
        .metatable = metatable,
    };
    if (!list_type(runtime, type) ||
        keel_component_type_add(&runtime->world->core, &type->core, NULL) != KEEL_OK) {
        free_type(type);
        raise_error(L, "not enough memory");
    }
    definition->type = type;
    types_announce(runtime);
}

// It takes effect at once, because the rest of the file may spawn with it.
static void redefine(lua_State *L, TypeDefinition *definition, ComponentType *type)
{
    lua_rawgeti(L, LUA_REGISTRYINDEX, type->table);
    lua_pushvalue(L, -2);
    reload_offer_pair(L);
    definition->type = type;
    type->earlier = type->definition;
    adopt(type, definition);
}

static void check_may_redefine(lua_State *L, const ComponentType *type, const ComponentType *parent)
{
    const Entry *entry = &type->definition->entry;
    if (!entry->is_set_aside) {
        raise_error(L, "the component type %s is already defined at %s:%d; choose another name",
                    type_name(type), entry->place.source, entry->place.line);
    }
    if (parent && keel_component_type_is_a(&parent->core, &type->core)) {
        raise_error(L, "%s cannot extend %s, as it would then extend itself", type_name(type),
                    type_name(parent));
    }
}

void type_define(lua_State *L, const char *name, ComponentType *parent, int fields,
                 TypeOptions options)
{
    Package *package = package_of(L);
    KeelSchema *schema = push_schema(L, name, parent, fields);
    ComponentType *existing = find_type(package->runtime, schema);
    if (existing) {
        check_may_redefine(L, existing, parent);
    }
    push_new_table(L, keel_schema_name(schema), parent);

    TypeDefinition *definition = registry_add_for(package, &definition_kind);
    check_memory(L, definition != NULL);
    definition->schema = keel_schema_retain(schema);
    definition->options = options;
    definition->entry.place = place_of_caller(L);
    entry_keep(L, &definition->entry, TABLE_SLOT, -1);
    entry_keep(L, &definition->entry, FIELDS_SLOT, fields);
    if (existing) {
        redefine(L, definition, existing);
    } else {
        add_type(L, definition, parent);
        take_options(definition->type, options);
    }
}

static void declare_again(lua_State *L, void *context)
{
    ComponentType *type = context;
    TypeDefinition *definition = type->definition;
    entry_push(L, &definition->entry, FIELDS_SLOT);
    const char *name = strchr(type_name(type), ':') + 1;
    KeelSchema *schema = push_schema(L, name, (const ComponentType *)type->core.parent, 1);
    keel_schema_release(definition->schema);
    definition->schema = keel_schema_retain(schema);
    adopt(type, definition);
}

void type_follow_parent(ComponentType *type)
{
    KeelError error;
    if (!vm_try(&type->package->vm, declare_again, type, &error)) {
        vm_log(&type->package->vm, KEEL_LOG_WARNING, "%s keeps its old fields: %s", type_name(type),
               error.message);
    }
}

void component_type_wrap(KeelComponentType *type, MethodWrapper *wrapper)
{
    keel_list_append(&((ComponentType *)type)->wrappers, &wrapper->in_type);
}

void component_type_unwrap(MethodWrapper *wrapper)
{
    keel_list_remove(&wrapper->in_type);
}

const KeelList *component_type_wrappers(const KeelComponentType *type)
{
    return &((const ComponentType *)type)->wrappers;
}
