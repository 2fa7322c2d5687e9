// Chunks as a save holds them: two bytes to a tile, little-endian, row by row.
#pragma once

#include "core/base/status.h"
#include "core/tiles/chunks.h"

enum { KEEL_CHUNK_BYTES = 2 * KEEL_CHUNK_SIDE * KEEL_CHUNK_SIDE };

void keel_chunk_encode(const KeelChunk *chunk, uint8_t bytes[KEEL_CHUNK_BYTES]);

// Adds the chunk at `x` and `y`, without its bitmaps. KEEL_DAMAGED if no map could have written it.
KeelStatus keel_chunks_decode(KeelChunks *chunks, KeelMemory *memory, int64_t x, int64_t y,
                              const uint8_t bytes[KEEL_CHUNK_BYTES]);

// The chunks by y and then x, in a block for the caller to free. NULL when out of memory.
const KeelChunk **keel_chunks_sorted(const KeelChunks *chunks, KeelMemory *memory);
