#include "bindings/net/interest_scripts.h"

#include "bindings/runtime/package.h"
#include "bindings/world/actors.h"
#include "bindings/world/component_access.h"

#include <lauxlib.h>

static void look_for_priority(lua_State *L, void *context)
{
    TypeAnswer *answer = context;
    answer->has_priority = component_push_method(L, answer->type, "net_priority");
}

static bool type_has_priority(Runtime *runtime, TypeAnswers *known, const KeelComponentType *type)
{
    for (size_t i = 0; i < known->count; i++) {
        if (known->items[i].type == type) {
            return known->items[i].has_priority;
        }
    }
    TypeAnswer answer = {.type = type};
    vm_call(&component_type_package(type)->vm, look_for_priority, &answer);
    (void)keel_array_push(runtime->memory, known, answer); // or else it is looked up again
    return answer.has_priority;
}

bool actor_has_own_priority(Runtime *runtime, TypeAnswers *known, const KeelActor *actor)
{
    for (const KeelComponent *part = actor->components; part; part = part->next) {
        if (type_has_priority(runtime, known, part->type)) {
            return true;
        }
    }
    return false;
}

// One question to each component of an actor.
typedef struct Poll {
    KeelComponent *component;
    KeelReference player;
    bool has_answer;
    double priority;
    bool is_dormant;
} Poll;

// Leaves the result on the stack. False if the component has no such method.
static bool call_with_player(lua_State *L, const Poll *poll, const char *name)
{
    if (!component_push_method(L, poll->component->type, name)) {
        return false;
    }
    component_push_self(L, poll->component);
    push_reference(L, poll->player);
    lua_call(L, 2, 1);
    return true;
}

static void poll_priority(lua_State *L, void *context)
{
    Poll *poll = context;
    const char *type = lua_pushstring(L, keel_schema_name(poll->component->type->schema));
    if (!call_with_player(L, poll, "net_priority") || lua_isnil(L, -1)) {
        return;
    }
    if (lua_type(L, -1) != LUA_TNUMBER) {
        luaL_error(L, "net_priority of %s must return a number or nil, not a %s", type,
                   luaL_typename(L, -1));
    }
    double priority = lua_tonumber(L, -1);
    poll->priority = poll->has_answer ? fmax(poll->priority, priority) : priority;
    poll->has_answer = true;
}

static void poll_dormant(lua_State *L, void *context)
{
    Poll *poll = context;
    if (call_with_player(L, poll, "net_dormant")) {
        poll->is_dormant = (!poll->has_answer || poll->is_dormant) && lua_toboolean(L, -1);
        poll->has_answer = true;
    }
}

// Components are in the order of their ids, which finds the next whatever a script has removed.
static KeelComponent *component_after(const Runtime *runtime, KeelActorId id, KeelHandle last)
{
    const KeelActor *actor = keel_world_actor(&runtime->world->core, id);
    KeelComponent *component = actor ? actor->components : NULL;
    while (component && component->id <= last) {
        component = component->next;
    }
    return component;
}

static void poll_each(Runtime *runtime, KeelActorId actor, VmBody ask, Poll *poll)
{
    for (KeelHandle last = 0; (poll->component = component_after(runtime, actor, last));) {
        last = poll->component->id;
        vm_call(&component_type_package(poll->component->type)->vm, ask, poll);
    }
}

double ask_net_priority(Runtime *runtime, KeelActorId actor, KeelReference player, double otherwise)
{
    Poll poll = {.player = player, .priority = otherwise};
    poll_each(runtime, actor, poll_priority, &poll);
    return poll.priority;
}

bool ask_net_dormant(Runtime *runtime, KeelActorId actor, KeelReference player)
{
    Poll poll = {.player = player};
    poll_each(runtime, actor, poll_dormant, &poll);
    return poll.is_dormant;
}
