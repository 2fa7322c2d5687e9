#include "bindings/input/events.h"

#include "bindings/runtime/tracing.h"
#include "bindings/runtime/watchdog.h"

#include <stdlib.h>

// As the oldest listener that hears an event.
#define EVERYBODY ((KeelHandle)0)
#define NOBODY (~(KeelHandle)0)

const char *const BUTTON_NAMES[] = {"left", "middle", "right", "wheel_up", "wheel_down", NULL};

Input *input_of(const Runtime *runtime)
{
    return runtime_state(runtime, &input_module);
}

int push_input_event(lua_State *L, void *event)
{
    const KeelEvent *pushed = event;
    if (pushed->type == KEEL_EVENT_TEXT) {
        lua_pushstring(L, pushed->text);
        return 1;
    }
    if (pushed->type == KEEL_EVENT_KEY) {
        lua_pushstring(L, pushed->name);
        lua_pushboolean(L, pushed->is_down);
        lua_pushboolean(L, pushed->is_repeat);
        return 3;
    }
    lua_pushstring(L, BUTTON_NAMES[pushed->button]);
    lua_pushboolean(L, pushed->is_down);
    lua_pushnumber(L, pushed->x);
    lua_pushnumber(L, pushed->y);
    return 4;
}

typedef struct Question {
    Entry *listener;
    KeelEvent *event;
    bool is_consumed;
} Question;

static void ask(lua_State *L, void *context)
{
    Question *question = context;
    entry_push(L, question->listener, LISTENER_SLOT);
    lua_call(L, push_input_event(L, question->event), 1);
    question->is_consumed = lua_isboolean(L, -1) && lua_toboolean(L, -1);
}

static bool listener_consumes(Runtime *runtime, KeelHandle id, KeelEvent *event)
{
    Entry *listener = registry_find(runtime, id, &listener_kind);
    if (!listener || listener->is_set_aside) {
        return false;
    }
    Question question = {.listener = listener, .event = event};
    Vm *vm = &listener->package->vm;
    bool succeeded = false;
    TRACED(runtime, trace_begin_entry(listener, NULL), succeeded = vm_call(vm, ask, &question));
    if (!succeeded && vm->was_runaway) {
        watchdog_retire(runtime, id);
    }
    return question.is_consumed;
}

static const Callbacks *listeners_of(const Input *input, const KeelEvent *event)
{
    if (event->type == KEEL_EVENT_TEXT) {
        return &input->on_text;
    }
    return event->type == KEEL_EVENT_KEY ? &input->on_key : &input->on_mouse;
}

static int compare_newest_first(const void *first, const void *second)
{
    return ((const KeelTurn *)first)->id > ((const KeelTurn *)second)->id ? -1 : 1;
}

// Offers an event to the screens, then to the listeners from the newest back to `oldest`. Returns
// the listener that consumed it, NOBODY if a screen did, and otherwise EVERYBODY.
static KeelHandle offer(Runtime *runtime, KeelEvent *event, KeelHandle oldest)
{
    const Input *input = input_of(runtime);
    KeelTurns *turns = &runtime->dispatch_turns;
    size_t first = turns->count;
    if (callbacks_gather(runtime, listeners_of(input, event)) && turns->count > first) {
        qsort(turns->items + first, turns->count - first, sizeof(KeelTurn), compare_newest_first);
    }
    // Whoever heard a press must hear its release, so that cannot be consumed.
    bool can_consume = event->is_down || event->type == KEEL_EVENT_TEXT;
    bool is_taken = (input->shortcut && input->shortcut(runtime, event)) ||
                    (input->screens && input->screens(runtime, event));
    KeelHandle consumer = is_taken && can_consume ? NOBODY : EVERYBODY;
    for (size_t i = first; i < turns->count && consumer == EVERYBODY; i++) {
        KeelHandle id = turns->items[i].id;
        if (id >= oldest && listener_consumes(runtime, id, event) && can_consume) {
            consumer = id;
        }
    }
    turns->count = first;
    return consumer;
}

static void press(Runtime *runtime, KeelInput *core, KeelEvent *event)
{
    KeelHeld *held = keel_input_find(core, event);
    event->is_repeat = held != NULL;
    if (held) {
        offer(runtime, event, held->oldest_listener);
        return;
    }
    held = keel_input_hold(core, event);
    if (!held) {
        return;
    }
    held->oldest_listener = offer(runtime, event, EVERYBODY);
    if (held->oldest_listener != EVERYBODY) {
        keel_input_consume(core, held);
    }
}

static void release(Runtime *runtime, KeelInput *core, KeelHeld *held)
{
    if (!held) {
        return;
    }
    KeelEvent event = held->press;
    event.is_down = false;
    event.x = core->mouse_x;
    event.y = core->mouse_y;
    KeelHandle oldest = held->oldest_listener;
    keel_input_let_go(core, held);
    offer(runtime, &event, oldest);
}

static void deliver(Runtime *runtime, KeelInput *core, KeelEvent event)
{
    bool is_wheel = event.type == KEEL_EVENT_BUTTON && event.button >= KEEL_BUTTON_WHEEL_UP;
    if (event.type == KEEL_EVENT_FOCUS_LOST) {
        while (core->held_count > 0) {
            release(runtime, core, &core->held[0]);
        }
    } else if (event.type == KEEL_EVENT_TEXT || (is_wheel && event.is_down)) {
        offer(runtime, &event, EVERYBODY);
    } else if (event.type != KEEL_EVENT_MOTION && event.is_down) {
        press(runtime, core, &event);
    } else if (event.type != KEEL_EVENT_MOTION) {
        release(runtime, core, keel_input_find(core, &event));
    }
}

void input_deliver(Runtime *runtime, void *state)
{
    KeelInput *core = &((Input *)state)->core;
    for (size_t left = keel_input_begin_frame(core); left > 0; left--) {
        deliver(runtime, core, keel_input_take(core));
    }
}
