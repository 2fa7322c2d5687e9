#include "core/tiles/tilemap.h"

#include <string.h>

// Of cells or of chunks, with both corners included.
typedef struct Area {
    KeelCell min;
    KeelCell max;
} Area;

static int64_t lower(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t higher(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static Area chunks_under(Area cells)
{
    return (Area){{keel_chunk_of(cells.min.x), keel_chunk_of(cells.min.y)},
                  {keel_chunk_of(cells.max.x), keel_chunk_of(cells.max.y)}};
}

static uint64_t bits_between(int64_t first, int64_t last)
{
    return (UINT64_MAX << first) & (UINT64_MAX >> (KEEL_CHUNK_MASK - last));
}

// Along each line the area runs in x, and the lines are counted in y.
static void set_lines(KeelChunk *chunk, KeelLines lines, Area area, bool is_solid)
{
    uint64_t *forward = chunk->solid[lines];
    uint64_t *reversed = chunk->solid[lines + KEEL_REVERSED];
    uint64_t forward_bits = bits_between(area.min.x, area.max.x);
    uint64_t reversed_bits =
        bits_between(KEEL_CHUNK_MASK - area.max.x, KEEL_CHUNK_MASK - area.min.x);
    for (int64_t line = area.min.y; line <= area.max.y; line++) {
        forward[line] = is_solid ? forward[line] | forward_bits : forward[line] & ~forward_bits;
        reversed[line] =
            is_solid ? reversed[line] | reversed_bits : reversed[line] & ~reversed_bits;
    }
}

// The corners are counted from the chunk's own.
static void set_solid(KeelChunk *chunk, KeelCell min, KeelCell max, bool is_solid)
{
    set_lines(chunk, KEEL_ROWS, (Area){min, max}, is_solid);
    set_lines(chunk, KEEL_COLUMNS, (Area){{min.y, min.x}, {max.y, max.x}}, is_solid);
}

// Returns how many of the tiles were in use.
static int32_t overwrite(KeelTile *tiles, int64_t count, KeelTile tile)
{
    int32_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        used += tiles[i] != 0;
        tiles[i] = tile;
    }
    return used;
}

static void paint(const KeelTilemap *map, KeelChunk *chunk, Area cells, KeelTile tile)
{
    KeelCell origin = {(int64_t)chunk->x * KEEL_CHUNK_SIDE, (int64_t)chunk->y * KEEL_CHUNK_SIDE};
    KeelCell min = {higher(cells.min.x - origin.x, 0), higher(cells.min.y - origin.y, 0)};
    KeelCell max = {lower(cells.max.x - origin.x, KEEL_CHUNK_MASK),
                    lower(cells.max.y - origin.y, KEEL_CHUNK_MASK)};
    int64_t width = max.x - min.x + 1;
    for (int64_t y = min.y; y <= max.y; y++) {
        chunk->used -= overwrite(&chunk->tiles[y][min.x], width, tile);
        chunk->row_versions[y] = map->version;
    }
    chunk->used += tile != 0 ? (int32_t)(width * (max.y - min.y + 1)) : 0;
    chunk->version = map->version;
    set_solid(chunk, min, max, keel_tile_set_has(&map->solid, tile));
}

// Clears the bitmaps, and counts every row as written.
static void renew(const KeelTilemap *map, KeelChunk *chunk, bool is_solid)
{
    memset(chunk->solid, is_solid ? 0xff : 0, sizeof chunk->solid);
    chunk->version = map->version;
    for (int y = 0; y < KEEL_CHUNK_SIDE; y++) {
        chunk->row_versions[y] = map->version;
    }
}

static bool add_missing(KeelTilemap *map, KeelMemory *memory, Area chunks)
{
    for (int64_t y = chunks.min.y; y <= chunks.max.y; y++) {
        for (int64_t x = chunks.min.x; x <= chunks.max.x; x++) {
            if (keel_chunks_find(&map->chunks, x, y)) {
                continue;
            }
            KeelChunk *chunk = keel_chunks_add(&map->chunks, memory, (int32_t)x, (int32_t)y);
            if (!chunk) {
                return false;
            }
            renew(map, chunk, keel_tile_set_has(&map->solid, 0));
        }
    }
    return true;
}

static KeelStatus check_area(Area cells, KeelError *error)
{
    if (!keel_tilemap_in_range(lower(cells.min.x, cells.min.y)) ||
        !keel_tilemap_in_range(higher(cells.max.x, cells.max.y))) {
        return keel_fail(error, KEEL_OUT_OF_RANGE, "a tile map's cells run from %d to %d",
                         -KEEL_TILEMAP_MAX_CELL, KEEL_TILEMAP_MAX_CELL);
    }
    Area chunks = chunks_under(cells);
    long long count = (chunks.max.x - chunks.min.x + 1) * (chunks.max.y - chunks.min.y + 1);
    if (count > KEEL_TILEMAP_MAX_FILL_CHUNKS) {
        return keel_fail(error, KEEL_OUT_OF_RANGE,
                         "this fill touches %lld chunks of 64 by 64 cells, and the limit is %d; "
                         "fill a smaller area, or let tile 0 stand for what covers the rest",
                         count, KEEL_TILEMAP_MAX_FILL_CHUNKS);
    }
    return KEEL_OK;
}

KeelStatus keel_tilemap_fill(KeelTilemap *map, KeelMemory *memory, KeelCell a, KeelCell b,
                             KeelTile tile, KeelError *error)
{
    Area cells = {{lower(a.x, b.x), lower(a.y, b.y)}, {higher(a.x, b.x), higher(a.y, b.y)}};
    KeelStatus status = check_area(cells, error);
    if (status != KEEL_OK) {
        return status;
    }
    map->version++;
    // Every chunk is there before a tile changes. After a failure, the new ones go as empty.
    Area chunks = chunks_under(cells);
    bool has_room = tile == 0 || add_missing(map, memory, chunks);
    keel_chunks_set_stand_in(&map->chunks, keel_tilemap_stand_in(map));
    for (int64_t y = chunks.min.y; y <= chunks.max.y; y++) {
        for (int64_t x = chunks.min.x; x <= chunks.max.x; x++) {
            KeelChunk *chunk = keel_chunks_find(&map->chunks, x, y);
            if (chunk && has_room) {
                paint(map, chunk, cells, tile);
            }
            if (chunk && chunk->used == 0) {
                keel_chunks_remove(&map->chunks, chunk);
            }
        }
    }
    return has_room ? KEEL_OK : keel_fail_memory(error);
}

static void refresh_chunk(const KeelTilemap *map, KeelChunk *chunk)
{
    renew(map, chunk, false);
    for (int y = 0; y < KEEL_CHUNK_SIDE; y++) {
        for (int x = 0; x < KEEL_CHUNK_SIDE; x++) {
            if (keel_tile_set_has(&map->solid, chunk->tiles[y][x])) {
                set_solid(chunk, (KeelCell){x, y}, (KeelCell){x, y}, true);
            }
        }
    }
}

void keel_tilemap_refresh(KeelTilemap *map)
{
    map->version++;
    keel_chunks_set_stand_in(&map->chunks, keel_tilemap_stand_in(map));
    size_t cursor = 0;
    for (KeelChunk *chunk; (chunk = keel_chunks_next(&map->chunks, &cursor));) {
        refresh_chunk(map, chunk);
    }
}
