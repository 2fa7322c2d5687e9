#include "core/tiles/path_finder.h"
#include "core/tiles/path_log.h"
#include "tests/core/support/test.h"

#include <math.h>
#include <stdlib.h>

// The model's cells run from -HALF to HALF - 1, across four chunks. All beyond them is solid.
enum { HALF = 10, WIDTH = 2 * HALF, FLOOR = 1 };

static KeelCell random_cell(TestRandom *random)
{
    int64_t x = test_random_between(random, -HALF, HALF - 1);
    return (KeelCell){x, test_random_between(random, -HALF, HALF - 1)};
}

static void make_room(KeelTilemap *map, KeelMemory *memory, TestRandom *random, int64_t walls)
{
    *map = (KeelTilemap){.size = 1};
    keel_tile_set_add(&map->solid, 0);
    KeelCell low = {-HALF, -HALF};
    KeelCell high = {HALF - 1, HALF - 1};
    assert_int_equal(keel_tilemap_fill(map, memory, low, high, FLOOR, NULL), KEEL_OK);
    for (int64_t i = 0; i < walls; i++) {
        KeelCell cell = random_cell(random);
        assert_int_equal(keel_tilemap_fill(map, memory, cell, cell, 0, NULL), KEEL_OK);
    }
}

// Infinite for a step that is not allowed.
static double step_length(const KeelTilemap *map, KeelCell a, KeelCell b, bool is_diagonal)
{
    int64_t squared = keel_grid_cell_distance_squared(a, b);
    bool is_allowed =
        (squared == 1 || (squared == 2 && is_diagonal)) && !keel_tilemap_is_solid(map, b.x, b.y) &&
        !keel_tilemap_is_solid(map, a.x, b.y) && !keel_tilemap_is_solid(map, b.x, a.y);
    return is_allowed ? sqrt((double)squared) : INFINITY;
}

static double dijkstra(const KeelTilemap *map, KeelPathRequest request)
{
    struct Waiting {
        KeelCell cell;
        double distance;
    } waiting[8 * WIDTH * WIDTH] = {{request.start, 0}};
    bool is_done[WIDTH][WIDTH] = {0};
    size_t count = keel_tilemap_is_solid(map, request.start.x, request.start.y) ? 0 : 1;
    while (count > 0) {
        size_t nearest = 0;
        for (size_t i = 1; i < count; i++) {
            nearest = waiting[i].distance < waiting[nearest].distance ? i : nearest;
        }
        struct Waiting from = waiting[nearest];
        waiting[nearest] = waiting[--count];
        if (from.cell.x == request.goal.x && from.cell.y == request.goal.y) {
            return from.distance;
        }
        if (is_done[from.cell.y + HALF][from.cell.x + HALF]) {
            continue;
        }
        is_done[from.cell.y + HALF][from.cell.x + HALF] = true;
        for (int i = 0; i < 9; i++) {
            KeelCell to = {from.cell.x + i % 3 - 1, from.cell.y + i / 3 - 1};
            double length = step_length(map, from.cell, to, request.is_diagonal);
            if (isfinite(length) && !is_done[to.y + HALF][to.x + HALF]) {
                waiting[count++] = (struct Waiting){to, from.distance + length};
            }
        }
    }
    return INFINITY;
}

static void assert_shortest(const KeelTilemap *map, KeelPathRequest request, KeelCells path)
{
    assert_memory_equal(&path.items[0], &request.start, sizeof(KeelCell));
    assert_memory_equal(&path.items[path.count - 1], &request.goal, sizeof(KeelCell));
    double length = 0;
    for (size_t i = 1; i < path.count; i++) {
        length += step_length(map, path.items[i - 1], path.items[i], request.is_diagonal);
    }
    assert_true(fabs(length - dijkstra(map, request)) < 1e-9);
}

static void paths_agree_with_dijkstra(void **state)
{
    TestRandom random = {7};
    KeelPathFinder finder = {0};
    int found = 0;
    for (int round = 0; round < 600; round++) {
        KeelTilemap map;
        make_room(&map, *state, &random, test_random_between(&random, 0, 200));
        KeelPathRequest request = {.is_diagonal = round % 3 > 0, .max_cells = 400};
        request.start = random_cell(&random);
        request.goal = random_cell(&random);
        KeelCells path;
        KeelStatus status = keel_path_find(*state, &finder, &map, request, &path, NULL);
        if (status == KEEL_OK) {
            assert_shortest(&map, request, path);
            found++;
        } else {
            assert_int_equal(status, KEEL_NOT_FOUND);
            assert_true(isinf(dijkstra(&map, request)));
        }
        keel_array_free(&path);
        keel_chunks_free(&map.chunks);
    }
    assert_in_range(found, 200, 500);
    keel_path_finder_free(&finder);
}

static void a_finder_survives_each_failed_allocation(void **state)
{
    KeelTilemap map;
    make_room(&map, *state, NULL, 0);
    assert_int_equal(keel_tilemap_fill(&map, *state, (KeelCell){0, -9}, (KeelCell){0, 9}, 0, NULL),
                     KEEL_OK);
    KeelPathRequest request = {{-9, 9}, {9, 9}, true, 400};
    bool has_failed = true;
    for (long allowed = 0; has_failed; allowed++) {
        KeelPathFinder finder = {0};
        KeelCells path;
        test_memory_fail_after(allowed);
        KeelStatus status = keel_path_find(*state, &finder, &map, request, &path, NULL);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_int_equal(status, has_failed ? KEEL_NO_MEMORY : KEEL_OK);
        if (has_failed) {
            assert_int_equal(keel_path_find(*state, &finder, &map, request, &path, NULL), KEEL_OK);
        }
        assert_shortest(&map, request, path);
        keel_array_free(&path);
        keel_path_finder_free(&finder);
    }
    keel_chunks_free(&map.chunks);
}

static void the_log_keeps_the_turns_of_the_last_paths(void **state)
{
    (void)state;
    KeelPathLog log = {0};
    const KeelCell cells[] = {{0, 0}, {1, 0}, {2, 0}, {3, 1}, {4, 2}};
    for (int i = 0; i < KEEL_LOGGED_PATHS; i++) {
        keel_path_log_add(&log, cells, 1, 2);
    }
    keel_path_log_add(&log, cells, KEEL_COUNT(cells), 2);
    const KeelVec2 corners[] = {{1, 1}, {5, 1}, {9, 5}};
    assert_int_equal(log.paths[0].count, KEEL_COUNT(corners));
    assert_memory_equal(log.paths[0].corners, corners, sizeof corners);
    assert_int_equal(log.paths[1].count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(paths_agree_with_dijkstra),
        MEMORY_TEST(a_finder_survives_each_failed_allocation),
        cmocka_unit_test(the_log_keeps_the_turns_of_the_last_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
