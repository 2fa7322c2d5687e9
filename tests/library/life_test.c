// From keel_create to keel_destroy: options, the order of calls, logs and errors.
#include "tests/library/engine.h"

#include <math.h>
#include <unistd.h>

static void the_library_has_the_version_of_the_header(void **state)
{
    (void)state;
    Transcript version = {""};
    note(&version, "%d.%d.%d", KEEL_VERSION_MAJOR, KEEL_VERSION_MINOR, KEEL_VERSION_PATCH);
    assert_reads(version, keel_library_version());
}

static void no_options_are_needed(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_create(NULL, &engine->runtime));
    KeelRuntime *runtime = engine_play(engine, "print 'to nobody' keel.log.error 'likewise'");
    assert_null(keel_context(runtime));
    assert_null(keel_console_socket(runtime));
    assert_true(fabs(keel_game_time(runtime) - 1.0 / 60) < 1e-9);
}

static void a_game_loads_starts_ticks_and_ends(void **state)
{
    Engine *engine = *state;
    engine->options.rate = 4;
    KeelRuntime *runtime = engine_load(engine, "print 'load'\n"
                                               "keel.app.on_start(function() print 'start' end)\n"
                                               "keel.app.on_tick(function(dt) print(dt) end)\n"
                                               "keel.app.on_quit(function() print 'quit' end)");
    assert_ptr_equal(keel_context(runtime), engine);
    assert_reads(engine->printed, "load\n");
    assert_succeeds(keel_step(runtime));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "start\n0.25\n0.25\n");
    assert_true(keel_game_time(runtime) == 0.5);
    assert_false(keel_is_quitting(runtime));

    int status = -1;
    assert_succeeds(keel_end(runtime, &status));
    assert_succeeds(keel_end(runtime, NULL));
    assert_int_equal(status, 0);
    assert_true(keel_is_quitting(runtime));
    assert_reads(engine->printed, "quit\n");
    assert_reads(engine->logged, "");
}

static void destroying_ends_the_game(void **state)
{
    Engine *engine = *state;
    engine_play(engine, "keel.app.on_quit(function() print 'quit' end)");
    assert_succeeds(keel_destroy(engine->runtime));
    engine->runtime = NULL;
    assert_reads(engine->printed, "quit\n");
}

static void a_game_is_busy_while_something_waits(void **state)
{
    Engine *engine = *state;
    engine->options.rate = 1;
    assert_false(keel_is_busy(engine_create(engine)));
    KeelRuntime *runtime = engine_load(engine, "keel.task.delay(2, print, 'late')");
    int frames = 0;
    for (; keel_is_busy(runtime) && frames < 10; frames++) {
        assert_succeeds(keel_step(runtime));
    }
    assert_int_equal(frames, 2);
    assert_reads(engine->printed, "late\n");
}

static void quitting_is_only_a_wish(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime =
        engine_play(engine, "keel.app.on_tick(function() print 'tick' os.exit(7) print 'no' end)");
    assert_true(keel_is_quitting(runtime));
    assert_false(keel_is_busy(runtime));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "tick\n");
    int status = 0;
    assert_succeeds(keel_end(runtime, &status));
    assert_int_equal(status, 7);
}

static void a_game_may_exit_while_it_loads(void **state)
{
    KeelRuntime *runtime = engine_load(*state, "os.exit(3)");
    assert_true(keel_is_quitting(runtime));
    int status = 0;
    assert_succeeds(keel_end(runtime, &status));
    assert_int_equal(status, 3);
}

static void the_log_has_severity_package_and_text(void **state)
{
    Engine *engine = *state;
    engine_load(engine, "local log = keel.log\n"
                        "log.debug 'a' log.info 'b' log.warn 'c\\27' log.error 'd\\ne'");
    assert_reads(engine->logged,
                 "debug game a\ninfo game b\nwarning game c\033\nerror game d\ne\n");
}

static void an_error_in_a_frame_is_logged_and_sets_the_status(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(engine, "keel.app.on_tick(function() error 'oops' end)");
    assert_contains(engine->logged.text, "error game game:init.lua:1: oops");
    assert_false(keel_is_quitting(runtime));
    int status = 0;
    assert_succeeds(keel_end(runtime, &status));
    assert_int_equal(status, 1);
}

static void a_game_that_does_not_load_says_why(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_create(engine);
    const char *game = engine_write_package(engine, "game", "\nerror 'broken'");
    assert_fails(keel_load(runtime, game), KEEL_ERROR_SCRIPT, "init.lua:2: broken");
    assert_fails(keel_step(runtime), KEEL_ERROR_REFUSED, "no game is loaded");
    assert_fails(keel_load(runtime, game), KEEL_ERROR_REFUSED, "one game");
}

static void a_missing_game_says_so(void **state)
{
    Engine *engine = *state;
    assert_fails(keel_load(engine_create(engine), engine_path(engine, "nowhere")),
                 KEEL_ERROR_SCRIPT, "no such");
}

static void a_lone_script_starts_with_the_first_frame(void **state)
{
    Engine *engine = *state;
    engine_write(engine, "lone.lua", "print 'begun'");
    assert_succeeds(keel_load(engine_create(engine), engine_path(engine, "lone.lua")));
    assert_reads(engine->printed, "");
    assert_succeeds(keel_step(engine->runtime));
    assert_reads(engine->printed, "begun\n");
}

static void options_are_copied_and_reach_the_game(void **state)
{
    Engine *engine = *state;
    char word[] = "north";
    engine->options.arguments = (const char *[]){word, "", NULL};
    engine->options.settings = (const char *[]){"game:Video.scale=3", NULL};
    engine_create(engine);
    word[0] = 'w';
    memset(&engine->platform, 0, sizeof engine->platform);
    engine_play(engine,
                "local video = keel.settings.define { name = 'Video', fields = {{'scale', 1}} }\n"
                "print(#keel.app.args, keel.app.args[1], video.scale == 3)");
    assert_reads(engine->printed, "2\tnorth\ttrue\n");
}

static Transcript roll_with_seed(Engine *engine, int64_t seed)
{
    engine->options.has_seed = true;
    engine->options.seed = seed;
    engine->printed = (Transcript){""};
    assert_succeeds(keel_destroy(engine_load(engine, "print(math.random(0))")));
    engine->runtime = NULL;
    return engine->printed;
}

static void a_seed_repeats_the_dice(void **state)
{
    Transcript first = roll_with_seed(*state, 0);
    Transcript again = roll_with_seed(*state, 0);
    Transcript other = roll_with_seed(*state, 1);
    assert_string_equal(first.text, again.text);
    assert_string_not_equal(first.text, other.text);
}

// The endless loop calls os.time, in which the thread sanitizer delivers the signals that it holds.
static void mods_that_fail_or_pass_a_limit_spare_the_rest(void **state)
{
    Engine *engine = *state;
    engine->options.cpu_limit = 0.02;
    engine->options.memory_limit = 4 << 20;
    engine->options.mods = (const char *[]){
        engine_write_package(engine, "broken", "error 'oops'"),
        engine_write_package(engine, "endless",
                             "keel.app.on_tick(function() repeat until os.time() < 0 end)"),
        engine_write_package(engine, "greedy", "kept = ('x'):rep(16 << 20)"),
        engine_write_package(engine, "sound", "keel.app.on_tick(function() print 'sound' end)"),
        NULL,
    };
    engine_create(engine);
    engine_play(engine, "");
    assert_contains(engine->logged.text, "broken:init.lua:1: oops");
    assert_contains(engine->logged.text, "0.02 s of CPU time");
    assert_contains(engine->logged.text, "4 MiB");
    assert_reads(engine->printed, "sound\n");
}

static void saves_go_to_the_user_folder(void **state)
{
    Engine *engine = *state;
    engine->options.stores_nothing = false;
    engine->options.user_folder = engine_path(engine, "user");
    KeelRuntime *runtime = engine_play(
        engine, "keel.app.on_start(function() print(keel.save.write('quick'):wait()) end)");
    assert_succeeds(keel_finish_work(runtime));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "true\n");
    assert_int_equal(access(engine_path(engine, "user/saves"), F_OK), 0);
}

static void nothing_is_stored_if_the_engine_says_so(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(
        engine, "keel.app.on_start(function() print(keel.save.write('quick'):wait()) end)");
    assert_succeeds(keel_finish_work(runtime));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed,
                 "nil\tcannot save: this run has no user folder to keep saves in\n");
}

static void no_screenshot_is_stored_if_the_engine_says_so(void **state)
{
    Engine *engine = *state;
    engine_play(engine, "keel.app.on_start(function() print(keel.draw.screenshot 'a') end)");
    assert_reads(engine->printed, "nil\tthis run has no user folder to keep screenshots in\n");
}

static void a_reload_takes_up_changes_and_keeps_what_works(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(engine, "keel.app.on_tick(function() print 'old' end)");
    engine_write(engine, "game/init.lua", "keel.app.on_tick(function() print 'newer' end)");
    assert_succeeds(keel_reload(runtime));
    assert_succeeds(keel_step(runtime));
    engine_write(engine, "game/init.lua", "keel.app.on_tick(");
    assert_fails(keel_reload(runtime), KEEL_ERROR_SCRIPT, "did not reload");
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "old\nnewer\nnewer\n");
}

static void idle_time_collects_garbage(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime =
        engine_play(engine, "kept = {}\n"
                            "for i = 1, 40000 do kept[i] = { i } end\n"
                            "keel.app.on_tick(function() for i = 1, 2000 do kept[i] = {} end end)");
    bool has_freed = false;
    for (int frame = 0; frame < 200 && !has_freed; frame++) {
        assert_succeeds(keel_step(runtime));
        long before = engine->live_bytes;
        assert_succeeds(keel_use_idle_time(runtime, 10));
        has_freed = engine->live_bytes < before;
    }
    assert_true(has_freed);
    assert_succeeds(keel_use_idle_time(runtime, NAN));
}

static void calls_out_of_order_are_refused(void **state)
{
    Engine *engine = *state;
    KeelResult (*const calls[])(KeelRuntime *) = {keel_step, keel_finish_work, keel_reload,
                                                  keel_draw, keel_triangulate, NULL};
    for (size_t i = 0; calls[i]; i++) {
        assert_fails(calls[i](NULL), KEEL_ERROR_INVALID, "'runtime' must not be NULL");
        assert_fails(calls[i](engine_create(engine)), KEEL_ERROR_REFUSED, "call keel_load first");
    }
    assert_fails(keel_load(engine->runtime, NULL), KEEL_ERROR_INVALID, "'path'");
    assert_succeeds(keel_end(engine_play(engine, ""), NULL));
    for (size_t i = 0; calls[i]; i++) {
        assert_fails(calls[i](engine->runtime), KEEL_ERROR_REFUSED, "the game has ended");
    }
}

static void no_call_crashes_without_a_runtime(void **state)
{
    (void)state;
    KeelId id = 1;
    KeelPose pose = {0};
    size_t count;
    const char *name;
    const KeelGlyphImage *glyph;
    const KeelResult results[] = {
        keel_create(NULL, NULL),
        keel_load(NULL, "game"),
        keel_use_idle_time(NULL, 1),
        keel_end(NULL, NULL),
        keel_feed_key(NULL, "a", true),
        keel_feed_button(NULL, "left", true, 0, 0),
        keel_feed_motion(NULL, 0, 0),
        keel_feed_text(NULL, "a"),
        keel_feed_focus_lost(NULL),
        keel_set_view(NULL, 1, 1, 1),
        keel_get_glyph_image(NULL, 0, 'a', 9, &glyph),
        keel_add_hold(NULL, "reason", 0, &id),
        keel_set_hold_progress(NULL, 1, 0),
        keel_set_hold_text(NULL, 1, ""),
        keel_release_hold(NULL, 1),
        keel_send(NULL, "A", NULL),
        keel_listen(NULL, "A", false, NULL, NULL, NULL),
        keel_release_listener(NULL, 1),
        keel_find_actor(NULL, "a", &id),
        keel_list_actors(NULL, NULL, NULL, 0, &count),
        keel_get_actor_name(NULL, 1, &name),
        keel_get_actor_pose(NULL, 1, &pose),
        keel_set_actor_pose(NULL, 1, &pose),
        keel_set_actor_position(NULL, 1, 0, 0, 0),
        keel_add_module(NULL, "a", NULL, false),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
        assert_int_equal(results[i], KEEL_ERROR_INVALID);
    }
    assert_null(keel_get_item(NULL, 0));
    assert_null(keel_get_batch(NULL, 0));
    assert_null(keel_context(NULL));
    assert_null(keel_console_socket(NULL));
    assert_true(keel_is_quitting(NULL));
    assert_false(keel_is_busy(NULL));
    assert_true(keel_game_time(NULL) == 0);
    assert_succeeds(keel_destroy(NULL));
}

static void bad_options_are_named(void **state)
{
    (void)state;
    const struct {
        KeelOptions options;
        const char *words;
    } cases[] = {
        {{.rate = -1}, "'rate'"},
        {{.rate = NAN}, "'rate'"},
        {{.rate = 1001}, "'rate'"},
        {{.cpu_limit = -1}, "'cpu_limit'"},
        {{.cpu_limit = INFINITY}, "'cpu_limit'"},
        {{.stores_nothing = true, .user_folder = "user"}, "not both"},
        {{.user_folder = ""}, "'user_folder'"},
        {{.console_path = "socket"}, "'serves_console'"},
        {{.settings = (const char *[]){"scale=3", NULL}}, "scale=3"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        KeelRuntime *runtime = (KeelRuntime *)&i;
        assert_fails(keel_create(&cases[i].options, &runtime), KEEL_ERROR_INVALID, cases[i].words);
        assert_null(runtime);
    }
}

static void structs_of_older_and_newer_headers_are_read(void **state)
{
    Engine *engine = *state;
    struct {
        KeelOptions options;
        int64_t added;
    } newer = {engine->options, 1};
    size_t table_size = sizeof engine->platform;
    assert_fails(keel_create_sized(&newer.options, sizeof newer, table_size, &engine->runtime),
                 KEEL_ERROR_REFUSED, "a newer libkeel");
    newer.added = 0;
    assert_succeeds(keel_create_sized(&newer.options, sizeof newer, table_size, &engine->runtime));
    assert_succeeds(keel_destroy(engine->runtime));

    newer.options.arguments = (const char *[]){"unseen", NULL};
    assert_succeeds(keel_create_sized(&newer.options, offsetof(KeelOptions, arguments),
                                      offsetof(KeelPlatformTable, print), &engine->runtime));
    engine_load(engine, "print 'unseen' keel.log.info(#keel.app.args)");
    assert_reads(engine->printed, "");
    assert_reads(engine->logged, "info game 0\n");
}

static void two_runtimes_share_nothing(void **state)
{
    Engine *first = *state;
    void *other;
    assert_int_equal(engine_open(&other), 0);
    Engine *second = other;
    const char *source = "keel.world.spawn { name = 'hero' }\n"
                         "keel.messages.listen('Count', function() n = (n or 0) + 1 print(n) end)";
    engine_play(first, source);
    engine_play(second, source);
    assert_succeeds(keel_send(first->runtime, "Count", NULL));
    assert_succeeds(keel_send(second->runtime, "Count", NULL));
    assert_reads(second->printed, "1\n");

    size_t actors;
    KeelId hold;
    assert_succeeds(keel_list_actors(second->runtime, NULL, NULL, 0, &actors));
    assert_int_equal(actors, 1);
    assert_succeeds(keel_add_hold(first->runtime, "first", 0, &hold));
    assert_int_equal(keel_release_hold(second->runtime, hold), KEEL_ERROR_NOT_FOUND);

    assert_int_equal(engine_close(&other), 0);
    assert_succeeds(keel_send(first->runtime, "Count", NULL));
    assert_reads(first->printed, "1\n2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(the_library_has_the_version_of_the_header),
        ENGINE_TEST(no_options_are_needed),
        ENGINE_TEST(a_game_loads_starts_ticks_and_ends),
        ENGINE_TEST(destroying_ends_the_game),
        ENGINE_TEST(a_game_is_busy_while_something_waits),
        ENGINE_TEST(quitting_is_only_a_wish),
        ENGINE_TEST(a_game_may_exit_while_it_loads),
        ENGINE_TEST(the_log_has_severity_package_and_text),
        ENGINE_TEST(an_error_in_a_frame_is_logged_and_sets_the_status),
        ENGINE_TEST(a_game_that_does_not_load_says_why),
        ENGINE_TEST(a_missing_game_says_so),
        ENGINE_TEST(a_lone_script_starts_with_the_first_frame),
        ENGINE_TEST(options_are_copied_and_reach_the_game),
        ENGINE_TEST(a_seed_repeats_the_dice),
        ENGINE_TEST(mods_that_fail_or_pass_a_limit_spare_the_rest),
        ENGINE_TEST(saves_go_to_the_user_folder),
        ENGINE_TEST(nothing_is_stored_if_the_engine_says_so),
        ENGINE_TEST(no_screenshot_is_stored_if_the_engine_says_so),
        ENGINE_TEST(a_reload_takes_up_changes_and_keeps_what_works),
        ENGINE_TEST(idle_time_collects_garbage),
        ENGINE_TEST(calls_out_of_order_are_refused),
        ENGINE_TEST(no_call_crashes_without_a_runtime),
        ENGINE_TEST(bad_options_are_named),
        ENGINE_TEST(structs_of_older_and_newer_headers_are_read),
        ENGINE_TEST(two_runtimes_share_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
