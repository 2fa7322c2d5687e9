#include "bindings/settings/block_entries.h"

#include "bindings/runtime/handles.h"
#include "bindings/runtime/registry.h"
#include "bindings/values/retarget.h"
#include "bindings/values/view.h"
#include "bindings/vm/arguments.h"

typedef struct BlockEntry {
    Entry entry;
    KeelBlock *block;
} BlockEntry;

static void refuse_write(lua_State *L, void *context)
{
    (void)context;
    raise_error(L, "these settings can no longer be changed: their package has stopped, or no "
                   "longer defines them");
}

static const ViewHooks orphan_hooks = {.before_write = refuse_write};
static const KeelOwner orphan_owner = {.hooks = &orphan_hooks};

static void retarget(Runtime *runtime, KeelValue from, KeelValue to)
{
    views_retarget(&runtime->builtin->vm, from, to);
    for (size_t i = 0; i < runtime->packages.count; i++) {
        views_retarget(&runtime->packages.items[i]->vm, from, to);
    }
}

static void release_block(Entry *entry)
{
    KeelBlock *block = ((BlockEntry *)entry)->block;
    if (!block) {
        return;
    }
    Runtime *runtime = entry->package->runtime;
    SettingsState *state = runtime_state(runtime, &settings_module);
    const KeelBlock *predecessor = block->predecessor;
    bool is_last = !predecessor && !block->successor;
    KeelValue values = keel_value_retain(block->values);
    keel_settings_remove(block);
    keel_node_set_owner(values.node, &orphan_owner);
    if (predecessor) {
        retarget(runtime, values, predecessor->values);
    }
    if (!is_last || !keel_array_push(runtime->memory, &state->orphans, values)) {
        keel_value_release(values);
    }
}

static void set_block_aside(Entry *entry)
{
    ((BlockEntry *)entry)->block->is_replaceable = true;
}

static void put_block_back(Entry *entry)
{
    ((BlockEntry *)entry)->block->is_replaceable = false;
}

static const EntryKind block_kind = {
    .name = "settings",
    .class = &handle_class,
    .size = sizeof(BlockEntry),
    .release = release_block,
    .set_aside = set_block_aside,
    .put_back = put_block_back,
};

// The struct that scripts may still know as this block, owned, or nil.
static KeelValue take_earlier_values(Runtime *runtime, const KeelBlock *block)
{
    if (block->predecessor) {
        return keel_value_retain(block->predecessor->values);
    }
    SettingsState *state = runtime_state(runtime, &settings_module);
    for (size_t i = 0; i < state->orphans.count; i++) {
        KeelValue orphan = state->orphans.items[i];
        if (keel_schema_is(keel_struct_schema(orphan.node), keel_block_id(block))) {
            keel_array_remove(&state->orphans, i);
            return orphan;
        }
    }
    return (KeelValue){0};
}

KeelBlock *define_block(lua_State *L, KeelBlockDefinition definition)
{
    Package *package = package_of(L);
    KeelSettings *settings = settings_of(L);
    BlockEntry *entry = registry_add_for(package, &block_kind);
    check_memory(L, entry != NULL);
    entry->entry.place = place_of_caller(L);
    KeelError error;
    if (keel_settings_define(settings, package->vm.memory, definition, &entry->block, &error) !=
        KEEL_OK) {
        registry_release(&entry->entry);
        raise_error(L, "%s", error.message);
    }
    KeelValue earlier = take_earlier_values(package->runtime, entry->block);
    if (earlier.type != KEEL_NIL) {
        retarget(package->runtime, earlier, entry->block->values);
        keel_value_release(earlier);
    }
    return entry->block;
}
