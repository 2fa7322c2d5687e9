#include "bindings/vm/heap.h"

#include "bindings/vm/interrupt.h"
#include "bindings/vm/place.h"

// More than any Lua stack takes.
enum { STACK_BYTES_LIMIT = 32 << 20 };

static size_t used(const Vm *vm)
{
    return vm->lua_bytes + keel_memory_used(vm->memory);
}

static size_t ceiling(const VmHeap *heap)
{
    return heap->limit + heap->limit / 2;
}

// Hooks fire only in a call, and the next call looks for itself.
static void call_for_check(const Vm *vm)
{
    if (vm->group->current == vm && !lua_gethook(vm->running)) {
        interrupt_arm(vm->group->call);
    }
}

static bool may_grow(Vm *vm, size_t held, size_t size)
{
    VmHeap *heap = &vm->heap;
    size_t before = used(vm) - held;
    bool fits = size <= ceiling(heap) && before <= ceiling(heap) - size;
    // A refusal reads the stack for its line, so one that may be moving is left to the check.
    if (!fits && (held == 0 || size > STACK_BYTES_LIMIT)) {
        Place place = place_of_caller(vm->running);
        heap->refused_size = size;
        heap->refused_source = place.source;
        heap->refused_line = place.line;
        call_for_check(vm);
        return false;
    }
    if (size == heap->refused_size) { // Lua has collected, and asks again
        heap->refused_size = 0;
    }
    return true;
}

static void *resize(VmGroup *group, void *block, size_t old_size, size_t new_size)
{
    const KeelPlatform *platform = group->platform;
    if (platform->pools_lua_memory) {
        return keel_pool_resize(&group->pool, block, old_size, new_size);
    }
    return platform->allocator.resize(platform->allocator.context, block, old_size, new_size);
}

void *heap_resize(void *context, void *block, size_t old_size, size_t new_size)
{
    Vm *vm = context;
    size_t held = block ? old_size : 0; // without a block, `old_size` is a type tag
    bool is_limited = vm->heap.limit > 0 && new_size > held;
    if ((!block && new_size == 0) || (is_limited && !may_grow(vm, held, new_size))) {
        return NULL;
    }
    void *resized = resize(vm->group, block, held, new_size);
    if (resized || new_size == 0) {
        vm->lua_bytes += new_size - held;
    } else {
        vm->heap.failures++;
    }
    if (is_limited && heap_is_due(vm)) {
        call_for_check(vm);
    }
    return resized;
}

KeelStatus heap_grow_stack(lua_State *L, int count)
{
    const VmHeap *heap = &vm_of(L)->heap;
    unsigned failures = heap->failures;
    if (lua_checkstack(L, count)) {
        return KEEL_OK;
    }
    return heap->failures == failures ? KEEL_TOO_LARGE : KEEL_NO_MEMORY;
}

void heap_set_limit(Vm *vm, size_t bytes)
{
    vm->heap = (VmHeap){.limit = bytes, .check_at = bytes};
    keel_memory_set_limit(vm->memory, ceiling(&vm->heap));
}

bool heap_was_refused(const Vm *vm)
{
    return vm->heap.limit > 0 && (vm->heap.refused_size > 0 || keel_memory_was_refused(vm->memory));
}

bool heap_is_due(const Vm *vm)
{
    return vm->heap.limit > 0 && (used(vm) > vm->heap.check_at || heap_was_refused(vm));
}

bool heap_check(lua_State *L)
{
    Vm *vm = vm_of(L);
    VmHeap *heap = &vm->heap;
    if (heap_was_refused(vm)) {
        return false;
    }
    lua_gc(L, LUA_GCCOLLECT);
    if (used(vm) > heap->limit) {
        lua_gc(L, LUA_GCCOLLECT); // what had a finalizer goes in the second cycle
    }
    // A state that lives just below its limit must not collect at every allocation.
    size_t next = used(vm) + heap->limit / 8;
    heap->check_at = next > heap->limit ? next : heap->limit;
    return used(vm) <= heap->limit;
}
