#include "core/space/size_classes.h"

#include <math.h>

// Each class costs memory for every slot, so they are few: one for each factor of 8.
enum { BITS_PER_ORDER = 3, LOWEST_EXPONENT = -7, HIGHEST_EXPONENT = 32 };
enum { MOST_CLASSES = (HIGHEST_EXPONENT - LOWEST_EXPONENT + 2) / BITS_PER_ORDER + 1 };

static int order_of(KeelVec2 half)
{
    int exponent = ilogb(fmax(fmax(half.x, half.y), ldexp(1, LOWEST_EXPONENT)));
    exponent = exponent < HIGHEST_EXPONENT ? exponent : HIGHEST_EXPONENT;
    return (exponent - LOWEST_EXPONENT + 2) / BITS_PER_ORDER;
}

// Makes it if need be. NULL when out of memory.
static KeelSizeClass *class_for(KeelSizeClasses *sizes, KeelMemory *memory, KeelVec2 half)
{
    KeelSizeClass wanted = {.order = order_of(half), .index.memory = memory};
    for (size_t i = 0; i < sizes->classes.count; i++) {
        if (sizes->classes.items[i].order == wanted.order) {
            return &sizes->classes.items[i];
        }
    }
    // Room for all at once, because an index must not move.
    if (!keel_array_reserve(memory, &sizes->classes, MOST_CLASSES)) {
        return NULL;
    }
    sizes->classes.items[sizes->classes.count] = wanted;
    return &sizes->classes.items[sizes->classes.count++];
}

bool keel_footprint_set(KeelSizeClasses *sizes, KeelMemory *memory, uint32_t slot, KeelVec2 half,
                        bool is_round)
{
    KeelSizeClass *size_class = class_for(sizes, memory, half);
    if (!size_class || !keel_point_index_reserve(&size_class->index, slot) ||
        !keel_array_reserve(memory, &sizes->footprints, (size_t)slot + 1)) {
        return false;
    }
    while (sizes->footprints.count <= slot) {
        sizes->footprints.items[sizes->footprints.count++] = (KeelFootprint){0};
    }
    keel_footprint_clear(sizes, slot);
    size_class->half.x = fmax(size_class->half.x, half.x);
    size_class->half.y = fmax(size_class->half.y, half.y);
    uint8_t place = (uint8_t)(size_class - sizes->classes.items);
    sizes->footprints.items[slot] = (KeelFootprint){half, true, is_round, place};
    return true;
}

void keel_footprint_clear(KeelSizeClasses *sizes, uint32_t slot)
{
    if (keel_footprint(sizes, slot)) {
        keel_point_index_remove(keel_footprint_index(sizes, slot), slot);
        sizes->footprints.items[slot].is_present = false;
    }
}

void keel_size_classes_free(KeelSizeClasses *sizes)
{
    for (size_t i = 0; i < sizes->classes.count; i++) {
        keel_point_index_free(&sizes->classes.items[i].index);
    }
    keel_array_free(&sizes->classes);
    keel_array_free(&sizes->footprints);
}
