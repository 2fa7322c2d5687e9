#include "core/save/slots.h"

#include "core/base/text.h"

#include <stdlib.h>

#define FOLDER "%s/saves"
#define ENDING ".sav"
#define PREVIOUS_ENDING ENDING ".bak"

// Packing may add a little to a body that does not compress.
enum { FILE_LIMIT = KEEL_SAVE_BODY_LIMIT + KEEL_SAVE_BODY_LIMIT / 16 };

static KeelSaveBytes bytes_of(const KeelBuffer *buffer)
{
    return (KeelSaveBytes){keel_buffer_text(buffer), buffer->size};
}

KeelStatus keel_slot_job_new(const KeelSlots *slots, KeelSlotAction action, KeelSaveBytes slot,
                             KeelSlotJob **job, KeelError *error)
{
    KeelStatus status = keel_save_check_slot(slot.bytes, slot.size, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (!slots->user_folder) {
        return keel_fail(error, KEEL_REFUSED, "this run has no user folder to keep saves in");
    }
    KeelSlotJob *made = keel_allocate(slots->memory, sizeof *made);
    if (!made) {
        return keel_fail_memory(error);
    }
    made->action = action;
    memcpy(made->slot, slot.bytes, slot.size);
    made->path = made->previous_path = made->summary = made->body =
        (KeelBuffer){.memory = slots->memory};
    keel_buffer_format(&made->path, FOLDER "/%s" ENDING, slots->user_folder, made->slot);
    keel_buffer_format(&made->previous_path, FOLDER "/%s" PREVIOUS_ENDING, slots->user_folder,
                       made->slot);
    if (made->path.failed || made->previous_path.failed) {
        keel_slot_job_free(made);
        return keel_fail_memory(error);
    }
    *job = made;
    return KEEL_OK;
}

void keel_slot_job_free(KeelSlotJob *job)
{
    if (job) {
        keel_buffer_free(&job->path);
        keel_buffer_free(&job->previous_path);
        keel_buffer_free(&job->summary);
        keel_buffer_free(&job->body);
        keel_free(job);
    }
}

void keel_slot_job_advise(const KeelSlotJob *job, KeelError *error)
{
    if (job->has_previous) {
        keel_error_set(error,
                       "%s; the save before it is kept: rename %s" PREVIOUS_ENDING " to %s" ENDING
                       ", or read it with { previous = true }",
                       error->message, job->slot, job->slot);
    }
}

static KeelStatus read_save(const KeelFileSystem *files, const char *path, KeelBuffer *summary,
                            KeelBuffer *body, KeelError *error)
{
    KeelBuffer file = {.memory = body->memory};
    KeelStatus status = files->read(files->context, path, FILE_LIMIT, &file, error);
    if (status == KEEL_OK) {
        KeelSaveBytes found = {0};
        status = keel_save_file_unpack(bytes_of(&file), &found, body, error);
        if (status != KEEL_OK) {
            keel_error_set(error, "%s %s", path, error->message);
        } else if (summary) {
            keel_buffer_append(summary, found.bytes, found.size);
            status = summary->failed ? keel_fail_memory(error) : KEEL_OK;
        }
    }
    keel_buffer_free(&file);
    return status;
}

static void run_read(const KeelFileSystem *files, KeelSlotJob *job)
{
    bool wants_previous = job->action == KEEL_SLOT_READ_PREVIOUS;
    const char *previous = job->previous_path.bytes;
    KeelPathInfo info;
    job->has_previous =
        !wants_previous && files->inspect(files->context, previous, &info, NULL) == KEEL_OK;
    job->status = read_save(files, wants_previous ? previous : job->path.bytes, &job->summary,
                            &job->body, &job->error);
}

// A damaged save must not take the place of the good one before it.
static bool is_worth_keeping(const KeelFileSystem *files, const KeelSlotJob *job)
{
    KeelBuffer body = {.memory = job->body.memory};
    KeelError error;
    KeelStatus status = read_save(files, job->path.bytes, NULL, &body, &error);
    keel_buffer_free(&body);
    return status != KEEL_DAMAGED;
}

static void run_write(const KeelFileSystem *files, KeelSlotJob *job)
{
    KeelBuffer file = {.memory = job->body.memory};
    job->status =
        keel_save_file_pack(&file, bytes_of(&job->summary), bytes_of(&job->body), &job->error);
    if (job->status == KEEL_OK && is_worth_keeping(files, job)) {
        job->status =
            files->replace_keeping(files->context, job->path.bytes, job->previous_path.bytes,
                                   file.bytes, file.size, &job->error);
    } else if (job->status == KEEL_OK) {
        job->status =
            files->replace(files->context, job->path.bytes, file.bytes, file.size, &job->error);
    }
    keel_buffer_free(&file);
}

static void run_jobs(KeelJob *batch)
{
    const KeelSlots *slots = KEEL_CONTAINER(batch, KeelSlots, job);
    for (KeelLink *link = slots->running.first; link; link = link->next) {
        KeelSlotJob *job = KEEL_CONTAINER(link, KeelSlotJob, link);
        if (job->action == KEEL_SLOT_WRITE) {
            run_write(&slots->platform->files, job);
        } else {
            run_read(&slots->platform->files, job);
        }
    }
}

// Takes back what the worker has finished, and gives it all that has been waiting.
static void pump(KeelSlots *slots)
{
    const KeelWorkers *workers = &slots->platform->workers;
    KeelList batches = {0};
    if (slots->running.first) {
        workers->collect(workers->context, &slots->group, &batches);
    }
    if (batches.first) {
        keel_list_remove(batches.first);
        keel_list_move_all(&slots->running, &slots->done);
    }
    if (!slots->running.first && slots->waiting.first) {
        keel_list_move_all(&slots->waiting, &slots->running);
        slots->unwritten_bytes = 0;
        slots->job = (KeelJob){.run = run_jobs, .priority = INT64_MAX};
        keel_list_append(&batches, &slots->job.link);
        workers->submit(workers->context, &slots->group, &batches);
    }
}

KeelStatus keel_slots_submit(KeelSlots *slots, KeelSlotJob *job, KeelError *error)
{
    if (slots->unwritten_bytes > KEEL_SAVE_BODY_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "more than 1 GiB of saves is waiting for the disk; wait for a write");
    }
    slots->unwritten_bytes += job->body.size;
    keel_list_append(&slots->waiting, &job->link);
    pump(slots);
    return KEEL_OK;
}

KeelSlotJob *keel_slots_collect(KeelSlots *slots)
{
    if (!slots->done.first) {
        pump(slots);
    }
    KeelLink *link = slots->done.first;
    if (!link) {
        return NULL;
    }
    keel_list_remove(link);
    return KEEL_CONTAINER(link, KeelSlotJob, link);
}

bool keel_slots_are_busy(const KeelSlots *slots)
{
    return slots->running.first || slots->done.first;
}

void keel_slots_finish(KeelSlots *slots)
{
    while (slots->running.first) {
        slots->platform->workers.wait(slots->platform->workers.context, &slots->group);
        pump(slots);
    }
}

KeelStatus keel_slots_remove(KeelSlots *slots, KeelSaveBytes slot, KeelError *error)
{
    KeelSlotJob *job = NULL;
    KeelStatus status = keel_slot_job_new(slots, KEEL_SLOT_WRITE, slot, &job, error);
    if (status != KEEL_OK) {
        return status;
    }
    keel_slots_finish(slots);
    const KeelFileSystem *files = &slots->platform->files;
    status = files->remove(files->context, job->previous_path.bytes, error);
    if (status == KEEL_OK || status == KEEL_NOT_FOUND) {
        KeelStatus second = files->remove(files->context, job->path.bytes, error);
        status = second == KEEL_NOT_FOUND ? status : second;
    }
    keel_slot_job_free(job);
    return status;
}

static KeelStatus note_save(void *context, const char *name, KeelPathInfo file, KeelError *error)
{
    KeelBuffer *infos = context;
    size_t size = strlen(name) - strlen(ENDING);
    if ((file.kind == KEEL_PATH_FILE || file.kind == KEEL_PATH_LINK) &&
        keel_text_ends_with(name, ENDING) && keel_save_check_slot(name, size, NULL) == KEEL_OK) {
        KeelSlotInfo info = {.file = file};
        memcpy(info.slot, name, size);
        keel_buffer_append(infos, &info, sizeof info);
    }
    return infos->failed ? keel_fail_memory(error) : KEEL_OK;
}

static int compare_newest_first(const void *left, const void *right)
{
    const KeelSlotInfo *a = left;
    const KeelSlotInfo *b = right;
    if (a->file.modified_at != b->file.modified_at) {
        return a->file.modified_at > b->file.modified_at ? -1 : 1;
    }
    return strcmp(a->slot, b->slot);
}

KeelStatus keel_slots_list(const KeelSlots *slots, KeelBuffer *infos, KeelError *error)
{
    if (!slots->user_folder) {
        return KEEL_OK;
    }
    const KeelFileSystem *files = &slots->platform->files;
    KeelBuffer folder = {.memory = slots->memory};
    keel_buffer_format(&folder, FOLDER, slots->user_folder);
    KeelFolderVisitor visitor = {infos, note_save};
    KeelStatus status = folder.failed ? keel_fail_memory(error)
                                      : files->list(files->context, folder.bytes, visitor, error);
    keel_buffer_free(&folder);
    if (infos->size > 0) {
        qsort(infos->bytes, infos->size / sizeof(KeelSlotInfo), sizeof(KeelSlotInfo),
              compare_newest_first);
    }
    return status == KEEL_NOT_FOUND ? KEEL_OK : status;
}
