#include "bindings/prefabs/sources.h"

#include "bindings/prefabs/instances.h"
#include "bindings/runtime/handles.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/report.h"

typedef struct Source {
    Entry entry;
    KeelPrefabSource core;
    bool is_patch;
} Source;

// What following starts or ends may change prefabs again. That waits for the next frame after this.
enum { ROUND_LIMIT = 8 };

static bool are_instances_behind(const Prefabs *prefabs)
{
    return prefabs->followed != prefabs->core.generation || prefabs->core.patched.first;
}

static KeelStatus catch_up(Prefabs *prefabs, KeelChanges *changes, KeelError *error)
{
    if (prefabs->followed == prefabs->core.generation) {
        return keel_instances_follow_patches(&prefabs->core, changes, error);
    }
    prefabs->followed = prefabs->core.generation;
    return keel_instances_follow_all(&prefabs->core, changes, error);
}

static void follow(Runtime *runtime, void *state)
{
    Prefabs *prefabs = state;
    if (prefabs->is_following || prefabs->is_reloading) {
        return;
    }
    prefabs->is_following = true;
    for (int round = 0; round < ROUND_LIMIT && are_instances_behind(prefabs); round++) {
        KeelChanges changes = {0};
        KeelError error;
        if (catch_up(prefabs, &changes, &error) != KEEL_OK) {
            runtime_log(runtime, KEEL_LOG_ERROR, "instances could not follow their prefabs: %s",
                        error.message);
        }
        changes_carry_out(runtime, &changes);
    }
    prefabs->is_following = false;
}

// A package that is loading or stopping may have hundreds of sources, and instances follow them
// all at once, before the next frame. Any other change shows on the script's next line.
static void follow_change_by(const Package *package)
{
    Runtime *runtime = package->runtime;
    bool is_loading = package->top_file && !package->lone_script;
    if (!is_loading && !package->vm.is_stopped && !runtime->is_ended && !runtime->reload) {
        follow(runtime, prefabs_state(runtime));
    }
}

void prefabs_forget_templates(const Runtime *runtime)
{
    Prefabs *prefabs = prefabs_state(runtime);
    bool had_followed = prefabs->followed == prefabs->core.generation;
    keel_prefabs_invalidate(&prefabs->core);
    if (had_followed) {
        prefabs->followed = prefabs->core.generation;
    }
}

static KeelStatus add_to_core(Source *source, KeelError *error)
{
    KeelPrefabs *prefabs = prefabs_of(source->entry.package->runtime);
    return source->is_patch ? keel_prefabs_patch(prefabs, &source->core, error)
                            : keel_prefabs_define(prefabs, &source->core, error);
}

static void release_source(Entry *entry)
{
    Source *source = (Source *)entry;
    bool was_added = source->core.prefab != NULL;
    keel_prefabs_remove(prefabs_of(entry->package->runtime), &source->core);
    keel_value_release(source->core.name);
    keel_value_release(source->core.recipe);
    if (was_added) {
        follow_change_by(entry->package);
    }
}

static void set_source_aside(Entry *entry)
{
    Prefabs *prefabs = prefabs_state(entry->package->runtime);
    prefabs->is_reloading = true;
    keel_prefabs_remove(&prefabs->core, &((Source *)entry)->core);
}

static void put_source_back(Entry *entry)
{
    KeelError error;
    if (add_to_core((Source *)entry, &error) != KEEL_OK) {
        vm_log(&entry->package->vm, KEEL_LOG_ERROR, "%s", error.message);
    }
}

static const EntryKind definition_kind = {
    .name = "prefab",
    .class = &handle_class,
    .size = sizeof(Source),
    .release = release_source,
    .set_aside = set_source_aside,
    .put_back = put_source_back,
};

static const EntryKind patch_kind = {
    .name = "prefab patch",
    .class = &handle_class,
    .size = sizeof(Source),
    .release = release_source,
    .set_aside = set_source_aside,
    .put_back = put_source_back,
};

static void add_source(lua_State *L, Source *source, KeelValue name, KeelValue recipe)
{
    Package *package = package_of(L);
    source->is_patch = source->entry.kind == &patch_kind;
    source->core = (KeelPrefabSource){.name = keel_value_retain(name),
                                      .recipe = keel_value_retain(recipe),
                                      .package = package->vm.name,
                                      .rank = package->order};
    prefabs_state(package->runtime)->is_reloading |= package->runtime->reload != NULL;
    KeelError error;
    KeelStatus status = add_to_core(source, &error);
    if (status != KEEL_OK) {
        registry_release(&source->entry);
    }
    check_result(L, status, &error);
    follow_change_by(package);
}

void add_prefab_definition(lua_State *L, KeelValue name, KeelValue recipe)
{
    Source *source = registry_add_for(package_of(L), &definition_kind);
    check_memory(L, source != NULL);
    source->entry.place = place_of_caller(L);
    add_source(L, source, name, recipe);
}

void add_prefab_patch(lua_State *L, KeelValue name, KeelValue recipe)
{
    add_source(L, registry_add(L, &patch_kind), name, recipe);
}

static void report_problem(void *runtime, const KeelPrefabSource *core, bool is_error,
                           const char *text)
{
    if (!core) {
        runtime_log(runtime, KEEL_LOG_WARNING, "%s", text);
        return;
    }
    const Entry *entry = &KEEL_CONTAINER(core, Source, core)->entry;
    KeelError placed;
    keel_error_set(&placed, "%s:%d: %s", entry->place.source, entry->place.line, text);
    if (is_error) {
        report_text(&entry->package->vm, placed.message);
    } else {
        vm_log(&entry->package->vm, KEEL_LOG_WARNING, "%s", placed.message);
    }
}

static void create_prefabs(Runtime *runtime, void *state)
{
    Prefabs *prefabs = state;
    keel_prefabs_open(&prefabs->core, &runtime->world->core);
    prefabs->core.report = report_problem;
    prefabs->core.context = runtime;
}

// Only now, since a patch may come before the definition. No spawn would ever show this mistake.
static void warn_of_stray_patches(const Runtime *runtime, KeelPrefabs *prefabs)
{
    for (size_t i = 0; i < runtime->packages.count; i++) {
        for (KeelLink *link = runtime->packages.items[i]->entries.first; link; link = link->next) {
            Entry *entry = KEEL_CONTAINER(link, Entry, in_package);
            if (entry->kind != &patch_kind) {
                continue;
            }
            const KeelPrefabSource *patch = &((Source *)entry)->core;
            KeelPrefab *prefab = NULL;
            KeelError error;
            if (keel_prefabs_find(prefabs, "", patch->name.string->bytes, &prefab, &error)) {
                keel_prefabs_report(prefabs, patch, false, "a patch has no effect: %s",
                                    error.message);
            }
        }
    }
}

static void finish_loading(Runtime *runtime, void *state)
{
    Prefabs *prefabs = state;
    prefabs->is_reloading = false;
    warn_of_stray_patches(runtime, &prefabs->core);
    follow(runtime, state);
}

static void destroy_prefabs(Runtime *runtime, void *state)
{
    (void)runtime;
    keel_prefabs_close(&((Prefabs *)state)->core);
}

const Module prefab_sources_module = {
    .state_size = sizeof(Prefabs),
    .create = create_prefabs,
    .start = finish_loading,
    .step[PHASE_LOADS] = follow,
    .refresh = finish_loading,
    .destroy = destroy_prefabs,
};
