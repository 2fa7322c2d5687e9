#include "core/prefab/difference.h"
#include "core/prefab/follow.h"
#include "core/prefab/groups.h"
#include "core/prefab/recipe.h"
#include "core/prefab/spawn.h"
#include "core/world/hierarchy.h"
#include "tests/core/support/values.h"

#include <stdio.h>

typedef struct Scene {
    KeelMemory *memory;
    KeelWorld world;
    KeelPrefabs prefabs;
    KeelSchemas schemas;
    KeelComponentType type;
    KeelPrefabSource sources[16];
    size_t source_count;
    KeelError error;
} Scene;

static void open_scene(Scene *scene, KeelMemory *memory)
{
    *scene = (Scene){.memory = memory};
    keel_world_open(&scene->world, memory);
    keel_prefabs_open(&scene->prefabs, &scene->world);
    scene->type.schema = test_schema(memory, &scene->schemas, "Loot", NULL, "{{'gold',1}}");
    assert_int_equal(keel_component_type_add(&scene->world, &scene->type, NULL), KEEL_OK);
}

static void close_scene(Scene *scene)
{
    for (size_t i = 0; i < scene->source_count; i++) {
        keel_prefabs_remove(&scene->prefabs, &scene->sources[i]);
        keel_value_release(scene->sources[i].name);
        keel_value_release(scene->sources[i].recipe);
    }
    keel_prefabs_close(&scene->prefabs);
    keel_component_type_remove(&scene->world, &scene->type);
    keel_world_close(&scene->world);
    keel_schemas_free(&scene->schemas);
}

static KeelPrefabSource *add(Scene *scene, KeelRecipeKind kind, const char *name, const char *text)
{
    KeelPrefabSource *source = &scene->sources[scene->source_count++];
    source->name = test_string(scene->memory, keel_full_name("test", name).text);
    source->recipe = test_value(scene->memory, text);
    source->package = "test";
    assert_int_equal(keel_recipe_check(source->recipe, kind, NULL), KEEL_OK);
    assert_int_equal(kind == KEEL_RECIPE_PATCH ? keel_prefabs_patch(&scene->prefabs, source, NULL)
                                               : keel_prefabs_define(&scene->prefabs, source, NULL),
                     KEEL_OK);
    return source;
}

static KeelStatus spawn(Scene *scene, const char *name, KeelValue recipe, KeelActor **root)
{
    KeelActorIds ids = {0};
    KeelSpawn request = {scene->memory, "test", name, recipe};
    KeelStatus status = keel_spawn(&scene->prefabs, request, &ids, &scene->error);
    *root = status == KEEL_OK ? keel_world_actor(&scene->world, ids.items[0]) : NULL;
    keel_array_free(&ids);
    return status;
}

static void cycles_and_giants_are_refused_with_their_chain(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelActor *root = NULL;
    add(&scene, KEEL_RECIPE_PREFAB, "a", "{children={x={prefab='b'}}}");
    add(&scene, KEEL_RECIPE_PREFAB, "b", "{extends='a'}");
    assert_int_equal(spawn(&scene, "a", (KeelValue){0}, &root), KEEL_REFUSED);
    assert_string_equal(scene.error.message,
                        "the prefab test:a contains itself: test:a > test:b > test:a");
    add(&scene, KEEL_RECIPE_PREFAB, "0", "{}");
    for (int level = 1; level <= 10; level++) {
        char name[16];
        char text[200];
        int below = level - 1;
        (void)snprintf(name, sizeof name, "%d", level);
        (void)snprintf(
            text, sizeof text,
            "{children={a={prefab='%d'},b={prefab='%d'},c={prefab='%d'},d={prefab='%d'}}}", below,
            below, below, below);
        add(&scene, KEEL_RECIPE_PREFAB, name, text);
    }
    assert_int_equal(spawn(&scene, "10", (KeelValue){0}, &root), KEEL_TOO_LARGE);
    assert_non_null(strstr(scene.error.message, "a million actors: test:10 > test:9 > test:8"));
    assert_int_equal(scene.world.last_serial, 0);
    close_scene(&scene);
}

// Each pattern, with the children a1, a2, b1, b2 that it comes to as the bits from the lowest.
static const struct {
    const char *text;
    unsigned children;
} patterns[] = {{"a1", 1},  {"b2", 8},     {"a*", 3},     {"?1", 5}, {"*", 15},
                {"zz*", 0}, {"x", 1 | 12}, {"y", 1 | 12}, {"w", 2},  {"{w,b1}", 2 | 4}};

static void groups_match_a_model(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    add(&scene, KEEL_RECIPE_PREFAB, "room",
        "{children={a1={},a2={},b1={},b2={}},groups={w={elements={'a2'}},"
        "x={elements={'a1'},include={'y'}},y={include={'b*','x'}}}}");
    KeelActor *root = NULL;
    assert_int_equal(spawn(&scene, "room", (KeelValue){0}, &root), KEEL_OK);
    TestRandom random = {7};
    for (int round = 0; round < 2000; round++) {
        KeelValue list = test_value(scene.memory, "{}");
        unsigned chosen = 0;
        unsigned taken = 0;
        bool only_takes = true;
        for (int64_t left = test_random_between(&random, 1, 4); left > 0; left--) {
            size_t index = test_random(&random) % KEEL_COUNT(patterns);
            bool takes = test_random(&random) % 3 == 0;
            char text[16];
            (void)snprintf(text, sizeof text, "%s%s", takes ? "!" : "", patterns[index].text);
            assert_int_equal(keel_table_append(list.node, test_string(scene.memory, text), NULL),
                             0);
            chosen = takes ? chosen & ~patterns[index].children : chosen | patterns[index].children;
            taken |= patterns[index].children;
            only_takes &= takes;
        }
        assert_int_equal(keel_actor_set_active(&scene.prefabs, root, list, NULL, NULL), KEEL_OK);
        keel_value_release(list);
        unsigned active = 0;
        unsigned bit = 1;
        for (KeelActor *child = keel_actor_first_child(root); child;
             child = keel_actor_next_sibling(child), bit <<= 1) {
            active |= keel_actor_is_listed(child) ? bit : 0;
        }
        assert_int_equal(active, only_takes ? 15 & ~taken : chosen);
    }
    close_scene(&scene);
}

static void define_room(Scene *scene)
{
    add(scene, KEEL_RECIPE_PREFAB, "box", "{tags={'Box'},components={Loot={gold=2}}}");
    add(scene, KEEL_RECIPE_PREFAB, "room",
        "{children={a={prefab='box',position={1,2}},b={prefab='box'}},"
        "overrides={['a/Loot.gold']=3},groups={g={include={'a*'}}},active={'g'}}");
}

static void a_spawn_without_memory_leaves_nothing(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Scene scene;
        open_scene(&scene, *state);
        define_room(&scene);
        KeelValue recipe =
            test_value(scene.memory, "{name='n',tags={'T'},velocity={1,1},children="
                                     "{c={prefab='box'}},overrides={['b/Loot.gold']=4}}");
        KeelActor *root = NULL;
        test_memory_fail_after(count);
        KeelStatus status = spawn(&scene, "room", recipe, &root);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_true(status == KEEL_OK || (status == KEEL_NO_MEMORY && has_failed));
        assert_int_equal(scene.world.actors.count, status == KEEL_OK ? 4 : 0);
        keel_value_release(recipe);
        close_scene(&scene);
    }
}

static KeelStatus follow(Scene *scene)
{
    KeelChanges changes = {0};
    KeelStatus status = keel_instances_follow_all(&scene->prefabs, &changes, NULL);
    for (size_t i = 0; i < changes.dropped_actors.count; i++) {
        KeelActor *actor = keel_world_actor(&scene->world, changes.dropped_actors.items[i]);
        if (actor) {
            keel_world_remove(&scene->world, actor);
        }
    }
    keel_changes_free(&changes);
    return status;
}

static void following_goes_on_after_a_lack_of_memory(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Scene scene;
        open_scene(&scene, *state);
        define_room(&scene);
        KeelActor *root = NULL;
        assert_int_equal(spawn(&scene, "room", (KeelValue){0}, &root), KEEL_OK);
        add(&scene, KEEL_RECIPE_PATCH, "room",
            "{children={c={prefab='box'}},overrides={['b/Loot.gold']=8}}");
        test_memory_fail_after(count);
        KeelStatus status = follow(&scene);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_int_equal(status == KEEL_OK ? status : follow(&scene), KEEL_OK);
        test_assert_described(keel_actor_child(&scene.world, root, "b")->components->data,
                              "test:Loot { gold = 8 }");
        test_assert_described(keel_actor_child(&scene.world, root, "c")->components->data,
                              "test:Loot { gold = 2 }");
        KeelValue difference;
        assert_int_equal(keel_difference_take(&scene.prefabs, scene.memory,
                                              keel_actor_child(&scene.world, root, "c"), true,
                                              &difference, NULL),
                         KEEL_OK);
        test_assert_described(difference, "{ prefab = \"test:room/c\" }");
        keel_value_release(difference);
        close_scene(&scene);
    }
}

static void a_patch_is_followed_only_by_the_actors_that_it_concerns(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Scene scene;
        open_scene(&scene, *state);
        define_room(&scene);
        add(&scene, KEEL_RECIPE_PREFAB, "lone", "{}");
        KeelActor *room = NULL;
        KeelActor *lone = NULL;
        assert_int_equal(spawn(&scene, "room", (KeelValue){0}, &room), KEEL_OK);
        assert_int_equal(spawn(&scene, "lone", (KeelValue){0}, &lone), KEEL_OK);
        add(&scene, KEEL_RECIPE_PATCH, "lone", "{hidden=true}");
        KeelChanges changes = {0};
        test_memory_fail_after(count);
        KeelStatus status = keel_instances_follow_patches(&scene.prefabs, &changes, NULL);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_true(status == KEEL_OK || (status == KEEL_NO_MEMORY && has_failed));
        if (status == KEEL_OK) {
            assert_int_equal(changes.to_start.count, 1);
            assert_ptr_equal(keel_world_actor(&scene.world, changes.to_start.items[0]), lone);
        }
        keel_changes_free(&changes);
        close_scene(&scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(cycles_and_giants_are_refused_with_their_chain),
        MEMORY_TEST(groups_match_a_model),
        MEMORY_TEST(a_spawn_without_memory_leaves_nothing),
        MEMORY_TEST(following_goes_on_after_a_lack_of_memory),
        MEMORY_TEST(a_patch_is_followed_only_by_the_actors_that_it_concerns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
