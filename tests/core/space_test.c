#include "core/space/kd_tree.h"
#include "core/space/query.h"
#include "core/space/sieve.h"
#include "core/space/space.h"
#include "tests/core/support/test.h"

#include <math.h>

enum { SLOTS = 700 };

typedef enum Layout { EVEN, LATTICE, PILES, OUTLIERS, EVERY_SCALE, NEIGHBORS, LAYOUTS } Layout;

typedef struct Model {
    KeelActorId actor;
    KeelVec3 position;
    KeelVec3 velocity;
    bool is_indexed;
} Model;

typedef struct Scene {
    KeelSpace space;
    TestRandom random;
    Layout layout;
    uint64_t serial;
    Model models[SLOTS];
} Scene;

static double random_coordinate(Scene *scene)
{
    double fraction = test_random_fraction(&scene->random) * 2 - 1;
    int exponent = (int)test_random_between(&scene->random, -1080, 497);
    switch (scene->layout) {
    case LATTICE:
        return round(fraction * 8);
    case PILES:
        return round(fraction * 0.7) * 0.3;
    case OUTLIERS:
        return exponent > 400 ? copysign(KEEL_COORDINATE_LIMIT, fraction) : fraction / 1000;
    case EVERY_SCALE:
        return ldexp(fraction, exponent);
    case NEIGHBORS:
        return -0x1p53 + round(fraction * 3);
    default:
        return fraction * 1000;
    }
}

static KeelVec3 random_position(Scene *scene)
{
    double x = random_coordinate(scene);
    return (KeelVec3){x, random_coordinate(scene), 1};
}

static void add(Scene *scene, uint32_t slot)
{
    KeelActorId actor = keel_reference_make(KEEL_ACTOR_REFERENCE, slot, ++scene->serial);
    KeelVec3 position = random_position(scene);
    if (keel_space_add(&scene->space, actor, position)) {
        scene->models[slot] = (Model){actor, position, .is_indexed = true};
    } else {
        assert_true(test_memory_has_failed());
    }
}

static void change(Scene *scene, bool is_shrinking)
{
    KeelSpace *space = &scene->space;
    uint32_t slot = (uint32_t)test_random_between(&scene->random, 0, SLOTS - 1);
    slot = slot < space->bodies.count ? slot : (uint32_t)space->bodies.count;
    Model *model = &scene->models[slot];
    int64_t choice = test_random_between(&scene->random, 0, 9);
    if (model->actor == 0) {
        if (!is_shrinking) {
            add(scene, slot);
        }
    } else if (choice == 0 || is_shrinking) {
        keel_space_remove(space, slot);
        *model = (Model){0};
    } else if (choice == 1) {
        model->is_indexed = !model->is_indexed;
        keel_space_set_indexed(space, slot, model->is_indexed);
    } else if (choice <= 3) {
        KeelVec3 velocity = choice == 2 ? random_position(scene) : (KeelVec3){0};
        velocity.z = slot % 4 == 0 ? velocity.z : 0;
        if (keel_space_set_velocity(space, slot, velocity)) {
            model->velocity = velocity;
        }
    } else {
        model->position = random_position(scene);
        keel_space_move(space, slot, model->position);
    }
}

static bool is_same(KeelVec3 a, KeelVec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static void integrate(Scene *scene)
{
    bool is_moving = false;
    keel_space_integrate(&scene->space, 0.5, NULL, NULL);
    for (Model *model = scene->models; model < scene->models + SLOTS; model++) {
        if (model->is_indexed) {
            model->position.x = keel_coordinate_clamp(model->position.x + model->velocity.x / 2);
            model->position.y = keel_coordinate_clamp(model->position.y + model->velocity.y / 2);
            model->position.z += model->velocity.z / 2;
            is_moving |= model->velocity.x != 0 || model->velocity.y != 0 || model->velocity.z != 0;
        }
        if (model->actor != 0) {
            uint32_t slot = keel_reference_slot(model->actor);
            assert_true(is_same(keel_space_position(&scene->space, slot), model->position));
            assert_true(is_same(keel_space_velocity(&scene->space, slot), model->velocity));
        }
    }
    assert_int_equal(keel_space_is_moving(&scene->space), is_moving);
}

static bool is_odd(void *context, KeelActorId actor)
{
    (void)context;
    return actor % 2 == 1;
}

static double distance_to(KeelVec2 center, KeelVec3 position)
{
    double x = position.x - center.x;
    double y = position.y - center.y;
    return sqrt(x * x + y * y);
}

static bool model_matches(const Model *model, const KeelQuery *query, double radius)
{
    KeelVec3 at = model->position;
    KeelArea area = query->area;
    if (!model->is_indexed || (query->admits && !is_odd(NULL, model->actor))) {
        return false;
    }
    if (area.has_box) {
        return at.x >= area.min.x && at.x <= area.max.x && at.y >= area.min.y && at.y <= area.max.y;
    }
    return distance_to(area.center, at) <= radius;
}

static void check_hits(const Scene *scene, const KeelQuery *query, double radius, KeelHits hits)
{
    bool is_found[SLOTS] = {false};
    double last = 0;
    for (size_t i = 0; i < hits.count; i++) {
        uint32_t slot = keel_reference_slot(hits.items[i].actor);
        const Model *model = &scene->models[slot];
        assert_true(model->actor == hits.items[i].actor && !is_found[slot]);
        assert_true(model_matches(model, query, radius));
        is_found[slot] = true;
        double distance = distance_to(query->area.center, model->position);
        assert_true(!query->is_sorted || distance >= last);
        last = distance;
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const Model *model = &scene->models[slot];
        if (!is_found[slot] && model_matches(model, query, radius)) {
            assert_int_equal(hits.count, query->max);
            assert_true(!query->is_sorted ||
                        distance_to(query->area.center, model->position) >= last);
        }
    }
    assert_true(hits.count <= query->max);
    assert_int_equal(keel_point_index_count(&scene->space.index, query), hits.count);
}

static void check_a_query(Scene *scene)
{
    KeelVec3 a = random_position(scene);
    KeelVec3 b = scene->models[test_random(&scene->random) % SLOTS].position; // on the very edge
    uint64_t bits = test_random(&scene->random);
    double radius = distance_to((KeelVec2){a.x, a.y}, b);
    KeelQuery query = {
        .area = bits & 1 ? keel_area_circle((KeelVec2){a.x, a.y}, radius)
                         : keel_area_box((KeelVec2){fmin(a.x, b.x), fmin(a.y, b.y)},
                                         (KeelVec2){fmax(a.x, b.x), fmax(a.y, b.y)}),
        .max = bits & 2 ? SIZE_MAX : (bits >> 8) % 12,
        .is_sorted = bits & 4,
        .admits = bits & 8 ? is_odd : NULL,
    };
    KeelHits hits = {0};
    if (keel_point_index_find(&scene->space.index, &query, &hits)) {
        check_hits(scene, &query, radius, hits);
    } else {
        assert_true(test_memory_has_failed());
    }
    keel_array_free(&hits);
}

static void play(Scene *scene, int steps, bool is_shrinking)
{
    for (int step = 1; step <= steps; step++) {
        change(scene, is_shrinking);
        if (step % 20 == 0) {
            check_a_query(scene);
        }
        if (step % 300 == 0) {
            integrate(scene);
        }
    }
}

static void queries_agree_with_brute_force(void **state)
{
    for (uint64_t seed = 0; seed < (uint64_t)LAYOUTS * 2; seed++) {
        Scene scene = {.space.memory = *state, .random = {seed}, .layout = seed % LAYOUTS};
        play(&scene, 5000, false);
        play(&scene, 3000, true);
        scene.layout = (seed / 2) % LAYOUTS;
        play(&scene, 2000, false);
        keel_space_free(&scene.space);
    }
}

static void any_allocation_may_fail(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Scene scene = {.space.memory = *state, .random = {1}, .layout = OUTLIERS};
        test_memory_fail_after(count);
        play(&scene, 400, false);
        has_failed = test_memory_has_failed();
        keel_space_free(&scene.space);
    }
}

static void move_all(KeelList *from, KeelList *to)
{
    while (from->first) {
        keel_list_append(to, from->first);
    }
}

static void moves_need_no_memory(void **state)
{
    Scene scene = {.space.memory = *state, .random = {2}, .layout = PILES};
    play(&scene, 2000, false);
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        if (scene.models[slot].actor != 0) {
            scene.models[slot].is_indexed = false;
            keel_space_set_indexed(&scene.space, slot, false);
        }
    }
    KeelList withheld = {0}; // the leaves that this has spared would meet the need
    scene.layout = EVEN;
    for (int i = 0; i < 3000; i++) {
        move_all(&scene.space.index.spare_leaves, &withheld);
        test_memory_fail_after(0);
        change(&scene, false);
    }
    test_memory_fail_after(-1);
    assert_true(scene.space.index.strays.count > KEEL_LEAF_SIZE);
    for (int i = 0; i < 100; i++) {
        check_a_query(&scene);
    }
    move_all(&withheld, &scene.space.index.spare_leaves);
    integrate(&scene);
    play(&scene, 200, false);
    assert_int_equal(scene.space.index.strays.count, 0);
    keel_space_free(&scene.space);
}

// Small circles in a large tree that splits and merges, which is where shortcuts are taken.
static void small_circles_agree_with_brute_force(void **state)
{
    enum { CROWD = 4000 };
    static KeelVec2 points[CROWD];
    const double scales[] = {1e-200, 1e-3, 1, 1e9, 1e140};
    for (uint64_t seed = 0; seed < KEEL_COUNT(scales); seed++) {
        KeelPointIndex index = {.memory = *state};
        TestRandom random = {seed};
        assert_true(keel_point_index_reserve(&index, CROWD - 1));
        for (uint32_t step = 0; step < 4 * CROWD; step++) {
            uint32_t slot = step % CROWD;
            int64_t spread = step / CROWD % 2 ? 40 : 256;
            points[slot].x = (double)test_random_between(&random, -spread, spread) * scales[seed];
            points[slot].y = (double)test_random_between(&random, -spread, spread) * scales[seed];
            KeelActorId actor = keel_reference_make(KEEL_ACTOR_REFERENCE, slot, slot + 1);
            keel_point_index_put(&index, actor, points[slot].x, points[slot].y);
            if (step < CROWD || step % 8 != 0) {
                continue;
            }
            KeelVec2 center = points[test_random(&random) % CROWD];
            double radius = (double)test_random_between(&random, 0, 40) * scales[seed];
            size_t expected = 0;
            for (size_t i = 0; i < CROWD; i++) {
                expected += distance_to(center, (KeelVec3){points[i].x, points[i].y, 0}) <= radius;
            }
            KeelQuery query = {.area = keel_area_circle(center, radius), .max = SIZE_MAX};
            assert_int_equal(keel_point_index_count(&index, &query), expected);
        }
        assert_non_null(index.shortcuts.nodes);
        keel_point_index_free(&index);
    }
}

static int depth_of(const KeelKdNode *node)
{
    if (node->cut == KEEL_UNCUT) {
        return 0;
    }
    int lower = depth_of(((const KeelBranch *)node)->children[0]);
    int upper = depth_of(((const KeelBranch *)node)->children[1]);
    return 1 + (lower > upper ? lower : upper);
}

static bool count_call(void *context, KeelActorId actor)
{
    ++*(size_t *)context;
    return actor != 0;
}

static void a_row_or_a_pile_stays_shallow_at_any_scale(void **state)
{
    const uint32_t count = KEEL_LEAF_SIZE << 8;
    const double spacings[] = {0, 1e-100, 0.001, 1, 1000, 1e100};
    for (size_t i = 0; i < KEEL_COUNT(spacings); i++) {
        KeelPointIndex index = {.memory = *state};
        assert_true(keel_point_index_reserve(&index, count - 1));
        for (uint32_t slot = 0; slot < count; slot++) {
            KeelActorId actor = keel_reference_make(KEEL_ACTOR_REFERENCE, slot, slot + 1);
            keel_point_index_put(&index, actor, slot * spacings[i], 5);
        }
        assert_in_range(depth_of(index.root), 8, 10);

        size_t calls = 0;
        KeelQuery query = {keel_area_circle((KeelVec2){0, 5}, INFINITY), 1, true, count_call,
                           &calls};
        KeelHits hits = {0};
        assert_true(keel_point_index_find(&index, &query, &hits));
        assert_in_range(calls, 1, KEEL_LEAF_SIZE);
        keel_array_free(&hits);

        for (uint32_t slot = 0; slot < count; slot++) {
            keel_point_index_remove(&index, slot);
        }
        assert_null(index.root);
        keel_point_index_free(&index);
    }
}

static void note_displacement(void *context, uint32_t slot, KeelVec3 displacement)
{
    assert_int_equal(slot, 0);
    *(KeelVec3 *)context = displacement;
}

static void a_watched_body_is_left_to_the_caller(void **state)
{
    KeelSpace space = {.memory = *state};
    KeelActorId actor = keel_reference_make(KEEL_ACTOR_REFERENCE, 0, 1);
    assert_true(keel_space_add(&space, actor, (KeelVec3){1, 1, 1}));
    assert_true(keel_space_set_velocity(&space, 0, (KeelVec3){2, 4, 6}));
    keel_space_set_watched(&space, 0, true);
    KeelVec3 displacement = {0};
    keel_space_integrate(&space, 0.5, note_displacement, &displacement);
    assert_true(displacement.x == 1 && displacement.y == 2 && displacement.z == 3);
    assert_true(keel_space_position(&space, 0).x == 1);
    keel_space_free(&space);
}

// The other tests reach only the sieve that this processor prefers.
static void the_avx2_sieve_agrees_with_brute_force(void **state)
{
    (void)state;
#ifdef KEEL_AVX2
    TestRandom random = {1};
    KeelArea area = keel_area_circle((KeelVec2){1, -1}, 5);
    KeelVec2 points[KEEL_LEAF_SIZE];
    KeelActorId actors[KEEL_LEAF_SIZE];
    KeelHit hits[KEEL_LEAF_SIZE + KEEL_SIEVE_OVERRUN];
    for (size_t trial = 0; keel_has_avx2() && trial < 1000; trial++) {
        size_t count = 4 + trial % (KEEL_LEAF_SIZE - 3);
        for (size_t i = 0; i < count; i++) {
            points[i].x = round(test_random_fraction(&random) * 12) - 6;
            points[i].y = round(test_random_fraction(&random) * 12) - 6;
            actors[i] = keel_reference_make(KEEL_ACTOR_REFERENCE, (uint32_t)i, trial + 1);
        }
        size_t found = keel_sieve_circle_avx2(&area, points, actors, count, hits);
        size_t expected = 0;
        for (size_t i = 0; i < count; i++) {
            double square = pow(points[i].x - 1, 2) + pow(points[i].y + 1, 2);
            if (square <= 25) {
                assert_true(hits[expected].actor == actors[i]);
                assert_true(hits[expected++].distance_squared == square);
            }
        }
        assert_int_equal(found, expected);
    }
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(queries_agree_with_brute_force),
        MEMORY_TEST(small_circles_agree_with_brute_force),
        MEMORY_TEST(the_avx2_sieve_agrees_with_brute_force),
        MEMORY_TEST(any_allocation_may_fail),
        MEMORY_TEST(moves_need_no_memory),
        MEMORY_TEST(a_row_or_a_pile_stays_shallow_at_any_scale),
        MEMORY_TEST(a_watched_body_is_left_to_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
