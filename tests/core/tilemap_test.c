#include "core/tiles/tilemap.h"

#include "core/tiles/chunk_bytes.h"
#include "tests/core/support/test.h"

// The model covers four chunks each way, around the origin.
enum { REACH = 70, SIDE = 2 * REACH };

typedef struct Model {
    KeelTile tiles[SIDE][SIDE];
} Model;

static void assert_matches(const KeelTilemap *map, const Model *model)
{
    unsigned used_chunks = 0;
    for (int y = -REACH; y < REACH; y++) {
        for (int x = -REACH; x < REACH; x++) {
            KeelTile tile = model->tiles[y + REACH][x + REACH];
            bool is_solid = keel_tile_set_has(&map->solid, tile);
            const KeelChunk *chunk = keel_tilemap_chunk(map, keel_chunk_of(x), keel_chunk_of(y));
            uint64_t column = chunk->solid[KEEL_COLUMNS][keel_chunk_offset(x)];
            assert_int_equal(keel_tilemap_get(map, x, y), tile);
            assert_int_equal(keel_tilemap_is_solid(map, x, y), is_solid);
            assert_int_equal(column >> keel_chunk_offset(y) & 1, is_solid);
            used_chunks |= (unsigned)(tile != 0) << ((y + 128) / 64 * 4 + (x + 128) / 64);
        }
    }
    assert_int_equal(map->chunks.count, __builtin_popcount(used_chunks));
}

static void fill_model(Model *model, KeelCell a, KeelCell b, KeelTile tile)
{
    for (int y = -REACH; y < REACH; y++) {
        for (int x = -REACH; x < REACH; x++) {
            if ((x - a.x) * (x - b.x) <= 0 && (y - a.y) * (y - b.y) <= 0) {
                model->tiles[y + REACH][x + REACH] = tile;
            }
        }
    }
}

static KeelCell random_cell(TestRandom *random)
{
    int64_t x = test_random_between(random, -REACH, REACH - 1);
    return (KeelCell){x, test_random_between(random, -REACH, REACH - 1)};
}

static void fill_with_each_allocation_failing(KeelTilemap *map, KeelMemory *memory, Model *model,
                                              TestRandom *random)
{
    static const KeelTile TILES[] = {0, 0, 0, 1, 2, KEEL_TILE_MAX};
    KeelCell a = random_cell(random);
    KeelCell b = test_random(random) % 4 ? random_cell(random) : a;
    KeelTile tile = TILES[test_random_between(random, 0, 5)];
    KeelStatus status = KEEL_NO_MEMORY;
    for (long count = 0; status == KEEL_NO_MEMORY; count++) {
        assert_matches(map, model);
        test_memory_fail_after(count);
        status = keel_tilemap_fill(map, memory, a, b, tile, NULL);
    }
    test_memory_fail_after(-1);
    assert_int_equal(status, KEEL_OK);
    fill_model(model, a, b, tile);
}

static void test_fills_agree_with_a_plain_array(void **state)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        TestRandom random = {seed};
        KeelTilemap map = {.size = 1};
        Model model = {0};
        keel_tile_set_add(&map.solid, KEEL_TILE_MAX);
        for (int step = 0; step < 40; step++) {
            fill_with_each_allocation_failing(&map, *state, &model, &random);
            if (step == 5) {
                keel_tile_set_add(&map.solid, seed % 2 ? 0 : 1);
                keel_tilemap_refresh(&map);
            }
        }
        assert_matches(&map, &model);
        KeelCell min = {-REACH, -REACH};
        KeelCell max = {REACH, REACH};
        assert_int_equal(keel_tilemap_fill(&map, *state, min, max, 0, NULL), KEEL_OK);
    }
}

static void check_scattered_chunks(KeelMemory *memory, int64_t reach)
{
    enum { COUNT = 300 };
    TestRandom random = {7};
    KeelTilemap map = {.size = 1};
    KeelCell cells[COUNT];
    KeelTile tiles[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        cells[i].x = test_random_between(&random, -reach, reach);
        cells[i].y = test_random_between(&random, -reach, reach);
    }
    for (int step = 0; step < 2000; step++) {
        int64_t i = test_random_between(&random, 0, COUNT - 1);
        tiles[i] = tiles[i] ? 0 : (KeelTile)(i + 1);
        assert_int_equal(keel_tilemap_fill(&map, memory, cells[i], cells[i], tiles[i], NULL),
                         KEEL_OK);
        for (int k = 0; k < COUNT; k++) {
            assert_int_equal(keel_tilemap_get(&map, cells[k].x, cells[k].y), tiles[k]);
        }
    }
    keel_chunks_free(&map.chunks);
}

static void test_scattered_chunks_come_and_go(void **state)
{
    check_scattered_chunks(*state, KEEL_TILEMAP_MAX_CELL);
    check_scattered_chunks(*state, 1200); // on both sides of the middle's edge
}

static void test_a_chunk_is_read_back_unless_no_map_could_hold_it(void **state)
{
    KeelChunk chunk = {0};
    uint8_t bytes[KEEL_CHUNK_BYTES] = {0};
    KeelChunks chunks = {0};
    assert_int_equal(keel_chunks_decode(&chunks, *state, 0, 0, bytes), KEEL_DAMAGED);
    chunk.tiles[1][2] = 0x1234;
    keel_chunk_encode(&chunk, bytes);
    assert_memory_equal(&bytes[132], "\x34\x12", 2);
    assert_int_equal(keel_chunks_decode(&chunks, *state, -1, 5, bytes), KEEL_OK);
    assert_memory_equal(keel_chunks_find(&chunks, -1, 5)->tiles, chunk.tiles, sizeof chunk.tiles);
    assert_int_equal(keel_chunks_decode(&chunks, *state, -1, 5, bytes), KEEL_DAMAGED);
    assert_int_equal(keel_chunks_decode(&chunks, *state, INT32_MAX, 0, bytes), KEEL_DAMAGED);
    assert_int_equal(keel_chunks_decode(&chunks, *state, 0, INT64_MIN, bytes), KEEL_DAMAGED);
    assert_int_equal(chunks.count, 1);
    keel_chunks_free(&chunks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(test_fills_agree_with_a_plain_array),
        MEMORY_TEST(test_scattered_chunks_come_and_go),
        MEMORY_TEST(test_a_chunk_is_read_back_unless_no_map_could_hold_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
