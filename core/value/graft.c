#include "core/value/graft.h"

#include "core/value/patch_place.h"
#include "core/value/table.h"
#include "core/value/write.h"

static bool graft_node(KeelNode *fresh, KeelSlot *slot, KeelNode *old,
                       const KeelOverrides *overrides);

// Whether one node can take over the other's storage.
static bool has_same_shape(const KeelNode *a, const KeelNode *b)
{
    return a->type != KEEL_STRUCT || a->schema->field_count == b->schema->field_count;
}

static bool is_same_kind(KeelValue a, KeelValue b)
{
    return a.type == b.type && keel_is_node(a) &&
           (a.type != KEEL_STRUCT || keel_value_equal(a.node->schema->name, b.node->schema->name));
}

// Moves a node from the living tree into the place of its counterpart. Returns whether the two
// slots differed. A NULL `from` is an empty one.
static bool graft_slot(KeelNode *fresh, KeelSlot *slot, KeelNode *living, KeelSlot *from,
                       const KeelOverrides *overrides)
{
    KeelValue old = from ? from->value : (KeelValue){0};
    if (!from || !is_same_kind(slot->value, old)) {
        return !keel_value_is_same(slot->value, old);
    }
    keel_value_retain(old);
    keel_node_place(living, from, (KeelValue){0});
    // A node that was in several slots stays in the last.
    bool is_change = old.node->places > 0 || graft_node(fresh, slot, old.node, overrides);
    keel_value_release(old);
    return is_change;
}

// What tells an element from the others: the key of its selector, or else its `id`.
static KeelValue identity(KeelValue element, KeelValue key)
{
    if (key.type != KEEL_NIL) {
        const KeelSlot *member = keel_place_member(element, key);
        return member ? member->value : (KeelValue){0};
    }
    size_t field = 0;
    if (element.type == KEEL_STRUCT &&
        keel_schema_find_field(element.node->schema, "id", 2, &field, NULL) == KEEL_OK) {
        return element.node->fields[field].value;
    }
    return element.type == KEEL_TABLE ? keel_table_get_named(element.node, "id", 2)
                                      : (KeelValue){0};
}

// The index of the same element in the living list, or its length. Looks from `start` on first.
static size_t find_element(const KeelNode *living, KeelValue element, KeelValue key, size_t start)
{
    size_t count = living->list.count;
    KeelValue wanted = identity(element, key);
    for (size_t i = 0; wanted.type != KEEL_NIL && !keel_is_node(wanted) && i < count; i++) {
        size_t index = (start + i) % count;
        if (keel_value_equal(identity(living->list.items[index].value, key), wanted)) {
            return index;
        }
    }
    return count;
}

// Whether graft_elements has dealt with the slot.
static bool has_moved_in(const KeelSlot *slot)
{
    return keel_is_node(slot->value) && slot->value.node->is_grafted;
}

// Elements find their own first, so that views follow them through a base that was reordered.
static bool graft_elements(KeelNode *fresh, KeelNode *living, const KeelOverrides *overrides)
{
    KeelValue key = {0};
    for (size_t i = 0; i < fresh->list.count && key.type == KEEL_NIL; i++) {
        KeelPatchStep step = keel_place_name(keel_place_at(fresh, i), overrides);
        key = step.match.type != KEEL_NIL ? step.key : key;
    }
    bool is_change = false;
    for (size_t i = 0, next = 0; i < fresh->list.count; i++) {
        KeelSlot *slot = &fresh->list.items[i];
        size_t index = find_element(living, slot->value, key, next);
        if (index < living->list.count) {
            is_change |= graft_slot(fresh, slot, living, &living->list.items[index], overrides);
            is_change |= index != i;
            next = index + 1;
        }
    }
    return is_change;
}

static KeelSlot *find_counterpart(KeelNode *living, KeelValue key)
{
    if (living->type != KEEL_SET) {
        return keel_place_member(keel_node_value(living), key);
    }
    for (size_t i = 0; i < living->list.count; i++) {
        KeelSlot *slot = &living->list.items[i];
        if (slot->value.type == KEEL_STRUCT &&
            keel_value_equal(slot->value.node->schema->name, key)) {
            return slot;
        }
    }
    return NULL;
}

static size_t count_members(const KeelNode *node)
{
    size_t count = 0;
    KeelPair pair;
    for (size_t cursor = 0; keel_node_next(node, &cursor, &pair);) {
        count++;
    }
    return count;
}

static bool graft_members(KeelNode *fresh, KeelNode *living, const KeelOverrides *overrides)
{
    bool is_change = count_members(fresh) != count_members(living);
    if (fresh->type == KEEL_TABLE) {
        is_change |= graft_elements(fresh, living, overrides);
    }
    KeelPlace place;
    for (size_t i = 0; (place = keel_place_at(fresh, i)).slot; i++) {
        if (place.slot->value.type != KEEL_NIL && !has_moved_in(place.slot)) {
            KeelSlot *from = find_counterpart(living, place.key);
            is_change |= fresh->type == KEEL_SET && from != keel_node_slot(living, i);
            is_change |= graft_slot(fresh, place.slot, living, from, overrides);
        }
    }
    return is_change;
}

static void swap_bytes(void *a, void *b, size_t size)
{
    for (unsigned char *left = a, *right = b; size > 0; size--, left++, right++) {
        unsigned char held = *left;
        *left = *right;
        *right = held;
    }
}

#define SWAP(a, b, member) swap_bytes(&(a)->member, &(b)->member, sizeof((a)->member))

// Leaves `fresh` with what the living node held, good only for releasing.
static void take_storage(KeelNode *living, KeelNode *fresh)
{
    if (living->type == KEEL_STRUCT) {
        swap_bytes(living->fields, fresh->fields, fresh->schema->field_count * sizeof(KeelSlot));
        SWAP(living, fresh, schema);
    } else {
        SWAP(living, fresh, list);
        SWAP(living, fresh, holes);
        if (living->type == KEEL_TABLE) {
            SWAP(living, fresh, entries);
        } else {
            SWAP(living, fresh, filter);
        }
    }
    living->size = fresh->size;
    living->height = fresh->height;
    living->is_overridden = fresh->is_overridden;
    living->id = living->id ? living->id : fresh->id;
}

static void adopt_children(KeelNode *node)
{
    const KeelSlot *slot;
    for (size_t i = 0; (slot = keel_node_slot(node, i)); i++) {
        if (keel_is_node(slot->value)) {
            slot->value.node->parent = node;
            slot->value.node->home = node->id;
            slot->value.node->is_grafted = false;
        }
    }
}

// `old` is in no node. It takes the place of what `slot` holds, unless its shape forbids.
static bool graft_node(KeelNode *fresh, KeelSlot *slot, KeelNode *old,
                       const KeelOverrides *overrides)
{
    bool is_change = graft_members(slot->value.node, old, overrides);
    if (has_same_shape(old, slot->value.node)) {
        take_storage(old, slot->value.node);
        keel_node_place(fresh, slot, keel_value_retain(keel_node_value(old)));
    }
    adopt_children(slot->value.node);
    slot->value.node->is_grafted = true;
    return is_change;
}

static KeelSlot *find_field(KeelNode *node, const KeelString *name)
{
    size_t field = 0;
    KeelStatus status = keel_schema_find_field(node->schema, name->bytes, name->size, &field, NULL);
    return status == KEEL_OK ? &node->fields[field] : NULL;
}

void keel_graft(KeelValue *root, KeelValue fresh, const KeelOverrides *overrides)
{
    KeelNode *living = root->node;
    uint64_t before = living->version;
    for (size_t i = 0; i < fresh.node->schema->field_count; i++) {
        KeelSlot *slot = &fresh.node->fields[i];
        KeelSlot *from = find_field(living, fresh.node->schema->fields[i].name.string);
        bool is_change = graft_slot(fresh.node, slot, living, from, overrides);
        slot->stamp = (is_change || !from ? ++living->version : from->stamp) & KEEL_STAMP_MASK;
    }
    if (has_same_shape(living, fresh.node)) {
        take_storage(living, fresh.node);
        keel_value_release(fresh);
    } else {
        fresh.node->version = living->version;
        keel_node_set_owner(fresh.node, living->owner);
        keel_node_set_owner(living, NULL);
        keel_value_release(*root);
        *root = fresh;
    }
    adopt_children(root->node);
    const KeelOwner *owner = root->node->owner;
    for (size_t i = 0; owner && owner->written && i < root->node->schema->field_count; i++) {
        if (root->node->fields[i].stamp > before) {
            owner->written(owner->context, i);
        }
    }
}
