// Keeps a client's copy of one tile map in step, by the rows of chunks that have changed.
#pragma once

#include "core/base/map.h"
#include "core/net/wire.h"
#include "core/tiles/tilemap.h"

enum { KEEL_REMOTE_CHUNK_LIMIT = 32768 }; // that a client takes from a server, in all its maps

// What one client has of one map. Zeroed is nothing.
typedef struct KeelTilesSent {
    KeelMap chunks;   // by keel_chunk_key
    uint64_t version; // the map's, when the client last had all of it
    size_t cursor;    // where the last search stopped, so that busy chunks starve no others
} KeelTilesSent;

void keel_tiles_sent_free(KeelTilesSent *sent);

static inline bool keel_tiles_are_behind(const KeelTilesSent *sent, const KeelTilemap *map)
{
    return sent->version != map->version;
}

// Appends changes until `out` has `size` bytes or there are none left, and counts them as sent.
// Running out of memory fails the buffer.
void keel_write_tile_changes(KeelBuffer *out, size_t size, const KeelTilemap *map,
                             KeelTilesSent *sent);

// Applies the rest of the reader. KEEL_TOO_LARGE if the map would have more than `most_chunks`.
// After a failure, some of the changes may have been made.
KeelStatus keel_read_tile_changes(KeelReader *reader, KeelTilemap *map, KeelMemory *memory,
                                  size_t most_chunks, KeelError *error);

void keel_write_tile_set(KeelBuffer *out, const KeelTileSet *set);
void keel_read_tile_set(KeelReader *reader, KeelTileSet *set);
