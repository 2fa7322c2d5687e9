// The chunks of a tile map, and the table that finds them. Open for reading, since sliding, rays
// and paths look chunks up in their innermost loops.
#pragma once

#include "core/base/memory.h"

#include <stdint.h>

enum {
    KEEL_CHUNK_SHIFT = 6,
    KEEL_CHUNK_SIDE = 1 << KEEL_CHUNK_SHIFT,
    KEEL_CHUNK_MASK = KEEL_CHUNK_SIDE - 1,
    KEEL_MIDDLE_SIDE = 32, // in chunks; a power of two
};

typedef uint16_t KeelTile;

typedef enum KeelLines {
    KEEL_ROWS,     // bit x of row y
    KEEL_COLUMNS,  // bit y of column x
    KEEL_REVERSED, // added to either: the same, with the bits in reverse order
    KEEL_KINDS_OF_LINES = 4,
} KeelLines;

typedef struct KeelChunk {
    int32_t x; // in chunks
    int32_t y;
    int32_t used;                                         // tiles that are not 0
    uint64_t solid[KEEL_KINDS_OF_LINES][KEEL_CHUNK_SIDE]; // by KeelLines
    KeelTile tiles[KEEL_CHUNK_SIDE][KEEL_CHUNK_SIDE];     // [y][x]
    uint64_t version;                                     // the latest of its rows'
    uint64_t row_versions[KEEL_CHUNK_SIDE];               // the map's, at the last write to each
} KeelChunk;

typedef struct KeelChunkSlot {
    uint64_t key;
    KeelChunk *chunk; // NULL in an empty slot
} KeelChunkSlot;

// What stands in for a missing chunk, by whether tile 0 is solid.
extern const KeelChunk keel_empty_chunks[2];

// Most maps lie around 0, so the chunks there can also be read without a search or a test.
typedef struct KeelChunkMiddle {
    const KeelChunk *stand_in;                                    // in every empty place
    const KeelChunk *chunks[KEEL_MIDDLE_SIDE * KEEL_MIDDLE_SIDE]; // row by row, with 0 halfway
} KeelChunkMiddle;

// Linear probing, at most an eighth full. Zeroed is empty. It owns its chunks, which never move.
typedef struct KeelChunks {
    KeelChunkSlot *slots;
    size_t count;
    size_t capacity;         // zero or a power of two
    KeelChunkMiddle *middle; // NULL if there are no chunks
} KeelChunks;

// The chunk that a cell's coordinate lies in, and its place there.
static inline int64_t keel_chunk_of(int64_t cell)
{
    return cell >> KEEL_CHUNK_SHIFT;
}

static inline int keel_chunk_offset(int64_t cell)
{
    return (int)(cell & KEEL_CHUNK_MASK);
}

static inline uint64_t keel_chunk_key(int32_t x, int32_t y)
{
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}

// The slot that holds the key, or the empty one where it would go. The capacity must not be 0.
static inline KeelChunkSlot *keel_chunks_slot(const KeelChunks *chunks, uint64_t key)
{
    size_t mask = chunks->capacity - 1;
    // These two factors spread the chunks of any compact area evenly, so that they seldom collide.
    uint32_t spread = (uint32_t)key * 0xc13fa9a9U + (uint32_t)(key >> 32) * 0x91e10da5U;
    size_t index = (size_t)((uint64_t)spread * chunks->capacity >> 32);
    // One test, not two, since whether a chunk is there cannot be predicted.
    while ((chunks->slots[index].key ^ key) * (chunks->slots[index].chunk != NULL) != 0) {
        index = (index + 1) & mask;
    }
    return &chunks->slots[index];
}

// Whether the middle holds this chunk, and all that are within `margin` of it.
static inline bool keel_middle_covers(int64_t x, int64_t y, uint64_t margin)
{
    uint64_t reach = KEEL_MIDDLE_SIDE / 2 - margin;
    return (uint64_t)x + reach < 2 * reach && (uint64_t)y + reach < 2 * reach;
}

static inline const KeelChunk **keel_middle_place(KeelChunkMiddle *middle, int64_t x, int64_t y)
{
    const int64_t half = KEEL_MIDDLE_SIDE / 2;
    return &middle->chunks[(y + half) * KEEL_MIDDLE_SIDE + x + half];
}

// NULL if there is none, whatever the coordinates.
static inline KeelChunk *keel_chunks_find(const KeelChunks *chunks, int64_t x, int64_t y)
{
    if (chunks->count == 0 || x != (int32_t)x || y != (int32_t)y) {
        return NULL;
    }
    return keel_chunks_slot(chunks, keel_chunk_key((int32_t)x, (int32_t)y))->chunk;
}

// Chooses what the middle holds for a missing chunk, until the last chunk is removed.
void keel_chunks_set_stand_in(KeelChunks *chunks, const KeelChunk *stand_in);

// A zeroed chunk, where there was none. NULL when out of memory. The first makes the middle, with
// the stand-in that is not solid: the caller then chooses the map's own.
KeelChunk *keel_chunks_add(KeelChunks *chunks, KeelMemory *memory, int32_t x, int32_t y);

// Frees the chunk.
void keel_chunks_remove(KeelChunks *chunks, KeelChunk *chunk);

// The next chunk in no defined order, or NULL at the end. `cursor` starts at 0.
KeelChunk *keel_chunks_next(const KeelChunks *chunks, size_t *cursor);

// Leaves the table empty and usable.
void keel_chunks_free(KeelChunks *chunks);
