// A small engine for the tests of keel.h, which see nothing else of Keel.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <keel.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 512, TRANSCRIPT_SIZE = 8192 };

typedef struct Transcript {
    char text[TRANSCRIPT_SIZE];
} Transcript;

typedef struct Engine {
    // A test may change these two until the runtime is made.
    KeelPlatformTable platform;
    KeelOptions options;

    KeelRuntime *runtime;
    char folder[PATH_SIZE / 2]; // holds game/ and user/
    Transcript printed;
    Transcript logged; // each entry as "SEVERITY PACKAGE TEXT\n"
    Transcript heard;  // for the tests' own callbacks
    void *extra;       // likewise

    atomic_long live_bytes;
    atomic_long wrong_sizes;     // given as `old_size`
    atomic_long until_no_memory; // the allocation that brings this to 0 fails
} Engine;

// Lists a test whose `*state` is an Engine. It fails unless the allocator gets everything back.
#define ENGINE_TEST(test) cmocka_unit_test_setup_teardown(test, engine_open, engine_close)

int engine_open(void **state);
int engine_close(void **state);

// A path in the engine's folder. Good until the thread has asked for four more.
const char *engine_path(const Engine *engine, const char *name);

void engine_write(const Engine *engine, const char *name, const char *text);
void engine_write_bytes(const Engine *engine, const char *name, const void *bytes, size_t size);

// Writes the package `name` in a folder of that name, and gives its path.
const char *engine_write_package(const Engine *engine, const char *name, const char *source);

// Each does the steps before it too, and gives the runtime.
KeelRuntime *engine_create(Engine *engine);
KeelRuntime *engine_load(Engine *engine, const char *source);
KeelRuntime *engine_play(Engine *engine, const char *source); // for one frame

void note(Transcript *transcript, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define assert_succeeds(call)                                                                      \
    do {                                                                                           \
        if ((call) != KEEL_SUCCESS) {                                                              \
            fail_msg("%s: %s", #call, keel_last_error());                                          \
        }                                                                                          \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part)) {                                                                 \
            fail_msg("'%s' lacks '%s'", text, part);                                               \
        }                                                                                          \
    } while (0)

#define assert_fails(call, result, words)                                                          \
    do {                                                                                           \
        assert_int_equal(call, result);                                                            \
        assert_contains(keel_last_error(), words);                                                 \
    } while (0)

// Also empties the transcript.
#define assert_reads(transcript, expected)                                                         \
    do {                                                                                           \
        assert_string_equal((transcript).text, expected);                                          \
        (transcript).text[0] = '\0';                                                               \
    } while (0)
