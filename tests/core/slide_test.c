#include "core/collision/slide.h"

#include "core/collision/colliders.h"
#include "core/tiles/tilemap.h"
#include "core/world/hierarchy.h"
#include "tests/core/support/test.h"

enum { ROOM = 12, CROWD = 12 };

typedef struct Scene {
    KeelWorld world;
    KeelTilemap map;
    TestRandom random;
    KeelError error;
} Scene;

static void open_scene(Scene *scene, KeelMemory *memory, uint64_t seed)
{
    *scene = (Scene){.random = {seed}};
    scene->map.size = seed % 2 ? 1 : 0.1 + 30 * test_random_fraction(&scene->random);
    keel_world_open(&scene->world, memory);
    keel_list_append(&scene->world.tilemaps, &scene->map.in_world);
    keel_tile_set_add(&scene->map.solid, 1);
}

static void close_scene(Scene *scene)
{
    keel_list_remove(&scene->map.in_world);
    keel_chunks_free(&scene->map.chunks);
    keel_world_close(&scene->world);
}

// In world units, for a range in cells.
static double between(Scene *scene, double low, double high)
{
    return (low + (high - low) * test_random_fraction(&scene->random)) * scene->map.size;
}

static void fill(Scene *scene, KeelCell a, KeelCell b, KeelTile tile)
{
    KeelMemory *memory = scene->world.memory;
    assert_int_equal(keel_tilemap_fill(&scene->map, memory, a, b, tile, &scene->error), KEEL_OK);
}

static KeelActor *add(Scene *scene, double x, double y, double largest)
{
    KeelWorld *world = &scene->world;
    KeelActor *actor = NULL;
    keel_world_add(world, world->memory, (KeelVec3){x, y, 0}, &actor, &scene->error);
    double width = between(scene, 0.01, largest);
    KeelShape shape = test_random_between(&scene->random, 0, 1)
                          ? keel_shape_circle(width / 2)
                          : keel_shape_box(width, between(scene, 0.01, largest));
    assert_int_equal(keel_actor_set_shape(world, actor, shape, &scene->error), KEEL_OK);
    keel_actor_set_solid(actor, true);
    return actor;
}

static KeelVec2 place(const Scene *scene, const KeelActor *actor)
{
    KeelVec3 position = keel_actor_position(&scene->world, actor);
    return (KeelVec2){position.x, position.y};
}

static bool slide(Scene *scene, KeelActor *actor, double dx, double dy)
{
    KeelSlide result;
    assert_int_equal(keel_actor_slide(&scene->world, actor->id, dx, dy, &result, &scene->error),
                     KEEL_OK);
    return result.is_blocked;
}

static bool is_in_a_solid(const Scene *scene, const KeelActor *actor)
{
    const KeelWorld *world = &scene->world;
    KeelShape shape = keel_actor_shape(world, actor);
    KeelVec2 at = place(scene, actor);
    double size = scene->map.size;
    bool is_inside = false;
    for (size_t i = 0; i < world->slots.count; i++) {
        const KeelActor *other = world->slots.items[i];
        is_inside |=
            other != actor &&
            keel_shapes_overlap(shape, at, keel_actor_shape(world, other), place(scene, other));
    }
    for (int y = -1; y <= ROOM; y++) {
        for (int x = -1; x <= ROOM; x++) {
            KeelVec2 center = {(x + 0.5) * size, (y + 0.5) * size};
            is_inside |= keel_tilemap_is_solid(&scene->map, x, y) &&
                         keel_shapes_overlap(shape, at, keel_shape_box(size, size), center);
        }
    }
    return is_inside;
}

static void build_room(Scene *scene, KeelActor **crowd)
{
    fill(scene, (KeelCell){-1, -1}, (KeelCell){ROOM, ROOM}, 1);
    fill(scene, (KeelCell){0, 0}, (KeelCell){ROOM - 1, ROOM - 1}, 0);
    for (int i = 0; i < 2 * ROOM; i++) {
        KeelCell cell = {test_random_between(&scene->random, 0, ROOM - 1), i / 2};
        fill(scene, cell, cell, 1);
    }
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = add(scene, 0, 0, 1.5);
        while (is_in_a_solid(scene, crowd[i])) {
            KeelVec3 to = {between(scene, 0, ROOM), between(scene, 0, ROOM), 0};
            keel_actor_set_position(&scene->world, crowd[i], to);
        }
    }
}

static void nothing_leaves_a_room_or_ends_in_a_solid(void **state)
{
    const double speeds[] = {0.1, 1, 1, 20, 1e6, 1e140};
    for (uint64_t seed = 1; seed <= 30; seed++) {
        Scene scene;
        KeelActor *crowd[CROWD];
        open_scene(&scene, *state, seed);
        build_room(&scene, crowd);
        for (int i = 0; i < 1000; i++) {
            KeelActor *actor = crowd[i % CROWD];
            double speed = speeds[test_random_between(&scene.random, 0, 5)];
            double dx = between(&scene, -speed, speed);
            slide(&scene, actor, dx, i % 7 ? between(&scene, -speed, speed) : 0);
            KeelVec2 at = place(&scene, actor);
            assert_true(fmin(at.x, at.y) > 0 && fmax(at.x, at.y) < ROOM * scene.map.size);
            assert_false(is_in_a_solid(&scene, actor));
        }
        close_scene(&scene);
    }
}

static void no_seam_catches(void **state)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        Scene scene;
        open_scene(&scene, *state, seed);
        fill(&scene, (KeelCell){-400, -1}, (KeelCell){400, -1}, 1);
        KeelActor *actor = add(&scene, 0, 3 * scene.map.size, 3);
        assert_true(slide(&scene, actor, 0, -1e9));
        for (int i = 0; i < 100; i++) {
            KeelVec2 from = place(&scene, actor);
            double dx = between(&scene, -3, 3);
            bool is_pressed = i % 2;
            double dy = is_pressed ? between(&scene, -2, -0.1) : 0;
            assert_int_equal(slide(&scene, actor, dx, dy), is_pressed);
            assert_true(fabs(place(&scene, actor).x - (from.x + dx)) < 1e-9);
            assert_true(fabs(place(&scene, actor).y - from.y) < 1e-9);
        }
        close_scene(&scene);
    }
}

static void the_buried_get_out(void **state)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        Scene scene;
        open_scene(&scene, *state, seed);
        fill(&scene, (KeelCell){0, 0}, (KeelCell){8, 8}, 1);
        double x = between(&scene, 3, 6);
        KeelActor *actor = add(&scene, x, between(&scene, 3, 6), 2);
        add(&scene, place(&scene, actor).x, place(&scene, actor).y, 2);
        double dx = between(&scene, -50, 50);
        slide(&scene, actor, dx, between(&scene, 20, 50));
        assert_false(is_in_a_solid(&scene, actor));
        close_scene(&scene);
    }
}

static void count_collider(void *context, const KeelCollider *collider)
{
    *(KeelActorId *)context += collider->actor->id;
}

static void the_search_follows_every_move(void **state)
{
    Scene scene;
    open_scene(&scene, *state, 1);
    KeelWorld *world = &scene.world;
    KeelActor *crowd[100];
    for (int i = 0; i < 100; i++) {
        crowd[i] = add(&scene, i, 0, i % 10 ? 2 : 200);
        KeelVec3 velocity = {between(&scene, -1, 0), between(&scene, -1, 1), 0};
        keel_space_set_velocity(&world->space, keel_reference_slot(crowd[i]->id), velocity);
        if (i % 4 == 1) {
            keel_actor_attach(world, crowd[i], crowd[i - 1], &scene.error);
        }
    }
    for (int round = 0; round < 500; round++) {
        keel_world_integrate(world, 0.1);
        keel_actor_set_flag(world, crowd[round % 100], KEEL_ACTOR_SWITCHED_OFF, round % 3 == 0);
        KeelVec2 center = {between(&scene, 0, 80), 0};
        KeelVec2 half = {between(&scene, 0, 20), 5};
        KeelActorId sum = 0;
        keel_colliders_visit(
            world, 0, (KeelVec2[]){{center.x - half.x, -half.y}, {center.x + half.x, half.y}},
            count_collider, &sum);
        for (int i = 0; i < 100; i++) {
            KeelShape bounds = {KEEL_SHAPE_BOX, keel_actor_shape(world, crowd[i]).half};
            if (keel_actor_collides(world, crowd[i]) &&
                keel_shapes_overlap(bounds, place(&scene, crowd[i]),
                                    (KeelShape){KEEL_SHAPE_BOX, half}, center)) {
                sum -= crowd[i]->id;
            }
        }
        assert_int_equal(sum, 0);
    }
    close_scene(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(nothing_leaves_a_room_or_ends_in_a_solid),
        MEMORY_TEST(no_seam_catches),
        MEMORY_TEST(the_buried_get_out),
        MEMORY_TEST(the_search_follows_every_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
