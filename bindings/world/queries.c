#include "bindings/world/queries.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "core/collision/ray.h"
#include "core/grid/grid.h"
#include "core/space/query.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"

#include <math.h>
#include <stdlib.h>

/// @class keel.NearestOptions
/// @field tag? string only actors with this tag, or one below it
/// @field component? keel.ComponentType|string only actors with this component, or one derived from it
/// @field exclude? keel.Actor|keel.Actor[] actors to leave out
/// @field max_distance? number only actors this near to the centre

/// @class keel.CountOptions: keel.NearestOptions
/// @field max? integer stop at this many

/// @class keel.QueryOptions: keel.CountOptions
/// @field sorted? boolean nearest to the centre first; `max` then keeps the nearest
/// @field into? keel.Actor[] a list to refill, so that the query makes no garbage

// In the order of the names, of which each kind of query takes the first few.
typedef enum Option { TAG, COMPONENT, EXCLUDE, MAX_DISTANCE, MAX, SORTED, INTO } Option;

#define SHARED_OPTIONS "tag", "component", "exclude", "max_distance"
static const char *const RAY_OPTIONS[] = {"tag", "component", "exclude", NULL};
static const char *const NEAREST_OPTIONS[] = {SHARED_OPTIONS, NULL};
static const char *const COUNT_OPTIONS[] = {SHARED_OPTIONS, "max", NULL};
static const char *const LIST_OPTIONS[] = {SHARED_OPTIONS, "max", "sorted", "into", NULL};

typedef struct Request {
    const KeelWorld *world;
    QueryWorkspace *workspace;
    KeelQuery query;
    KeelFilter filter;
    KeelActorId origin; // the actor that stands for the centre, if one does
    int into;           // where that list is on the stack, or 0
} Request;

// Member by member, since gcc clears a struct of this size with a slow instruction.
static void begin_request(lua_State *L, Request *request)
{
    World *world = runtime_of(L)->world;
    world->queries.excluded.count = 0;
    request->world = &world->core;
    request->workspace = &world->queries;
    request->query = (KeelQuery){.max = SIZE_MAX};
    request->filter = (KeelFilter){0};
    request->origin = 0;
    request->into = 0;
}

// `x, y` or an actor, from the first argument on. Returns the argument that follows.
static int read_center(lua_State *L, Request *request)
{
    KeelVec2 *center = &request->query.area.center;
    if (to_actor_id(L, 1) == 0) {
        center->x = check_coordinate(L, 1);
        center->y = check_coordinate(L, 2);
        return 3;
    }
    const KeelActor *actor = check_actor(L, 1);
    KeelVec3 position = keel_actor_position(request->world, actor);
    *center = (KeelVec2){position.x, position.y};
    request->origin = actor->id;
    return 2;
}

static int compare_ids(const void *first, const void *second)
{
    KeelActorId a = *(const KeelActorId *)first;
    KeelActorId b = *(const KeelActorId *)second;
    return (a > b) - (a < b);
}

// The option's value is on top.
static void read_exclude(lua_State *L, int argument, const Request *request)
{
    const KeelWorld *world = request->world;
    KeelActorIds *excluded = &request->workspace->excluded;
    KeelActorId id = to_actor_id(L, -1);
    if (id != 0) {
        if (!keel_world_actor(world, id)) {
            raise_argument(L, argument, "option 'exclude': %s was destroyed",
                           keel_actor_label(world, id).text);
        }
        check_memory(L, keel_array_push(world->memory, excluded, id));
        return;
    }
    if (!lua_istable(L, -1)) {
        raise_argument(L, argument, "option 'exclude': actor or list of actors expected, got %s",
                       luaL_typename(L, -1));
    }
    lua_Integer count = (lua_Integer)lua_rawlen(L, -1);
    for (lua_Integer item = 1; item <= count; item++) {
        id = check_listed_actor(L, -1, item, argument, "exclude");
        check_memory(L, keel_array_push(world->memory, excluded, id));
    }
    if (count > 1) {
        qsort(excluded->items, excluded->count, sizeof id, compare_ids);
    }
}

static void read_max_distance(lua_State *L, int argument, KeelArea *area)
{
    double distance = option_number(L, argument, "max_distance", 0);
    if (distance < 0) {
        raise_argument(L, argument, "option 'max_distance' may not be negative, got %g", distance);
    }
    area->reach = fmin(area->reach, keel_reach_of(distance));
}

static size_t read_max(lua_State *L, int argument)
{
    int64_t max = option_integer(L, argument, "max", 0);
    if (max < 0) {
        raise_argument(L, argument, "option 'max' may not be negative, got %lld", (long long)max);
    }
    return (size_t)max;
}

// A bit for each option that is still to be read. Looking up all the others would cost as much as
// the search itself. A list in `into`, the one that hot loops give, is taken on the way.
static unsigned options_given(lua_State *L, int argument, const char *const *names, int *into)
{
    unsigned given = 0;
    luaL_checktype(L, argument, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, argument);) {
        const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
        int option = 0;
        while (names[option] && (names[option][0] != key[0] || strcmp(names[option], key) != 0)) {
            option++;
        }
        if (!names[option]) {
            check_options(L, argument, names); // raises
        }
        if (option == INTO && lua_istable(L, -1)) {
            *into = lua_gettop(L);
            lua_pushvalue(L, -2);
        } else {
            given |= 1U << option;
            lua_pop(L, 1);
        }
    }
    return given;
}

static void read_options(lua_State *L, int argument, const char *const *names, Request *request)
{
    unsigned given =
        lua_isnoneornil(L, argument) ? 0 : options_given(L, argument, names, &request->into);
    if (given & 1U << EXCLUDE) {
        option_push(L, argument, "exclude", LUA_TNONE);
        read_exclude(L, argument, request);
    }
    if (given & 1U << MAX_DISTANCE) {
        read_max_distance(L, argument, &request->query.area);
    }
    if (given & 1U << MAX) {
        request->query.max = read_max(L, argument);
    }
    if (given & 1U << SORTED) {
        request->query.is_sorted = option_boolean(L, argument, "sorted", false);
    }
    if (given & 1U << INTO) {
        option_push(L, argument, "into", LUA_TTABLE); // raises
    }
    if (given & (1U << TAG | 1U << COMPONENT)) {
        request->filter = option_filter(L, argument);
    }
}

static bool admits(void *context, KeelActorId id)
{
    const Request *request = context;
    const KeelActorIds *excluded = &request->workspace->excluded;
    bool is_excluded = excluded->count > 0 &&
                       bsearch(&id, excluded->items, excluded->count, sizeof id, compare_ids);
    if (is_excluded || id == request->origin) {
        return false;
    }
    return keel_filter_is_empty(request->filter) ||
           keel_filter_admits(request->filter, keel_world_actor(request->world, id));
}

static const KeelQuery *query_of(Request *request)
{
    KeelQuery *query = &request->query;
    if (request->origin != 0 || request->workspace->excluded.count > 0 ||
        !keel_filter_is_empty(request->filter)) {
        query->admits = admits;
        query->context = request;
    }
    if (request->filter.wants_tag && !request->filter.tag) {
        query->max = 0; // nobody has the tag
    }
    return query;
}

static const KeelHits *find(lua_State *L, Request *request)
{
    KeelHits *hits = &request->workspace->hits;
    check_memory(L, keel_point_index_find(&request->world->space.index, query_of(request), hits));
    return hits;
}

// A loop mostly refills one list, and knowing its length spares a search for its end.
static void cut_refilled_list(lua_State *L, int list, QueryWorkspace *workspace)
{
    size_t count = workspace->hits.count;
    size_t end = workspace->last_length > count ? workspace->last_length : count;
    const void *address = lua_topointer(L, list);
    bool is_known = address == workspace->last_list;
    if (is_known) {
        is_known = lua_rawgeti(L, list, (lua_Integer)end + 1) == LUA_TNIL;
        lua_pop(L, 1);
    }
    workspace->last_list = address;
    workspace->last_length = count;
    if (!is_known) {
        cut_list(L, list, count);
        return;
    }
    for (; end > count; end--) {
        lua_pushnil(L);
        lua_rawseti(L, list, (lua_Integer)end);
    }
}

// Reads the options at `argument`, and pushes the list and its length.
static int push_found(lua_State *L, int argument, Request *request)
{
    read_options(L, argument, LIST_OPTIONS, request);
    const KeelHits *hits = find(L, request);
    if (request->into == 0) {
        lua_createtable(L, (int)hits->count, 0);
    } else {
        lua_settop(L, request->into);
    }
    int list = lua_gettop(L);
    StoreItem store = raw_store_for(L, list);
    for (size_t i = 0; i < hits->count; i++) {
        push_actor(L, hits->items[i].actor);
        store(L, list, (lua_Integer)i + 1);
    }
    if (request->into != 0) {
        cut_refilled_list(L, list, request->workspace);
    }
    request->workspace->first_hit = hits->count > 1 ? hits->items[0].actor : 0;
    lua_pushinteger(L, (lua_Integer)hits->count);
    return 2;
}

// Returns the argument that follows the radius.
static int read_circle(lua_State *L, Request *request)
{
    int argument = read_center(L, request);
    request->query.area.reach = keel_reach_of(check_non_negative(L, argument));
    return argument + 1;
}

/// The actors within a radius on X and Y, edge included. An actor may stand for `x, y`, and is then
/// left out.
/// @function world.in_radius
/// @param x number
/// @param y number
/// @param radius number
/// @param options? keel.QueryOptions
/// @return keel.Actor[] actors, integer count
/// @overload fun(actor: keel.Actor, radius: number, options?: keel.QueryOptions): keel.Actor[], integer
static int l_world_in_radius(lua_State *L)
{
    Request request;
    begin_request(L, &request);
    return push_found(L, read_circle(L, &request), &request);
}

/// The actors in the box between two opposite corners, edges included.
/// @function world.in_box
/// @param x1 number
/// @param y1 number
/// @param x2 number
/// @param y2 number
/// @param options? keel.QueryOptions
/// @return keel.Actor[] actors, integer count
static int l_world_in_box(lua_State *L)
{
    Request request;
    begin_request(L, &request);
    KeelVec2 a = check_vec2(L, 1);
    KeelVec2 b = check_vec2(L, 3);
    request.query.area = keel_area_box((KeelVec2){fmin(a.x, b.x), fmin(a.y, b.y)},
                                       (KeelVec2){fmax(a.x, b.x), fmax(a.y, b.y)});
    return push_found(L, 5, &request);
}

/// The actors that `grid.cell` puts in a cell, which owns only its lower edges.
/// @function world.in_cell
/// @param cx integer
/// @param cy integer
/// @param size number side of a cell, above 0
/// @param options? keel.QueryOptions
/// @return keel.Actor[] actors, integer count
static int l_world_in_cell(lua_State *L)
{
    Request request;
    begin_request(L, &request);
    KeelCell cell = {.x = check_integer(L, 1)};
    cell.y = check_integer(L, 2);
    double size = check_positive(L, 3);
    KeelVec2 beyond = keel_grid_cell_max(cell, size);
    KeelArea *area = &request.query.area;
    *area = keel_area_box(keel_grid_cell_min(cell, size), beyond);
    area->max = (KeelVec2){nextafter(beyond.x, -INFINITY), nextafter(beyond.y, -INFINITY)};
    return push_found(L, 4, &request);
}

/// How many actors `world.in_radius` would find.
/// @function world.count_in_radius
/// @param x number
/// @param y number
/// @param radius number
/// @param options? keel.CountOptions
/// @return integer count
/// @overload fun(actor: keel.Actor, radius: number, options?: keel.CountOptions): integer
static int l_world_count_in_radius(lua_State *L)
{
    Request request;
    begin_request(L, &request);
    read_options(L, read_circle(L, &request), COUNT_OPTIONS, &request);
    size_t count = keel_point_index_count(&request.world->space.index, query_of(&request));
    lua_pushinteger(L, (lua_Integer)count);
    return 1;
}

/// The nearest actor on X and Y and its distance, or nil. An actor may stand for `x, y`, and is
/// then left out.
/// @function world.nearest
/// @param x number
/// @param y number
/// @param options? keel.NearestOptions
/// @return keel.Actor? actor, number? distance
/// @overload fun(actor: keel.Actor, options?: keel.NearestOptions): keel.Actor?, number?
static int l_world_nearest(lua_State *L)
{
    Request request;
    begin_request(L, &request);
    request.query = (KeelQuery){.area.reach = INFINITY, .max = 1, .is_sorted = true};
    read_options(L, read_center(L, &request), NEAREST_OPTIONS, &request);
    const KeelHits *hits = find(L, &request);
    if (hits->count == 0) {
        lua_pushnil(L);
        return 1;
    }
    push_actor(L, hits->items[0].actor);
    lua_pushnumber(L, sqrt(hits->items[0].distance_squared));
    return 2;
}

__attribute__((noinline)) static void read_ray_options(lua_State *L, Request *request, KeelRay *ray)
{
    begin_request(L, request);
    read_options(L, 5, RAY_OPTIONS, request);
    ray->hits_any_shape = !keel_filter_is_empty(request->filter);
    ray->admits = admits;
    ray->context = request;
}

/// @class keel.RayOptions
/// @field tag? string only actors with this tag, or one below it, whether solid or not
/// @field component? keel.ComponentType|string only actors with this component, whether solid or not
/// @field exclude? keel.Actor|keel.Actor[] actors to leave out

/// Where a segment first hits a solid tile or a solid shape, and the actor unless it is a tile, or
/// nil. A shape that it starts inside is not hit, while a start in a solid tile hits at once.
/// @function world.raycast
/// @param x1 number
/// @param y1 number
/// @param x2 number
/// @param y2 number
/// @param options? keel.RayOptions
/// @return number? x, number? y, keel.Actor? actor
__attribute__((flatten)) static int l_world_raycast(lua_State *L)
{
    const KeelWorld *world = peek_world(L);
    double x1 = check_coordinate(L, 1);
    double y1 = check_coordinate(L, 2);
    double x2 = check_coordinate(L, 3);
    double y2 = check_coordinate(L, 4);
    bool has_options = lua_gettop(L) > 4 && !lua_isnil(L, 5);
    // Filled after the last call, since reading a pair that was stored in halves stalls.
    KeelRay ray = {.from = {x1, y1}, .to = {x2, y2}};
    Request request;
    if (has_options) {
        read_ray_options(L, &request, &ray);
    }
    KeelRayHit hit;
    if (!keel_world_raycast(world, &ray, &hit)) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushnumber(L, hit.point.x);
    lua_pushnumber(L, hit.point.y);
    push_actor(L, hit.actor);
    return 3;
}

const luaL_Reg query_functions[] = {
    {"in_radius", l_world_in_radius},
    {"in_box", l_world_in_box},
    {"in_cell", l_world_in_cell},
    {"count_in_radius", l_world_count_in_radius},
    {"nearest", l_world_nearest},
    {"raycast", l_world_raycast},
    {NULL, NULL},
};
