// Components draw by layer, then by the order of their types, then in the order they were added.
#include "bindings/screens/canvas.h"
#include "bindings/world/component_state.h"

#include <stdlib.h>

enum {
    UNDRAWN = KEEL_ACTOR_INACTIVE | KEEL_ACTOR_ENDING | KEEL_ACTOR_SET_ASIDE | KEEL_ACTOR_ABSENT,
};

typedef struct Turn {
    double layer;
    size_t order;
    ComponentId id;
} Turn;

typedef KEEL_ARRAY(Turn) Turns;

typedef struct Question {
    const ComponentType *type;
    bool draws;
} Question;

static void ask_for_method(lua_State *L, void *context)
{
    Question *question = context;
    question->draws = component_push_method(L, &question->type->core, "draw");
}

static bool type_draws(const ComponentType *type)
{
    Question question = {.type = type};
    return type->core.components.count > 0 &&
           vm_call(&type->package->vm, ask_for_method, &question) && question.draws;
}

static bool is_shown(const Component *component)
{
    const KeelActor *actor = component->core.actor;
    while (!(actor->flags & KEEL_ACTOR_HIDDEN) && actor->extras && actor->extras->parent) {
        actor = actor->extras->parent;
    }
    if (actor->flags & KEEL_ACTOR_HIDDEN) {
        return false;
    }
    return !(component->core.actor->flags & UNDRAWN) && component->is_initialised &&
           !component->is_ending && !type_of(component)->is_draw_stalled;
}

static void gather(Runtime *runtime, const ComponentType *type, Turns *turns)
{
    for (KeelLink *link = type->core.components.first; link; link = link->next) {
        const KeelComponent *component = KEEL_CONTAINER(link, KeelComponent, in_type);
        Turn turn = {type->layer, turns->count, component_id(component)};
        if (!keel_array_push(runtime->memory, turns, turn)) {
            return;
        }
    }
}

static int compare_turns(const void *first, const void *second)
{
    const Turn *a = first;
    const Turn *b = second;
    if (a->layer != b->layer) {
        return a->layer < b->layer ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

static void take_turn(Runtime *runtime, Canvas *canvas, ComponentId id)
{
    KeelComponent *component = component_resolve(runtime, id);
    if (!component || !is_shown((Component *)component)) {
        return;
    }
    const Package *package = component_type_package(component->type);
    if (!canvas_draw_component(canvas, component) && package->vm.was_runaway) {
        component = component_resolve(runtime, id);
        if (component) {
            type_of((Component *)component)->is_draw_stalled = true;
        }
    }
}

void components_draw(Runtime *runtime)
{
    const Components *components = components_of(runtime);
    Turns turns = {0};
    for (size_t i = 0; i < components->types.count; i++) {
        if (type_draws(components->types.items[i])) {
            gather(runtime, components->types.items[i], &turns);
        }
    }
    if (turns.count > 1) {
        qsort(turns.items, turns.count, sizeof *turns.items, compare_turns);
    }
    Canvas *canvas = canvas_of(runtime);
    for (size_t i = 0; i < turns.count; i++) {
        take_turn(runtime, canvas, turns.items[i].id);
    }
    keel_array_free(&turns);
}
