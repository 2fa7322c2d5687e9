// Writing patches. patch_collect.c reads them back, and patch_rebase.c changes the base.
#include "core/value/patch.h"

#include "core/value/describe.h"
#include "core/value/entries.h"
#include "core/value/pairs.h"
#include "core/value/patch_place.h"
#include "core/value/set.h"
#include "core/value/struct.h"

void keel_overrides_free(KeelOverrides *overrides)
{
    if (overrides->selectors) {
        keel_value_release(keel_node_value(overrides->selectors));
    }
    if (overrides->orphans) {
        keel_value_release(keel_node_value(overrides->orphans));
    }
    *overrides = (KeelOverrides){0};
}

// The removal is an override even if the key is not there, since a later base may have it.
static KeelStatus remove_key(KeelNode *table, KeelValue key, KeelError *error)
{
    if (!keel_entries_find(&table->entries, key)) {
        if (!keel_entries_reserve(keel_memory_of(table), &table->entries, 1)) {
            return keel_fail_memory(error);
        }
        keel_entries_add(&table->entries, key);
        table->entries.live--;
    }
    keel_entries_find(&table->entries, key)->slot.is_overridden = true;
    keel_entries_find(&table->entries, key)->slot.is_added = false;
    return keel_table_take(table, key, (KeelValue){0}, error);
}

static KeelStatus write_in_table(KeelPlace place, KeelValue value, KeelError *error)
{
    size_t length = keel_table_length(place.node);
    uint64_t position =
        place.key.type == KEEL_INTEGER && place.key.integer > 0 ? (uint64_t)place.key.integer : 0;
    if (value.type == KEEL_NIL && position > 0 && position <= length) {
        return keel_fail(error, KEEL_INVALID, "to shorten a list, give the whole list");
    }
    if (value.type == KEEL_NIL) {
        return remove_key(place.node, place.key, error);
    }
    if (!place.slot && position > 0 && (length > 0 || position == 1)) {
        return keel_fail(error, KEEL_NOT_FOUND,
                         "the list's length is %zu; to lengthen it, give the whole list", length);
    }
    return keel_table_set(place.node, place.key, value, error);
}

static KeelStatus remove_from_set(KeelPlace place, KeelError *error)
{
    if (!place.slot) {
        return keel_fail(error, KEEL_NOT_FOUND, "the set has no such struct");
    }
    keel_table_remove(place.node, (size_t)(place.slot - place.node->list.items) + 1);
    return KEEL_OK;
}

static KeelStatus write_in_set(KeelPlace place, KeelValue value, KeelError *error)
{
    if (value.type == KEEL_NIL) {
        return remove_from_set(place, error);
    }
    if (value.type != KEEL_STRUCT || !keel_value_equal(value.node->schema->name, place.key)) {
        return keel_fail(error, KEEL_INVALID,
                         "must be a struct whose type's full name is %s, got %s",
                         keel_value_brief(place.key).text, keel_value_brief(value).text);
    }
    // The set's other structs go on following the base.
    bool was_overridden = place.node->is_overridden;
    KeelStatus status = keel_set_take(place.node, keel_value_retain(value), error);
    place.node->is_overridden = was_overridden;
    return status;
}

static KeelStatus write_place(KeelPlace place, KeelValue value, KeelError *error)
{
    if (place.node->type == KEEL_STRUCT) {
        return keel_struct_set(place.node, (size_t)(place.slot - place.node->fields), value, error);
    }
    return place.node->type == KEEL_TABLE ? write_in_table(place, value, error)
                                          : write_in_set(place, value, error);
}

static KeelStatus blame(const char *verb, const char *path, KeelStatus status, KeelError *error)
{
    if (error && status != KEEL_OK && status != KEEL_NO_MEMORY) {
        keel_error_set(error, "cannot %s '%.300s': %s", verb, path, error->message);
    }
    return status;
}

static bool is_item_of_emptied_list(KeelPlace place)
{
    return place.node->type == KEEL_TABLE && keel_table_count(place.node) == 0 &&
           place.key.type == KEEL_INTEGER && place.key.integer > 0;
}

// `text` has a NUL after its `size` bytes.
static KeelStatus write_entry(KeelNode *root, KeelOverrides *overrides, const char *text,
                              size_t size, KeelValue value, KeelPatchMode mode, KeelError *error)
{
    KeelPatchPath path;
    KeelStatus status = keel_patch_path_parse(keel_memory_of(root), text, size, &path, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelPlace place;
    status = keel_place_find(root, overrides, &path, &place, error);
    if (status == KEEL_OK && mode == KEEL_PATCH_KEEP && !path.is_removal &&
        is_item_of_emptied_list(place)) {
        status = KEEL_NOT_FOUND;
    }
    if (status == KEEL_OK) {
        status = write_place(place, path.is_removal ? (KeelValue){0} : value, error);
        blame("set", text, status, error);
    }
    keel_patch_path_free(&path);
    return status;
}

KeelStatus keel_patch_set(KeelNode *root, KeelOverrides *overrides, const char *path,
                          KeelValue value, KeelError *error)
{
    return write_entry(root, overrides, path, strlen(path), value, KEEL_PATCH_STRICT, error);
}

static KeelStatus keep_orphan(KeelMemory *memory, KeelOverrides *overrides, KeelPair entry,
                              KeelError *error)
{
    if (!overrides->orphans) {
        overrides->orphans = keel_node_new(memory, KEEL_TABLE, 0);
    }
    return overrides->orphans ? keel_table_set(overrides->orphans, entry.key, entry.value, error)
                              : keel_fail_memory(error);
}

static KeelStatus apply_entry(KeelNode *root, KeelOverrides *overrides, KeelPair entry,
                              KeelPatchMode mode, KeelError *error)
{
    if (entry.key.type != KEEL_STRING) {
        return keel_fail(error, KEEL_INVALID, "a path must be a string, as in \"hp\", got %s",
                         keel_value_brief(entry.key).text);
    }
    const KeelString *path = entry.key.string;
    if (mode == KEEL_PATCH_STRICT) {
        return write_entry(root, overrides, path->bytes, path->size, entry.value, mode, error);
    }
    KeelStatus status =
        write_entry(root, overrides, path->bytes, path->size, entry.value, mode, NULL);
    if (status == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    return status == KEEL_OK ? KEEL_OK : keep_orphan(keel_memory_of(root), overrides, entry, error);
}

static KeelStatus apply_entries(KeelNode *root, KeelOverrides *overrides, const KeelNode *patch,
                                KeelPatchMode mode, KeelError *error)
{
    size_t count = keel_table_count(patch);
    KeelPair *entries = keel_allocate(keel_memory_of(root), count * sizeof *entries);
    if (!entries) {
        return keel_fail_memory(error);
    }
    for (size_t i = 0, cursor = 0; i < count; i++) {
        keel_table_next(patch, &cursor, &entries[i]);
    }
    keel_pairs_sort(entries, count);
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < count && status == KEEL_OK; i++) {
        status = apply_entry(root, overrides, entries[i], mode, error);
    }
    keel_free(entries);
    return status;
}

KeelStatus keel_patch_apply(KeelNode *root, KeelOverrides *overrides, KeelValue patch,
                            KeelPatchMode mode, KeelError *error)
{
    if (patch.type == KEEL_NIL) {
        return KEEL_OK;
    }
    if (patch.type != KEEL_TABLE) {
        return keel_fail(error, KEEL_INVALID, "overrides must be a table of paths, got %s",
                         keel_value_brief(patch).text);
    }
    // Selectors matter within one patch too, which may change the key that they select by.
    KeelOverrides passing = {0};
    KeelStatus status =
        apply_entries(root, overrides ? overrides : &passing, patch.node, mode, error);
    if (passing.selectors) {
        keel_place_forget_selectors(root);
    }
    keel_overrides_free(&passing);
    return status;
}

// After a success the caller frees `path`, from which `place` borrows.
static KeelStatus find(const KeelNode *root, const char *text, KeelPatchPath *path,
                       KeelPlace *place, KeelError *error)
{
    KeelStatus status =
        keel_patch_path_parse(keel_memory_of(root), text, strlen(text), path, error);
    if (status == KEEL_OK) {
        status = keel_place_find(root, NULL, path, place, error);
    }
    if (status != KEEL_OK) {
        keel_patch_path_free(path);
    }
    return status;
}

KeelStatus keel_patch_get(const KeelNode *root, const char *path, KeelValue *value,
                          KeelError *error)
{
    KeelPatchPath steps;
    KeelPlace place;
    KeelStatus status = find(root, path, &steps, &place, error);
    if (status == KEEL_OK) {
        *value = keel_place_value(place);
        keel_patch_path_free(&steps);
    }
    return status;
}

static bool is_list(KeelValue value)
{
    return value.type == KEEL_SET || (value.type == KEEL_TABLE && keel_table_is_list(value.node));
}

// An item may replace another, so it works on a copy, which a failure drops.
static KeelStatus append_to_set(KeelPlace place, const KeelNode *items, KeelError *error)
{
    KeelValue larger;
    if (keel_value_copy(keel_memory_of(place.node), keel_place_value(place), &larger) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelStatus status = KEEL_OK;
    KeelPair item;
    for (size_t cursor = 0; status == KEEL_OK && keel_node_next(items, &cursor, &item);) {
        status = keel_set_take(larger.node, keel_value_retain(item.value), error);
    }
    if (status == KEEL_OK) {
        status = write_place(place, larger, error);
    }
    keel_value_release(larger);
    return status;
}

// In place, since many patches may each add to one list. A failure takes the new items out again.
static KeelStatus append_to_list(KeelNode *list, const KeelNode *items, KeelError *error)
{
    size_t length = keel_table_length(list);
    KeelStatus status = KEEL_OK;
    KeelPair item;
    for (size_t cursor = 0; status == KEEL_OK && keel_node_next(items, &cursor, &item);) {
        status = keel_table_append(list, keel_value_retain(item.value), error);
    }
    while (status != KEEL_OK && keel_table_length(list) > length) {
        keel_table_remove(list, keel_table_length(list));
    }
    return status;
}

static KeelStatus append_items(KeelPlace place, KeelValue items, KeelError *error)
{
    KeelValue list = keel_place_value(place);
    if (!is_list(list)) {
        return keel_fail(error, KEEL_INVALID, "it is %s, not a list", keel_value_brief(list).text);
    }
    if (!is_list(items)) {
        return keel_fail(error, KEEL_INVALID, "give the new items as a list, as in { item }");
    }
    return list.type == KEEL_SET ? append_to_set(place, items.node, error)
                                 : append_to_list(list.node, items.node, error);
}

KeelStatus keel_patch_append(KeelNode *root, const char *path, KeelValue items, KeelError *error)
{
    KeelPatchPath steps;
    KeelPlace place;
    KeelStatus status = find(root, path, &steps, &place, error);
    if (status == KEEL_OK) {
        status = blame("append to", path, append_items(place, items, error), error);
        keel_patch_path_free(&steps);
    }
    return status;
}
