// The folder of saves. Reads and writes run on a worker, one after another in the order given.
#pragma once

#include "core/base/array.h"
#include "core/base/handle.h"
#include "core/base/platform.h"
#include "core/save/file.h"

typedef enum KeelSlotAction {
    KEEL_SLOT_WRITE,
    KEEL_SLOT_READ,
    KEEL_SLOT_READ_PREVIOUS,
} KeelSlotAction;

typedef struct KeelSlotJob {
    KeelLink link;
    KeelSlotAction action;
    KeelHandle owner; // the caller's own
    char slot[KEEL_SAVE_SLOT_LIMIT + 1];
    KeelBuffer path;
    KeelBuffer previous_path;

    KeelBuffer summary; // the caller fills these two for a write, and a read fills them
    KeelBuffer body;
    bool has_previous; // after a read
    KeelStatus status;
    KeelError error;
} KeelSlotJob;

// Start with the first three members. Must not move.
typedef struct KeelSlots {
    const KeelPlatform *platform;
    KeelMemory *memory;
    const char *user_folder; // borrowed; NULL if nothing is stored

    KeelList waiting;
    KeelList running; // the worker's
    KeelList done;
    size_t unwritten_bytes;
    KeelJob job;
    KeelJobGroup group;
} KeelSlots;

// Checks the slot's name. Submit the job, or free it.
KeelStatus keel_slot_job_new(const KeelSlots *slots, KeelSlotAction action, KeelSaveBytes slot,
                             KeelSlotJob **job, KeelError *error);

// Harmless on NULL.
void keel_slot_job_free(KeelSlotJob *job);

// Adds to a read's message of failure how to get the save before, if there is one.
void keel_slot_job_advise(const KeelSlotJob *job, KeelError *error);

// Takes the job, unless too much is waiting for the disk already.
KeelStatus keel_slots_submit(KeelSlots *slots, KeelSlotJob *job, KeelError *error);

// Hands back the oldest job if it is done, or gives NULL.
KeelSlotJob *keel_slots_collect(KeelSlots *slots);

// Whether any job has yet to be handed back.
bool keel_slots_are_busy(const KeelSlots *slots);

// Blocks until every job is done.
void keel_slots_finish(KeelSlots *slots);

// Removes a save and the one before it, once every job is done.
KeelStatus keel_slots_remove(KeelSlots *slots, KeelSaveBytes slot, KeelError *error);

typedef struct KeelSlotInfo {
    char slot[KEEL_SAVE_SLOT_LIMIT + 1];
    KeelPathInfo file;
} KeelSlotInfo;

// Fills an empty buffer with an array of KeelSlotInfo, newest first.
KeelStatus keel_slots_list(const KeelSlots *slots, KeelBuffer *infos, KeelError *error);
