// Any call into Lua may add or remove any component, so each is found afresh after one.
#include "bindings/world/component_state.h"
#include "bindings/world/foreign_component.h"
#include "core/net/actor_state.h"

static const char *const STAGE_METHODS[] = {
    [STAGE_INIT] = "init",
    [STAGE_POST_LOAD] = "post_load",
    [STAGE_BEGIN_PLAY] = "begin_play",
};

typedef struct MethodCall {
    KeelComponent *component;
    const char *name;
    PushArguments push;
    void *context;
} MethodCall;

static Component *first_of(const Runtime *runtime, KeelActorId id)
{
    const KeelActor *actor = keel_world_actor(&runtime->world->core, id);
    return actor ? (Component *)actor->components : NULL;
}

static Component *next_of(const Component *component)
{
    return (Component *)component->core.next;
}

static Component *resolve(const Runtime *runtime, ComponentId id)
{
    Component *component = first_of(runtime, id.actor);
    while (component && component->core.id != id.component) {
        component = next_of(component);
    }
    return component;
}

KeelComponent *component_resolve(const Runtime *runtime, ComponentId id)
{
    return (KeelComponent *)resolve(runtime, id);
}

void push_component(lua_State *L, KeelComponent *component)
{
    if (&component_type_package(component->type)->vm == vm_of(L)) {
        component_push_self(L, component);
    } else {
        push_foreign_component(L, component);
    }
}

KeelComponent *to_component(lua_State *L, int index)
{
    KeelComponent *component =
        lua_istable(L, index) ? component_of_self(L, index) : to_foreign_component(L, index);
    return component && !((Component *)component)->has_ended ? component : NULL;
}

static void call_method(lua_State *L, void *context)
{
    const MethodCall *call = context;
    if (!component_push_method(L, call->component->type, call->name)) {
        return;
    }
    component_push_self(L, call->component);
    int count = call->push ? call->push(L, call->context) : 0;
    // Whatever `push` left below its results stays out of the way.
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    lua_rotate(L, -count - 2, 2);
    lua_call(L, count + 1, 0);
}

bool component_call(KeelComponent *component, const char *name, PushArguments push, void *context)
{
    MethodCall call = {component, name, push, context};
    return vm_call(&component_type_package(component->type)->vm, call_method, &call);
}

static void warn_of_misnamed_tick(lua_State *L, void *context)
{
    static const char *const meant[][2] = {
        {"update", "tick"}, {"on_tick", "tick"}, {"start", "begin_play"}};
    const ComponentType *type = context;
    if (component_push_bare_method(L, &type->core, "tick")) {
        return;
    }
    for (size_t i = 0; i < KEEL_COUNT(meant); i++) {
        lua_Debug method;
        if (component_push_bare_method(L, &type->core, meant[i][0]) &&
            lua_getinfo(L, ">S", &method)) {
            vm_log(vm_of(L), KEEL_LOG_WARNING,
                   "%s:%d: Keel never calls the method '%s' of %s; did you mean '%s'?",
                   method.short_src, method.linedefined, meant[i][0], type_name(type), meant[i][1]);
        }
    }
}

void type_inspect(ComponentType *type)
{
    if (!type->is_inspected) {
        type->is_inspected = true;
        vm_call(&type->package->vm, warn_of_misnamed_tick, type);
    }
}

static bool is_due(const Component *component, ComponentStage stage)
{
    uint32_t flags = component->core.actor->flags;
    if (component->has_had[stage] || component->is_ending || (flags & KEEL_ACTOR_ENDING)) {
        return false;
    }
    if (stage == STAGE_INIT) {
        return true;
    }
    bool may_begin = component->is_initialised && !component->has_had[STAGE_BEGIN_PLAY];
    return may_begin && (stage == STAGE_POST_LOAD || !(flags & KEEL_ACTOR_INACTIVE));
}

static void reach(Runtime *runtime, Component *component, ComponentStage stage)
{
    ComponentId id = component_id(&component->core);
    component->has_had[stage] = true;
    if (stage == STAGE_INIT &&
        !keel_component_keep_given(&runtime->world->core, &component->core)) {
        runtime_log(runtime, KEEL_LOG_ERROR, "not enough memory to tell clients of a %s",
                    type_name(type_of(component)));
    }
    type_inspect(type_of(component));
    ticks_update(component);
    component_call(&component->core, STAGE_METHODS[stage], NULL, NULL);
    component = resolve(runtime, id);
    if (component) {
        component->is_initialised = true;
    }
}

void components_reach(Runtime *runtime, KeelActorId id, ComponentStage stage)
{
    for (Component *component = first_of(runtime, id); component;) {
        if (is_due(component, stage)) {
            reach(runtime, component, stage);
            component = first_of(runtime, id);
        } else {
            ticks_update(component);
            component = next_of(component);
        }
    }
}

void component_start(Runtime *runtime, ComponentId id)
{
    Component *component = resolve(runtime, id);
    component->has_had[STAGE_POST_LOAD] = true; // it is from no save, even if its actor is
    reach(runtime, component, STAGE_INIT);
    component = resolve(runtime, id);
    // One that is added in the middle of a spawn begins play with the rest of that.
    if (component && (component->core.actor->flags & (KEEL_ACTOR_ANNOUNCED | KEEL_ACTOR_STATE)) &&
        is_due(component, STAGE_BEGIN_PLAY)) {
        reach(runtime, component, STAGE_BEGIN_PLAY);
    }
}

static int push_reason(lua_State *L, void *context)
{
    lua_pushstring(L, end_reason_name(*(const EndReason *)context));
    return 1;
}

// Gives the component, or NULL if a script has made it go meanwhile.
static Component *release_dependants(const Runtime *runtime, ComponentId id)
{
    Component *component = NULL;
    while ((component = resolve(runtime, id))) {
        component->has_ended = true;
        if (!component->core.dependants.last) {
            break;
        }
        registry_release(KEEL_CONTAINER(component->core.dependants.last, Entry, in_owner));
    }
    return component;
}

// Likewise.
static Component *end(const Runtime *runtime, Component *component, EndReason reason)
{
    ComponentId id = component_id(&component->core);
    bool is_playing = component->has_had[STAGE_BEGIN_PLAY] && !component->is_ending;
    component->is_ending = true;
    ticks_stop(component);
    if (is_playing) {
        component_call(&component->core, "end_play", push_reason, &reason);
    }
    return release_dependants(runtime, id);
}

void component_remove(Runtime *runtime, KeelComponent *component, EndReason reason)
{
    Component *own = (Component *)component;
    if (!own->is_ending && end(runtime, own, reason)) {
        keel_component_remove(&runtime->world->core, component);
    }
}

static Component *newest_not_ended(const Runtime *runtime, KeelActorId id)
{
    Component *newest = NULL;
    for (Component *each = first_of(runtime, id); each; each = next_of(each)) {
        newest = each->has_ended ? newest : each;
    }
    return newest;
}

// Each `self` works until the core frees its component, so a parent's end_play can still read it.
void components_end(Runtime *runtime, KeelActorId id, EndReason reason)
{
    for (Component *component; (component = newest_not_ended(runtime, id));) {
        end(runtime, component, reason);
    }
}

void components_abandon(ComponentType *type)
{
    Runtime *runtime = type->package->runtime;
    const TypeWatch *watch = components_of(runtime)->watch;
    while (type->core.components.last) {
        KeelComponent *component =
            KEEL_CONTAINER(type->core.components.last, KeelComponent, in_type);
        bool was_ending = ((Component *)component)->is_ending;
        if (!end(runtime, (Component *)component, END_REMOVED)) {
            continue;
        }
        if (watch && watch->keep && !was_ending && !runtime->is_ended) {
            watch->keep(runtime, component);
        }
        keel_component_remove(&runtime->world->core, component);
    }
}
