#include "bindings/console/visit.h"

#include "bindings/console/guest.h"
#include "bindings/runtime/handles.h"
#include "bindings/runtime/runner.h"
#include "bindings/runtime/watchdog.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"

#include <string.h>

// It ends with the task that asked for it, and the visiting task ends with it.
typedef struct Visit {
    Entry entry;
    KeelConsoleClient client;
    bool is_interruptible;
    TaskWatch watch;
    KeelValue request;
    KeelValue reply;
    KeelValue failure; // a string, or nil
    Entry *task;       // good only until it first runs
} Visit;

static void release_visit(Entry *entry)
{
    Visit *visit = (Visit *)entry;
    watchdog_unwatch_task(&visit->watch);
    keel_value_release(visit->request);
    keel_value_release(visit->reply);
    keel_value_release(visit->failure);
}

static const EntryKind visit_kind = {
    .name = "visit",
    .class = &handle_class,
    .size = sizeof(Visit),
    .release = release_visit,
};

static Visit *visit_of(const Entry *task)
{
    if (!task || !task->in_owner.list) {
        return NULL;
    }
    Entry *owner = KEEL_CONTAINER(task->in_owner.list, Entry, dependants);
    return owner->kind == &visit_kind ? (Visit *)owner : NULL;
}

bool is_visiting_task(const Entry *entry)
{
    return visit_of(entry) != NULL;
}

static Visit *running_visit(const Runtime *runtime)
{
    for (const RunningTask *running = runtime->tasks.running; running; running = running->outer) {
        Visit *visit = visit_of(registry_find(runtime, running->task, &task_kind));
        if (visit) {
            return visit;
        }
    }
    return NULL;
}

KeelConsoleClient visit_running_client(const Runtime *runtime)
{
    const Visit *visit = running_visit(runtime);
    return visit ? visit->client : 0;
}

void visit_note_error(const Runtime *runtime, const char *text)
{
    Visit *visit = running_visit(runtime);
    KeelValue failure = {0};
    if (visit && keel_string_new(runtime->memory, text, strlen(text), &failure) == KEEL_OK) {
        keel_value_release(visit->failure);
        visit->failure = failure;
    }
}

// In the package's state. Argument 1 of these two is the visit's id.

static int keep_reply(lua_State *L, int status, lua_KContext unused)
{
    (void)status;
    (void)unused;
    KeelValue reply = check_named_value(L, 2, "the reply");
    Visit *visit = registry_find(runtime_of(L), (KeelHandle)lua_tointeger(L, 1), &visit_kind);
    if (visit) {
        visit->reply = keel_value_retain(reply);
    }
    close_value_guard(L, -1);
    return 0;
}

static int serve(lua_State *L)
{
    push_guest_module(L, "console.guest.serve");
    const Visit *visit = registry_find(runtime_of(L), (KeelHandle)lua_tointeger(L, 1), &visit_kind);
    if (!visit) {
        return 0;
    }
    // Only now that the task runs can an interrupt that is already waiting reach it.
    if (visit->is_interruptible) {
        const KeelConsolePort *port = console_of(runtime_of(L))->port;
        port->set_task(port->context, visit->client, visit->watch.task);
    }
    push_value(L, visit->request);
    lua_callk(L, 1, 1, 0, keep_reply);
    return keep_reply(L, LUA_OK, 0);
}

static void add_visiting_task(lua_State *L, void *context)
{
    Visit *visit = context;
    lua_pushcfunction(L, serve);
    lua_pushinteger(L, (lua_Integer)visit->entry.id);
    visit->task = task_new(L, 1);
    visit->task->place = (Place){PROMPT_SOURCE, 1};
    entry_bind(visit->task, &visit->entry);
    keel_list_append(&runtime_of(L)->tasks.ready, &((Task *)visit->task)->in_queue);
}

// In the state of the package `keel`. The visit's id is on top of the stack.
static int finish_visit(lua_State *L)
{
    Visit *visit = registry_find(runtime_of(L), (KeelHandle)lua_tointeger(L, -1), &visit_kind);
    if (!visit) {
        return 0;
    }
    // os.exit leaves no reply, and the client is about to be told that the game has ended.
    if (visit->reply.type == KEEL_NIL && runtime_of(L)->is_quitting) {
        return task_suspend(L, "the end", NULL);
    }
    push_value(L, visit->reply);
    if (visit->watch.is_interrupted) {
        lua_pushstring(L, visit->watch.report.message);
    } else {
        push_value(L, visit->failure);
    }
    registry_release(&visit->entry);
    return 2;
}

int visit_package(lua_State *L)
{
    KeelConsoleClient client = (KeelConsoleClient)check_integer(L, 1);
    const char *name = check_text(L, 2);
    bool is_interruptible = lua_toboolean(L, 4);
    KeelValue request = check_value(L, 3);
    Entry *caller = task_check_can_wait(L);
    Runtime *runtime = runtime_of(L);
    Package *package = package_find(runtime, name, strlen(name));
    if (!package) {
        return push_failure(L,
                            lua_pushfstring(L, "%s is no longer loaded; :in picks another", name));
    }
    Visit *visit = registry_add(L, &visit_kind);
    entry_bind(&visit->entry, caller);
    visit->client = client;
    visit->is_interruptible = is_interruptible;
    visit->request = keel_value_retain(request);
    KeelError error;
    if (!vm_try(&package->vm, add_visiting_task, visit, &error)) {
        registry_release(&visit->entry);
        return push_failure(L, error.message);
    }
    watchdog_watch_task(runtime, &visit->watch, visit->task->id);
    lua_pushinteger(L, (lua_Integer)visit->entry.id);
    return task_wait_in(L, &visit->task->waiters, "the prompt's code", finish_visit);
}
