#include "bindings/values/struct_type.h"

#include "bindings/values/from_lua.h"
#include "bindings/values/view_object.h"
#include "bindings/vm/arguments.h"
#include "core/value/struct.h"

#include <string.h>

/// Call it to make a struct: `Range { metres = 9 }`. Fields that are left out get their defaults.
/// @class keel.StructType
/// @field name string as `package:name`
/// @overload fun(fields?: table): keel.Struct

// Its address is the registry's key of the KeelSchemas.
static const char LOOKUP = 0;

void struct_types_use(lua_State *L, const KeelSchemas *schemas)
{
    lua_pushlightuserdata(L, (void *)schemas);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &LOOKUP);
}

KeelSchema **push_empty_struct_type(lua_State *L)
{
    return (KeelSchema **)class_new(L, &struct_type_class, sizeof(KeelSchema *), 0);
}

KeelSchema *to_struct_type(lua_State *L, int index)
{
    KeelSchema **schema = (KeelSchema **)class_test(L, index, &struct_type_class);
    return schema ? *schema : NULL;
}

// NULL on failure.
static KeelSchema *find_struct_type(lua_State *L, int index, KeelError *error)
{
    KeelSchema *schema = to_struct_type(L, index);
    if (schema) {
        return schema;
    }
    if (lua_type(L, index) != LUA_TSTRING ||
        strlen(lua_tostring(L, index)) != lua_rawlen(L, index)) {
        bool is_struct = to_view(L, index).type == KEEL_STRUCT;
        keel_error_set(error, "a struct type or its name expected, got %s",
                       is_struct ? "a struct" : luaL_typename(L, index));
        return NULL;
    }
    const char *name = lua_tostring(L, index);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &LOOKUP);
    const KeelSchemas *schemas = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return keel_schemas_find(schemas, vm_of(L)->name, name, &schema, error) == KEEL_OK ? schema
                                                                                       : NULL;
}

KeelSchema *check_struct_type(lua_State *L, int argument)
{
    KeelError error;
    KeelSchema *schema = find_struct_type(L, argument, &error);
    if (!schema) {
        raise_argument(L, argument, "%s", error.message);
    }
    return schema;
}

KeelSchema *check_struct_type_option(lua_State *L, int index, const char *option)
{
    KeelError error;
    KeelSchema *schema = find_struct_type(L, index, &error);
    if (!schema) {
        raise_error(L, "option '%s': %s", option, error.message);
    }
    return schema;
}

// Makes a struct from the fields at argument 2. Does not raise.
static KeelStatus construct(lua_State *L, KeelSchema *schema, KeelValue *instance, KeelError *error)
{
    KeelValue fields = {0};
    Offence offence;
    KeelStatus status = value_from_lua(L, 2, &fields, &offence);
    if (status != KEEL_OK) {
        offence_describe(&offence, status, keel_schema_name(schema), error);
        return status;
    }
    if (fields.type == KEEL_TABLE) {
        status = keel_struct_from_table(vm_of(L)->memory, schema, fields.node, instance, error);
    } else if (fields.type != KEEL_NIL) {
        status = keel_fail(error, KEEL_INVALID, "%s takes a table of fields, got %s",
                           keel_schema_name(schema), keel_value_brief(fields).text);
    } else if (keel_struct_new(vm_of(L)->memory, schema, instance) != KEEL_OK) {
        status = keel_fail_memory(error);
    }
    keel_value_release(fields);
    return status;
}

static int type_call(lua_State *L)
{
    lua_settop(L, 2);
    KeelValue *instance = view_begin(L, KEEL_STRUCT);
    KeelError error;
    check_result(L, construct(L, check_struct_type(L, 1), instance, &error), &error);
    view_finish(L);
    return 1;
}

static int type_name(lua_State *L)
{
    push_view(L, check_struct_type(L, 1)->name);
    return 1;
}

static int type_to_string(lua_State *L)
{
    lua_pushfstring(L, "struct type %s", keel_schema_name(check_struct_type(L, 1)));
    return 1;
}

static int types_equal(lua_State *L)
{
    const KeelSchema *left = to_struct_type(L, 1);
    const KeelSchema *right = to_struct_type(L, 2);
    lua_pushboolean(L, left && right && keel_schema_is(left, keel_schema_name(right)));
    return 1;
}

static int type_collect(lua_State *L)
{
    KeelSchema **schema = (KeelSchema **)class_check(L, 1, &struct_type_class);
    keel_schema_release(*schema);
    *schema = NULL;
    return 0;
}

const Class struct_type_class = {
    .name = "keel.StructType",
    .properties = (const luaL_Reg[]){{"name", type_name}, {0}},
    .metamethods = (const luaL_Reg[]){{"__call", type_call},
                                      {"__tostring", type_to_string},
                                      {"__eq", types_equal},
                                      {"__gc", type_collect},
                                      {0}},
};
