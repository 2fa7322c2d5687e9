#include "core/base/pool.h"

#include "tests/core/support/test.h"

#include <string.h>

enum { BLOCKS = 20000, MEBIBYTE = 1 << 20 };

typedef struct Source {
    size_t bytes;
    bool refuses;
} Source;

typedef struct Block {
    unsigned char *bytes;
    size_t size;
    unsigned char filling;
} Block;

static void *resize_source(void *context, void *block, size_t old_size, size_t new_size)
{
    Source *source = context;
    if (source->refuses && new_size > 0) {
        return NULL;
    }
    source->bytes += new_size - old_size;
    return keel_system_allocator.resize(NULL, block, old_size, new_size);
}

static void check_filling(const Block *block, size_t size)
{
    if (size > 0) {
        assert_int_equal(block->bytes[0], block->filling);
        assert_int_equal(memcmp(block->bytes, block->bytes + 1, size - 1), 0);
    }
}

static bool resize(KeelPool *pool, Block *block, size_t size, unsigned char filling)
{
    check_filling(block, block->size);
    unsigned char *bytes = keel_pool_resize(pool, block->bytes, block->size, size);
    if (!bytes && size > 0) {
        return false;
    }
    block->bytes = bytes;
    if (bytes) {
        check_filling(block, size < block->size ? size : block->size);
        assert_int_equal((uintptr_t)bytes % KEEL_POOL_GRAIN, 0);
        memset(bytes, filling, size);
    }
    *block = (Block){bytes, size, filling};
    return true;
}

static void blocks_keep_their_bytes_through_resizes_and_failures(void **state)
{
    (void)state;
    static Block blocks[BLOCKS];
    TestRandom random = {1};
    Source source = {0};
    KeelPool pool = {.source = {.resize = resize_source, .context = &source}};
    for (int step = 0; step < 5 * BLOCKS; step++) {
        Block *block = &blocks[test_random_between(&random, 0, BLOCKS - 1)];
        int64_t size = test_random_between(&random, -60, KEEL_POOL_LARGEST + 60);
        source.refuses = test_random_fraction(&random) < 0.5;
        bool is_resized = resize(&pool, block, size > 0 ? (size_t)size : 0, (unsigned char)step);
        assert_true(is_resized || source.refuses);
    }
    for (int i = 0; i < BLOCKS; i++) {
        assert_true(resize(&pool, &blocks[i], 0, 0));
    }
    keel_pool_free(&pool);
    assert_int_equal(source.bytes, 0);
}

static void memory_goes_back_as_blocks_are_freed(void **state)
{
    (void)state;
    static Block blocks[BLOCKS];
    Source source = {0};
    KeelPool pool = {.source = {.resize = resize_source, .context = &source}};
    for (size_t size = 64; size <= KEEL_POOL_LARGEST; size += 64) {
        for (int i = 0; i < BLOCKS; i++) {
            assert_true(resize(&pool, &blocks[i], size, 1));
        }
        assert_in_range(source.bytes, size * BLOCKS, size * BLOCKS + MEBIBYTE);
        for (int i = 0; i < BLOCKS; i++) {
            assert_true(resize(&pool, &blocks[i], 0, 0));
        }
        assert_in_range(source.bytes, 0, MEBIBYTE);
    }
    keel_pool_free(&pool);
    assert_int_equal(source.bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_keep_their_bytes_through_resizes_and_failures),
        cmocka_unit_test(memory_goes_back_as_blocks_are_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
