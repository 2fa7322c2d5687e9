#include "bindings/runtime/callbacks.h"

#include "bindings/runtime/handles.h"
#include "bindings/runtime/tasks.h"
#include "bindings/runtime/tracing.h"
#include "bindings/runtime/watchdog.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"

typedef struct Listener {
    Entry entry;
    KeelListener listener;
} Listener;

// What one callback is called with.
typedef struct Delivery {
    Entry *entry;
    int slot;
    PushArguments push;
    void *context;
    const char *channel;  // follows the arguments of a message
    KeelReference sender; // follows the channel, unless it is 0
    bool as_task;
    const Package *only; // or NULL for every package
} Delivery;

static void release_listener(Entry *entry)
{
    keel_channels_remove(&entry->package->runtime->channels, &((Listener *)entry)->listener);
}

const EntryKind listener_kind = {
    .name = "listener",
    .class = &handle_class,
    .size = sizeof(Listener),
    .release = release_listener,
};

static Listener *add_listener(lua_State *L, int argument)
{
    check_function(L, argument);
    argument = lua_absindex(L, argument);
    Listener *listener = registry_add(L, &listener_kind);
    entry_keep(L, &listener->entry, LISTENER_SLOT, argument);
    listener->listener.turn = (KeelTurn){listener->entry.package->order, listener->entry.id};
    return listener;
}

int callbacks_add(lua_State *L, Callbacks *callbacks)
{
    keel_list_append(&callbacks->listeners, &add_listener(L, 1)->listener.link);
    return 1;
}

Entry *messages_listen(lua_State *L, const char *channel, bool is_partial, int argument)
{
    Runtime *runtime = runtime_of(L);
    Listener *listener = add_listener(L, argument);
    if (!keel_channels_add(vm_of(L)->memory, &runtime->channels, &listener->listener, channel,
                           is_partial)) {
        registry_release(&listener->entry);
        check_memory(L, false);
    }
    return &listener->entry;
}

static void deliver(lua_State *L, void *context)
{
    const Delivery *delivery = context;
    entry_push(L, delivery->entry, delivery->slot);
    int count = delivery->push ? delivery->push(L, delivery->context) : 0;
    if (delivery->channel) {
        lua_pushstring(L, delivery->channel);
        count++;
    }
    if (delivery->sender != 0) {
        push_reference(L, delivery->sender);
        count++;
    }
    // Whatever `push` left below its results stays out of the way.
    lua_pushvalue(L, 1);
    lua_insert(L, -count - 1);
    if (delivery->as_task) {
        Entry *task = task_new(L, count);
        task->place = delivery->entry->place;
        task_run(task);
    } else {
        lua_call(L, count, 0);
    }
}

static inline bool call(const Runtime *runtime, Delivery *delivery)
{
    bool succeeded = false;
    TRACED(runtime, trace_begin_entry(delivery->entry, delivery->channel),
           succeeded = vm_call(&delivery->entry->package->vm, deliver, delivery));
    return succeeded;
}

bool entry_call(Entry *entry, int slot, PushArguments push, void *context)
{
    Delivery delivery = {.entry = entry, .slot = slot, .push = push, .context = context};
    return entry->slots[slot] == 0 || call(entry->package->runtime, &delivery);
}

// An error at the limit spares the callbacks above it, and if each of them sent twice the whole
// would take 2^64 steps. So after one overflow, only the outermost callbacks may start another.
static bool may_nest(Runtime *runtime)
{
    if (runtime->dispatch_depth >= DISPATCH_DEPTH_LIMIT) {
        runtime->dispatch_overflowed = true;
    }
    return !runtime->dispatch_overflowed || runtime->dispatch_depth == 1;
}

// Calls those whose turns were gathered from `first` on, and takes the turns off again.
static KeelStatus dispatch(Runtime *runtime, size_t first, Delivery delivery)
{
    KeelTurns *turns = &runtime->dispatch_turns;
    size_t end = turns->count;
    if (first < end && !may_nest(runtime)) {
        turns->count = first;
        return KEEL_TOO_LARGE;
    }
    runtime->dispatch_depth++;
    for (size_t i = first; i < end; i++) {
        delivery.entry = registry_find(runtime, turns->items[i].id, &listener_kind);
        if (!delivery.entry || delivery.entry->is_set_aside ||
            (delivery.only && delivery.entry->package != delivery.only)) {
            continue;
        }
        const Vm *vm = &delivery.entry->package->vm;
        if (!call(runtime, &delivery) && vm->was_runaway) {
            watchdog_retire(runtime, turns->items[i].id);
        }
    }
    runtime->dispatch_depth--;
    runtime->dispatch_overflowed &= runtime->dispatch_depth > 0;
    turns->count = first;
    return KEEL_OK;
}

bool callbacks_gather(Runtime *runtime, const Callbacks *callbacks)
{
    if (!keel_listeners_gather(runtime->memory, &callbacks->listeners, &runtime->dispatch_turns)) {
        runtime_log(runtime, KEEL_LOG_ERROR, "not enough memory to call the scripts' callbacks");
        return false;
    }
    return true;
}

static KeelStatus dispatch_list(Runtime *runtime, const Callbacks *callbacks, Delivery delivery)
{
    size_t first = runtime->dispatch_turns.count;
    if (!callbacks_gather(runtime, callbacks)) {
        return KEEL_NO_MEMORY;
    }
    return dispatch(runtime, first, delivery);
}

KeelStatus callbacks_call(Runtime *runtime, Callbacks *callbacks, PushArguments push, void *context)
{
    return dispatch_list(runtime, callbacks, (Delivery){.push = push, .context = context});
}

KeelStatus callbacks_call_in(Package *package, Callbacks *callbacks, PushArguments push,
                             void *context)
{
    Delivery delivery = {.push = push, .context = context, .only = package};
    return dispatch_list(package->runtime, callbacks, delivery);
}

KeelStatus callbacks_spawn(Runtime *runtime, Callbacks *callbacks)
{
    return dispatch_list(runtime, callbacks, (Delivery){.as_task = true});
}

KeelStatus messages_send(Runtime *runtime, const char *channel, PushArguments push, void *context)
{
    return messages_send_from(runtime, 0, channel, push, context);
}

KeelStatus messages_send_from(Runtime *runtime, KeelReference sender, const char *channel,
                              PushArguments push, void *context)
{
    KeelTurns *turns = &runtime->dispatch_turns;
    size_t first = turns->count;
    if (!keel_channels_gather(runtime->memory, &runtime->channels, channel, turns)) {
        return KEEL_NO_MEMORY;
    }
    Delivery delivery = {.push = push, .context = context, .channel = channel, .sender = sender};
    return dispatch(runtime, first, delivery);
}

void check_dispatch(lua_State *L, KeelStatus status)
{
    if (status == KEEL_TOO_LARGE) {
        raise_error(L,
                    "messages are nested deeper than %d; look for listeners that set each other "
                    "off, or break the chain with task.defer",
                    DISPATCH_DEPTH_LIMIT);
    }
    check_status(L, status);
}
