#include "core/value/set.h"

#include "core/value/describe.h"
#include "core/value/table.h"
#include "core/value/write.h"

KeelStatus keel_set_new(KeelMemory *memory, KeelStructFilter filter, KeelValue *set)
{
    KeelNode *node = keel_node_new(memory, KEEL_SET, 0);
    if (!node) {
        return KEEL_NO_MEMORY;
    }
    node->filter = (KeelStructFilter){keel_value_retain(filter.base), filter.exclude_base};
    *set = keel_node_value(node);
    return KEEL_OK;
}

KeelStructFilter keel_set_filter(const KeelNode *set)
{
    return set->type == KEEL_SET ? set->filter : (KeelStructFilter){0};
}

KeelValue keel_set_get(const KeelNode *set, size_t position)
{
    bool is_there = position >= 1 && position <= set->list.count;
    return is_there ? set->list.items[position - 1].value : (KeelValue){0};
}

size_t keel_set_count(const KeelNode *set)
{
    return set->list.count;
}

typedef bool (*Matcher)(const KeelSchema *schema, const char *name);

static bool matches(KeelValue item, Matcher matcher, const char *type)
{
    return item.type == KEEL_STRUCT && matcher(item.node->schema, type);
}

// The first that matches, or the position after the last.
static size_t find_position(const KeelNode *set, Matcher matcher, const char *type)
{
    size_t position = 1;
    while (position <= set->list.count && !matches(keel_set_get(set, position), matcher, type)) {
        position++;
    }
    return position;
}

KeelValue keel_set_find(const KeelNode *set, const char *type)
{
    KeelValue exact = keel_set_get(set, find_position(set, keel_schema_is, type));
    if (exact.type != KEEL_NIL) {
        return exact;
    }
    return keel_set_get(set, find_position(set, keel_schema_is_a, type));
}

// Removes those that match from `first` on, in one pass. The caller ends the write.
static size_t remove_matches(KeelWrite *write, size_t first, Matcher matcher, const char *type)
{
    KeelNode *set = write->node;
    size_t kept = first - 1;
    for (size_t i = kept; i < set->list.count; i++) {
        if (matches(set->list.items[i].value, matcher, type)) {
            keel_write_clear(write, &set->list.items[i]);
        } else {
            set->list.items[kept++] = set->list.items[i];
        }
    }
    size_t removed = set->list.count - kept;
    set->list.count = kept;
    keel_node_trim_list(set);
    return removed;
}

size_t keel_set_remove(KeelNode *set, const char *type)
{
    // The name may be borrowed from a struct that is about to go.
    KeelFullName name = keel_full_name("", type);
    KeelWrite write = {.node = set};
    size_t removed = remove_matches(&write, 1, keel_schema_is_a, name.text);
    if (removed > 0) {
        keel_write_end(&write);
    }
    return removed;
}

static KeelStatus check_item(KeelStructFilter filter, KeelValue item, KeelError *error)
{
    if (item.type != KEEL_STRUCT) {
        return keel_fail(error, KEEL_INVALID, "must be a struct, got %s",
                         keel_value_brief(item).text);
    }
    return keel_filter_check(filter, item.node->schema, error);
}

KeelStatus keel_set_take(KeelNode *set, KeelValue instance, KeelError *error)
{
    KeelWrite write = {.node = set, .value = instance};
    write.key = keel_integer((int64_t)set->list.count + 1);
    KeelStatus status = check_item(keel_set_filter(set), instance, error);
    if (status != KEEL_OK) {
        return keel_write_refuse(&write, status, error);
    }
    const char *type = keel_schema_name(instance.node->schema);
    size_t position = find_position(set, keel_schema_is, type);
    bool is_new = position > set->list.count;
    if (is_new && set->type == KEEL_TABLE) {
        return keel_table_append(set, instance, error);
    }
    write.key = keel_integer((int64_t)position);
    status = keel_write_admit(&write, keel_set_get(set, position), error);
    if (status != KEEL_OK) {
        return status;
    }
    if (is_new && !keel_array_push(keel_memory_of(set), &set->list, (KeelSlot){0})) {
        return keel_write_refuse_memory(&write, error);
    }
    set->is_overridden |= is_new;
    // A list may have held several of this type.
    remove_matches(&write, position + 1, keel_schema_is, type);
    keel_write_commit(&write, &set->list.items[position - 1]);
    return KEEL_OK;
}

static KeelStatus add_copy(KeelNode *set, KeelValue item, KeelError *error)
{
    size_t position = set->list.count + 1;
    KeelError reason;
    if (check_item(set->filter, item, &reason) != KEEL_OK) {
        return keel_fail(error, KEEL_INVALID, "item %zu %s", position, reason.message);
    }
    const char *type = keel_schema_name(item.node->schema);
    size_t first = find_position(set, keel_schema_is, type);
    if (first != position) {
        return keel_fail(error, KEEL_INVALID, "items %zu and %zu are both a %s; keep one", first,
                         position, type);
    }
    return keel_set_take(set, keel_value_retain(item), error);
}

KeelStatus keel_set_from(KeelMemory *memory, KeelStructFilter filter, KeelValue structs,
                         KeelValue *set, KeelError *error)
{
    if (structs.type == KEEL_TABLE && !keel_table_is_list(structs.node)) {
        return keel_fail(error, KEEL_INVALID, "it is not a list");
    }
    KeelValue made;
    if (keel_set_new(memory, filter, &made) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    for (size_t position = 1; position <= structs.node->list.count; position++) {
        KeelStatus status = add_copy(made.node, keel_set_get(structs.node, position), error);
        if (status != KEEL_OK) {
            keel_value_release(made);
            return status;
        }
    }
    *set = made;
    return KEEL_OK;
}
