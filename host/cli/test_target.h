// What the operands of `keel test` ask for.
#pragma once

#include "host/cli/command_line.h"

typedef struct TestTarget {
    char *package_path;
    char *only_file; // a path within the package, or NULL for all its test files
    TextList names;  // of tests and classes; borrowed from the command line
} TestTarget;

// False when out of memory. Free the target either way.
bool test_target_find(const CommandLine *line, TestTarget *target);
void test_target_free(TestTarget *target);
