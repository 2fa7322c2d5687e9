#include "tests/core/support/test.h"

#include "core/world/players.h"

static KeelPlayer *know(KeelPlayers *players, const char *id)
{
    KeelPlayer *player = NULL;
    assert_int_equal(keel_players_know(players, id, &player, NULL), KEEL_OK);
    return player;
}

static void one_who_returns_is_the_same_player_and_joins_last(void **state)
{
    KeelPlayers players = {.memory = *state};
    KeelPlayer *ann = know(&players, "ann");
    KeelPlayer *bob = know(&players, "bob");
    keel_player_set_present(&players, ann, true);
    keel_player_set_present(&players, bob, true);
    keel_player_set_present(&players, ann, true);
    assert_ptr_equal(players.present.first, &ann->in_present);

    keel_player_possess(&players, ann, 7);
    keel_player_set_present(&players, ann, false);
    assert_int_equal(players.present.count, 1);
    assert_ptr_equal(know(&players, "ann"), ann);
    assert_ptr_equal(keel_players_get(&players, ann->reference), ann);
    assert_null(keel_players_get(&players, keel_reference_make(KEEL_ACTOR_REFERENCE, 0, 1)));

    keel_player_set_present(&players, ann, true);
    assert_ptr_equal(players.present.last, &ann->in_present);
    assert_int_equal(ann->pawn, 7);
    keel_players_free(&players);
}

static void a_failure_changes_nothing(void **state)
{
    KeelPlayers players = {.memory = *state};
    KeelPlayer *player = NULL;
    assert_int_equal(keel_players_know(&players, "\xff", &player, NULL), KEEL_INVALID);
    for (long count = 0; !player; count++) {
        assert_int_equal(players.known.count, 0);
        assert_null(keel_players_find(&players, "ann"));
        keel_players_free(&players);
        test_memory_fail_after(count);
        KeelStatus status = keel_players_know(&players, "ann", &player, NULL);
        assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
    }
    test_memory_fail_after(-1);
    assert_int_equal(keel_player_set_name(player, "", NULL), KEEL_INVALID);
    assert_string_equal(player->name, "ann");
    keel_players_free(&players);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(one_who_returns_is_the_same_player_and_joins_last),
        MEMORY_TEST(a_failure_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
