// Finds the bodies that have a size. Those of like size share an index of their centres, so that
// a search is widened by a huge body only among other huge ones. KeelSpace keeps it current.
#pragma once

#include "core/space/point_index.h"

typedef struct KeelFootprint {
    KeelVec2 half; // of its width and height
    bool is_present;
    bool is_round;
    uint8_t size_class; // its place among the classes
} KeelFootprint;

typedef struct KeelSizeClass {
    int order;     // of magnitude
    bool is_apart; // see keel_footprint_set_reach
    KeelVec2 half; // no member has been larger
    KeelPointIndex index;
} KeelSizeClass;

// Zeroed is empty.
typedef struct KeelSizeClasses {
    KEEL_ARRAY(KeelFootprint) footprints; // by slot, up to the last that has had one
    KEEL_ARRAY(KeelSizeClass) classes;
} KeelSizeClasses;

// NULL if the slot has none. Good until the next is set.
static inline const KeelFootprint *keel_footprint(const KeelSizeClasses *sizes, uint32_t slot)
{
    bool has_one = slot < sizes->footprints.count && sizes->footprints.items[slot].is_present;
    return has_one ? &sizes->footprints.items[slot] : NULL;
}

// Leaves the slot out of every index, with room to be put in. False when out of memory.
bool keel_footprint_set(KeelSizeClasses *sizes, KeelMemory *memory, uint32_t slot, KeelVec2 half,
                        bool is_round);

// The same for classes of reaches, which are finer because a search pays for the square of its
// excess. Those that are `is_apart` share no class with the others. A reach may be INFINITY.
bool keel_footprint_set_reach(KeelSizeClasses *sizes, KeelMemory *memory, uint32_t slot,
                              double reach, bool is_apart);

void keel_footprint_clear(KeelSizeClasses *sizes, uint32_t slot);

// The index for a slot that has a footprint.
static inline KeelPointIndex *keel_footprint_index(KeelSizeClasses *sizes, uint32_t slot)
{
    return &sizes->classes.items[sizes->footprints.items[slot].size_class].index;
}

void keel_size_classes_free(KeelSizeClasses *sizes);
