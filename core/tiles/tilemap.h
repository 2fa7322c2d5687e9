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

// The lines of a missing chunk, by whether tile 0 is solid.
extern const uint64_t keel_empty_lines[2][KEEL_CHUNK_SIDE];

// A chunk's bitmap, whether it is there or not. Its coordinates must fit in 32 bits.
static inline const uint64_t *keel_tilemap_lines(const KeelTilemap *map, int64_t x, int64_t y,
                                                 KeelLines lines)
{
    const uint64_t *empty = keel_empty_lines[keel_tile_set_has(&map->solid, 0)];
    if (map->chunks.count == 0) {
        return empty;
    }
    const KeelChunk *chunk =
        keel_chunks_slot(&map->chunks, keel_chunk_key((int32_t)x, (int32_t)y))->chunk;
    return __builtin_expect_with_probability(chunk != NULL, true, 0.5) ? chunk->solid[lines]
                                                                       : empty;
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
