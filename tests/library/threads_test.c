// Holds from any thread, the engine's workers, runtimes side by side, and the console's thread.
#include "tests/library/engine.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { THREADS = 4, HOLDS_PER_THREAD = 100 };

static const char HOLD_PRINTER[] =
    "keel.loading.on_changed(function(e) print(e.change, e.reason, e.text, e.progress) end)";

static void on_another_thread(void *(*run)(void *), void *context)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run, context), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

static void a_hold_of_the_own_thread_changes_at_once(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_load(engine, HOLD_PRINTER);
    KeelId hold;
    assert_succeeds(keel_add_hold(runtime, "map", 0, &hold));
    assert_reads(engine->printed, "added\tmap\tnil\tnil\n");
    assert_succeeds(keel_set_hold_text(runtime, hold, "Hills"));
    assert_succeeds(keel_set_hold_progress(runtime, hold, INFINITY));
    assert_reads(engine->printed, "text\tmap\tHills\tnil\nprogress\tmap\tHills\t1.0\n");
    assert_succeeds(keel_set_hold_text(runtime, hold, NULL));
    assert_succeeds(keel_set_hold_progress(runtime, hold, -1));
    assert_reads(engine->printed, "text\tmap\tnil\t1.0\nprogress\tmap\tnil\tnil\n");
    assert_succeeds(keel_release_hold(runtime, hold));
    assert_reads(engine->printed, "removed\tmap\tnil\tnil\n");
}

static void scripts_wait_for_a_hold_from_before_the_load(void **state)
{
    Engine *engine = *state;
    KeelId hold;
    assert_succeeds(keel_add_hold(engine_create(engine), "map", 7, &hold));
    KeelRuntime *runtime = engine_play(engine, "print(keel.loading.holds()[1].priority)\n"
                                               "keel.app.on_start(function()\n"
                                               "  keel.loading.wait() print 'ready'\n"
                                               "end)");
    assert_reads(engine->printed, "7\n");
    assert_succeeds(keel_release_hold(runtime, hold));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "ready\n");
}

static void bad_holds_are_refused(void **state)
{
    KeelRuntime *runtime = engine_create(*state);
    KeelId hold;
    assert_fails(keel_add_hold(runtime, "", 0, &hold), KEEL_ERROR_INVALID, "a reason");
    assert_fails(keel_add_hold(runtime, NULL, 0, &hold), KEEL_ERROR_INVALID, "a reason");
    assert_fails(keel_add_hold(runtime, "map", 0, NULL), KEEL_ERROR_INVALID, "'hold'");
    assert_succeeds(keel_add_hold(runtime, "map", 0, &hold));
    assert_fails(keel_set_hold_progress(runtime, hold, NAN), KEEL_ERROR_INVALID, "not a number");
    assert_succeeds(keel_release_hold(runtime, hold));
    assert_fails(keel_release_hold(runtime, hold), KEEL_ERROR_NOT_FOUND, "released");
    assert_fails(keel_set_hold_progress(runtime, hold, 0), KEEL_ERROR_NOT_FOUND, "released");
    assert_fails(keel_set_hold_text(runtime, 0, "text"), KEEL_ERROR_NOT_FOUND, "never added");
}

static void *load_a_map(void *runtime)
{
    KeelId hold;
    keel_add_hold(runtime, "map", 0, &hold);
    for (int i = 0; i <= 1000; i++) {
        keel_set_hold_progress(runtime, hold, i / 2000.0);
    }
    return NULL;
}

static void the_next_frame_has_the_last_word_of_another_thread(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(engine, HOLD_PRINTER);
    on_another_thread(load_a_map, runtime);
    assert_reads(engine->printed, "");
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "added\tmap\tnil\tnil\nprogress\tmap\tnil\t0.5\n");
    on_another_thread(load_a_map, runtime); // and is freed, though no frame takes it up
}

typedef struct Crew {
    KeelRuntime *runtime;
    atomic_int failures;
    atomic_int finished;
} Crew;

static void *use_many_holds(void *context)
{
    Crew *crew = context;
    for (int i = 0; i < HOLDS_PER_THREAD; i++) {
        KeelId hold;
        crew->failures += keel_add_hold(crew->runtime, "chunk", i, &hold) != KEEL_SUCCESS;
        crew->failures += keel_set_hold_text(crew->runtime, hold, "text") != KEEL_SUCCESS;
        sched_yield();
        crew->failures += keel_set_hold_progress(crew->runtime, hold, 0.5) != KEEL_SUCCESS;
        crew->failures += keel_release_hold(crew->runtime, hold) != KEEL_SUCCESS;
    }
    crew->finished++;
    return NULL;
}

static void no_hold_is_lost_while_frames_run(void **state)
{
    Engine *engine = *state;
    Crew crew = {.runtime =
                     engine_play(engine, "local n = { added = 0, removed = 0 }\n"
                                         "keel.loading.on_changed(function(event)\n"
                                         "  n[event.change] = (n[event.change] or 0) + 1\n"
                                         "end)\n"
                                         "keel.app.on_quit(function()\n"
                                         "  print(n.added, n.removed, #keel.loading.holds())\n"
                                         "end)")};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, use_many_holds, &crew), 0);
    }
    while (crew.finished < THREADS) {
        assert_succeeds(keel_step(crew.runtime));
        sched_yield();
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_succeeds(keel_step(crew.runtime));
    assert_succeeds(keel_end(crew.runtime, NULL));
    assert_int_equal(crew.failures, 0);
    assert_reads(engine->printed, "400\t400\t0\n");
}

static void *trespass(void *context)
{
    Engine *engine = context;
    KeelRuntime *runtime = engine->runtime;
    note(&engine->heard, "[%s] %d", keel_last_error(),
         keel_step(runtime) == KEEL_ERROR_REFUSED && keel_destroy(runtime) == KEEL_ERROR_REFUSED &&
             keel_send(runtime, "A", NULL) == KEEL_ERROR_REFUSED &&
             keel_feed_key(runtime, "a", true) == KEEL_ERROR_REFUSED &&
             keel_find_actor(runtime, "a", &(KeelId){0}) == KEEL_ERROR_REFUSED);
    return NULL;
}

static void other_threads_are_refused_and_have_their_own_errors(void **state)
{
    Engine *engine = *state;
    assert_int_equal(keel_send(engine_play(engine, ""), NULL, NULL), KEEL_ERROR_INVALID);
    on_another_thread(trespass, engine);
    assert_contains(engine->heard.text, "from the thread that created the runtime] 1");
    assert_contains(keel_last_error(), "'channel'");
}

typedef struct Worker {
    pthread_t thread;
    void (*run)(void *job);
    void *job;
} Worker;

typedef struct Workers {
    Worker all[16];
    size_t count;
} Workers;

static void *work(void *context)
{
    Worker *worker = context;
    worker->run(worker->job);
    return NULL;
}

static void start_job(void *context, void (*run)(void *job), void *job)
{
    Workers *workers = ((Engine *)context)->extra;
    assert_true(workers->count < sizeof workers->all / sizeof *workers->all);
    Worker *worker = &workers->all[workers->count++];
    *worker = (Worker){.run = run, .job = job};
    assert_int_equal(pthread_create(&worker->thread, NULL, work, worker), 0);
}

static void the_engines_threads_load_assets_to_the_end(void **state)
{
    Engine *engine = *state;
    Workers workers = {0};
    engine->extra = &workers;
    engine->platform.start_job = start_job;
    KeelRuntime *runtime =
        engine_load(engine, "keel.bundle.load('init.lua', {\n"
                            "  on_complete = function(assets)\n"
                            "    print(assets[1].path) keel.bundle.load '*.ini'\n"
                            "  end })");
    assert_succeeds(keel_finish_work(runtime));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "init.lua\n");
    assert_succeeds(keel_destroy(runtime));
    engine->runtime = NULL;
    assert_int_equal(engine->live_bytes, 0);
    assert_true(workers.count >= 2);
    for (size_t i = 0; i < workers.count; i++) {
        pthread_join(workers.all[i].thread, NULL);
    }
}

static void *play_alone(void *context)
{
    Engine *engine = context;
    KeelRuntime *runtime;
    keel_create(&engine->options, &runtime);
    keel_load(runtime, engine_path(engine, "game"));
    for (int frame = 0; frame < 20; frame++) {
        keel_step(runtime);
        keel_draw(runtime);
        keel_triangulate(runtime);
    }
    keel_destroy(runtime);
    return NULL;
}

static void each_thread_may_have_a_runtime(void **state)
{
    void *engines[2] = {*state};
    pthread_t threads[2];
    assert_int_equal(engine_open(&engines[1]), 0);
    for (int i = 0; i < 2; i++) {
        engine_write_package(engines[i], "game",
                             "keel.bundle.load '*.ini' keel.json.decode '{\"a\": 1}'\n"
                             "keel.app.on_tick(function() keel.world.spawn {} end)\n"
                             "keel.app.on_draw(function() keel.draw.text('a', 0, 0) end)\n"
                             "keel.app.on_quit(function() print(keel.world.count()) end)");
        assert_int_equal(pthread_create(&threads[i], NULL, play_alone, engines[i]), 0);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        Engine *engine = engines[i];
        assert_reads(engine->printed, "20\n");
        assert_reads(engine->logged, "");
    }
    assert_int_equal(engine_close(&engines[1]), 0);
}

// The frames are those of docs/console-protocol.md.
static int send_statement(const char *path, const char *statement)
{
    static const char OPENING[] = "KEELCON\1"
                                  "\1\0\0\0\0\0\0\0\0\0\0"
                                  "\2\0\0\0\0\0\0\0\0\0";
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    uint8_t size = (uint8_t)strlen(statement);
    assert_int_equal(write(client, OPENING, sizeof OPENING - 1), sizeof OPENING - 1);
    assert_int_equal(write(client, &size, 1), 1);
    assert_int_equal(write(client, statement, size), size);
    return client;
}

static void the_console_runs_statements_in_a_frame(void **state)
{
    Engine *engine = *state;
    engine->options.serves_console = true;
    engine->options.console_path = engine_path(engine, "socket");
    assert_null(keel_console_socket(engine_create(engine)));
    KeelRuntime *runtime = engine_play(engine, "secret = 42");
    assert_string_equal(keel_console_socket(runtime), engine_path(engine, "socket"));
    int client = send_statement(keel_console_socket(runtime), "os.exit(secret)");
    while (!keel_is_quitting(runtime)) {
        assert_succeeds(keel_step(runtime));
        sched_yield();
    }
    int status = 0;
    assert_succeeds(keel_end(runtime, &status));
    assert_int_equal(status, 42);
    close(client);
    assert_succeeds(keel_destroy(runtime));
    engine->runtime = NULL;
    assert_int_equal(access(engine_path(engine, "socket"), F_OK), -1);
}

static void a_file_in_the_sockets_place_is_left_alone(void **state)
{
    Engine *engine = *state;
    engine_write(engine, "notes", "mine");
    engine->options.serves_console = true;
    engine->options.console_path = engine_path(engine, "notes");
    assert_fails(keel_load(engine_create(engine), engine_write_package(engine, "game", "")),
                 KEEL_ERROR_REFUSED, "notes");
    assert_int_equal(access(engine_path(engine, "notes"), F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_hold_of_the_own_thread_changes_at_once),
        ENGINE_TEST(scripts_wait_for_a_hold_from_before_the_load),
        ENGINE_TEST(bad_holds_are_refused),
        ENGINE_TEST(the_next_frame_has_the_last_word_of_another_thread),
        ENGINE_TEST(no_hold_is_lost_while_frames_run),
        ENGINE_TEST(other_threads_are_refused_and_have_their_own_errors),
        ENGINE_TEST(the_engines_threads_load_assets_to_the_end),
        ENGINE_TEST(each_thread_may_have_a_runtime),
        ENGINE_TEST(the_console_runs_statements_in_a_frame),
        ENGINE_TEST(a_file_in_the_sockets_place_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
