// Choosing among the listed actors by tag and component.
#pragma once

#include "core/world/components.h"
#include "core/world/tagging.h"

// Zeroed admits all. It is good until the world next changes.
typedef struct KeelFilter {
    bool wants_tag;
    const KeelTag *tag; // NULL with `wants_tag` admits none
    const KeelComponentType *component;
} KeelFilter;

static inline bool keel_filter_is_empty(KeelFilter filter)
{
    return !filter.wants_tag && !filter.component;
}

bool keel_filter_admits(KeelFilter filter, const KeelActor *actor);

// Fills an empty array with those that it admits, oldest first. The cost follows the number that
// have the tag or the component, not the size of the world. False when out of memory.
bool keel_world_gather(const KeelWorld *world, KeelMemory *memory, KeelFilter filter,
                       KeelActorIds *ids);
