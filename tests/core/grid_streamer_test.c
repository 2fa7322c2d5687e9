#include "tests/core/support/test.h"

#include "core/grid/streamer.h"

#include <math.h>
#include <string.h>

enum { SIDE = 32, CELLS = SIDE * SIDE, FOCI = 4 };

// A square of the grid with a flag for each cell, and foci that keep away from its rim.
typedef struct Model {
    KeelStreamer *streamer;
    KeelStreamerOptions options;
    KeelCell corner;
    bool has_focus[FOCI];
    KeelVec2 foci[FOCI];
    bool is_wanted[CELLS];
    bool has_entered[CELLS];
} Model;

static KeelCell cell_at(const Model *model, int index)
{
    return (KeelCell){model->corner.x + index % SIDE, model->corner.y + index / SIDE};
}

static bool is_near_a_focus(const Model *model, KeelCell cell, double radius)
{
    for (int i = 0; i < FOCI; i++) {
        if (model->has_focus[i] &&
            keel_grid_distance_squared_to_cell(model->foci[i], cell, model->options.size) <=
                radius * radius) {
            return true;
        }
    }
    return false;
}

static void update_model(Model *model)
{
    for (int i = 0; i < CELLS; i++) {
        double radius = model->options.radius + (model->is_wanted[i] ? model->options.slack : 0);
        model->is_wanted[i] = is_near_a_focus(model, cell_at(model, i), radius);
    }
}

// Returns whether none are left, in which case the streamer has caught up with the model.
static bool take_events(Model *model, int64_t most)
{
    bool has_seen_enter = false;
    for (KeelStreamerEvent event; most > 0; most--) {
        if (!keel_streamer_next_event(model->streamer, &event)) {
            assert_memory_equal(model->has_entered, model->is_wanted, CELLS);
            return true;
        }
        assert_in_range(event.cell.x - model->corner.x, 0, SIDE - 1);
        assert_in_range(event.cell.y - model->corner.y, 0, SIDE - 1);
        int64_t index = (event.cell.y - model->corner.y) * SIDE + (event.cell.x - model->corner.x);
        assert_true(event.is_enter != model->has_entered[index]);
        assert_true(event.is_enter == model->is_wanted[index]);
        assert_true(event.is_enter || !has_seen_enter);
        model->has_entered[index] = event.is_enter;
        has_seen_enter = event.is_enter;
    }
    return false;
}

static void change_a_focus(Model *model, TestRandom *random)
{
    uint64_t id = test_random(random) % FOCI;
    if (test_random(random) % 6 == 0) {
        assert_true(keel_streamer_remove_focus(model->streamer, id) == model->has_focus[id]);
        model->has_focus[id] = false;
        return;
    }
    double x = (double)model->corner.x + 10 + (double)test_random_between(random, 0, 48) / 4;
    double y = (double)model->corner.y + 10 + test_random_fraction(random) * 12;
    KeelVec2 position = {x * model->options.size, y * model->options.size};
    test_memory_fail_after(test_random(random) % 4 ? -1 : test_random_between(random, 0, 40));
    KeelStatus status = keel_streamer_set_focus(model->streamer, id, position);
    assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
    test_memory_fail_after(-1);
    if (status == KEEL_OK) {
        model->has_focus[id] = true;
        model->foci[id] = position;
    }
}

// Foci also change while events are waiting, as they do when a callback moves one.
static void streaming_agrees_with_brute_force(void **state)
{
    static const double sizes[] = {1, 0.1, 16};
    static const int64_t corners[] = {-16, -1000000007, INT64_C(1) << 45, (INT64_C(1) << 53) - 16};
    TestRandom random = {1};
    for (int round = 0; round < 48; round++) {
        double size = sizes[round % 3];
        Model model = {.corner = {corners[round % 4], corners[round / 4 % 4]}};
        model.options.size = size;
        model.options.radius = (double)test_random_between(&random, 0, 8) / 2 * size;
        model.options.slack = (double)test_random_between(&random, 0, 4) / 2 * size;
        assert_int_equal(keel_streamer_new(*state, model.options, &model.streamer), KEEL_OK);
        for (int step = 0; step < 60; step++) {
            change_a_focus(&model, &random);
            update_model(&model);
            take_events(&model, step % 3 ? test_random_between(&random, 0, 30) : INT64_MAX);
        }
        keel_streamer_clear(model.streamer);
        memset(model.is_wanted, 0, CELLS);
        assert_true(take_events(&model, CELLS + 1));
        keel_streamer_free(model.streamer);
    }
}

static KeelStreamer *new_streamer(KeelMemory *memory, double radius, double slack)
{
    KeelStreamer *streamer = NULL;
    KeelStreamerOptions options = {10, radius, slack};
    assert_int_equal(keel_streamer_new(memory, options, &streamer), KEEL_OK);
    return streamer;
}

// Returns how many cells entered or left.
static int move_to(KeelStreamer *streamer, KeelVec2 position)
{
    assert_int_equal(keel_streamer_set_focus(streamer, 1, position), KEEL_OK);
    int count = 0;
    double farthest = 0;
    for (KeelStreamerEvent event; keel_streamer_next_event(streamer, &event); count++) {
        if (event.is_enter) {
            double distance = keel_grid_distance_squared_to_cell(position, event.cell, 10);
            assert_true(distance >= farthest);
            farthest = distance;
        }
    }
    return count;
}

static void cells_enter_nearest_first(void **state)
{
    KeelStreamer *streamer = new_streamer(*state, 55, 5);
    for (int step = 0; step < 20; step++) {
        assert_true(move_to(streamer, (KeelVec2){step * -17.3, step * 9.1}) > 0);
    }
    keel_streamer_free(streamer);
}

static void pacing_within_the_slack_costs_no_event_and_no_memory(void **state)
{
    KeelStreamer *streamer = new_streamer(*state, 22, 4);
    move_to(streamer, (KeelVec2){4.5, 5});
    move_to(streamer, (KeelVec2){5.5, 5});
    test_memory_fail_after(0);
    for (int step = 0; step < 10; step++) {
        assert_int_equal(move_to(streamer, (KeelVec2){step % 2 ? 4.5 : 5.5, 5}), 0);
    }
    keel_streamer_free(streamer);
}

static void a_long_walk_leaves_nothing_behind(void **state)
{
    KeelStreamer *streamer = new_streamer(*state, 30, 10);
    size_t early = 0;
    for (int step = 0; step < 2000; step++) {
        move_to(streamer, (KeelVec2){step * 10 + 3, 3});
        early = step == 20 ? keel_memory_used(*state) : early;
    }
    assert_int_equal(keel_memory_used(*state), early);
    keel_streamer_free(streamer);
}

static void bad_options_and_positions_change_nothing(void **state)
{
    KeelStreamer *streamer = NULL;
    static const KeelStreamerOptions invalid[] = {{0, 1, 1}, {1, -1, 2}, {1, 2, -1}, {1, 1, NAN}};
    for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++) {
        assert_int_equal(keel_streamer_new(*state, invalid[i], &streamer), KEEL_INVALID);
    }
    assert_int_equal(keel_streamer_new(*state, (KeelStreamerOptions){1, 1, 2000}, &streamer),
                     KEEL_TOO_LARGE);
    streamer = new_streamer(*state, 0, 0);
    assert_int_equal(move_to(streamer, (KeelVec2){5, 5}), 1);
    assert_int_equal(keel_streamer_set_focus(streamer, 1, (KeelVec2){NAN, 0}), KEEL_INVALID);
    assert_int_equal(keel_streamer_set_focus(streamer, 1, (KeelVec2){-0x1p63 * 10, 5}),
                     KEEL_OUT_OF_RANGE);
    assert_int_equal(move_to(streamer, (KeelVec2){5, 5}), 0);
    assert_int_equal(move_to(streamer, (KeelVec2){-0x1p62 * 10, 5}), 3);
    assert_int_equal(move_to(streamer, (KeelVec2){0x1.8p62 * 10, 5}), 4);
    keel_streamer_free(streamer);
}

static void each_allocation_may_fail(void **state)
{
    KeelStatus status = KEEL_NO_MEMORY;
    for (long allowed = 0; status != KEEL_OK; allowed++) {
        KeelStreamer *streamer = NULL;
        KeelStreamerEvent event;
        test_memory_fail_after(allowed);
        status = keel_streamer_new(*state, (KeelStreamerOptions){1, 2, 1}, &streamer);
        if (status == KEEL_OK) {
            status = keel_streamer_set_focus(streamer, 1, (KeelVec2){0});
            assert_true(keel_streamer_next_event(streamer, &event) == (status == KEEL_OK));
            assert_true(keel_streamer_remove_focus(streamer, 1) == (status == KEEL_OK));
        }
        assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
        keel_streamer_free(streamer);
        assert_int_equal(keel_memory_used(*state), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(streaming_agrees_with_brute_force),
        MEMORY_TEST(cells_enter_nearest_first),
        MEMORY_TEST(pacing_within_the_slack_costs_no_event_and_no_memory),
        MEMORY_TEST(a_long_walk_leaves_nothing_behind),
        MEMORY_TEST(bad_options_and_positions_change_nothing),
        MEMORY_TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
