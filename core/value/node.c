#include "core/value/node.h"

#include "core/value/entries.h"
#include "core/value/table.h"

#include <assert.h>

KeelNode *keel_node_new(KeelMemory *memory, KeelType type, size_t field_count)
{
    KeelNode *node = keel_allocate(memory, sizeof *node + field_count * sizeof(KeelSlot));
    if (node) {
        node->references = 1;
        node->type = type;
        node->size = KEEL_NODE_COST;
        node->height = 1;
    }
    return node;
}

KeelSlot *keel_node_slot(const KeelNode *node, size_t index)
{
    if (node->type == KEEL_STRUCT) {
        return index < node->schema->field_count ? (KeelSlot *)&node->fields[index] : NULL;
    }
    if (index < node->list.count) {
        return &node->list.items[index];
    }
    index -= node->list.count;
    bool has_entry = node->type == KEEL_TABLE && index < node->entries.count;
    return has_entry ? &node->entries.items[index].slot : NULL;
}

void keel_node_place(KeelNode *node, KeelSlot *slot, KeelValue value)
{
    if (keel_is_node(value)) {
        if (!node->id) {
            node->id = keel_handle_generate();
        }
        value.node->parent = node;
        value.node->home = node->id;
        value.node->field = node->type == KEEL_STRUCT ? (uint16_t)(slot - node->fields) : 0;
        value.node->places++;
    }
    KeelValue old = slot->value;
    slot->value = value;
    if (keel_is_node(old) && --old.node->places == 0) {
        old.node->parent = NULL;
    }
    keel_value_release(old);
}

KeelStatus keel_node_fill(KeelNode *node, KeelSlot *slot, KeelValue value)
{
    KeelValue copy;
    KeelStatus status = keel_value_copy(keel_memory_of(node), value, &copy);
    if (status != KEEL_OK) {
        return status;
    }
    keel_node_place(node, slot, copy);
    node->size += (uint32_t)keel_value_size(copy);
    if (keel_is_node(copy) && copy.node->height >= node->height) {
        node->height = (uint8_t)(copy.node->height + 1);
    }
    return KEEL_OK;
}

void keel_node_free(KeelNode *node)
{
    KeelSlot *slot;
    for (size_t i = 0; (slot = keel_node_slot(node, i)); i++) {
        keel_node_place(node, slot, (KeelValue){0});
    }
    if (node->type == KEEL_STRUCT) {
        keel_schema_release(node->schema);
    } else if (node->type == KEEL_TABLE) {
        keel_entries_free(&node->entries);
        keel_array_free(&node->list);
    } else {
        keel_value_release(node->filter.base);
        keel_array_free(&node->list);
    }
    keel_free(node);
}

void keel_node_trim_list(KeelNode *node)
{
    while (node->holes > 0 && node->list.items[node->list.count - 1].value.type == KEEL_NIL) {
        node->list.count--;
        node->holes--;
    }
}

size_t keel_value_measure_height(KeelValue value)
{
    if (!keel_is_node(value)) {
        return 0;
    }
    size_t below = 0;
    const KeelSlot *slot;
    for (size_t i = 0; (slot = keel_node_slot(value.node, i)); i++) {
        size_t height = keel_value_measure_height(slot->value);
        below = height > below ? height : below;
    }
    value.node->height = (uint8_t)(below + 1);
    return below + 1;
}

size_t keel_key_size(KeelValue key)
{
    return key.type == KEEL_STRING ? keel_value_size(key) : 0;
}

bool keel_node_next(const KeelNode *node, size_t *cursor, KeelPair *pair)
{
    if (node->type == KEEL_TABLE) {
        return keel_table_next(node, cursor, pair);
    }
    for (const KeelSlot *slot; (slot = keel_node_slot(node, *cursor));) {
        size_t index = (*cursor)++;
        if (slot->value.type != KEEL_NIL) {
            pair->key = node->type == KEEL_STRUCT ? node->schema->fields[index].name
                                                  : keel_integer((int64_t)index + 1);
            pair->value = slot->value;
            return true;
        }
    }
    return false;
}

KeelValue keel_node_value(KeelNode *node)
{
    return (KeelValue){.type = node->type, .node = node};
}

bool keel_node_is_from(const KeelNode *node, const KeelNode *parent)
{
    return node->home != 0 && node->home == parent->id;
}

void keel_node_set_owner(KeelNode *root, const KeelOwner *owner)
{
    assert(root->type == KEEL_STRUCT && !root->parent);
    root->owner = owner;
    root->home = 0; // it must stay a root
}

const KeelOwner *keel_node_owner(const KeelNode *node)
{
    while (node->parent) {
        node = node->parent;
    }
    return node->type == KEEL_STRUCT ? node->owner : NULL;
}

bool keel_node_is_overridden(const KeelNode *node)
{
    return node->is_overridden;
}

void keel_node_clear_marks(KeelNode *node)
{
    node->is_overridden = false;
    KeelSlot *slot;
    for (size_t i = 0; (slot = keel_node_slot(node, i)); i++) {
        slot->is_overridden = false;
        slot->is_added = false;
        slot->stamp = node->type == KEEL_STRUCT ? slot->stamp : 0;
        if (keel_is_node(slot->value)) {
            keel_node_clear_marks(slot->value.node);
        }
    }
}
