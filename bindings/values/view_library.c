// Lua's own functions, taught about views. Those of the table library would work as they are, but
// through many single writes: an owner would see each step, and a refusal would leave half done.
#include "bindings/values/convert.h"
#include "bindings/values/struct_type.h"
#include "bindings/values/view_object.h"
#include "bindings/values/view_write.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/scratch.h"
#include "bindings/vm/wrapping.h"
#include "core/value/table.h"

#include <string.h>

enum { ITEMS = 1, COMPARISON = 2, VIEW = 3 }; // the upvalues of compare_positions

static KeelNode *to_table_view(lua_State *L)
{
    KeelValue shown = lua_istable(L, 1) ? (KeelValue){0} : to_view(L, 1);
    return shown.type == KEEL_TABLE ? shown.node : NULL;
}

// The position at argument 2 if it lies from 1 to `last`, else 0.
static size_t to_position(lua_State *L, size_t last)
{
    lua_Integer position = lua_tointeger(L, 2);
    return position >= 1 && (size_t)position <= last ? (size_t)position : 0;
}

// Where table.insert is to put a value that is not nil, or 0 if its arguments are anything else.
static size_t insert_position(lua_State *L, const KeelNode *table)
{
    size_t end = keel_table_length(table) + 1;
    if (lua_isnil(L, -1) || lua_gettop(L) > 3) {
        return 0;
    }
    return lua_gettop(L) == 2 ? end : to_position(L, end);
}

static int table_insert(lua_State *L)
{
    KeelNode *table = to_table_view(L);
    size_t position = table ? insert_position(L, table) : 0;
    if (position == 0) {
        return call_original(L);
    }
    ViewWrite write = view_write_begin(L, table, 0);
    KeelError error;
    KeelStatus status = view_write_read(L, &write, -1, keel_integer((int64_t)position), &error);
    if (status == KEEL_OK) {
        status = keel_table_insert(table, position, write.value, &error);
    }
    view_write_end(L, &write, status, &error);
    return 0;
}

static int table_remove(lua_State *L)
{
    KeelNode *table = to_table_view(L);
    if (!table) {
        return call_original(L);
    }
    size_t length = keel_table_length(table);
    size_t position = lua_isnoneornil(L, 2) ? length : to_position(L, length);
    if (position == 0) {
        return call_original(L);
    }
    ViewWrite write = view_write_begin(L, table, 0);
    push_view(L, keel_table_get(table, keel_integer((int64_t)position)));
    keel_table_remove(table, position);
    view_write_end(L, &write, KEEL_OK, NULL);
    return 1;
}

static int compare_positions(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(COMPARISON));
    lua_rawgeti(L, lua_upvalueindex(ITEMS), lua_tointeger(L, 1));
    lua_rawgeti(L, lua_upvalueindex(ITEMS), lua_tointeger(L, 2));
    if (lua_isnil(L, -3)) {
        lua_pushboolean(L, lua_compare(L, -2, -1, LUA_OPLT));
    } else {
        lua_call(L, 2, 1);
    }
    return 1;
}

// Replaces the view and the comparison by the list of positions and a function that compares those.
static void prepare_sort(lua_State *L, const KeelNode *table, int length)
{
    lua_settop(L, 2);
    lua_createtable(L, length, 0);
    lua_createtable(L, length, 0);
    for (int position = 1; position <= length; position++) {
        lua_pushinteger(L, position);
        lua_rawseti(L, 3, position);
        push_view(L, keel_table_get(table, keel_integer(position)));
        lua_rawseti(L, 4, position);
    }
    lua_pushvalue(L, 2);
    lua_pushvalue(L, 1);
    lua_pushcclosure(L, compare_positions, VIEW);
    lua_replace(L, 2);
    lua_replace(L, 1);
}

// The sorted positions at argument 1, counted from 0. The debug library could have spoilt them.
static size_t *check_order(lua_State *L, size_t length)
{
    KeelBuffer *scratch = push_scratch(L);
    size_t *order = (size_t *)(void *)keel_buffer_extend(scratch, length * (sizeof *order + 1));
    check_memory(L, order != NULL);
    char *is_taken = memset(order + length, 0, length);
    for (size_t i = 0; i < length; i++) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        order[i] = (size_t)lua_tointeger(L, -1) - 1;
        lua_pop(L, 1);
        if (order[i] >= length || is_taken[order[i]]++) {
            raise_error(L, "the list changed while it was being sorted");
        }
    }
    return order;
}

// Sorts the positions, and then moves the items in one write.
static int table_sort(lua_State *L)
{
    KeelNode *table = lua_isnoneornil(L, 2) || lua_isfunction(L, 2) ? to_table_view(L) : NULL;
    size_t length = table ? keel_table_length(table) : 0;
    if (length < 2) {
        return call_original(L);
    }
    prepare_sort(L, table, (int)length);
    call_original(L);
    size_t *order = check_order(L, length);
    if (keel_table_length(table) != length) {
        raise_error(L, "the list changed while it was being sorted");
    }
    ViewWrite write = view_write_begin(L, table, 0);
    keel_table_reorder(table, order);
    view_write_end(L, &write, KEEL_OK, NULL);
    return 0;
}

static int next_of_any(lua_State *L)
{
    if (!lua_istable(L, 1) && class_test(L, 1, &view_class)) {
        return view_next(L);
    }
    return call_original(L);
}

/// A deep copy of a value or a view. Tables come out as plain tables; structs and sets stay what
/// they are, and belong to nothing else.
/// @function keel.copy
/// @param value any
/// @return any copy
static int l_keel_copy(lua_State *L)
{
    luaL_checkany(L, 1);
    KeelValue shown = to_view(L, 1);
    if (shown.type != KEEL_NIL) {
        push_value(L, shown);
        return 1;
    }
    push_value(L, check_value(L, 1));
    close_value_guard(L, -2);
    return 1;
}

void views_open(lua_State *L, const KeelSchemas *schemas)
{
    struct_types_use(L, schemas);
    lua_pushglobaltable(L);
    wrap_function(L, "next", next_of_any);
    lua_getfield(L, -1, "table");
    wrap_function(L, "insert", table_insert);
    wrap_function(L, "remove", table_remove);
    wrap_function(L, "sort", table_sort);
    lua_getfield(L, -2, "keel");
    lua_pushliteral(L, "copy");
    lua_pushcfunction(L, l_keel_copy);
    lua_rawset(L, -3);
    lua_pop(L, 3);
}
