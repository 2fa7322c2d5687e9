#pragma once

#include <stdbool.h>

typedef struct KeelVec2 {
    double x;
    double y;
} KeelVec2;

typedef struct KeelVec3 {
    double x;
    double y;
    double z;
} KeelVec3;

static inline bool keel_vec3_equal(KeelVec3 a, KeelVec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
