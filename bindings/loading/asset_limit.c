#include "bindings/loading/asset_limit.h"

#include "bindings/runtime/watchdog.h"

enum { BYTES_PER_PIXEL = 4 };

typedef struct Tally {
    KeelMemory *memory;
    KeelMap counted;
    size_t bytes;
} Tally;

// Each asset counts once, however often it is held.
static void count_asset(KeelAsset *asset, void *context)
{
    Tally *tally = context;
    uint64_t id = (uintptr_t)asset;
    if (asset && asset->state == KEEL_ASSET_READY && !keel_map_get_id(&tally->counted, id) &&
        keel_map_put_id(tally->memory, &tally->counted, id, asset)) {
        size_t pixels = (size_t)asset->image.width * asset->image.height;
        tally->bytes += asset->size + pixels * BYTES_PER_PIXEL;
    }
}

static size_t count_bytes(lua_State *L)
{
    const Package *package = package_of(L);
    Tally tally = {.memory = package->runtime->memory};
    for (KeelLink *link = bundles_of(package->runtime)->all.first; link; link = link->next) {
        const Bundle *bundle = KEEL_CONTAINER(link, Bundle, in_runtime);
        const KeelBundleEntry *entry = bundle->entry.package == package ? bundle->core.first : NULL;
        for (; entry; entry = entry->next) {
            count_asset(entry->asset, &tally);
        }
    }
    asset_objects_visit(L, count_asset, &tally);
    keel_map_free(&tally.counted);
    return tally.bytes;
}

static void check_limit(lua_State *L, void *is_over)
{
    size_t limit = watchdog_asset_limit(runtime_of(L));
    if (count_bytes(L) > limit) {
        lua_gc(L, LUA_GCCOLLECT);
        *(bool *)is_over = count_bytes(L) > limit;
    }
}

void asset_limit_enforce(const Bundle *bundle)
{
    Package *package = bundle->entry.package;
    Place place = bundle->entry.place;
    size_t limit = watchdog_asset_limit(package->runtime);
    if (package->role != PACKAGE_MOD || bundles_of(package->runtime)->core.assets.bytes <= limit) {
        return;
    }
    bool is_over = false;
    if (vm_try(&package->vm, check_limit, &is_over, NULL) && is_over) {
        KeelError reason;
        keel_error_set(&reason,
                       "%s:%d: stopped at the limit of %zu MiB of assets; release the bundles "
                       "that are no longer needed",
                       place.source, place.line, limit >> 20);
        package->vm.group->on_breach(&package->vm, reason.message);
    }
}
