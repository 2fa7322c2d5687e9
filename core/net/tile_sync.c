#include "core/net/tile_sync.h"

#include "core/base/array.h"

typedef struct SentChunk {
    int32_t x;
    int32_t y;
    uint64_t version;
} SentChunk;

void keel_tiles_sent_free(KeelTilesSent *sent)
{
    keel_map_free_with_values(&sent->chunks);
    *sent = (KeelTilesSent){0};
}

static void write_row(KeelBuffer *out, const KeelTile *row)
{
    for (int x = 0; x < KEEL_CHUNK_SIDE;) {
        int length = 1;
        while (x + length < KEEL_CHUNK_SIDE && row[x + length] == row[x]) {
            length++;
        }
        // The low bit says that a length follows, so that varied tiles take a byte each.
        keel_write_unsigned(out, (uint64_t)row[x] << 1 | (length > 1));
        if (length > 1) {
            keel_write_byte(out, (uint8_t)length);
        }
        x += length;
    }
}

// A chunk without rows is one that has gone.
static void write_heading(KeelBuffer *out, const SentChunk *chunk, uint64_t rows)
{
    keel_write_signed(out, chunk->x);
    keel_write_signed(out, chunk->y);
    keel_write_unsigned(out, rows);
}

static void write_chunk(KeelBuffer *out, const KeelChunk *chunk, SentChunk *sent)
{
    uint64_t rows = 0;
    for (int y = 0; y < KEEL_CHUNK_SIDE; y++) {
        rows |= (uint64_t)(chunk->row_versions[y] > sent->version) << y;
    }
    write_heading(out, sent, rows);
    for (; rows != 0; rows &= rows - 1) {
        write_row(out, chunk->tiles[__builtin_ctzll(rows)]);
    }
    sent->version = chunk->version;
}

static SentChunk *find_or_add(KeelTilesSent *sent, KeelMemory *memory, const KeelChunk *chunk)
{
    uint64_t key = keel_chunk_key(chunk->x, chunk->y);
    SentChunk *found = keel_map_get_id(&sent->chunks, key);
    if (found) {
        return found;
    }
    found = keel_map_allocate_id(memory, &sent->chunks, key, sizeof *found);
    if (!found) {
        return NULL;
    }
    *found = (SentChunk){chunk->x, chunk->y, 0};
    return found;
}

// Whether it has written them all.
static bool write_removals(KeelBuffer *out, size_t size, const KeelTilemap *map,
                           KeelTilesSent *sent)
{
    KEEL_ARRAY(uint64_t) keys = {0};
    size_t cursor = 0;
    const SentChunk *chunk = NULL;
    while ((chunk = keel_map_next(&sent->chunks, &cursor)) && out->size < size) {
        if (!keel_chunks_find(&map->chunks, chunk->x, chunk->y)) {
            write_heading(out, chunk, 0);
            out->failed |= !keel_array_push(out->memory, &keys, keel_chunk_key(chunk->x, chunk->y));
        }
    }
    for (size_t i = 0; i < keys.count; i++) {
        keel_free(keel_map_remove_id(&sent->chunks, keys.items[i]));
    }
    keel_array_free(&keys);
    return chunk == NULL;
}

void keel_write_tile_changes(KeelBuffer *out, size_t size, const KeelTilemap *map,
                             KeelTilesSent *sent)
{
    if (!write_removals(out, size, map, sent)) {
        return;
    }
    for (size_t left = map->chunks.capacity; left > 0; left--, sent->cursor++) {
        const KeelChunk *chunk = map->chunks.slots[sent->cursor & (map->chunks.capacity - 1)].chunk;
        if (!chunk || chunk->version <= sent->version) {
            continue;
        }
        if (out->size >= size) {
            return;
        }
        SentChunk *known = find_or_add(sent, out->memory, chunk);
        if (!known) {
            out->failed = true;
            return;
        }
        if (known->version < chunk->version) {
            write_chunk(out, chunk, known);
        }
    }
    sent->version = map->version;
}

// The chunks at the edge of the range reach beyond it, where every tile is 0.
static KeelStatus fill_run(KeelTilemap *map, KeelMemory *memory, KeelCell first, int64_t length,
                           KeelTile tile)
{
    KeelCell last = {first.x + length - 1, first.y};
    if (tile == 0) {
        if (first.x > KEEL_TILEMAP_MAX_CELL || first.y > KEEL_TILEMAP_MAX_CELL) {
            return KEEL_OK;
        }
        last.x = last.x < KEEL_TILEMAP_MAX_CELL ? last.x : KEEL_TILEMAP_MAX_CELL;
    }
    KeelStatus status = keel_tilemap_fill(map, memory, first, last, tile, NULL);
    return status == KEEL_OUT_OF_RANGE ? KEEL_DAMAGED : status;
}

static KeelStatus read_row(KeelReader *reader, KeelTilemap *map, KeelMemory *memory, KeelCell start)
{
    KeelStatus status = KEEL_OK;
    for (int x = 0; x < KEEL_CHUNK_SIDE && status == KEEL_OK;) {
        uint64_t code = keel_read_at_most(reader, (uint64_t)KEEL_TILE_MAX << 1 | 1);
        int length = code & 1 ? keel_read_byte(reader) : 1;
        if (reader->failed || length == 0 || x + length > KEEL_CHUNK_SIDE) {
            return KEEL_DAMAGED;
        }
        status =
            fill_run(map, memory, (KeelCell){start.x + x, start.y}, length, (KeelTile)(code >> 1));
        x += length;
    }
    return status;
}

static bool is_chunk_coordinate(int64_t coordinate)
{
    return coordinate >= keel_chunk_of(-KEEL_TILEMAP_MAX_CELL) &&
           coordinate <= keel_chunk_of(KEEL_TILEMAP_MAX_CELL);
}

static KeelStatus read_chunk(KeelReader *reader, KeelTilemap *map, KeelMemory *memory,
                             size_t most_chunks)
{
    int64_t x = keel_read_signed(reader);
    int64_t y = keel_read_signed(reader);
    uint64_t rows = keel_read_unsigned(reader);
    if (reader->failed || !is_chunk_coordinate(x) || !is_chunk_coordinate(y)) {
        return KEEL_DAMAGED;
    }
    KeelChunk *chunk = keel_chunks_find(&map->chunks, x, y);
    bool is_new = !chunk;
    if (rows == 0 && chunk) {
        keel_chunks_remove(&map->chunks, chunk);
    }
    KeelStatus status = KEEL_OK;
    for (; rows != 0 && status == KEEL_OK; rows &= rows - 1) {
        KeelCell start = {x * KEEL_CHUNK_SIDE, y * KEEL_CHUNK_SIDE + __builtin_ctzll(rows)};
        status = read_row(reader, map, memory, start);
    }
    // Only now is it known whether a new chunk holds anything.
    KeelChunk *added = is_new ? keel_chunks_find(&map->chunks, x, y) : NULL;
    if (added && map->chunks.count > most_chunks) {
        keel_chunks_remove(&map->chunks, added);
        return KEEL_TOO_LARGE;
    }
    return status;
}

KeelStatus keel_read_tile_changes(KeelReader *reader, KeelTilemap *map, KeelMemory *memory,
                                  size_t most_chunks, KeelError *error)
{
    while (keel_reader_has_more(reader)) {
        KeelStatus status = read_chunk(reader, map, memory, most_chunks);
        if (status == KEEL_NO_MEMORY) {
            return keel_fail_memory(error);
        }
        reader->failed |= status != KEEL_OK;
        if (status == KEEL_TOO_LARGE) {
            return keel_fail(error, KEEL_TOO_LARGE,
                             "the server's tile maps have more than %d chunks of 64 by 64 cells",
                             KEEL_REMOTE_CHUNK_LIMIT);
        }
    }
    return keel_reader_finish(reader, error);
}

void keel_write_tile_set(KeelBuffer *out, const KeelTileSet *set)
{
    size_t count = KEEL_COUNT(set->words);
    while (count > 0 && set->words[count - 1] == 0) {
        count--;
    }
    keel_write_unsigned(out, count);
    for (size_t i = 0; i < count; i++) {
        keel_write_unsigned(out, set->words[i]);
    }
}

void keel_read_tile_set(KeelReader *reader, KeelTileSet *set)
{
    *set = (KeelTileSet){0};
    size_t count = keel_read_at_most(reader, KEEL_COUNT(set->words));
    for (size_t i = 0; i < count; i++) {
        set->words[i] = keel_read_unsigned(reader);
    }
}
