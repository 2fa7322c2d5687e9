// Ticks, type by type. Those of every frame sit in a Lua list that ticks.lua walks. Leaving it only
// empties a seat, and joining waits for the next frame, so the list may change during the walk.
#include "bindings/runtime/scripts.h"
#include "bindings/runtime/tracing.h"
#include "bindings/world/component_state.h"
#include "core/world/names.h"

// Its address is the registry's key of the function in ticks.lua.
static const char LOOP = 0;

// One type's ticks in one frame.
typedef struct Turn {
    Runtime *runtime;
    Components *components;
    Vm *vm;
    uint32_t first; // the seat to go on from
    bool has_tick;
    bool is_walking;
    int runaways;
} Turn;

static Component *component_at(KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, Component, in_ticks) : NULL;
}

void ticks_stop(Component *component)
{
    const ComponentType *type = type_of(component);
    keel_list_remove(&component->in_ticks);
    if (component->seat != 0) {
        lua_State *spare = type->package->vm.spare;
        lua_rawgeti(spare, LUA_REGISTRYINDEX, type->ticks.selves);
        lua_pushboolean(spare, false);
        lua_rawseti(spare, -2, component->seat); // the key is there, so this does not allocate
        lua_pop(spare, 1);
        component->seat = 0;
    }
}

void ticks_update(Component *component)
{
    ComponentType *type = type_of(component);
    const Runtime *runtime = type->package->runtime;
    bool is_playing = component->has_had[STAGE_BEGIN_PLAY] && !component->is_ending &&
                      !(component->core.actor->flags & KEEL_ACTOR_INACTIVE);
    bool is_its_place = keel_ticks_on(type->core.tick_on, components_of(runtime)->machine,
                                      keel_actor_is_replica(component->core.actor));
    if (!is_playing || !is_its_place || component->is_tick_off || component->is_stalled) {
        ticks_stop(component);
    } else if (!component->in_ticks.list) {
        component->joined_round = components_of(runtime)->round;
        component->ticked_at = runtime->clock.now[KEEL_GAME];
        component->due_at = component->ticked_at + component->interval;
        keel_list_append(component->interval > 0 ? &type->ticks.timed : &type->ticks.joining,
                         &component->in_ticks);
    }
}

void components_set_machine(Runtime *runtime, KeelMachine machine)
{
    Components *components = components_of(runtime);
    components->machine = machine;
    for (size_t i = 0; i < components->types.count; i++) {
        const KeelList *all = &components->types.items[i]->core.components;
        for (KeelLink *link = all->first; link; link = link->next) {
            ticks_update(KEEL_CONTAINER(link, Component, core.in_type));
        }
    }
}

void ticks_set_interval(Component *component, KeelTicks interval)
{
    if (interval == component->interval) {
        return;
    }
    if (interval == 0 || component->interval == 0) {
        ticks_stop(component);
    }
    component->interval = interval;
    component->due_at = component->ticked_at + interval;
}

static void take_seat(lua_State *L, int selves, TickBatch *batch, Component *component)
{
    component_push_self(L, &component->core);
    lua_rawseti(L, selves, batch->last_seat + 1);
    component->seat = ++batch->last_seat;
}

// No key is new, so this cannot fail half way.
static void close_gaps(lua_State *L, int selves, TickBatch *batch)
{
    uint32_t old_last = batch->last_seat;
    batch->last_seat = 0;
    for (KeelLink *link = batch->seated.first; link; link = link->next) {
        take_seat(L, selves, batch, component_at(link));
    }
    for (uint32_t seat = old_last; seat > batch->last_seat; seat--) {
        lua_pushnil(L);
        lua_rawseti(L, selves, seat);
    }
}

static void push_selves(lua_State *L, TickBatch *batch, uint64_t round)
{
    if (batch->selves == 0) {
        lua_newtable(L);
        batch->selves = luaL_ref(L, LUA_REGISTRYINDEX);
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, batch->selves);
    int selves = lua_gettop(L);
    if (batch->last_seat - batch->seated.count > batch->seated.count / 4) {
        close_gaps(L, selves, batch);
    }
    for (Component *joiner;
         (joiner = component_at(batch->joining.first)) && joiner->joined_round < round;) {
        take_seat(L, selves, batch, joiner);
        keel_list_append(&batch->seated, &joiner->in_ticks);
    }
}

static void push_loop(lua_State *L)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &LOOP) == LUA_TNIL) {
        lua_pop(L, 1);
        script_push(L, runtime_of(L)->builtin, "ticks.lua");
        lua_call(L, 0, 1);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &LOOP);
    }
}

static void walk_seats(lua_State *L, void *context)
{
    Turn *turn = context;
    ComponentType *type = turn->components->ticking;
    turn->has_tick = component_push_method(L, &type->core, "tick");
    if (!turn->has_tick) {
        return;
    }
    push_loop(L);
    lua_pushinteger(L, turn->first);
    lua_setupvalue(L, -2, 1);
    if (turn->first == 1) {
        push_selves(L, &type->ticks, turn->components->round);
    } else {
        lua_rawgeti(L, LUA_REGISTRYINDEX, type->ticks.selves);
    }
    lua_pushvalue(L, 1);
    lua_pushnumber(L, turn->runtime->clock.step);
    lua_pushinteger(L, turn->first);
    lua_pushinteger(L, type->ticks.last_seat);
    turn->is_walking = true;
    lua_call(L, 5, 0);
}

static uint32_t failed_seat(const Turn *turn)
{
    lua_State *spare = turn->vm->spare;
    lua_rawgetp(spare, LUA_REGISTRYINDEX, &LOOP);
    lua_getupvalue(spare, -1, 1);
    lua_Integer cursor = lua_tointeger(spare, -1);
    lua_pop(spare, 2);
    return cursor > turn->first && cursor < UINT32_MAX ? (uint32_t)cursor : turn->first;
}

static Component *component_in_seat(const TickBatch *batch, uint32_t seat)
{
    Component *component = component_at(batch->seated.first);
    while (component && component->seat != seat) {
        component = component_at(component->in_ticks.next);
    }
    return component;
}

// A second runaway in one frame is the fault of the type, and a thousand more would hang the game.
// `culprit` is NULL if it has gone.
static void retire(Turn *turn, Component *culprit)
{
    ComponentType *type = turn->components->ticking;
    if (++turn->runaways > 1) {
        type->ticks.is_stalled = true;
        vm_log(turn->vm, KEEL_LOG_WARNING,
               "another tick of %s never returned, and the whole type has stopped ticking",
               type_name(type));
    } else if (culprit) {
        culprit->is_stalled = true;
        ticks_stop(culprit);
        vm_log(turn->vm, KEEL_LOG_WARNING,
               "the tick of %s of %s never returned, and has been turned off", type_name(type),
               keel_actor_label(&turn->runtime->world->core, culprit->core.actor->id).text);
    }
}

// The type goes with its package, which a tick may stop.
static bool may_go_on(const Turn *turn)
{
    const ComponentType *type = turn->components->ticking;
    return type && !type->ticks.is_stalled;
}

static bool is_stop_asked(const Runtime *runtime)
{
    const KeelWatchdog *watchdog = &runtime->platform->watchdog;
    return watchdog->stop_is_asked && watchdog->stop_is_asked();
}

static void tick_seated(Turn *turn)
{
    while (may_go_on(turn) && !vm_call(turn->vm, walk_seats, turn)) {
        if (!turn->is_walking || !may_go_on(turn) || is_stop_asked(turn->runtime)) {
            return;
        }
        uint32_t seat = failed_seat(turn);
        if (turn->vm->was_runaway) {
            retire(turn, component_in_seat(&turn->components->ticking->ticks, seat));
        }
        // Without memory, even a walk over no seats fails.
        if (seat >= turn->components->ticking->ticks.last_seat) {
            return;
        }
        turn->first = seat + 1;
        turn->is_walking = false;
    }
}

static int push_seconds(lua_State *L, void *context)
{
    lua_pushnumber(L, *(const double *)context);
    return 1;
}

// Deadlines follow from one another, so they do not drift; those that were missed are dropped.
static void tick_one_timed(Turn *turn, Component *component)
{
    const KeelClock *clock = &turn->runtime->clock;
    KeelTicks now = clock->now[KEEL_GAME];
    double seconds = keel_clock_seconds(clock, now - component->ticked_at);
    component->ticked_at = now;
    component->due_at +=
        ((now - component->due_at) / component->interval + 1) * component->interval;
    ComponentId id = component_id(&component->core);
    if (!component_call(&component->core, "tick", push_seconds, &seconds) &&
        turn->vm->was_runaway && may_go_on(turn)) {
        retire(turn, (Component *)component_resolve(turn->runtime, id));
    }
}

// Each goes back to the end of `timed` in its turn, so they keep their order.
static void tick_timed(Turn *turn)
{
    TickBatch *batch = &turn->components->ticking->ticks;
    KeelTicks now = turn->runtime->clock.now[KEEL_GAME];
    while (batch->timed.first) {
        keel_list_append(&batch->waiting, batch->timed.first);
    }
    while (turn->components->ticking && batch->waiting.first) {
        Component *component = component_at(batch->waiting.first);
        keel_list_append(&batch->timed, &component->in_ticks);
        if (component->due_at <= now && may_go_on(turn) && !is_stop_asked(turn->runtime)) {
            tick_one_timed(turn, component);
        }
    }
}

static void tick_type(Runtime *runtime, Components *components)
{
    Turn turn = {runtime, components, &components->ticking->package->vm, .first = 1};
    tick_seated(&turn);
    if (turn.has_tick && may_go_on(&turn)) {
        tick_timed(&turn);
    }
}

static bool has_takers(const ComponentType *type)
{
    const TickBatch *batch = &type->ticks;
    return !batch->is_stalled &&
           (batch->seated.first || batch->joining.first || batch->timed.first);
}

TRACING_ONLY static KeelSpan trace_begin_type(const ComponentType *type)
{
    KeelTraceLabel label = {
        .category = "tick", .name = type_name(type), .package = type->package->vm.name};
    return keel_trace_begin(type->package->runtime->trace, label);
}

void ticks_run(Runtime *runtime, Components *components)
{
    if (runtime->clock.step <= 0) {
        return;
    }
    components->round++;
    for (components->next_to_tick = 0; components->next_to_tick < components->types.count;) {
        ComponentType *type = components->types.items[components->next_to_tick++];
        if (has_takers(type)) {
            components->ticking = type;
            TRACED(runtime, trace_begin_type(type), tick_type(runtime, components));
        }
    }
    components->ticking = NULL;
}

typedef struct TickProbe {
    const ComponentType *type;
    bool has_tick;
} TickProbe;

static void probe_for_tick(lua_State *L, void *context)
{
    TickProbe *probe = context;
    probe->has_tick = component_push_method(L, &probe->type->core, "tick");
}

bool ticks_are_pending(const Runtime *runtime, const Components *components)
{
    TickProbe probe = {0};
    for (size_t i = 0; i < components->types.count && !probe.has_tick; i++) {
        probe.type = components->types.items[i];
        if (has_takers(probe.type)) {
            vm_try(&probe.type->package->vm, probe_for_tick, &probe, NULL);
        }
    }
    return probe.has_tick && keel_clock_is_moving(&runtime->clock, KEEL_GAME);
}
