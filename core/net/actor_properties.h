// What is replicated of an actor besides its components and its motion. Each property travels as
// one value, which is nil for what a bare actor has.
#pragma once

#include "core/prefab/prefabs.h"

// In the order in which a client sets them.
typedef enum KeelProperty {
    KEEL_PROPERTY_MAKER,
    KEEL_PROPERTY_ACTIVE,
    KEEL_PROPERTY_FLAGS,
    KEEL_PROPERTY_NAME,
    KEEL_PROPERTY_TAGS,
    KEEL_PROPERTY_SHAPE,
    KEEL_PROPERTY_PARENT,
    KEEL_PROPERTY_OWNER,
    KEEL_PROPERTY_INSTIGATOR,
    KEEL_PROPERTY_COUNT,
} KeelProperty;

// For each property, a number that changes when it does. It allocates nothing.
void keel_properties_fingerprint(const KeelWorld *world, const KeelActor *actor,
                                 uint64_t prints[KEEL_PROPERTY_COUNT]);

// The caller releases the value, also after a failure, which is for lack of memory.
KeelStatus keel_property_get(const KeelWorld *world, const KeelActor *actor, KeelProperty property,
                             KeelValue *value);

// For a replica. KEEL_DAMAGED for a value that no server sends. KEEL_REFUSED for a parent or an
// owner that would close a cycle, because news of another actor is still to come; the actor then
// has none.
KeelStatus keel_property_set(KeelPrefabs *prefabs, KeelActor *actor, KeelProperty property,
                             KeelValue value);
