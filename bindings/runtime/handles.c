#include "bindings/runtime/handles.h"

#include "bindings/runtime/tasks.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/pack.h"

// An awaitable's user value holds its results, once it has them.
enum { RESULTS = 1 };

static bool is_awaitable(const Class *class)
{
    while (class && class != &awaitable_class) {
        class = class->parent;
    }
    return class != NULL;
}

Handle *push_blank_handle(lua_State *L, const EntryKind *kind)
{
    const Class *class = kind ? kind->class : &handle_class;
    Handle *handle = class_new(L, class, sizeof *handle, is_awaitable(class) ? RESULTS : 0);
    handle->kind = kind;
    return handle;
}

void handle_attach(lua_State *L, Entry *entry)
{
    if (is_awaitable(entry->kind->class)) {
        lua_pushvalue(L, -1);
        entry->handle = shelf_put(L, &entry->package->vm.shelf);
    }
}

static void push_handle(lua_State *L, Entry *entry)
{
    if (entry->handle != 0) {
        shelf_push(L, &entry->package->vm.shelf, entry->handle);
        return;
    }
    push_blank_handle(L, entry->kind)->id = entry->id;
    handle_attach(L, entry);
}

void push_plain_handle(lua_State *L, KeelHandle id)
{
    push_blank_handle(L, NULL)->id = id;
}

static Entry *find_entry(lua_State *L, const Handle *handle)
{
    return handle->kind ? registry_find(runtime_of(L), handle->id, handle->kind) : NULL;
}

static const char *name_of_kind(const Handle *handle)
{
    return handle->kind ? handle->kind->name : "handle";
}

static Entry *find_entry_to_end(lua_State *L, const Handle *handle)
{
    Entry *entry = find_entry(L, handle);
    if (entry && entry->kind->is_shared && entry->package != package_of(L)) {
        raise_error(L, "this %s belongs to %s, and only that package may release or bind it",
                    entry->kind->name, entry->package->vm.name);
    }
    return entry;
}

void *check_entry(lua_State *L, int argument, const EntryKind *kind)
{
    const Handle *handle = class_check(L, argument, kind->class);
    if (handle->kind != kind) {
        raise_argument(L, argument, "%s expected, got %s", kind->name, name_of_kind(handle));
    }
    Entry *entry = find_entry(L, handle);
    if (!entry) {
        raise_error(L, "this %s has been released; ask :is_valid() if it may be", kind->name);
    }
    return entry;
}

void handle_complete(lua_State *L, Entry *entry, int count)
{
    pack_values(L, count);
    push_handle(L, entry);
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, RESULTS);
    lua_pop(L, 1);
    tasks_wake(entry->package->runtime, &entry->waiters);
}

typedef struct Outcome {
    Entry *entry;
    const char *failure;
} Outcome;

static void complete(lua_State *L, void *context)
{
    const Outcome *outcome = context;
    if (outcome->failure) {
        push_failure(L, outcome->failure);
    } else {
        lua_pushboolean(L, true);
    }
    handle_complete(L, outcome->entry, lua_gettop(L));
}

void awaitable_finish(Runtime *runtime, KeelHandle id, const char *failure)
{
    Outcome outcome = {registry_find(runtime, id, NULL), failure};
    if (outcome.entry) {
        vm_call(&outcome.entry->package->vm, complete, &outcome);
        registry_release(registry_find(runtime, id, NULL));
    }
}

static bool is_valid(lua_State *L, const Handle *handle)
{
    if (handle->kind) {
        return find_entry(L, handle) != NULL;
    }
    return handle->id != 0 && !handle->is_invalidated;
}

/// Something that was added and can be removed again: a listener, hold, bundle, timer or task.
/// Dropping the Lua reference releases nothing; a `<close>` variable does, and so does the end of
/// the package. Two handles are `==` when their ids are.
/// @class keel.Handle
/// @field id integer unique in the process, and 0 only for `handle.invalid`

static int get_id(lua_State *L)
{
    const Handle *handle = class_check(L, 1, &handle_class);
    lua_pushinteger(L, (lua_Integer)handle->id);
    return 1;
}

/// Whether it still stands for something: it has not been released, nor ended by itself.
/// @method keel.Handle:is_valid
/// @return boolean valid
static int l_handle_is_valid(lua_State *L)
{
    lua_pushboolean(L, is_valid(L, class_check(L, 1, &handle_class)));
    return 1;
}

/// Another name for `release`.
/// @method keel.Handle:invalidate

/// Ends what the handle stands for. Harmless when repeated.
/// @method keel.Handle:release
int l_handle_release(lua_State *L)
{
    Handle *handle = class_check(L, 1, &handle_class);
    handle->is_invalidated = true;
    registry_release(find_entry_to_end(L, handle));
    return 0;
}

static KeelList *check_dependants(lua_State *L, int argument)
{
    for (const Module *const *module = runtime_of(L)->options.modules; *module; module++) {
        KeelList *dependants = NULL;
        if ((*module)->find_dependants && (*module)->find_dependants(L, argument, &dependants)) {
            return dependants;
        }
    }
    raise_argument(L, argument, "a living actor or component expected, got %s",
                   luaL_typename(L, argument));
}

// A generated handle gets an entry only when something must be able to end it.
static Entry *register_generated(lua_State *L, Handle *handle)
{
    static const EntryKind kind = {.name = "handle", .class = &handle_class, .size = sizeof(Entry)};
    Entry *entry = registry_add_with_id(package_of(L), &kind, handle->id);
    check_memory(L, entry != NULL);
    handle->kind = &kind;
    return entry;
}

/// Makes it end when an actor or a component does, in place of any that it was bound to before.
/// Harmless on one that has ended.
/// @method keel.Handle:bind
/// @param owner keel.Actor|keel.Component
/// @return self handle
static int l_handle_bind(lua_State *L)
{
    Handle *handle = class_check(L, 1, &handle_class);
    KeelList *dependants = check_dependants(L, 2);
    bool is_generated = !handle->kind && is_valid(L, handle);
    Entry *entry = is_generated ? register_generated(L, handle) : find_entry_to_end(L, handle);
    if (entry && dependants) {
        keel_list_append(dependants, &entry->in_owner);
    } else {
        registry_release(entry);
    }
    lua_settop(L, 1);
    return 1;
}

static int compare_handles(lua_State *L)
{
    const Handle *a = class_test(L, 1, &handle_class);
    const Handle *b = class_test(L, 2, &handle_class);
    lua_pushboolean(L, a && b && a->id == b->id);
    return 1;
}

static int describe_handle(lua_State *L)
{
    const Handle *handle = class_check(L, 1, &handle_class);
    lua_pushfstring(L, "%s %I%s", name_of_kind(handle), (lua_Integer)handle->id,
                    is_valid(L, handle) ? "" : " (invalid)");
    return 1;
}

const Class handle_class = {
    .name = "keel.Handle",
    .methods = (const luaL_Reg[]){{"is_valid", l_handle_is_valid},
                                  {"release", l_handle_release},
                                  {"invalidate", l_handle_release},
                                  {"bind", l_handle_bind},
                                  {0}},
    .properties = (const luaL_Reg[]){{"id", get_id}, {0}},
    .metamethods = (const luaL_Reg[]){{"__close", l_handle_release},
                                      {"__eq", compare_handles},
                                      {"__tostring", describe_handle},
                                      {0}},
};

/// The handle of something that takes time.
/// @class keel.Awaitable: keel.Handle

/// Waits, in a task, until it is done. Gives its results, or `nil` and a message, which is
/// `"cancelled"` if it was released first. Once it is done, this returns at once, anywhere.
/// @method keel.Awaitable:wait
/// @return any ... its results
static int l_awaitable_wait(lua_State *L)
{
    const Handle *handle = class_check(L, 1, &awaitable_class);
    lua_settop(L, 1);
    if (lua_getiuservalue(L, 1, RESULTS) == LUA_TTABLE) {
        return unpack_values(L);
    }
    Entry *entry = find_entry(L, handle);
    if (!entry) {
        return push_failure(L, "cancelled");
    }
    if (task_check_can_wait(L) == entry) {
        raise_error(L, "a task cannot wait for itself");
    }
    return task_wait_in(L, &entry->waiters, entry->kind->name, l_awaitable_wait);
}

const Class awaitable_class = {
    .name = "keel.Awaitable",
    .parent = &handle_class,
    .methods = (const luaL_Reg[]){{"wait", l_awaitable_wait}, {0}},
};
