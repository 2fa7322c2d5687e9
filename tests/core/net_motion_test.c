#include "core/net/interpolation.h"
#include "core/net/server_time.h"
#include "core/net/steering.h"
#include "core/world/hierarchy.h"

#include "tests/core/support/test.h"

static KeelMotion at(double x)
{
    return (KeelMotion){.transform = {.position = {x, 0, 0}, .scale = {1, 1, 1}}};
}

static double random_number(TestRandom *random)
{
    const double sizes[] = {0, 1e-300, 1, 1e4, 1e12, KEEL_COORDINATE_LIMIT};
    double size = sizes[test_random_between(random, 0, KEEL_COUNT(sizes) - 1)];
    double number = (test_random_fraction(random) * 2 - 1) * size;
    return test_random(random) % 2 ? number : trunc(number);
}

static KeelVec3 random_vector(TestRandom *random)
{
    double x = random_number(random);
    double y = random_number(random);
    return (KeelVec3){x, y, random_number(random)};
}

static void motion_is_read_back_exactly(void **state)
{
    TestRandom random = {1};
    for (int i = 0; i < 2000; i++) {
        KeelMotion motion = {.is_relative = i % 2, .velocity = random_vector(&random)};
        motion.transform.position = random_vector(&random);
        motion.transform.rotation = random_vector(&random);
        motion.transform.scale = random_vector(&random);
        KeelBuffer out = {.memory = *state};
        keel_write_motion(&out, &motion);
        KeelReader reader = {.bytes = out.bytes, .size = out.size};
        KeelMotion read = keel_read_motion(&reader);
        assert_int_equal(keel_reader_finish(&reader, NULL), KEEL_OK);
        assert_int_equal(keel_motion_differences(&motion, &read), 0);

        reader = (KeelReader){.bytes = out.bytes, .size = out.size - 1};
        (void)keel_read_motion(&reader);
        assert_true(reader.failed);
        keel_buffer_free(&out);

        double rounded = keel_motion_round(motion).velocity.x;
        assert_true(fabs(rounded - motion.velocity.x) <= 1.0 / 2048);
    }
}

static void rounded_motion_is_short(void **state)
{
    KeelMotion motion = at(123.456789);
    motion.transform.position.y = -987.654321;
    motion = keel_motion_round(motion);
    KeelBuffer out = {.memory = *state};
    keel_write_motion(&out, &motion);
    assert_int_equal(out.size, 7);
    keel_buffer_free(&out);
}

typedef struct Flight {
    int64_t arrival;
    KeelMotionSample sample;
} Flight;

// An actor walks, rests and leaps. Samples are lost, late and out of order.
static void play_over_a_bad_link(KeelMemory *memory, uint64_t seed)
{
    enum { MOVING = 300, FRAMES = 400 };
    TestRandom random = {seed};
    KeelWorld world;
    keel_world_open(&world, memory);
    KeelActor *actor = NULL;
    assert_int_equal(keel_world_add(&world, memory, (KeelVec3){0}, &actor, NULL), KEEL_OK);
    KeelMotionWatch watch = {0};
    KeelMotionSent sent = {.is_exact = true};
    KeelPlayhead playhead = {.rate = 60};
    KeelTrack track = {0};
    KeelMotion shown = at(0);
    keel_track_reset(&track, &(KeelMotionSample){.motion = shown, .is_exact = true});
    static Flight flights[FRAMES];
    size_t count = 0;
    int64_t last_reliable = 0;
    double x = 0;
    bool is_walking = true;
    bool has_more = true;
    for (int64_t frame = 1; frame < FRAMES; frame++) {
        is_walking ^= test_random(&random) % 20 == 0;
        x += frame > MOVING ? 0 : test_random(&random) % 50 == 0 ? 100.1 : is_walking * 0.1;
        keel_actor_set_position(&world, actor, (KeelVec3){x, 0, 0});
        keel_motion_watch(&watch, &world, actor, frame, true);
        Flight flight = {.arrival = frame + test_random_between(&random, 9, 15)};
        KeelMotionPace pace = {.frame = frame, .interval = 2, .patience = 6};
        if (keel_motion_next(&watch, &sent, pace, &flight.sample)) {
            bool is_lost = test_random_fraction(&random) < 0.3;
            if (flight.sample.is_exact) {
                flight.arrival += is_lost ? 20 : 0;
                last_reliable = flight.arrival > last_reliable ? flight.arrival : last_reliable;
                flight.arrival = last_reliable;
            }
            flights[count] = flight;
            count += flight.sample.is_exact || !is_lost;
        }
        for (size_t i = 0; i < count; i++) {
            if (flights[i].arrival == frame) {
                keel_playhead_hear(&playhead, flights[i].sample.frame);
                (void)keel_track_add(&track, memory, &flights[i].sample);
            }
        }
        keel_playhead_advance(&playhead, 1.0 / 60);
        double before = shown.transform.position.x;
        has_more = keel_track_show(&track, playhead.shown, 1.0 / 60, &shown);
        assert_true(shown.transform.position.x >= before - 0.001);
        assert_true(shown.transform.position.x <= x + 0.001);
    }
    assert_false(has_more);
    assert_true(shown.transform.position.x == x);
    keel_track_free(&track);
    keel_world_close(&world);
}

static void a_track_only_goes_forward_and_ends_exactly(void **state)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        play_over_a_bad_link(*state, seed);
    }
}

static void a_track_turns_the_short_way_and_does_not_glide_through_a_leap(void **state)
{
    KeelTrack track = {0};
    KeelMotionSample first = {.frame = 10, .motion = at(0), .is_exact = true};
    KeelMotionSample second = {.frame = 14, .motion = at(8), .run = 4};
    KeelMotionSample leap = {.frame = 18, .motion = at(500), .run = 1};
    first.motion.transform.rotation.x = 3;
    second.motion.transform.rotation.x = -3;
    keel_track_reset(&track, &first);
    test_memory_fail_after(0);
    assert_int_equal(keel_track_add(&track, *state, &leap), KEEL_NO_MEMORY);
    assert_int_equal(keel_track_add(&track, *state, &leap), KEEL_OK);
    assert_int_equal(keel_track_add(&track, *state, &second), KEEL_OK);
    KeelMotion shown;
    assert_true(keel_track_show(&track, 12, 0, &shown));
    assert_true(shown.transform.position.x == 4);
    assert_true(fabs(shown.transform.rotation.x - 3.14159265) < 1e-6);
    assert_true(keel_track_show(&track, 17.5, 0, &shown));
    assert_true(shown.transform.position.x == 8);
    assert_int_equal(keel_track_add(&track, *state, &second), KEEL_REFUSED);
    keel_track_free(&track);
}

static void a_velocity_bridges_late_samples_for_a_while(void **state)
{
    KeelTrack track = {0};
    KeelMotionSample sample = {.motion = at(0), .run = 9};
    sample.motion.velocity.x = 64;
    keel_track_reset(&track, &sample);
    KeelMotion shown;
    for (int frame = 1; frame <= 60; frame++) {
        if (frame % 5 == 0 && frame <= 30) {
            sample.frame = frame - 3;
            sample.motion.transform.position.x = frame - 3;
            assert_int_equal(keel_track_add(&track, *state, &sample), KEEL_OK);
        }
        assert_true(keel_track_show(&track, frame, 1.0 / 64, &shown));
        assert_true(shown.transform.position.x == fmin(frame, 27 + 16));
    }
    keel_track_free(&track);
}

static void server_time_snaps_or_follows_and_never_runs_backwards(void **state)
{
    (void)state;
    KeelServerTime time = {0};
    double own = 0;
    keel_server_time_hear(&time, 0.25, own);
    keel_server_time_advance(&time, KEEL_DEFAULT_SMOOTHING, own, 0.1);
    assert_true(time.now == 0.25);

    keel_server_time_hear(&time, 0.5, own);
    keel_server_time_advance(&time, KEEL_DEFAULT_SMOOTHING, own, 0.25);
    assert_true(time.now == 0.375);

    keel_server_time_hear(&time, 0, own);
    for (int frame = 0; frame < 2000; frame++) {
        double before = time.now;
        own += frame < 100 ? 0 : 0.001; // paused, and then in slow motion
        keel_server_time_advance(&time, KEEL_DEFAULT_SMOOTHING, own, 1.0 / 60);
        assert_true(time.now >= before);
    }
    assert_true(fabs(time.now - own) < 1e-9);

    keel_server_time_hear(&time, own - 1, own);
    keel_server_time_advance(&time, KEEL_DEFAULT_SMOOTHING, own, 1.0 / 60);
    assert_true(fabs(time.now - (own - 1)) < 1e-9);
}

static void no_reports_take_an_actor_beyond_its_speed(void **state)
{
    (void)state;
    TestRandom random = {7};
    KeelSteering steering;
    KeelMotion start = at(0);
    keel_steering_begin(&steering, &start);
    KeelSteeringReport report = {0};
    double way = 0;
    for (int frame = 1; frame <= 600; frame++) {
        keel_steering_corrected(&steering, ++report.correction);
        keel_steering_pass_time(&steering, 1.0 / 60);
        for (int64_t left = test_random_between(&random, 0, 5); left > 0; left--) {
            report.sample.frame++;
            report.sample.motion = at(random_number(&random));
            report.sample.motion.velocity = random_vector(&random);
            double before = steering.motion.transform.position.x;
            keel_steering_report(&steering, &report, 10);
            way += fabs(steering.motion.transform.position.x - before);
            assert_true(fabs(steering.motion.velocity.y) <= 10.2);
        }
        assert_true(way <= 10 * (0.5 + 1.02 * frame / 60) + 1e-6);
    }
    assert_true(way > 90);
}

static void a_report_from_before_a_correction_leaves_that_part_alone(void **state)
{
    (void)state;
    KeelSteering steering;
    KeelMotion motion = at(0);
    keel_steering_begin(&steering, &motion);
    keel_steering_corrected(&steering, 1);
    motion = at(50);
    keel_steering_observe(&steering, &motion);
    assert_int_equal(steering.to_correct, 1 << KEEL_MOTION_POSITION);
    keel_steering_corrected(&steering, 2);
    KeelSteeringReport report = {.sample = {.frame = 1, .motion = at(1)}, .correction = 1};
    report.sample.motion.transform.rotation.x = 2;
    keel_steering_report(&steering, &report, INFINITY);
    assert_true(steering.motion.transform.position.x == 50);
    assert_true(steering.motion.transform.rotation.x == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(motion_is_read_back_exactly),
        MEMORY_TEST(rounded_motion_is_short),
        MEMORY_TEST(a_track_only_goes_forward_and_ends_exactly),
        MEMORY_TEST(a_track_turns_the_short_way_and_does_not_glide_through_a_leap),
        MEMORY_TEST(a_velocity_bridges_late_samples_for_a_while),
        cmocka_unit_test(server_time_snaps_or_follows_and_never_runs_backwards),
        cmocka_unit_test(no_reports_take_an_actor_beyond_its_speed),
        cmocka_unit_test(a_report_from_before_a_correction_leaves_that_part_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
