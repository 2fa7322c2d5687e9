#include "tests/core/support/test.h"

#include "core/net/dormancy.h"
#include "core/net/modes.h"
#include "core/net/priority.h"
#include "core/net/routing.h"
#include "core/world/hierarchy.h"

#include <math.h>

static KeelNetActor *add_at(KeelWorld *world, double x, double y)
{
    KeelActor *actor = NULL;
    KeelVec3 position = {x, y, 0};
    assert_int_equal(keel_world_add(world, world->memory, position, &actor, NULL), KEEL_OK);
    assert_int_equal(keel_net_actor_configure(world, actor, &keel_net_defaults), KEEL_OK);
    return keel_actor_net(actor);
}

static void calls_go_where_the_table_says(void **state)
{
    (void)state;
    static const struct {
        bool is_on_client;
        bool is_owned;
        KeelRoute routes[4]; // plain, multicast, server, client
    } rows[] = {
        {false, true, {KEEL_ROUTE_HERE, KEEL_ROUTE_EVERYWHERE, KEEL_ROUTE_HERE, KEEL_ROUTE_OWNER}},
        {false, false, {KEEL_ROUTE_HERE, KEEL_ROUTE_EVERYWHERE, KEEL_ROUTE_HERE, KEEL_ROUTE_HERE}},
        {true, true, {KEEL_ROUTE_HERE, KEEL_ROUTE_HERE, KEEL_ROUTE_SERVER, KEEL_ROUTE_HERE}},
        {true, false, {KEEL_ROUTE_HERE, KEEL_ROUTE_HERE, KEEL_ROUTE_DROPPED, KEEL_ROUTE_HERE}},
    };
    for (size_t i = 0; i < KEEL_COUNT(rows); i++) {
        for (KeelCallTarget target = 0; target <= KEEL_CALL_CLIENT; target++) {
            assert_int_equal(keel_route_call(target, rows[i].is_on_client, rows[i].is_owned),
                             rows[i].routes[target]);
        }
    }
}

static void roles_mirror_each_other(void **state)
{
    (void)state;
    KeelNetActor original = {0};
    for (int is_owned = 0; is_owned <= 1; is_owned++) {
        KeelNetActor replica = {.is_replica = true, .is_owned_here = is_owned};
        assert_string_equal(keel_role_name(keel_local_role(&replica)),
                            is_owned ? "autonomous" : "simulated");
        assert_int_equal(keel_remote_role(&original, true, is_owned), keel_local_role(&replica));
        assert_int_equal(keel_remote_role(&replica, false, false), keel_local_role(&original));
    }
    assert_int_equal(keel_local_role(NULL), KEEL_ROLE_AUTHORITY);
    assert_int_equal(keel_remote_role(NULL, true, false), KEEL_ROLE_NONE);
    assert_int_equal(keel_remote_role(&original, false, false), KEEL_ROLE_NONE);
}

static void the_nearest_mode_that_is_given_decides(void **state)
{
    (void)state;
    KeelComponentType type = {0};
    KeelComponent component = {.type = &type};
    assert_int_equal(keel_component_replication(&component), KEEL_REPLICATION_EVERYONE);
    type.default_replication = KEEL_REPLICATION_OWNER_ONLY;
    assert_int_equal(keel_component_replication(&component), KEEL_REPLICATION_OWNER_ONLY);
    type.replication = KEEL_REPLICATION_EVERYONE;
    assert_int_equal(keel_component_replication(&component), KEEL_REPLICATION_EVERYONE);
    component.replication = KEEL_REPLICATION_OWNER_ONLY;
    assert_int_equal(keel_component_replication(&component), KEEL_REPLICATION_OWNER_ONLY);

    assert_true(keel_replication_reaches(KEEL_REPLICATION_OWNER_ONLY, true));
    assert_false(keel_replication_reaches(KEEL_REPLICATION_OWNER_ONLY, false));
    assert_true(keel_replication_reaches(KEEL_REPLICATION_EVERYONE, false));
}

static void ticks_run_where_the_table_says(void **state)
{
    (void)state;
    // On a host, on a dedicated server, and on a client: its own actor, then a replica.
    static const bool ticks[][4] = {
        [KEEL_TICK_ON_AUTHORITY] = {true, true, true, false},
        [KEEL_TICK_ON_SERVER] = {true, true, false, false},
        [KEEL_TICK_ON_CLIENTS] = {true, false, true, true},
        [KEEL_TICK_EVERYWHERE] = {true, true, true, true},
    };
    for (KeelTickPlace place = 0; place <= KEEL_TICK_EVERYWHERE; place++) {
        assert_int_equal(keel_ticks_on(place, KEEL_MACHINE_HOST, false), ticks[place][0]);
        assert_int_equal(keel_ticks_on(place, KEEL_MACHINE_DEDICATED, false), ticks[place][1]);
        assert_int_equal(keel_ticks_on(place, KEEL_MACHINE_CLIENT, false), ticks[place][2]);
        assert_int_equal(keel_ticks_on(place, KEEL_MACHINE_CLIENT, true), ticks[place][3]);
    }
}

static void a_dormant_actor_is_sent_once_for_each_flush(void **state)
{
    KeelWorld world;
    keel_world_open(&world, *state);
    for (KeelDormancy dormancy = 0; dormancy < KEEL_DORMANCY_COUNT; dormancy++) {
        KeelNetActor *net = add_at(&world, 0, 0);
        bool is_awake = dormancy == KEEL_DORMANCY_AWAKE || dormancy == KEEL_DORMANCY_NEVER;
        uint32_t sent = net->flush_count;
        keel_net_actor_set_dormancy(&world, net, dormancy);
        assert_true(keel_dormancy_lets_send(net, true, sent)); // what was written before it slept

        sent = net->flush_count;
        keel_net_actor_set_dormancy(&world, net, dormancy);
        assert_int_equal(keel_dormancy_lets_send(net, true, sent), is_awake);
        assert_int_equal(keel_dormancy_lets_send(net, false, sent),
                         is_awake || dormancy == KEEL_DORMANCY_PARTIAL);

        keel_net_actor_flush(&world, net);
        assert_true(keel_dormancy_lets_send(net, true, sent));
        assert_int_equal(net->options.dormancy, dormancy);
    }
    keel_world_close(&world);
}

static void the_near_the_ahead_and_the_own_go_first(void **state)
{
    KeelWorld world;
    keel_world_open(&world, *state);
    KeelViewer viewer = {.player = keel_reference_make(KEEL_PLAYER_REFERENCE, 0, 1),
                         .facing = {1, 0}};
    assert_true(keel_priority_factor(&world, add_at(&world, -150, 0), &viewer) == 1);
    assert_true(keel_priority_factor(&world, add_at(&world, 150, 0), &viewer) == 2);
    assert_true(keel_priority_factor(&world, add_at(&world, 0, 75), &viewer) == 2.5);
    assert_true(keel_priority_factor(&world, add_at(&world, 0, 0), &viewer) == 8);

    KeelNetActor *own = add_at(&world, -900, 0);
    own->options.priority = 3;
    assert_int_equal(keel_net_actor_set_owner(&world, own, viewer.player, NULL), KEEL_OK);
    assert_true(keel_priority_factor(&world, own, &viewer) == 24);
    keel_world_close(&world);
}

static void whatever_waits_long_enough_goes_first(void **state)
{
    (void)state;
    const double factors[] = {NAN, -1, 0, 1, 1e300, INFINITY};
    for (size_t i = 0; i < KEEL_COUNT(factors); i++) {
        assert_true(keel_priority(factors[i], 2e6) > keel_priority(INFINITY, 1));
    }
    assert_true(keel_priority(3, 2) == 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_go_where_the_table_says),
        cmocka_unit_test(roles_mirror_each_other),
        cmocka_unit_test(the_nearest_mode_that_is_given_decides),
        cmocka_unit_test(ticks_run_where_the_table_says),
        MEMORY_TEST(a_dormant_actor_is_sent_once_for_each_flush),
        MEMORY_TEST(the_near_the_ahead_and_the_own_go_first),
        cmocka_unit_test(whatever_waits_long_enough_goes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
