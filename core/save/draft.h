// Building plain tables without a check at each step. For this folder only.
#pragma once

#include "core/value/table.h"

// A table that is being filled. After a failure it takes nothing more, so check once, at the end.
typedef struct KeelDraft {
    KeelMemory *memory;
    KeelError *error;
    KeelStatus status;
    KeelValue table; // nil until something is put in
} KeelDraft;

// Makes the table, even if it is to stay empty. False once the draft has failed.
bool keel_draft_is_ready(KeelDraft *draft);

// Each takes the value, and passes over nil. A NULL name means the end of the list.
void keel_draft_put(KeelDraft *draft, const char *name, KeelValue value);
void keel_draft_put_text(KeelDraft *draft, const char *name, const char *text);
void keel_draft_put_draft(KeelDraft *draft, const char *name, KeelDraft *inner);

// Gives the table, or nil if nothing was put in or the draft has failed.
KeelStatus keel_draft_finish(KeelDraft *draft, KeelValue *table);
