// Where a step first meets one solid.
#pragma once

#include "core/collision/shape.h"

typedef struct KeelStep {
    KeelVec2 from;
    KeelVec2 by;
    double slack; // above what rounding can do: a shallower graze is no contact
} KeelStep;

typedef struct KeelContact {
    double time;     // the share of the step after which it is `slack` deep
    KeelVec2 normal; // out of the solid
    KeelVec2 center;
    KeelRoundedBox solid;
} KeelContact;

// From inside the solid, only a step that leads deeper meets it.
bool keel_step_meets(const KeelStep *step, KeelRoundedBox solid, KeelVec2 center,
                     KeelContact *contact);

// Where the step ends so as to touch the solid. Makes the normal that of this place.
KeelVec2 keel_step_stop(const KeelStep *step, KeelContact *contact);

// For a point inside, the nearest place beside a flat side. Near a curve, the point itself.
KeelVec2 keel_nearest_side(KeelRoundedBox solid, KeelVec2 center, KeelVec2 point);
