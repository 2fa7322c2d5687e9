#include "core/world/transform.h"

#include <math.h>

// Where a rotation takes the three axes.
typedef struct Basis {
    KeelVec3 x;
    KeelVec3 y;
    KeelVec3 z;
} Basis;

KeelTransform keel_transform_limit(KeelTransform transform)
{
    return (KeelTransform){keel_vec3_limit(transform.position), keel_vec3_limit(transform.rotation),
                           keel_vec3_limit(transform.scale)};
}

static KeelVec3 multiply(KeelVec3 a, KeelVec3 b)
{
    return keel_vec3_limit((KeelVec3){a.x * b.x, a.y * b.y, a.z * b.z});
}

static KeelVec3 divide(KeelVec3 a, KeelVec3 b, KeelVec3 fallback)
{
    return keel_vec3_limit((KeelVec3){
        b.x != 0 ? a.x / b.x : fallback.x,
        b.y != 0 ? a.y / b.y : fallback.y,
        b.z != 0 ? a.z / b.z : fallback.z,
    });
}

static KeelVec3 add_times(KeelVec3 a, KeelVec3 b, double times)
{
    return (KeelVec3){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

static double dot(KeelVec3 a, KeelVec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// Then yaws simply add up, exactly and beyond a full turn.
static bool is_only_yaw(KeelVec3 rotation)
{
    return rotation.y == 0 && rotation.z == 0;
}

static Basis basis_of(KeelVec3 rotation)
{
    if (rotation.x == 0 && is_only_yaw(rotation)) {
        return (Basis){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    }
    KeelVec3 ahead = {cos(rotation.x), sin(rotation.x), 0};
    KeelVec3 left = {-ahead.y, ahead.x, 0};
    double pitch_sine = sin(rotation.y);
    double pitch_cosine = cos(rotation.y);
    KeelVec3 up = add_times((KeelVec3){0, 0, pitch_cosine}, ahead, pitch_sine);
    const KeelVec3 zero = {0};
    return (Basis){
        .x = add_times((KeelVec3){0, 0, -pitch_sine}, ahead, pitch_cosine),
        .y = add_times(add_times(zero, left, cos(rotation.z)), up, sin(rotation.z)),
        .z = add_times(add_times(zero, up, cos(rotation.z)), left, -sin(rotation.z)),
    };
}

static KeelVec3 rotation_of(Basis basis)
{
    const double vertical = 1e-9; // then yaw and roll are one, and yaw takes all
    double level = hypot(basis.x.x, basis.x.y);
    double pitch = atan2(-basis.x.z, level);
    if (level < vertical) {
        return (KeelVec3){atan2(-basis.y.x, basis.y.y), pitch, 0};
    }
    return (KeelVec3){atan2(basis.x.y, basis.x.x), pitch, atan2(basis.y.z, basis.z.z)};
}

static KeelVec3 turn(Basis basis, KeelVec3 vector)
{
    KeelVec3 turned = add_times((KeelVec3){0}, basis.x, vector.x);
    return add_times(add_times(turned, basis.y, vector.y), basis.z, vector.z);
}

static KeelVec3 turn_back(Basis basis, KeelVec3 vector)
{
    return (KeelVec3){dot(basis.x, vector), dot(basis.y, vector), dot(basis.z, vector)};
}

static KeelVec3 turn_rotation(KeelVec3 (*turner)(Basis, KeelVec3), Basis basis, KeelVec3 rotation)
{
    Basis own = basis_of(rotation);
    return rotation_of((Basis){turner(basis, own.x), turner(basis, own.y), turner(basis, own.z)});
}

KeelTransform keel_transform_compose(KeelTransform parent, KeelTransform local)
{
    Basis basis = basis_of(parent.rotation);
    KeelVec3 offset = turn(basis, multiply(parent.scale, local.position));
    return (KeelTransform){
        .position = keel_vec3_limit(add_times(parent.position, offset, 1)),
        .rotation = is_only_yaw(parent.rotation)
                        ? keel_vec3_limit(add_times(local.rotation, parent.rotation, 1))
                        : turn_rotation(turn, basis, local.rotation),
        .scale = multiply(parent.scale, local.scale),
    };
}

KeelTransform keel_transform_relative(KeelTransform parent, KeelTransform world,
                                      KeelTransform fallback)
{
    Basis basis = basis_of(parent.rotation);
    KeelVec3 offset = turn_back(basis, add_times(world.position, parent.position, -1));
    return (KeelTransform){
        .position = divide(offset, parent.scale, fallback.position),
        .rotation = is_only_yaw(parent.rotation)
                        ? keel_vec3_limit(add_times(world.rotation, parent.rotation, -1))
                        : turn_rotation(turn_back, basis, world.rotation),
        .scale = divide(world.scale, parent.scale, fallback.scale),
    };
}
