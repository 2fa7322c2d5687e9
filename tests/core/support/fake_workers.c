#include "tests/core/support/fake_workers.h"

KeelJob *fake_workers_start(FakeWorkers *workers)
{
    KeelJob *best = NULL;
    for (KeelLink *link = workers->queued.first; link; link = link->next) {
        KeelJob *job = KEEL_CONTAINER(link, KeelJob, link);
        if (!best || job->priority > best->priority) {
            best = job;
        }
    }
    if (best) {
        keel_list_append(&workers->running, &best->link);
    }
    return best;
}

KeelJob *fake_workers_finish(FakeWorkers *workers)
{
    if (!workers->running.first) {
        return NULL;
    }
    KeelJob *job = KEEL_CONTAINER(workers->running.first, KeelJob, link);
    job->run(job);
    job->group->unfinished--;
    keel_list_append(&job->group->finished, &job->link);
    return job;
}

static void submit(void *context, KeelJobGroup *group, KeelList *jobs)
{
    FakeWorkers *workers = context;
    group->unfinished += jobs->count;
    while (jobs->first) {
        KEEL_CONTAINER(jobs->first, KeelJob, link)->group = group;
        keel_list_append(&workers->queued, jobs->first);
    }
}

static bool withdraw(void *context, KeelJob *job)
{
    FakeWorkers *workers = context;
    if (job->link.list != &workers->queued) {
        return false;
    }
    keel_list_remove(&job->link);
    job->group->unfinished--;
    return true;
}

static void collect(void *context, KeelJobGroup *group, KeelList *finished)
{
    (void)context;
    while (group->finished.first) {
        keel_list_append(finished, group->finished.first);
    }
}

static void wait_for_group(void *context, KeelJobGroup *group)
{
    while (group->unfinished > 0) {
        fake_workers_start(context);
        fake_workers_finish(context);
    }
}

KeelWorkers fake_workers_open(FakeWorkers *workers)
{
    return (KeelWorkers){workers, submit, withdraw, collect, wait_for_group};
}
