#include "bindings/input/events.h"
#include "bindings/loading/bundles.h"
#include "bindings/modules/modules.h"
#include "bindings/runtime/globals.h"
#include "bindings/runtime/handles.h"
#include "bindings/screens/canvas.h"
#include "bindings/screens/layers.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/scratch.h"
#include "bindings/world/actors.h"
#include "core/collision/colliders.h"
#include "core/world/components.h"

#include <string.h>

/// The overlay that F3 opens.
/// @module debugger

enum { NAME_LIMIT = 64, LINE_LIMIT = 1000, LINE_SIZE_LIMIT = 1000, SHAPE_LIMIT = 2000 };

typedef struct Category {
    Entry entry;
    KeelLink link;
    bool has_failed;
    char name[NAME_LIMIT + 1];
} Category;

// The module's state.
typedef struct Debugger {
    KeelList categories;
} Debugger;

typedef struct CategoryCall {
    const Category *category;
    KeelBuffer *lines;
} CategoryCall;

static KeelList *categories_of(lua_State *L)
{
    return &((Debugger *)runtime_state(runtime_of(L), &debugger_module))->categories;
}

static void release_category(Entry *entry)
{
    keel_list_remove(&((Category *)entry)->link);
}

static const EntryKind category_kind = {
    .name = "debugger category",
    .class = &handle_class,
    .size = sizeof(Category),
    .release = release_category,
};

/// Adds a category to the overlay. While it is the chosen one, `describe` is called for each frame
/// that is drawn. It may draw, and returns the lines to show. Tabs part a line into columns.
/// @param name string 1 to 64 bytes
/// @param describe fun(): string|(string|number)[]|nil
/// @return keel.Handle category
static int l_debugger_category(lua_State *L)
{
    const char *name = check_text(L, 1);
    size_t size = strlen(name);
    if (size == 0 || size > NAME_LIMIT) {
        raise_argument(L, 1, "a name has 1 to %d bytes", NAME_LIMIT);
    }
    check_function(L, 2);
    Category *category = registry_add(L, &category_kind);
    entry_keep(L, &category->entry, 0, 2);
    memcpy(category->name, name, size);
    keel_list_append(categories_of(L), &category->link);
    return 1;
}

// Pops a line.
static void take_line(lua_State *L, KeelBuffer *lines, Place place)
{
    if (!lua_isstring(L, -1)) {
        raise_error(L, "%s:%d: a debugger category returned a %s; return a list of strings",
                    place.source, place.line, luaL_typename(L, -1));
    }
    keel_buffer_format(lines, "%.*s\n", LINE_SIZE_LIMIT, lua_tostring(L, -1));
    lua_pop(L, 1);
}

static void call_category(lua_State *L, void *context)
{
    const CategoryCall *call = context;
    Place place = call->category->entry.place;
    entry_push(L, &call->category->entry, 0);
    lua_call(L, 0, 1);
    if (lua_istable(L, -1)) {
        for (int i = 1; i <= LINE_LIMIT && lua_geti(L, -1, i) != LUA_TNIL; i++) {
            take_line(L, call->lines, place);
        }
    } else if (!lua_isnil(L, -1)) {
        take_line(L, call->lines, place);
    }
}

static int describe_category(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    KeelHandle id = (KeelHandle)check_integer(L, 1);
    KeelBuffer *lines = push_scratch(L);
    Category *category = registry_find(runtime, id, &category_kind);
    if (category && category->has_failed) {
        return 0;
    }
    if (category &&
        !canvas_run(category->entry.package, call_category, &(CategoryCall){category, lines})) {
        category = registry_find(runtime, id, &category_kind);
        if (category) {
            category->has_failed = true;
        }
        return 0;
    }
    push_buffer_text(L, lines);
    return 1;
}

static int list_categories(lua_State *L)
{
    lua_newtable(L);
    lua_Integer count = 0;
    for (KeelLink *link = categories_of(L)->first; link; link = link->next) {
        const Category *category = KEEL_CONTAINER(link, Category, link);
        lua_newtable(L);
        lua_pushinteger(L, (lua_Integer)category->entry.id);
        lua_setfield(L, -2, "id");
        lua_pushstring(L, category->name);
        lua_setfield(L, -2, "name");
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int count_components(lua_State *L)
{
    const KeelMap *types = &peek_world(L)->component_types;
    lua_newtable(L);
    size_t cursor = 0;
    for (const KeelComponentType *type; (type = keel_map_next(types, &cursor));) {
        lua_Integer count = 0;
        for (const KeelLink *link = type->components.first; link; link = link->next) {
            count++;
        }
        lua_pushinteger(L, count);
        lua_setfield(L, -2, keel_schema_name(type->schema));
    }
    return 1;
}

static int count_assets(lua_State *L)
{
    const KeelAssets *assets = &bundles_of(runtime_of(L))->core.assets;
    lua_pushinteger(L, (lua_Integer)assets->count);
    lua_pushinteger(L, (lua_Integer)assets->bytes);
    return 2;
}

static int get_camera(lua_State *L)
{
    const Canvas *canvas = canvas_of(runtime_of(L));
    lua_pushnumber(L, canvas->camera.x);
    lua_pushnumber(L, canvas->camera.y);
    lua_pushnumber(L, canvas->zoom);
    return 3;
}

// Copies, because making their tables may raise, which must not cross the core's search.
typedef struct ShapeList {
    size_t count;
    KeelCollider items[SHAPE_LIMIT];
} ShapeList;

static void keep_shape(void *context, const KeelCollider *collider)
{
    ShapeList *shapes = context;
    if (shapes->count < SHAPE_LIMIT) {
        shapes->items[shapes->count++] = *collider;
    }
}

static void push_point(lua_State *L, KeelVec2 point)
{
    lua_newtable(L);
    lua_pushnumber(L, point.x);
    lua_setfield(L, -2, "x");
    lua_pushnumber(L, point.y);
    lua_setfield(L, -2, "y");
}

static KeelVec2 check_corner(lua_State *L, int argument)
{
    double limit = KEEL_COORDINATE_LIMIT;
    return (KeelVec2){fmax(-limit, fmin(luaL_checknumber(L, argument), limit)),
                      fmax(-limit, fmin(luaL_checknumber(L, argument + 1), limit))};
}

static int list_shapes(lua_State *L)
{
    KeelVec2 min = check_corner(L, 1);
    KeelVec2 max = check_corner(L, 3);
    ShapeList *shapes = lua_newuserdatauv(L, sizeof *shapes, 0);
    shapes->count = 0;
    keel_colliders_visit(peek_world(L), 0, (KeelVec2[]){min, max}, keep_shape, shapes);
    lua_newtable(L);
    for (size_t i = 0; i < shapes->count; i++) {
        const KeelCollider *collider = &shapes->items[i];
        push_point(L, collider->center);
        push_point(L, collider->shape.half);
        lua_setfield(L, -2, "half");
        lua_pushboolean(L, collider->shape.kind == KEEL_SHAPE_CIRCLE);
        lua_setfield(L, -2, "is_circle");
        lua_pushboolean(L, keel_actor_is_solid(collider->actor));
        lua_setfield(L, -2, "is_solid");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int list_paths(lua_State *L)
{
    const KeelPathLog *log = &runtime_of(L)->world->path_log;
    lua_newtable(L);
    for (size_t i = 0; i < KEEL_LOGGED_PATHS; i++) {
        lua_newtable(L);
        for (size_t corner = 0; corner < log->paths[i].count; corner++) {
            push_point(L, log->paths[i].corners[corner]);
            lua_rawseti(L, -2, (lua_Integer)corner + 1);
        }
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int show(lua_State *L)
{
    screens_show(runtime_of(L), "debugger", lua_toboolean(L, 1));
    return 0;
}

static void prepare_state(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"describe", describe_category},
        {"categories", list_categories},
        {"components", count_components},
        {"assets", count_assets},
        {"camera", get_camera},
        {"shapes", list_shapes},
        {"paths", list_paths},
        {"show", show},
        {NULL, NULL},
    };
    offer_natives(L, "screens.debugger_natives", functions);
}

static bool take_shortcut(Runtime *runtime, const KeelEvent *event)
{
    bool is_toggle = event->type == KEEL_EVENT_KEY && strcmp(event->name, "f3") == 0;
    if (is_toggle && event->is_down && !event->is_repeat) {
        screens_call(runtime, "debugger", "toggle", NULL, NULL);
    }
    return is_toggle;
}

static void create(Runtime *runtime, void *state)
{
    (void)state;
    input_of(runtime)->shortcut = take_shortcut;
}

static int open_debugger(lua_State *L)
{
    static const luaL_Reg functions[] = {{"category", l_debugger_category}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

const Module debugger_module = {
    .name = "debugger",
    .open = open_debugger,
    .state_size = sizeof(Debugger),
    .prepare_state = prepare_state,
    .create = create,
};
