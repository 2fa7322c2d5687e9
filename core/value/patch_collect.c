// From a struct's marks to a patch.
#include "core/value/patch_place.h"
#include "core/value/table.h"

#include <math.h>

typedef struct Collector {
    KeelMemory *memory;
    const KeelOverrides *overrides;
    KeelPatchScope scope;
    KeelPatchPath path; // borrowed steps, to where the walk is
    KeelBuffer text;
    KeelError *error;
} Collector;

static bool has_marks(const KeelSlot *slot)
{
    if (slot->is_overridden || !keel_is_node(slot->value)) {
        return slot->is_overridden;
    }
    bool is_marked = slot->value.node->is_overridden;
    const KeelSlot *inner;
    for (size_t i = 0; !is_marked && (inner = keel_node_slot(slot->value.node, i)); i++) {
        is_marked = has_marks(inner);
    }
    return is_marked;
}

// In a table that was empty, a patch could not tell such a key from an item that a list has lost.
static bool has_position_on_empty_base(const KeelNode *table)
{
    bool has_position = false;
    for (size_t i = 0; i < table->entries.count; i++) {
        const KeelEntry *entry = &table->entries.items[i];
        if (entry->slot.value.type == KEEL_NIL) {
            continue;
        }
        if (!entry->slot.is_added) {
            return false;
        }
        has_position |= entry->key.type == KEEL_INTEGER && entry->key.integer > 0;
    }
    return has_position;
}

// A path cannot spell an actor, a player or an infinity, so a write under one takes its table.
static bool is_overridden_whole(const KeelNode *node)
{
    bool is_whole =
        node->is_overridden || (node->type == KEEL_TABLE && has_position_on_empty_base(node));
    for (size_t i = 0; !is_whole && node->type == KEEL_TABLE && i < node->entries.count; i++) {
        const KeelEntry *entry = &node->entries.items[i];
        bool is_infinite = entry->key.type == KEEL_FLOAT && isinf(entry->key.number);
        is_whole = (is_infinite || keel_is_reference(entry->key)) && has_marks(&entry->slot);
    }
    return is_whole;
}

// Makes the patch at its first entry, since most structs have none.
static KeelStatus add_entry(Collector *collector, KeelValue *patch, KeelValue value)
{
    const KeelBuffer *text = &collector->text;
    KeelValue key;
    if (text->failed ||
        (patch->type == KEEL_NIL && keel_table_new(collector->memory, patch) != KEEL_OK) ||
        keel_string_new(collector->memory, text->bytes, text->size, &key) != KEEL_OK) {
        return keel_fail_memory(collector->error);
    }
    KeelStatus status = keel_table_set(patch->node, key, value, collector->error);
    keel_value_release(key);
    return status;
}

static KeelStatus add_override(Collector *collector, KeelValue *patch, KeelValue value)
{
    collector->path.is_removal = value.type == KEEL_NIL;
    keel_buffer_truncate(&collector->text, 0);
    keel_patch_path_print(&collector->text, &collector->path);
    return add_entry(collector, patch, value.type == KEEL_NIL ? keel_boolean(true) : value);
}

static bool is_left_out(const Collector *collector, KeelPlace place)
{
    return collector->scope == KEEL_PATCH_SAVED && place.node->type == KEEL_STRUCT &&
           place.node->schema->fields[place.slot - place.node->fields].is_unsaved;
}

static KeelStatus collect_marks(Collector *collector, const KeelNode *node, KeelValue *patch)
{
    KeelStatus status = KEEL_OK;
    KeelPlace place;
    for (size_t i = 0; status == KEEL_OK && (place = keel_place_at(node, i)).slot; i++) {
        KeelValue value = place.slot->value;
        if ((!place.slot->is_overridden && !keel_is_node(value)) || is_left_out(collector, place)) {
            continue;
        }
        KeelPatchPath *path = &collector->path;
        path->steps[path->count++] = keel_place_name(place, collector->overrides);
        status = place.slot->is_overridden || is_overridden_whole(value.node)
                     ? add_override(collector, patch, value)
                     : collect_marks(collector, value.node, patch);
        path->count--;
    }
    return status;
}

// Whether the patch sets or removes the place that `text` leads to.
static bool has_place(KeelValue patch, KeelBuffer *text)
{
    size_t size = text->size;
    keel_buffer_append_text(text, KEEL_PATCH_REMOVAL);
    bool has = !text->failed && patch.type == KEEL_TABLE &&
               (keel_table_get_named(patch.node, text->bytes, size).type != KEEL_NIL ||
                keel_table_get_named(patch.node, text->bytes, text->size).type != KEEL_NIL);
    keel_buffer_truncate(text, size);
    return has;
}

// An orphan ends when its place, or one around it, is written to.
static bool is_wanted(Collector *collector, const KeelNode *root, const KeelPatchPath *path,
                      KeelValue written)
{
    KeelValue from = keel_node_value((KeelNode *)root);
    for (size_t i = 0; i < path->count; i++) {
        KeelPlace place = {0};
        keel_place_step(from, collector->overrides, path->steps[i], &place, NULL);
        from = keel_place_value(place);
        keel_patch_step_print(&collector->text, place.slot
                                                    ? keel_place_name(place, collector->overrides)
                                                    : path->steps[i]);
        if (has_place(written, &collector->text) || (place.slot && is_left_out(collector, place))) {
            return false;
        }
    }
    return true;
}

static KeelStatus collect_orphan(Collector *collector, const KeelNode *root, KeelPair orphan,
                                 KeelValue written, KeelValue *patch)
{
    const KeelString *text = orphan.key.string;
    KeelPatchPath path;
    KeelStatus status =
        keel_patch_path_parse(collector->memory, text->bytes, text->size, &path, NULL);
    keel_buffer_truncate(&collector->text, 0);
    bool is_kept = status != KEEL_OK || is_wanted(collector, root, &path, written);
    keel_buffer_truncate(&collector->text, 0);
    if (status == KEEL_OK) {
        keel_patch_path_print(&collector->text, &path);
        keel_patch_path_free(&path);
    } else {
        keel_buffer_append(&collector->text, text->bytes, text->size);
    }
    if (status == KEEL_NO_MEMORY || collector->text.failed) {
        return keel_fail_memory(collector->error);
    }
    return is_kept ? add_entry(collector, patch, orphan.value) : KEEL_OK;
}

static KeelStatus collect_orphans(Collector *collector, const KeelNode *root, KeelValue *patch)
{
    KeelValue written = *patch;
    *patch = (KeelValue){0};
    KeelStatus status = KEEL_OK;
    if (collector->scope != KEEL_PATCH_ORPHANS &&
        keel_value_copy(collector->memory, written, patch) != KEEL_OK) {
        status = keel_fail_memory(collector->error);
    }
    const KeelNode *orphans = collector->overrides->orphans;
    KeelPair orphan;
    for (size_t cursor = 0; status == KEEL_OK && keel_table_next(orphans, &cursor, &orphan);) {
        status = collect_orphan(collector, root, orphan, written, patch);
    }
    keel_value_release(written);
    return status;
}

KeelStatus keel_patch_collect(KeelMemory *memory, const KeelNode *root,
                              const KeelOverrides *overrides, KeelPatchScope scope,
                              KeelValue *patch, KeelError *error)
{
    Collector collector = {memory, overrides, scope, .text = {.memory = memory}, .error = error};
    bool has_orphans = overrides && overrides->orphans;
    KeelValue made = {0};
    KeelStatus status = KEEL_OK;
    if (has_orphans || scope != KEEL_PATCH_ORPHANS) {
        status = collect_marks(&collector, root, &made);
    }
    if (has_orphans && status == KEEL_OK) {
        status = collect_orphans(&collector, root, &made);
    }
    keel_buffer_free(&collector.text);
    if (status == KEEL_OK) {
        *patch = made;
    } else {
        keel_value_release(made);
    }
    return status;
}
