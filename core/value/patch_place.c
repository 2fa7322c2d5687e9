#include "core/value/patch_place.h"

#include "core/base/text.h"
#include "core/value/describe.h"
#include "core/value/entries.h"
#include "core/value/table.h"

KeelPlace keel_place_at(const KeelNode *node, size_t index)
{
    KeelPlace place = {.node = (KeelNode *)node, .slot = keel_node_slot(node, index)};
    if (!place.slot) {
        return place;
    }
    if (node->type == KEEL_STRUCT) {
        place.key = node->schema->fields[index].name;
    } else if (node->type == KEEL_SET) {
        place.key = place.slot->value.node->schema->name;
    } else if (index < node->list.count) {
        place.key = keel_integer((int64_t)index + 1);
    } else {
        place.key = node->entries.items[index - node->list.count].key;
    }
    return place;
}

static KeelSlot *table_slot(const KeelNode *table, KeelValue key)
{
    if (key.type == KEEL_INTEGER && key.integer > 0 && (uint64_t)key.integer <= table->list.count) {
        return &table->list.items[key.integer - 1];
    }
    KeelEntry *entry = keel_entries_find(&table->entries, key);
    return entry && entry->slot.value.type != KEEL_NIL ? &entry->slot : NULL;
}

static KeelStatus find_field(KeelNode *node, KeelValue key, KeelSlot **slot, KeelError *error)
{
    if (key.type != KEEL_STRING) {
        return keel_fail(error, KEEL_NOT_FOUND, "a %s takes its fields by name",
                         keel_schema_name(node->schema));
    }
    size_t field = 0;
    KeelStatus status =
        keel_schema_find_field(node->schema, key.string->bytes, key.string->size, &field, error);
    *slot = status == KEEL_OK ? &node->fields[field] : NULL;
    return status;
}

KeelSlot *keel_place_member(KeelValue value, KeelValue key)
{
    KeelSlot *slot = NULL;
    if (value.type == KEEL_TABLE) {
        slot = table_slot(value.node, key);
    } else if (value.type == KEEL_STRUCT) {
        find_field(value.node, key, &slot, NULL);
    }
    return slot && slot->value.type != KEEL_NIL ? slot : NULL;
}

// Selectors are a list of keys, each followed by its match. A stamp is the position of a match.
static KeelPatchStep selector(const KeelOverrides *overrides, size_t stamp)
{
    if (stamp == 0 || !overrides || !overrides->selectors ||
        stamp > overrides->selectors->list.count) {
        return (KeelPatchStep){0};
    }
    const KeelSlot *items = overrides->selectors->list.items;
    return (KeelPatchStep){items[stamp - 2].value, items[stamp - 1].value};
}

static bool steps_equal(KeelPatchStep a, KeelPatchStep b)
{
    return keel_value_equal(a.match, b.match) && keel_value_equal(a.key, b.key);
}

KeelPatchStep keel_place_name(KeelPlace place, const KeelOverrides *overrides)
{
    bool can_have_selector = place.slot && place.node->type == KEEL_TABLE;
    KeelPatchStep step = selector(overrides, can_have_selector ? place.slot->stamp : 0);
    return step.key.type != KEEL_NIL ? step : (KeelPatchStep){.key = place.key};
}

// Whether the element would match just as well in the base, so that the selector will find it.
static bool has_base_key(const KeelSlot *element, const KeelSlot *member)
{
    return element->stamp == 0 && !element->is_overridden && !member->is_overridden;
}

static KeelStatus add_selector(KeelMemory *memory, KeelOverrides *overrides, KeelPatchStep step)
{
    if (!overrides->selectors) {
        overrides->selectors = keel_node_new(memory, KEEL_TABLE, 0);
    }
    KeelNode *list = overrides->selectors;
    if (!list) {
        return KEEL_NO_MEMORY;
    }
    KeelStatus status = keel_table_append(list, keel_value_retain(step.key), NULL);
    if (status == KEEL_OK) {
        status = keel_table_append(list, keel_value_retain(step.match), NULL);
    }
    if (list->list.count % 2 != 0) {
        keel_table_remove(list, list->list.count);
    }
    return status;
}

static KeelStatus remember(KeelOverrides *overrides, KeelPlace place, KeelPatchStep step)
{
    const KeelSlot *member = keel_place_member(place.slot->value, step.key);
    if (!member || !has_base_key(place.slot, member)) {
        return KEEL_OK;
    }
    size_t count = overrides->selectors ? overrides->selectors->list.count : 0;
    size_t stamp = 2;
    while (stamp <= count && !steps_equal(selector(overrides, stamp), step)) {
        stamp += 2;
    }
    KeelStatus status =
        stamp <= count ? KEEL_OK : add_selector(keel_memory_of(place.node), overrides, step);
    if (status == KEEL_OK) {
        place.slot->stamp = stamp & KEEL_STAMP_MASK;
    }
    return status;
}

// An override may have changed the very key that selects, so what an element is known by counts
// most, then what it had in the base, and last what it has now.
static int rank(const KeelSlot *element, const KeelOverrides *overrides, KeelPatchStep step)
{
    if (steps_equal(selector(overrides, element->stamp), step)) {
        return 3;
    }
    const KeelSlot *member = keel_place_member(element->value, step.key);
    if (!member || !keel_value_equal(member->value, step.match)) {
        return 0;
    }
    return has_base_key(element, member) ? 2 : 1;
}

static KeelStatus select_element(KeelNode *list, const KeelOverrides *overrides, KeelPatchStep step,
                                 KeelPlace *place, KeelError *error)
{
    int best = 0;
    for (size_t i = 0; i < list->list.count; i++) {
        int own = rank(&list->list.items[i], overrides, step);
        if (own > best) {
            best = own;
            *place = keel_place_at(list, i);
        }
    }
    if (best > 0) {
        return KEEL_OK;
    }
    KeelNearest nearest = {.wanted =
                               step.match.type == KEEL_STRING ? step.match.string->bytes : ""};
    for (size_t i = 0; error && i < list->list.count; i++) {
        const KeelSlot *member = keel_place_member(list->list.items[i].value, step.key);
        if (member && member->value.type == KEEL_STRING) {
            keel_nearest_offer(&nearest, member->value.string->bytes);
        }
    }
    return keel_fail(error, KEEL_NOT_FOUND, "no element matches%s", keel_nearest_hint(&nearest));
}

static KeelPlace find_in_set(KeelNode *set, KeelValue type)
{
    for (size_t i = 0; i < set->list.count; i++) {
        KeelPlace place = keel_place_at(set, i);
        const char *name = keel_schema_name(set->list.items[i].value.node->schema);
        if (keel_value_equal(place.key, type) ||
            strcmp(strchr(name, ':') + 1, type.string->bytes) == 0) {
            return place;
        }
    }
    return (KeelPlace){set, type, NULL};
}

KeelStatus keel_place_step(KeelValue from, const KeelOverrides *overrides, KeelPatchStep step,
                           KeelPlace *place, KeelError *error)
{
    bool is_selector = step.match.type != KEEL_NIL;
    if (!keel_is_node(from) || (is_selector && from.type != KEEL_TABLE)) {
        return keel_fail(error, KEEL_NOT_FOUND, "what comes before is %s, not a %s",
                         keel_value_brief(from).text, is_selector ? "list" : "table or a struct");
    }
    *place = (KeelPlace){from.node, step.key, NULL};
    if (is_selector) {
        return select_element(from.node, overrides, step, place, error);
    }
    if (from.type == KEEL_STRUCT) {
        return find_field(from.node, step.key, &place->slot, error);
    }
    if (from.type == KEEL_TABLE) {
        place->slot = table_slot(from.node, step.key);
        return KEEL_OK;
    }
    if (step.key.type != KEEL_STRING) {
        return keel_fail(error, KEEL_NOT_FOUND, "a set takes a type's name, as in [base:Range]");
    }
    *place = find_in_set(from.node, step.key);
    return KEEL_OK;
}

static KeelStatus refuse_missing(KeelPlace place, KeelError *error)
{
    KeelNearest nearest = {.wanted = place.key.type == KEEL_STRING ? place.key.string->bytes : ""};
    KeelPlace other;
    for (size_t i = 0; error && (other = keel_place_at(place.node, i)).slot; i++) {
        if (other.key.type == KEEL_STRING && other.slot->value.type != KEEL_NIL) {
            keel_nearest_offer(&nearest, other.key.string->bytes);
        }
    }
    return keel_fail(error, KEEL_NOT_FOUND, "nothing is there%s", keel_nearest_hint(&nearest));
}

static KeelStatus name_step(KeelMemory *memory, const KeelPatchPath *path, size_t index,
                            KeelError *error)
{
    if (!error) {
        return KEEL_NOT_FOUND;
    }
    KeelBuffer whole = {.memory = memory};
    KeelBuffer step = {.memory = memory};
    keel_patch_path_print(&whole, path);
    keel_patch_step_print(&step, path->steps[index]);
    keel_error_set(error, "the path '%.300s' fails at '%.100s': %s", keel_buffer_text(&whole),
                   keel_buffer_text(&step), error->message);
    bool has_failed = whole.failed || step.failed;
    keel_buffer_free(&whole);
    keel_buffer_free(&step);
    return has_failed ? keel_fail_memory(error) : KEEL_NOT_FOUND;
}

KeelStatus keel_place_find(const KeelNode *root, KeelOverrides *overrides,
                           const KeelPatchPath *path, KeelPlace *place, KeelError *error)
{
    KeelValue from = keel_node_value((KeelNode *)root);
    for (size_t i = 0; i < path->count; i++) {
        KeelPatchStep step = path->steps[i];
        KeelStatus status = keel_place_step(from, overrides, step, place, error);
        if (status == KEEL_OK && !place->slot && i + 1 < path->count) {
            status = refuse_missing(*place, error);
        }
        if (status != KEEL_OK) {
            return name_step(keel_memory_of(root), path, i, error);
        }
        if (overrides && step.match.type != KEEL_NIL &&
            remember(overrides, *place, step) != KEEL_OK) {
            return keel_fail_memory(error);
        }
        from = keel_place_value(*place);
    }
    return KEEL_OK;
}

void keel_place_forget_selectors(KeelNode *node)
{
    KeelSlot *slot;
    for (size_t i = 0; (slot = keel_node_slot(node, i)); i++) {
        if (node->type == KEEL_TABLE) {
            slot->stamp = 0;
        }
        if (keel_is_node(slot->value)) {
            keel_place_forget_selectors(slot->value.node);
        }
    }
}
