// One running game: its packages, its clock and its frames. It never blocks and never exits.
// A host creates it, loads the game, starts it, steps it, ends it and destroys it, in that order.
#pragma once

#include "bindings/runtime/module.h"
#include "core/base/array.h"
#include "core/base/handle.h"
#include "core/base/list.h"
#include "core/messages/channels.h"
#include "core/packages/files.h"
#include "core/schedule/clock.h"
#include "core/schedule/wheel.h"
#include "core/value/schemas.h"

typedef struct Package Package;

// Borrowed, like all that it points to, for the life of the runtime.
typedef struct TextList {
    const char *const *items;
    size_t count;
} TextList;

// Zero is the default of all but the first two.
typedef struct RuntimeOptions {
    const KeelPlatform *platform;
    const Module *const *modules; // ends with NULL; within a phase they step in this order

    const KeelEmbeddedFile *builtin_files; // of the package `keel`
    size_t builtin_file_count;

    double rate; // frames a second; 60 by default
    bool has_seed;
    int64_t seed;
    bool is_watched;  // a test or a screenshot will see what is drawn, with or without a window
    bool is_examined; // nobody is going to play, so the lack of a window is not worth a word

    double cpu_limit;    // seconds of CPU time that a mod may use in one frame; 1 by default
    size_t memory_limit; // bytes for each mod; 256 MiB by default

    // The game's settings and saves go to `user_folder`, else to a folder of the game's name in
    // `data_folder`. With neither, nothing is stored.
    const char *user_folder;
    const char *data_folder;

    TextList arguments;         // app.args
    TextList setting_overrides; // each "PACKAGE:BLOCK.KEY=VALUE"

    // Takes the report of an error that nobody caught, in place of the log.
    void (*on_error)(void *host, const char *package, const char *text);
    void *host; // for that, and for the host's own modules
} RuntimeOptions;

// The listeners of one event; see callbacks.h. Zeroed is empty, and it must not move.
typedef struct Callbacks {
    KeelList listeners;
} Callbacks;

// Kept by tasks.c.
typedef struct Tasks {
    struct RunningTask *running; // the innermost
    KeelList ready;
    KeelList deferred;
} Tasks;

// Kept by calls.c.
typedef struct Calls {
    int depth;
    uint64_t error_hash; // of the last error that passed from one package to another
    size_t error_size;
    bool error_is_mods; // a mod raised it
    bool error_is_excused;
} Calls;

struct Runtime {
    RuntimeOptions options;
    const KeelPlatform *platform;
    KeelMemory *memory; // the account for what belongs to no package
    void **module_states;
    struct World *world;     // the world module's state, one step nearer
    struct Network *network; // likewise the net module's
    struct KeelTrace *trace; // the platform's, one step nearer; see tracing.h

    VmGroup vms;
    struct Watchdog *watchdog;
    KEEL_ARRAY(Package *) packages; // in load order
    uint32_t next_order;
    bool has_stopped_packages;   // they are freed when the frame ends
    bool have_overrides_changed; // since the assets last followed them
    Package *game;
    Package *builtin;  // not among `packages`; its state opens on first use
    char *user_folder; // NULL until the game's name is known, or when nothing is stored

    KeelMap entries; // the registry, by id
    KeelSchemas schemas;
    struct Reload *reload; // the one in progress, or NULL

    KeelChannels channels;
    KeelTurns dispatch_turns; // who is still to be called, for each dispatch in progress
    int dispatch_depth;
    bool dispatch_overflowed;
    Calls calls;

    KeelClock clock;
    double created_at; // by the platform's clock
    KeelWheel timers[KEEL_TIMELINE_COUNT];
    Tasks tasks;

    Callbacks on_start;
    Callbacks on_quit;

    bool is_started;
    bool is_quitting;
    bool is_ended;
    bool game_failed; // it did not load, or raised an error that nobody caught
    int quit_status;
    char *load_failure; // the last that went wrong with the game before it started, or NULL
};

KeelStatus runtime_create(const RuntimeOptions *options, Runtime **created);

// Loads a .lua file, a package folder or a package zip, and runs its init.lua. Once, and first.
// On failure the reason has been logged, and nothing of the package is left.
bool runtime_load_game(Runtime *runtime, const char *path);

// In place of a game: the package `main`, with no script, whose files are those in `folder`.
bool runtime_load_empty_game(Runtime *runtime, const char *folder);

// Runs a lone script, and the app.on_start callbacks, as tasks. Only the first call counts.
void runtime_start(Runtime *runtime);

// Runs one of Keel's own scripts, such as "commands/settings.lua", as a task of the package `keel`.
bool runtime_run_builtin(Runtime *runtime, const char *path);

// Runs one frame. Never from inside a script.
void runtime_step(Runtime *runtime);

// Collects garbage for about that long at most, which later frames then need not. Optional.
void runtime_use_idle_time(Runtime *runtime, double seconds);

// Whether a later frame could still do anything.
bool runtime_is_busy(const Runtime *runtime);

// Waits until the next frame can deliver all that worker threads were given.
void runtime_finish_work(Runtime *runtime);

// Tells the modules that files may have changed; see reload.h.
void runtime_refresh_modules(Runtime *runtime);

// Asks the host to end the run, by setting `is_quitting`. The first status other than 0 stays.
void runtime_quit(Runtime *runtime, int status);

// Runs app.on_quit if the game was started, flushes what is unsaved, and gives the exit status.
int runtime_end(Runtime *runtime);

// Harmless on NULL.
void runtime_destroy(Runtime *runtime);

// The module's shared state, which never moves.
void *runtime_state(const Runtime *runtime, const Module *module);

// Says something as Keel itself.
void runtime_log(const Runtime *runtime, KeelLogLevel level, const char *format, ...)
    KEEL_PRINTF(3, 4);
