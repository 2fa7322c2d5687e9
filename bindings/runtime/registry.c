#include "bindings/runtime/registry.h"

#include "bindings/runtime/handles.h"
#include "bindings/runtime/runner.h"
#include "bindings/vm/arguments.h"

// A reload starts a file's tasks anew, so what they add must go with them, or it would double.
static const char *adding_file(const Package *package)
{
    const RunningTask *running = package->runtime->tasks.running;
    if (package->top_file || !running || running->thread != package->vm.running) {
        return package->top_file;
    }
    const Entry *task = registry_find(package->runtime, running->task, NULL);
    return task ? task->file : NULL;
}

void *registry_add_for(Package *package, const EntryKind *kind)
{
    return registry_add_with_id(package, kind, keel_handle_generate());
}

void *registry_add_with_id(Package *package, const EntryKind *kind, KeelHandle id)
{
    Runtime *runtime = package->runtime;
    Entry *entry = keel_allocate(package->vm.memory, kind->size);
    if (!entry) {
        return NULL;
    }
    entry->id = id;
    if (!keel_map_put_id(runtime->memory, &runtime->entries, entry->id, entry)) {
        keel_free(entry);
        return NULL;
    }
    entry->kind = kind;
    entry->package = package;
    entry->place = (Place){"?", 0};
    entry->file = adding_file(package);
    keel_list_append(&package->entries, &entry->in_package);
    return entry;
}

void *registry_add(lua_State *L, const EntryKind *kind)
{
    Package *package = package_of(L);
    // The handle comes first: once the entry exists, a raise would leave it behind.
    Handle *handle = push_blank_handle(L, kind);
    Entry *entry = registry_add_for(package, kind);
    check_memory(L, entry != NULL);
    handle->id = entry->id;
    entry->place = place_of_caller(L);
    handle_attach(L, entry);
    return entry;
}

void *registry_find(const Runtime *runtime, KeelHandle id, const EntryKind *kind)
{
    Entry *entry = keel_map_get_id(&runtime->entries, id);
    return entry && (!kind || entry->kind == kind) ? entry : NULL;
}

void registry_release(Entry *entry)
{
    if (!entry || !keel_map_remove_id(&entry->package->runtime->entries, entry->id)) {
        return;
    }
    Package *package = entry->package;
    keel_list_remove(&entry->in_package);
    keel_list_remove(&entry->in_owner);
    tasks_wake(package->runtime, &entry->waiters);
    if (entry->kind->release) {
        entry->kind->release(entry);
    }
    registry_release_dependants(&entry->dependants);
    shelf_drop(&package->vm.shelf, &entry->handle);
    for (int slot = 0; slot < ENTRY_SLOTS; slot++) {
        shelf_drop(&package->vm.shelf, &entry->slots[slot]);
    }
    keel_free(entry);
}

void registry_release_dependants(KeelList *dependants)
{
    while (dependants->last) {
        registry_release(KEEL_CONTAINER(dependants->last, Entry, in_owner));
    }
}

void registry_release_package(Package *package)
{
    while (package->entries.last) {
        registry_release(KEEL_CONTAINER(package->entries.last, Entry, in_package));
    }
}

void entry_bind(Entry *entry, Entry *owner)
{
    keel_list_append(&owner->dependants, &entry->in_owner);
}

void entry_keep(lua_State *L, Entry *entry, int slot, int index)
{
    Shelf *shelf = &entry->package->vm.shelf;
    int place = 0;
    if (!lua_isnoneornil(L, index)) {
        lua_pushvalue(L, index);
        place = shelf_put(L, shelf);
    }
    shelf_drop(shelf, &entry->slots[slot]);
    entry->slots[slot] = place;
}

bool entry_push(lua_State *L, const Entry *entry, int slot)
{
    if (entry->slots[slot] == 0) {
        lua_pushnil(L);
        return false;
    }
    shelf_push(L, &entry->package->vm.shelf, entry->slots[slot]);
    return true;
}
