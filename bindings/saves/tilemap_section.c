#include "bindings/saves/sections.h"
#include "bindings/tiles/tilemaps.h"
#include "core/tiles/chunk_bytes.h"

// The columns of the rows, which follow their count. That tells a world without tiles from a save
// without the section.
enum { NAME, X, Y, TILES, WIDTH };

static KeelStatus write_row(SaveWriter *writer, const char *name, const KeelChunk *chunk,
                            KeelError *error)
{
    KeelStatus status = section_put_text(writer, name, error);
    if (status == KEEL_OK) {
        status = section_put(writer, keel_integer(chunk->x), error);
    }
    if (status == KEEL_OK) {
        status = section_put(writer, keel_integer(chunk->y), error);
    }
    if (status != KEEL_OK) {
        return status;
    }
    uint8_t bytes[KEEL_CHUNK_BYTES];
    keel_chunk_encode(chunk, bytes);
    KeelValue tiles = {0};
    if (keel_string_new(writer->out.memory, (const char *)bytes, sizeof bytes, &tiles) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    return section_put(writer, tiles, error);
}

static KeelStatus write_map(SaveWriter *writer, const NamedMap *map, KeelError *error)
{
    const KeelChunk **sorted = keel_chunks_sorted(&map->core.chunks, writer->out.memory);
    if (!sorted) {
        return keel_fail_memory(error);
    }
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < map->core.chunks.count && status == KEEL_OK; i++) {
        status = write_row(writer, map->name, sorted[i], error);
    }
    keel_free((void *)sorted);
    return status;
}

static KeelStatus write_maps(SaveWriter *writer, KeelError *error)
{
    NamedMap *first = named_map_first(writer->runtime);
    size_t count = 0;
    for (NamedMap *map = first; map; map = named_map_at(map->link.next)) {
        count += map->core.chunks.count;
    }
    KeelStatus status = section_put(writer, keel_integer((int64_t)count), error);
    for (NamedMap *map = first; map && status == KEEL_OK; map = named_map_at(map->link.next)) {
        status = write_map(writer, map, error);
    }
    return status;
}

static KeelStatus read_row(const Runtime *runtime, const KeelValue *row)
{
    if (row[NAME].type != KEEL_STRING || row[X].type != KEEL_INTEGER ||
        row[Y].type != KEEL_INTEGER || row[TILES].type != KEEL_STRING ||
        row[TILES].string->size != KEEL_CHUNK_BYTES ||
        strlen(row[NAME].string->bytes) != row[NAME].string->size) {
        return KEEL_DAMAGED;
    }
    NamedMap *map = named_map_open(runtime, runtime->memory, row[NAME].string->bytes);
    if (!map) {
        return KEEL_NO_MEMORY;
    }
    return keel_chunks_decode(&map->incoming, runtime->memory, row[X].integer, row[Y].integer,
                              (const uint8_t *)row[TILES].string->bytes);
}

static KeelStatus prepare_maps(SectionValues *section, KeelError *error)
{
    const KeelValue *values = section->values.items;
    size_t count = section->values.count;
    bool is_whole = count == 0 || (count % WIDTH == 1 && values[0].type == KEEL_INTEGER &&
                                   (uint64_t)values[0].integer == count / WIDTH);
    KeelStatus status = is_whole ? KEEL_OK : KEEL_DAMAGED;
    for (size_t i = 1; i < count && status == KEEL_OK; i += WIDTH) {
        status = read_row(section->runtime, &values[i]);
    }
    if (status == KEEL_DAMAGED) {
        return keel_fail(error, status, "its tile maps are not valid");
    }
    return status == KEEL_OK ? status : keel_fail_memory(error);
}

static void apply_maps(SectionValues *section)
{
    for (NamedMap *map = named_map_first(section->runtime); map;
         map = named_map_at(map->link.next)) {
        if (section->values.count > 0 || !map->definition) {
            keel_chunks_free(&map->core.chunks);
            map->core.chunks = map->incoming;
            map->incoming = (KeelChunks){0};
            keel_tilemap_refresh(&map->core);
        }
    }
}

static void close_maps(const Runtime *runtime)
{
    for (NamedMap *map = named_map_first(runtime); map;) {
        NamedMap *next = named_map_at(map->link.next);
        keel_chunks_free(&map->incoming);
        named_map_prune(runtime, map);
        map = next;
    }
}

const Section tilemaps_section = {
    .name = "tilemaps",
    .write = write_maps,
    .prepare = prepare_maps,
    .apply = apply_maps,
    .close = close_maps,
};
