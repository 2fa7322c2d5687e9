#include "core/base/tags.h"
#include "core/world/filter.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "core/world/transform.h"
#include "tests/core/support/test.h"

#include <math.h>

enum { ACTORS = 60, NONE = -1 };

static const char *const tags[] = {"A", "a.b", "A.B.C", "A.BC", "B"};
static const char *const names[] = {"ann", "bob", "cy"};

// Actors stand in the order they were spawned.
typedef struct Model {
    KeelWorld world;
    int count;
    KeelActorId ids[ACTORS];
    bool is_alive[ACTORS];
    bool is_off[ACTORS];
    bool has_tag[ACTORS][KEEL_COUNT(tags)];
    int parent[ACTORS];
} Model;

static int pick(TestRandom *random, size_t count)
{
    return (int)test_random_between(random, 0, (int64_t)count - 1);
}

static KeelVec3 random_vector(TestRandom *random, double low, double high)
{
    double x = low + test_random_fraction(random) * (high - low);
    double y = low + test_random_fraction(random) * (high - low);
    return (KeelVec3){x, y, low + test_random_fraction(random) * (high - low)};
}

static KeelTransform random_transform(TestRandom *random)
{
    KeelTransform transform = {.position = random_vector(random, -9, 9)};
    transform.rotation = random_vector(random, -1.5, 1.5);
    transform.scale = random_vector(random, 0.8, 1.25);
    if (pick(random, 2)) {
        transform.rotation = (KeelVec3){.x = transform.rotation.x};
    }
    return transform;
}

static void assert_near(KeelVec3 a, KeelVec3 b)
{
    assert_true(fabs(a.x - b.x) + fabs(a.y - b.y) + fabs(a.z - b.z) < 1e-6);
}

// Two triples of angles can mean one rotation, so they are compared by what they do.
static void assert_same_transform(KeelTransform a, KeelTransform b)
{
    KeelTransform probe = KEEL_IDENTITY;
    probe.position = (KeelVec3){1, 2, 3};
    assert_near(a.position, b.position);
    assert_near(keel_transform_compose(a, probe).position,
                keel_transform_compose(b, probe).position);
}

static bool is_below(const Model *model, int index, int ancestor)
{
    while (index != NONE && index != ancestor) {
        index = model->parent[index];
    }
    return index != NONE;
}

static bool is_listed(const Model *model, int index)
{
    for (int above = index; above != NONE; above = model->parent[above]) {
        if (model->is_off[above]) {
            return false;
        }
    }
    return model->is_alive[index];
}

static void attach(Model *model, int child, int parent)
{
    KeelWorld *world = &model->world;
    KeelActor *actor = keel_world_actor(world, model->ids[child]);
    KeelTransform before = keel_actor_transform(world, actor);
    KeelStatus status =
        keel_actor_attach(world, actor, keel_world_actor(world, model->ids[parent]), NULL);
    assert_int_equal(status == KEEL_REFUSED, is_below(model, parent, child));
    assert_same_transform(keel_actor_transform(world, actor), before);
    model->parent[child] = status == KEEL_OK ? parent : model->parent[child];
}

static void change(Model *model, TestRandom *random, int index, int other)
{
    KeelWorld *world = &model->world;
    KeelActor *actor = keel_world_actor(world, model->ids[index]);
    int tag = pick(random, KEEL_COUNT(tags));
    switch (pick(random, 12)) {
    case 0:
        for (int i = 0; i < model->count; i++) {
            model->is_alive[i] &= !is_below(model, i, index);
        }
        keel_world_remove(world, actor);
        break;
    case 1:
        keel_actor_detach(world, actor);
        model->parent[index] = NONE;
        break;
    case 2:
        model->is_off[index] = pick(random, 2);
        keel_actor_set_flag(world, actor, KEEL_ACTOR_SWITCHED_OFF, model->is_off[index]);
        break;
    case 3:
        keel_actor_remove_tag(world, actor, tags[tag]);
        model->has_tag[index][tag] = false;
        break;
    case 4:
    case 5:
        model->has_tag[index][tag] |= keel_actor_add_tag(world, actor, tags[tag]) == KEEL_OK;
        break;
    case 6:
        (void)keel_actor_set_name(world, actor, names[pick(random, KEEL_COUNT(names))]);
        break;
    case 7:
        (void)keel_actor_set_transform(world, actor, random_transform(random));
        break;
    case 8:
        (void)keel_actor_set_local(world, actor, random_transform(random));
        break;
    default:
        attach(model, index, other);
    }
}

static void compare_tagged(const Model *model, const char *wanted)
{
    KeelActorIds found = {0};
    KeelFilter filter = {.wants_tag = true, .tag = keel_world_tag(&model->world, wanted)};
    if (!keel_world_gather(&model->world, model->world.memory, filter, &found)) {
        return;
    }
    size_t count = 0;
    for (int i = 0; i < model->count; i++) {
        bool is_match = false;
        for (size_t tag = 0; tag < KEEL_COUNT(tags); tag++) {
            is_match |= model->has_tag[i][tag] && keel_tag_matches(tags[tag], wanted);
        }
        if (is_match && is_listed(model, i)) {
            assert_true(count < found.count);
            assert_int_equal(found.items[count++], model->ids[i]);
        }
    }
    assert_int_equal(found.count, count);
    keel_array_free(&found);
}

static void compare(const Model *model)
{
    const KeelWorld *world = &model->world;
    size_t listed = 0;
    for (int i = 0; i < model->count; i++) {
        const KeelActor *actor = keel_world_actor(world, model->ids[i]);
        assert_int_equal(actor != NULL, model->is_alive[i]);
        listed += is_listed(model, i);
        if (actor && model->parent[i] != NONE) {
            const KeelActor *parent = keel_actor_parent(actor);
            assert_int_equal(parent->id, model->ids[model->parent[i]]);
            assert_same_transform(keel_actor_transform(world, actor),
                                  keel_transform_compose(keel_actor_transform(world, parent),
                                                         keel_actor_local(world, actor)));
        }
    }
    assert_int_equal(world->listed_count, listed);
}

static void play(KeelMemory *memory, uint64_t seed)
{
    TestRandom random = {seed};
    Model model = {0};
    keel_world_open(&model.world, memory);
    while (model.count < ACTORS) {
        KeelActor *actor = NULL;
        if (keel_world_add(&model.world, memory, random_vector(&random, -9, 9), &actor, NULL)) {
            continue;
        }
        model.ids[model.count] = actor->id;
        model.parent[model.count] = NONE;
        model.is_alive[model.count++] = true;
        for (int step = 0; step < 8; step++) {
            int index = pick(&random, (size_t)model.count);
            int other = pick(&random, (size_t)model.count);
            if (model.is_alive[index] && model.is_alive[other]) {
                change(&model, &random, index, other);
            }
        }
        compare(&model);
        compare_tagged(&model, tags[pick(&random, KEEL_COUNT(tags))]);
    }
    keel_world_close(&model.world);
}

static void the_world_agrees_with_plain_lists(void **state)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        play(*state, seed);
    }
}

static void the_world_survives_each_failed_allocation(void **state)
{
    long count = 0;
    do {
        test_memory_fail_after(count++);
        play(*state, 1);
    } while (test_memory_has_failed());
    assert_true(count > ACTORS);
}

static void a_quarter_turn_about_each_axis_is_right_handed(void **state)
{
    (void)state;
    const double quarter = acos(0);
    KeelTransform local = KEEL_IDENTITY;
    local.position = (KeelVec3){1, 2, 3};
    KeelTransform parent = {{10, 0, 0}, {quarter, 0, 0}, {2, 2, 2}};
    assert_near(keel_transform_compose(parent, local).position, (KeelVec3){6, 2, 6});
    parent.rotation = (KeelVec3){0, quarter, 0};
    assert_near(keel_transform_compose(parent, local).position, (KeelVec3){16, 4, -2});
    parent.rotation = (KeelVec3){0, 0, quarter};
    assert_near(keel_transform_compose(parent, local).position, (KeelVec3){12, -6, 4});
}

static void attachment_stops_at_its_limit(void **state)
{
    KeelWorld world;
    keel_world_open(&world, *state);
    KeelActor *top = NULL;
    for (int level = 1; level <= KEEL_HIERARCHY_DEPTH_LIMIT + 1; level++) {
        KeelActor *above = NULL;
        assert_int_equal(keel_world_add(&world, *state, (KeelVec3){0}, &above, NULL), KEEL_OK);
        KeelStatus status = top ? keel_actor_attach(&world, top, above, NULL) : KEEL_OK;
        assert_int_equal(status, level <= KEEL_HIERARCHY_DEPTH_LIMIT ? KEEL_OK : KEEL_TOO_LARGE);
        top = above;
    }
    keel_world_close(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(the_world_agrees_with_plain_lists),
        MEMORY_TEST(the_world_survives_each_failed_allocation),
        cmocka_unit_test(a_quarter_turn_about_each_axis_is_right_handed),
        MEMORY_TEST(attachment_stops_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
