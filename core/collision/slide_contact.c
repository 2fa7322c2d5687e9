#include "core/collision/slide_contact.h"

#include "core/base/arithmetic.h"

#include <float.h>

static double sign_of(double number)
{
    return (number > 0) - (number < 0);
}

// The shortest way out of a box, or away from it. Zero at the centre, where every way is out.
static KeelVec2 normal_at(KeelVec2 half, KeelVec2 point)
{
    double x = fabs(point.x) - half.x;
    double y = fabs(point.y) - half.y;
    if (x > 0 && y > 0) {
        double length = hypot(x, y);
        return (KeelVec2){copysign(x / length, point.x), copysign(y / length, point.y)};
    }
    return x > y ? (KeelVec2){sign_of(point.x), 0} : (KeelVec2){0, sign_of(point.y)};
}

// When a point is between -half and half on one axis. False if never.
static bool cross_slab(double from, double by, double half, double *enter, double *leave)
{
    if (by == 0) {
        *enter = -INFINITY;
        *leave = INFINITY;
        return fabs(from) < half;
    }
    *enter = (-copysign(half, by) - from) / by;
    *leave = (copysign(half, by) - from) / by;
    return true;
}

// INFINITY for a miss. The line's distance comes from a cross product, which cancels least.
static double time_to_circle(KeelVec2 from, KeelVec2 by, double radius)
{
    double length = hypot(by.x, by.y);
    KeelVec2 way = {by.x / length, by.y / length};
    double ahead = -(from.x * way.x + from.y * way.y);
    double aside = fabs(from.x * way.y - from.y * way.x);
    if (!(ahead > 0 && aside < radius)) {
        return INFINITY;
    }
    return fmax(ahead - sqrt((radius - aside) * (radius + aside)), 0) / length;
}

// For a point that starts outside. 1 or more for a miss.
static double time_to_enter(KeelRoundedBox box, KeelVec2 from, KeelVec2 by, KeelVec2 *normal)
{
    KeelVec2 enter;
    KeelVec2 leave;
    if (!cross_slab(from.x, by.x, box.half.x + box.radius, &enter.x, &leave.x) ||
        !cross_slab(from.y, by.y, box.half.y + box.radius, &enter.y, &leave.y)) {
        return INFINITY;
    }
    bool is_on_x = enter.x > enter.y;
    double time = keel_greater(is_on_x ? enter.x : enter.y, 0);
    if (time >= 1 || time >= leave.x || time >= leave.y) {
        return INFINITY;
    }
    *normal = is_on_x ? (KeelVec2){-sign_of(by.x), 0} : (KeelVec2){0, -sign_of(by.y)};
    KeelVec2 at = {from.x + by.x * time, from.y + by.y * time};
    if (box.radius == 0 || fabs(at.x) <= box.half.x || fabs(at.y) <= box.half.y) {
        return time;
    }
    KeelVec2 off_corner = {from.x - copysign(box.half.x, at.x),
                           from.y - copysign(box.half.y, at.y)};
    time = time_to_circle(off_corner, by, box.radius);
    if (time < 1) {
        *normal = normal_at(box.half, (KeelVec2){from.x + by.x * time, from.y + by.y * time});
    }
    return time;
}

static KeelRoundedBox shrink(KeelRoundedBox box, double amount)
{
    if (box.radius > amount) {
        return (KeelRoundedBox){box.half, box.radius - amount};
    }
    double rest = amount - box.radius;
    return (KeelRoundedBox){{box.half.x - rest, box.half.y - rest}, 0};
}

bool keel_step_meets(const KeelStep *step, KeelRoundedBox solid, KeelVec2 center,
                     KeelContact *contact)
{
    KeelRoundedBox core = shrink(solid, step->slack);
    KeelVec2 from = {step->from.x - center.x, step->from.y - center.y};
    *contact = (KeelContact){.center = center, .solid = solid};
    if (keel_rounded_box_holds(core, from)) {
        contact->normal = normal_at(core.half, from);
        return step->by.x * contact->normal.x + step->by.y * contact->normal.y < -step->slack;
    }
    contact->time = time_to_enter(core, from, step->by, &contact->normal);
    return contact->time < 1;
}

// On one axis, the place beside a flat side that rounding does not make an overlap.
static double edge_of(double center, double half, double radius, double side)
{
    double edge = center + side * (half + radius);
    while (fabs(edge - center) - half < radius) {
        edge += side * fmax((fabs(center) + half + radius) * DBL_EPSILON, DBL_MIN);
    }
    return edge;
}

// Puts `along` exactly on a flat side, unless it is there or beyond already.
static void stop_at_side(double edge, double side, KeelVec2 by, double *along, double *across)
{
    if ((*along - edge) * side > 0) {
        *across += by.y * fmin((edge - *along) / by.x, 1);
        *along = edge;
    }
}

// It stays a little clear of a curve, where no point is exact.
static KeelVec2 stop_at_curve(const KeelStep *step, KeelContact *contact)
{
    KeelRoundedBox grown = {contact->solid.half, contact->solid.radius + step->slack / 4};
    KeelVec2 from = {step->from.x - contact->center.x, step->from.y - contact->center.y};
    KeelVec2 by = step->by;
    double time = 0;
    if (!keel_rounded_box_holds(grown, from)) {
        time = fmin(time_to_enter(grown, from, by, &contact->normal), contact->time);
    }
    contact->normal = normal_at(grown.half, (KeelVec2){from.x + by.x * time, from.y + by.y * time});
    return (KeelVec2){step->from.x + by.x * time, step->from.y + by.y * time};
}

KeelVec2 keel_step_stop(const KeelStep *step, KeelContact *contact)
{
    KeelRoundedBox solid = contact->solid;
    KeelVec2 at = step->from;
    if (solid.radius > 0 && (solid.half.x == 0 || solid.half.y == 0 ||
                             (contact->normal.x != 0 && contact->normal.y != 0))) {
        return stop_at_curve(step, contact);
    }
    KeelVec2 side = contact->normal;
    if (side.x != 0) {
        double edge = edge_of(contact->center.x, solid.half.x, solid.radius, side.x);
        stop_at_side(edge, side.x, step->by, &at.x, &at.y);
    } else {
        double edge = edge_of(contact->center.y, solid.half.y, solid.radius, side.y);
        stop_at_side(edge, side.y, (KeelVec2){step->by.y, step->by.x}, &at.y, &at.x);
    }
    return at;
}

KeelVec2 keel_nearest_side(KeelRoundedBox solid, KeelVec2 center, KeelVec2 point)
{
    KeelVec2 side = normal_at(solid.half, (KeelVec2){point.x - center.x, point.y - center.y});
    if (side.x != 0 && side.y == 0) {
        point.x = edge_of(center.x, solid.half.x, solid.radius, side.x);
    } else if (side.y != 0 && side.x == 0) {
        point.y = edge_of(center.y, solid.half.y, solid.radius, side.y);
    }
    return point;
}
