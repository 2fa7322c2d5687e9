// All that the lower layers need from the machine. The host fills it in, and it outlives every
// runtime that uses it. Calls come from the runtime's thread unless their header says otherwise.
#pragma once

#include "core/base/console_port.h"
#include "core/base/file_system.h"
#include "core/base/image.h"
#include "core/base/memory.h"
#include "core/base/screen.h"
#include "core/base/transport.h"
#include "core/base/watchdog.h"
#include "core/base/workers.h"

typedef enum KeelLogLevel {
    KEEL_LOG_DEBUG,
    KEEL_LOG_INFO,
    KEEL_LOG_WARNING,
    KEEL_LOG_ERROR,
} KeelLogLevel;

// Text arrives as scripts wrote it: whoever shows it escapes it.
typedef struct KeelOutput {
    void *context;

    // What `print` wrote, with its newline.
    void (*print)(void *context, const char *text, size_t size);

    // One entry, of any number of lines. `package` is the one concerned, or NULL.
    void (*log)(void *context, KeelLogLevel level, const char *package, const char *text,
                size_t size);

    // The state of loading, for where no screen shows it. A fraction below 0 is unknown, and a
    // NULL text says that loading is over.
    void (*show_progress)(void *context, const char *text, double fraction);
} KeelOutput;

typedef struct KeelPlatform {
    KeelAllocator allocator;
    bool pools_lua_memory; // faster, but the allocator no longer sees each of Lua's small blocks
    KeelOutput output;
    KeelFileSystem files;
    KeelWorkers workers;
    KeelWatchdog watchdog;
    KeelConsolePort console; // zeroed when there is none
    KeelScreen screen;       // likewise
    KeelTransport transport; // likewise
    KeelDecodeImage *decode_image;
    struct KeelTrace *trace; // NULL for none; set before a runtime is made

    void *context; // for the next two

    // Seconds since some fixed moment. Never falls. From any thread.
    double (*now)(void *context);

    // Bytes that nobody can guess. False if the system has none.
    bool (*fill_random)(void *context, void *bytes, size_t size);
} KeelPlatform;

static inline double keel_now(const KeelPlatform *platform)
{
    return platform->now(platform->context);
}
