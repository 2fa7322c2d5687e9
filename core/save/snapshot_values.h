// Values to plain data and back. The codec maps references too, but into bytes, and a snapshot is
// a table that scripts read, change and write as JSON. For this folder only.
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
