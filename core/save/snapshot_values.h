// Values to plain data and back. For this folder only.
#pragma once

#include "core/prefab/tables.h"
#include "core/save/snapshot.h"

// How actors are numbered in the data. Each direction uses one function.
typedef struct KeelNumbering {
    const KeelStage *stage;
    void *context;
    int64_t (*id_of)(void *context, KeelActorId actor); // 0 if it has no record
    KeelActorId (*actor_of)(void *context, int64_t id); // 0 if there is no such record
} KeelNumbering;

// What a reference becomes whose actor is not there: one that has been destroyed.
#define KEEL_GONE_ACTOR keel_reference_make(KEEL_ACTOR_REFERENCE, KEEL_SLOT_COUNT - 1, 0)

KeelStatus keel_value_pack(KeelNumbering numbering, KeelValue value, KeelValue *packed,
                           KeelError *error);
KeelStatus keel_value_unpack(KeelNumbering numbering, KeelValue packed, KeelValue *value,
                             KeelError *error);

// A table that is being filled. After a failure it takes nothing more, so check once, at the end.
typedef struct KeelDraft {
    KeelMemory *memory;
    KeelError *error;
    KeelStatus status;
    KeelValue table; // nil until something is put in
} KeelDraft;

// Each takes the value, and passes over nil. A NULL name means the end of the list.
void keel_draft_put(KeelDraft *draft, const char *name, KeelValue value);
void keel_draft_put_text(KeelDraft *draft, const char *name, const char *text);
void keel_draft_put_draft(KeelDraft *draft, const char *name, KeelDraft *inner);

// Gives the table, or nil if nothing was put in or the draft has failed.
KeelStatus keel_draft_finish(KeelDraft *draft, KeelValue *table);
