// What the files behind keel.h share. keel.h has types of its own, so that the core's can change.
#pragma once

#include "bindings/runtime/runtime.h"
#include "host/console/server.h"
#include "host/include/keel.h"
#include "host/platform/platform.h"

#include <locale.h>
#include <pthread.h>

// Kept by engine_holds.c.
typedef struct EngineHolds {
    pthread_mutex_t lock;
    KeelMap by_id;    // those that the engine has not released
    KeelList changed; // since the runtime last heard
} EngineHolds;

// Kept by engine_jobs.c.
typedef struct EngineJobs {
    pthread_mutex_t lock;
    pthread_cond_t has_finished;
} EngineJobs;

typedef struct EngineModule {
    char *name;
    lua_CFunction open;
    bool is_for_mods;
} EngineModule;

// Kept by engine_drawing.c.
typedef struct EngineView {
    KeelScreenSize size;
    bool is_set;          // by the engine, so the game's wish no longer counts
    uint64_t drawn_after; // the frame
    KeelDrawItem item;
    KeelTexture image;
    KeelGlyphImage glyph;
    KeelTexture page;
    KeelDrawBatch batch;
    KeelTexture texture;
} EngineView;

struct KeelRuntime {
    Runtime *core;
    Host host;
    KeelPlatform platform; // the host's, with the engine's parts in place
    KeelPlatformTable engine;
    void *context;
    pthread_t thread;

    KEEL_ARRAY(char *) texts; // copies of the options'
    const Module **modules;
    TextList mods;
    const char *console_path;
    ConsoleServer *console;

    bool has_tried_loading;
    bool is_loaded;
    bool is_in_platform; // in the engine's `log`, say, at a moment when no script may run

    KEEL_ARRAY(EngineModule) engine_modules;
    EngineHolds holds;
    EngineJobs jobs;
    EngineView view;
};

// engine_calls.c

// Each notes the words for keel_last_error.
KeelResult call_fail(KeelResult result, const char *format, ...) KEEL_PRINTF(2, 3);
KeelResult call_result(KeelStatus status, const KeelError *error); // `error` may be NULL
KeelResult call_missing(const char *call, const char *argument);

bool is_own_thread(const KeelRuntime *runtime);

// Why the runtime cannot be used here and now, or NULL.
const char *call_obstacle(const KeelRuntime *runtime);

// These refuse ever more: an obstacle, a call from inside a script, a game that is not running.
KeelResult call_check(const KeelRuntime *runtime, const char *call);
KeelResult call_check_outside(const KeelRuntime *runtime, const char *call);
KeelResult call_check_playing(const KeelRuntime *runtime, const char *call);

// Numbers are read and written with a point, whatever the engine's language. Gives what to hand to
// uselocale afterwards.
locale_t use_decimal_point(void);

#define RETURN_IF_FAILED(call)                                                                     \
    do {                                                                                           \
        KeelResult failure = (call);                                                               \
        if (failure != KEEL_SUCCESS) {                                                             \
            return failure;                                                                        \
        }                                                                                          \
    } while (0)

// The other files

// Fills in `host` and `platform`. False when out of memory; close the host either way.
bool engine_platform_open(KeelRuntime *runtime, const KeelOptions *options);

KeelFileSystem engine_file_system(KeelRuntime *runtime);
KeelWorkers engine_workers(KeelRuntime *runtime);

// Tells the runtime of the changes that have waited.
void engine_holds_apply(KeelRuntime *runtime);
void engine_holds_free(EngineHolds *holds);

// Offers the engine's modules to each new Lua state.
extern const Module engine_module;
