// What the engine supplies in Keel's place: memory, the clock, random bytes and files; and signals.
#include "tests/library/engine.h"

#include <signal.h>
#include <unistd.h>

static void lua_and_the_core_use_the_allocator(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = engine_play(
        engine,
        "keel.messages.listen('Lua', function() kept = ('x'):rep(1 << 20) end)\n"
        "keel.messages.listen('Core', function() for _ = 1, 1000 do keel.world.spawn {} end end)");
    long before = engine->live_bytes;
    assert_succeeds(keel_send(runtime, "Core", NULL));
    assert_true(engine->live_bytes - before > 50000);
    before = engine->live_bytes;
    assert_succeeds(keel_send(runtime, "Lua", NULL));
    assert_true(engine->live_bytes - before > 1000000);
}

static void ignore(KeelRuntime *runtime, const KeelMessage *message, void *context)
{
    (void)runtime;
    (void)message;
    (void)context;
}

static int open_nothing(struct lua_State *L)
{
    (void)L;
    return 0;
}

static KeelResult prepare(Engine *engine)
{
    KeelId id;
    KeelResult result = keel_create(&engine->options, &engine->runtime);
    KeelRuntime *runtime = engine->runtime;
    result = result ? result : keel_add_module(runtime, "nothing", open_nothing, false);
    result = result ? result : keel_listen(runtime, "Keel", true, ignore, NULL, NULL);
    result = result ? result : keel_send(runtime, "Keel.A", "{\"a\": [1, \"b\"]}");
    result = result ? result : keel_add_hold(runtime, "reason", 0, &id);
    return result ? result : keel_set_hold_text(runtime, id, "text");
}

static void each_failed_allocation_is_an_error_and_no_leak(void **state)
{
    Engine *engine = *state;
    engine->options.arguments = (const char *[]){"a", NULL};
    long count = 0;
    do {
        engine->until_no_memory = ++count;
        KeelResult result = prepare(engine);
        assert_true(result == KEEL_SUCCESS || result == KEEL_ERROR_MEMORY);
        assert_succeeds(keel_destroy(engine->runtime));
        engine->runtime = NULL;
        assert_int_equal(engine->live_bytes, 0);
    } while (engine->until_no_memory <= 0);
    assert_true(count > 20);
}

static void call_back(void *context, const char *text, size_t size)
{
    (void)text;
    (void)size;
    Engine *engine = context;
    assert_fails(keel_send(engine->runtime, "A", NULL), KEEL_ERROR_REFUSED, "platform's callbacks");
    assert_succeeds(keel_add_hold(engine->runtime, "from print", 0, &(KeelId){0}));
}

static void a_callback_may_only_change_holds(void **state)
{
    Engine *engine = *state;
    engine->platform.print = call_back;
    KeelRuntime *runtime = engine_load(
        engine, "keel.loading.on_changed(function(event) keel.log.info(event.reason) end) print()");
    assert_reads(engine->logged, "");
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->logged, "info game from print\n");
}

static double read_clock(void *context)
{
    return *(double *)((Engine *)context)->extra;
}

static void real_time_is_the_engines(void **state)
{
    Engine *engine = *state;
    static double seconds = 100;
    engine->extra = &seconds;
    engine->platform.now = read_clock;
    engine_create(engine);
    seconds += 2.5;
    engine_load(engine, "print(keel.clock.now 'real')");
    assert_reads(engine->printed, "2.5\n");
}

static bool fill_with_sevens(void *context, void *bytes, size_t size)
{
    note(&((Engine *)context)->heard, "asked");
    memset(bytes, 7, size);
    return true;
}

static void a_players_key_is_made_of_the_engines_random_bytes(void **state)
{
    Engine *engine = *state;
    engine->platform.fill_random = fill_with_sevens;
    engine->options.stores_nothing = false;
    engine->options.user_folder = engine->folder;
    // The other runtime is the server.
    void *server;
    assert_int_equal(engine_open(&server), 0);
    engine_play(server, "keel.app.on_start(function() print(keel.net.listen '127.0.0.1:0') end)");
    char *address = ((Engine *)server)->printed.text;
    address[strcspn(address, "\n")] = '\0';
    engine->options.arguments = (const char *[]){address, NULL};
    engine_play(engine, "keel.app.on_start(function() keel.net.connect(keel.app.args[1]) end)");
    while (engine->heard.text[0] == '\0' && keel_is_busy(engine->runtime)) {
        assert_succeeds(keel_step(((Engine *)server)->runtime));
        assert_succeeds(keel_step(engine->runtime));
        usleep(1000);
    }
    assert_int_equal(engine_close(&server), 0);
    assert_reads(engine->heard, "asked");

    char key[17] = "";
    FILE *file = fopen(engine_path(engine, "player.key"), "r");
    assert_non_null(file);
    assert_non_null(fgets(key, sizeof key, file));
    fclose(file);
    assert_string_equal(key, "7777777777777777");
}

// Files

enum { FILE_LIMIT = 16, FILE_SIZE = 1024 };

typedef struct File {
    char path[PATH_SIZE];
    char bytes[FILE_SIZE];
    size_t size;
} File;

// One thread uses them, since the jobs run at once.
static File files[FILE_LIMIT];

static File *find_file(const char *path)
{
    for (size_t i = 0; i < FILE_LIMIT; i++) {
        if (strcmp(files[i].path, path) == 0) {
            return &files[i];
        }
    }
    return NULL;
}

static const char *path_below(const File *file, const char *folder)
{
    size_t size = strlen(folder);
    bool is_below = strncmp(file->path, folder, size) == 0 && file->path[size] == '/';
    return is_below ? file->path + size + 1 : NULL;
}

static KeelResult inspect_file(void *context, const char *path, KeelFileFacts *facts)
{
    (void)context;
    const File *file = find_file(path);
    facts->size = file ? file->size : 0;
    for (size_t i = 0; i < FILE_LIMIT; i++) {
        facts->is_folder |= path_below(&files[i], path) != NULL;
    }
    return file || facts->is_folder ? KEEL_SUCCESS : KEEL_ERROR_NOT_FOUND;
}

static KeelResult read_file(void *context, const char *path, void *bytes, size_t size)
{
    (void)context;
    memcpy(bytes, find_file(path)->bytes, size);
    return strstr(path, "scratched") ? KEEL_ERROR_IO : KEEL_SUCCESS;
}

// Each folder that is listed here holds files only.
static KeelResult list_folder(void *context, const char *path, KeelNameVisitor *visit,
                              void *visitor)
{
    (void)context;
    KeelResult result = KEEL_ERROR_NOT_FOUND;
    for (size_t i = 0; i < FILE_LIMIT; i++) {
        const char *name = path_below(&files[i], path);
        if (name) {
            assert_true(visit(visitor, name));
            result = KEEL_SUCCESS;
        }
    }
    return result;
}

static KeelResult write_file(void *context, const char *path, const void *bytes, size_t size)
{
    (void)context;
    File *file = find_file(find_file(path) ? path : "");
    assert_true(size <= FILE_SIZE);
    snprintf(file->path, sizeof file->path, "%s", path);
    memcpy(file->bytes, bytes, size);
    file->size = size;
    return KEEL_SUCCESS;
}

static KeelResult remove_file(void *context, const char *path)
{
    (void)context;
    File *file = find_file(path);
    if (file) {
        *file = (File){.size = 0};
    }
    return file ? KEEL_SUCCESS : KEEL_ERROR_NOT_FOUND;
}

static void run_at_once(void *context, void (*run)(void *job), void *job)
{
    (void)context;
    run(job);
}

static void put_file(const char *path, const char *text)
{
    write_file(NULL, path, text, strlen(text));
}

static void play_from_memory(Engine *engine, const char *source)
{
    memset(files, 0, sizeof files);
    put_file("pak:game/mod.ini", "name = game\nversion = 1\n");
    put_file("pak:game/init.lua", "keel.app.on_start(require 'main')");
    put_file("pak:game/main.lua", source);
    put_file("pak:game/level.json", "[7]");
    put_file("pak:game/empty.txt", "");
    put_file("pak:game/scratched.txt", "lost");
    engine->platform.inspect_file = inspect_file;
    engine->platform.read_file = read_file;
    engine->platform.list_folder = list_folder;
    engine->platform.start_job = run_at_once;
    engine->options.stores_nothing = false;
    engine->options.user_folder = "user:";
    assert_succeeds(keel_load(engine_create(engine), "pak:game/"));
    for (int frame = 0; frame < 20; frame++) {
        assert_succeeds(keel_step(engine->runtime));
    }
}

static void a_game_and_its_assets_come_from_the_engines_files(void **state)
{
    Engine *engine = *state;
    play_from_memory(engine, "return function()\n"
                             "  local all = keel.bundle.load { '*.json', '*.txt' }\n"
                             "  local _, _, errors = all:wait()\n"
                             "  print(all:get('level.json'):json()[1], all:get('empty.txt').size)\n"
                             "  print(#errors, errors[1].message)\n"
                             "  print(keel.save.write('quick'):wait())\n"
                             "end");
    assert_contains(engine->printed.text, "7\t0\n1\t");
    assert_contains(engine->printed.text, "scratched.txt: the engine's files failed\nnil\t");
    assert_contains(engine->printed.text, "the engine does not allow that");
}

static void saves_and_settings_go_to_the_engines_files(void **state)
{
    Engine *engine = *state;
    engine->platform.write_file = write_file;
    engine->platform.remove_file = remove_file;
    play_from_memory(engine,
                     "return function()\n"
                     "  local save, storage = keel.save, keel.storage\n"
                     "  keel.settings.define { name = 'A', fields = {{ 'b', 'c' }} }.b = 'kept'\n"
                     "  for gold = 1, 2 do storage.gold = gold assert(save.write('a'):wait()) end\n"
                     "  assert(save.read('a', { previous = true }):wait())\n"
                     "  print(storage.gold, #save.list())\n"
                     "  save.remove 'a'\n"
                     "  print(#save.list())\n"
                     "end");
    assert_succeeds(keel_end(engine->runtime, NULL));
    assert_reads(engine->logged, "");
    assert_reads(engine->printed, "1\t1\n0\n");
    assert_contains(find_file("user:/settings.ini")->bytes, "kept");
}

static void files_need_three_functions(void **state)
{
    Engine *engine = *state;
    engine->platform.read_file = read_file;
    assert_fails(keel_create(&engine->options, &engine->runtime), KEEL_ERROR_INVALID,
                 "'list_folder'");
}

// Signals

static volatile sig_atomic_t signal_count;

static void count_signal(int number)
{
    (void)number;
    signal_count++;
}

// Each signal's handler, after a game has used more CPU time than a tick of the watchdog.
static void play_and_compare_handlers(Engine *engine, Transcript *changed)
{
    struct sigaction before[NSIG] = {0};
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, NULL);
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, NULL, &before[number]);
    }
    engine->options.serves_console = true;
    engine->options.console_path = engine_path(engine, "socket");
    engine->options.mods = (const char *[]){
        engine_write_package(engine, "mod", "keel.app.on_tick(function() print 'mod' end)"), NULL};
    engine_play(engine, "keel.bundle.load '*.lua'\n"
                        "local begun = os.clock() repeat until os.clock() > begun + 0.05");
    assert_reads(engine->printed, "mod\n");
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        if (after.sa_handler != before[number].sa_handler) {
            note(changed, "%s ", sigabbrev_np(number));
        }
    }
}

static void only_sigurg_is_taken(void **state)
{
    Engine *engine = *state;
    play_and_compare_handlers(engine, &engine->heard);
    assert_reads(engine->heard, "URG ");
}

static void refused_signals_are_neither_handled_nor_sent(void **state)
{
    Engine *engine = *state;
    engine->options.refuses_signals = true;
    play_and_compare_handlers(engine, &engine->heard);
    assert_reads(engine->heard, "");
    assert_int_equal(signal_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(lua_and_the_core_use_the_allocator),
        ENGINE_TEST(each_failed_allocation_is_an_error_and_no_leak),
        ENGINE_TEST(a_callback_may_only_change_holds),
        ENGINE_TEST(real_time_is_the_engines),
        ENGINE_TEST(a_players_key_is_made_of_the_engines_random_bytes),
        ENGINE_TEST(a_game_and_its_assets_come_from_the_engines_files),
        ENGINE_TEST(saves_and_settings_go_to_the_engines_files),
        ENGINE_TEST(files_need_three_functions),
        ENGINE_TEST(only_sigurg_is_taken),
        ENGINE_TEST(refused_signals_are_neither_handled_nor_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
