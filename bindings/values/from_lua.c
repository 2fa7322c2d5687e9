#include "bindings/values/from_lua.h"

#include "bindings/values/references.h"
#include "bindings/values/struct_type.h"
#include "bindings/values/view.h"
#include "core/base/array.h"
#include "core/value/pairs.h"
#include "core/value/table.h"

#include <stdio.h>

// A key and its value at each level, and room to look at a userdata.
enum { SLOTS_PER_LEVEL = 2, SPARE_SLOTS = 4 };

typedef struct Copier {
    lua_State *L;
    KeelMemory *memory;
    Offence *offence;
    bool is_field_list;
    size_t size; // so far: tables that share a table are refused before they unfold in full
    size_t depth;
    const void **open_tables;   // `depth` of them
    KEEL_ARRAY(KeelPair) pairs; // owned; those of each open table, waiting to be sorted
} Copier;

static KeelStatus copy(Copier *copier, int index, KeelValue *value);

static KeelStatus offend(const Copier *copier, KeelStatus status, const char *advice,
                         const char *format, ...) KEEL_PRINTF(4, 5);

static KeelStatus offend(const Copier *copier, KeelStatus status, const char *advice,
                         const char *format, ...)
{
    *copier->offence = (Offence){.advice = advice};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(copier->offence->what, sizeof copier->offence->what, format, arguments);
    va_end(arguments);
    return status;
}

static KeelStatus refuse_type(const Copier *copier, int index)
{
    lua_State *L = copier->L;
    const char *advice =
        "; only booleans, numbers, strings, actors, players, tables, structs and sets are values";
    if (to_struct_type(L, index)) {
        advice = "; pass its name, or a struct made with it";
    }
    const char *name = luaL_typename(L, index);
    // Not luaL_getmetafield, whose push of the key can run a finalizer.
    if (lua_type(L, index) == LUA_TUSERDATA && lua_getmetatable(L, index)) {
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            if (lua_type(L, -2) == LUA_TSTRING && lua_type(L, -1) == LUA_TSTRING &&
                strcmp(lua_tostring(L, -2), "__name") == 0) {
                name = lua_tostring(L, -1);
            }
        }
        lua_pop(L, 1);
    }
    return offend(copier, KEEL_INVALID, advice, "a %s", name);
}

static KeelStatus refuse_depth(const Copier *copier)
{
    return offend(copier, KEEL_TOO_LARGE, "", "more than %d levels of tables",
                  KEEL_VALUE_DEPTH_LIMIT);
}

static KeelStatus charge(Copier *copier, size_t size)
{
    if (size > KEEL_VALUE_SIZE_LIMIT - copier->size) {
        return offend(copier, KEEL_TOO_LARGE, "", "more than %d MiB", KEEL_VALUE_SIZE_LIMIT >> 20);
    }
    copier->size += size;
    return KEEL_OK;
}

bool scalar_from_lua(lua_State *L, int index, KeelValue *value)
{
    switch (lua_type(L, index)) {
    case LUA_TNUMBER:
        *value = lua_isinteger(L, index) ? keel_integer(lua_tointeger(L, index))
                                         : keel_float(lua_tonumber(L, index));
        return true;
    case LUA_TBOOLEAN:
        *value = keel_boolean(lua_toboolean(L, index));
        return true;
    case LUA_TLIGHTUSERDATA:
        *value = keel_reference((uintptr_t)lua_touserdata(L, index));
        return value->type != KEEL_NIL;
    case LUA_TNIL:
    case LUA_TNONE:
        *value = (KeelValue){0};
        return true;
    default:
        return false;
    }
}

static KeelStatus copy_string(Copier *copier, int index, KeelValue *value)
{
    size_t size = 0;
    const char *bytes = lua_tolstring(copier->L, index, &size);
    KeelStatus status = charge(copier, KEEL_VALUE_COST + size);
    return status == KEEL_OK ? keel_string_new(copier->memory, bytes, size, value) : status;
}

static KeelStatus copy_prefab_ref(Copier *copier, const char *path, KeelValue *value)
{
    size_t size = strlen(path);
    KeelStatus status = charge(copier, KEEL_VALUE_COST + size);
    return status == KEEL_OK ? keel_prefab_ref_new(copier->memory, path, size, value) : status;
}

static KeelStatus copy_view(Copier *copier, int index, KeelValue *value)
{
    KeelValue shown = to_view(copier->L, index);
    if (shown.type == KEEL_NIL) {
        const char *path = to_prefab_ref(copier->L, index);
        return path ? copy_prefab_ref(copier, path, value) : refuse_type(copier, index);
    }
    if (copier->depth + keel_value_measure_height(shown) > KEEL_VALUE_DEPTH_LIMIT) {
        return refuse_depth(copier);
    }
    KeelStatus status = charge(copier, keel_value_size(shown));
    return status == KEEL_OK ? keel_value_copy(copier->memory, shown, value) : status;
}

static KeelStatus blame_key(const Copier *copier, KeelStatus status, KeelValue key)
{
    if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
        keel_value_path_prepend(&copier->offence->path, key);
    }
    return status;
}

// Copies the items from 1 up to the first nil.
static KeelStatus copy_list(Copier *copier, int index, KeelNode *table)
{
    lua_State *L = copier->L;
    enum { GUESS_LIMIT = 1024 }; // the length of a table with holes can be anything
    size_t length = lua_rawlen(L, index);
    KeelStatus status = keel_table_reserve(table, length < GUESS_LIMIT ? length : GUESS_LIMIT, 0);
    for (lua_Integer position = 1; status == KEEL_OK; position++) {
        if (lua_rawgeti(L, index, position) == LUA_TNIL) {
            lua_pop(L, 1);
            break;
        }
        KeelValue item = {0};
        status = blame_key(copier, copy(copier, lua_gettop(L), &item), keel_integer(position));
        lua_pop(L, 1);
        if (status == KEEL_OK) {
            status = keel_table_append(table, item, NULL);
        }
    }
    return status;
}

static KeelStatus copy_key(Copier *copier, int index, KeelValue *key)
{
    if (lua_type(copier->L, index) == LUA_TSTRING) {
        return copy_string(copier, index, key);
    }
    if (scalar_from_lua(copier->L, index, key)) {
        return KEEL_OK;
    }
    return offend(copier, KEEL_INVALID,
                  "; a key must be a string, a number, a boolean, an actor or a player",
                  "a key that is a %s", luaL_typename(copier->L, index));
}

// The struct type at `index`, if it is the `base` of a field declaration.
static const KeelSchema *to_base(const Copier *copier, KeelValue key, int index)
{
    bool is_base = copier->is_field_list && copier->depth == 2 && key.type == KEEL_STRING &&
                   strcmp(key.string->bytes, "base") == 0;
    return is_base ? to_struct_type(copier->L, index) : NULL;
}

// Adds the key and the value on top of the stack to the copier's pairs.
static KeelStatus collect_pair(Copier *copier)
{
    int top = lua_gettop(copier->L);
    KeelPair pair = {0};
    KeelStatus status = copy_key(copier, top - 1, &pair.key);
    const KeelSchema *base = to_base(copier, pair.key, top);
    if (base) {
        pair.value = keel_value_retain(base->name);
        status = blame_key(copier, charge(copier, keel_value_size(pair.value)), pair.key);
    } else if (status == KEEL_OK) {
        status = blame_key(copier, copy(copier, top, &pair.value), pair.key);
    }
    if (status == KEEL_OK && !keel_array_push(copier->memory, &copier->pairs, pair)) {
        status = KEEL_NO_MEMORY;
    }
    if (status != KEEL_OK) {
        keel_value_release(pair.key);
        keel_value_release(pair.value);
    }
    return status;
}

static KeelStatus collect_pairs(Copier *copier, int index, size_t length)
{
    lua_State *L = copier->L;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        lua_Integer position = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        KeelStatus status =
            position >= 1 && (size_t)position <= length ? KEEL_OK : collect_pair(copier);
        if (status != KEEL_OK) {
            lua_pop(L, 2);
            return status;
        }
    }
    return KEEL_OK;
}

// Sorted, because Lua's own order changes from run to run.
static KeelStatus copy_other_keys(Copier *copier, int index, KeelNode *table)
{
    size_t first = copier->pairs.count;
    KeelStatus status = collect_pairs(copier, index, keel_table_length(table));
    size_t count = copier->pairs.count - first;
    if (status == KEEL_OK && count > 0) {
        keel_pairs_sort(copier->pairs.items + first, count);
        status = keel_table_reserve(table, 0, count);
    }
    for (size_t i = first; i < copier->pairs.count; i++) {
        KeelPair pair = copier->pairs.items[i];
        if (status == KEEL_OK) {
            status = keel_table_take(table, pair.key, pair.value, NULL);
        } else {
            keel_value_release(pair.value);
        }
        keel_value_release(pair.key);
    }
    copier->pairs.count = first;
    return status;
}

static KeelStatus open_table(Copier *copier, int index)
{
    const void *table = lua_topointer(copier->L, index);
    for (size_t i = 0; i < copier->depth; i++) {
        if (copier->open_tables[i] == table) {
            return offend(copier, KEEL_INVALID, "", "a table that contains itself");
        }
    }
    if (copier->depth == KEEL_VALUE_DEPTH_LIMIT) {
        return refuse_depth(copier);
    }
    if (!lua_checkstack(copier->L, SLOTS_PER_LEVEL + SPARE_SLOTS)) {
        return KEEL_NO_MEMORY;
    }
    copier->open_tables[copier->depth] = table;
    return charge(copier, KEEL_NODE_COST);
}

static KeelStatus copy_table(Copier *copier, int index, KeelValue *value)
{
    KeelValue table = {0};
    KeelStatus status = open_table(copier, index);
    if (status == KEEL_OK) {
        status = keel_table_new(copier->memory, &table);
    }
    copier->depth++;
    if (status == KEEL_OK) {
        status = copy_list(copier, index, table.node);
    }
    if (status == KEEL_OK) {
        status = copy_other_keys(copier, index, table.node);
    }
    copier->depth--;
    if (status != KEEL_OK) {
        keel_value_release(table);
        return status;
    }
    *value = table;
    return KEEL_OK;
}

static KeelStatus copy(Copier *copier, int index, KeelValue *value)
{
    if (scalar_from_lua(copier->L, index, value)) {
        return charge(copier, keel_value_size(*value));
    }
    if (lua_type(copier->L, index) == LUA_TSTRING) {
        return copy_string(copier, index, value);
    }
    if (has_component_metatable(copier->L, index)) {
        return offend(copier, KEEL_INVALID, "; pass its actor", "a component");
    }
    return (lua_istable(copier->L, index) ? copy_table : copy_view)(copier, index, value);
}

static KeelStatus run(lua_State *L, int index, bool is_field_list, KeelValue *value,
                      Offence *offence)
{
    if (!lua_checkstack(L, SPARE_SLOTS)) {
        return KEEL_NO_MEMORY;
    }
    const void *open_tables[KEEL_VALUE_DEPTH_LIMIT];
    Copier copier = {L, vm_of(L)->memory, offence, is_field_list, .open_tables = open_tables};
    KeelStatus status = copy(&copier, lua_absindex(L, index), value);
    keel_array_free(&copier.pairs);
    return status;
}

KeelStatus value_from_lua(lua_State *L, int index, KeelValue *value, Offence *offence)
{
    return run(L, index, false, value, offence);
}

KeelStatus fields_from_lua(lua_State *L, int index, KeelValue *value, Offence *offence)
{
    return run(L, index, true, value, offence);
}

void offence_describe(const Offence *offence, KeelStatus status, const char *root, KeelError *error)
{
    if (status == KEEL_NO_MEMORY) {
        keel_error_set(error, "%s", keel_status_text(status));
    } else if (offence->path.text[0] == '\0') {
        keel_error_set(error, "cannot copy %s%s%s%s", offence->what, root ? " as " : "",
                       root ? root : "", offence->advice);
    } else {
        keel_error_set(error, "cannot copy %s at '%s'%s%s%s", offence->what, offence->path.text,
                       root ? " of " : "", root ? root : "", offence->advice);
    }
}
