// Where a patch's path leads. For this folder only.
#pragma once

#include "core/value/layout.h"
#include "core/value/patch.h"
#include "core/value/patch_path.h"

// All of it is borrowed.
typedef struct KeelPlace {
    KeelNode *node;
    KeelValue key;  // a field's name, a table's key, or the name of a type in a set
    KeelSlot *slot; // NULL if the table or the set lacks that key
} KeelPlace;

static inline KeelValue keel_place_value(KeelPlace place)
{
    return place.slot ? place.slot->value : (KeelValue){0};
}

// The place of the slot that keel_node_slot gives for that index.
KeelPlace keel_place_at(const KeelNode *node, size_t index);

// Takes one step into any value. `overrides` may be NULL, here and below.
KeelStatus keel_place_step(KeelValue from, const KeelOverrides *overrides, KeelPatchStep step,
                           KeelPlace *place, KeelError *error);

// Takes all steps. From then on, each element that a selector found is known by it.
KeelStatus keel_place_find(const KeelNode *root, KeelOverrides *overrides,
                           const KeelPatchPath *path, KeelPlace *place, KeelError *error);

// The step to a place as a collected patch has it: the element's selector, if it has one.
KeelPatchStep keel_place_name(KeelPlace place, const KeelOverrides *overrides);

// The slot of a table's key or a struct's field that holds something. NULL for all else.
KeelSlot *keel_place_member(KeelValue value, KeelValue key);

// Makes every element below a node forget its selector.
void keel_place_forget_selectors(KeelNode *node);
