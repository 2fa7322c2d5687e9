// One use of a fresh runtime by `keel test`: to list the test files, to list the tests of a file,
// or to run one of them. Its Lua half is scripts/keel/testing/harness.lua.
#pragma once

#include "bindings/testing/clients.h"
#include "host/cli/command_line.h"

// What all the trials of a run share.
typedef struct Suite {
    Host *host;
    const CommandLine *line;
    const char *package_path;
    Words mod_paths; // with --game: those of --mod, and then the package's
    RuntimeOptions options;
} Suite;

// Borrows all that it points to.
typedef struct Trial {
    const Suite *suite;
    const char *file;    // NULL to list the test files
    const char *test;    // NULL to list the tests of the file
    const char *luaunit; // its bytecode, which loads ten times as fast as its source
    size_t luaunit_size;

    KeelBuffer *found;   // gets the listed names, each followed by a NUL
    KeelBuffer *failure; // gets the first failure and its traceback, escaped
    bool is_finished;
    TestNetwork network; // its own
} Trial;

// Never raises. It returns early when a signal asks the process to stop.
void trial_run(Trial *trial);

// Notes why the test has failed, unless it already has.
void trial_fail(Trial *trial, const char *text, size_t size);
