#include "core/collision/ray.h"

#include "core/collision/colliders.h"
#include "core/collision/ray_tiles.h"
#include "core/space/corridor.h"

// Shapes are tested in a frame that is swapped and mirrored so that the ray goes mostly along +X.
// Places on it are told by X and not by a fraction, whose digits a very long ray would use up.
typedef struct Cast {
    const KeelWorld *world;
    const KeelRay *ray;
    bool is_swapped;
    double sign;
    KeelVec2 anchor; // the end nearer to 0, in the frame
    double rise;
    KeelCorridor corridor; // it ends at the best hit so far
    KeelActorId actor;
} Cast;

// Where a line is inside a shape, on X. Empty unless `entry` is below `exit`.
typedef struct Chord {
    double entry;
    double exit;
} Chord;

static KeelVec2 into_frame(const Cast *cast, KeelVec2 point)
{
    return cast->is_swapped ? (KeelVec2){point.y * cast->sign, point.x}
                            : (KeelVec2){point.x * cast->sign, point.y};
}

static KeelVec2 out_of_frame(const Cast *cast, KeelVec2 point)
{
    double x = point.x * cast->sign + 0.0; // the sum turns -0 into 0
    return cast->is_swapped ? (KeelVec2){point.y, x} : (KeelVec2){x, point.y};
}

// These two take the line `y = height + x * rise`, from the shape's centre.
static Chord circle_chord(double radius, double height, double rise)
{
    double stretch = 1 + rise * rise;
    double discriminant = radius * radius * stretch - height * height;
    double root = discriminant > 0 ? sqrt(discriminant) : 0;
    return (Chord){(-height * rise - root) / stretch, (-height * rise + root) / stretch};
}

static Chord box_chord(KeelVec2 half, double height, double rise)
{
    if (rise == 0) {
        return fabs(height) < half.y ? (Chord){-half.x, half.x} : (Chord){0};
    }
    double below = (-half.y - height) / rise;
    double above = (half.y - height) / rise;
    return (Chord){fmax(fmin(below, above), -half.x), fmin(fmax(below, above), half.x)};
}

static Chord chord_of(const Cast *cast, KeelShape shape, double height)
{
    if (shape.kind == KEEL_SHAPE_CIRCLE) {
        return circle_chord(shape.half.x, height, cast->rise);
    }
    KeelVec2 half = cast->is_swapped ? (KeelVec2){shape.half.y, shape.half.x} : shape.half;
    return box_chord(half, height, cast->rise);
}

static bool takes_part(const Cast *cast, const KeelActor *actor)
{
    const KeelRay *ray = cast->ray;
    return (ray->hits_any_shape || keel_actor_is_solid(actor)) &&
           keel_actor_collides(cast->world, actor) &&
           (!ray->admits || ray->admits(ray->context, actor->id));
}

static void stop_at_shape(void *context, KeelActorId id, KeelVec2 position)
{
    Cast *cast = context;
    const KeelActor *actor = keel_world_actor(cast->world, id);
    KeelShape shape = keel_actor_shape(cast->world, actor);
    if (!takes_part(cast, actor) ||
        keel_shapes_overlap(shape, position, keel_shape_circle(0), cast->ray->from)) {
        return;
    }
    KeelVec2 center = into_frame(cast, position);
    double height = cast->anchor.y + (center.x - cast->anchor.x) * cast->rise - center.y;
    Chord chord = chord_of(cast, shape, height);
    double start = into_frame(cast, cast->ray->from).x;
    // By its middle, so that rounding cannot stop a ray that leaves from the edge.
    bool is_ahead = center.x + (chord.entry + chord.exit) / 2 > start;
    KeelVec2 point = {center.x + chord.entry, center.y + (height + chord.entry * cast->rise)};
    if (chord.entry < chord.exit && is_ahead &&
        fmax(point.x, start) < into_frame(cast, cast->corridor.to).x) {
        cast->corridor.to = point.x > start ? out_of_frame(cast, point) : cast->ray->from;
        cast->actor = actor->id;
    }
}

// Pulls `end` back to the first shape before it, and returns that actor or 0.
__attribute__((noinline)) static KeelActorId stop_at_shapes(const KeelWorld *world,
                                                            const KeelRay *ray, KeelVec2 *end)
{
    KeelVec2 way = {ray->to.x - ray->from.x, ray->to.y - ray->from.y};
    if (way.x == 0 && way.y == 0) {
        return 0;
    }
    Cast cast = {world, ray, fabs(way.y) > fabs(way.x),
                 .corridor = {.from = ray->from, .to = *end}};
    cast.sign = copysign(1, cast.is_swapped ? way.y : way.x);
    KeelVec2 from = into_frame(&cast, ray->from);
    KeelVec2 to = into_frame(&cast, ray->to);
    cast.anchor = fabs(from.x) < fabs(to.x) ? from : to;
    cast.rise = (to.y - from.y) / (to.x - from.x);
    for (size_t i = 0; i < world->space.sizes.classes.count; i++) {
        const KeelSizeClass *size_class = &world->space.sizes.classes.items[i];
        cast.corridor.half = size_class->half;
        keel_point_index_visit_corridor(&size_class->index, &cast.corridor, stop_at_shape, &cast);
    }
    *end = cast.corridor.to;
    return cast.actor;
}

bool keel_world_raycast(const KeelWorld *world, const KeelRay *ray, KeelRayHit *hit)
{
    bool hits_tile = false;
    KeelVec2 end = ray->to;
    for (const KeelLink *link = world->tilemaps.first; link; link = link->next) {
        const KeelTilemap *map = KEEL_CONTAINER(link, KeelTilemap, in_world);
        hits_tile |= keel_ray_stop_at_tiles(map, ray->from, &end);
    }
    *hit = (KeelRayHit){.point = end};
    if (world->space.sizes.classes.count > 0) {
        hit->actor = stop_at_shapes(world, ray, &hit->point);
    }
    return hits_tile || hit->actor != 0;
}
