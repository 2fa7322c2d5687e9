// The files in memory. Each is read once, on a worker, however many ask for it.
//
// A bundle *claims* an asset, which starts its load. Whoever took a loaded asset from a bundle
// *retains* it. The asset goes when it has neither claims nor references.
#pragma once

#include "core/base/map.h"
#include "core/packages/overrides.h"

typedef enum KeelAssetState {
    KEEL_ASSET_LOADING,
    KEEL_ASSET_READY,
    KEEL_ASSET_FAILED,
    KEEL_ASSET_DISCARDED, // nobody has it, and a worker is to free its contents
} KeelAssetState;

// Fields are for reading. Those that the worker writes mean nothing while the asset is loading.
typedef struct KeelAsset {
    struct KeelAssets *assets;
    KeelFiles *files;
    const KeelFile *file;
    KeelFileOrigin origin; // what is read: that file or an override of it, with its files retained
    KeelAssetState state;
    KeelList claims;
    size_t references;
    KeelJob job;
    bool is_with_workers;

    // Differs for each contents that any of these assets has had, so that a cache can compare it.
    uint64_t version;

    // A reload is a second asset, in no map, which retains its original and then swaps contents.
    struct KeelAsset *original;
    bool is_reloading;
    bool is_stale; // the file may have changed since the read that is under way began

    // Written by the worker.
    KeelStatus status;
    char *failure;     // of a ready asset: why its override or its last reload failed
    bool is_unchanged; // a reload found nothing new
    char *bytes;
    size_t size;
    KeelImage image;   // zeroed unless the name ends in .png, .jpg or .jpeg
    double started_at; // these two only while there is a trace
    double finished_at;
} KeelAsset;

// Start with `(KeelAssets){.platform = platform, .memory = memory}`. It may not move while in use.
typedef struct KeelAssets {
    const KeelPlatform *platform;
    KeelMemory *memory;
    KeelMap by_file;
    KeelList unsent; // jobs wait here to be submitted together
    KeelJobGroup jobs;
    size_t jobs_out;
    uint64_t last_version;

    // Gives what to read in place of a file, or that file. May be NULL.
    KeelFileOrigin (*find_origin)(void *context, KeelFileOrigin own);
    void *context;

    size_t count;           // of assets that are ready
    size_t bytes;           // their contents and pixels
    size_t unclaimed_bytes; // the part of that which only references keep
} KeelAssets;

// Puts `claim` last among the claims of the file's asset. NULL when out of memory. A load that has
// not started takes the highest priority that it is asked for with.
KeelAsset *keel_assets_claim(KeelAssets *assets, KeelFiles *files, const KeelFile *file,
                             int64_t priority, KeelLink *claim);
void keel_asset_unclaim(KeelAsset *asset, KeelLink *claim);

// The asset of a file that is loading or ready, or NULL. A failed one is forgotten, so that the
// next claim tries again.
KeelAsset *keel_assets_find(const KeelAssets *assets, const KeelFile *file);

// For an asset that is ready.
void keel_asset_retain(KeelAsset *asset);
void keel_asset_release(KeelAsset *asset);

// Why a failed asset failed, naming its file.
const char *keel_asset_failure(const KeelAsset *asset);

// Has the workers read the files of all assets from folders again. Those that differ get their new
// contents when they are collected. The platform's log hears of each, and of each that fails and so
// keeps what it had.
void keel_assets_refresh(KeelAssets *assets);

// The same for just those assets that `find_origin` now has another answer for.
void keel_assets_follow_origins(KeelAssets *assets);

// Gives the workers all that claims and releases have left for them.
void keel_assets_send(KeelAssets *assets);

// Waits until the workers have finished all of that.
void keel_assets_finish(KeelAssets *assets);

// Takes in what the workers have finished. Calls `on_settled`, unless it is NULL, with each claimed
// asset that is now ready or failed.
void keel_assets_collect(KeelAssets *assets, void (*on_settled)(KeelAsset *asset));

// Waits for the workers, and frees what is left. Every claim and reference must have ended.
void keel_assets_close(KeelAssets *assets);
