#include "tests/core/support/test.h"

#include "core/base/array.h"
#include "core/base/buffer.h"

#include <stdalign.h>

static void an_account_counts_its_blocks(void **state)
{
    char *block = keel_allocate(*state, 100);
    assert_memory_equal(block, (char[100]){0}, 100);
    assert_int_equal((uintptr_t)block % alignof(max_align_t), 0);
    assert_ptr_equal(keel_memory_of(block), *state);
    size_t overhead = keel_memory_used(*state) - 100;
    assert_in_range(overhead, 0, 32);
    block[9] = 'x';
    block = keel_reallocate(*state, block, 5000);
    assert_int_equal(keel_memory_used(*state), 5000 + overhead);
    block = keel_reallocate(*state, block, 10);
    assert_int_equal(keel_memory_used(*state), 10 + overhead);
    assert_int_equal(block[9], 'x');
    keel_free(block);
    keel_free(NULL);
}

static void *resize_and_count(void *context, void *block, size_t old_size, size_t new_size)
{
    *(size_t *)context += new_size - old_size;
    return keel_system_allocator.resize(NULL, block, old_size, new_size);
}

static void a_block_keeps_its_closed_account_alive(void **state)
{
    size_t bytes = 0;
    KeelMemory *other =
        keel_memory_open((KeelAllocator){.resize = resize_and_count, .context = &bytes});
    char *block = keel_copy_text(other, "kept");
    keel_memory_close(other);
    block = keel_reallocate(*state, block, 1000);
    assert_string_equal(block, "kept");
    assert_int_equal(keel_memory_used(*state), 0);
    assert_true(bytes > 1000);
    keel_free(block);
    assert_int_equal(bytes, 0);
}

static void a_failed_resize_keeps_the_block(void **state)
{
    char *block = keel_copy_bytes(*state, "a\0b", 3);
    size_t used = keel_memory_used(*state);
    test_memory_fail_after(0);
    assert_null(keel_reallocate(*state, block, 100));
    assert_null(keel_reallocate(*state, block, SIZE_MAX));
    assert_null(keel_allocate(*state, PTRDIFF_MAX));
    assert_memory_equal(block, "a\0b", 4);
    assert_int_equal(keel_memory_used(*state), used);
    keel_free(block);
}

static void an_array_agrees_with_a_fixed_one(void **state)
{
    TestRandom random = {1};
    KEEL_ARRAY(int) array = {0};
    int model[2000];
    size_t count = 0;
    for (int step = 0; step < 2000; step++) {
        if (count > 0 && test_random(&random) % 3 == 0) {
            size_t index = test_random(&random) % count;
            keel_array_remove(&array, index);
            for (count--; index < count; index++) {
                model[index] = model[index + 1];
            }
        } else {
            test_memory_fail_after(test_random_between(&random, -1, 0));
            bool is_pushed = keel_array_push(*state, &array, step);
            assert_true(is_pushed != test_memory_has_failed());
            model[count] = step;
            count += is_pushed;
        }
        assert_int_equal(array.count, count);
        assert_memory_equal(array.items, model, count * sizeof *model);
    }
    assert_false(keel_array_reserve(*state, &array, SIZE_MAX / 2));
    keel_array_free(&array);
    assert_true(array.items == NULL && array.count == 0 && array.capacity == 0);
}

static void a_buffer_is_always_a_c_string(void **state)
{
    KeelBuffer buffer = {.memory = *state};
    keel_buffer_truncate(&buffer, 0);
    assert_string_equal(keel_buffer_text(&buffer), "");
    keel_buffer_append(&buffer, NULL, 0);
    keel_buffer_append_text(&buffer, "hp");
    keel_buffer_append_byte(&buffer, '=');
    keel_buffer_format(&buffer, "%d%s", 100, "%");
    assert_string_equal(keel_buffer_text(&buffer), "hp=100%");
    keel_buffer_format(&buffer, "%5000s", "");
    assert_int_equal(strlen(buffer.bytes), 5007);
    keel_buffer_truncate(&buffer, 2);
    keel_buffer_truncate(&buffer, 9);
    assert_string_equal(buffer.bytes, "hp");
    assert_int_equal(buffer.size, 2);
    keel_buffer_free(&buffer);
}

static void a_failed_buffer_drops_all_that_follows(void **state)
{
    KeelBuffer buffer = {.memory = *state};
    keel_buffer_append_text(&buffer, "first");
    test_memory_fail_after(0);
    keel_buffer_format(&buffer, "%100s", "second");
    keel_buffer_append_byte(&buffer, '!');
    assert_true(buffer.failed);
    assert_string_equal(buffer.bytes, "first");
    keel_buffer_free(&buffer);
    keel_buffer_append_text(&buffer, "again");
    assert_string_equal(keel_buffer_text(&buffer), "again");
    assert_null(keel_buffer_extend(&buffer, SIZE_MAX - 3));
    assert_true(buffer.failed);
    keel_buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(an_account_counts_its_blocks),
        MEMORY_TEST(a_block_keeps_its_closed_account_alive),
        MEMORY_TEST(a_failed_resize_keeps_the_block),
        MEMORY_TEST(an_array_agrees_with_a_fixed_one),
        MEMORY_TEST(a_buffer_is_always_a_c_string),
        MEMORY_TEST(a_failed_buffer_drops_all_that_follows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
