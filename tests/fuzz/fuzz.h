// What a target defines. Each tests/fuzz/NAME_fuzz.c is one: `make fuzz` links it with libFuzzer,
// and `make test` with mutate.c.
#pragma once

#include "core/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

// Appends that seed, or returns false after the last.
bool fuzz_seed(size_t index, KeelBuffer *out);

// Any allocation may fail, and none may be left. The bytes have no NUL after them.
void fuzz_run(KeelMemory *memory, const char *bytes, size_t size);

#define FUZZ_CHECK(condition)                                                                      \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : ((void)fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))
