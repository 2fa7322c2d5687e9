#include "bindings/values/convert.h"

#include "bindings/values/from_lua.h"
#include "bindings/values/struct_type.h"
#include "bindings/values/view_object.h"
#include "bindings/vm/arguments.h"
#include "core/value/table.h"

static int release_guard(lua_State *L);

static const Class guard_class = {
    .name = "value guard",
    .metamethods = (const luaL_Reg[]){{"__close", release_guard}, {"__gc", release_guard}, {0}},
};

static int release_guard(lua_State *L)
{
    close_value_guard(L, 1);
    return 0;
}

KeelValue *push_value_guard(lua_State *L)
{
    return class_new(L, &guard_class, sizeof(KeelValue), 0);
}

void close_value_guard(lua_State *L, int index)
{
    KeelValue *guard = class_test(L, index, &guard_class);
    if (guard) {
        keel_value_release(*guard);
        *guard = (KeelValue){0};
    }
}

// Pushes one slot, unless it raises.
static KeelStatus guard_value(lua_State *L, int index, const char *name, KeelValue *value,
                              KeelError *error)
{
    if (scalar_from_lua(L, index, value)) {
        lua_pushnil(L);
        return KEEL_OK;
    }
    index = lua_absindex(L, index);
    KeelValue *guard = push_value_guard(L);
    Offence offence;
    KeelStatus status = value_from_lua(L, index, guard, &offence);
    if (status != KEEL_OK) {
        offence_describe(&offence, status, name, error);
        return status;
    }
    *value = *guard;
    pace_collector(L, keel_value_size(*value));
    return KEEL_OK;
}

KeelValue check_value(lua_State *L, int argument)
{
    argument = lua_absindex(L, argument);
    KeelValue value;
    KeelError error;
    if (guard_value(L, argument, NULL, &value, &error) != KEEL_OK) {
        raise_argument(L, argument, "%s", error.message);
    }
    return value;
}

KeelValue check_named_value(lua_State *L, int index, const char *name)
{
    KeelValue value;
    KeelError error;
    check_result(L, guard_value(L, index, name, &value, &error), &error);
    return value;
}

static void push_table(lua_State *L, const KeelNode *table)
{
    check_stack(L, LUA_MINSTACK, NULL);
    int length = (int)keel_table_length(table);
    int count = (int)keel_table_count(table);
    lua_createtable(L, length, count > length ? count - length : 0);
    KeelPair pair;
    for (size_t cursor = 0; keel_table_next(table, &cursor, &pair);) {
        push_value(L, pair.key);
        push_value(L, pair.value);
        lua_rawset(L, -3);
    }
}

void push_value(lua_State *L, KeelValue value)
{
    if (value.type == KEEL_TABLE) {
        push_table(L, value.node);
    } else if (keel_is_node(value)) {
        check_status(L, keel_value_copy(vm_of(L)->memory, value, view_begin(L, value.type)));
        view_finish(L);
    } else {
        push_view(L, value);
    }
}

KeelSchema *check_fields(lua_State *L, int index, KeelSchemaDefinition definition)
{
    bool has_fields = !lua_isnone(L, index);
    index = lua_absindex(L, index);
    KeelSchema **schema = push_empty_struct_type(L);
    KeelError error;
    Offence offence;
    definition.fields = (KeelValue){0};
    KeelStatus status =
        has_fields ? fields_from_lua(L, index, &definition.fields, &offence) : KEEL_OK;
    if (status == KEEL_OK) {
        status = keel_schema_new(vm_of(L)->memory, definition, schema, &error);
        keel_value_release(definition.fields);
    } else {
        offence_describe(&offence, status, "the fields", &error);
    }
    check_result(L, status, &error);
    return *schema;
}
