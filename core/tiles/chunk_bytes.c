#include "core/tiles/chunk_bytes.h"

#include "core/tiles/tilemap.h"

#include <stdlib.h>

void keel_chunk_encode(const KeelChunk *chunk, uint8_t bytes[KEEL_CHUNK_BYTES])
{
    for (int y = 0; y < KEEL_CHUNK_SIDE; y++) {
        for (int x = 0; x < KEEL_CHUNK_SIDE; x++) {
            *bytes++ = (uint8_t)chunk->tiles[y][x];
            *bytes++ = (uint8_t)(chunk->tiles[y][x] >> 8);
        }
    }
}

// False if it has no tile, or one out of range.
static bool read_tiles(KeelChunk *chunk, const uint8_t *bytes)
{
    for (int y = 0; y < KEEL_CHUNK_SIDE; y++) {
        for (int x = 0; x < KEEL_CHUNK_SIDE; x++, bytes += 2) {
            KeelTile tile = (KeelTile)(bytes[0] | bytes[1] << 8);
            if (tile != 0 && !(keel_tilemap_in_range((int64_t)chunk->x * KEEL_CHUNK_SIDE + x) &&
                               keel_tilemap_in_range((int64_t)chunk->y * KEEL_CHUNK_SIDE + y))) {
                return false;
            }
            chunk->tiles[y][x] = tile;
            chunk->used += tile != 0;
        }
    }
    return chunk->used > 0;
}

KeelStatus keel_chunks_decode(KeelChunks *chunks, KeelMemory *memory, int64_t x, int64_t y,
                              const uint8_t bytes[KEEL_CHUNK_BYTES])
{
    if (x != (int32_t)x || y != (int32_t)y || keel_chunks_find(chunks, x, y)) {
        return KEEL_DAMAGED;
    }
    KeelChunk *chunk = keel_chunks_add(chunks, memory, (int32_t)x, (int32_t)y);
    if (!chunk) {
        return KEEL_NO_MEMORY;
    }
    if (!read_tiles(chunk, bytes)) {
        keel_chunks_remove(chunks, chunk);
        return KEEL_DAMAGED;
    }
    return KEEL_OK;
}

static int compare_chunks(const void *first, const void *second)
{
    const KeelChunk *a = *(const KeelChunk *const *)first;
    const KeelChunk *b = *(const KeelChunk *const *)second;
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

const KeelChunk **keel_chunks_sorted(const KeelChunks *chunks, KeelMemory *memory)
{
    size_t size = (chunks->count + 1) * sizeof(KeelChunk *);
    const KeelChunk **sorted = (const KeelChunk **)keel_allocate(memory, size);
    if (!sorted) {
        return NULL;
    }
    size_t cursor = 0;
    for (size_t i = 0; i < chunks->count; i++) {
        sorted[i] = keel_chunks_next(chunks, &cursor);
    }
    qsort((void *)sorted, chunks->count, sizeof(KeelChunk *), compare_chunks);
    return sorted;
}
