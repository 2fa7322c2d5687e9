// Traits: the keys of a recipe that each set one property of an actor. One entry in the table of
// traits.c makes a key known to prefabs, children, spawns, living instances and saves.
#pragma once

#include "core/world/world.h"

typedef enum KeelTraitIndex {
    KEEL_TRAIT_NAME,
    KEEL_TRAIT_POSITION,
    KEEL_TRAIT_ROTATION,
    KEEL_TRAIT_SCALE,
    KEEL_TRAIT_VELOCITY,
    KEEL_TRAIT_HIDDEN,
    KEEL_TRAIT_COLLISION,
    KEEL_TRAIT_SHAPE,
    KEEL_TRAIT_SOLID,
    KEEL_TRAIT_PERSISTENT,
    KEEL_TRAIT_SAVE,
    KEEL_TRAIT_NET,
    KEEL_TRAIT_COUNT,
} KeelTraitIndex;

// What a trait is set to. It uses one member, and leaves the other zeroed; but a shape has half its
// size in `vector`, and its kind in `value`. For `net`, see net_trait.h.
typedef struct KeelTraitValue {
    KeelVec3 vector;
    KeelValue value;
} KeelTraitValue;

const char *keel_trait_key(KeelTraitIndex trait);

// KEEL_TRAIT_COUNT if the key is no trait's.
KeelTraitIndex keel_trait_find(const char *key);

// What a bare actor has.
KeelTraitValue keel_trait_default(KeelTraitIndex trait);

// From the form in a recipe, which the result borrows from. The message reads on from the key.
KeelStatus keel_trait_read(KeelTraitIndex trait, KeelValue given, KeelTraitValue *value,
                           KeelError *error);

// The same, over the trait's present value. Only `net` keeps something of that: the options that
// are not given.
KeelStatus keel_trait_amend(KeelTraitIndex trait, KeelValue given, KeelTraitValue *value,
                            KeelError *error);

// To that form. False when out of memory.
bool keel_trait_write(KeelMemory *memory, KeelTraitIndex trait, KeelTraitValue value,
                      KeelValue *written);

bool keel_trait_equal(KeelTraitValue a, KeelTraitValue b);

// Transforms are relative to the parent. The caller releases `value->value`.
KeelStatus keel_trait_get(const KeelWorld *world, const KeelActor *actor, KeelTraitIndex trait,
                          KeelTraitValue *value);
KeelStatus keel_trait_set(KeelWorld *world, KeelActor *actor, KeelTraitIndex trait,
                          KeelTraitValue value);
