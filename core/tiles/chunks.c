#include "core/tiles/chunks.h"

#include "core/base/array.h"

enum { FIRST_CAPACITY = 16 };

__extension__ const KeelChunk keel_empty_chunks[2] = {
    [1].solid[0 ... KEEL_KINDS_OF_LINES - 1][0 ... KEEL_CHUNK_MASK] = UINT64_MAX,
};

void keel_chunks_set_stand_in(KeelChunks *chunks, const KeelChunk *stand_in)
{
    KeelChunkMiddle *middle = chunks->middle;
    if (!middle || middle->stand_in == stand_in) {
        return;
    }
    for (size_t i = 0; i < KEEL_COUNT(middle->chunks); i++) {
        if (middle->chunks[i] == middle->stand_in) {
            middle->chunks[i] = stand_in;
        }
    }
    middle->stand_in = stand_in;
}

static bool grow(KeelChunks *chunks, KeelMemory *memory)
{
    KeelChunks grown = *chunks;
    grown.capacity = chunks->capacity ? chunks->capacity * 2 : FIRST_CAPACITY;
    grown.slots = keel_allocate(memory, grown.capacity * sizeof *grown.slots);
    if (!grown.slots) {
        return false;
    }
    for (size_t i = 0; i < chunks->capacity; i++) {
        if (chunks->slots[i].chunk) {
            *keel_chunks_slot(&grown, chunks->slots[i].key) = chunks->slots[i];
        }
    }
    keel_free(chunks->slots);
    *chunks = grown;
    return true;
}

static bool make_room(KeelChunks *chunks, KeelMemory *memory)
{
    if (chunks->count > 0) {
        return chunks->count < chunks->capacity / 8 || grow(chunks, memory);
    }
    chunks->middle = keel_allocate(memory, sizeof *chunks->middle);
    if (!chunks->middle || !grow(chunks, memory)) {
        keel_chunks_free(chunks);
        return false;
    }
    keel_chunks_set_stand_in(chunks, &keel_empty_chunks[false]);
    return true;
}

static void note_in_middle(KeelChunks *chunks, int32_t x, int32_t y, const KeelChunk *chunk)
{
    if (keel_middle_covers(x, y, 0)) {
        *keel_middle_place(chunks->middle, x, y) = chunk;
    }
}

KeelChunk *keel_chunks_add(KeelChunks *chunks, KeelMemory *memory, int32_t x, int32_t y)
{
    KeelChunk *chunk = keel_allocate(memory, sizeof *chunk);
    if (!chunk || !make_room(chunks, memory)) {
        keel_free(chunk);
        return NULL;
    }
    chunk->x = x;
    chunk->y = y;
    uint64_t key = keel_chunk_key(x, y);
    *keel_chunks_slot(chunks, key) = (KeelChunkSlot){key, chunk};
    note_in_middle(chunks, x, y, chunk);
    chunks->count++;
    return chunk;
}

// Places the run after an emptied slot again, or a search for one of them could stop at the gap.
static void close_gap(KeelChunks *chunks, size_t gap)
{
    size_t mask = chunks->capacity - 1;
    for (size_t i = (gap + 1) & mask; chunks->slots[i].chunk; i = (i + 1) & mask) {
        KeelChunkSlot moved = chunks->slots[i];
        chunks->slots[i].chunk = NULL;
        *keel_chunks_slot(chunks, moved.key) = moved;
    }
}

void keel_chunks_remove(KeelChunks *chunks, KeelChunk *chunk)
{
    KeelChunkSlot *slot = keel_chunks_slot(chunks, keel_chunk_key(chunk->x, chunk->y));
    slot->chunk = NULL;
    close_gap(chunks, (size_t)(slot - chunks->slots));
    note_in_middle(chunks, chunk->x, chunk->y, chunks->middle->stand_in);
    keel_free(chunk);
    chunks->count--;
    if (chunks->count == 0) {
        keel_chunks_free(chunks);
    }
}

KeelChunk *keel_chunks_next(const KeelChunks *chunks, size_t *cursor)
{
    while (*cursor < chunks->capacity) {
        KeelChunk *chunk = chunks->slots[(*cursor)++].chunk;
        if (chunk) {
            return chunk;
        }
    }
    return NULL;
}

void keel_chunks_free(KeelChunks *chunks)
{
    for (size_t i = 0; i < chunks->capacity; i++) {
        keel_free(chunks->slots[i].chunk);
    }
    keel_free(chunks->slots);
    keel_free(chunks->middle);
    *chunks = (KeelChunks){0};
}
