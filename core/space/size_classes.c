#include "core/space/size_classes.h"

#include <math.h>

// Each class costs memory for every slot, so they are few: one for each factor of 8.
enum { BITS_PER_ORDER = 3, LOWEST_EXPONENT = -7, HIGHEST_EXPONENT = 32 };
enum { MOST_CLASSES = (HIGHEST_EXPONENT - LOWEST_EXPONENT + 2) / BITS_PER_ORDER + 1 };
enum { MOST_REACH_CLASSES = 2 * (HIGHEST_EXPONENT - LOWEST_EXPONENT + 1) };

static int exponent_of(double size)
{
    int exponent = ilogb(fmax(size, ldexp(1, LOWEST_EXPONENT)));
    return exponent < HIGHEST_EXPONENT ? exponent : HIGHEST_EXPONENT;
}

// Makes it if need be. NULL when out of memory.
static KeelSizeClass *class_like(KeelSizeClasses *sizes, KeelSizeClass wanted, size_t most_classes)
{
    for (size_t i = 0; i < sizes->classes.count; i++) {
        KeelSizeClass *size_class = &sizes->classes.items[i];
        if (size_class->order == wanted.order && size_class->is_apart == wanted.is_apart) {
            return size_class;
        }
    }
    // Room for all at once, because an index must not move.
    if (!keel_array_reserve(wanted.index.memory, &sizes->classes, most_classes)) {
        return NULL;
    }
    sizes->classes.items[sizes->classes.count] = wanted;
    return &sizes->classes.items[sizes->classes.count++];
}

static bool join_class(KeelSizeClasses *sizes, KeelSizeClass *size_class, uint32_t slot,
                       KeelVec2 half, bool is_round)
{
    if (!size_class || !keel_point_index_reserve(&size_class->index, slot) ||
        !keel_array_reserve(size_class->index.memory, &sizes->footprints, (size_t)slot + 1)) {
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

bool keel_footprint_set(KeelSizeClasses *sizes, KeelMemory *memory, uint32_t slot, KeelVec2 half,
                        bool is_round)
{
    int order = (exponent_of(fmax(half.x, half.y)) - LOWEST_EXPONENT + 2) / BITS_PER_ORDER;
    KeelSizeClass wanted = {.order = order, .index.memory = memory};
    return join_class(sizes, class_like(sizes, wanted, MOST_CLASSES), slot, half, is_round);
}

bool keel_footprint_set_reach(KeelSizeClasses *sizes, KeelMemory *memory, uint32_t slot,
                              double reach, bool is_apart)
{
    KeelSizeClass wanted = {
        .order = exponent_of(reach), .is_apart = is_apart, .index.memory = memory};
    KeelSizeClass *size_class = class_like(sizes, wanted, MOST_REACH_CLASSES);
    return join_class(sizes, size_class, slot, (KeelVec2){reach, reach}, true);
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
