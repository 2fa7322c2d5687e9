// A sparse layer of tiles. A cell that no chunk holds is 0, and so is solid if tile 0 is.
// Reads take any cell; writes take those in range. A write may free any chunk that it touches.
#pragma once

#include "core/base/list.h"
#include "core/grid/grid.h"
#include "core/tiles/chunks.h"

enum {
    KEEL_TILE_MAX = UINT16_MAX,
    KEEL_TILEMAP_MAX_CELL = 1000000000, // either way, on both axes
    KEEL_TILEMAP_MAX_FILL_CHUNKS = 8192,
};

// A bit for each tile.
typedef struct KeelTileSet {
    uint64_t words[(KEEL_TILE_MAX + 1) / 64];
} KeelTileSet;

// Zeroed is empty, and needs a size. Release it with keel_chunks_free on its chunks.
typedef struct KeelTilemap {
    KeelLink in_world; // KeelWorld's `tilemaps`
    double size;       // of a cell: finite and above 0
    KeelChunks chunks;
    KeelTileSet solid; // after a change, call keel_tilemap_refresh
    uint64_t version;  // grows with each fill and each refresh
} KeelTilemap;

static inline bool keel_tile_set_has(const KeelTileSet *set, KeelTile tile)
{
    return set->words[tile / 64] >> (tile % 64) & 1;
}

static inline void keel_tile_set_add(KeelTileSet *set, KeelTile tile)
{
    set->words[tile / 64] |= (uint64_t)1 << (tile % 64);
}

static inline bool keel_tilemap_in_range(int64_t coordinate)
{
    return coordinate >= -KEEL_TILEMAP_MAX_CELL && coordinate <= KEEL_TILEMAP_MAX_CELL;
}

// By chunk coordinates. NULL where every tile is 0.
static inline const KeelChunk *keel_tilemap_chunk(const KeelTilemap *map, int64_t x, int64_t y)
{
    return keel_chunks_find(&map->chunks, x, y);
}

// What each row and column of a missing chunk would hold: all ones if tile 0 is solid.
static inline uint64_t keel_tilemap_empty_bits(const KeelTilemap *map)
{
    return keel_tile_set_has(&map->solid, 0) ? UINT64_MAX : 0;
}

// What stands in for a missing chunk, by whether tile 0 is solid.
extern const KeelChunk keel_empty_chunks[2];

// The bitmap of one of the map's chunks, or of a missing one if that is NULL.
static inline const uint64_t *keel_tilemap_lines(const KeelTilemap *map, const KeelChunk *chunk,
                                                 KeelLines lines)
{
    // Without a branch, since whether a chunk is there cannot be predicted.
    const KeelChunk *choices[] = {chunk, &keel_empty_chunks[keel_tile_set_has(&map->solid, 0)]};
    return choices[chunk == NULL]->solid[lines];
}

static inline KeelTile keel_tilemap_get(const KeelTilemap *map, int64_t x, int64_t y)
{
    const KeelChunk *chunk = keel_tilemap_chunk(map, keel_chunk_of(x), keel_chunk_of(y));
    return chunk ? chunk->tiles[keel_chunk_offset(y)][keel_chunk_offset(x)] : 0;
}

static inline bool keel_tilemap_is_solid(const KeelTilemap *map, int64_t x, int64_t y)
{
    const KeelChunk *chunk = keel_tilemap_chunk(map, keel_chunk_of(x), keel_chunk_of(y));
    uint64_t row =
        chunk ? chunk->solid[KEEL_ROWS][keel_chunk_offset(y)] : keel_tilemap_empty_bits(map);
    return row >> keel_chunk_offset(x) & 1;
}

// Sets the rectangle with these corners, both included and in any order. New chunks are charged
// to `memory`.
KeelStatus keel_tilemap_fill(KeelTilemap *map, KeelMemory *memory, KeelCell a, KeelCell b,
                             KeelTile tile, KeelError *error);

// Works the bitmaps out again, after `solid` or `chunks` has been replaced.
void keel_tilemap_refresh(KeelTilemap *map);
