#include "core/loading/assets.h"

#include "core/base/log.h"
#include "core/packages/path.h"
#include "core/trace/trace.h"

#include <assert.h>

// On a worker

static bool names_an_image(const char *path)
{
    return keel_path_has_extension(path, ".png") || keel_path_has_extension(path, ".jpg") ||
           keel_path_has_extension(path, ".jpeg");
}

static bool is_like_original(const KeelAsset *asset)
{
    const KeelAsset *original = asset->original;
    return original && original->size == asset->size &&
           (asset->size == 0 || memcmp(original->bytes, asset->bytes, asset->size) == 0);
}

static KeelStatus read_contents(KeelAsset *asset, KeelFileOrigin origin, KeelError *error)
{
    const KeelAssets *assets = asset->assets;
    KeelBuffer buffer = {.memory = assets->memory};
    KeelStatus status = keel_files_read(origin.files, origin.file, KEEL_FILE_LIMIT, &buffer, error);
    asset->bytes = buffer.bytes;
    asset->size = buffer.size;
    asset->is_unchanged = status == KEEL_OK && is_like_original(asset);
    const char *path = keel_file_path(origin.file);
    if (status != KEEL_OK || asset->is_unchanged || !names_an_image(path)) {
        return status;
    }
    status = assets->platform->decode_image(assets->memory, buffer.bytes, buffer.size,
                                            &asset->image, error);
    return status == KEEL_OK ? KEEL_OK : keel_fail(error, status, "%s: %s", path, error->message);
}

static void free_contents(KeelJob *job)
{
    KeelAsset *asset = KEEL_CONTAINER(job, KeelAsset, job);
    keel_free(asset->bytes);
    keel_free(asset->image.pixels);
    asset->bytes = NULL;
    asset->image.pixels = NULL;
}

// A mod's broken override must not cost the game its asset.
static KeelStatus read_with_fallback(KeelAsset *asset, KeelError *error)
{
    KeelStatus status = read_contents(asset, asset->origin, error);
    if (status == KEEL_OK || status == KEEL_NO_MEMORY || asset->origin.file == asset->file) {
        return status;
    }
    free_contents(&asset->job);
    KeelError why = *error;
    status = read_contents(asset, (KeelFileOrigin){asset->files, asset->file}, error);
    if (status == KEEL_OK) {
        asset->failure = keel_copy_text(asset->assets->memory, why.message);
    }
    return status;
}

static double time_for_trace(const KeelAsset *asset)
{
    const KeelPlatform *platform = asset->assets->platform;
    return platform->trace ? keel_now(platform) : 0;
}

static void load_contents(KeelJob *job)
{
    KeelAsset *asset = KEEL_CONTAINER(job, KeelAsset, job);
    KeelError error;
    asset->started_at = time_for_trace(asset);
    asset->status = read_with_fallback(asset, &error);
    if (asset->status != KEEL_OK || asset->is_unchanged) {
        free_contents(job);
    }
    if (asset->status != KEEL_OK) {
        asset->failure = keel_copy_text(asset->assets->memory, error.message);
    }
    asset->finished_at = time_for_trace(asset);
}

// On the runtime's thread

static size_t resident_bytes(const KeelAsset *asset)
{
    return asset->state == KEEL_ASSET_READY ? asset->size + keel_image_size(&asset->image) : 0;
}

static void queue_job(KeelAsset *asset, void (*run)(KeelJob *job), int64_t priority)
{
    asset->job.run = run;
    asset->job.priority = priority;
    keel_list_append(&asset->assets->unsent, &asset->job.link);
}

// False if the job has started, and so must be left to finish.
static bool withdraw_job(KeelAsset *asset)
{
    const KeelWorkers *workers = &asset->assets->platform->workers;
    if (asset->is_with_workers) {
        if (!workers->withdraw(workers->context, &asset->job)) {
            return false;
        }
        asset->is_with_workers = false;
        asset->assets->jobs_out--;
    }
    keel_list_remove(&asset->job.link);
    return true;
}

static void forget(KeelAsset *asset)
{
    keel_map_remove_id(&asset->assets->by_file, (uintptr_t)asset->file);
}

static KeelFileOrigin find_origin(const KeelAsset *asset)
{
    const KeelAssets *assets = asset->assets;
    KeelFileOrigin own = {asset->files, asset->file};
    return assets->find_origin ? assets->find_origin(assets->context, own) : own;
}

static bool has_new_origin(const KeelAsset *asset)
{
    return find_origin(asset).file != asset->origin.file;
}

// Not while a worker has the asset.
static void set_origin(KeelAsset *asset, KeelFileOrigin origin)
{
    keel_files_retain(origin.files);
    keel_files_release(asset->origin.files);
    asset->origin = origin;
}

static void destroy(KeelAsset *asset)
{
    keel_files_release(asset->origin.files);
    keel_files_release(asset->files);
    keel_free(asset->failure);
    keel_free(asset);
}

// Giving a level's memory back to the system takes longer than a frame, so a worker does it.
static void discard(KeelAsset *asset)
{
    forget(asset);
    asset->assets->count--;
    asset->assets->bytes -= resident_bytes(asset);
    asset->assets->unclaimed_bytes -= resident_bytes(asset);
    asset->state = KEEL_ASSET_DISCARDED;
    queue_job(asset, free_contents, INT64_MAX);
}

static void drop_if_unused(KeelAsset *asset)
{
    if (asset->claims.count > 0 || asset->references > 0) {
        return;
    }
    if (asset->state == KEEL_ASSET_READY) {
        discard(asset);
    } else if (asset->state != KEEL_ASSET_LOADING) {
        destroy(asset);
    } else if (withdraw_job(asset)) {
        forget(asset);
        destroy(asset);
    }
}

static KeelAsset *create(KeelAssets *assets, KeelFiles *files, const KeelFile *file,
                         int64_t priority)
{
    KeelAsset *asset =
        keel_map_allocate_id(assets->memory, &assets->by_file, (uintptr_t)file, sizeof *asset);
    if (!asset) {
        return NULL;
    }
    keel_files_retain(files);
    *asset = (KeelAsset){.assets = assets, .files = files, .file = file};
    set_origin(asset, find_origin(asset));
    queue_job(asset, load_contents, priority);
    return asset;
}

static void trace_load(const KeelAsset *asset)
{
    KeelTrace *trace = asset->assets->platform->trace;
    if (trace) {
        KeelTraceLabel label = {
            .category = "asset", .name = keel_file_path(asset->file), .detail = asset->failure};
        keel_trace_add_work(trace, asset->job.worker, label, asset->started_at, asset->finished_at);
    }
}

static void report_failed_reload(const KeelAsset *asset, const char *reason)
{
    keel_log(&asset->assets->platform->output, asset->assets->memory, KEEL_LOG_WARNING, NULL,
             "cannot reload %s, which stays as it was: %s", keel_file_location(asset->origin.file),
             reason);
}

static void report_fallback(const KeelAsset *asset)
{
    keel_override_report_broken(&asset->assets->platform->output, asset->assets->memory,
                                asset->origin.file, asset->failure);
}

static void start_reload(KeelAsset *asset)
{
    asset->is_stale = false;
    KeelAsset *reload = keel_allocate(asset->assets->memory, sizeof *reload);
    if (!reload) {
        report_failed_reload(asset, keel_status_text(KEEL_NO_MEMORY));
        return;
    }
    keel_files_retain(asset->files);
    keel_asset_retain(asset);
    asset->is_reloading = true;
    *reload = (KeelAsset){asset->assets, asset->files, asset->file, .original = asset};
    set_origin(asset, find_origin(asset));
    set_origin(reload, asset->origin);
    // Most are read only to find them unchanged, which should hold up nothing else.
    bool has_same_size = keel_file_size(asset->origin.file) == asset->size;
    queue_job(reload, load_contents, has_same_size ? INT64_MIN : 0);
}

static void swap_contents(KeelAsset *asset, KeelAsset *reload)
{
    KeelAssets *assets = asset->assets;
    KeelAsset old = *asset;
    asset->bytes = reload->bytes;
    asset->size = reload->size;
    asset->image = reload->image;
    asset->version = ++assets->last_version;
    reload->bytes = old.bytes;
    reload->image = old.image;
    assets->bytes = assets->bytes - resident_bytes(&old) + resident_bytes(asset);
    if (asset->claims.count == 0) {
        assets->unclaimed_bytes += resident_bytes(asset);
        assets->unclaimed_bytes -= resident_bytes(&old);
    }
}

static void finish_reload(KeelAsset *reload)
{
    KeelAsset *asset = reload->original;
    bool is_news = strcmp(keel_asset_failure(asset), keel_asset_failure(reload)) != 0;
    if (is_news && reload->status != KEEL_OK) {
        report_failed_reload(asset, keel_asset_failure(reload));
    } else if (is_news && reload->failure) {
        report_fallback(reload);
    }
    if (reload->status == KEEL_OK && !reload->is_unchanged) {
        swap_contents(asset, reload);
        const KeelFile *file = reload->failure ? reload->file : reload->origin.file;
        keel_log(&asset->assets->platform->output, asset->assets->memory, KEEL_LOG_INFO, NULL,
                 "reloaded %s", keel_file_location(file));
    }
    keel_free(asset->failure);
    asset->failure = reload->failure;
    reload->failure = NULL;
    reload->state = KEEL_ASSET_DISCARDED;
    queue_job(reload, free_contents, INT64_MAX);

    asset->is_reloading = false;
    if (asset->is_stale) {
        start_reload(asset);
    }
    keel_asset_release(asset);
}

// An override came or went during the first read, whose result nobody may see.
static void read_again(KeelAsset *asset)
{
    free_contents(&asset->job);
    keel_free(asset->failure);
    asset->failure = NULL;
    asset->is_stale = false;
    set_origin(asset, find_origin(asset));
    queue_job(asset, load_contents, asset->job.priority);
}

static void settle(KeelAsset *asset)
{
    trace_load(asset);
    if (asset->status != KEEL_OK) {
        asset->state = KEEL_ASSET_FAILED;
        forget(asset);
        return;
    }
    if (asset->failure) {
        report_fallback(asset);
    }
    asset->state = KEEL_ASSET_READY;
    asset->version = ++asset->assets->last_version;
    asset->assets->count++;
    asset->assets->bytes += resident_bytes(asset);
    if (asset->claims.count == 0) {
        asset->assets->unclaimed_bytes += resident_bytes(asset);
    }
    if (asset->is_stale) {
        start_reload(asset);
    }
}

KeelAsset *keel_assets_find(const KeelAssets *assets, const KeelFile *file)
{
    return keel_map_get_id(&assets->by_file, (uintptr_t)file);
}

KeelAsset *keel_assets_claim(KeelAssets *assets, KeelFiles *files, const KeelFile *file,
                             int64_t priority, KeelLink *claim)
{
    KeelAsset *asset = keel_assets_find(assets, file);
    asset = asset ? asset : create(assets, files, file, priority);
    if (!asset) {
        return NULL;
    }
    bool is_more_urgent = asset->state == KEEL_ASSET_LOADING && priority > asset->job.priority;
    if (is_more_urgent && withdraw_job(asset)) {
        queue_job(asset, load_contents, priority);
    }
    if (asset->claims.count == 0) {
        assets->unclaimed_bytes -= resident_bytes(asset);
    }
    keel_list_append(&asset->claims, claim);
    return asset;
}

void keel_asset_unclaim(KeelAsset *asset, KeelLink *claim)
{
    keel_list_remove(claim);
    if (asset->claims.count == 0) {
        asset->assets->unclaimed_bytes += resident_bytes(asset);
    }
    drop_if_unused(asset);
}

void keel_asset_retain(KeelAsset *asset)
{
    assert(asset->state == KEEL_ASSET_READY);
    asset->references++;
}

void keel_asset_release(KeelAsset *asset)
{
    asset->references--;
    drop_if_unused(asset);
}

const char *keel_asset_failure(const KeelAsset *asset)
{
    return asset->failure ? asset->failure : keel_status_text(asset->status);
}

static void reload_stale(KeelAssets *assets, bool may_folders_differ)
{
    KeelAsset *asset = NULL;
    for (size_t cursor = 0; (asset = keel_map_next(&assets->by_file, &cursor));) {
        asset->is_stale |=
            (may_folders_differ && keel_files_folder(asset->origin.files)) || has_new_origin(asset);
        if (asset->is_stale && asset->state == KEEL_ASSET_READY && !asset->is_reloading) {
            start_reload(asset);
        }
    }
    keel_assets_send(assets);
}

void keel_assets_refresh(KeelAssets *assets)
{
    reload_stale(assets, true);
}

void keel_assets_follow_origins(KeelAssets *assets)
{
    reload_stale(assets, false);
}

void keel_assets_send(KeelAssets *assets)
{
    if (assets->unsent.count == 0) {
        return;
    }
    for (KeelLink *link = assets->unsent.first; link; link = link->next) {
        KEEL_CONTAINER(link, KeelAsset, job.link)->is_with_workers = true;
    }
    assets->jobs_out += assets->unsent.count;
    const KeelWorkers *workers = &assets->platform->workers;
    workers->submit(workers->context, &assets->jobs, &assets->unsent);
}

void keel_assets_finish(KeelAssets *assets)
{
    keel_assets_send(assets);
    if (assets->jobs_out > 0) {
        const KeelWorkers *workers = &assets->platform->workers;
        workers->wait(workers->context, &assets->jobs);
    }
}

void keel_assets_collect(KeelAssets *assets, void (*on_settled)(KeelAsset *asset))
{
    keel_assets_send(assets);
    if (assets->jobs_out == 0) {
        return;
    }
    KeelList finished = {0};
    const KeelWorkers *workers = &assets->platform->workers;
    workers->collect(workers->context, &assets->jobs, &finished);
    assets->jobs_out -= finished.count;
    while (finished.first) {
        KeelAsset *asset = KEEL_CONTAINER(finished.first, KeelAsset, job.link);
        keel_list_remove(&asset->job.link);
        asset->is_with_workers = false;
        if (asset->state == KEEL_ASSET_LOADING && asset->original) {
            finish_reload(asset);
            continue;
        }
        if (asset->state == KEEL_ASSET_LOADING && asset->is_stale && has_new_origin(asset)) {
            read_again(asset);
        } else if (asset->state == KEEL_ASSET_LOADING) {
            settle(asset);
        }
        if (asset->state != KEEL_ASSET_LOADING && asset->claims.count > 0 && on_settled) {
            on_settled(asset);
        }
        drop_if_unused(asset);
    }
}

void keel_assets_close(KeelAssets *assets)
{
    while (assets->jobs_out > 0 || assets->unsent.count > 0) {
        keel_assets_finish(assets);
        keel_assets_collect(assets, NULL);
    }
    assert(assets->by_file.count == 0);
    keel_map_free(&assets->by_file);
}
