#include "tests/core/support/test.h"

#include "core/base/map.h"

#include <string.h>

enum { KEYS = 200 };

// Key N is an id, or N zero bytes: keys that only their sizes tell apart.
typedef struct Subject {
    KeelMap map;
    bool has_ids;
    void *model[KEYS];
} Subject;

static const char ZEROS[KEYS];

static uint64_t id_of(size_t key)
{
    return key % 2 ? (uint64_t)key << 56 : key;
}

static void *get(const Subject *subject, size_t key)
{
    return subject->has_ids ? keel_map_get_id(&subject->map, id_of(key))
                            : keel_map_get(&subject->map, (char[KEYS]){0}, key);
}

static void put(KeelMemory *memory, Subject *subject, size_t key, void *value)
{
    bool is_put = subject->has_ids ? keel_map_put_id(memory, &subject->map, id_of(key), value)
                                   : keel_map_put(memory, &subject->map, ZEROS, key, value);
    assert_true(is_put != test_memory_has_failed());
    assert_true(is_put || !subject->model[key]);
    subject->model[key] = is_put ? value : NULL;
}

static void take(Subject *subject, size_t key)
{
    void *value = subject->has_ids ? keel_map_remove_id(&subject->map, id_of(key))
                                   : keel_map_remove(&subject->map, ZEROS, key);
    assert_ptr_equal(value, subject->model[key]);
    subject->model[key] = NULL;
}

static void assert_agrees(const Subject *subject)
{
    size_t count = 0;
    uintptr_t sum = 0;
    for (size_t key = 0; key < KEYS; key++) {
        assert_ptr_equal(get(subject, key), subject->model[key]);
        count += subject->model[key] != NULL;
        sum += (uintptr_t)subject->model[key];
    }
    assert_int_equal(subject->map.count, count);
    size_t cursor = 0;
    for (; count > 0; count--) {
        sum -= (uintptr_t)keel_map_next(&subject->map, &cursor);
    }
    assert_null(keel_map_next(&subject->map, &cursor));
    assert_int_equal(sum, 0);
}

static void a_map_agrees_with_an_array(void **state)
{
    static char values[2000];
    TestRandom random = {1};
    for (int round = 0; round < 24; round++) {
        Subject subject = {.has_ids = round % 2};
        size_t keys = (size_t)test_random_between(&random, 4, KEYS);
        for (size_t step = 0; step < sizeof values; step++) {
            size_t key = test_random(&random) % keys;
            test_memory_fail_after(test_random_between(&random, -1, 0));
            if (test_random(&random) % 3) {
                put(*state, &subject, key, &values[step]);
            } else {
                take(&subject, key);
            }
            if (step % 25 == 0) {
                assert_agrees(&subject);
            }
        }
        keel_map_free(&subject.map);
    }
}

static void a_replaced_value_brings_its_own_key(void **state)
{
    KeelMap map = {0};
    char *first = keel_copy_text(*state, "name");
    char *second = keel_copy_text(*state, "name");
    assert_true(keel_map_put(*state, &map, first, 4, first));
    assert_true(keel_map_put(*state, &map, second, 4, second));
    memset(first, 0, 4);
    keel_free(first);
    assert_ptr_equal(keel_map_get(&map, "name", 4), second);
    keel_map_free_with_values(&map);
    assert_null(keel_map_get(&map, "name", 4));
}

enum { MANY = 60000 };

static void assert_holds(const KeelMap *map, char *values)
{
    size_t count = 0;
    for (size_t id = 0; id < MANY; id++) {
        assert_ptr_equal(keel_map_get_id(map, id), values[id] ? &values[id] : NULL);
        count += (size_t)values[id];
    }
    assert_int_equal(map->count, count);
    char *value = NULL;
    for (size_t cursor = 0; (value = keel_map_next(map, &cursor)); count--) {
        assert_int_equal(*value, 1);
    }
    assert_int_equal(count, 0);
}

// Each put fails at every one of its allocations first.
static void a_large_map_agrees_and_grows_in_small_steps(void **state)
{
    static char values[MANY];
    TestRandom random = {2};
    KeelMap map = {0};
    for (size_t step = 0; step < (size_t)4 * MANY; step++) {
        size_t id = test_random(&random) % MANY;
        size_t used = keel_memory_used(*state);
        if (test_random(&random) % 8 == 0) {
            assert_ptr_equal(keel_map_remove_id(&map, id), values[id] ? &values[id] : NULL);
            values[id] = 0;
        }
        for (long count = 0; step % 5 > 0 && !values[id]; count++) {
            test_memory_fail_after(count);
            values[id] = (char)keel_map_put_id(*state, &map, id, &values[id]);
            assert_true(values[id] != test_memory_has_failed());
        }
        assert_true(map.count < 13000 || keel_memory_used(*state) - used <= 16384);
        if (step % 10000 == 0) {
            assert_holds(&map, values);
        }
    }
    assert_true(map.count > 40000);
    assert_holds(&map, values);
    keel_map_free(&map);
}

static void a_value_is_put_back_without_memory(void **state)
{
    static char value;
    KeelMap map = {0};
    for (uint64_t id = 0; id < MANY; id++) {
        assert_true(keel_map_put_id(*state, &map, MANY, &value));
        assert_ptr_equal(keel_map_remove_id(&map, MANY), &value);
        test_memory_fail_after(0);
        keel_map_put_back_id(*state, &map, id, &value);
        test_memory_fail_after(-1);
        assert_ptr_equal(keel_map_get_id(&map, id), &value);
        assert_true(keel_map_put_id(*state, &map, id + MANY + 1, &value));
    }
    assert_int_equal(map.count, 2 * MANY);
    keel_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(a_map_agrees_with_an_array),
        MEMORY_TEST(a_replaced_value_brings_its_own_key),
        MEMORY_TEST(a_large_map_agrees_and_grows_in_small_steps),
        MEMORY_TEST(a_value_is_put_back_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
