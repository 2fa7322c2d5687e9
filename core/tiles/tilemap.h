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

// What a missing chunk would hold.
static inline const KeelChunk *keel_tilemap_stand_in(const KeelTilemap *map)
{
    return &keel_empty_chunks[keel_tile_set_has(&map->solid, 0)];
}

// For its tiles and bitmaps: the chunk with these chunk coordinates, or else the stand-in.
static inline const KeelChunk *keel_tilemap_chunk(const KeelTilemap *map, int64_t x, int64_t y)
{
    if (__builtin_expect(map->chunks.middle && keel_middle_covers(x, y, 0), true)) {
        return *keel_middle_place(map->chunks.middle, x, y);
    }
    // Without a branch, since whether a chunk is there cannot be predicted.
    const KeelChunk *choices[] = {keel_chunks_find(&map->chunks, x, y), keel_tilemap_stand_in(map)};
    return choices[choices[0] == NULL];
}

static inline KeelTile keel_tilemap_get(const KeelTilemap *map, int64_t x, int64_t y)
{
    const KeelChunk *chunk = keel_tilemap_chunk(map, keel_chunk_of(x), keel_chunk_of(y));
    return chunk->tiles[keel_chunk_offset(y)][keel_chunk_offset(x)];
}

// A bit for each cell of a row, from this one to the end of its chunk, that is set if it is solid.
static inline uint64_t keel_tilemap_solid_from(const KeelTilemap *map, int64_t x, int64_t y)
{
    const KeelChunk *chunk = keel_tilemap_chunk(map, keel_chunk_of(x), keel_chunk_of(y));
    return chunk->solid[KEEL_ROWS][keel_chunk_offset(y)] >> keel_chunk_offset(x);
}

static inline bool keel_tilemap_is_solid(const KeelTilemap *map, int64_t x, int64_t y)
{
    return keel_tilemap_solid_from(map, x, y) & 1;
}

// Sets the rectangle with these corners, both included and in any order. New chunks are charged
// to `memory`.
KeelStatus keel_tilemap_fill(KeelTilemap *map, KeelMemory *memory, KeelCell a, KeelCell b,
                             KeelTile tile, KeelError *error);

// Works the bitmaps out again, after `solid` or `chunks` has been replaced.
void keel_tilemap_refresh(KeelTilemap *map);
