// Runs a target without libFuzzer: on its seeds while each allocation fails in turn, and on seeded
// mutations of them.
#include "tests/core/support/test.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void survives_each_failed_allocation(void **state)
{
    KeelBuffer seed = {.memory = *state};
    for (size_t i = 0; fuzz_seed(i, &seed); i++) {
        bool has_failed = true;
        for (long count = 0; has_failed; count++) {
            test_memory_fail_after(count);
            fuzz_run(*state, seed.bytes, seed.size);
            has_failed = test_memory_has_failed();
        }
        test_memory_fail_after(-1);
        keel_buffer_free(&seed);
    }
}

static void survives_mutations(void **state)
{
    TestRandom random = {1};
    KeelBuffer seed = {.memory = *state};
    for (size_t i = 0; fuzz_seed(i, &seed); i++) {
        for (int round = 0; round < 1000; round++) {
            size_t size = round % 4 == 0 ? test_random(&random) % seed.size + 1 : seed.size;
            char *bytes = memcpy(keel_allocate(*state, size), seed.bytes, size);
            for (int edits = round % 3; edits >= 0; edits--) {
                uint64_t bits = test_random(&random);
                char other = seed.bytes[test_random(&random) % seed.size];
                bytes[test_random(&random) % size] = (char)(bits & 1 ? (int)(bits >> 56) : other);
            }
            fuzz_run(*state, bytes, size);
            keel_free(bytes);
        }
        keel_buffer_free(&seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(survives_each_failed_allocation),
        MEMORY_TEST(survives_mutations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
