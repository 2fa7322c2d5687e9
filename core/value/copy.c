#include "core/value/entries.h"
#include "core/value/table.h"

static KeelStatus copy_list(KeelNode *copy, const KeelNode *node)
{
    if (!keel_array_reserve(keel_memory_of(copy), &copy->list, node->list.count)) {
        return KEEL_NO_MEMORY;
    }
    copy->holes = node->holes;
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < node->list.count && status == KEEL_OK; i++) {
        copy->list.items[copy->list.count++] = (KeelSlot){0};
        status = keel_node_fill(copy, &copy->list.items[i], node->list.items[i].value);
    }
    return status;
}

static KeelStatus copy_table(KeelNode *copy, const KeelNode *node)
{
    if (!keel_entries_reserve(keel_memory_of(copy), &copy->entries, node->entries.live)) {
        return KEEL_NO_MEMORY;
    }
    KeelStatus status = copy_list(copy, node);
    KeelPair pair;
    size_t cursor = node->list.count;
    while (status == KEEL_OK && keel_table_next(node, &cursor, &pair)) {
        copy->size += (uint32_t)keel_key_size(pair.key);
        KeelSlot *slot = keel_entries_add(&copy->entries, pair.key);
        slot->is_added = false;
        status = keel_node_fill(copy, slot, pair.value);
    }
    return status;
}

static KeelStatus copy_struct(KeelNode *copy, const KeelNode *node)
{
    copy->schema = keel_schema_retain(node->schema);
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < node->schema->field_count && status == KEEL_OK; i++) {
        status = keel_node_fill(copy, &copy->fields[i], node->fields[i].value);
    }
    return status;
}

static KeelStatus copy_contents(KeelNode *copy, const KeelNode *node)
{
    if (node->type == KEEL_STRUCT) {
        return copy_struct(copy, node);
    }
    if (node->type == KEEL_TABLE) {
        return copy_table(copy, node);
    }
    copy->filter = node->filter;
    keel_value_retain(copy->filter.base);
    return copy_list(copy, node);
}

KeelStatus keel_value_copy(KeelMemory *memory, KeelValue value, KeelValue *copy)
{
    if (!keel_is_node(value)) {
        *copy = keel_value_retain(value);
        return KEEL_OK;
    }
    size_t field_count = value.type == KEEL_STRUCT ? value.node->schema->field_count : 0;
    KeelNode *node = keel_node_new(memory, value.type, field_count);
    if (!node) {
        return KEEL_NO_MEMORY;
    }
    KeelStatus status = copy_contents(node, value.node);
    if (status != KEEL_OK) {
        keel_node_free(node);
        return status;
    }
    *copy = keel_node_value(node);
    return KEEL_OK;
}
