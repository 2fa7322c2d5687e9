#include "bindings/loading/bundles.h"

#include "bindings/loading/asset_limit.h"
#include "bindings/loading/holds.h"
#include "bindings/runtime/handles.h"

static KeelFileOrigin find_origin(void *runtime, KeelFileOrigin own)
{
    return package_find_origin(runtime, own);
}

Bundles *bundles_of(const Runtime *runtime)
{
    Bundles *bundles = runtime_state(runtime, &bundle_module);
    if (!bundles->core.assets.platform) {
        bundles->core.assets = (KeelAssets){
            .platform = runtime->platform,
            .memory = runtime->memory,
            .find_origin = find_origin,
            .context = (void *)runtime,
        };
    }
    return bundles;
}

static void release_bundle(Entry *entry)
{
    Bundle *bundle = (Bundle *)entry;
    if (bundle->core.bundles) {
        keel_list_remove(&bundle->in_runtime);
        keel_bundle_close(&bundle->core);
    }
}

const EntryKind bundle_kind = {
    .name = "bundle",
    .class = &bundle_class,
    .size = sizeof(Bundle),
    .release = release_bundle,
};

// A package that is absent is like a file that is: an optional mod's art may be asked for.
static KeelStatus request(Bundle *bundle, const char *name, KeelError *error)
{
    Package *package = NULL;
    const char *pattern = NULL;
    KeelError reason;
    if (package_resolve(bundle->entry.package, name, &package, &pattern, &reason) != KEEL_OK) {
        return keel_bundle_add_missing(&bundle->core, "", name, reason.message, error);
    }
    char *prefix = keel_copy_bytes(bundle->core.memory, name, (size_t)(pattern - name));
    if (!prefix) {
        return keel_fail_memory(error);
    }
    KeelStatus status = keel_bundle_request(&bundle->core, package->files, prefix, pattern, error);
    keel_free(prefix);
    return status;
}

static void move_hold(Runtime *runtime, KeelHandle id, double progress)
{
    Hold *hold = registry_find(runtime, id, &hold_kind);
    if (hold) {
        hold_set_progress(hold, progress); // the load goes on, even when nobody can be told
    }
}

static KeelStatus add_hold(Bundle *bundle, BundleOptions options, KeelError *error)
{
    Runtime *runtime = bundle->entry.package->runtime;
    KeelHandle id = bundle->entry.id;
    HoldOptions hold = {.reason = options.hold, .text = options.hold, .priority = options.priority};
    KeelStatus status = hold_add_for(&bundle->entry, hold, &bundle->hold);
    if (status != KEEL_OK) {
        return keel_fail(error, status, "cannot add the hold: %s", keel_status_text(status));
    }
    bundle = registry_find(runtime, id, &bundle_kind);
    if (bundle) {
        move_hold(runtime, bundle->hold, 0);
    }
    return KEEL_OK;
}

KeelStatus bundle_start(Bundle *bundle, BundleOptions options, KeelError *error)
{
    Package *package = bundle->entry.package;
    Bundles *bundles = bundles_of(package->runtime);
    KeelHandle id = bundle->entry.id;
    bundle->on_done = options.on_done;
    bundle->owner = options.owner;
    keel_bundle_open(&bundles->core, &bundle->core, package->vm.memory, options.priority);
    keel_list_append(&bundles->all, &bundle->in_runtime);

    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < options.paths.count && status == KEEL_OK; i++) {
        status = request(bundle, options.paths.items[i], error);
    }
    if (status == KEEL_OK) {
        keel_bundle_start(&bundle->core);
        status = options.hold ? add_hold(bundle, options, error) : KEEL_OK;
    }
    if (status != KEEL_OK) {
        registry_release(registry_find(package->runtime, id, &bundle_kind));
    }
    return status;
}

void bundle_summarize_failures(const Bundle *bundle, KeelError *summary)
{
    const KeelBundleEntry *first = bundle->core.first;
    while (!keel_bundle_entry_failure(first)) {
        first = first->next;
    }
    keel_error_set(summary, "%zu of %zu did not load%s: %s", bundle->core.failures,
                   bundle->core.count, bundle->core.failures > 1 ? ", the first" : "",
                   keel_bundle_entry_failure(first));
}

void push_bundle_assets(lua_State *L, const Bundle *bundle)
{
    lua_createtable(L, (int)(bundle->core.count - bundle->core.failures), 0);
    lua_Integer count = 0;
    for (const KeelBundleEntry *entry = bundle->core.first; entry; entry = entry->next) {
        if (entry->asset && entry->asset->state == KEEL_ASSET_READY) {
            push_asset(L, entry);
            lua_rawseti(L, -2, ++count);
        }
    }
}

static void push_errors(lua_State *L, const Bundle *bundle)
{
    lua_createtable(L, (int)bundle->core.failures, 0);
    lua_Integer count = 0;
    for (const KeelBundleEntry *entry = bundle->core.first; entry; entry = entry->next) {
        const char *message = keel_bundle_entry_failure(entry);
        if (message) {
            lua_createtable(L, 0, 2);
            lua_pushfstring(L, "%s%s", entry->prefix, entry->path);
            lua_setfield(L, -2, "path");
            lua_pushstring(L, message);
            lua_setfield(L, -2, "message");
            lua_rawseti(L, -2, ++count);
        }
    }
}

static int push_fraction(lua_State *L, void *context)
{
    lua_pushnumber(L, *(const double *)context);
    return 1;
}

static int push_outcome(lua_State *L, void *context)
{
    push_bundle_assets(L, context);
    push_errors(L, context);
    return 2;
}

static void complete_handle(lua_State *L, void *context)
{
    Bundle *bundle = context;
    if (bundle->core.failures == 0) {
        lua_pushboolean(L, true);
        handle_complete(L, &bundle->entry, 1);
        return;
    }
    KeelError summary;
    bundle_summarize_failures(bundle, &summary);
    lua_pushnil(L);
    lua_pushstring(L, summary.message);
    push_errors(L, bundle);
    handle_complete(L, &bundle->entry, 3);
}

// Each step below may run scripts that release the bundle, so it is found again after each.

static void deliver_progress(Runtime *runtime, Bundle *bundle)
{
    KeelHandle id = bundle->entry.id;
    double progress = bundle->core.progress;
    KeelHandle hold = bundle->hold;
    asset_limit_enforce(bundle);
    move_hold(runtime, hold, progress);
    bundle = registry_find(runtime, id, &bundle_kind);
    if (bundle) {
        entry_call(&bundle->entry, BUNDLE_ON_PROGRESS, push_fraction, &progress);
    }
}

static void deliver_end(Runtime *runtime, Bundle *bundle)
{
    KeelHandle id = bundle->entry.id;
    KeelHandle hold = bundle->hold;
    if (bundle->entry.handle && !vm_call(&bundle->entry.package->vm, complete_handle, bundle)) {
        registry_release(registry_find(runtime, id, &bundle_kind)); // so that none waits for ever
    }
    registry_release(registry_find(runtime, hold, &hold_kind));
    bundle = registry_find(runtime, id, &bundle_kind);
    if (bundle) {
        entry_call(&bundle->entry, BUNDLE_ON_COMPLETE, push_outcome, bundle);
    }
    bundle = registry_find(runtime, id, &bundle_kind);
    if (bundle && bundle->on_done) {
        bundle->on_done(bundle, bundle->owner);
    }
}

void bundles_deliver(Runtime *runtime, void *state)
{
    Bundles *bundles = state;
    if (runtime->have_overrides_changed) {
        runtime->have_overrides_changed = false;
        keel_assets_follow_origins(&bundles->core.assets);
    }
    keel_bundles_pump(&bundles->core);
    KeelBundleEvent event;
    while (keel_bundles_next_event(&bundles->core, &event)) {
        Bundle *bundle = KEEL_CONTAINER(event.bundle, Bundle, core);
        if (event.change == KEEL_BUNDLE_PROGRESS) {
            deliver_progress(runtime, bundle);
        } else {
            deliver_end(runtime, bundle);
        }
    }
}
