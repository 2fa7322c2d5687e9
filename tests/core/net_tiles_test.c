#include "core/net/tile_sync.h"

#include "tests/core/support/test.h"

#include <string.h>

typedef struct Pair {
    KeelMemory *memory;
    KeelTilemap server;
    KeelTilemap client;
    KeelTilesSent sent;
} Pair;

static size_t pass_on(Pair *pair, size_t size)
{
    KeelBuffer out = {.memory = pair->memory};
    keel_write_tile_changes(&out, size, &pair->server, &pair->sent);
    KeelReader reader = {.bytes = out.bytes, .size = out.size};
    assert_int_equal(keel_read_tile_changes(&reader, &pair->client, pair->memory, 100, NULL),
                     KEEL_OK);
    size = out.size;
    keel_buffer_free(&out);
    return size;
}

static void fill(Pair *pair, KeelCell a, KeelCell b, KeelTile tile)
{
    assert_int_equal(keel_tilemap_fill(&pair->server, pair->memory, a, b, tile, NULL), KEEL_OK);
}

static void check_same(const Pair *pair)
{
    assert_int_equal(pair->client.chunks.count, pair->server.chunks.count);
    size_t cursor = 0;
    for (const KeelChunk *chunk; (chunk = keel_chunks_next(&pair->server.chunks, &cursor));) {
        const KeelChunk *copy = keel_chunks_find(&pair->client.chunks, chunk->x, chunk->y);
        assert_non_null(copy);
        assert_memory_equal(copy->tiles, chunk->tiles, sizeof chunk->tiles);
        assert_memory_equal(copy->solid, chunk->solid, sizeof chunk->solid);
    }
}

static void free_pair(Pair *pair)
{
    keel_chunks_free(&pair->server.chunks);
    keel_chunks_free(&pair->client.chunks);
    keel_tiles_sent_free(&pair->sent);
}

static KeelCell random_cell(TestRandom *random)
{
    int64_t x = test_random_between(random, -100, 100);
    return (KeelCell){x, test_random_between(random, -100, 100)};
}

static void random_changes_arrive_whatever_the_room(void **state)
{
    TestRandom random = {3};
    Pair pair = {.memory = *state};
    keel_tile_set_add(&pair.server.solid, 1);
    pair.client.solid = pair.server.solid;
    const KeelTile tiles[] = {0, 0, 1, 2, KEEL_TILE_MAX};
    for (int step = 1; step <= 300; step++) {
        KeelCell a = random_cell(&random);
        KeelCell b = test_random(&random) % 2 ? a : random_cell(&random);
        fill(&pair, a, b, tiles[test_random(&random) % 5]);
        if (test_random(&random) % 20 == 0) {
            fill(&pair, (KeelCell){-128, -128}, (KeelCell){127, 63}, 0);
        }
        pass_on(&pair, (size_t)test_random_between(&random, 0, 300));
        if (step % 10 == 0) {
            while (keel_tiles_are_behind(&pair.sent, &pair.server)) {
                pass_on(&pair, 1);
            }
            check_same(&pair);
        }
    }
    free_pair(&pair);
}

static void one_tile_takes_a_few_bytes_also_at_the_edge(void **state)
{
    Pair pair = {.memory = *state};
    const KeelCell far = {KEEL_TILEMAP_MAX_CELL, KEEL_TILEMAP_MAX_CELL};
    const KeelCell other_way = {-far.x, -far.y};
    fill(&pair, far, far, 7);
    fill(&pair, other_way, other_way, 7);
    fill(&pair, (KeelCell){0, 0}, (KeelCell){200, 200}, 3);
    pass_on(&pair, SIZE_MAX);
    assert_int_equal(pass_on(&pair, SIZE_MAX), 0);
    fill(&pair, (KeelCell){5, 5}, (KeelCell){5, 5}, 4);
    assert_int_equal(pass_on(&pair, SIZE_MAX), 8);
    check_same(&pair);
    free_pair(&pair);
}

static void bad_changes_are_refused(void **state)
{
    KeelTilemap map = {0};
    KeelReader too_long = {.bytes = "\0\0\1\3\x41", .size = 5};
    assert_int_equal(keel_read_tile_changes(&too_long, &map, *state, 9, NULL), KEEL_DAMAGED);
    KeelReader cut = {.bytes = "\0\0\1\3\x20", .size = 5};
    assert_int_equal(keel_read_tile_changes(&cut, &map, *state, 9, NULL), KEEL_DAMAGED);
    KeelReader too_many = {.bytes = "\2\2\1\3\x40", .size = 5};
    assert_int_equal(keel_read_tile_changes(&too_many, &map, *state, 1, NULL), KEEL_TOO_LARGE);
    assert_int_equal(map.chunks.count, 1);
    keel_chunks_free(&map.chunks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(random_changes_arrive_whatever_the_room),
        MEMORY_TEST(one_tile_takes_a_few_bytes_also_at_the_edge),
        MEMORY_TEST(bad_changes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
