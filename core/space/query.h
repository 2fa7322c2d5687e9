// Asking an index who is in an area. The same history of changes gives the same order.
#pragma once

#include "core/space/point_index.h"

// What lies both in a circle and, if it has one, in a box. Every edge is included.
typedef struct KeelArea {
    KeelVec2 center; // within KEEL_COORDINATE_LIMIT
    double reach;    // the greatest squared distance from it: INFINITY for any, below 0 for none
    bool has_box;
    KeelVec2 min;
    KeelVec2 max;
} KeelArea;

// It holds an actor exactly if the square root of its hit's `distance_squared` is within `radius`.
KeelArea keel_area_circle(KeelVec2 center, double radius);
double keel_reach_of(double radius);

// Its centre is the box's.
KeelArea keel_area_box(KeelVec2 min, KeelVec2 max);

static inline bool keel_area_box_meets(const KeelArea *area, KeelVec2 low, KeelVec2 high)
{
    return high.x >= area->min.x && low.x <= area->max.x && high.y >= area->min.y &&
           low.y <= area->max.y;
}

typedef struct KeelHit {
    KeelActorId actor;
    double distance_squared; // from the area's centre
} KeelHit;

typedef KEEL_ARRAY(KeelHit) KeelHits;

typedef struct KeelQuery {
    KeelArea area;
    size_t max;     // SIZE_MAX for all
    bool is_sorted; // nearest first, and of equals the oldest; `max` then keeps the nearest
    bool (*admits)(void *context, KeelActorId actor); // NULL admits all
    void *context;
} KeelQuery;

// Refills `hits`, which grows on the index's account. False when out of memory.
bool keel_point_index_find(const KeelPointIndex *index, const KeelQuery *query, KeelHits *hits);

size_t keel_point_index_count(const KeelPointIndex *index, const KeelQuery *query);
