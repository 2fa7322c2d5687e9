#include "tests/core/support/test.h"

#include "core/base/hash.h"

static long allocations_before_failure = -1;
static bool has_failed;

static void *resize_or_fail(void *context, void *block, size_t old_size, size_t new_size)
{
    if (new_size > 0 && allocations_before_failure >= 0 && allocations_before_failure-- == 0) {
        has_failed = true;
        return NULL;
    }
    return keel_system_allocator.resize(context, block, old_size, new_size);
}

void test_memory_fail_after(long count)
{
    allocations_before_failure = count;
    has_failed = false;
}

bool test_memory_has_failed(void)
{
    return has_failed;
}

int test_memory_open(void **state)
{
    test_memory_fail_after(-1);
    *state = keel_memory_open((KeelAllocator){.resize = resize_or_fail});
    return *state ? 0 : -1;
}

int test_memory_close(void **state)
{
    size_t leaked = keel_memory_used(*state);
    keel_memory_close(*state);
    if (leaked > 0) {
        print_error("%zu bytes were not freed\n", leaked);
    }
    return leaked == 0 ? 0 : -1;
}

uint64_t test_random(TestRandom *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    return keel_hash_integer(random->state ^ (random->state >> 31));
}

int64_t test_random_between(TestRandom *random, int64_t low, int64_t high)
{
    uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    uint64_t bits = test_random(random);
    return (int64_t)((uint64_t)low + (span == 0 ? bits : bits % span));
}

double test_random_fraction(TestRandom *random)
{
    return (double)(test_random(random) >> 11) * 0x1p-53;
}
