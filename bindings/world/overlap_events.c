// A frame's contacts are all found before any is told of, and are held by id, so a callback may
// change the world in any way.
#include "bindings/world/overlap_events.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/world/component_state.h"
#include "bindings/world/queries.h"
#include "core/collision/colliders.h"
#include "core/collision/overlaps.h"

// The state of overlaps_module.
typedef struct Overlaps {
    KeelContacts contacts;
    KEEL_ARRAY(const KeelComponent *) listeners; // good only while the contacts are being found
    KeelActorIds found;                          // by actor:overlaps
} Overlaps;

/// @class keel.OverlapOptions: keel.ActorFilter
/// @field into? keel.Actor[] a list to refill, so that the query makes no garbage

/// The actors whose shapes overlap its own, oldest first. Touching is not overlapping.
/// @method keel.Actor:overlaps
/// @param options? keel.OverlapOptions
/// @return keel.Actor[] actors, integer count
static int l_actor_overlaps(lua_State *L)
{
    check_actor_id(L, 1);
    lua_settop(L, 2);
    check_options(L, 2, (const char *const[]){"tag", "component", "into", NULL});
    if (!option_push(L, 2, "into", LUA_TTABLE)) {
        lua_newtable(L);
    }
    int list = lua_gettop(L);
    KeelFilter filter = option_filter(L, 2);
    KeelActorIds *found = &((Overlaps *)runtime_state(runtime_of(L), &overlaps_module))->found;
    check_memory(L, keel_actor_overlaps(peek_world(L), check_actor(L, 1), filter, found));
    lua_settop(L, list);
    for (size_t i = 0; i < found->count; i++) {
        push_actor(L, found->items[i]);
        lua_rawseti(L, list, (lua_Integer)i + 1);
    }
    cut_list(L, list, found->count);
    lua_pushinteger(L, (lua_Integer)found->count);
    return 2;
}

const luaL_Reg actor_overlap_methods[] = {{"overlaps", l_actor_overlaps}, {NULL, NULL}};

typedef struct Question {
    const ComponentType *type;
    bool listens;
} Question;

static void ask_for_methods(lua_State *L, void *context)
{
    Question *question = context;
    question->listens = component_push_method(L, &question->type->core, "on_overlap") ||
                        component_push_method(L, &question->type->core, "on_overlap_end");
}

static bool type_listens(const ComponentType *type)
{
    Question question = {.type = type};
    return type->core.components.count > 0 &&
           vm_try(&type->package->vm, ask_for_methods, &question, NULL) && question.listens;
}

static bool can_hear(const Component *component)
{
    return component && component->has_had[STAGE_BEGIN_PLAY] && !component->is_ending &&
           !type_of(component)->is_overlap_stalled;
}

static bool gather_listeners(Runtime *runtime, Overlaps *overlaps, const ComponentType *type)
{
    for (KeelLink *link = type->core.components.first; link; link = link->next) {
        const KeelComponent *component = KEEL_CONTAINER(link, KeelComponent, in_type);
        if (can_hear((const Component *)component) &&
            !keel_array_push(runtime->memory, &overlaps->listeners, component)) {
            return false;
        }
    }
    return true;
}

static bool find_contacts(Runtime *runtime, Overlaps *overlaps)
{
    const Components *components = components_of(runtime);
    overlaps->listeners.count = 0;
    for (size_t i = 0; i < components->types.count; i++) {
        const ComponentType *type = components->types.items[i];
        if (type_listens(type) && !gather_listeners(runtime, overlaps, type)) {
            return false;
        }
    }
    return keel_contacts_update(&overlaps->contacts, &runtime->world->core,
                                overlaps->listeners.items, overlaps->listeners.count);
}

static int push_other(lua_State *L, void *context)
{
    push_actor(L, ((const KeelContact *)context)->other);
    return 1;
}

// A method that never returns would hang the game once for each contact, so its type is silenced.
static void tell(Runtime *runtime, KeelContact *contact, const char *method)
{
    ComponentId id = {contact->actor, contact->component};
    Component *component = (Component *)component_resolve(runtime, id);
    if (!can_hear(component)) {
        return;
    }
    const Package *package = type_of(component)->package;
    if (!component_call(&component->core, method, push_other, contact) && package->vm.was_runaway) {
        component = (Component *)component_resolve(runtime, id);
        if (component) {
            type_of(component)->is_overlap_stalled = true;
        }
    }
}

static bool takes_part(const KeelWorld *world, KeelActorId id)
{
    const KeelActor *actor = keel_world_actor(world, id);
    return actor && keel_actor_collides(world, actor);
}

static void step(Runtime *runtime, void *state)
{
    const KeelWorld *world = &runtime->world->core;
    KeelContacts *contacts = &((Overlaps *)state)->contacts;
    bool has_had_shapes = world->space.sizes.footprints.count > 0;
    if (!has_had_shapes || runtime->clock.step <= 0 || !find_contacts(runtime, state)) {
        return;
    }
    for (size_t i = 0; i < contacts->ended.count; i++) {
        tell(runtime, &contacts->ended.items[i], "on_overlap_end");
    }
    for (size_t i = 0; i < contacts->current.count; i++) {
        KeelContact *contact = &contacts->current.items[i];
        if (!contact->has_begun && takes_part(world, contact->actor) &&
            takes_part(world, contact->other)) {
            contact->has_begun = true;
            tell(runtime, contact, "on_overlap");
        }
    }
}

static void destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    Overlaps *overlaps = state;
    keel_contacts_free(&overlaps->contacts);
    keel_array_free(&overlaps->listeners);
    keel_array_free(&overlaps->found);
}

const Module overlaps_module = {
    .state_size = sizeof(Overlaps),
    .step[PHASE_OVERLAPS] = step,
    .destroy = destroy,
};
