// Shortest paths over a tile map's free cells, by A*. docs/tilemaps.md has the rules.
#pragma once

#include "core/base/map.h"
#include "core/grid/disk.h"
#include "core/tiles/path_queue.h"
#include "core/tiles/tilemap.h"

enum {
    KEEL_PATH_DEFAULT_CELLS = 512 * 512,
    KEEL_PATH_CELL_LIMIT = 1000000,
    KEEL_PATH_PAGE_SIDE = 32,    // a search keeps its notes in square pages of cells
    KEEL_PATH_PAGE_LIMIT = 4096, // for one search, which bounds its memory
};

typedef struct KeelPathRequest {
    KeelCell start;
    KeelCell goal;
    bool is_diagonal;
    int64_t max_cells; // that the search may visit, from 1 to KEEL_PATH_CELL_LIMIT
} KeelPathRequest;

// Memory that one search leaves for the next, on any map. Zeroed is empty.
typedef struct KeelPathFinder {
    KEEL_ARRAY(struct KeelPathPage *) pages; // those in use come first
    KeelMap pages_in_use;                    // by place; empty between searches
    KeelPathQueue queue;
} KeelPathFinder;

void keel_path_finder_free(KeelPathFinder *finder);

// The cells from start to goal, which the caller frees with keel_array_free. KEEL_NOT_FOUND comes
// with a short reason. Both ends must lie within a map's range.
KeelStatus keel_path_find(KeelMemory *memory, KeelPathFinder *finder, const KeelTilemap *map,
                          KeelPathRequest request, KeelCells *path, KeelError *error);
