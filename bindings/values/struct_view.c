// Structs and sets of them, as scripts see them.
#include "bindings/values/struct_view.h"
#include "bindings/values/from_lua.h"
#include "bindings/values/references.h"
#include "bindings/values/struct_type.h"
#include "bindings/values/view_object.h"
#include "bindings/values/view_write.h"
#include "bindings/vm/arguments.h"
#include "core/base/text.h"
#include "core/value/set.h"
#include "core/value/struct.h"

#include <string.h>

/// A value with declared fields, read and written by name. `pairs` gives them in order, and two
/// structs are `==` when their types and fields are.
/// @class keel.Struct
/// @field [string] any

/// Structs, at most one of each exact type. `#`, `ipairs` and `set[i]` give them in the order in
/// which they were added.
/// @class keel.StructSet
/// @field [integer] keel.Struct

// The field that argument 2 names.
static size_t check_field(lua_State *L, const KeelSchema *schema)
{
    if (lua_type(L, 2) != LUA_TSTRING) {
        raise_error(L, "the fields of %s are named by strings, got a %s", keel_schema_name(schema),
                    luaL_typename(L, 2));
    }
    size_t size = 0;
    const char *name = lua_tolstring(L, 2, &size);
    size_t field = 0;
    KeelError error;
    if (keel_schema_find_field(schema, name, size, &field, &error) != KEEL_OK) {
        raise_error(L, "%s", error.message);
    }
    return field;
}

static int struct_index(lua_State *L)
{
    const KeelNode *instance = peek_view(L, 1, KEEL_STRUCT);
    size_t field = check_field(L, keel_struct_schema(instance));
    return push_element(L, field_reading(L, keel_struct_get(instance, field)));
}

static int struct_new_index(lua_State *L)
{
    KeelNode *instance = peek_view(L, 1, KEEL_STRUCT);
    const KeelSchema *schema = keel_struct_schema(instance);
    size_t field = check_field(L, schema);
    ViewWrite write = view_write_begin(L, instance, field);
    KeelError error;
    KeelStatus status = view_write_read(L, &write, 3, schema->fields[field].name, &error);
    if (status == KEEL_OK) {
        status = keel_struct_take(instance, field, write.value, &error);
    }
    view_write_end(L, &write, status, &error);
    return 0;
}

// Storing a struct copies it, so to ask for the same one would seldom be of use.
static int views_equal(lua_State *L)
{
    KeelValue left = to_view(L, 1);
    lua_pushboolean(L, left.type != KEEL_NIL && keel_value_equal(left, to_view(L, 2)));
    return 1;
}

const Class struct_view_class = {
    .name = "keel.Struct",
    .parent = &view_class,
    .metamethods = (const luaL_Reg[]){{"__index", struct_index},
                                      {"__newindex", struct_new_index},
                                      {"__eq", views_equal},
                                      {0}},
};

KeelValue check_struct(lua_State *L, int argument)
{
    if (to_struct_type(L, argument)) {
        raise_argument(L, argument, "a struct expected, got its type; make one with Type {}");
    }
    class_check(L, argument, &struct_view_class);
    return check_view(L, argument);
}

int view_set_by_type(lua_State *L)
{
    KeelNode *set = check_view(L, 1).node;
    check_struct(L, 2);
    ViewWrite write = view_write_begin(L, set, 0);
    KeelError error;
    KeelStatus status = view_write_read(L, &write, 2, (KeelValue){0}, &error);
    if (status == KEEL_OK) {
        status = keel_set_take(set, write.value, &error);
    }
    view_write_end(L, &write, status, &error);
    return 0;
}

int view_find_by_type(lua_State *L)
{
    const KeelNode *set = check_view(L, 1).node;
    return push_element(L, keel_set_find(set, keel_schema_name(check_struct_type(L, 2))));
}

int view_remove_by_type(lua_State *L)
{
    KeelNode *set = check_view(L, 1).node;
    check_struct_type(L, 2);
    ViewWrite write = view_write_begin(L, set, 0);
    size_t count = keel_set_remove(set, keel_schema_name(check_struct_type(L, 2)));
    view_write_end(L, &write, KEEL_OK, NULL);
    lua_pushinteger(L, (lua_Integer)count);
    return 1;
}

/// Stores a copy of the struct, in the place of any of its exact type.
/// @method keel.StructSet:set
/// @param value keel.Struct
static int set_set(lua_State *L)
{
    peek_view(L, 1, KEEL_SET);
    return view_set_by_type(L);
}

/// The struct of that exact type, else the first of a derived one. Writing to it changes the set.
/// @method keel.StructSet:find
/// @param type keel.StructType|string
/// @return keel.Struct? value
static int set_find(lua_State *L)
{
    peek_view(L, 1, KEEL_SET);
    return view_find_by_type(L);
}

/// Removes the structs of that type and of derived ones.
/// @method keel.StructSet:remove
/// @param type keel.StructType|string
/// @return integer count
static int set_remove(lua_State *L)
{
    peek_view(L, 1, KEEL_SET);
    return view_remove_by_type(L);
}

static const luaL_Reg SET_METHODS[] = {
    {"set", set_set},
    {"find", set_find},
    {"remove", set_remove},
    {0},
};

static int set_index(lua_State *L)
{
    const KeelNode *set = peek_view(L, 1, KEEL_SET);
    if (lua_type(L, 2) == LUA_TNUMBER) {
        return push_element(L, keel_set_get(set, (size_t)lua_tointeger(L, 2)));
    }
    KeelNearest nearest = {.wanted = luaL_tolstring(L, 2, NULL)};
    for (const luaL_Reg *method = SET_METHODS; method->name; method++) {
        if (strcmp(method->name, nearest.wanted) == 0) {
            lua_pushcfunction(L, method->func);
            return 1;
        }
        keel_nearest_offer(&nearest, method->name);
    }
    raise_error(L, "a struct set has no '%s', only :set, :find and :remove%s", nearest.wanted,
                keel_nearest_hint(&nearest));
}

static int set_new_index(lua_State *L)
{
    raise_error(L, "a struct set is changed with :set(struct) and :remove(type)");
}

static int set_length(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)keel_set_count(peek_view(L, 1, KEEL_SET)));
    return 1;
}

const Class set_view_class = {
    .name = "keel.StructSet",
    .parent = &view_class,
    .methods = SET_METHODS,
    .metamethods = (const luaL_Reg[]){{"__index", set_index},
                                      {"__newindex", set_new_index},
                                      {"__len", set_length},
                                      {"__eq", views_equal},
                                      {0}},
};
