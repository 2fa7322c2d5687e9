/// A plain table for each package, which a save holds and a read refills in place. It takes any
/// value, actors included.
/// @module storage
/// @field [string] any whatever the package keeps
#include "bindings/saves/storage.h"

#include "bindings/runtime/handles.h"
#include "bindings/saves/sections.h"
#include "bindings/values/convert.h"
#include "bindings/values/from_lua.h"
#include "bindings/vm/arguments.h"
#include "core/value/codec.h"

#define STORAGE_NAME "keel.storage"

// The columns of the section's rows.
enum { NAME, VERSION, DATA, WIDTH };

// What a package had at the last read, good write or stop.
typedef struct Stored {
    KeelValue name;
    KeelValue version;
    KeelValue data; // a table, or nil for an empty one
} Stored;

typedef KEEL_ARRAY(Stored) StoredList;

static StoredList *stored_of(const Runtime *runtime)
{
    return runtime_state(runtime, &storage_module);
}

static void forget(Stored stored)
{
    keel_value_release(stored.name);
    keel_value_release(stored.version);
    keel_value_release(stored.data);
}

static void forget_all(StoredList *list)
{
    while (list->count > 0) {
        forget(list->items[--list->count]);
    }
}

static Stored *find_stored(const Package *package)
{
    const StoredList *list = stored_of(package->runtime);
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].name.string->bytes, package->vm.name) == 0) {
            return &list->items[i];
        }
    }
    return NULL;
}

// Takes `data`. False when out of memory.
static bool remember(const Package *package, KeelValue data)
{
    Stored *stored = find_stored(package);
    KeelMemory *memory = package->runtime->memory;
    StoredList *list = stored_of(package->runtime);
    const char *name = package->vm.name;
    const char *version = package->manifest.version;
    Stored fresh = {.data = data};
    bool is_made = keel_string_new(memory, name, strlen(name), &fresh.name) == KEEL_OK &&
                   keel_string_new(memory, version, strlen(version), &fresh.version) == KEEL_OK &&
                   (stored || keel_array_push(memory, list, fresh));
    if (is_made && stored) {
        forget(*stored);
        *stored = fresh;
    } else if (!is_made) {
        forget(fresh);
    }
    return is_made;
}

// A mod that stops in play leaves its storage as it was at that moment, like its components.
static void release_storage(Entry *entry)
{
    const Runtime *runtime = entry->package->runtime;
    lua_State *L = entry->package->vm.spare;
    if (!entry->package->has_loaded || runtime->is_ended) {
        return;
    }
    KeelValue data = {0};
    Offence offence;
    if (entry_push(L, entry, 0) && value_from_lua(L, -1, &data, &offence) == KEEL_OK) {
        remember(entry->package, data);
    }
    lua_pop(L, 1);
}

static const EntryKind storage_kind = {
    .name = "storage",
    .class = &handle_class,
    .size = sizeof(Entry),
    .release = release_storage,
};

static void push_stored_data(lua_State *L)
{
    const Stored *stored = find_stored(package_of(L));
    if (stored && stored->data.type == KEEL_TABLE) {
        // The package may have defined its structs since the read.
        KeelValue *revived = push_value_guard(L);
        const KeelSchemas *schemas = &runtime_of(L)->schemas;
        check_status(L, keel_codec_revive(vm_of(L)->memory, schemas, stored->data, revived));
        push_value(L, *revived);
        close_value_guard(L, -2);
        lua_remove(L, -2);
    } else {
        lua_newtable(L);
    }
}

static int open_storage(lua_State *L)
{
    if (lua_getfield(L, LUA_REGISTRYINDEX, STORAGE_NAME) != LUA_TNIL) {
        return 1;
    }
    push_stored_data(L);
    Entry *entry = registry_add_for(package_of(L), &storage_kind);
    check_memory(L, entry != NULL);
    entry->file = NULL;
    entry->place = place_of_caller(L);
    entry_keep(L, entry, 0, -1);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, STORAGE_NAME);
    return 1;
}

// Pushes the package's storage, or nil if it has never used it. A script that assigns to
// `keel.storage` means the new table.
static int push_storage(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_pushliteral(L, "keel");
    if (lua_rawget(L, -2) == LUA_TTABLE) {
        lua_pushliteral(L, "storage");
        if (lua_rawget(L, -2) != LUA_TNIL) {
            return lua_type(L, -1);
        }
    }
    return lua_getfield(L, LUA_REGISTRYINDEX, STORAGE_NAME);
}

static void copy_storage(lua_State *L, void *context)
{
    int type = push_storage(L);
    if (type == LUA_TNIL) {
        const Stored *stored = find_stored(package_of(L));
        *(KeelValue *)context = stored ? keel_value_retain(stored->data) : (KeelValue){0};
        return;
    }
    if (type != LUA_TTABLE) {
        lua_pushfstring(L, STORAGE_NAME " is a %s; keep it a table", lua_typename(L, type));
        lua_error(L);
    }
    Offence offence;
    KeelStatus status = value_from_lua(L, -1, context, &offence);
    if (status != KEEL_OK) {
        KeelError error;
        offence_describe(&offence, status, STORAGE_NAME, &error);
        lua_pushstring(L, error.message);
        lua_error(L);
    }
}

static KeelStatus write_data(SaveWriter *writer, KeelValue data, KeelError *error)
{
    KeelValue packed = {0};
    KeelStatus status = keel_capture_pack(writer->capture, data, &packed, error);
    return status == KEEL_OK ? section_put(writer, packed, error) : status;
}

static KeelStatus write_row(SaveWriter *writer, const Stored *stored, KeelError *error)
{
    KeelStatus status = section_put(writer, keel_value_retain(stored->name), error);
    if (status == KEEL_OK) {
        status = section_put(writer, keel_value_retain(stored->version), error);
    }
    if (status == KEEL_OK) {
        status = write_data(writer, stored->data, error);
    }
    if (status != KEEL_OK) {
        keel_error_set(error, STORAGE_NAME " of %s: %s", stored->name.string->bytes,
                       error->message);
    }
    return status;
}

// Remembers a running package's storage, if a save can hold it.
static KeelStatus refresh(SaveWriter *writer, Package *package, KeelError *error)
{
    KeelValue data = {0};
    KeelStatus status = vm_try(&package->vm, copy_storage, &data, error) ? KEEL_OK : KEEL_INVALID;
    // Packing makes a value larger, and a mod's must not fail the save later on.
    if (status == KEEL_OK && package->role == PACKAGE_MOD) {
        status = write_data(writer, data, error);
        keel_buffer_truncate(&writer->out, 0);
    }
    if (status != KEEL_OK) {
        keel_value_release(data);
        return status;
    }
    return remember(package, data) ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus write_storage(SaveWriter *writer, KeelError *error)
{
    Runtime *runtime = writer->runtime;
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < runtime->packages.count && status == KEEL_OK; i++) {
        Package *package = runtime->packages.items[i];
        status = package->vm.is_stopped ? KEEL_OK : refresh(writer, package, error);
        if (status != KEEL_OK && package->role == PACKAGE_MOD) {
            vm_log(&package->vm, KEEL_LOG_WARNING,
                   "%s; the save holds this mod's last good storage instead", error->message);
            status = KEEL_OK;
        }
    }
    const StoredList *list = stored_of(runtime);
    for (size_t i = 0; i < list->count && status == KEEL_OK; i++) {
        status = write_row(writer, &list->items[i], error);
    }
    return status;
}

static KeelStatus unpack_row(KeelRestore *restore, KeelValue *row, KeelError *error)
{
    if (row[NAME].type != KEEL_STRING || row[VERSION].type != KEEL_STRING) {
        return keel_fail(error, KEEL_DAMAGED, "its list of packages is not valid");
    }
    KeelValue data = {0};
    KeelStatus status = keel_restore_unpack(restore, row[DATA], &data, error);
    keel_value_release(row[DATA]);
    row[DATA] = data;
    if (status == KEEL_OK && data.type != KEEL_TABLE && data.type != KEEL_NIL) {
        status = keel_fail(error, KEEL_DAMAGED, "it is not a table");
    }
    if (status != KEEL_OK) {
        keel_error_set(error, STORAGE_NAME " of %s: %s", row[NAME].string->bytes, error->message);
    }
    return status;
}

static KeelStatus check_storage(SectionValues *section, KeelError *error)
{
    size_t count = section->values.count;
    if (count % WIDTH != 0) {
        return keel_fail(error, KEEL_DAMAGED, "its list of packages is not valid");
    }
    if (!keel_array_reserve(section->runtime->memory, stored_of(section->runtime), count / WIDTH)) {
        return keel_fail_memory(error);
    }
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < count && status == KEEL_OK; i += WIDTH) {
        status = unpack_row(section->restore, &section->values.items[i], error);
    }
    return status;
}

static void refill(lua_State *L, void *unused)
{
    (void)unused;
    if (push_storage(L) != LUA_TTABLE) {
        return;
    }
    int storage = lua_gettop(L);
    push_stored_data(L);
    for (lua_pushnil(L); lua_next(L, storage);) {
        lua_pop(L, 1);
        lua_pushvalue(L, -1);
        lua_pushnil(L);
        lua_rawset(L, storage);
    }
    for (lua_pushnil(L); lua_next(L, storage + 1);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, storage);
    }
}

static void apply_storage(SectionValues *section)
{
    Runtime *runtime = section->runtime;
    StoredList *list = stored_of(runtime);
    forget_all(list);
    for (size_t i = 0; i < section->values.count; i += WIDTH) {
        const KeelValue *row = &section->values.items[i];
        list->items[list->count++] = (Stored){
            .name = keel_value_retain(row[NAME]),
            .version = keel_value_retain(row[VERSION]),
            .data = keel_value_retain(row[DATA]),
        };
    }
    for (size_t i = 0; i < runtime->packages.count; i++) {
        vm_call(&runtime->packages.items[i]->vm, refill, NULL);
    }
}

const Section storage_section = {
    .name = "storage",
    .write = write_storage,
    .check = check_storage,
    .apply = apply_storage,
};

int push_saved_version(lua_State *L, void *unused)
{
    (void)unused;
    const Stored *stored = find_stored(package_of(L));
    push_value(L, stored ? stored->version : (KeelValue){0});
    return 1;
}

void storage_announce_kept(Package *mod)
{
    Saves *saves = runtime_state(mod->runtime, &save_module);
    if (find_stored(mod)) {
        callbacks_call_in(mod, &saves->on_read, push_saved_version, NULL);
    }
}

static void destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    StoredList *list = state;
    forget_all(list);
    keel_array_free(list);
}

const Module storage_module = {
    .name = "storage",
    .open = open_storage,
    .state_size = sizeof(StoredList),
    .destroy = destroy,
};
