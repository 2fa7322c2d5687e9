#include "bindings/modules/modules.h"
#include "bindings/runtime/handles.h"
#include "bindings/values/convert.h"
#include "bindings/values/struct_type.h"
#include "bindings/values/struct_view.h"
#include "bindings/values/view_object.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "core/value/set.h"
#include "core/value/struct.h"

/// Values with declared fields, and sets that hold at most one of each type.
/// @module structs

/// One field, as `{ name, default, option = value }`. The type follows from the default.
/// @class keel.FieldDeclaration
/// @field [1] string the name
/// @field [2]? any the default
/// @field type? "boolean"|"number"|"integer"|"string"|"key"|"actor"|"player"|"table"|"struct"|"structs"
/// @field min? number
/// @field max? number
/// @field choices? (string|number)[] the only values allowed
/// @field base? keel.StructType|string what a struct, or each one in a set, must be or extend
/// @field exclude_base? boolean allows only the types that extend `base`
/// @field save? boolean false leaves a component's field out of saves
/// @field replicate? boolean true sends a component's field to clients
/// @field label? string
/// @field category? string
/// @field description? string

/// @class keel.StructDefinition
/// @field name string without the package's name
/// @field extends? keel.StructType|string the type whose fields come first
/// @field fields? keel.FieldDeclaration[]

/// @class keel.StructSetOptions
/// @field base? keel.StructType|string what each struct must be or extend
/// @field exclude_base? boolean allows only the types that extend `base`

// Keeps a type's name known for as long as its package runs. Structs outlive it.
typedef struct Definition {
    Entry entry;
    KeelSchema *schema;
} Definition;

static void release_definition(Entry *entry)
{
    KeelSchema *schema = ((Definition *)entry)->schema;
    if (schema) {
        keel_schemas_remove(&entry->package->runtime->schemas, schema);
        keel_schema_release(schema);
    }
}

static void set_definition_aside(Entry *entry)
{
    keel_schemas_remove(&entry->package->runtime->schemas, ((Definition *)entry)->schema);
}

// The lookup has had room for this name, so this cannot fail.
static void put_definition_back(Entry *entry)
{
    Runtime *runtime = entry->package->runtime;
    (void)keel_schemas_put(runtime->memory, &runtime->schemas, ((Definition *)entry)->schema);
}

static const EntryKind definition_kind = {
    .name = "struct type",
    .class = &handle_class,
    .size = sizeof(Definition),
    .release = release_definition,
    .set_aside = set_definition_aside,
    .put_back = put_definition_back,
};

static void add_definition(lua_State *L, KeelSchema *schema)
{
    Package *package = package_of(L);
    KeelSchemas *schemas = &package->runtime->schemas;
    KeelSchema *earlier = NULL;
    if (keel_schemas_find(schemas, "", keel_schema_name(schema), &earlier, NULL) == KEEL_OK) {
        raise_error(L, "the struct type %s is already defined; choose another name",
                    keel_schema_name(schema));
    }
    Definition *definition = registry_add_for(package, &definition_kind);
    check_memory(L, definition != NULL);
    definition->entry.place = place_of_caller(L);
    if (keel_schemas_put(package->runtime->memory, schemas, schema) != KEEL_OK) {
        registry_release(&definition->entry);
        check_memory(L, false);
    }
    definition->schema = keel_schema_retain(schema);
}

// Pushes an object of its own for the schema, which then stays good while that is on the stack.
static KeelSchema *push_type_option(lua_State *L, const char *option)
{
    if (!option_push(L, 1, option, LUA_TNONE)) {
        return NULL;
    }
    KeelSchema **schema = push_empty_struct_type(L);
    *schema = keel_schema_retain(check_struct_type_option(L, -2, option));
    return *schema;
}

/// Defines the struct type `package:name`.
/// @param definition keel.StructDefinition
/// @return keel.StructType type
static int l_structs_define(lua_State *L)
{
    static const char *const options[] = {"name", "extends", "fields", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    check_options(L, 1, options);
    option_require(L, 1, "name");
    KeelSchemaDefinition definition = {.package = vm_of(L)->name, .is_stored_whole = true};
    definition.name = option_text(L, 1, "name", NULL);
    definition.parent = push_type_option(L, "extends");
    definition.schemas = &runtime_of(L)->schemas;
    option_push(L, 1, "fields", LUA_TNONE);
    add_definition(L, check_fields(L, -1, definition));
    return 1;
}

/// The type of a struct, or the type with a name, such as another package's `"base:Range"`.
/// @param of keel.Struct|keel.StructType|string
/// @return keel.StructType type
static int l_structs_type(lua_State *L)
{
    lua_settop(L, 1);
    KeelSchema **schema = push_empty_struct_type(L);
    KeelValue shown = to_view(L, 1);
    *schema = keel_schema_retain(shown.type == KEEL_STRUCT ? keel_struct_schema(shown.node)
                                                           : check_struct_type(L, 1));
    return 1;
}

/// An empty set of structs.
/// @param options? keel.StructSetOptions
/// @return keel.StructSet set
static int l_structs_set(lua_State *L)
{
    static const char *const options[] = {"base", "exclude_base", NULL};
    lua_settop(L, 1);
    check_options(L, 1, options);
    KeelStructFilter filter = {.exclude_base = option_boolean(L, 1, "exclude_base", false)};
    const KeelSchema *base = push_type_option(L, "base");
    if (base) {
        filter.base = base->name;
    } else if (filter.exclude_base) {
        raise_argument(L, 1, "option 'exclude_base' needs a 'base'");
    }
    check_status(L, keel_set_new(vm_of(L)->memory, filter, view_begin(L, KEEL_SET)));
    view_finish(L);
    return 1;
}

// A plain list holds the script's own struct objects, so the rules of a set are applied in Lua.

typedef bool (*Matcher)(const KeelSchema *schema, const char *name);

// Whether argument 1 is a view, which the core deals with, rather than a plain table.
static bool is_view_of_list(lua_State *L)
{
    lua_settop(L, 2);
    KeelType type = to_view(L, 1).type;
    if (type != KEEL_TABLE && type != KEEL_SET) {
        luaL_checktype(L, 1, LUA_TTABLE);
    }
    return !lua_istable(L, 1);
}

static bool matches(lua_State *L, lua_Integer position, Matcher matcher, const char *type)
{
    lua_rawgeti(L, 1, position);
    KeelValue item = to_view(L, -1);
    lua_pop(L, 1);
    return item.type == KEEL_STRUCT && matcher(keel_struct_schema(item.node), type);
}

// Up to the first nil: `#` can be anything on a table with holes.
static lua_Integer list_length(lua_State *L)
{
    lua_Integer length = 0;
    while (lua_rawgeti(L, 1, length + 1) != LUA_TNIL) {
        lua_pop(L, 1);
        length++;
    }
    lua_pop(L, 1);
    return length;
}

// The first that matches, or the position after the last.
static lua_Integer find_position(lua_State *L, Matcher matcher, const char *type)
{
    lua_Integer length = list_length(L);
    lua_Integer position = 1;
    while (position <= length && !matches(L, position, matcher, type)) {
        position++;
    }
    return position;
}

static lua_Integer remove_matches(lua_State *L, lua_Integer first, Matcher matcher,
                                  const char *type)
{
    lua_Integer length = list_length(L);
    lua_Integer kept = first - 1;
    for (lua_Integer position = first; position <= length; position++) {
        if (!matches(L, position, matcher, type)) {
            lua_rawgeti(L, 1, position);
            lua_rawseti(L, 1, ++kept);
        }
    }
    for (lua_Integer position = length; position > kept; position--) {
        lua_pushnil(L);
        lua_rawseti(L, 1, position);
    }
    return length - kept;
}

/// Puts a struct in a list, in the place of any of its exact type, or else at the end.
/// @param list any[]
/// @param value keel.Struct
static int l_structs_set_unique_by_type(lua_State *L)
{
    if (is_view_of_list(L)) {
        return view_set_by_type(L);
    }
    const char *type = keel_schema_name(keel_struct_schema(check_struct(L, 2).node));
    lua_Integer position = find_position(L, keel_schema_is, type);
    lua_pushvalue(L, 2);
    lua_rawseti(L, 1, position);
    remove_matches(L, position + 1, keel_schema_is, type);
    return 0;
}

/// The struct of that exact type in a list, else the first of a derived one.
/// @param list any[]
/// @param type keel.StructType|string
/// @return keel.Struct? value
static int l_structs_find_by_type(lua_State *L)
{
    if (is_view_of_list(L)) {
        return view_find_by_type(L);
    }
    const char *type = keel_schema_name(check_struct_type(L, 2));
    if (lua_rawgeti(L, 1, find_position(L, keel_schema_is, type)) == LUA_TNIL) {
        lua_rawgeti(L, 1, find_position(L, keel_schema_is_a, type));
    }
    return 1;
}

/// Removes the structs of that type and of derived ones from a list, and closes the gaps.
/// @param list any[]
/// @param type keel.StructType|string
/// @return integer count
static int l_structs_remove_by_type(lua_State *L)
{
    if (is_view_of_list(L)) {
        return view_remove_by_type(L);
    }
    const char *type = keel_schema_name(check_struct_type(L, 2));
    lua_pushinteger(L, remove_matches(L, 1, keel_schema_is_a, type));
    return 1;
}

static int open_structs(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"define", l_structs_define},
        {"type", l_structs_type},
        {"set", l_structs_set},
        {"set_unique_by_type", l_structs_set_unique_by_type},
        {"find_by_type", l_structs_find_by_type},
        {"remove_by_type", l_structs_remove_by_type},
        {NULL, NULL},
    };
    class_declare(L, &struct_type_class);
    class_declare(L, &struct_view_class);
    class_declare(L, &set_view_class);
    luaL_newlib(L, functions);
    return 1;
}

const Module structs_module = {.name = "structs", .open = open_structs};
