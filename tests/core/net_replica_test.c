#include "core/collision/colliders.h"
#include "core/net/actor_state.h"
#include "core/net/net_actor.h"
#include "core/net/replica.h"
#include "core/prefab/origin.h"
#include "core/prefab/spawn.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "core/world/tagging.h"
#include "tests/core/support/values.h"

enum { GOLD, ITEMS, RIVAL, COLOR };
enum { LOOT, SECRET, TYPE_COUNT };
enum { ACTOR_COUNT = 4 };

// A server or a client. Both know the same types and the same prefab.
typedef struct Machine {
    KeelWorld world;
    KeelPrefabs prefabs;
    KeelPlayers players;
    KeelSchemas schemas;
    KeelComponentType types[TYPE_COUNT];
    KeelPrefabSource room;
    KeelPlayer *ann;
    KeelNetIds ids;
    KeelReplicas replicas;
    KeelNetObserver observer;
} Machine;

static void notice(KeelNetObserver *observer, KeelNetActor *net, KeelNetEvent event)
{
    if (event == KEEL_NET_GOING && net->is_replica) {
        keel_replica_release(&KEEL_CONTAINER(observer, Machine, observer)->replicas, net);
    } else if (event == KEEL_NET_GOING) {
        keel_actor_state_free(net);
    }
}

static void open_machine(Machine *machine, KeelMemory *memory, bool is_client)
{
    *machine = (Machine){.players.memory = memory, .observer.notice = notice};
    keel_world_open(&machine->world, memory);
    keel_prefabs_open(&machine->prefabs, &machine->world);
    keel_list_append(&machine->world.net.observers, &machine->observer.link);
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        machine->types[i].schema =
            test_schema(memory, &machine->schemas, i == LOOT ? "Loot" : "Secret", NULL,
                        "{{'gold',1,replicate=true},{'items',{},replicate=true},"
                        "{'rival',type='actor',replicate=true},{'color','grey'}}");
        keel_schema_retain(machine->types[i].schema);
        assert_int_equal(keel_component_type_add(&machine->world, &machine->types[i], NULL), 0);
    }
    machine->types[SECRET].replication = KEEL_REPLICATION_OWNER_ONLY;
    machine->room = (KeelPrefabSource){
        .name = test_string(memory, "test:room"),
        .recipe = test_value(memory, "{net={},components={Loot={gold=5}},"
                                     "children={chest={components={Loot={}}}}}"),
        .package = "test",
    };
    assert_int_equal(keel_prefabs_define(&machine->prefabs, &machine->room, NULL), KEEL_OK);
    assert_int_equal(keel_players_know(&machine->players, "ann", &machine->ann, NULL), KEEL_OK);
    machine->ids = (KeelNetIds){.world = &machine->world,
                                .players = &machine->players,
                                .schemas = &machine->schemas,
                                .is_client = is_client};
    machine->replicas =
        (KeelReplicas){.ids = &machine->ids, .prefabs = &machine->prefabs, .late.memory = memory};
}

static void close_machine(Machine *machine)
{
    keel_world_close(&machine->world);
    keel_replicas_free(&machine->replicas);
    keel_net_ids_tidy(&machine->ids);
    keel_prefabs_remove(&machine->prefabs, &machine->room);
    keel_prefabs_close(&machine->prefabs);
    keel_value_release(machine->room.name);
    keel_value_release(machine->room.recipe);
    keel_players_free(&machine->players);
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        keel_schema_release(machine->types[i].schema);
    }
    keel_schemas_free(&machine->schemas);
}

static KeelActor *spawn_room(Machine *server)
{
    KeelMemory *memory = server->world.memory;
    KeelValue recipe = test_value(memory, "{name='hall',tags={'Lit'},shape={circle=2},hidden=true,"
                                          "components={Loot={color='red',items={1,{x=2}}}},"
                                          "children={chest={components={Loot={gold=9}}},rug={}}}");
    KeelSpawn spawn = {.memory = memory, .package = "test", .prefab = "room", .recipe = recipe};
    KeelActorIds ids = {0};
    assert_int_equal(keel_spawn(&server->prefabs, spawn, &ids, NULL), KEEL_OK);
    KeelActor *room = keel_world_actor(&server->world, ids.items[0]);
    KeelActor *chest = keel_actor_child(&server->world, room, "chest");
    KeelNode *data = room->components->data.node;
    assert_int_equal(keel_struct_set(data, RIVAL, keel_reference(chest->id), NULL), KEEL_OK);
    assert_true(keel_component_keep_given(&server->world, room->components));
    assert_true(keel_component_keep_given(&server->world, chest->components));
    keel_array_free(&ids);
    keel_value_release(recipe);
    return room;
}

// A stamp of 0 asks for a spawn.
static KeelStatus write_news(Machine *server, KeelActor *actor, KeelAudience *audience,
                             KeelBuffer *out)
{
    KeelError error;
    KeelStateWriter writer = {.ids = &server->ids,
                              .prefabs = &server->prefabs,
                              .out = out,
                              .audience = *audience,
                              .error = &error};
    KeelStatus status = audience->stamp == 0 ? keel_actor_write_spawn(&writer, actor)
                                             : keel_actor_write_changes(&writer, actor);
    *audience = writer.audience;
    return status;
}

static KeelStatus read_news(Machine *client, bool is_spawn, const char *bytes, size_t size)
{
    KeelError error;
    KeelReader body = {.bytes = bytes, .size = size};
    KeelActorId id = 0;
    KeelStatus status = is_spawn ? keel_replica_read_spawn(&client->replicas, &body, &id, &error)
                                 : keel_replica_read_changes(&client->replicas, &body, &id, &error);
    status = status == KEEL_OK ? keel_reader_finish(&body, &error) : status;
    return status == KEEL_OK ? keel_replicas_resolve(&client->replicas, &error) : status;
}

static void tell(Machine *server, Machine *client, KeelActor *actor, KeelAudience *audience)
{
    KeelBuffer out = {.memory = server->world.memory};
    bool is_spawn = audience->stamp == 0;
    assert_int_equal(write_news(server, actor, audience, &out), KEEL_OK);
    assert_int_equal(read_news(client, is_spawn, out.bytes, out.size), KEEL_OK);
    keel_buffer_free(&out);
}

static KeelActor *replica_of(const Machine *client, const KeelActor *actor)
{
    return keel_net_ids_find(&client->ids, keel_actor_net(actor)->id);
}

static void a_spawn_brings_the_actor_and_its_parts_as_given(void **state)
{
    Machine server, client;
    open_machine(&server, *state, false);
    open_machine(&client, *state, true);
    KeelActor *room = spawn_room(&server);
    tell(&server, &client, room, &(KeelAudience){0});
    KeelActor *replica = replica_of(&client, room);
    const KeelActor *chest = keel_actor_child(&client.world, replica, "chest");
    const KeelNode *data = replica->components->data.node;
    assert_int_equal(client.world.actors.count, 3);
    assert_string_equal(keel_actor_name(replica), "hall");
    assert_true(replica->flags & KEEL_ACTOR_HIDDEN);
    assert_true(keel_actor_shape(&client.world, replica).half.x == 2);
    test_assert_described(keel_struct_get(data, ITEMS), "{ 1, { x = 2 } }");
    test_assert_described(keel_struct_get(data, COLOR), "\"red\"");
    assert_int_equal(keel_struct_get(data, RIVAL).reference, chest->id);
    test_assert_described(keel_struct_get(chest->components->data.node, GOLD), "9");
    close_machine(&client);
    close_machine(&server);
}

static void noting_an_unchanged_actor_allocates_nothing(void **state)
{
    Machine server;
    open_machine(&server, *state, false);
    KeelActor *room = spawn_room(&server);
    KeelNetActor *net = keel_actor_net(room);
    uint64_t stamp = keel_actor_state_note(&server.world, net)->stamp;
    KeelNode *data = room->components->data.node;
    assert_int_equal(keel_struct_take(data, COLOR, test_string(*state, "blue"), NULL), KEEL_OK);
    test_memory_fail_after(0);
    assert_int_equal(keel_actor_state_note(&server.world, net)->stamp, stamp);
    assert_false(test_memory_has_failed());
    test_memory_fail_after(-1);
    close_machine(&server);
}

static void fields_go_by_name_after_a_reload_on_one_side(void **state)
{
    Machine server, client;
    open_machine(&server, *state, false);
    open_machine(&client, *state, true);
    KeelActor *room = spawn_room(&server);
    KeelAudience audience = {0};
    tell(&server, &client, room, &audience);
    KeelSchema *newer = test_schema(*state, &server.schemas, "Loot", NULL,
                                    "{{'gems',2,replicate=true},{'gold',77,replicate=true}}");
    KeelValue base = test_struct(*state, newer);
    KeelComponent *loot = room->components;
    keel_component_type_set_schema(&server.world, loot->type, newer);
    assert_int_equal(keel_patch_rebase(&loot->data, &loot->overrides, base.node, NULL), KEEL_OK);
    tell(&server, &client, room, &audience);
    const KeelNode *data = replica_of(&client, room)->components->data.node;
    test_assert_described(keel_struct_get(data, GOLD), "77");
    keel_value_release(base);
    close_machine(&client);
    close_machine(&server);
}

// ---- Random play, with the server's own world for the model.

static void toggle_component(Machine *server, KeelActor *actor, KeelComponentType *type)
{
    KeelComponent *component = keel_component_find(actor, type);
    if (component) {
        keel_component_remove(&server->world, component);
    } else {
        assert_int_equal(
            keel_component_add(&server->world, actor, type, (KeelValue){0}, NULL, NULL), KEEL_OK);
    }
}

// What would make a cycle is refused, and then changes nothing.
static void play(Machine *server, KeelActor *actor, KeelActor *other, TestRandom *random)
{
    KeelWorld *world = &server->world;
    int64_t number = test_random_between(random, 0, 1);
    KeelComponentType *type = &server->types[test_random_between(random, LOOT, SECRET)];
    const KeelComponent *component = keel_component_find(actor, type);
    KeelReference owners[] = {0, server->ann->reference, other->id};
    switch (test_random_between(random, 0, 9)) {
    case 0:
        toggle_component(server, actor, type);
        break;
    case 1:
        keel_actor_set_flag(world, actor, number ? KEEL_ACTOR_HIDDEN : KEEL_ACTOR_NO_COLLISION,
                            test_random_between(random, 0, 1));
        break;
    case 2:
        keel_actor_remove_tag(world, actor, "Lit");
        keel_actor_add_tag(world, actor, number ? "Lit" : "Dark");
        break;
    case 3:
        keel_actor_set_shape(world, actor, number ? keel_shape_box(1, 3) : (KeelShape){0}, NULL);
        break;
    case 4:
        keel_actor_attach(world, actor, other, NULL);
        break;
    case 5:
        keel_actor_detach(world, actor);
        break;
    case 6:
        keel_net_actor_set_owner(world, keel_actor_net(actor),
                                 owners[test_random_between(random, 0, 2)], NULL);
        break;
    default:
        if (component) {
            KeelValue gold = keel_integer(test_random_between(random, 2, 99));
            keel_struct_set(component->data.node, number ? GOLD : RIVAL,
                            number ? gold : keel_reference(other->id), NULL);
        }
    }
}

// By their encodings, in which both machines name actors alike.
static void assert_same(Machine *server, KeelValue expected, Machine *client, KeelValue actual)
{
    KeelCodec codecs[] = {keel_net_ids_codec(&server->ids), keel_net_ids_codec(&client->ids)};
    KeelBuffer bytes[] = {{.memory = server->world.memory}, {.memory = client->world.memory}};
    assert_int_equal(keel_codec_encode(&codecs[0], &bytes[0], expected, NULL), KEEL_OK);
    assert_int_equal(keel_codec_encode(&codecs[1], &bytes[1], actual, NULL), KEEL_OK);
    assert_int_equal(bytes[0].size, bytes[1].size);
    assert_memory_equal(bytes[0].bytes, bytes[1].bytes, bytes[0].size);
    keel_buffer_free(&bytes[0]);
    keel_buffer_free(&bytes[1]);
}

static void assert_converged(Machine *server, Machine *client, const KeelActor *actor)
{
    const KeelActor *replica = replica_of(client, actor);
    bool is_owner = keel_net_owning_player(&server->world, keel_actor_net(actor)) != 0;
    assert_int_equal(keel_actor_net(replica)->is_owned_here, is_owner);
    for (KeelProperty each = 0; each < KEEL_PROPERTY_COUNT; each++) {
        KeelValue expected, actual;
        assert_int_equal(keel_property_get(&server->world, actor, each, &expected), KEEL_OK);
        assert_int_equal(keel_property_get(&client->world, replica, each, &actual), KEEL_OK);
        assert_same(server, expected, client, actual);
        keel_value_release(expected);
        keel_value_release(actual);
    }
    for (size_t type = 0; type < TYPE_COUNT; type++) {
        const KeelComponent *original = keel_component_find(actor, &server->types[type]);
        const KeelComponent *copy = keel_component_find(replica, &client->types[type]);
        assert_int_equal(copy != NULL, original != NULL);
        if (copy && original) {
            KeelValue defaults = test_struct(server->world.memory, server->types[type].schema);
            assert_same(server, type == LOOT || is_owner ? original->data : defaults, client,
                        copy->data);
            keel_value_release(defaults);
        }
    }
}

static void end_replica(Machine *client, const KeelActor *actor, KeelAudience *audience)
{
    KeelActor *replica = replica_of(client, actor);
    if (replica) {
        assert_true(keel_replica_free_children(&client->replicas, replica));
        keel_world_remove(&client->world, replica);
        audience->stamp = 0;
    }
}

static void a_client_converges_in_whatever_order_it_hears(void **state)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        TestRandom random = {seed};
        Machine server, client;
        open_machine(&server, *state, false);
        open_machine(&client, *state, true);
        KeelActor *actors[ACTOR_COUNT];
        KeelAudience audiences[ACTOR_COUNT];
        for (size_t i = 0; i < ACTOR_COUNT; i++) {
            actors[i] = spawn_room(&server);
            audiences[i] = (KeelAudience){.player = server.ann->reference};
        }
        for (int step = 1; step <= 400; step++) {
            size_t one = test_random(&random) % ACTOR_COUNT;
            size_t other = test_random(&random) % ACTOR_COUNT;
            play(&server, actors[one], actors[other], &random);
            int64_t chance = test_random_between(&random, 0, 19);
            if (chance == 0) {
                end_replica(&client, actors[other], &audiences[other]);
            } else if (chance < 6) {
                tell(&server, &client, actors[other], &audiences[other]);
            }
            for (size_t i = 0; step % 40 == 0 && i < ACTOR_COUNT; i++) {
                tell(&server, &client, actors[i], &audiences[i]);
            }
            for (size_t i = 0; step % 40 == 0 && i < ACTOR_COUNT; i++) {
                assert_converged(&server, &client, actors[i]);
            }
        }
        close_machine(&client);
        close_machine(&server);
    }
}

static void a_spawn_survives_each_failed_allocation(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Machine server, client;
        open_machine(&server, *state, false);
        open_machine(&client, *state, true);
        KeelActor *room = spawn_room(&server);
        KeelBuffer out = {.memory = *state};
        test_memory_fail_after(count);
        KeelStatus status = write_news(&server, room, &(KeelAudience){0}, &out);
        status = status == KEEL_OK ? read_news(&client, true, out.bytes, out.size) : status;
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        if (status == KEEL_OK) {
            assert_converged(&server, &client, room);
        } else {
            assert_int_equal(status, KEEL_NO_MEMORY);
        }
        keel_buffer_free(&out);
        close_machine(&client);
        close_machine(&server);
    }
}

static KeelStatus read_on_new_client(KeelMemory *memory, const char *bytes, size_t size)
{
    Machine client;
    open_machine(&client, memory, true);
    KeelStatus status = read_news(&client, true, bytes, size);
    close_machine(&client);
    return status;
}

static void a_damaged_spawn_is_refused_or_harmless(void **state)
{
    Machine server;
    open_machine(&server, *state, false);
    KeelBuffer out = {.memory = *state};
    assert_int_equal(write_news(&server, spawn_room(&server), &(KeelAudience){0}, &out), KEEL_OK);
    for (size_t at = 0; at < out.size; at++) {
        assert_int_equal(read_on_new_client(*state, out.bytes, at), KEEL_DAMAGED);
        for (int bit = 0; bit < 8; bit++) {
            out.bytes[at] = (char)(out.bytes[at] ^ 1 << bit);
            KeelStatus status = read_on_new_client(*state, out.bytes, out.size);
            assert_true(status == KEEL_OK || status == KEEL_DAMAGED || status == KEEL_REFUSED);
            out.bytes[at] = (char)(out.bytes[at] ^ 1 << bit);
        }
    }
    keel_buffer_free(&out);
    close_machine(&server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(a_spawn_brings_the_actor_and_its_parts_as_given),
        MEMORY_TEST(noting_an_unchanged_actor_allocates_nothing),
        MEMORY_TEST(fields_go_by_name_after_a_reload_on_one_side),
        MEMORY_TEST(a_client_converges_in_whatever_order_it_hears),
        MEMORY_TEST(a_spawn_survives_each_failed_allocation),
        MEMORY_TEST(a_damaged_spawn_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
