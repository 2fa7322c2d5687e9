// Circles and boxes. A shape is centred on its actor, and ignores its rotation and scale.
#pragma once

#include "core/base/vector.h"

#include <math.h>
#include <stdbool.h>

// The largest radius, width or height.
#define KEEL_SHAPE_SIZE_LIMIT 1e9

typedef enum KeelShapeKind { KEEL_SHAPE_NONE, KEEL_SHAPE_CIRCLE, KEEL_SHAPE_BOX } KeelShapeKind;

typedef struct KeelShape {
    KeelShapeKind kind;
    KeelVec2 half; // of its width and height; both are a circle's radius
} KeelShape;

static inline KeelShape keel_shape_circle(double radius)
{
    return (KeelShape){KEEL_SHAPE_CIRCLE, {radius, radius}};
}

static inline KeelShape keel_shape_box(double width, double height)
{
    return (KeelShape){KEEL_SHAPE_BOX, {width / 2, height / 2}};
}

// The points within `radius` of a box.
typedef struct KeelRoundedBox {
    KeelVec2 half;
    double radius;
} KeelRoundedBox;

// Two shapes overlap when the offset between their centres lies inside this.
static inline KeelRoundedBox keel_shape_sum(KeelShape a, KeelShape b)
{
    double a_radius = a.kind == KEEL_SHAPE_CIRCLE ? a.half.x : 0;
    double b_radius = b.kind == KEEL_SHAPE_CIRCLE ? b.half.x : 0;
    KeelVec2 half = {(a.half.x - a_radius) + (b.half.x - b_radius),
                     (a.half.y - a_radius) + (b.half.y - b_radius)};
    return (KeelRoundedBox){half, a_radius + b_radius};
}

// The edge is not inside.
static inline bool keel_rounded_box_holds(KeelRoundedBox box, KeelVec2 point)
{
    double x = fabs(point.x) - box.half.x;
    double y = fabs(point.y) - box.half.y;
    if (x <= 0 || y <= 0) {
        return x < box.radius && y < box.radius;
    }
    return x * x + y * y < box.radius * box.radius;
}

// Touching is not overlapping.
static inline bool keel_shapes_overlap(KeelShape a, KeelVec2 a_center, KeelShape b,
                                       KeelVec2 b_center)
{
    KeelVec2 offset = {a_center.x - b_center.x, a_center.y - b_center.y};
    return keel_rounded_box_holds(keel_shape_sum(a, b), offset);
}
