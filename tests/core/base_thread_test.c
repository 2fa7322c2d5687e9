#include "tests/core/support/test.h"

#include "core/base/handle.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 50000 };

typedef struct Worker {
    KeelMemory *memory;
    KeelHandle handles[ROUNDS];
    void *block;
} Worker;

static Worker workers[THREADS];

static void run_workers(void *(*work)(void *worker))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
}

static void *generate_handles(void *context)
{
    Worker *worker = context;
    for (int i = 0; i < ROUNDS; i++) {
        worker->handles[i] = keel_handle_generate();
    }
    return NULL;
}

static void handles_are_unique_across_threads(void **state)
{
    (void)state;
    static bool is_taken[THREADS * ROUNDS];
    KeelHandle first = keel_handle_generate();
    assert_true(first != 0);
    run_workers(generate_handles);
    for (int i = 0; i < THREADS * ROUNDS; i++) {
        const KeelHandle *handle = &workers[i / ROUNDS].handles[i % ROUNDS];
        assert_true(i % ROUNDS == 0 || handle[0] > handle[-1]);
        assert_in_range(*handle - first, 1, sizeof is_taken);
        assert_false(is_taken[*handle - first - 1]);
        is_taken[*handle - first - 1] = true;
    }
}

static void *churn_blocks(void *context)
{
    Worker *worker = context;
    for (size_t i = 0; i < ROUNDS; i++) {
        keel_free(worker->block);
        worker->block = keel_reallocate(worker->memory, keel_allocate(worker->memory, i % 64), 8);
    }
    return NULL;
}

static void *free_block(void *context)
{
    keel_free(((Worker *)context)->block);
    return NULL;
}

// The sanitizers see to it that the last block, on whichever thread, frees the account once.
static void threads_share_an_account(void **state)
{
    (void)state;
    KeelMemory *memory = keel_memory_open(keel_system_allocator);
    void *sample = keel_allocate(memory, 8);
    size_t block_size = keel_memory_used(memory);
    keel_free(sample);
    for (int i = 0; i < THREADS; i++) {
        workers[i].memory = memory;
    }
    run_workers(churn_blocks);
    assert_int_equal(keel_memory_used(memory), THREADS * block_size);
    keel_memory_close(memory);
    run_workers(free_block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_are_unique_across_threads),
        cmocka_unit_test(threads_share_an_account),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
