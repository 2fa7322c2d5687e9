#include "tests/core/support/test.h"

#include "core/grid/disk.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { REACH = 12, SQUARE = (2 * REACH + 1) * (2 * REACH + 1) };

typedef struct Candidate {
    double distance;
    KeelCell cell;
} Candidate;

typedef struct Model {
    Candidate found[SQUARE];
    size_t count;
} Model;

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first;
    const Candidate *b = second;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return (int)(a->cell.y != b->cell.y ? a->cell.y - b->cell.y : a->cell.x - b->cell.x);
}

// Tries every cell of a square. A size of 0 counts in cells.
static Model brute_force(KeelCell center, KeelVec2 position, double radius, double size)
{
    Model model = {0};
    for (int i = 0; i < SQUARE; i++) {
        KeelCell cell = {center.x + (i % (2 * REACH + 1) - REACH),
                         center.y + (i / (2 * REACH + 1) - REACH)};
        double distance = size > 0 ? keel_grid_distance_squared_to_cell(position, cell, size)
                                   : (double)keel_grid_cell_distance_squared(center, cell);
        if (distance <= radius * radius) {
            model.found[model.count++] = (Candidate){i == SQUARE / 2 ? -1 : distance, cell};
        }
    }
    qsort(model.found, model.count, sizeof *model.found, compare_candidates);
    return model;
}

static void assert_starts_model(KeelCells *cells, const Model *model, size_t max_cells)
{
    assert_int_equal(cells->count, model->count < max_cells ? model->count : max_cells);
    for (size_t i = 0; i < cells->count; i++) {
        assert_int_equal(cells->items[i].x, model->found[i].cell.x);
        assert_int_equal(cells->items[i].y, model->found[i].cell.y);
    }
    keel_array_free(cells);
}

// Often a whole or a half number, for the ties that those bring.
static double random_amount(TestRandom *random, double limit)
{
    double amount = test_random_fraction(random) * limit;
    return test_random(random) % 2 ? amount : floor(amount * 2) / 2;
}

static double random_coordinate(TestRandom *random, double size)
{
    double limit = ldexp(1, (int)test_random_between(random, 0, 62));
    double cells = test_random(random) % 8 ? random_amount(random, limit)
                                           : 0x1p53 - 8 + random_amount(random, 16);
    return (test_random(random) % 2 ? cells : -cells) * size;
}

static void cells_in_radius_agree_with_brute_force(void **state)
{
    static const double sizes[] = {1, 0.1, 16, 1.0 / 3, 1e-30, 7e40};
    TestRandom random = {1};
    for (int i = 0; i < 4000; i++) {
        double size = sizes[test_random(&random) % KEEL_COUNT(sizes)];
        KeelVec2 position = {random_coordinate(&random, size), 0};
        position.y = random_coordinate(&random, size);
        double radius = random_amount(&random, REACH - 3) * size;
        size_t max_cells = i % 2 ? SIZE_MAX : (size_t)test_random_between(&random, 0, 100);
        KeelCell center;
        KeelCells cells;
        assert_int_equal(keel_grid_cell(position, size, &center), KEEL_OK);
        Model model = brute_force(center, position, radius, size);
        assert_int_equal(
            keel_grid_cells_in_radius(*state, position, radius, size, max_cells, &cells), KEEL_OK);
        assert_starts_model(&cells, &model, max_cells);
    }
}

static void cells_in_disk_agree_with_brute_force(void **state)
{
    TestRandom random = {2};
    for (int i = 0; i < 500; i++) {
        KeelCell center = {test_random_between(&random, INT64_MIN + REACH, INT64_MAX - REACH),
                           i % 2 ? INT64_MAX - REACH : -3};
        double radius = random_amount(&random, REACH + 0.5);
        Model model = brute_force(center, (KeelVec2){0}, radius, 0);
        KeelCells cells;
        assert_int_equal(keel_grid_cells_in_disk(*state, center, radius, &cells), KEEL_OK);
        assert_starts_model(&cells, &model, SIZE_MAX);
    }
}

// Where squared distances would vanish or overflow, the list is still that of any other scale.
static void neither_scale_nor_radius_changes_the_nearest(void **state)
{
    static const double sizes[] = {0x1p-1070, 0x1p-600, 1, 0x1p600, 0x1p1023};
    Model model = brute_force((KeelCell){0, -1}, (KeelVec2){0.25, -0.5}, REACH, 1);
    for (size_t i = 0; i < KEEL_COUNT(sizes); i++) {
        KeelVec2 position = {0.25 * sizes[i], -0.5 * sizes[i]};
        KeelCells cells;
        assert_int_equal(
            keel_grid_cells_in_radius(*state, position, INFINITY, sizes[i], 200, &cells), KEEL_OK);
        assert_starts_model(&cells, &model, 200);
    }
}

// The test's allocator is not asked for the list, so the refusal came before any such work.
static void *resize_small_blocks(void *context, void *block, size_t old_size, size_t new_size)
{
    assert_true(new_size < 100000);
    return keel_system_allocator.resize(context, block, old_size, new_size);
}

static void too_many_cells_are_refused_before_they_are_listed(void **state)
{
    (void)state;
    KeelMemory *memory = keel_memory_open((KeelAllocator){.resize = resize_small_blocks});
    KeelVec2 origin = {0};
    KeelCells cells = {0};
    assert_int_equal(keel_grid_cells_in_radius(memory, origin, DBL_MAX, 1e-9, SIZE_MAX, &cells),
                     KEEL_TOO_LARGE);
    assert_int_equal(
        keel_grid_cells_in_radius(memory, origin, 1e9, 1, KEEL_GRID_LIST_LIMIT + 1, &cells),
        KEEL_TOO_LARGE);
    assert_int_equal(keel_grid_cells_in_disk(memory, (KeelCell){0}, 1129, &cells), KEEL_TOO_LARGE);
    assert_int_equal(keel_grid_cells_in_radius(memory, origin, DBL_MAX, 1, 9, &cells), KEEL_OK);
    assert_int_equal(cells.count, 9);
    keel_array_free(&cells);

    KeelDisk disk = {0};
    assert_int_equal(keel_disk_set(memory, &disk, origin, 1127.5, 1), KEEL_OK);
    assert_in_range(disk.cell_count, KEEL_GRID_LIST_LIMIT - 5000, KEEL_GRID_LIST_LIMIT);
    assert_int_equal(keel_disk_set(memory, &disk, origin, 1128, 1), KEEL_TOO_LARGE);
    keel_array_free(&disk.rows);
    assert_int_equal(keel_memory_used(memory), 0);
    keel_memory_close(memory);
}

static void lists_stay_within_64_bits(void **state)
{
    KeelVec2 rim = {-0x1p63, 0.5};
    KeelCell last = {0, INT64_MAX};
    KeelCells cells;
    assert_int_equal(keel_grid_cells_in_radius(*state, rim, 1, 1, 2, &cells), KEEL_OUT_OF_RANGE);
    assert_int_equal(keel_grid_cells_in_radius(*state, rim, NAN, 1, 2, &cells), KEEL_INVALID);
    assert_int_equal(keel_grid_cells_in_disk(*state, last, 1, &cells), KEEL_OUT_OF_RANGE);
    assert_int_equal(keel_grid_cells_in_disk(*state, last, -1, &cells), KEEL_INVALID);
    assert_int_equal(keel_grid_cells_in_radius(*state, rim, 1, 1, 1, &cells), KEEL_OK);
    assert_int_equal(cells.items[0].x, INT64_MIN);
    keel_array_free(&cells);
}

static void each_allocation_may_fail(void **state)
{
    KeelCells cells = {0};
    for (long allowed = 0; cells.count == 0; allowed++) {
        test_memory_fail_after(allowed);
        KeelStatus status = keel_grid_cells_in_radius(*state, (KeelVec2){0}, 9, 1, 50, &cells);
        assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
    }
    assert_int_equal(cells.count, 50);
    keel_array_free(&cells);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(cells_in_radius_agree_with_brute_force),
        MEMORY_TEST(cells_in_disk_agree_with_brute_force),
        MEMORY_TEST(neither_scale_nor_radius_changes_the_nearest),
        cmocka_unit_test(too_many_cells_are_refused_before_they_are_listed),
        MEMORY_TEST(lists_stay_within_64_bits),
        MEMORY_TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
