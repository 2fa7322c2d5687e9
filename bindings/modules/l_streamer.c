#include "bindings/modules/l_streamer.h"

#include "bindings/runtime/handles.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "core/grid/disk.h"
#include "core/grid/streamer.h"

#include <math.h>

/// Tells which cells to load and unload around moving points. Releasing it makes every cell leave.
/// @class keel.Streamer: keel.Handle

/// @class keel.StreamerOptions
/// @field size number side of a cell, above 0
/// @field radius number a cell enters when it comes this near to a focus
/// @field slack? number it leaves when it is this much farther from every focus; 0 by default
/// @field on_enter? fun(cx: integer, cy: integer)
/// @field on_leave? fun(cx: integer, cy: integer)

// Apart from the entry, since a callback may release that while there are cells still to leave.
typedef struct Stream {
    Vm *vm;
    KeelStreamer *cells;
    int on_enter; // references into the Lua registry
    int on_leave;
    KeelStreamerEvent event; // the one being delivered
    bool is_delivering;
    bool is_released;
} Stream;

typedef struct Streamer {
    Entry entry;
    Stream *stream;
} Streamer;

enum { SLOT_FOCI }; // a table from a script's keys to the ids of their foci

void check_grid_status(lua_State *L, KeelStatus status)
{
    if (status == KEEL_OUT_OF_RANGE) {
        raise_error(L, "the result is out of range: a cell's coordinates must fit 64 bits");
    }
    if (status == KEEL_TOO_LARGE) {
        raise_error(L, "too many cells: more than %d million; use a smaller radius",
                    KEEL_GRID_LIST_LIMIT / 1000000);
    }
    check_status(L, status);
}

static void call_back(lua_State *L, void *context)
{
    const Stream *stream = context;
    int callback = stream->event.is_enter ? stream->on_enter : stream->on_leave;
    if (callback != LUA_REFNIL) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, callback);
        lua_pushinteger(L, stream->event.cell.x);
        lua_pushinteger(L, stream->event.cell.y);
        lua_call(L, 2, 0);
    }
}

static void free_stream(Stream *stream)
{
    luaL_unref(stream->vm->spare, LUA_REGISTRYINDEX, stream->on_enter);
    luaL_unref(stream->vm->spare, LUA_REGISTRYINDEX, stream->on_leave);
    keel_streamer_free(stream->cells);
    keel_free(stream);
}

// What a callback changes is delivered once it has returned, by the loop that called it. So a cell
// never leaves in the middle of its own on_enter. May free the stream. Does not raise.
static void deliver(Stream *stream)
{
    if (stream->is_delivering) {
        return;
    }
    stream->is_delivering = true;
    while (!stream->vm->is_stopped && keel_streamer_next_event(stream->cells, &stream->event)) {
        vm_call(stream->vm, call_back, stream);
    }
    stream->is_delivering = false;
    if (stream->is_released) {
        free_stream(stream);
    }
}

static void release_streamer(Entry *entry)
{
    Stream *stream = ((Streamer *)entry)->stream;
    if (stream) {
        stream->is_released = true;
        keel_streamer_clear(stream->cells);
        deliver(stream);
    }
}

static const EntryKind streamer_kind = {
    .name = "streamer",
    .class = &streamer_class,
    .size = sizeof(Streamer),
    .release = release_streamer,
};

enum { KEY_ARGUMENT = 2 };

static void check_key(lua_State *L)
{
    if (lua_isnoneornil(L, KEY_ARGUMENT)) {
        luaL_typeerror(L, KEY_ARGUMENT, "key");
    }
    if (lua_type(L, KEY_ARGUMENT) == LUA_TNUMBER && isnan(lua_tonumber(L, KEY_ARGUMENT))) {
        raise_argument(L, KEY_ARGUMENT, "key expected, got NaN");
    }
}

// 0 if the key names no focus.
static KeelHandle get_focus_id(lua_State *L, const Streamer *streamer)
{
    entry_push(L, &streamer->entry, SLOT_FOCI);
    lua_pushvalue(L, KEY_ARGUMENT);
    lua_rawget(L, -2);
    KeelHandle id = (KeelHandle)lua_tointeger(L, -1);
    lua_pop(L, 2);
    return id;
}

// 0 forgets the key.
static void set_focus_id(lua_State *L, const Streamer *streamer, KeelHandle id)
{
    entry_push(L, &streamer->entry, SLOT_FOCI);
    lua_pushvalue(L, KEY_ARGUMENT);
    if (id) {
        lua_pushinteger(L, (lua_Integer)id);
    } else {
        lua_pushnil(L);
    }
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

/// Adds or moves a focus. Before it returns, the cells that are now too far leave, and then those
/// that are now near enough enter, nearest first.
/// @method keel.Streamer:set_focus
/// @param key any names the focus: whatever can be a table's key
/// @param x number
/// @param y number
static int l_streamer_set_focus(lua_State *L)
{
    Streamer *streamer = check_entry(L, 1, &streamer_kind);
    check_key(L);
    KeelVec2 position = check_vec2(L, 3);
    KeelHandle known = get_focus_id(L, streamer);
    KeelHandle id = known ? known : keel_handle_generate();
    if (!known) {
        set_focus_id(L, streamer, id);
    }
    KeelStatus status = keel_streamer_set_focus(streamer->stream->cells, id, position);
    if (status != KEEL_OK && !known) {
        set_focus_id(L, streamer, 0);
    }
    check_grid_status(L, status);
    deliver(streamer->stream);
    return 0;
}

/// Removes a focus. The cells that no other focus keeps leave before it returns.
/// @method keel.Streamer:remove_focus
/// @param key any
/// @return boolean removed false if there was no such focus
static int l_streamer_remove_focus(lua_State *L)
{
    Streamer *streamer = check_entry(L, 1, &streamer_kind);
    check_key(L);
    KeelHandle id = get_focus_id(L, streamer);
    if (id) {
        set_focus_id(L, streamer, 0);
        keel_streamer_remove_focus(streamer->stream->cells, id);
        deliver(streamer->stream);
    }
    lua_pushboolean(L, id != 0);
    return 1;
}

static const luaL_Reg streamer_methods[] = {
    {"remove_focus", l_streamer_remove_focus},
    {"set_focus", l_streamer_set_focus},
    {NULL, NULL},
};

const Class streamer_class = {
    .name = "keel.Streamer",
    .parent = &handle_class,
    .methods = streamer_methods,
};

static KeelStreamerOptions check_distances(lua_State *L)
{
    option_require(L, 1, "size");
    option_require(L, 1, "radius");
    KeelStreamerOptions options = {
        .size = option_number(L, 1, "size", 0),
        .radius = option_number(L, 1, "radius", 0),
        .slack = option_number(L, 1, "slack", 0),
    };
    if (options.size <= 0) {
        raise_argument(L, 1, "option 'size' must be above 0, got %g", options.size);
    }
    if (options.radius < 0) {
        raise_argument(L, 1, "option 'radius' must not be negative, got %g", options.radius);
    }
    if (options.slack < 0) {
        raise_argument(L, 1, "option 'slack' must not be negative, got %g", options.slack);
    }
    return options;
}

static KeelStatus open_stream(Vm *vm, KeelStreamerOptions options, Stream **opened)
{
    Stream *stream = keel_allocate(vm->memory, sizeof *stream);
    if (!stream) {
        return KEEL_NO_MEMORY;
    }
    *stream = (Stream){.vm = vm, .on_enter = LUA_REFNIL, .on_leave = LUA_REFNIL};
    KeelStatus status = keel_streamer_new(vm->memory, options, &stream->cells);
    if (status != KEEL_OK) {
        keel_free(stream);
        return status;
    }
    *opened = stream;
    return KEEL_OK;
}

/// Makes a streamer, which calls `on_enter` and `on_leave` for the cells around its foci. For any
/// one cell the two alternate. All three distances are in world units.
/// @function grid.streamer
/// @param options keel.StreamerOptions
/// @return keel.Streamer streamer
int l_grid_streamer(lua_State *L)
{
    static const char *const names[] = {"size", "radius", "slack", "on_enter", "on_leave", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    check_options(L, 1, names);
    KeelStreamerOptions options = check_distances(L);
    option_push(L, 1, "on_enter", LUA_TFUNCTION);
    option_push(L, 1, "on_leave", LUA_TFUNCTION);
    lua_newtable(L);

    Streamer *streamer = registry_add(L, &streamer_kind);
    KeelStatus status = open_stream(vm_of(L), options, &streamer->stream);
    if (status != KEEL_OK) {
        registry_release(&streamer->entry);
        check_grid_status(L, status);
        return 0;
    }
    lua_insert(L, 2);
    entry_keep(L, &streamer->entry, SLOT_FOCI, -1);
    lua_pop(L, 1);
    streamer->stream->on_leave = luaL_ref(L, LUA_REGISTRYINDEX);
    streamer->stream->on_enter = luaL_ref(L, LUA_REGISTRYINDEX);
    return 1;
}
