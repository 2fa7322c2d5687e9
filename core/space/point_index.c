#include "core/space/point_index.h"

#include "core/space/kd_tree.h"

bool keel_point_index_reserve(KeelPointIndex *index, uint32_t slot)
{
    size_t count = (size_t)slot + 1;
    if (!keel_array_reserve(index->memory, &index->places, count) ||
        !keel_array_reserve(index->memory, &index->strays, count) ||
        !keel_array_reserve(index->memory, &index->leavers, count)) {
        return false;
    }
    while (index->places.count < count) {
        index->places.items[index->places.count++] = (KeelPointPlace){0};
    }
    return true;
}

static bool holds_slot(const KeelPointIndex *index, uint32_t slot)
{
    return slot < index->places.count && index->places.items[slot].is_held;
}

void keel_point_index_prefetch(const KeelPointIndex *index, uint32_t slot)
{
    KeelPointPlace place = index->places.items[slot];
    if (place.leaf) {
        keel_prefetch(&place.leaf->node, sizeof place.leaf->node + 1);
        __builtin_prefetch(&place.leaf->points[place.offset], true);
    }
}

KeelVec2 keel_point_index_point(const KeelPointIndex *index, uint32_t slot)
{
    KeelPointPlace place = index->places.items[slot];
    return place.leaf ? place.leaf->points[place.offset] : index->strays.items[place.offset].point;
}

KeelVec2 keel_point_index_velocity(const KeelPointIndex *index, uint32_t slot)
{
    KeelPointPlace place = index->places.items[slot];
    return place.leaf ? place.leaf->velocities[place.offset]
                      : index->strays.items[place.offset].velocity;
}

// Scripts mostly steer actors in the order of their spawning, which is all over the leaves.
__attribute__((always_inline)) static inline void prefetch_later_velocity(
    const KeelPointIndex *index, uint32_t slot)
{
    size_t later = (size_t)slot + 4;
    if (later < index->places.count && index->places.items[later].leaf) {
        KeelPointPlace place = index->places.items[later];
        __builtin_prefetch(&place.leaf->in_list);
        __builtin_prefetch(&place.leaf->velocities[place.offset], true);
    }
}

void keel_point_index_set_velocity(KeelPointIndex *index, uint32_t slot, KeelVec2 velocity)
{
    prefetch_later_velocity(index, slot);
    KeelPointPlace place = index->places.items[slot];
    if (place.leaf) {
        keel_leaf_set_velocity(index, place.leaf, place.offset, velocity);
    } else {
        index->strays.items[place.offset].velocity = velocity;
    }
}

static void store_stray(KeelPointIndex *index, uint32_t offset, KeelPointEntry entry)
{
    index->strays.items[offset] = entry;
    index->places.items[keel_reference_slot(entry.actor)] = (KeelPointPlace){NULL, offset, true};
}

void keel_point_index_remove(KeelPointIndex *index, uint32_t slot)
{
    if (!holds_slot(index, slot)) {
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
    uint32_t slot = keel_reference_slot(actor);
    KeelPointPlace place = index->places.items[slot];
    KeelPointEntry entry = {.point = {x, y}, .actor = actor};
    if (place.is_held) {
        entry.velocity = keel_point_index_velocity(index, slot);
    }
    if (place.leaf && index->strays.count == 0 && keel_kd_tree_step(index, place, entry)) {
        return;
    }
    keel_point_index_remove(index, slot);
    if (keel_kd_tree_add(index, entry)) {
        take_in_strays(index);
    } else {
        store_stray(index, (uint32_t)index->strays.count++, entry);
    }
}

void keel_point_index_put(KeelPointIndex *index, KeelActorId actor, double x, double y)
{
    if (!keel_place_move_within(index->places.items[keel_reference_slot(actor)],
                                (KeelVec2){x, y})) {
        refile(index, actor, x, y);
    }
}

void keel_point_index_free(KeelPointIndex *index)
{
    keel_kd_tree_free(index);
    keel_array_free(&index->places);
    keel_array_free(&index->strays);
    keel_array_free(&index->leavers);
    *index = (KeelPointIndex){.memory = index->memory};
}
