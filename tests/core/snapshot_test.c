#include "core/prefab/follow.h"
#include "core/prefab/spawn.h"
#include "core/save/snapshot.h"
#include "core/world/hierarchy.h"
#include "core/world/tagging.h"
#include "tests/core/support/values.h"

// A world that holds one room, whose `items` refer to its chest and to a player.
typedef struct Scene {
    KeelWorld world;
    KeelPrefabs prefabs;
    KeelPlayers players;
    KeelSchemas schemas;
    KeelComponentType loot;
    KeelPrefabSource room;
    KeelStage stage;
    KeelActorIds ids;
} Scene;

enum { GOLD, ITEMS };

static KeelActor *actor_at(const Scene *scene, size_t index)
{
    return keel_world_actor(&scene->world, scene->ids.items[index]);
}

static void spawn_room(Scene *scene, KeelMemory *memory)
{
    KeelSpawn spawn = {.memory = memory, .package = "test", .prefab = "room"};
    assert_int_equal(keel_spawn(&scene->prefabs, spawn, &scene->ids, NULL), KEEL_OK);
    KeelPlayer *player = NULL;
    assert_int_equal(keel_players_know(&scene->players, "ann", &player, NULL), KEEL_OK);
    KeelValue items = test_value(memory, "{1,{x=2}}");
    assert_int_equal(keel_table_set(items.node, keel_reference(scene->ids.items[1]),
                                    keel_reference(player->reference), NULL),
                     KEEL_OK);
    KeelActor *room = actor_at(scene, 0);
    assert_int_equal(keel_struct_take(room->components->data.node, ITEMS, items, NULL), KEEL_OK);
    assert_int_equal(keel_actor_add_tag(&scene->world, room, "Lit"), KEEL_OK);
    KeelComponent *added = NULL;
    assert_int_equal(keel_component_add(&scene->world, actor_at(scene, 1), &scene->loot,
                                        (KeelValue){0}, &added, NULL),
                     KEEL_OK);
    assert_int_equal(keel_struct_set(added->data.node, GOLD, keel_integer(8), NULL), KEEL_OK);
}

static void open_scene(Scene *scene, KeelMemory *memory)
{
    *scene = (Scene){.players.memory = memory};
    keel_world_open(&scene->world, memory);
    keel_prefabs_open(&scene->prefabs, &scene->world);
    scene->loot.schema =
        test_schema(memory, &scene->schemas, "Loot", NULL, "{{'gold',1},{'items',{}}}");
    assert_int_equal(keel_component_type_add(&scene->world, &scene->loot, NULL), KEEL_OK);
    scene->room = (KeelPrefabSource){
        .name = test_string(memory, "test:room"),
        .recipe = test_value(memory, "{components={Loot={gold=5}},children={chest={}}}"),
        .package = "test",
    };
    assert_int_equal(keel_prefabs_define(&scene->prefabs, &scene->room, NULL), KEEL_OK);
    scene->stage = (KeelStage){
        .memory = memory,
        .world = &scene->world,
        .prefabs = &scene->prefabs,
        .players = &scene->players,
        .schemas = &scene->schemas,
    };
    spawn_room(scene, memory);
}

static void close_scene(Scene *scene)
{
    keel_array_free(&scene->ids);
    keel_world_close(&scene->world);
    keel_prefabs_remove(&scene->prefabs, &scene->room);
    keel_prefabs_close(&scene->prefabs);
    keel_value_release(scene->room.name);
    keel_value_release(scene->room.recipe);
    keel_players_free(&scene->players);
    keel_schemas_free(&scene->schemas);
}

static KeelValue take(const Scene *scene, const KeelActorIds *ids)
{
    KeelValue snapshot;
    assert_int_equal(keel_snapshot_take(scene->stage, ids, &snapshot, NULL), KEEL_OK);
    return snapshot;
}

static void assert_taken_as(const Scene *scene, const KeelActorIds *ids, KeelValue expected)
{
    KeelValue snapshot = take(scene, ids);
    assert_true(keel_value_equal(snapshot, expected));
    keel_value_release(snapshot);
}

static void taking_survives_each_failed_allocation(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelValue expected = take(&scene, &scene.ids);
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        KeelValue snapshot;
        test_memory_fail_after(count);
        KeelStatus status = keel_snapshot_take(scene.stage, &scene.ids, &snapshot, NULL);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_true(status == KEEL_OK ? keel_value_equal(snapshot, expected)
                                      : status == KEEL_NO_MEMORY);
        keel_value_release(snapshot);
    }
    keel_value_release(expected);
    close_scene(&scene);
}

static void restoring_is_all_or_nothing_at_each_failed_allocation(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelValue snapshot = take(&scene, &scene.ids);
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        size_t actor_count = scene.world.actors.count;
        KeelRestore *restore = NULL;
        KeelValue given = {0};
        test_memory_fail_after(count);
        KeelStatus status = keel_snapshot_build(scene.stage, snapshot, &restore, &given, NULL);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_int_equal(scene.world.listed_count, actor_count);
        if (status == KEEL_OK) {
            assert_taken_as(&scene, keel_restore_commit(restore), snapshot);
        } else {
            assert_int_equal(status, KEEL_NO_MEMORY);
            assert_int_equal(scene.world.actors.count, actor_count);
        }
        keel_restore_close(restore);
        keel_value_release(given);
    }
    keel_value_release(snapshot);
    close_scene(&scene);
}

static void a_record_goes_onto_a_state_actor_only_at_the_commit(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelActorId id = 0;
    assert_int_equal(keel_state_actor_ensure(&scene.world, &id, NULL), KEEL_OK);
    KeelActor *target = keel_world_actor(&scene.world, id);
    KeelValue record = test_value(*state, "{id=1,components={['test:Loot']=true},"
                                          "instigator={['keel:actor']=1}}");
    for (int commits = 0; commits <= 1; commits++) {
        KeelRestore *restore = NULL;
        assert_int_equal(keel_restore_open(scene.stage, &restore, NULL), KEEL_OK);
        assert_int_equal(keel_restore_add(restore, record, NULL), KEEL_OK);
        assert_int_equal(keel_restore_onto(restore, 1, id, NULL), KEEL_OK);
        assert_int_equal(keel_restore_build(restore, NULL), KEEL_OK);
        assert_null(target->components);
        if (commits) {
            assert_int_equal(keel_restore_commit(restore)->items[0], id);
        }
        keel_restore_close(restore);
        assert_int_equal(scene.world.actors.count, 3);
    }
    assert_true(target->components && target->components->actor == target);
    assert_int_equal(target->extras->instigator, id);
    keel_value_release(record);
    close_scene(&scene);
}

static void data_is_kept_while_its_type_is_away(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelValue before = take(&scene, &scene.ids);
    keel_component_type_remove(&scene.world, &scene.loot);
    for (size_t i = 0; i < scene.ids.count; i++) {
        KeelComponent *component = actor_at(&scene, i)->components;
        assert_int_equal(keel_component_shelve(&scene.prefabs, component, NULL), KEEL_OK);
        keel_component_remove(&scene.world, component);
    }
    KeelChanges changes = {0};
    assert_int_equal(keel_instances_follow_all(&scene.prefabs, &changes, NULL), KEEL_OK);
    keel_changes_free(&changes);
    assert_taken_as(&scene, &scene.ids, before);

    assert_int_equal(keel_component_type_add(&scene.world, &scene.loot, NULL), KEEL_OK);
    assert_int_equal(keel_instances_follow_all(&scene.prefabs, &changes, NULL), KEEL_OK);
    assert_int_equal(changes.to_start.count, 2);
    assert_int_equal(keel_struct_get(actor_at(&scene, 1)->components->data.node, GOLD).integer, 8);
    assert_taken_as(&scene, &scene.ids, before);
    keel_changes_free(&changes);
    keel_value_release(before);
    close_scene(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(taking_survives_each_failed_allocation),
        MEMORY_TEST(restoring_is_all_or_nothing_at_each_failed_allocation),
        MEMORY_TEST(a_record_goes_onto_a_state_actor_only_at_the_commit),
        MEMORY_TEST(data_is_kept_while_its_type_is_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
