// The arithmetic of transforms. A rotation is roll about X, then pitch about Y, then yaw about Z.
// Scales multiply axis by axis, so nothing is ever sheared.
#pragma once

#include "core/world/world.h"

// These two bring each number within KEEL_COORDINATE_LIMIT.
static inline KeelVec3 keel_vec3_limit(KeelVec3 vector)
{
    return (KeelVec3){keel_coordinate_clamp(vector.x), keel_coordinate_clamp(vector.y),
                      keel_coordinate_clamp(vector.z)};
}

KeelTransform keel_transform_limit(KeelTransform transform);

// Where a child with that local transform is in the world.
KeelTransform keel_transform_compose(KeelTransform parent, KeelTransform local);

// The local transform that puts a child there. Along an axis on which the parent's scale is 0 none
// does, and the number from `fallback` is kept.
KeelTransform keel_transform_relative(KeelTransform parent, KeelTransform world,
                                      KeelTransform fallback);
