#include "bindings/vm/collector.h"

#include "bindings/vm/wrapping.h"

#include <limits.h>
#include <math.h>
#include <string.h>

// Powers of two. A step of Lua's default size can take several milliseconds.
enum { SLICE_STEP_SIZE = 8, LUA_STEP_SIZE = 13 };

// The growth of a frame is averaged over about this many, so that a burst is paid for gradually.
enum { AVERAGED_FRAMES = 16 };

// Lua takes a cycle over when the heap has grown this many times as far as was planned.
enum { RUNWAYS_ALLOWED = 6 };

// What a cycle is taken to cost until one has been timed.
static const double FIRST_SECONDS_PER_BYTE = 1e-9;

// Ends a cycle even if the script allocates no more.
static const double SHORTEST_SLICE = 0.0001;

// A mod does not pay for its slices, so a greedy one must do the rest in its own time.
static const double LONGEST_CONTAINED_SLICE = 0.008;

// The finalizer of an object that is always garbage, and so sees every cycle end.
static int notice_cycle(lua_State *L)
{
    Vm *vm = vm_of(L);
    vm->collector.has_cycle_ended = true;
    vm->collector.is_put_off = false;
    vm->collector.live_bytes = vm->lua_bytes;
    lua_getmetatable(L, 1);
    lua_setmetatable(L, 1); // to be finalized again
    return 0;
}

static void watch_cycles(lua_State *L)
{
    Vm *vm = vm_of(L);
    lua_newuserdatauv(L, 0, 0);
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, notice_cycle);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
    vm->collector = (VmCollector){
        .is_watching = true,
        .has_cycle_ended = true,
        .live_bytes = vm->lua_bytes,
        .seen_bytes = vm->lua_bytes,
        .seconds_per_byte = FIRST_SECONDS_PER_BYTE,
    };
}

// How far the heap may grow before a cycle begins. That is well short of a memory limit, where all
// is collected at once.
static double pause_bytes(const Vm *vm)
{
    double live = (double)vm->collector.live_bytes;
    double room = (double)vm->heap.limit - (double)keel_memory_used(vm->memory) - live;
    return vm->heap.limit > 0 ? fmax(fmin(live / 2, room / 2), live / 16) : live / 2;
}

// How far it should grow during the cycle. Much of that is garbage which outlives the cycle.
static double runway(const Vm *vm)
{
    return pause_bytes(vm) / 3;
}

static bool is_cycle_due(const Vm *vm)
{
    return (double)vm->lua_bytes >= (double)vm->collector.live_bytes + pause_bytes(vm);
}

// Lets the script allocate that much more before Lua collects by itself.
static void put_off(lua_State *L, double bytes)
{
    VmCollector *collector = &vm_of(L)->collector;
    int kilobytes = (int)fmin(bytes / 1024, INT_MAX);
    if (kilobytes > 0) {
        lua_gc(L, LUA_GCSTEP, -kilobytes);
        collector->is_put_off = true;
        collector->put_off_kilobytes = kilobytes;
    }
}

// Between cycles, Lua waits for the heap to double. This makes that three times.
static void begin_pause(lua_State *L)
{
    VmCollector *collector = &vm_of(L)->collector;
    collector->has_cycle_ended = false;
    collector->is_in_cycle = false;
    put_off(L, (double)collector->live_bytes);
}

static void begin_cycle(Vm *vm)
{
    VmCollector *collector = &vm->collector;
    collector->is_in_cycle = true;
    collector->cycle_bytes = vm->lua_bytes;
    collector->cycle_seconds = 0;
    collector->owed_seconds = 0;
    collector->allowance = RUNWAYS_ALLOWED * runway(vm);
}

// Says whether the cycle ended.
static bool step_until(lua_State *L, double deadline)
{
    const KeelPlatform *platform = vm_of(L)->group->platform;
    bool has_ended = false;
    lua_gc(L, LUA_GCINC, 0, 0, SLICE_STEP_SIZE);
    do {
        has_ended = lua_gc(L, LUA_GCSTEP, 0);
    } while (!has_ended && keel_now(platform) < deadline);
    lua_gc(L, LUA_GCINC, 0, 0, LUA_STEP_SIZE);
    return has_ended;
}

// Time in which the thread did not run must not make a cycle seem costly.
static double work_clock(const KeelPlatform *platform)
{
    return platform->watchdog.cpu_seconds ? platform->watchdog.cpu_seconds() : keel_now(platform);
}

static void run_slice(lua_State *L, double seconds)
{
    Vm *vm = vm_of(L);
    VmCollector *collector = &vm->collector;
    const KeelPlatform *platform = vm->group->platform;
    double began_at = work_clock(platform);
    bool has_ended = step_until(L, keel_now(platform) + seconds);
    double spent = work_clock(platform) - began_at;
    collector->cycle_seconds += spent;
    collector->owed_seconds -= spent;
    collector->seen_bytes = vm->lua_bytes;
    collector->has_cycle_ended = false; // other finalizers may follow ours
    if (has_ended) {
        collector->seconds_per_byte = collector->cycle_seconds / (double)collector->cycle_bytes;
        collector->live_bytes = vm->lua_bytes;
        begin_pause(L);
    } else {
        put_off(L, collector->allowance);
    }
}

// The share of the cycle's time that this frame's share of the runway comes to. Once the runway is
// used up, the cycle has cost more than was thought, and is hurried.
static double seconds_for_frame(const Vm *vm)
{
    const VmCollector *collector = &vm->collector;
    double cycle = collector->seconds_per_byte * (double)collector->cycle_bytes;
    double runways_used = RUNWAYS_ALLOWED - collector->allowance / runway(vm);
    double haste = fmin(fmax(runways_used, 1), RUNWAYS_ALLOWED);
    return fmax(haste * cycle * collector->growth / runway(vm), SHORTEST_SLICE);
}

static bool may_pace(const Vm *vm)
{
    return vm->main && !vm->is_stopped && !vm->collector.is_retuned &&
           lua_gc(vm->main, LUA_GCISRUNNING) > 0;
}

static void pace(lua_State *L, void *unused)
{
    (void)unused;
    Vm *vm = vm_of(L);
    VmCollector *collector = &vm->collector;
    vm->group->call->is_unbilled = vm->is_contained;
    if (!collector->is_watching) {
        watch_cycles(L);
    }
    if (collector->has_cycle_ended) {
        begin_pause(L);
    }
    if (!collector->is_in_cycle && is_cycle_due(vm)) {
        begin_cycle(vm);
    } else if (collector->is_in_cycle && collector->owed_seconds > 0) {
        double longest = vm->is_contained ? LONGEST_CONTAINED_SLICE : INFINITY;
        run_slice(L, fmin(collector->owed_seconds, longest));
    }
}

void collector_end_frame(Vm *vm)
{
    VmCollector *collector = &vm->collector;
    double grown = fmax((double)vm->lua_bytes - (double)collector->seen_bytes, 0);
    collector->seen_bytes = vm->lua_bytes;
    collector->growth += (grown - collector->growth) / AVERAGED_FRAMES;
    if (!may_pace(vm)) {
        collector->is_in_cycle = false;
        return;
    }
    if (collector->is_in_cycle) {
        collector->allowance -= grown;
        collector->owed_seconds = fmin(collector->owed_seconds, 0) + seconds_for_frame(vm);
    }
    if (!collector->is_watching || collector->has_cycle_ended || collector->is_in_cycle ||
        is_cycle_due(vm)) {
        (void)vm_try(vm, pace, NULL, NULL); // for want of memory; the next frame tries again
    }
}

static void work_ahead(lua_State *L, void *seconds)
{
    Vm *vm = vm_of(L);
    vm->group->call->is_unbilled = vm->is_contained;
    run_slice(L, *(const double *)seconds);
}

void collector_use_idle_time(Vm *vm, double deadline)
{
    if (!vm->collector.is_in_cycle || vm->collector.has_cycle_ended || !may_pace(vm)) {
        return;
    }
    double seconds = deadline - keel_now(vm->group->platform);
    if (seconds > 0) {
        (void)vm_try(vm, work_ahead, &seconds, NULL);
    }
}

bool collector_hand_back(lua_State *L)
{
    VmCollector *collector = &vm_of(L)->collector;
    if (!collector->is_put_off || lua_gc(L, LUA_GCISRUNNING) < 0) {
        return false;
    }
    collector->is_put_off = false;
    // Within a cycle, a basic step wipes the slate.
    return lua_gc(L, LUA_GCSTEP, collector->is_in_cycle ? 0 : collector->put_off_kilobytes) > 0;
}

static bool has_parameters(lua_State *L)
{
    return lua_tointeger(L, 2) != 0 || lua_tointeger(L, 3) != 0 || lua_tointeger(L, 4) != 0;
}

static void note_option(lua_State *L, const char *option)
{
    VmCollector *collector = &vm_of(L)->collector;
    if (strcmp(option, "generational") == 0) {
        collector->is_retuned = true;
    } else if (strcmp(option, "incremental") == 0) {
        collector->has_own_parameters |= has_parameters(L);
        collector->is_retuned = collector->has_own_parameters;
    } else if (strcmp(option, "setpause") == 0 || strcmp(option, "setstepmul") == 0) {
        collector->has_own_parameters = true;
        collector->is_retuned = true;
    }
}

// Lua's own function runs in this very frame, so that its errors read as ever.
static int collect_garbage(lua_State *L)
{
    const char *option = luaL_optstring(L, 1, "collect");
    if (strcmp(option, "step") == 0 && luaL_optinteger(L, 2, 0) > 0 && collector_hand_back(L)) {
        lua_pushboolean(L, true);
        return 1;
    }
    note_option(L, option);
    return call_original(L);
}

void collector_open(lua_State *L)
{
    lua_pushglobaltable(L);
    wrap_function(L, "collectgarbage", collect_garbage);
    lua_pop(L, 1);
}
