#include "bindings/console/console.h"

#include "bindings/modules/modules.h"
#include "bindings/runtime/scripts.h"
#include "bindings/runtime/tasks.h"
#include "bindings/runtime/watchdog.h"

// Its address is the Lua registry's key for the function that takes events.
static const char desk_key;

Console *console_of(const Runtime *runtime)
{
    return runtime_state(runtime, &console_module);
}

void console_send(const Console *console, KeelConsoleClient client, KeelConsoleKind kind,
                  const char *text, size_t size)
{
    KeelConsoleFrame frame = {.kind = kind, .text = text, .size = size};
    console->port->send(console->port->context, client, &frame);
}

// Keel's screens use these too, so they are there even when no console is offered.
static void prepare_state(lua_State *L)
{
    if (package_of(L)->role != PACKAGE_BUILTIN) {
        return;
    }
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_newtable(L);
    add_desk_natives(L);
    add_listing_natives(L);
    add_world_natives(L);
    add_net_natives(L);
    add_guest_natives(L);
    lua_setfield(L, -2, "console.natives");
    lua_pop(L, 1);
}

static void push_desk(lua_State *L)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &desk_key) != LUA_TNIL) {
        return;
    }
    script_push(L, package_of(L), "console/desk.lua");
    lua_call(L, 0, 1);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &desk_key);
}

static const char *name_of_event(const KeelConsoleEvent *event)
{
    if (event->kind != KEEL_CONSOLE_FRAME) {
        return event->kind == KEEL_CONSOLE_JOINED ? "join" : "leave";
    }
    if (event->frame.kind == KEEL_CONSOLE_INTERRUPT) {
        return "interrupt";
    }
    return event->frame.kind == KEEL_CONSOLE_EVALUATE ? "evaluate" : "complete";
}

static void tell_desk(lua_State *L, void *context)
{
    const KeelConsoleEvent *event = context;
    push_desk(L);
    lua_getfield(L, -1, name_of_event(event));
    lua_pushinteger(L, (lua_Integer)event->client);
    if (event->kind == KEEL_CONSOLE_JOINED) {
        lua_pushboolean(L, event->frame.detail & KEEL_CONSOLE_JSON);
        lua_pushboolean(L, event->frame.detail & KEEL_CONSOLE_INTERACTIVE);
        lua_call(L, 3, 0);
    } else {
        lua_pushlstring(L, event->frame.text, event->frame.size);
        lua_call(L, 2, 0);
    }
}

// False when out of memory.
static bool update_log_readers(Console *console, const KeelConsoleEvent *event)
{
    if (event->kind == KEEL_CONSOLE_JOINED && (event->frame.detail & KEEL_CONSOLE_INTERACTIVE)) {
        return keel_array_push(console->runtime->memory, &console->log_readers, event->client);
    }
    for (size_t i = 0; event->kind == KEEL_CONSOLE_LEFT && i < console->log_readers.count; i++) {
        if (console->log_readers.items[i] == event->client) {
            keel_array_remove(&console->log_readers, i);
        }
    }
    return true;
}

static void take_event(Console *console, KeelConsoleEvent *event)
{
    Package *builtin = console->runtime->builtin;
    KeelError error = {.message = "not enough memory"};
    if (!update_log_readers(console, event) ||
        (!builtin->vm.main && package_open(builtin) != KEEL_OK) ||
        !vm_try(&builtin->vm, tell_desk, event, &error)) {
        console->port->drop(console->port->context, event->client, KEEL_CONSOLE_NO_ROOM,
                            error.message);
    }
}

static void run_waiters(Console *console)
{
    tasks_wake(console->runtime, &console->waiters);
    tasks_run_ready(console->runtime);
}

static void step(Runtime *runtime, void *state)
{
    Console *console = state;
    if (!console->port) {
        return;
    }
    run_waiters(console);
    // A request is finished before the next is asked for, so that a frame can serve many.
    KeelConsoleEvent event;
    while (!runtime->is_quitting && console->port->next_event(console->port->context, &event)) {
        take_event(console, &event);
        tasks_run_ready(runtime);
    }
}

static bool is_busy(const Runtime *runtime, const void *state)
{
    (void)runtime;
    return ((const Console *)state)->port != NULL;
}

static void interrupt_statement(void *runtime, uint64_t task)
{
    watchdog_interrupt_task(runtime, task);
}

static void create(Runtime *runtime, void *state)
{
    Console *console = state;
    const KeelConsolePort *port = &runtime->platform->console;
    if (port->next_event) {
        console->runtime = runtime;
        console->port = port;
        console_tap_output(console);
        port->set_interrupt(port->context, interrupt_statement, runtime);
    }
}

static void destroy(Runtime *runtime, void *state)
{
    Console *console = state;
    if (console->port) {
        // First, because the server's thread reads the platform when it interrupts.
        console->port->set_interrupt(console->port->context, NULL, NULL);
        runtime->platform = console->host;
        runtime->vms.platform = console->host;
    }
    keel_array_free(&console->log_readers);
}

const Module console_module = {
    .name = "console",
    .state_size = sizeof(Console),
    .prepare_state = prepare_state,
    .create = create,
    .step[PHASE_CONSOLE] = step,
    .is_busy = is_busy,
    .destroy = destroy,
};
