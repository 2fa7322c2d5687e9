// What every core test includes: cmocka, an account that checks for leaks and can be made to
// fail, and seeded random numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/memory.h"

#include <stdbool.h>

// Lists a test whose `*state` is a fresh account. The test fails if it leaves anything allocated.
#define MEMORY_TEST(test) cmocka_unit_test_setup_teardown(test, test_memory_open, test_memory_close)

int test_memory_open(void **state);
int test_memory_close(void **state);

// Lets `count` more allocations succeed and fails the next one only. Below 0, none fails.
void test_memory_fail_after(long count);

// Whether that failure has happened.
bool test_memory_has_failed(void);

typedef struct TestRandom {
    uint64_t state; // the seed
} TestRandom;

uint64_t test_random(TestRandom *random);

// From `low` to `high`, both included.
int64_t test_random_between(TestRandom *random, int64_t low, int64_t high);

// In [0, 1).
double test_random_fraction(TestRandom *random);
