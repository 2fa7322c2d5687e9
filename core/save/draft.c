#include "core/save/draft.h"

#include <string.h>

bool keel_draft_is_ready(KeelDraft *draft)
{
    if (draft->status == KEEL_OK && draft->table.type == KEEL_NIL &&
        keel_table_new(draft->memory, &draft->table) != KEEL_OK) {
        draft->status = keel_fail_memory(draft->error);
    }
    return draft->status == KEEL_OK;
}

void keel_draft_put(KeelDraft *draft, const char *name, KeelValue value)
{
    if (value.type == KEEL_NIL || !keel_draft_is_ready(draft)) {
        keel_value_release(value);
    } else if (name) {
        draft->status = keel_table_take_named(draft->table.node, name, value, draft->error);
    } else {
        draft->status = keel_table_append(draft->table.node, value, draft->error);
    }
}

void keel_draft_put_text(KeelDraft *draft, const char *name, const char *text)
{
    KeelValue string = {0};
    if (text && draft->status == KEEL_OK &&
        keel_string_new(draft->memory, text, strlen(text), &string) != KEEL_OK) {
        draft->status = keel_fail_memory(draft->error);
    }
    keel_draft_put(draft, name, string);
}

void keel_draft_put_draft(KeelDraft *draft, const char *name, KeelDraft *inner)
{
    KeelValue table;
    KeelStatus status = keel_draft_finish(inner, &table);
    if (draft->status == KEEL_OK) {
        draft->status = status;
    }
    keel_draft_put(draft, name, table);
}

KeelStatus keel_draft_finish(KeelDraft *draft, KeelValue *table)
{
    if (draft->status != KEEL_OK) {
        keel_value_release(draft->table);
        draft->table = (KeelValue){0};
    }
    *table = draft->table;
    return draft->status;
}
