// Blocks arranged on pages, as a settings screen shows them.
#pragma once

#include "core/settings/settings.h"

// What the pages need to know of a package, whether it has blocks or not.
typedef struct KeelPageSource {
    const char *name;
    const char *title;
    const char *extra_of; // or NULL
} KeelPageSource;

// Zeroed is all blocks, grouped.
typedef struct KeelPageFilter {
    bool is_ungrouped; // one page for each block
    const char *topic;
    const char *search; // words that must all be found in a setting or the names above it
} KeelPageFilter;

// One block in its place.
typedef struct KeelPlacement {
    const KeelBlock *block;
    const char *page;
    const char *topic;
    const char *extra; // the title of the extra that it comes from, or NULL
    char *name;
    bool is_general;
    bool is_wanted;   // by the filter; only such blocks are left in the end
    bool starts_page; // the others are collapsed
    size_t changed;   // in the whole block
    bool *is_shown;   // for each setting: whether the search found it
} KeelPlacement;

// In order. Borrows from the blocks and the sources, so free it before they change.
typedef KEEL_ARRAY(KeelPlacement) KeelPages;

// `sources` are in load order. A block whose package is not among them is left out.
KeelStatus keel_pages_arrange(const KeelSettings *settings, const KeelPageSource *sources,
                              size_t source_count, KeelPageFilter filter, KeelPages *pages);

// Harmless on zeroed pages.
void keel_pages_free(KeelPages *pages);

// NULL if the block is not on them.
const KeelPlacement *keel_pages_find(const KeelPages *pages, const KeelBlock *block);

// The page of that name, else that of the block with that id, where a bare one is of `package`.
// KEEL_NOT_FOUND suggests the nearest of either.
KeelStatus keel_pages_find_page(const KeelSettings *settings, const KeelPages *pages,
                                const char *package, const char *name, const char **page,
                                KeelError *error);

// Appends "Settings > Online > Sessions".
void keel_placement_location(const KeelPlacement *placement, KeelBuffer *out);
