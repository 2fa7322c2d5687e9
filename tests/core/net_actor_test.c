// Owners, ties and relevancy, against a model that keeps plain arrays and searches them.
#include "tests/core/support/test.h"

#include "core/net/relevancy.h"
#include "core/world/hierarchy.h"

#include <math.h>

enum { ACTORS = 12, PLAYERS = 3, NOBODY = -1 };

typedef struct ModelActor {
    KeelActor *actor;
    bool has_net;
    KeelNetOptions options;
    KeelReference owner;
    KeelActorId instigator;
    bool is_forced[PLAYERS];
    KeelReference told_owner; // the owning player, as of the observer's last notice
} ModelActor;

typedef struct Model {
    KeelNetObserver observer;
    KeelWorld world;
    KeelPlayers players;
    ModelActor actors[ACTORS];
    TestRandom random;
    size_t records;      // counted by the observer
    unsigned seen_rules; // a bit for each
} Model;

static int pick(Model *model, int count)
{
    return (int)test_random_between(&model->random, 0, count - 1);
}

static KeelPlayer *player_at(const Model *model, int index)
{
    return model->players.known.items[index];
}

static ModelActor *find(Model *model, KeelReference id)
{
    for (ModelActor *each = model->actors; each < model->actors + ACTORS; each++) {
        if (each->actor && each->actor->id == id) {
            return each;
        }
    }
    return NULL;
}

static void notice(KeelNetObserver *observer, KeelNetActor *net, KeelNetEvent event)
{
    Model *model = KEEL_CONTAINER(observer, Model, observer);
    model->records += event == KEEL_NET_MADE;
    model->records -= event == KEEL_NET_GOING;
    ModelActor *told = find(model, net->actor->id);
    if (told && (event == KEEL_NET_OWNED || event == KEEL_NET_MADE)) {
        told->told_owner = keel_net_owning_player(&model->world, net);
    }
}

static bool is_owned_by(Model *model, const ModelActor *owned, KeelReference owner)
{
    return owned && owned->owner != 0 &&
           (owned->owner == owner || is_owned_by(model, find(model, owned->owner), owner));
}

static void respawn(Model *model, ModelActor *slot)
{
    KeelWorld *world = &model->world;
    KeelActor *old = slot->actor;
    *slot = (ModelActor){0};
    if (old) {
        for (KeelActor *child; (child = keel_actor_first_child(old));) {
            keel_actor_detach(world, child);
        }
        keel_world_remove(world, old);
    }
    KeelVec3 position = {pick(model, 300), pick(model, 300), pick(model, 300)};
    assert_int_equal(keel_world_add(world, world->memory, position, &slot->actor, NULL), KEEL_OK);
}

static void configure(Model *model, ModelActor *slot)
{
    KeelNetOptions options = {
        .cull_distance = pick(model, 300),
        .always_relevant = pick(model, 8) == 0,
        .only_relevant_to_owner = pick(model, 8) == 0,
        .use_owner_relevancy = pick(model, 2) == 0,
    };
    if (keel_net_actor_configure(&model->world, slot->actor, &options) == KEEL_OK) {
        slot->has_net = true;
        slot->options = options;
    }
}

static void take_net_away(Model *model, ModelActor *slot)
{
    keel_net_actor_remove(&model->world, slot->actor);
    *slot = (ModelActor){.actor = slot->actor, .instigator = slot->instigator};
}

static void set_owner(Model *model, ModelActor *slot, KeelReference owner)
{
    KeelActorId id = slot->actor->id;
    bool is_cycle = owner == id || is_owned_by(model, find(model, owner), id);
    KeelStatus status =
        keel_net_actor_set_owner(&model->world, keel_actor_net(slot->actor), owner, NULL);
    assert_int_equal(status == KEEL_INVALID, is_cycle);
    if (status == KEEL_OK) {
        slot->owner = owner;
    }
}

static void possess(Model *model, KeelPlayer *player, ModelActor *pawn)
{
    ModelActor *old = find(model, player->pawn);
    if (keel_player_take_pawn(&model->world, &model->players, player, pawn->actor->id, NULL)) {
        return;
    }
    if (old && old->owner == player->reference) {
        old->owner = 0;
    }
    pawn->owner = pawn->has_net ? player->reference : 0;
}

static void force(Model *model, ModelActor *slot, int player, bool is_forced)
{
    KeelReference reference = player_at(model, player)->reference;
    KeelNetActor *net = keel_actor_net(slot->actor);
    if (keel_net_actor_force(&model->world, net, reference, is_forced) == KEEL_OK) {
        slot->is_forced[player] = is_forced;
    }
}

static void change_something(Model *model)
{
    KeelWorld *world = &model->world;
    ModelActor *slot = &model->actors[pick(model, ACTORS)];
    ModelActor *other = &model->actors[pick(model, ACTORS)];
    int player = pick(model, PLAYERS);
    int choice = pick(model, 16);
    if (choice == 0) {
        respawn(model, slot);
        return;
    }
    test_memory_fail_after(pick(model, 12));
    if (choice == 1) {
        take_net_away(model, slot);
    } else if (choice == 2) {
        possess(model, player_at(model, player), slot);
    } else if (choice == 3) {
        bool is_set = keel_actor_set_instigator(world, slot->actor, other->actor->id) == KEEL_OK;
        slot->instigator = is_set ? other->actor->id : slot->instigator;
    } else if (choice == 4) {
        (void)keel_actor_attach(world, slot->actor, other->actor, NULL);
    } else if (choice == 5) {
        keel_actor_set_flag(world, slot->actor, KEEL_ACTOR_HIDDEN, pick(model, 2));
        keel_actor_set_flag(world, slot->actor, KEEL_ACTOR_NO_COLLISION, pick(model, 2));
        keel_actor_set_flag(world, slot->actor, KEEL_ACTOR_SWITCHED_OFF, pick(model, 8) == 0);
    } else if (choice < 9 || !slot->has_net) {
        configure(model, slot);
    } else if (choice == 9) {
        force(model, slot, player, pick(model, 2));
    } else if (choice == 10) {
        set_owner(model, slot, pick(model, 2) ? player_at(model, player)->reference : 0);
    } else {
        set_owner(model, slot, other->actor->id);
    }
    test_memory_fail_after(-1);
}

static bool is_near(Model *model, const ModelActor *slot, const KeelPlayer *player)
{
    const ModelActor *pawn = find(model, player->pawn);
    KeelVec3 view = pawn ? keel_actor_position(&model->world, pawn->actor)
                         : (KeelVec3){player->view.x, player->view.y, 0};
    KeelVec3 position = keel_actor_position(&model->world, slot->actor);
    return hypot(position.x - view.x, position.y - view.y) <= slot->options.cull_distance;
}

// 1, 0, or NOBODY if the question goes round.
static int expected_answer(Model *model, const ModelActor *slot, int index, int depth)
{
    const KeelPlayer *player = player_at(model, index);
    KeelActorId pawn = find(model, player->pawn) ? player->pawn : 0;
    uint32_t flags = slot->actor->flags;
    if (depth > ACTORS) {
        return NOBODY;
    }
    if (flags & KEEL_ACTOR_INACTIVE) {
        return 0;
    }
    if (slot->options.always_relevant || slot->is_forced[index] || slot->actor->id == pawn ||
        is_owned_by(model, slot, player->reference) || is_owned_by(model, slot, pawn) ||
        (pawn != 0 && slot->instigator == pawn)) {
        return 1;
    }
    if (slot->options.only_relevant_to_owner ||
        (flags & KEEL_ACTOR_HIDDEN && flags & KEEL_ACTOR_NO_COLLISION)) {
        return 0;
    }
    const ModelActor *owner = find(model, slot->owner);
    if (slot->options.use_owner_relevancy && owner && owner->has_net) {
        return expected_answer(model, owner, index, depth + 1);
    }
    for (KeelActor *above = slot->actor; (above = keel_actor_parent(above));) {
        if (find(model, above->id)->has_net) {
            return expected_answer(model, find(model, above->id), index, depth + 1);
        }
    }
    return is_near(model, slot, player);
}

static void check_actor(Model *model, const ModelActor *slot)
{
    const KeelNetActor *net = keel_actor_net(slot->actor);
    assert_ptr_equal(keel_net_actor_find(&model->world, net->id), net);
    assert_int_equal(net->in_always_relevant.list != NULL, slot->options.always_relevant);
    KeelReference owning = 0;
    for (int index = 0; index < PLAYERS; index++) {
        const KeelPlayer *player = player_at(model, index);
        owning = is_owned_by(model, slot, player->reference) ? player->reference : owning;
        KeelViewer viewer = keel_viewer_of(&model->world, player, true);
        KeelRelevancy relevancy = keel_relevancy(&model->world, net, &viewer);
        int expected = expected_answer(model, slot, index, 0);
        assert_int_equal(relevancy.is_relevant,
                         expected == NOBODY ? is_near(model, slot, player) : expected);
        model->seen_rules |= 1U << relevancy.rule;
    }
    assert_int_equal(keel_net_owning_player(&model->world, net), owning);
    assert_int_equal(slot->told_owner, owning);
}

static void check_ties(Model *model, KeelReference target, int player)
{
    int missing[ACTORS] = {0};
    for (int i = 0; i < ACTORS; i++) {
        const ModelActor *slot = &model->actors[i];
        missing[i] = (slot->owner == target) << KEEL_TIE_OWNER |
                     (slot->has_net && slot->instigator == target) << KEEL_TIE_INSTIGATOR |
                     (player != NOBODY && slot->is_forced[player]) << KEEL_TIE_FORCED;
    }
    for (KeelNetTie *tie = NULL; (tie = keel_net_next_tie(&model->world, target, tie));) {
        missing[find(model, tie->net->actor->id) - model->actors] -= 1 << tie->kind;
    }
    assert_memory_equal(missing, (int[ACTORS]){0}, sizeof missing);
}

static void check_all(Model *model)
{
    size_t records = 0;
    for (const ModelActor *slot = model->actors; slot < model->actors + ACTORS; slot++) {
        assert_int_equal(keel_actor_net(slot->actor) != NULL, slot->has_net);
        check_ties(model, slot->actor->id, NOBODY);
        if (slot->has_net) {
            check_actor(model, slot);
            records++;
        }
    }
    for (int player = 0; player < PLAYERS; player++) {
        check_ties(model, player_at(model, player)->reference, player);
    }
    assert_int_equal(model->records, records);
    assert_int_equal(model->world.net.all.count, records);
}

static void random_changes_agree_with_the_model(void **state)
{
    Model model = {.observer.notice = notice, .players.memory = *state, .random = {8}};
    keel_world_open(&model.world, *state);
    keel_list_append(&model.world.net.observers, &model.observer.link);
    for (int i = 0; i < PLAYERS; i++) {
        KeelPlayer *player = NULL;
        const char id[] = {(char)('a' + i), '\0'};
        assert_int_equal(keel_players_know(&model.players, id, &player, NULL), KEEL_OK);
        player->view = (KeelVec2){100 * i, 50};
    }
    for (int i = 0; i < ACTORS; i++) {
        respawn(&model, &model.actors[i]);
    }
    for (int step = 0; step < 6000; step++) {
        change_something(&model);
        check_all(&model);
    }
    unsigned all_rules = (2U << KEEL_RULE_DISTANCE) - 1;
    assert_int_equal(model.seen_rules, all_rules & ~(1U << KEEL_RULE_NO_DISTANCE));
    keel_list_remove(&model.observer.link);
    keel_world_close(&model.world);
    keel_players_free(&model.players);
}

static KeelNetActor *add(KeelWorld *world)
{
    KeelActor *actor = NULL;
    assert_int_equal(keel_world_add(world, world->memory, (KeelVec3){0}, &actor, NULL), KEEL_OK);
    assert_int_equal(keel_net_actor_configure(world, actor, &keel_net_defaults), KEEL_OK);
    return keel_actor_net(actor);
}

static void a_chain_of_owners_is_limited_at_both_ends(void **state)
{
    KeelWorld world;
    keel_world_open(&world, *state);
    KeelNetActor *top = add(&world);
    KeelNetActor *bottom = top;
    for (int length = 1; length < KEEL_OWNER_CHAIN_LIMIT; length++) {
        KeelNetActor *next = add(&world);
        assert_int_equal(keel_net_actor_set_owner(&world, next, bottom->actor->id, NULL), KEEL_OK);
        bottom = next;
    }
    KeelNetActor *extra = add(&world);
    assert_int_equal(keel_net_actor_set_owner(&world, extra, bottom->actor->id, NULL),
                     KEEL_TOO_LARGE);
    assert_int_equal(keel_net_actor_set_owner(&world, top, extra->actor->id, NULL), KEEL_TOO_LARGE);
    keel_world_close(&world);
}

static void ids_are_not_used_again_and_replicas_have_their_own(void **state)
{
    KeelWorld world;
    keel_world_open(&world, *state);
    KeelNetActor *gone = add(&world);
    KeelNetId old_id = gone->id;
    keel_world_remove(&world, gone->actor);
    KeelNetActor *own = add(&world);
    assert_true(own->id > old_id);
    assert_null(keel_net_actor_find(&world, old_id));

    KeelNetActor *replica = add(&world);
    assert_int_equal(keel_net_actor_make_replica(&world, replica->actor, own->id, NULL), KEEL_OK);
    assert_ptr_equal(keel_net_actor_find(&world, own->id), own);
    assert_ptr_equal(keel_net_replica_find(&world, own->id), replica);
    assert_int_equal(keel_net_actor_make_replica(&world, own->actor, own->id, NULL), KEEL_DAMAGED);
    keel_world_remove(&world, replica->actor);
    assert_null(keel_net_replica_find(&world, own->id));
    assert_ptr_equal(keel_net_actor_find(&world, own->id), own);
    keel_world_close(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(random_changes_agree_with_the_model),
        MEMORY_TEST(a_chain_of_owners_is_limited_at_both_ends),
        MEMORY_TEST(ids_are_not_used_again_and_replicas_have_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
