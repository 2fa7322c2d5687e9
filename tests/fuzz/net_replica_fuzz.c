// Whatever a server says about actors, its client's world stays sound and can be closed.
#include "core/net/actor_state.h"
#include "core/net/net_actor.h"
#include "core/net/replica.h"
#include "core/prefab/spawn.h"
#include "core/value/struct.h"
#include "core/value/table.h"
#include "core/world/hierarchy.h"
#include "core/world/tagging.h"
#include "tests/fuzz/net_packets.h"

enum { GOLD, ITEMS };

// A client, or the server that writes the seed. Must not move.
typedef struct Machine {
    KeelWorld world;
    KeelPrefabs prefabs;
    KeelPlayers players;
    KeelSchemas schemas;
    KeelComponentType loot;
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

// Appends { name, initial, replicate = true }.
static bool declare(KeelMemory *memory, KeelValue fields, const char *name, KeelValue initial)
{
    KeelValue field = {0};
    KeelValue text = {0};
    bool is_done =
        keel_table_new(memory, &field) == KEEL_OK &&
        keel_string_new(memory, name, strlen(name), &text) == KEEL_OK &&
        keel_table_set(field.node, keel_integer(1), text, NULL) == KEEL_OK &&
        keel_table_set(field.node, keel_integer(2), initial, NULL) == KEEL_OK &&
        keel_table_take_named(field.node, "replicate", keel_boolean(true), NULL) == KEEL_OK &&
        keel_table_append(fields.node, keel_value_retain(field), NULL) == KEEL_OK;
    keel_value_release(text);
    keel_value_release(field);
    return is_done;
}

static bool define_loot(Machine *machine, KeelMemory *memory)
{
    KeelSchemaDefinition loot = {.package = "test", .name = "Loot", .schemas = &machine->schemas};
    KeelValue empty = {0};
    bool is_done = keel_table_new(memory, &loot.fields) == KEEL_OK &&
                   keel_table_new(memory, &empty) == KEEL_OK &&
                   declare(memory, loot.fields, "gold", keel_integer(1)) &&
                   declare(memory, loot.fields, "items", empty) &&
                   keel_schema_new(memory, loot, &machine->loot.schema, NULL) == KEEL_OK &&
                   keel_schemas_put(memory, &machine->schemas, machine->loot.schema) == KEEL_OK &&
                   keel_component_type_add(&machine->world, &machine->loot, NULL) == KEEL_OK;
    keel_value_release(empty);
    keel_value_release(loot.fields);
    return is_done;
}

// False when out of memory. Close it either way.
static bool open_machine(Machine *machine, KeelMemory *memory, bool is_client)
{
    *machine = (Machine){.players.memory = memory, .observer.notice = notice};
    keel_world_open(&machine->world, memory);
    keel_prefabs_open(&machine->prefabs, &machine->world);
    keel_list_append(&machine->world.net.observers, &machine->observer.link);
    machine->ids = (KeelNetIds){
        .world = &machine->world,
        .players = &machine->players,
        .schemas = &machine->schemas,
        .is_client = is_client,
    };
    machine->replicas =
        (KeelReplicas){.ids = &machine->ids, .prefabs = &machine->prefabs, .late.memory = memory};
    return define_loot(machine, memory);
}

static void close_machine(Machine *machine)
{
    keel_world_close(&machine->world);
    keel_replicas_free(&machine->replicas);
    keel_net_ids_tidy(&machine->ids);
    keel_prefabs_close(&machine->prefabs);
    keel_players_free(&machine->players);
    if (machine->loot.schema) {
        keel_schema_release(machine->loot.schema);
    }
    keel_schemas_free(&machine->schemas);
}

static KeelActor *spawn_with_loot(Machine *server)
{
    KeelMemory *memory = server->world.memory;
    KeelSpawn spawn = {.memory = memory, .package = "test"};
    KeelValue net;
    KeelActorIds ids = {0};
    FUZZ_CHECK(keel_table_new(memory, &spawn.recipe) == KEEL_OK &&
               keel_table_new(memory, &net) == KEEL_OK &&
               keel_table_take_named(spawn.recipe.node, "net", net, NULL) == KEEL_OK &&
               keel_spawn(&server->prefabs, spawn, &ids, NULL) == KEEL_OK);
    KeelActor *actor = keel_world_actor(&server->world, ids.items[0]);
    FUZZ_CHECK(keel_component_add(&server->world, actor, &server->loot, (KeelValue){0}, NULL,
                                  NULL) == KEEL_OK);
    keel_array_free(&ids);
    keel_value_release(spawn.recipe);
    return actor;
}

static void put_news(KeelBuffer *out, Machine *server, KeelActor *actor, KeelAudience *audience)
{
    KeelBuffer message = {.memory = out->memory};
    KeelError error;
    KeelStateWriter writer = {
        .ids = &server->ids,
        .prefabs = &server->prefabs,
        .out = &message,
        .audience = *audience,
        .error = &error,
    };
    bool is_spawn = audience->stamp == 0;
    keel_write_byte(&message, is_spawn ? KEEL_MESSAGE_SPAWN : KEEL_MESSAGE_CHANGES);
    FUZZ_CHECK((is_spawn ? keel_actor_write_spawn : keel_actor_write_changes)(&writer, actor) ==
               KEEL_OK);
    *audience = writer.audience;
    fuzz_put_message(out, &message, FUZZ_ENDS_FRAME, 255);
}

// The chest comes first, so that its reference to the room resolves late.
bool fuzz_seed(size_t index, KeelBuffer *out)
{
    if (index > 0) {
        return false;
    }
    Machine server;
    FUZZ_CHECK(open_machine(&server, out->memory, false));
    KeelActor *chest = spawn_with_loot(&server);
    KeelActor *room = spawn_with_loot(&server);
    KeelAudience of_chest = {0};
    KeelAudience of_room = {0};
    KeelNode *loot = chest->components->data.node;
    keel_table_append(keel_struct_get(loot, ITEMS).node, keel_reference(room->id), NULL);
    put_news(out, &server, chest, &of_chest);
    put_news(out, &server, room, &of_room);

    keel_struct_set(loot, GOLD, keel_integer(9), NULL);
    keel_actor_attach(&server.world, chest, room, NULL);
    keel_actor_add_tag(&server.world, chest, "Lit");
    put_news(out, &server, chest, &of_chest);
    keel_component_remove(&server.world, room->components);
    put_news(out, &server, room, &of_room);
    close_machine(&server);
    return true;
}

static KeelStatus receive(void *state, KeelSessionEvent *event, KeelError *error)
{
    KeelReplicas *replicas = &((Machine *)state)->replicas;
    KeelActorId actor = 0;
    KeelStatus status = event->message == KEEL_MESSAGE_SPAWN
                            ? keel_replica_read_spawn(replicas, &event->body, &actor, error)
                            : keel_replica_read_changes(replicas, &event->body, &actor, error);
    return status == KEEL_OK ? keel_replicas_resolve(replicas, error) : status;
}

static void step(void *state)
{
    keel_net_ids_tidy(&((Machine *)state)->ids);
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    Machine client;
    if (open_machine(&client, memory, true)) {
        FuzzVictim victim = {.state = &client, .receive = receive, .step = step};
        fuzz_packets(memory, &victim, (KeelReader){.bytes = bytes, .size = size});
    }
    close_machine(&client);
}
