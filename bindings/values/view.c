#include "bindings/values/view_object.h"

#include "bindings/values/from_lua.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/cache.h"
#include "bindings/vm/scratch.h"
#include "core/value/struct.h"
#include "core/value/table.h"

typedef struct View {
    const Class *tag; // &view_class; much cheaper to check than the metatable
    KeelValue value;  // nil once collected
} View;

// Its address is the registry's key of a table from each node to its view, with weak values.
static const char CACHE = 0;

static const Class *class_of(KeelType type)
{
    if (type == KEEL_TABLE) {
        return &table_view_class;
    }
    return type == KEEL_STRUCT ? &struct_view_class : &set_view_class;
}

static View *view_at(lua_State *L, int index)
{
    View *view = lua_touserdata(L, index);
    return view && lua_rawlen(L, index) == sizeof *view && view->tag == &view_class ? view : NULL;
}

// Pushes the node's view, or nil, and says whether there is one. Does not allocate.
static bool push_cached(lua_State *L, const KeelNode *node)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &CACHE) == LUA_TNIL) {
        return false;
    }
    bool is_there = lua_rawgetp(L, -1, node) != LUA_TNIL;
    lua_replace(L, -2);
    return is_there;
}

static void cache_top(lua_State *L)
{
    const View *view = lua_touserdata(L, -1);
    push_weak_cache(L, &CACHE);
    lua_pushvalue(L, -2);
    lua_rawsetp(L, -2, view->value.node);
    lua_pop(L, 1);
}

KeelValue *view_begin(lua_State *L, KeelType type)
{
    View *view = class_new(L, class_of(type), sizeof *view, 0);
    view->tag = &view_class;
    return &view->value;
}

void view_finish(lua_State *L)
{
    const View *view = lua_touserdata(L, -1);
    cache_top(L);
    pace_collector(L, keel_value_size(view->value));
}

void view_move(lua_State *L, KeelValue from, KeelValue to)
{
    int top = lua_gettop(L);
    if (!push_cached(L, to.node) && push_cached(L, from.node)) {
        View *view = lua_touserdata(L, -1);
        push_weak_cache(L, &CACHE);
        lua_insert(L, -2);
        lua_rawsetp(L, -2, to.node); // first, as it alone can fail
        lua_pushnil(L);
        lua_rawsetp(L, -2, from.node);
        view->value = keel_value_retain(to);
        keel_value_release(from);
    }
    lua_settop(L, top);
}

void pace_collector(lua_State *L, size_t size)
{
    enum { SIZE_PER_KIB = 256 }; // a value takes some four times its counted size
    if (size >= SIZE_PER_KIB && lua_gc(L, LUA_GCISRUNNING) > 0) {
        lua_gc(L, LUA_GCSTEP, (int)(size / SIZE_PER_KIB));
    }
}

static void push_node(lua_State *L, KeelValue value)
{
    if (!push_cached(L, value.node)) {
        lua_pop(L, 1);
        KeelValue *shown = view_begin(L, value.type);
        *shown = keel_value_retain(value);
        cache_top(L);
    }
}

void push_view(lua_State *L, KeelValue value)
{
    switch (value.type) {
    case KEEL_NIL:
        lua_pushnil(L);
        break;
    case KEEL_BOOLEAN:
        lua_pushboolean(L, value.boolean);
        break;
    case KEEL_INTEGER:
        lua_pushinteger(L, value.integer);
        break;
    case KEEL_FLOAT:
        lua_pushnumber(L, value.number);
        break;
    case KEEL_STRING:
        lua_pushlstring(L, value.string->bytes, value.string->size);
        break;
    case KEEL_ACTOR:
    case KEEL_PLAYER:
        push_reference(L, value.reference);
        break;
    case KEEL_PREFAB_REF:
        push_prefab_ref(L, value.string->bytes);
        break;
    default:
        push_node(L, value);
    }
}

// A view leaves the cache as soon as its __gc is due, which may be long before that runs.
KeelValue to_view(lua_State *L, int index)
{
    const View *view = view_at(L, index);
    if (!view || view->value.type == KEEL_NIL) {
        return (KeelValue){0};
    }
    bool is_alive = push_cached(L, view->value.node) && lua_touserdata(L, -1) == view;
    lua_pop(L, 1);
    return is_alive ? view->value : (KeelValue){0};
}

_Noreturn static void refuse_view(lua_State *L, int argument, const Class *class)
{
    class_check(L, argument, class);
    raise_error(L, "this view was collected, and then brought back by a __gc; read it afresh");
}

KeelNode *peek_view(lua_State *L, int argument, KeelType type)
{
    const View *view = view_at(L, argument);
    if (!view || view->value.type != type) {
        refuse_view(L, argument, class_of(type));
    }
    return view->value.node;
}

KeelValue check_view(lua_State *L, int argument)
{
    KeelValue value = to_view(L, argument);
    if (value.type == KEEL_NIL) {
        refuse_view(L, argument, &view_class);
    }
    return value;
}

int push_element(lua_State *L, KeelValue element)
{
    if (keel_is_node(element)) {
        check_view(L, 1);
    }
    push_view(L, element);
    return 1;
}

static bool find_cursor_after_name(lua_State *L, KeelValue shown, size_t *cursor)
{
    size_t size = 0;
    const char *name = lua_tolstring(L, 2, &size);
    if (shown.type == KEEL_TABLE) {
        return keel_table_cursor_after_named(shown.node, name, size, cursor);
    }
    size_t field = 0;
    bool is_field =
        shown.type == KEEL_STRUCT &&
        keel_schema_find_field(keel_struct_schema(shown.node), name, size, &field, NULL) == KEEL_OK;
    *cursor = field + 1;
    return is_field;
}

// The cursor after the key at argument 2.
static bool find_cursor(lua_State *L, KeelValue shown, size_t *cursor)
{
    KeelValue key;
    if (!scalar_from_lua(L, 2, &key)) {
        return lua_type(L, 2) == LUA_TSTRING && find_cursor_after_name(L, shown, cursor);
    }
    if (key.type == KEEL_NIL) {
        *cursor = 0;
        return true;
    }
    if (shown.type == KEEL_TABLE) {
        return keel_table_cursor_after(shown.node, key, cursor);
    }
    *cursor = (size_t)key.integer;
    return shown.type == KEEL_SET && key.type == KEEL_INTEGER && key.integer > 0;
}

int view_next(lua_State *L)
{
    KeelValue shown = check_view(L, 1);
    size_t cursor = 0;
    if (!find_cursor(L, shown, &cursor)) {
        raise_error(L, "invalid key to 'next'");
    }
    KeelPair pair;
    do {
        if (!keel_node_next(shown.node, &cursor, &pair)) {
            lua_pushnil(L);
            return 1;
        }
    } while (shown.type == KEEL_STRUCT && field_reading(L, pair.value).type == KEEL_NIL);
    push_view(L, pair.key);
    push_view(L, pair.value);
    return 2;
}

static int view_pairs(lua_State *L)
{
    check_view(L, 1);
    lua_pushcfunction(L, view_next);
    lua_pushvalue(L, 1);
    return 2;
}

static int view_to_string(lua_State *L)
{
    enum { SHOWN_BYTES = 1000 };
    KeelValue shown = check_view(L, 1);
    KeelBuffer *text = push_scratch(L);
    keel_value_describe(text, shown, SHOWN_BYTES);
    push_buffer_text(L, text);
    return 1;
}

static int view_collect(lua_State *L)
{
    View *view = view_at(L, 1);
    if (view) {
        keel_value_release(view->value);
        view->value = (KeelValue){0};
    }
    return 0;
}

const Class view_class = {
    .name = "view",
    .metamethods =
        (const luaL_Reg[]){
            {"__pairs", view_pairs}, {"__tostring", view_to_string}, {"__gc", view_collect}, {0}},
};
