#include "core/loading/bundles.h"

#include "core/base/glob.h"

// Memory that lasts as long as the bundle.
static void *keep(KeelBundle *bundle, void *block)
{
    if (block && !keel_array_push(bundle->memory, &bundle->blocks, block)) {
        keel_free(block);
        return NULL;
    }
    return block;
}

static KeelBundleEntry *make_entries(KeelBundle *bundle, size_t count)
{
    return keep(bundle, keel_allocate(bundle->memory, count * sizeof(KeelBundleEntry)));
}

static const char *keep_text(KeelBundle *bundle, const char *text)
{
    return *text ? keep(bundle, keel_copy_text(bundle->memory, text)) : "";
}

static void settle_entry(KeelBundleEntry *entry)
{
    entry->bundle->settled_weight += entry->weight;
    entry->bundle->failures += keel_bundle_entry_failure(entry) != NULL;
}

static void settle_claims(KeelAsset *asset)
{
    for (KeelLink *claim = asset->claims.first; claim; claim = claim->next) {
        settle_entry(KEEL_CONTAINER(claim, KeelBundleEntry, claim));
    }
}

static void append_entry(KeelBundle *bundle, KeelBundleEntry *entry)
{
    entry->bundle = bundle;
    *(bundle->last ? &bundle->last->next : &bundle->first) = entry;
    bundle->last = entry;
    bundle->count++;
    bundle->weight += entry->weight;
    if (!entry->asset || entry->asset->state != KEEL_ASSET_LOADING) {
        settle_entry(entry);
    }
}

// The bundle that is being filled made the newest claims.
static bool has_claimed(const KeelBundle *bundle, const KeelFile *file)
{
    const KeelAsset *asset = keel_assets_find(&bundle->bundles->assets, file);
    KeelLink *newest = asset ? asset->claims.last : NULL;
    return newest && KEEL_CONTAINER(newest, KeelBundleEntry, claim)->bundle == bundle;
}

// One more than the size, so that an empty file still counts. A zip may claim any size.
static uint64_t weight_of(const KeelFile *file)
{
    uint64_t size = keel_file_size(file);
    return (size < KEEL_FILE_LIMIT ? size : KEEL_FILE_LIMIT) + 1;
}

static KeelStatus add_files(KeelBundle *bundle, KeelFiles *files, const char *prefix,
                            const KeelFile *const *list, size_t count, KeelError *error)
{
    KeelBundleEntry *entries = make_entries(bundle, count);
    prefix = keep_text(bundle, prefix);
    if (!entries || !prefix) {
        return keel_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        if (has_claimed(bundle, list[i])) {
            continue;
        }
        KeelBundleEntry *entry = &entries[i];
        entry->prefix = prefix;
        entry->path = keel_file_path(list[i]);
        entry->weight = weight_of(list[i]);
        entry->asset = keel_assets_claim(&bundle->bundles->assets, files, list[i], bundle->priority,
                                         &entry->claim);
        if (!entry->asset) {
            return keel_fail_memory(error);
        }
        append_entry(bundle, entry);
    }
    return KEEL_OK;
}

static KeelStatus add_path(KeelBundle *bundle, KeelFiles *files, const char *prefix,
                           const char *path, KeelError *error)
{
    const KeelFile *file = NULL;
    KeelStatus status = keel_files_find(files, path, &file, error);
    return status == KEEL_OK ? add_files(bundle, files, prefix, &file, 1, error) : status;
}

static KeelStatus add_matches(KeelBundle *bundle, KeelFiles *files, const char *prefix,
                              const char *glob, KeelError *error)
{
    KeelFileList list = {0};
    KeelStatus status = keel_files_list(files, glob, bundle->memory, &list, error);
    if (status == KEEL_OK && list.count == 0) {
        status = keel_fail(error, KEEL_NOT_FOUND, "no file matches '%s%s'", prefix, glob);
    } else if (status == KEEL_OK) {
        status = add_files(bundle, files, prefix, list.items, list.count, error);
    }
    keel_array_free(&list);
    return status;
}

void keel_bundle_open(KeelBundles *bundles, KeelBundle *bundle, KeelMemory *memory,
                      int64_t priority)
{
    *bundle = (KeelBundle){.bundles = bundles, .memory = memory, .priority = priority};
}

KeelStatus keel_bundle_request(KeelBundle *bundle, KeelFiles *files, const char *prefix,
                               const char *pattern, KeelError *error)
{
    KeelError reason;
    KeelStatus status = keel_is_glob(pattern) ? add_matches(bundle, files, prefix, pattern, &reason)
                                              : add_path(bundle, files, prefix, pattern, &reason);
    if (status == KEEL_NO_MEMORY || status == KEEL_INVALID) {
        return keel_fail(error, status, "%s", reason.message);
    }
    if (status != KEEL_OK) {
        return keel_bundle_add_missing(bundle, prefix, pattern, reason.message, error);
    }
    return KEEL_OK;
}

KeelStatus keel_bundle_add_missing(KeelBundle *bundle, const char *prefix, const char *path,
                                   const char *message, KeelError *error)
{
    KeelBundleEntry *entry = make_entries(bundle, 1);
    if (!entry) {
        return keel_fail_memory(error);
    }
    entry->prefix = keep_text(bundle, prefix);
    entry->path = keep_text(bundle, path);
    entry->missing = keep_text(bundle, message);
    if (!entry->prefix || !entry->path || !entry->missing) {
        return keel_fail_memory(error);
    }
    append_entry(bundle, entry);
    return KEEL_OK;
}

void keel_bundle_start(KeelBundle *bundle)
{
    bundle->pumps_at_start = bundle->bundles->pumps;
    keel_list_append(&bundle->bundles->unfinished, &bundle->link);
    keel_assets_send(&bundle->bundles->assets);
}

static void leave_unfinished(KeelBundle *bundle)
{
    if (bundle->bundles->due == &bundle->link) {
        bundle->bundles->due = bundle->link.next;
    }
    keel_list_remove(&bundle->link);
}

void keel_bundle_close(KeelBundle *bundle)
{
    leave_unfinished(bundle);
    for (KeelBundleEntry *entry = bundle->first; entry; entry = entry->next) {
        if (entry->asset) {
            keel_asset_unclaim(entry->asset, &entry->claim);
        }
    }
    for (size_t i = 0; i < bundle->blocks.count; i++) {
        keel_free(bundle->blocks.items[i]);
    }
    keel_array_free(&bundle->blocks);
    keel_map_free(&bundle->by_file);
    *bundle = (KeelBundle){0};
}

static bool index_entries(KeelBundle *bundle)
{
    for (KeelBundleEntry *entry = bundle->first; entry; entry = entry->next) {
        if (entry->asset && !keel_map_put_id(bundle->memory, &bundle->by_file,
                                             (uintptr_t)entry->asset->file, entry)) {
            keel_map_free(&bundle->by_file);
            return false;
        }
    }
    return true;
}

const KeelBundleEntry *keel_bundle_find(KeelBundle *bundle, const KeelFile *file)
{
    if (bundle->by_file.count > 0 || index_entries(bundle)) {
        return keel_map_get_id(&bundle->by_file, (uintptr_t)file);
    }
    const KeelBundleEntry *entry = bundle->first;
    while (entry && !(entry->asset && entry->asset->file == file)) {
        entry = entry->next;
    }
    return entry;
}

const char *keel_bundle_entry_failure(const KeelBundleEntry *entry)
{
    bool has_failed = entry->asset && entry->asset->state == KEEL_ASSET_FAILED;
    return has_failed ? keel_asset_failure(entry->asset) : entry->missing;
}

static double present_progress(const KeelBundle *bundle)
{
    return bundle->weight > 0 ? (double)bundle->settled_weight / (double)bundle->weight : 1;
}

void keel_bundles_pump(KeelBundles *bundles)
{
    keel_assets_collect(&bundles->assets, settle_claims);
    bundles->due = bundles->unfinished.first;
    bundles->pumps++;
}

bool keel_bundles_next_event(KeelBundles *bundles, KeelBundleEvent *event)
{
    for (; bundles->due; bundles->due = bundles->due->next) {
        KeelBundle *bundle = KEEL_CONTAINER(bundles->due, KeelBundle, link);
        if (bundle->pumps_at_start == bundles->pumps) {
            continue;
        }
        if (present_progress(bundle) > bundle->progress) {
            bundle->progress = present_progress(bundle);
            *event = (KeelBundleEvent){bundle, KEEL_BUNDLE_PROGRESS};
            return true;
        }
        if (bundle->settled_weight == bundle->weight) {
            leave_unfinished(bundle);
            bundle->is_done = true;
            *event = (KeelBundleEvent){bundle, KEEL_BUNDLE_DONE};
            return true;
        }
    }
    return false;
}
