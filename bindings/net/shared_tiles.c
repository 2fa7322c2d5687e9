#include "bindings/net/shared_tiles.h"

#include "bindings/tiles/tilemaps.h"
#include "core/net/tile_sync.h"

enum { MOST_MAPS = 1024, NAME_CAPACITY = 1024 };

// A map that the client has. On the wire it goes by its name.
typedef struct SentMap {
    KeelLink link;
    uint64_t defined_at;
    KeelTilesSent tiles;
    char name[];
} SentMap;

typedef struct SentMaps {
    KeelList in_turn; // the one that was served last is last
    KeelMap by_name;
    bool has_caught_up; // once, so that a map that never rests keeps nobody from joining
} SentMaps;

// ---- The server

static SentMaps *sent_maps_of(const KeelConnection *connection)
{
    return net_connection_state(connection, &shared_tiles_feature);
}

static bool is_defined(const NamedMap *map)
{
    return map && (map->definition || map->set_aside);
}

static void forget(SentMaps *maps, SentMap *sent)
{
    keel_map_remove(&maps->by_name, sent->name, strlen(sent->name));
    keel_list_remove(&sent->link);
    keel_tiles_sent_free(&sent->tiles);
    keel_free(sent);
}

static SentMap *find_or_add(const Runtime *runtime, SentMaps *maps, const char *name)
{
    size_t size = strlen(name);
    SentMap *sent = keel_map_get(&maps->by_name, name, size);
    if (sent) {
        return sent;
    }
    sent = keel_allocate(runtime->memory, sizeof *sent + size + 1);
    if (!sent) {
        return NULL;
    }
    memcpy(sent->name, name, size + 1);
    if (!keel_map_put(runtime->memory, &maps->by_name, sent->name, size, sent)) {
        keel_free(sent);
        return NULL;
    }
    keel_list_append(&maps->in_turn, &sent->link);
    return sent;
}

static KeelBuffer *begin(KeelConnection *connection, KeelMessageKind kind, const char *name)
{
    KeelBuffer *out = keel_message_begin(connection, kind);
    keel_write_text(out, name);
    return out;
}

static void send_ends(const Runtime *runtime, KeelConnection *connection)
{
    SentMaps *maps = sent_maps_of(connection);
    for (KeelLink *link = maps->in_turn.first; link;) {
        SentMap *sent = KEEL_CONTAINER(link, SentMap, link);
        link = link->next;
        if (!is_defined(named_map_find(runtime, sent->name))) {
            begin(connection, KEEL_MESSAGE_TILE_MAP_GONE, sent->name);
            (void)keel_message_send(connection, KEEL_SEND_RELIABLY);
            forget(maps, sent);
        }
    }
}

static void send_definitions(Runtime *runtime, KeelConnection *connection)
{
    for (NamedMap *map = named_map_first(runtime); map; map = named_map_at(map->link.next)) {
        if (!is_defined(map)) {
            continue;
        }
        SentMap *sent = find_or_add(runtime, sent_maps_of(connection), map->name);
        if (!sent) {
            net_drop(runtime, connection, "the server has not enough memory");
            return;
        }
        if (sent->defined_at != map->defined_at) {
            sent->defined_at = map->defined_at;
            KeelBuffer *out = begin(connection, KEEL_MESSAGE_TILE_MAP, map->name);
            keel_write_double(out, map->core.size);
            keel_write_tile_set(out, &map->core.solid);
            (void)keel_message_send(connection, KEEL_SEND_RELIABLY);
        }
    }
}

// Once the client plays, tiles leave half of the budget to the actors.
static void send_tiles(const Runtime *runtime, KeelConnection *connection)
{
    SentMaps *maps = sent_maps_of(connection);
    size_t budget = keel_connection_budget(connection);
    size_t reserve = maps->has_caught_up ? budget / 2 : 0;
    for (size_t left = maps->in_turn.count; left > 0 && budget > reserve; left--) {
        SentMap *sent = KEEL_CONTAINER(maps->in_turn.first, SentMap, link);
        keel_list_remove(&sent->link);
        keel_list_append(&maps->in_turn, &sent->link);
        const KeelTilemap *map = &named_map_find(runtime, sent->name)->core;
        if (keel_tiles_are_behind(&sent->tiles, map)) {
            KeelBuffer *out = begin(connection, KEEL_MESSAGE_TILES, sent->name);
            size_t room = budget - reserve < 1 << 20 ? budget - reserve : 1 << 20;
            keel_write_tile_changes(out, out->size + room, map, &sent->tiles);
            (void)keel_message_send(connection, KEEL_SEND_RELIABLY);
            budget = keel_connection_budget(connection);
        }
    }
}

// Some of the chunks may have changed since.
static bool has_every_chunk(const Runtime *runtime, const SentMaps *maps)
{
    for (KeelLink *link = maps->in_turn.first; link; link = link->next) {
        const SentMap *sent = KEEL_CONTAINER(link, SentMap, link);
        if (sent->tiles.chunks.count < named_map_find(runtime, sent->name)->core.chunks.count) {
            return false;
        }
    }
    return true;
}

static void send_all(Runtime *runtime)
{
    if (net_mode(runtime) != NET_SERVER) {
        return;
    }
    for (KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        send_ends(runtime, connection);
        send_definitions(runtime, connection);
        send_tiles(runtime, connection);
        SentMaps *maps = sent_maps_of(connection);
        maps->has_caught_up = maps->has_caught_up || has_every_chunk(runtime, maps);
    }
}

static bool is_ready(Runtime *runtime, KeelConnection *connection)
{
    (void)runtime;
    return sent_maps_of(connection)->has_caught_up;
}

static void forget_all(Runtime *runtime, KeelConnection *connection)
{
    (void)runtime;
    SentMaps *maps = sent_maps_of(connection);
    while (maps->in_turn.first) {
        forget(maps, KEEL_CONTAINER(maps->in_turn.first, SentMap, link));
    }
    keel_map_free(&maps->by_name);
}

// ---- The client

typedef struct Holdings {
    size_t maps;
    size_t chunks;
} Holdings;

static Holdings count_remote(const Runtime *runtime)
{
    Holdings holdings = {0};
    for (NamedMap *map = named_map_first(runtime); map; map = named_map_at(map->link.next)) {
        holdings.maps += map->is_remote;
        holdings.chunks += map->is_remote ? map->core.chunks.count : 0;
    }
    return holdings;
}

// So that it collides, and tilemap.find gives it, also where only the server's scripts make it.
static bool ensure_definition(Runtime *runtime, NamedMap *map)
{
    if (is_defined(map)) {
        return true;
    }
    TilemapEntry *stand_in = registry_add_for(runtime->builtin, &tilemap_kind);
    if (stand_in) {
        stand_in->is_stand_in = true;
        named_map_define(map, stand_in);
    }
    return stand_in != NULL;
}

static KeelStatus receive_definition(Runtime *runtime, const char *name, KeelReader *body,
                                     KeelError *error)
{
    double size = keel_read_double(body);
    KeelTileSet solid;
    keel_read_tile_set(body, &solid);
    body->failed |= size <= 0;
    KeelStatus status = keel_reader_finish(body, error);
    if (status != KEEL_OK) {
        return status;
    }
    NamedMap *map = named_map_open(runtime, runtime->memory, name);
    if (!map) {
        return keel_fail_memory(error);
    }
    if (!map->is_remote) {
        keel_chunks_free(&map->core.chunks);
        map->is_remote = true;
    }
    map->core.size = size;
    map->core.solid = solid;
    keel_tilemap_refresh(&map->core);
    if (count_remote(runtime).maps > MOST_MAPS) {
        return keel_fail(error, KEEL_TOO_LARGE, "the server has more than %d tile maps", MOST_MAPS);
    }
    return ensure_definition(runtime, map) ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error)
{
    (void)connection;
    char name[NAME_CAPACITY];
    keel_read_text(body, name, sizeof name);
    if (body->failed) {
        return keel_fail(error, KEEL_DAMAGED,
                         "the name of a tile map is not UTF-8 of fewer than %d bytes",
                         NAME_CAPACITY);
    }
    if (kind == KEEL_MESSAGE_TILE_MAP) {
        return receive_definition(runtime, name, body, error);
    }
    NamedMap *map = named_map_find(runtime, name);
    if (!map || !map->is_remote) {
        return keel_fail(error, KEEL_DAMAGED, "the server speaks of a tile map that it never sent");
    }
    if (kind == KEEL_MESSAGE_TILES) {
        size_t elsewhere = count_remote(runtime).chunks - map->core.chunks.count;
        return keel_read_tile_changes(body, &map->core, runtime->memory,
                                      KEEL_REMOTE_CHUNK_LIMIT - elsewhere, error);
    }
    keel_chunks_free(&map->core.chunks);
    named_map_make_local(runtime, map);
    return keel_reader_finish(body, error);
}

static void make_all_local(Runtime *runtime)
{
    for (NamedMap *map = named_map_first(runtime); map;) {
        NamedMap *next = named_map_at(map->link.next);
        if (map->is_remote) {
            named_map_make_local(runtime, map);
        }
        map = next;
    }
}

const NetFeature shared_tiles_feature = {
    .connection_state_size = sizeof(SentMaps),
    .close = make_all_local,
    .leave = forget_all,
    .first_kind = KEEL_MESSAGE_TILE_MAP,
    .last_kind = KEEL_MESSAGE_TILE_MAP_GONE,
    .receive = receive,
    .only_a_server = "sends tiles",
    .send = send_all,
    .is_ready = is_ready,
};
