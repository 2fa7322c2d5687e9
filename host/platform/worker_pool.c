// libuv's own pool has no priorities, and is shared with whatever else the process does with libuv.
#include "host/platform/worker_pool.h"

#include "host/platform/signals.h"

#include <sched.h>
#include <uv.h>

enum { THREAD_LIMIT = 8 };

typedef struct Pool {
    uv_mutex_t lock; // guards all that follows, and every group
    uv_cond_t job_queued;
    uv_cond_t group_finished;
    KeelHeap queue;
    uint64_t submitted;
    size_t unfinished;
    bool is_closing;
    uv_thread_t threads[THREAD_LIMIT];
    size_t thread_count;
    size_t thread_limit;
    unsigned last_worker;
} Pool;

static void count_out(Pool *pool, KeelJob *job)
{
    pool->unfinished--;
    if (--job->group->unfinished == 0) {
        uv_cond_broadcast(&pool->group_finished);
    }
}

// Called with the lock, which it gives up while the job runs.
static void run_first_job(Pool *pool, unsigned worker)
{
    KeelJob *job = KEEL_CONTAINER(pool->queue.first, KeelJob, place);
    keel_heap_remove(&pool->queue, &job->place);
    uv_mutex_unlock(&pool->lock);
    job->worker = worker;
    job->run(job);
    uv_mutex_lock(&pool->lock);
    keel_list_append(&job->group->finished, &job->link);
    count_out(pool, job);
}

// A worker that wakes must not push the thread that runs frames off its core.
static void give_way_to_frames(void)
{
#ifdef SCHED_BATCH
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#endif
}

static void work(void *context)
{
    Pool *pool = context;
    give_way_to_frames();
    uv_mutex_lock(&pool->lock);
    unsigned worker = ++pool->last_worker;
    while (!pool->is_closing) {
        if (pool->queue.first) {
            run_first_job(pool, worker);
        } else {
            uv_cond_wait(&pool->job_queued, &pool->lock);
        }
    }
    uv_mutex_unlock(&pool->lock);
}

static void start_threads(Pool *pool)
{
    if (pool->thread_limit == 0) {
        size_t cores = uv_available_parallelism();
        pool->thread_limit = cores < THREAD_LIMIT ? cores : THREAD_LIMIT;
    }
    while (pool->thread_count < pool->thread_limit && pool->thread_count < pool->unfinished &&
           signals_start_deaf_thread(&pool->threads[pool->thread_count], work, pool) == 0) {
        pool->thread_count++;
    }
}

static void submit(void *context, KeelJobGroup *group, KeelList *jobs)
{
    Pool *pool = context;
    uv_mutex_lock(&pool->lock);
    group->unfinished += jobs->count;
    pool->unfinished += jobs->count;
    while (jobs->first) {
        KeelJob *job = KEEL_CONTAINER(jobs->first, KeelJob, link);
        keel_list_remove(&job->link);
        job->group = group;
        job->place = (KeelHeapNode){.priority = job->priority, .order = pool->submitted++};
        keel_heap_add(&pool->queue, &job->place);
    }
    start_threads(pool);
    while (pool->thread_count == 0 && pool->queue.first) {
        run_first_job(pool, 0);
    }
    uv_mutex_unlock(&pool->lock);
    uv_cond_broadcast(&pool->job_queued);
}

static bool withdraw(void *context, KeelJob *job)
{
    Pool *pool = context;
    uv_mutex_lock(&pool->lock);
    bool is_queued = job->place.rank > 0;
    if (is_queued) {
        keel_heap_remove(&pool->queue, &job->place);
        count_out(pool, job);
    }
    uv_mutex_unlock(&pool->lock);
    return is_queued;
}

static void collect(void *context, KeelJobGroup *group, KeelList *finished)
{
    Pool *pool = context;
    uv_mutex_lock(&pool->lock);
    while (group->finished.first) {
        keel_list_append(finished, group->finished.first);
    }
    uv_mutex_unlock(&pool->lock);
}

static void wait_for_group(void *context, KeelJobGroup *group)
{
    Pool *pool = context;
    uv_mutex_lock(&pool->lock);
    while (group->unfinished > 0) {
        uv_cond_wait(&pool->group_finished, &pool->lock);
    }
    uv_mutex_unlock(&pool->lock);
}

static bool open_locks(Pool *pool)
{
    if (uv_mutex_init(&pool->lock) != 0) {
        return false;
    }
    if (uv_cond_init(&pool->job_queued) == 0) {
        if (uv_cond_init(&pool->group_finished) == 0) {
            return true;
        }
        uv_cond_destroy(&pool->job_queued);
    }
    uv_mutex_destroy(&pool->lock);
    return false;
}

bool worker_pool_open(KeelMemory *memory, KeelWorkers *workers)
{
    Pool *pool = keel_allocate(memory, sizeof *pool);
    if (!pool || !open_locks(pool)) {
        keel_free(pool);
        return false;
    }
    *workers = (KeelWorkers){pool, submit, withdraw, collect, wait_for_group};
    return true;
}

void worker_pool_close(KeelWorkers *workers)
{
    Pool *pool = workers->context;
    if (!pool) {
        return;
    }
    uv_mutex_lock(&pool->lock);
    pool->is_closing = true;
    uv_mutex_unlock(&pool->lock);
    uv_cond_broadcast(&pool->job_queued);
    for (size_t i = 0; i < pool->thread_count; i++) {
        uv_thread_join(&pool->threads[i]);
    }
    uv_cond_destroy(&pool->group_finished);
    uv_cond_destroy(&pool->job_queued);
    uv_mutex_destroy(&pool->lock);
    keel_free(pool);
    *workers = (KeelWorkers){0};
}
