#include "core/schedule/wheel.h"
#include "tests/core/support/test.h"

static int64_t frames_until(KeelClock clock, KeelTimeline timeline, double seconds)
{
    KeelTicks deadline = keel_clock_deadline(&clock, timeline, seconds);
    int64_t frames = 0;
    for (; clock.now[timeline] < deadline; frames++) {
        keel_clock_advance(&clock);
    }
    return frames;
}

static void a_second_is_as_many_frames_as_the_rate(void **state)
{
    (void)state;
    for (int rate = 1; rate <= 240; rate++) {
        KeelClock clock = keel_clock_make(rate);
        for (int frame = 0; frame < 7; frame++) {
            keel_clock_advance(&clock);
        }
        assert_int_equal(frames_until(clock, KEEL_GAME, 1), rate);
        assert_int_equal(frames_until(clock, KEEL_GAME, 3.0 / rate), 3);
        assert_int_equal(frames_until(clock, KEEL_GAME, 0), 1);
    }
}

static void a_scale_stretches_game_time_alone(void **state)
{
    (void)state;
    for (int slowness = 1; slowness <= 20; slowness++) {
        KeelClock clock = keel_clock_make(60);
        keel_clock_advance(&clock);
        keel_clock_set_pace(&clock, 1.0 / slowness, false);
        assert_int_equal(frames_until(clock, KEEL_GAME, 1), 60 * slowness);
        assert_int_equal(frames_until(clock, KEEL_UNSCALED, 1), 60);
    }
}

static void a_pause_stops_game_time(void **state)
{
    (void)state;
    KeelClock clock = keel_clock_make(50);
    keel_clock_advance(&clock);
    keel_clock_set_pace(&clock, 2, true);
    keel_clock_advance(&clock);
    assert_true(clock.step == 0);
    assert_false(keel_clock_is_moving(&clock, KEEL_GAME));
    keel_clock_set_pace(&clock, 2, false);
    keel_clock_advance(&clock);
    assert_true(keel_clock_seconds(&clock, clock.now[KEEL_GAME]) == 0.06);
}

static void a_rhythm_does_not_drift(void **state)
{
    (void)state;
    KeelClock clock = keel_clock_make(60);
    KeelRhythm rhythm = keel_rhythm_make(&clock, KEEL_GAME, 0.01);
    KeelTicks deadline = 0;
    for (int beat = 0; beat < 360000; beat++) {
        deadline = keel_rhythm_next(&rhythm, deadline);
    }
    assert_int_equal(deadline, keel_clock_ticks(&clock, 3600));
}

static void a_rhythm_gives_a_limited_number_of_beats_in_a_frame(void **state)
{
    (void)state;
    KeelClock clock = keel_clock_make(60);
    KeelRhythm rhythm = keel_rhythm_make(&clock, KEEL_GAME, 1e-300);
    KeelTicks deadline = keel_rhythm_next(&rhythm, 0);
    for (int frame = 0; frame < 3; frame++) {
        keel_clock_advance(&clock);
        int beats = 0;
        for (; deadline <= clock.now[KEEL_GAME]; beats++) {
            deadline = keel_rhythm_next(&rhythm, clock.now[KEEL_GAME]);
        }
        assert_int_equal(beats, KEEL_BEATS_PER_FRAME_LIMIT);
    }
}

static void the_longest_wait_does_not_overflow(void **state)
{
    (void)state;
    KeelClock clock = keel_clock_make(KEEL_RATE_LIMIT);
    keel_clock_advance(&clock);
    KeelRhythm rhythm = keel_rhythm_make(&clock, KEEL_GAME, 1e308);
    assert_true(keel_clock_deadline(&clock, KEEL_GAME, 1e308) >= KEEL_TICKS_NEVER);
    assert_true(keel_rhythm_next(&rhythm, clock.now[KEEL_GAME]) >= KEEL_TICKS_NEVER);
}

enum { TIMERS = 200 };

// The model is a list that is searched from end to end.
typedef struct Model {
    KeelWheel wheel;
    KeelTimer timers[TIMERS];
    KeelTicks deadlines[TIMERS];
    uint64_t set_as[TIMERS]; // 0 while not set
    uint64_t sets;
    KeelTicks now;
} Model;

static KeelTimer *earliest(Model *model)
{
    int best = -1;
    for (int i = 0; i < TIMERS; i++) {
        if (model->set_as[i] == 0 || model->deadlines[i] > model->now) {
            continue;
        }
        if (best < 0 || model->deadlines[i] < model->deadlines[best] ||
            (model->deadlines[i] == model->deadlines[best] &&
             model->set_as[i] < model->set_as[best])) {
            best = i;
        }
    }
    return best < 0 ? NULL : &model->timers[best];
}

static void cancel(Model *model, ptrdiff_t index)
{
    keel_wheel_cancel(&model->wheel, &model->timers[index]);
    model->set_as[index] = 0;
}

// Spans from a part of a frame to several turns of the wheel, with many equal ones.
static KeelTicks random_span(TestRandom *random)
{
    static const int64_t longest[] = {2, 20, 10000};
    int64_t quarters = test_random_between(random, 1, longest[test_random_between(random, 0, 2)]);
    return quarters * (KEEL_TICKS_PER_FRAME / 4);
}

static void change_one(KeelMemory *memory, Model *model, TestRandom *random)
{
    int64_t index = test_random_between(random, 0, TIMERS - 1);
    KeelTicks deadline = model->now + random_span(random);
    cancel(model, index);
    if (test_random_between(random, 0, 3) > 0 &&
        keel_wheel_set(memory, &model->wheel, &model->timers[index], deadline)) {
        model->deadlines[index] = deadline;
        model->set_as[index] = ++model->sets;
    }
}

static void play(KeelMemory *memory, uint64_t seed, int rounds)
{
    TestRandom random = {seed};
    Model model = {0};
    for (int round = 0; round < rounds; round++) {
        for (int64_t changes = test_random_between(&random, 0, 30); changes > 0; changes--) {
            change_one(memory, &model, &random);
        }
        model.now += random_span(&random);
        while (model.wheel.now < model.now) {
            keel_wheel_advance(memory, &model.wheel, model.now);
        }
        for (KeelTimer *timer = earliest(&model); timer; timer = earliest(&model)) {
            assert_ptr_equal(keel_wheel_next(&model.wheel), timer);
            assert_int_equal(keel_wheel_deadline(&model.wheel, timer),
                             model.deadlines[timer - model.timers]);
            cancel(&model, timer - model.timers);
            change_one(memory, &model, &random);
        }
        assert_null(keel_wheel_next(&model.wheel));
    }
    keel_wheel_free(&model.wheel);
}

static void the_wheel_agrees_with_a_plain_list(void **state)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        play(*state, seed, 200);
    }
}

static void the_wheel_survives_each_failed_allocation(void **state)
{
    long count = 0;
    do {
        test_memory_fail_after(count++);
        play(*state, 1, 8);
    } while (test_memory_has_failed());
    assert_true(count > 10);
}

static void a_deadline_that_has_passed_comes_after_those_that_are_due(void **state)
{
    KeelWheel wheel = {0};
    KeelTimer timers[3] = {0};
    assert_true(keel_wheel_set(*state, &wheel, &timers[0], 50));
    keel_wheel_advance(*state, &wheel, 100);
    assert_true(keel_wheel_set(*state, &wheel, &timers[2], 20));
    assert_true(keel_wheel_set(*state, &wheel, &timers[1], 10));
    for (int i = 0; i < 3; i++) {
        assert_ptr_equal(keel_wheel_next(&wheel), &timers[i]);
        keel_wheel_cancel(&wheel, &timers[i]);
    }
    assert_null(keel_wheel_next(&wheel));
    assert_int_equal(wheel.count, 0);
    keel_wheel_free(&wheel);
}

// The last is set into the bucket that the others have just left, at the first one's index.
static void a_due_timer_is_told_apart_from_one_a_turn_later(void **state)
{
    const KeelTicks later = (KeelTicks)1025 * KEEL_TICKS_PER_FRAME;
    KeelWheel wheel = {0};
    KeelTimer timers[4] = {0};
    for (int i = 0; i < 3; i++) {
        assert_true(keel_wheel_set(*state, &wheel, &timers[i], KEEL_TICKS_PER_FRAME));
    }
    keel_wheel_advance(*state, &wheel, KEEL_TICKS_PER_FRAME);
    assert_true(keel_wheel_set(*state, &wheel, &timers[3], later));
    assert_int_equal(keel_wheel_deadline(&wheel, &timers[0]), KEEL_TICKS_PER_FRAME);
    keel_wheel_cancel(&wheel, &timers[0]);
    keel_wheel_cancel(&wheel, &timers[2]);
    assert_ptr_equal(keel_wheel_next(&wheel), &timers[1]);
    keel_wheel_cancel(&wheel, &timers[1]);
    assert_null(keel_wheel_next(&wheel));
    keel_wheel_advance(*state, &wheel, later);
    assert_ptr_equal(keel_wheel_next(&wheel), &timers[3]);
    keel_wheel_free(&wheel);
}

static void cancelled_timers_take_no_room(void **state)
{
    KeelWheel wheel = {0};
    KeelTimer timer = {0};
    size_t used = 0;
    for (int i = 0; i < 100000; i++) {
        assert_true(keel_wheel_set(*state, &wheel, &timer, KEEL_TICKS_PER_FRAME));
        keel_wheel_cancel(&wheel, &timer);
        used = i == 10 ? keel_memory_used(*state) : used;
    }
    assert_int_equal(keel_memory_used(*state), used);
    keel_wheel_free(&wheel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_is_as_many_frames_as_the_rate),
        cmocka_unit_test(a_scale_stretches_game_time_alone),
        cmocka_unit_test(a_pause_stops_game_time),
        cmocka_unit_test(a_rhythm_does_not_drift),
        cmocka_unit_test(a_rhythm_gives_a_limited_number_of_beats_in_a_frame),
        cmocka_unit_test(the_longest_wait_does_not_overflow),
        MEMORY_TEST(the_wheel_agrees_with_a_plain_list),
        MEMORY_TEST(the_wheel_survives_each_failed_allocation),
        MEMORY_TEST(a_deadline_that_has_passed_comes_after_those_that_are_due),
        MEMORY_TEST(a_due_timer_is_told_apart_from_one_a_turn_later),
        MEMORY_TEST(cancelled_timers_take_no_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
