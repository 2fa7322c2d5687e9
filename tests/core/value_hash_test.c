#include "core/base/hash.h"
#include "core/value/table.h"
#include "tests/core/support/test.h"

enum { KEY_COUNT = 200, SLOT_COUNT = 1024 };

static size_t slot_of(uint64_t secret, uint64_t key, bool is_text)
{
    const uint64_t words[] = {key, 7};
    uint64_t hash = is_text ? keel_hash_secret_bytes(secret, (const char *)words, sizeof key + 3)
                            : keel_hash_secret_integer(secret, key);
    return hash % SLOT_COUNT;
}

static void check_that_collisions_scatter(uint64_t guess, uint64_t secret, bool is_text)
{
    int loads[SLOT_COUNT] = {0};
    uint64_t key = 0;
    for (int found = 0; found < KEY_COUNT; key++) {
        if (slot_of(guess, key, is_text) == 0) {
            assert_in_range(++loads[slot_of(secret, key, is_text)], 1, 6);
            found++;
        }
    }
}

static void keys_that_collide_under_one_secret_do_not_under_another(void **state)
{
    (void)state;
    TestRandom random = {1};
    for (uint64_t guess = 0; guess < 3; guess++) {
        check_that_collisions_scatter(guess, test_random(&random), false);
        check_that_collisions_scatter(guess, test_random(&random), true);
    }
}

static void check_order_under(uint64_t secret)
{
    KeelAllocator allocator = keel_system_allocator;
    allocator.hash_secret = secret;
    KeelMemory *memory = keel_memory_open(allocator);
    KeelValue table;
    assert_int_equal(keel_table_new(memory, &table), KEEL_OK);
    for (int i = 1; i <= KEY_COUNT; i++) {
        assert_int_equal(keel_table_set(table.node, keel_integer(-i), keel_integer(i), NULL),
                         KEEL_OK);
    }
    size_t cursor = 0;
    for (int i = 1; i <= KEY_COUNT; i++) {
        KeelPair pair;
        assert_true(keel_table_next(table.node, &cursor, &pair));
        assert_int_equal(pair.value.integer, i);
        assert_int_equal(keel_table_get(table.node, pair.key).integer, i);
    }
    keel_value_release(table);
    keel_memory_close(memory);
}

static void the_order_of_keys_does_not_depend_on_the_secret(void **state)
{
    (void)state;
    check_order_under(0);
    check_order_under(1);
    check_order_under(UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_that_collide_under_one_secret_do_not_under_another),
        cmocka_unit_test(the_order_of_keys_does_not_depend_on_the_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
