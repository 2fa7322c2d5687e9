#include "core/space/point_index.h"

#include "core/space/kd_tree.h"

bool keel_point_index_reserve(KeelPointIndex *index, uint32_t slot)
{
    size_t count = (size_t)slot + 1;
    if (!keel_array_reserve(index->memory, &index->places, count) ||
        !keel_array_reserve(index->memory, &index->strays, count)) {
        return false;
    }
    while (index->places.count < count) {
        index->places.items[index->places.count++] = (KeelPointPlace){0};
    }
    return true;
}

bool keel_point_index_holds(const KeelPointIndex *index, uint32_t slot)
{
    return slot < index->places.count && index->places.items[slot].is_held;
}

static void store_stray(KeelPointIndex *index, uint32_t offset, KeelPointEntry entry)
{
    index->strays.items[offset] = entry;
    index->places.items[keel_reference_slot(entry.actor)] = (KeelPointPlace){NULL, offset, true};
}

void keel_point_index_remove(KeelPointIndex *index, uint32_t slot)
{
    if (!keel_point_index_holds(index, slot)) {
        return;
    }
    KeelPointPlace place = index->places.items[slot];
    if (place.leaf) {
        keel_kd_tree_remove(index, place.leaf, place.offset);
    } else {
        index->strays.count--;
        store_stray(index, place.offset, index->strays.items[index->strays.count]);
    }
    index->places.items[slot] = (KeelPointPlace){0};
}

// A leaf's worth at a time, so that the end of a shortage causes no hitch.
static void take_in_strays(KeelPointIndex *index)
{
    for (int i = 0; i < KEEL_LEAF_SIZE && index->strays.count > 0; i++) {
        if (!keel_kd_tree_add(index, index->strays.items[index->strays.count - 1])) {
            return;
        }
        index->strays.count--;
    }
}

// Kept apart, so that the common case is small enough to be inlined.
__attribute__((noinline)) static void refile(KeelPointIndex *index, KeelActorId actor, double x,
                                             double y)
{
    KeelPointEntry entry = {{x, y}, actor};
    keel_point_index_remove(index, keel_reference_slot(actor));
    if (keel_kd_tree_add(index, entry)) {
        take_in_strays(index);
    } else {
        store_stray(index, (uint32_t)index->strays.count++, entry);
    }
}

__attribute__((always_inline)) inline void keel_point_index_put(KeelPointIndex *index,
                                                                KeelActorId actor, double x,
                                                                double y)
{
    KeelPointPlace place = index->places.items[keel_reference_slot(actor)];
    if (place.leaf && keel_extent_covers(&place.leaf->node.extent, (KeelVec2){x, y})) {
        place.leaf->entries[place.offset].point = (KeelVec2){x, y};
    } else {
        refile(index, actor, x, y);
    }
}

void keel_point_index_prefetch(const KeelPointIndex *index, uint32_t slot)
{
    KeelPointPlace place = index->places.items[slot];
    if (place.leaf) {
        __builtin_prefetch(&place.leaf->node.extent);
        __builtin_prefetch(&place.leaf->node.extent.high[KEEL_CUT_Y]);
        __builtin_prefetch(&place.leaf->entries[place.offset], true);
    }
}

void keel_point_index_free(KeelPointIndex *index)
{
    keel_kd_tree_free(index);
    keel_array_free(&index->places);
    keel_array_free(&index->strays);
}
