#include "core/collision/colliders.h"
#include "core/collision/overlaps.h"
#include "core/world/hierarchy.h"
#include "tests/core/support/test.h"

enum { ACTORS = 48, ROUNDS = 150 };

// Whole numbers, so that shapes often touch exactly. A circle has its radius in both halves.
typedef struct Figure {
    KeelActor *actor;
    KeelShapeKind kind;
    int64_t x, y, half_x, half_y;
    bool is_off;
} Figure;

static int64_t gap(int64_t a, int64_t b)
{
    return a > b ? a - b : b - a;
}

static bool circle_meets_box(const Figure *circle, const Figure *box)
{
    int64_t x = gap(circle->x, box->x) - box->half_x;
    int64_t y = gap(circle->y, box->y) - box->half_y;
    return (x > 0 ? x * x : 0) + (y > 0 ? y * y : 0) < circle->half_x * circle->half_x;
}

static bool figures_overlap(const Figure *a, const Figure *b)
{
    if (a == b || a->is_off || b->is_off || a->kind == KEEL_SHAPE_NONE ||
        b->kind == KEEL_SHAPE_NONE) {
        return false;
    }
    if (a->kind != b->kind) {
        return a->kind == KEEL_SHAPE_CIRCLE ? circle_meets_box(a, b) : circle_meets_box(b, a);
    }
    int64_t x = gap(a->x, b->x);
    int64_t y = gap(a->y, b->y);
    int64_t reach = a->half_x + b->half_x;
    if (a->kind == KEEL_SHAPE_CIRCLE) {
        return x * x + y * y < reach * reach;
    }
    return x < reach && y < a->half_y + b->half_y;
}

static void change(KeelWorld *world, Figure *figure, TestRandom *random)
{
    int64_t largest = test_random_between(random, 0, 9) == 0 ? 70 : 6;
    figure->kind = (KeelShapeKind)test_random_between(random, KEEL_SHAPE_NONE, KEEL_SHAPE_BOX);
    figure->x = test_random_between(random, -20, 20);
    figure->y = test_random_between(random, -20, 20);
    figure->half_x = test_random_between(random, 1, largest);
    figure->half_y =
        figure->kind == KEEL_SHAPE_BOX ? test_random_between(random, 1, largest) : figure->half_x;
    figure->is_off = test_random_between(random, 0, 7) == 0;
    KeelShape shape = {figure->kind, {(double)figure->half_x, (double)figure->half_y}};
    assert_int_equal(keel_actor_set_shape(world, figure->actor, shape, NULL), KEEL_OK);
    keel_actor_set_position(world, figure->actor,
                            (KeelVec3){(double)figure->x, (double)figure->y, 0});
    keel_actor_set_flag(world, figure->actor, KEEL_ACTOR_NO_COLLISION, figure->is_off);
}

static const KeelContact *expect(const KeelContactList *list, size_t *at, const Figure *figure,
                                 const Figure *other)
{
    assert_true(*at < list->count);
    const KeelContact *contact = &list->items[(*at)++];
    assert_int_equal(contact->actor, figure->actor->id);
    assert_int_equal(contact->other, other->actor->id);
    return contact;
}

static void check_contacts(const KeelContacts *contacts, const Figure *figures,
                           bool did_overlap[ACTORS][ACTORS])
{
    size_t current = 0;
    size_t ended = 0;
    for (int a = 0; a < ACTORS; a++) {
        for (int b = 0; b < ACTORS; b++) {
            bool overlaps = figures_overlap(&figures[a], &figures[b]);
            if (overlaps) {
                const KeelContact *contact =
                    expect(&contacts->current, &current, &figures[a], &figures[b]);
                assert_int_equal(contact->has_begun, did_overlap[a][b]);
            } else if (did_overlap[a][b]) {
                expect(&contacts->ended, &ended, &figures[a], &figures[b]);
            }
            did_overlap[a][b] = overlaps;
        }
    }
    assert_int_equal(current, contacts->current.count);
    assert_int_equal(ended, contacts->ended.count);
}

static void contacts_agree_with_brute_force(void **state)
{
    TestRandom random = {7};
    KeelWorld world;
    keel_world_open(&world, *state);
    Figure figures[ACTORS] = {0};
    KeelComponent components[ACTORS];
    const KeelComponent *listeners[ACTORS];
    for (int i = 0; i < ACTORS; i++) {
        assert_int_equal(keel_world_add(&world, *state, (KeelVec3){0}, &figures[i].actor, NULL),
                         KEEL_OK);
        components[i] = (KeelComponent){.actor = figures[i].actor};
        listeners[ACTORS - 1 - i] = &components[i];
    }
    KeelContacts contacts = {0};
    bool did_overlap[ACTORS][ACTORS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 10; i++) {
            change(&world, &figures[test_random_between(&random, 0, ACTORS - 1)], &random);
        }
        test_memory_fail_after(round % 2);
        bool is_updated = keel_contacts_update(&contacts, &world, listeners, ACTORS);
        test_memory_fail_after(-1);
        assert_true(is_updated || keel_contacts_update(&contacts, &world, listeners, ACTORS));
        check_contacts(&contacts, figures, did_overlap);
        for (size_t i = 0; i < contacts.current.count; i++) {
            contacts.current.items[i].has_begun = true;
        }
    }
    assert_true(contacts.current.count > 0);
    keel_contacts_free(&contacts);
    keel_world_close(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {MEMORY_TEST(contacts_agree_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
