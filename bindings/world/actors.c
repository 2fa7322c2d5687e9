#include "bindings/world/actors.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/world/component_life.h"
#include "core/base/tags.h"
#include "core/world/names.h"

#include <math.h>

void prefetch_hits(World *world)
{
    const KeelHits *hits = &world->queries.hits;
    world->queries.first_hit = 0;
    for (size_t i = 0; i < hits->count; i++) {
        __builtin_prefetch(
            &world->core.space.bodies.items[keel_reference_slot(hits->items[i].actor)]);
    }
}

KeelActorId check_actor_id(lua_State *L, int argument)
{
    KeelActorId id = to_actor_id(L, argument);
    if (id == 0) {
        bool is_component = lua_istable(L, argument) && to_component(L, argument);
        raise_argument(L, argument, "actor expected, got %s",
                       is_component ? "a component; use its .actor" : luaL_typename(L, argument));
    }
    expect_hits(L, id);
    return id;
}

_Noreturn static void raise_destroyed(lua_State *L, int argument, KeelActorId id)
{
    KeelError error;
    keel_error_set(&error, "%s has been destroyed; ask :is_valid() if it may be",
                   keel_actor_label(peek_world(L), id).text);
    // Of a method's first argument, Lua may say no more than "bad self".
    if (argument == 1) {
        raise_error(L, "%s", error.message);
    }
    raise_argument(L, argument, "%s", error.message);
}

KeelActor *check_actor(lua_State *L, int argument)
{
    KeelActorId id = check_actor_id(L, argument);
    KeelActor *actor = keel_world_actor(peek_world(L), id);
    if (!actor) {
        raise_destroyed(L, argument, id);
    }
    return actor;
}

KeelActor *check_valid_actor(lua_State *L, int argument)
{
    KeelActor *actor = check_actor(L, argument);
    if (actor->flags & KEEL_ACTOR_ENDING) {
        raise_destroyed(L, argument, actor->id);
    }
    return actor;
}

bool actor_is_valid(const KeelWorld *world, KeelActorId id)
{
    const KeelActor *actor = keel_world_actor(world, id);
    return actor && !(actor->flags & KEEL_ACTOR_ENDING);
}

void raise_bad_coordinate(lua_State *L, int argument)
{
    raise_argument(L, argument, "%g is beyond the limit of %g", check_number(L, argument),
                   KEEL_COORDINATE_LIMIT);
}

KeelVec3 check_vec3(lua_State *L, int argument, double absent_z)
{
    double x = check_coordinate(L, argument);
    double y = check_coordinate(L, argument + 1);
    bool has_z = !lua_isnoneornil(L, argument + 2);
    return (KeelVec3){x, y, has_z ? check_coordinate(L, argument + 2) : absent_z};
}

int push_vec3(lua_State *L, KeelVec3 vector)
{
    lua_pushnumber(L, vector.x);
    lua_pushnumber(L, vector.y);
    lua_pushnumber(L, vector.z);
    return 3;
}

KeelFilter option_filter(lua_State *L, int argument)
{
    argument = lua_absindex(L, argument);
    const char *tag = option_text(L, argument, "tag", NULL);
    KeelError error;
    if (tag && keel_tag_check(tag, strlen(tag), &error) != KEEL_OK) {
        raise_argument(L, argument, "option 'tag': %s", error.message);
    }
    KeelFilter filter = {.wants_tag = tag != NULL};
    filter.component = option_component_type(L, argument, "component");
    filter.tag = tag ? keel_world_tag(peek_world(L), tag) : NULL;
    return filter;
}

void refuse_replica(lua_State *L, const KeelActor *actor, const char *verb)
{
    if (keel_actor_is_replica(actor)) {
        raise_error(L, "cannot %s %s on a client, because it is replicated; do so on the server",
                    verb, keel_actor_label(peek_world(L), actor->id).text);
    }
}
