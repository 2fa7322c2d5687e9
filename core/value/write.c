#include "core/value/write.h"

#include "core/value/describe.h"

// Where a node stands in its tree.
typedef struct Position {
    const KeelNode *root;
    size_t level;  // 1 for the root
    int64_t times; // how often it counts towards the root's size
} Position;

static Position position_of(const KeelNode *node)
{
    Position position = {node, 1, 1};
    while (position.root->parent) {
        position.times *= position.root->places;
        position.root = position.root->parent;
        position.level++;
    }
    return position;
}

KeelStatus keel_write_refuse(KeelWrite *write, KeelStatus status, KeelError *error)
{
    if (error && status != KEEL_NO_MEMORY) {
        KeelValuePath path = {0};
        keel_value_path_prepend(&path, write->key);
        KeelBrief root = keel_value_path_complete(&path, write->node);
        keel_error_set(error, "'%s' of %s %s", path.text, root.text, error->message);
    }
    keel_value_release(write->value);
    write->value = (KeelValue){0};
    return status;
}

KeelStatus keel_write_refuse_memory(KeelWrite *write, KeelError *error)
{
    return keel_write_refuse(write, keel_fail_memory(error), error);
}

static bool is_coming_home(const KeelWrite *write)
{
    const KeelNode *node = write->value.node;
    return keel_node_is_from(node, write->node) && node->field == write->field;
}

static bool is_unshared(const KeelNode *node)
{
    return node->references == 1 && !(node->type == KEEL_STRUCT && node->owner);
}

static KeelStatus admit_node(KeelWrite *write, Position position, KeelError *error)
{
    KeelValue value = write->value;
    size_t room = KEEL_VALUE_DEPTH_LIMIT - position.level;
    if (value.node->height > room && keel_value_measure_height(value) > room) {
        keel_error_set(error, "would nest more than %d levels deep", KEEL_VALUE_DEPTH_LIMIT);
        return keel_write_refuse(write, KEEL_TOO_LARGE, error);
    }
    if (value.node != position.root && (is_coming_home(write) || is_unshared(value.node))) {
        return KEEL_OK;
    }
    KeelValue copy;
    if (keel_value_copy(keel_memory_of(write->node), value, &copy) != KEEL_OK) {
        return keel_write_refuse_memory(write, error);
    }
    keel_value_release(value);
    write->value = copy;
    return KEEL_OK;
}

static KeelValue find_refused_part(const KeelWrite *write, const KeelNode *root)
{
    if (root->type != KEEL_STRUCT || !root->owner || !root->owner->outlasts_world) {
        return (KeelValue){0};
    }
    return keel_is_reference(write->key) ? write->key : keel_value_find_world_part(write->value);
}

KeelStatus keel_write_admit(KeelWrite *write, KeelValue old, KeelError *error)
{
    write->growth += (int64_t)keel_value_size(write->value) - (int64_t)keel_value_size(old);
    if (write->growth <= 0 && write->value.type <= KEEL_STRING) {
        return KEEL_OK;
    }
    Position position = position_of(write->node);
    KeelValue refused = find_refused_part(write, position.root);
    if (refused.type != KEEL_NIL) {
        keel_error_set(error, "outlasts the world, and cannot hold %s; store a name or an id",
                       keel_value_brief(refused).text);
        return keel_write_refuse(write, KEEL_INVALID, error);
    }
    if (position.root->size + write->growth * position.times > KEEL_VALUE_SIZE_LIMIT) {
        keel_error_set(error, "would make it larger than %d MiB", KEEL_VALUE_SIZE_LIMIT >> 20);
        return keel_write_refuse(write, KEEL_TOO_LARGE, error);
    }
    return keel_is_node(write->value) ? admit_node(write, position, error) : KEEL_OK;
}

static void raise_heights(KeelNode *node, size_t below)
{
    for (; node && node->height <= below; node = node->parent) {
        node->height = (uint8_t)++below;
    }
}

bool keel_value_is_same(KeelValue a, KeelValue b)
{
    if (a.type != b.type) {
        return false;
    }
    if (keel_is_number(a)) {
        return a.integer == b.integer; // or the bits of two floats
    }
    return keel_is_node(a) ? a.node == b.node : keel_value_equal(a, b);
}

static bool is_in_list(const KeelNode *node, const KeelSlot *slot)
{
    return node->type != KEEL_STRUCT &&
           (uintptr_t)slot - (uintptr_t)node->list.items < node->list.count * sizeof *slot;
}

void keel_write_commit(KeelWrite *write, KeelSlot *slot)
{
    bool is_change = !keel_value_is_same(slot->value, write->value);
    if (keel_is_node(write->value)) {
        raise_heights(write->node, write->value.node->height);
        if (is_change && is_in_list(write->node, slot) && is_coming_home(write)) {
            write->node->is_overridden = true; // an element has moved
        }
    }
    keel_node_place(write->node, slot, write->value);
    slot->is_overridden = true;
    write->is_change |= is_change;
    keel_write_end(write);
}

void keel_write_clear(KeelWrite *write, KeelSlot *slot)
{
    write->growth -= (int64_t)keel_value_size(slot->value);
    write->is_change = true;
    bool is_item = is_in_list(write->node, slot);
    write->node->is_overridden |= is_item;
    keel_node_place(write->node, slot, (KeelValue){0});
    slot->is_overridden = !is_item && !slot->is_added;
}

void keel_write_end(const KeelWrite *write)
{
    KeelNode *node = write->node;
    size_t field = write->field;
    int64_t growth = write->growth;
    for (; node->parent; node = node->parent) {
        node->size = (uint32_t)(node->size + growth);
        growth *= node->places;
        field = node->field;
    }
    node->size = (uint32_t)(node->size + growth);
    if (node->type != KEEL_STRUCT) {
        return;
    }
    if (write->is_change) {
        node->fields[field].stamp = ++node->version & KEEL_STAMP_MASK;
    }
    if (node->owner && node->owner->written) {
        node->owner->written(node->owner->context, field);
    }
}
