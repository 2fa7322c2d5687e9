// Asking an index who is near a segment, without reading the rest of the box around it.
#pragma once

#include "core/space/point_index.h"

// What a box covers as its centre goes from one point to another.
typedef struct KeelCorridor {
    KeelVec2 from;
    KeelVec2 to;
    KeelVec2 half; // of the box's width and height
} KeelCorridor;

// Visits all in the corridor and perhaps some beside it, roughly from `from` onwards. `visit` may
// not change the index. It may pull the corridor's `to` back, which counts at once.
typedef void (*KeelVisitEntry)(void *context, KeelActorId actor, KeelVec2 point);
void keel_point_index_visit_corridor(const KeelPointIndex *index, const KeelCorridor *corridor,
                                     KeelVisitEntry visit, void *context);
