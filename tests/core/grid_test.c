#include "tests/core/support/test.h"

#include "core/base/array.h"
#include "core/grid/grid.h"

#include <float.h>
#include <math.h>

__extension__ typedef __int128 Wide;

static int64_t column_of(double x, double size)
{
    KeelCell cell;
    assert_int_equal(keel_grid_cell((KeelVec2){x, x}, size, &cell), KEEL_OK);
    assert_int_equal(cell.x, cell.y);
    return cell.x;
}

static double random_size(TestRandom *random)
{
    static const double usual[] = {1, 0.1, 0.3, 1.0 / 3, 16, 100, 1e-9, 12345.678, 0x1p-1074};
    if (test_random(random) % 2) {
        return usual[test_random(random) % KEEL_COUNT(usual)];
    }
    return ldexp(1 + test_random_fraction(random), (int)test_random_between(random, -900, 900));
}

// Every magnitude is as likely as any other.
static int64_t random_column(TestRandom *random, int bits)
{
    int64_t limit = INT64_MAX >> test_random_between(random, 63 - bits, 62);
    return test_random_between(random, -limit, limit);
}

static void cells_go_by_floor(void **state)
{
    (void)state;
    assert_int_equal(column_of(0, 1), 0);
    assert_int_equal(column_of(-0.0, 1), 0);
    assert_int_equal(column_of(-0.5, 1), -1);
    assert_int_equal(column_of(-16, 16), -1);
    assert_int_equal(column_of(16, 16), 1);
    assert_int_equal(column_of(1, 0.1), 10);
    assert_int_equal(column_of(4.3, 0.1), 43); // though 4.3 / 0.1 rounds to below 43
    assert_int_equal(column_of(-DBL_TRUE_MIN, DBL_MAX), -1);
    assert_int_equal(column_of(DBL_MAX, DBL_MAX), 1);
    assert_int_equal(column_of(-DBL_MAX, 1e308), -2);
    assert_int_equal(column_of(0x1p60, 1), INT64_C(1) << 60);
    assert_int_equal(column_of(0x1p62, 3), (INT64_C(1) << 62) / 3);
    assert_int_equal(column_of(-0x1p63, 1), INT64_MIN);
    assert_int_equal(column_of(nextafter(0x1p63, 0), 1), INT64_MAX - 1023);
}

static void bad_positions_and_sizes_are_refused(void **state)
{
    (void)state;
    static const struct {
        double x;
        double size;
        KeelStatus status;
    } cases[] = {
        {0, 0, KEEL_INVALID},
        {0, -1, KEEL_INVALID},
        {0, NAN, KEEL_INVALID},
        {0, INFINITY, KEEL_INVALID},
        {NAN, 1, KEEL_INVALID},
        {-INFINITY, 1, KEEL_INVALID},
        {0x1p63, 1, KEEL_OUT_OF_RANGE},
        {-0x1.0000000000001p63, 1, KEEL_OUT_OF_RANGE},
        {DBL_MAX, DBL_TRUE_MIN, KEEL_OUT_OF_RANGE},
    };
    for (size_t i = 0; i < KEEL_COUNT(cases); i++) {
        KeelCell cell = {7, 7};
        double size = cases[i].size;
        assert_int_equal(keel_grid_cell((KeelVec2){cases[i].x, 0}, size, &cell), cases[i].status);
        assert_int_equal(keel_grid_cell((KeelVec2){0, cases[i].x}, size, &cell), cases[i].status);
        assert_true(cell.x == 7 && cell.y == 7);
    }
}

static void a_position_lies_within_the_bounds_of_its_cell(void **state)
{
    (void)state;
    TestRandom random = {1};
    for (int i = 0; i < 200000; i++) {
        double size = random_size(&random);
        int64_t near = random_column(&random, 62);
        near = i % 8 ? near : (near < 0 ? -1 : 1) * (INT64_C(1) << 53) + near % 8;
        double edge = (double)near * size;
        double choices[] = {edge, nextafter(edge, -INFINITY), nextafter(edge, INFINITY),
                            edge + size * test_random_fraction(&random)};
        double x = choices[test_random(&random) % KEEL_COUNT(choices)];
        KeelCell cell = {column_of(x, size), 0};
        assert_true(keel_grid_cell_min(cell, size).x <= x);
        assert_true(x < keel_grid_cell_max(cell, size).x);
        assert_true(keel_grid_distance_squared_to_cell((KeelVec2){x, 0}, cell, size) == 0);
    }
}

static void corners_and_centres_lead_back_to_their_cell(void **state)
{
    (void)state;
    TestRandom random = {2};
    for (int i = 0; i < 100000; i++) {
        double size = fmax(random_size(&random), DBL_MIN);
        KeelCell cell = {random_column(&random, 50), 0};
        double min = keel_grid_cell_min(cell, size).x;
        assert_true(min == (double)cell.x * size);
        assert_int_equal(column_of(min, size), cell.x);
        assert_int_equal(column_of(nextafter(min, -INFINITY), size), cell.x - 1);
        assert_int_equal(column_of(keel_grid_cell_center(cell, size).x, size), cell.x);
        assert_int_equal(column_of(keel_grid_cell_max(cell, size).x, size), cell.x + 1);
    }
}

static void far_cells_are_those_of_integer_division(void **state)
{
    (void)state;
    TestRandom random = {3};
    const int64_t one = INT64_C(1) << 52;
    for (int i = 0; i < 100000; i++) {
        int64_t size = test_random_between(&random, one, 2 * one - 1);
        int64_t digits = i % 4 ? test_random_between(&random, one, 2 * one - 1) : size;
        int shift = (int)test_random_between(&random, 55, 64);
        int scale = (int)test_random_between(&random, -1000, 800);
        digits = i % 3 ? digits : -digits;
        Wide position = digits * ((Wide)1 << shift);
        Wide expected = position / size - (position % size < 0);
        KeelCell cell = {0};
        KeelStatus status = keel_grid_cell((KeelVec2){ldexp((double)digits, shift + scale), 0},
                                           ldexp((double)size, scale), &cell);
        bool fits = expected >= INT64_MIN && expected <= INT64_MAX;
        assert_int_equal(status, fits ? KEEL_OK : KEEL_OUT_OF_RANGE);
        assert_int_equal(cell.x, fits ? (int64_t)expected : 0);
    }
}

static void the_last_cells_have_bounds(void **state)
{
    (void)state;
    KeelCell corner = {INT64_MAX, INT64_MIN};
    assert_true(keel_grid_cell_max(corner, 1).x == 0x1p63);
    assert_true(keel_grid_cell_min(corner, 1).y == -0x1p63);
    assert_true(keel_grid_cell_center(corner, 2).x == 0x1p64);
    assert_true(keel_grid_cell_max(corner, DBL_MAX).x == INFINITY);
    assert_true(keel_grid_cell_max(corner, DBL_MAX).y == -INFINITY);
}

static void distances_reach_the_nearest_point(void **state)
{
    (void)state;
    KeelCell cell = {-1, 2};
    assert_true(keel_grid_distance_squared_to_cell((KeelVec2){3, 16}, cell, 10) == 25);
    assert_true(keel_grid_distance_squared_to_cell((KeelVec2){-12, 25}, cell, 10) == 4);
    assert_true(keel_grid_distance_squared_to_cell((KeelVec2){0, 30}, cell, 10) == 0);
    KeelCell far = {(INT64_C(1) << 60) + 3, -(INT64_C(1) << 60) - 5};
    assert_true(keel_grid_distance_squared_to_cell((KeelVec2){0x1p60, -0x1p60}, far, 1) == 25);
    assert_true(fabs(keel_grid_cull_distance(2, 10) - 11.414213562373096) < 1e-14);
}

static void cell_distances_saturate(void **state)
{
    (void)state;
    TestRandom random = {4};
    for (int i = 0; i < 100000; i++) {
        int bits = i % 2 ? 33 : 61;
        KeelCell a = {random_column(&random, bits), random_column(&random, bits)};
        KeelCell b = {random_column(&random, bits), random_column(&random, bits)};
        Wide exact = (Wide)(a.x - b.x) * (a.x - b.x) + (Wide)(a.y - b.y) * (a.y - b.y);
        assert_int_equal(keel_grid_cell_distance_squared(a, b),
                         exact > INT64_MAX ? INT64_MAX : (int64_t)exact);
    }
    KeelCell lowest = {INT64_MIN, INT64_MIN};
    assert_int_equal(keel_grid_cell_distance_squared(lowest, lowest), 0);
    assert_int_equal(keel_grid_cell_distance_squared(lowest, (KeelCell){INT64_MAX, INT64_MIN}),
                     INT64_MAX);
}

static void neighbors_go_by_y_then_x(void **state)
{
    (void)state;
    KeelCell found[8];
    KeelCell four[] = {{5, -1}, {4, 0}, {6, 0}, {5, 1}};
    KeelCell eight[] = {{4, -1}, {5, -1}, {6, -1}, {4, 0}, {6, 0}, {4, 1}, {5, 1}, {6, 1}};
    assert_int_equal(keel_grid_neighbors((KeelCell){5, 0}, 4, found), KEEL_OK);
    assert_memory_equal(found, four, sizeof four);
    assert_int_equal(keel_grid_neighbors((KeelCell){5, 0}, 8, found), KEEL_OK);
    assert_int_equal(keel_grid_neighbors((KeelCell){0, INT64_MAX}, 4, found), KEEL_OUT_OF_RANGE);
    assert_int_equal(keel_grid_neighbors((KeelCell){0, 0}, 6, found), KEEL_INVALID);
    assert_memory_equal(found, eight, sizeof eight);
}

// Computed apart from this code, from the formula in the manual. They may never change.
static void known_values_pin_the_hash(void **state)
{
    (void)state;
    static const struct {
        KeelCell cell;
        uint64_t seed;
        uint64_t hash;
    } known[] = {
        {{0, 0}, 0, 0x238275bc38fcbe91U},
        {{1, 0}, 0, 0x44e5b98100c67fb0U},
        {{0, 1}, 0, 0x2f32a78496c67c60U},
        {{-1, -1}, 0, 0x66698ca2f49cfee7U},
        {{3, -7}, 42, 0x9a6ae9905cd71ac9U},
        {{INT64_MIN, INT64_MAX}, UINT64_MAX, 0x2e2d6f28a4679e7dU},
    };
    assert_int_equal(keel_grid_mix(0), 0xe220a8397b1dcdafU);
    assert_int_equal(keel_grid_mix(1), 0x910a2dec89025cc1U);
    for (size_t i = 0; i < KEEL_COUNT(known); i++) {
        assert_int_equal(keel_grid_hash_cell(known[i].cell, known[i].seed), known[i].hash);
        assert_true(keel_grid_random(known[i].cell, known[i].seed) ==
                    ldexp((double)(known[i].hash >> 11), -53));
    }
}

static void a_window_follows_beyond_its_slack(void **state)
{
    (void)state;
    TestRandom random = {5};
    for (int i = 0; i < 20000; i++) {
        KeelCell center = {random_column(&random, 62), random_column(&random, 62)};
        int64_t cells = test_random_between(&random, 1, 9);
        int64_t slack = test_random_between(&random, 0, 4);
        KeelCell step = {test_random_between(&random, -5, 5), test_random_between(&random, -5, 5)};
        KeelCell min;
        KeelCell move;
        assert_int_equal(keel_grid_window_min(center, cells, &min), KEEL_OK);
        assert_true(min.x == center.x - cells / 2 && min.y == center.y - cells / 2);
        KeelCell next = {center.x + step.x, center.y + step.y};
        assert_int_equal(keel_grid_window_move(min, next, cells, slack, &move), KEEL_OK);
        bool stays = step.x * step.x <= slack * slack && step.y * step.y <= slack * slack;
        assert_true(move.x == (stays ? 0 : step.x) && move.y == (stays ? 0 : step.y));
    }
}

static void a_window_stays_within_64_bits(void **state)
{
    (void)state;
    KeelCell lowest = {INT64_MIN, 0};
    KeelCell highest = {INT64_MAX, 0};
    KeelCell origin = {0, 0};
    KeelCell result;
    assert_int_equal(keel_grid_window_min(lowest, 1, &result), KEEL_OK);
    assert_int_equal(keel_grid_window_min(lowest, 2, &result), KEEL_OUT_OF_RANGE);
    assert_int_equal(keel_grid_window_min(origin, 0, &result), KEEL_INVALID);
    assert_int_equal(keel_grid_window_move(lowest, highest, 1, 0, &result), KEEL_OUT_OF_RANGE);
    assert_int_equal(keel_grid_window_move(highest, origin, 2, 0, &result), KEEL_OUT_OF_RANGE);
    assert_int_equal(keel_grid_window_move((KeelCell){-9, 0}, lowest, 4, 0, &result),
                     KEEL_OUT_OF_RANGE);
    assert_int_equal(keel_grid_window_move(origin, origin, 1, -1, &result), KEEL_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_go_by_floor),
        cmocka_unit_test(bad_positions_and_sizes_are_refused),
        cmocka_unit_test(a_position_lies_within_the_bounds_of_its_cell),
        cmocka_unit_test(corners_and_centres_lead_back_to_their_cell),
        cmocka_unit_test(far_cells_are_those_of_integer_division),
        cmocka_unit_test(the_last_cells_have_bounds),
        cmocka_unit_test(distances_reach_the_nearest_point),
        cmocka_unit_test(cell_distances_saturate),
        cmocka_unit_test(neighbors_go_by_y_then_x),
        cmocka_unit_test(known_values_pin_the_hash),
        cmocka_unit_test(a_window_follows_beyond_its_slack),
        cmocka_unit_test(a_window_stays_within_64_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
