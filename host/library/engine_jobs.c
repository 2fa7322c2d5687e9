// Background work on the engine's own threads.
#include "host/library/embedding.h"

// The engine hands back one pointer, and a job does not know its runtime.
typedef struct Errand {
    EngineJobs *jobs;
    KeelJob *job;
} Errand;

static void run_job(EngineJobs *jobs, KeelJob *job)
{
    job->run(job);
    pthread_mutex_lock(&jobs->lock);
    keel_list_append(&job->group->finished, &job->link);
    job->group->unfinished--;
    pthread_cond_broadcast(&jobs->has_finished);
    pthread_mutex_unlock(&jobs->lock);
}

// Once the job has finished the runtime may go, and the engine's allocator with it.
static void run_errand(void *context)
{
    Errand errand = *(Errand *)context;
    keel_free(context);
    run_job(errand.jobs, errand.job);
}

static void submit(void *context, KeelJobGroup *group, KeelList *list)
{
    KeelRuntime *runtime = context;
    EngineJobs *jobs = &runtime->jobs;
    while (list->first) {
        KeelJob *job = KEEL_CONTAINER(list->first, KeelJob, link);
        keel_list_remove(&job->link);
        job->group = group;
        job->worker = 0;
        pthread_mutex_lock(&jobs->lock);
        group->unfinished++;
        pthread_mutex_unlock(&jobs->lock);
        Errand *errand = keel_allocate(runtime->host.memory, sizeof *errand);
        if (errand) {
            *errand = (Errand){jobs, job};
            runtime->engine.start_job(runtime->context, run_errand, errand);
        } else {
            run_job(jobs, job);
        }
    }
}

// What the engine has been given cannot be taken back.
static bool withdraw(void *context, KeelJob *job)
{
    (void)context;
    (void)job;
    return false;
}

static void collect(void *context, KeelJobGroup *group, KeelList *finished)
{
    EngineJobs *jobs = &((KeelRuntime *)context)->jobs;
    pthread_mutex_lock(&jobs->lock);
    while (group->finished.first) {
        KeelLink *link = group->finished.first;
        keel_list_remove(link);
        keel_list_append(finished, link);
    }
    pthread_mutex_unlock(&jobs->lock);
}

static void wait_for_group(void *context, KeelJobGroup *group)
{
    EngineJobs *jobs = &((KeelRuntime *)context)->jobs;
    pthread_mutex_lock(&jobs->lock);
    while (group->unfinished > 0) {
        pthread_cond_wait(&jobs->has_finished, &jobs->lock);
    }
    pthread_mutex_unlock(&jobs->lock);
}

KeelWorkers engine_workers(KeelRuntime *runtime)
{
    return (KeelWorkers){runtime, submit, withdraw, collect, wait_for_group};
}
