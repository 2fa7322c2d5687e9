#include "core/net/dormancy.h"
#include "core/net/interest.h"
#include "core/world/hierarchy.h"
#include "tests/core/support/test.h"

enum { CLIENTS = 3, MOST_IDS = 2048, RATE = 20, UNLIMITED = MOST_IDS };

// An actor's whole state is one number, which each write raises. 0 is an actor that a client lacks.
typedef struct Client {
    KeelAudience audience;
    const struct Scene *scene;
    KeelPlayer *player;
    int budget; // messages
    int versions[MOST_IDS];
    int sends[MOST_IDS];
} Client;

typedef struct Scene {
    KeelInterest interest;
    KeelWorld world;
    KeelPlayers players;
    KeelRelevancySettings settings;
    TestRandom random;
    Client clients[CLIENTS];
    int versions[MOST_IDS];
    bool has_kept_writes[MOST_IDS];
    bool is_memory_short;
    int frame;
    int notes;
} Scene;

static void note(KeelInterest *interest, KeelNetActor *net)
{
    (void)net;
    ((Scene *)interest)->notes++;
}

static bool is_behind(const KeelHolding *holding, KeelUpdate update)
{
    const Client *client = (const Client *)holding->audience;
    return update != KEEL_UPDATE_MOTION &&
           client->versions[holding->id] != client->scene->versions[holding->id];
}

static bool has_budget(const KeelAudience *audience)
{
    return ((const Client *)audience)->budget > 0;
}

static void deliver(const Scene *scene, const KeelHolding *holding)
{
    Client *client = (Client *)holding->audience;
    client->versions[holding->id] = scene->versions[holding->id];
    client->sends[holding->id]++;
    client->budget--;
}

static bool is_relevant(const Scene *scene, const Client *client, const KeelNetActor *net)
{
    KeelViewer viewer =
        keel_viewer_of(&scene->world, client->player, scene->settings.uses_distance);
    return keel_relevancy(&scene->world, net, &viewer).is_relevant;
}

static void spawn(KeelInterest *interest, KeelHolding *holding, bool is_mid_frame)
{
    (void)is_mid_frame;
    const Scene *scene = (const Scene *)interest;
    const Client *client = (const Client *)holding->audience;
    const KeelNetActor *parent = keel_record_above(holding->net);
    assert_int_equal(client->versions[holding->id], 0);
    assert_true(is_relevant(scene, client, holding->net));
    if (parent && !scene->is_memory_short && is_relevant(scene, client, parent)) {
        assert_int_not_equal(client->versions[parent->id], 0);
    }
    deliver(scene, holding);
}

static void update(KeelInterest *interest, KeelHolding *holding, KeelUpdate kind)
{
    (void)kind;
    assert_int_not_equal(((const Client *)holding->audience)->versions[holding->id], 0);
    deliver((const Scene *)interest, holding);
}

static void end(KeelInterest *interest, const KeelHolding *holding)
{
    (void)interest;
    Client *client = (Client *)holding->audience;
    assert_int_not_equal(client->versions[holding->id], 0);
    client->versions[holding->id] = 0;
}

static bool ask_dormant(KeelInterest *interest, const KeelHolding *holding)
{
    (void)interest;
    return holding->id % 2 == 0;
}

static const KeelInterestHooks hooks = {
    .subject_size = sizeof(KeelSubject),
    .holding_size = sizeof(KeelHolding),
    .note = note,
    .is_behind = is_behind,
    .has_budget = has_budget,
    .spawn = spawn,
    .update = update,
    .end = end,
    .ask_dormant = ask_dormant,
};

static Scene *open_scene(KeelMemory *memory, uint64_t seed)
{
    Scene *scene = keel_allocate(memory, sizeof *scene);
    scene->random.state = seed;
    scene->settings = (KeelRelevancySettings){.uses_distance = true, .timeout = 0.5};
    scene->players.memory = memory;
    keel_world_open(&scene->world, memory);
    keel_interest_open(&scene->interest, &scene->world, &hooks);
    for (int i = 0; i < CLIENTS; i++) {
        Client *client = &scene->clients[i];
        const char id[] = {(char)('a' + i), '\0'};
        assert_int_equal(keel_players_know(&scene->players, id, &client->player, NULL), KEEL_OK);
        client->scene = scene;
        client->audience.player = client->player;
    }
    return scene;
}

static void close_scene(Scene *scene)
{
    for (int i = 0; i < CLIENTS; i++) {
        keel_audience_free(&scene->clients[i].audience);
    }
    keel_interest_close(&scene->interest);
    keel_world_close(&scene->world);
    keel_players_free(&scene->players);
    keel_free(scene);
}

static void run(Scene *scene, int frames, int budget)
{
    for (int frame = 0; frame < frames; frame++) {
        keel_world_integrate(&scene->world, 1.0 / RATE);
        keel_interest_begin_round(&scene->interest, (double)++scene->frame / RATE, scene->settings);
        for (int i = 0; i < CLIENTS; i++) {
            scene->clients[i].budget = budget;
            keel_audience_serve(&scene->interest, &scene->clients[i].audience);
        }
    }
}

static KeelNetActor *add(Scene *scene, double x, double y, KeelNetOptions options)
{
    KeelWorld *world = &scene->world;
    KeelActor *actor = NULL;
    assert_int_equal(keel_world_add(world, world->memory, (KeelVec3){x, y, 0}, &actor, NULL),
                     KEEL_OK);
    assert_int_equal(keel_net_actor_configure(world, actor, &options), KEEL_OK);
    scene->versions[keel_actor_net(actor)->id] = 1;
    return keel_actor_net(actor);
}

static KeelNetOptions dormant_options(void)
{
    KeelNetOptions options = keel_net_defaults;
    options.dormancy = KEEL_DORMANCY_INITIAL;
    return options;
}

// ---- Random play

static int roll(Scene *scene, int sides)
{
    return (int)test_random_between(&scene->random, 0, sides - 1);
}

static double random_place(Scene *scene)
{
    return roll(scene, 1200) - 600;
}

static KeelNetOptions random_options(Scene *scene)
{
    static const double distances[] = {0, 20, 150, 150, 150, 255, 256, 500, 1e200};
    KeelNetOptions options = keel_net_defaults;
    options.cull_distance = distances[roll(scene, KEEL_COUNT(distances))];
    options.dormancy = (KeelDormancy)roll(scene, KEEL_DORMANCY_COUNT);
    options.always_relevant = roll(scene, 20) == 0;
    options.only_relevant_to_owner = roll(scene, 10) == 0;
    options.use_owner_relevancy = roll(scene, 3) == 0;
    return options;
}

static KeelNetActor *random_record(Scene *scene)
{
    KeelLink *link = scene->world.net.all.first;
    for (int i = roll(scene, (int)scene->world.net.all.count); i > 0; i--) {
        link = link->next;
    }
    return KEEL_CONTAINER(link, KeelNetActor, in_all);
}

static void change_ties(Scene *scene, KeelNetActor *net, KeelPlayer *player)
{
    KeelWorld *world = &scene->world;
    KeelActor *other = random_record(scene)->actor;
    const KeelReference owners[] = {0, player->reference, other->id, other->id};
    // A cycle is refused, which is as good a move as any.
    switch (roll(scene, 6)) {
    case 0:
        (void)keel_actor_attach(world, net->actor, other, NULL);
        break;
    case 1:
        keel_actor_detach(world, net->actor);
        break;
    case 2:
        (void)keel_actor_set_instigator(world, net->actor, roll(scene, 2) ? player->pawn : 0);
        break;
    case 3:
        (void)keel_net_actor_force(world, net, player->reference, roll(scene, 3) == 0);
        break;
    case 4:
        keel_player_possess(&scene->players, player, roll(scene, 4) ? net->actor->id : 0);
        break;
    default:
        (void)keel_net_actor_set_owner(world, net, owners[roll(scene, 4)], NULL);
    }
}

static void change_actor(Scene *scene, KeelNetActor *net)
{
    static const KeelActorFlag flags[] = {KEEL_ACTOR_HIDDEN, KEEL_ACTOR_NO_COLLISION,
                                          KEEL_ACTOR_SWITCHED_OFF};
    KeelWorld *world = &scene->world;
    KeelVec3 place = {.x = random_place(scene)};
    place.y = random_place(scene);
    KeelNetOptions options = random_options(scene);
    int flag = roll(scene, KEEL_COUNT(flags));
    switch (roll(scene, 7)) {
    case 0:
        keel_actor_set_position(world, net->actor, place);
        break;
    case 1:
        assert_true(
            keel_space_set_velocity(&world->space, keel_reference_slot(net->actor->id), place));
        break;
    case 2:
        keel_actor_set_flag(world, net->actor, flags[flag], roll(scene, 3) == 0);
        break;
    case 3:
        assert_int_equal(keel_net_actor_configure(world, net->actor, &options), KEEL_OK);
        break;
    case 4:
        keel_net_actor_flush(world, net);
        scene->has_kept_writes[net->id] = false;
        break;
    default:
        scene->versions[net->id]++;
        scene->has_kept_writes[net->id] = true;
    }
}

static void play_a_move(Scene *scene)
{
    if (scene->world.net.all.count < 60) {
        double x = random_place(scene);
        double y = random_place(scene);
        add(scene, x, y, random_options(scene));
        return;
    }
    KeelNetActor *net = random_record(scene);
    Client *client = &scene->clients[roll(scene, CLIENTS)];
    int kind = roll(scene, 20);
    if (kind == 0) {
        keel_world_remove(&scene->world, net->actor);
    } else if (kind == 1) {
        bool is_sent = keel_audience_send_now(&scene->interest, &client->audience, net,
                                              scene->settings.uses_distance);
        assert_int_equal(is_sent, is_relevant(scene, client, net));
        assert_true(!is_sent || client->versions[net->id] == scene->versions[net->id]);
    } else if (kind < 9) {
        change_ties(scene, net, client->player);
    } else {
        change_actor(scene, net);
    }
}

static void check_client(const Scene *scene, const Client *client)
{
    size_t count = 0;
    for (KeelNetId id = 1; id <= scene->world.net.last_id; id++) {
        const KeelNetActor *net = keel_net_actor_find(&scene->world, id);
        bool has = client->versions[id] != 0;
        bool is_dormant = net && keel_is_dormant(net->options.dormancy, id % 2 == 0);
        bool should_have = net && is_relevant(scene, client, net);
        assert_true(has == should_have || (has && is_dormant));
        if (has && !(is_dormant && scene->has_kept_writes[id])) {
            assert_int_equal(client->versions[id], scene->versions[id]);
        }
        count += has;
    }
    assert_int_equal(client->audience.spawned_count, count);
    assert_true(keel_audience_is_ready(&client->audience));
}

static void settle_and_check(Scene *scene)
{
    for (uint32_t slot = 0; slot < scene->world.slots.count; slot++) {
        assert_true(keel_space_set_velocity(&scene->world.space, slot, (KeelVec3){0}));
    }
    run(scene, RATE, UNLIMITED);
    for (int i = 0; i < CLIENTS; i++) {
        check_client(scene, &scene->clients[i]);
    }
}

static void play(Scene *scene)
{
    for (int turn = 0; turn < 20; turn++) {
        scene->settings.uses_distance = roll(scene, 12) != 0;
        for (int frame = 0; frame < 10; frame++) {
            for (int move = 0; move < 8; move++) {
                play_a_move(scene);
            }
            test_memory_fail_after(scene->is_memory_short ? roll(scene, 6) : -1);
            run(scene, 1, roll(scene, 8));
            test_memory_fail_after(-1);
        }
        settle_and_check(scene);
    }
}

static void clients_come_to_have_exactly_what_the_rules_say(void **state)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        Scene *scene = open_scene(*state, seed);
        play(scene);
        close_scene(scene);
    }
}

static void a_lack_of_memory_only_delays(void **state)
{
    for (uint64_t seed = 11; seed <= 15; seed++) {
        Scene *scene = open_scene(*state, seed);
        scene->is_memory_short = true;
        play(scene);
        close_scene(scene);
    }
}

// ---- Costs and shares

static void only_held_and_awake_actors_are_looked_at_and_each_once(void **state)
{
    Scene *scene = open_scene(*state, 1);
    for (int i = 0; i < 100; i++) {
        add(scene, i, 0, dormant_options());
        add(scene, 1000 + i, 0, keel_net_defaults);
    }
    add(scene, 0, 0, keel_net_defaults);
    run(scene, 2, UNLIMITED);
    scene->notes = 0;
    run(scene, 10, UNLIMITED);
    assert_int_equal(scene->notes, 10);
    assert_int_equal(scene->clients[0].audience.spawned_count, 101);
    assert_int_equal(scene->clients[0].audience.awake.count, 1);
    close_scene(scene);
}

static void a_huge_distance_widens_no_other_search(void **state)
{
    Scene *scene = open_scene(*state, 1);
    KeelNetOptions huge = keel_net_defaults;
    huge.cull_distance = 1e9;
    KeelNetId beacon = add(scene, 1e8, 0, huge)->id;
    for (int i = 0; i < 1000; i++) {
        add(scene, 300 + i, 0, keel_net_defaults);
    }
    run(scene, 1, UNLIMITED);
    assert_int_equal(scene->clients[0].versions[beacon], 1);
    assert_true(scene->interest.hits.capacity < 1000);
    close_scene(scene);
}

static void priority_shares_the_budget_and_nothing_starves(void **state)
{
    static const double priorities[] = {0, 1, 1, 4, 4, 1e300};
    Scene *scene = open_scene(*state, 1);
    for (size_t i = 0; i < KEEL_COUNT(priorities); i++) {
        KeelNetOptions options = keel_net_defaults;
        options.priority = priorities[i];
        add(scene, 140, 0, options);
    }
    for (int frame = 0; frame < 20000; frame++) {
        for (size_t id = 1; id <= KEEL_COUNT(priorities); id++) {
            scene->versions[id]++;
        }
        run(scene, 1, 2);
    }
    const int *sends = scene->clients[0].sends;
    assert_true(sends[1] >= 2);
    assert_in_range(sends[4], 3 * sends[2], 5 * sends[2]);
    assert_int_equal(sends[6], 20000);
    close_scene(scene);
}

static void a_join_waits_for_what_was_there_and_not_for_what_keeps_coming(void **state)
{
    Scene *scene = open_scene(*state, 1);
    for (int i = 0; i < 10; i++) {
        add(scene, 1, 0, keel_net_defaults);
    }
    for (int frame = 0; frame < 10; frame++) {
        assert_false(keel_audience_is_ready(&scene->clients[0].audience));
        run(scene, 1, 1);
        add(scene, 1, 0, keel_net_defaults);
        add(scene, 1, 0, keel_net_defaults);
    }
    assert_true(keel_audience_is_ready(&scene->clients[0].audience));
    close_scene(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(clients_come_to_have_exactly_what_the_rules_say),
        MEMORY_TEST(a_lack_of_memory_only_delays),
        MEMORY_TEST(only_held_and_awake_actors_are_looked_at_and_each_once),
        MEMORY_TEST(a_huge_distance_widens_no_other_search),
        MEMORY_TEST(priority_shares_the_budget_and_nothing_starves),
        MEMORY_TEST(a_join_waits_for_what_was_there_and_not_for_what_keeps_coming),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
