#include "core/base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void a_limit_refuses_only_growth_beyond_it(void **state)
{
    (void)state;
    KeelMemory *memory = keel_memory_open(keel_system_allocator);
    keel_memory_set_limit(memory, 1000);
    char *block = keel_allocate(memory, 600);
    assert_non_null(block);
    assert_false(keel_memory_was_refused(memory));

    size_t used = keel_memory_used(memory);
    assert_null(keel_allocate(memory, 600));
    assert_null(keel_reallocate(memory, block, 1200));
    assert_true(keel_memory_was_refused(memory));
    assert_int_equal(keel_memory_used(memory), used);

    keel_memory_set_limit(memory, 10);
    block = keel_reallocate(memory, block, 300);
    assert_non_null(block);
    assert_false(keel_memory_was_refused(memory));

    keel_memory_set_limit(memory, 0);
    block = keel_reallocate(memory, block, 1200);
    assert_non_null(block);
    keel_free(block);
    keel_memory_close(memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_limit_refuses_only_growth_beyond_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
