// Bundles: lists of files that load together, and stay in memory for as long as the bundle does.
#pragma once

#include "core/loading/assets.h"

// One file of a bundle, or one request that gave none.
typedef struct KeelBundleEntry {
    struct KeelBundle *bundle;
    struct KeelBundleEntry *next;
    const char *prefix;  // as it was requested: "base:", or ""
    const char *path;    // within the package
    KeelAsset *asset;    // NULL if the request gave no file
    const char *missing; // why it gave none
    uint64_t weight;
    KeelLink claim;
} KeelBundleEntry;

// The caller owns the struct, which stays in place from keel_bundle_open to keel_bundle_close.
// Its fields are for reading.
typedef struct KeelBundle {
    struct KeelBundles *bundles;
    KeelMemory *memory;
    int64_t priority;
    KeelBundleEntry *first; // in the order of the requests, each file once
    KeelBundleEntry *last;
    size_t count;
    size_t failures;
    double progress; // as last reported
    bool is_done;    // its end has been reported

    uint64_t weight;
    uint64_t settled_weight;
    KEEL_ARRAY(void *) blocks; // hold the entries and their texts
    KeelMap by_file;           // made by the first search
    KeelLink link;
    uint64_t pumps_at_start;
} KeelBundle;

// Start with `(KeelBundles){.assets = {.platform = platform, .memory = memory}}`, and end with
// keel_assets_close once every bundle is closed.
typedef struct KeelBundles {
    KeelAssets assets;
    KeelList unfinished; // oldest first
    KeelLink *due;       // the first of them that the last pump has yet to report on
    uint64_t pumps;
} KeelBundles;

// To load: open, make the requests and start, with no other bundle's calls in between.
void keel_bundle_open(KeelBundles *bundles, KeelBundle *bundle, KeelMemory *memory,
                      int64_t priority);

// Asks for a path or a glob. What is not there becomes a failed entry, so this fails only for lack
// of memory or for a request that can never be right (KEEL_INVALID). Then close the bundle.
KeelStatus keel_bundle_request(KeelBundle *bundle, KeelFiles *files, const char *prefix,
                               const char *pattern, KeelError *error);

// Adds a failed entry, for a request that the caller could not trace to any files.
KeelStatus keel_bundle_add_missing(KeelBundle *bundle, const char *prefix, const char *path,
                                   const char *message, KeelError *error);

void keel_bundle_start(KeelBundle *bundle);

// Gives up the assets, and cancels the loads that no other bundle wants. It never waits.
void keel_bundle_close(KeelBundle *bundle);

// The entry of a file, or NULL.
const KeelBundleEntry *keel_bundle_find(KeelBundle *bundle, const KeelFile *file);

// Why the entry failed. NULL if it is loading or ready.
const char *keel_bundle_entry_failure(const KeelBundleEntry *entry);

typedef enum KeelBundleChange {
    KEEL_BUNDLE_PROGRESS,
    KEEL_BUNDLE_DONE, // the last event, right after a progress of 1
} KeelBundleChange;

typedef struct KeelBundleEvent {
    KeelBundle *bundle;
    KeelBundleChange change;
} KeelBundleEvent;

// Takes in finished loads. Read the events before the next pump.
void keel_bundles_pump(KeelBundles *bundles);

// The next event of the last pump, by the age of its bundle, or false. Bundles may come and go
// between calls: a closed one has no more events, and a new one has none until the next pump.
bool keel_bundles_next_event(KeelBundles *bundles, KeelBundleEvent *event);
