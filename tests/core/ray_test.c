#include "tests/core/support/test.h"

#include "core/collision/colliders.h"
#include "core/collision/ray.h"
#include "core/collision/ray_tiles.h"
#include "core/collision/ray_window.h"

enum { TILE_COUNT = 300, SHAPE_COUNT = 400 };

static double random_within(TestRandom *random, double reach)
{
    return (test_random_fraction(random) * 2 - 1) * reach;
}

// Every fourth runs along an axis, and every fifth is long enough to meet many missing chunks.
static KeelRay random_ray(TestRandom *random, double reach)
{
    KeelVec2 from = {random_within(random, reach), random_within(random, reach)};
    KeelVec2 to = {random_within(random, reach), random_within(random, reach)};
    int64_t kind = test_random_between(random, 0, 7);
    to = (KeelVec2){kind == 0 ? from.x : to.x, kind == 1 ? from.y : to.y};
    if (test_random_between(random, 0, 4) == 0) {
        from = (KeelVec2){from.x + (from.x - to.x) * 100, from.y + (from.y - to.y) * 100};
    }
    return (KeelRay){.from = from, .to = to};
}

// These two give the fraction of the ray at which it enters: below 0 from inside, else INFINITY.
static double enter_box(const KeelRay *ray, KeelVec2 center, KeelVec2 half)
{
    double x1 = (center.x - half.x - ray->from.x) / (ray->to.x - ray->from.x);
    double x2 = (center.x + half.x - ray->from.x) / (ray->to.x - ray->from.x);
    double y1 = (center.y - half.y - ray->from.y) / (ray->to.y - ray->from.y);
    double y2 = (center.y + half.y - ray->from.y) / (ray->to.y - ray->from.y);
    double entry = fmax(fmin(x1, x2), fmin(y1, y2));
    double exit = fmin(fmax(x1, x2), fmax(y1, y2));
    return entry < exit && exit > 0 ? entry : INFINITY;
}

static double enter_circle(const KeelRay *ray, KeelVec2 center, double radius)
{
    KeelVec2 way = {ray->to.x - ray->from.x, ray->to.y - ray->from.y};
    KeelVec2 offset = {center.x - ray->from.x, center.y - ray->from.y};
    double length = hypot(way.x, way.y);
    double along = (offset.x * way.x + offset.y * way.y) / length;
    double aside = (offset.x * way.y - offset.y * way.x) / length;
    return fabs(aside) < radius ? (along - sqrt(radius * radius - aside * aside)) / length
                                : INFINITY;
}

static void assert_at_fraction(const KeelRay *ray, double fraction, KeelVec2 point)
{
    assert_true(fabs(ray->from.x + (ray->to.x - ray->from.x) * fraction - point.x) < 1e-6);
    assert_true(fabs(ray->from.y + (ray->to.y - ray->from.y) * fraction - point.y) < 1e-6);
}

static void fill(KeelTilemap *map, KeelMemory *memory, KeelCell a, KeelCell b)
{
    KeelError error;
    assert_int_equal(keel_tilemap_fill(map, memory, a, b, 1, &error), KEEL_OK);
}

static void check_tiles(KeelMemory *memory, double size, int64_t reach)
{
    TestRandom random = {(uint64_t)reach};
    KeelTilemap map = {.size = size};
    keel_tile_set_add(&map.solid, 1);
    KeelVec2 centers[TILE_COUNT];
    for (int i = 0; i < TILE_COUNT; i++) {
        KeelCell cell = {.x = test_random_between(&random, -reach, reach)};
        cell.y = test_random_between(&random, -reach, reach);
        fill(&map, memory, cell, cell);
        centers[i] = keel_grid_cell_center(cell, size);
    }
    int hits = 0;
    for (int round = 0; round < 2000; round++) {
        KeelRay ray = random_ray(&random, (double)reach * size * 1.2);
        double first = INFINITY;
        for (int i = 0; i < TILE_COUNT; i++) {
            first = fmin(first, enter_box(&ray, centers[i], (KeelVec2){size / 2, size / 2}));
        }
        KeelVec2 end = ray.to;
        assert_int_equal(keel_ray_stop_at_tiles(&map, ray.from, &end), first <= 1);
        assert_at_fraction(&ray, fmin(fmax(first, 0), 1), end);
        hits += first <= 1;
    }
    assert_in_range(hits, 100, 1950);
    keel_chunks_free(&map.chunks);
}

static void test_tiles_agree_with_brute_force(void **state)
{
    check_tiles(*state, 1, 30);
    check_tiles(*state, 0.1, 150);
    check_tiles(*state, 16, 600);
    check_tiles(*state, 2, 1300);
}

#ifdef KEEL_AVX2
static KeelRayWindow random_window(TestRandom *random, KeelChunk chunks[4],
                                   const KeelChunk *const *table)
{
    const int64_t one = INT64_C(1) << KEEL_WINDOW_FRACTION_BITS;
    KeelRayWindow window = {.chunks = table, .chunk_step_x = 1, .chunk_step_y = 2};
    int64_t lines = test_random_between(random, 0, KEEL_KINDS_OF_LINES - 1);
    for (int i = 0; i < 4; i++) {
        memset(chunks[i].solid, 0, sizeof chunks[i].solid);
    }
    for (int64_t left = test_random_between(random, 0, 600); left > 0; left--) {
        int64_t line = test_random_between(random, 0, 4 * KEEL_CHUNK_SIDE - 1);
        chunks[keel_chunk_of(line)].solid[lines][keel_chunk_offset(line)] |=
            UINT64_C(1) << test_random_between(random, 0, 63);
    }
    window.word_key = lines * KEEL_CHUNK_SIDE + test_random_between(random, 0, 1) * KEEL_CHUNK_MASK;
    window.column = test_random_between(random, 0, 63);
    window.row = test_random_between(random, 0, 63);
    window.last_column = test_random_between(random, 0, 100);
    window.last_row = test_random_between(random, 0, 100);
    window.stride = test_random_between(random, one, one << test_random_between(random, 0, 7));
    window.leaving = test_random_between(random, 0, window.stride);
    return window;
}

static void assert_finds_the_same(const KeelRayWindow *window,
                                  bool (*find_hit)(const KeelRayWindow *, KeelCell *))
{
    KeelCell wanted;
    KeelCell found;
    bool is_hit = keel_window_hit(window, &wanted);
    assert_int_equal(find_hit(window, &found), is_hit);
    if (is_hit) {
        assert_memory_equal(&found, &wanted, sizeof found);
    }
}
#endif

// A cast runs only the best that the processor has.
static void test_vector_instructions_find_the_same_cell(void **state)
{
    (void)state;
#ifdef KEEL_AVX2
    TestRandom random = {3};
    static KeelChunk chunks[4];
    const KeelChunk *table[] = {chunks, chunks + 1, chunks + 2, chunks + 3, chunks, chunks};
    for (int round = 0; keel_has_avx2() && round < 50000; round++) {
        KeelRayWindow window = random_window(&random, chunks, table);
        assert_finds_the_same(&window, keel_window_hit_avx2);
        if (keel_has_avx512()) {
            assert_finds_the_same(&window, keel_window_hit_avx512);
        }
    }
#endif
}

// Tile 0 is the rock, so that every missing chunk is solid, also after one has come and gone.
static void test_a_ray_stops_where_a_cave_ends(void **state)
{
    for (int64_t x = -1090; x <= 1090; x += 109) {
        KeelTilemap map = {.size = 1};
        keel_tile_set_add(&map.solid, 0);
        KeelCell corner = {(x + 64) | KEEL_CHUNK_MASK, KEEL_CHUNK_MASK};
        fill(&map, *state, (KeelCell){x, 0}, (KeelCell){corner.x + 1, corner.y});
        KeelCell beyond[] = {{corner.x + 1, 0}, {corner.x + 1, corner.y}};
        assert_int_equal(keel_tilemap_fill(&map, *state, beyond[0], beyond[1], 0, NULL), KEEL_OK);
        KeelVec2 from = {(double)x + 0.5, 10.5};
        KeelVec2 ends[] = {{from.x + 500, from.y}, {from.x, 500}, {from.x, -500}};
        for (size_t i = 0; i < KEEL_COUNT(ends); i++) {
            assert_true(keel_ray_stop_at_tiles(&map, from, &ends[i]));
        }
        assert_true(ends[0].x == (double)corner.x + 1 && ends[1].y == 64 && ends[2].y == 0);
        keel_chunks_free(&map.chunks);
    }
}

static void test_no_ray_slips_through_a_diagonal_wall(void **state)
{
    for (int64_t slant = -1; slant <= 1; slant += 2) {
        KeelTilemap map = {.size = 1};
        keel_tile_set_add(&map.solid, 1);
        for (int64_t x = -70; x <= 70; x++) {
            KeelCell cell = {x, slant > 0 ? x : -x - 1};
            fill(&map, *state, cell, cell);
        }
        TestRandom random = {7};
        for (int round = 0; round < 20000; round++) {
            double x = (double)test_random_between(&random, -1, 1) * 64 + round % 3 - 1;
            double y = x * (double)slant;
            double side = round % 2 == 0 ? 0.7 : -0.7;
            double dx = side * (double)test_random_between(&random, 1, 9);
            double dy = side * (double)(test_random_between(&random, 1, 9) * -slant);
            KeelVec2 end = {x + dx, y + dy};
            assert_true(keel_ray_stop_at_tiles(&map, (KeelVec2){x - dx, y - dy}, &end));
            assert_true(hypot(end.x - x, end.y - y) < 1e-9);
        }
        keel_chunks_free(&map.chunks);
    }
}

static void test_a_ray_along_an_edge_is_in_the_cells_that_own_it(void **state)
{
    const double sizes[] = {1, 0.1, 3};
    for (size_t i = 0; i < KEEL_COUNT(sizes); i++) {
        double size = sizes[i];
        KeelTilemap map = {.size = size};
        keel_tile_set_add(&map.solid, 1);
        for (int64_t row = -70; row <= 70; row += 7) {
            fill(&map, *state, (KeelCell){90, row}, (KeelCell){90, row});
            double edge = (double)row * size;
            double below = nextafter(edge, -INFINITY);
            for (int side = -1; side <= 1; side += 2) {
                double from = (90 + side * 200) * size;
                KeelVec2 end = {(90 - side * 200) * size, edge == 0 ? -0.0 : edge};
                assert_true(keel_ray_stop_at_tiles(&map, (KeelVec2){from, edge}, &end));
                assert_true(end.x == (side < 0 ? 90 : 91) * size);
                end = (KeelVec2){(90 - side * 200) * size, below};
                assert_false(keel_ray_stop_at_tiles(&map, (KeelVec2){from, below}, &end));
            }
        }
        keel_chunks_free(&map.chunks);
    }
}

static void test_huge_rays_end(void **state)
{
    KeelTilemap map = {.size = 1};
    keel_tile_set_add(&map.solid, 1);
    fill(&map, *state, (KeelCell){5, 0}, (KeelCell){5, 9});
    KeelVec2 end = {1e150, 1e150};
    assert_true(keel_ray_stop_at_tiles(&map, (KeelVec2){-1e150, -1e150}, &end));
    assert_true(end.x == 5 && end.y == 5);
    end = (KeelVec2){-1e150, 20};
    assert_false(keel_ray_stop_at_tiles(&map, (KeelVec2){1e150, 20}, &end));
    const double values[] = {0, 5e-324, 1e-300, 0.3, 5, 1e9, 1e18, 1e150};
    TestRandom random = {3};
    for (int round = 0; round < 20000; round++) {
        double at[4];
        for (int i = 0; i < 4; i++) {
            at[i] = copysign(values[test_random(&random) % 8], random_within(&random, 1));
        }
        map.size = round % 9 == 0 ? 1e308 : values[1 + test_random(&random) % 7];
        map.solid.words[0] = round % 2 == 0 ? 1 : 2;
        keel_tilemap_refresh(&map);
        end = (KeelVec2){at[2], at[3]};
        keel_ray_stop_at_tiles(&map, (KeelVec2){at[0], at[1]}, &end);
        assert_true(isfinite(end.x) && isfinite(end.y));
    }
    keel_chunks_free(&map.chunks);
}

static KeelCollider add_random_shape(KeelWorld *world, TestRandom *random, double reach)
{
    KeelCollider added = {.center = {random_within(random, 200), random_within(random, 200)}};
    double width = test_random_fraction(random) * reach;
    double height = test_random_fraction(random) * reach;
    added.shape = width < height ? keel_shape_circle(width) : keel_shape_box(width, height);
    KeelVec3 position = {added.center.x, added.center.y, 0};
    KeelError error;
    assert_int_equal(keel_world_add(world, world->memory, position, &added.actor, &error), KEEL_OK);
    assert_int_equal(keel_actor_set_shape(world, added.actor, added.shape, &error), KEEL_OK);
    keel_actor_set_solid(added.actor, test_random_fraction(random) < 0.7);
    return added;
}

static void test_shapes_agree_with_brute_force(void **state)
{
    KeelWorld world;
    keel_world_open(&world, *state);
    TestRandom random = {11};
    KeelCollider all[SHAPE_COUNT];
    for (int i = 0; i < SHAPE_COUNT; i++) {
        all[i] = add_random_shape(&world, &random, i % 40 == 0 ? 60 : 4);
    }
    for (int round = 0; round < 3000; round++) {
        KeelRay ray = random_ray(&random, 220);
        ray.hits_any_shape = round % 2 == 0;
        double first = 1;
        KeelActorId actor = 0;
        for (const KeelCollider *each = all; each < all + SHAPE_COUNT; each++) {
            double entry = each->shape.kind == KEEL_SHAPE_BOX
                               ? enter_box(&ray, each->center, each->shape.half)
                               : enter_circle(&ray, each->center, each->shape.half.x);
            if (entry >= 0 && entry < first &&
                (ray.hits_any_shape || keel_actor_is_solid(each->actor))) {
                first = entry;
                actor = each->actor->id;
            }
        }
        KeelRayHit hit;
        assert_int_equal(keel_world_raycast(&world, &ray, &hit), actor != 0);
        assert_int_equal(hit.actor, actor);
        assert_at_fraction(&ray, first, hit.point);
    }
    keel_world_close(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(test_tiles_agree_with_brute_force),
        MEMORY_TEST(test_vector_instructions_find_the_same_cell),
        MEMORY_TEST(test_a_ray_stops_where_a_cave_ends),
        MEMORY_TEST(test_no_ray_slips_through_a_diagonal_wall),
        MEMORY_TEST(test_a_ray_along_an_edge_is_in_the_cells_that_own_it),
        MEMORY_TEST(test_huge_rays_end),
        MEMORY_TEST(test_shapes_agree_with_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
