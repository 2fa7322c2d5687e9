// Finding the first tile or shape on a segment.
#pragma once

#include "core/world/world.h"

typedef struct KeelRay {
    KeelVec2 from; // both within KEEL_COORDINATE_LIMIT
    KeelVec2 to;
    bool hits_any_shape;                              // and not only solid ones
    bool (*admits)(void *context, KeelActorId actor); // NULL admits all
    void *context;
} KeelRay;

typedef struct KeelRayHit {
    KeelVec2 point;
    KeelActorId actor; // 0 for a tile
} KeelRayHit;

// A start in a solid tile hits at once, while a shape that the ray starts inside, or only touches,
// is not hit. False if nothing is.
bool keel_world_raycast(const KeelWorld *world, const KeelRay *ray, KeelRayHit *hit);
