#include "core/collision/colliders.h"

#include "core/space/query.h"

// Widens a search by more than its sums can round away.
static const double ROUNDING_MARGIN = 0x1p-48;

static bool is_size(double size)
{
    return size >= 0 && size <= KEEL_SHAPE_SIZE_LIMIT;
}

KeelStatus keel_actor_set_shape(KeelWorld *world, KeelActor *actor, KeelShape shape,
                                KeelError *error)
{
    uint32_t slot = keel_reference_slot(actor->id);
    if (shape.kind == KEEL_SHAPE_NONE) {
        keel_footprint_clear(&world->space.sizes, slot);
        return KEEL_OK;
    }
    bool is_round = shape.kind == KEEL_SHAPE_CIRCLE;
    double halves = is_round ? 1 : 2;
    if (!is_size(shape.half.x * halves) || !is_size(shape.half.y * halves)) {
        return keel_fail(error, KEEL_INVALID, "a shape's %s must be from 0 to %g",
                         is_round ? "radius" : "width and height", KEEL_SHAPE_SIZE_LIMIT);
    }
    if (!keel_space_set_footprint(&world->space, slot, shape.half, is_round)) {
        return keel_fail_memory(error);
    }
    return KEEL_OK;
}

static KeelShape shape_of(const KeelFootprint *footprint)
{
    return (KeelShape){footprint->is_round ? KEEL_SHAPE_CIRCLE : KEEL_SHAPE_BOX, footprint->half};
}

KeelShape keel_actor_shape(const KeelWorld *world, const KeelActor *actor)
{
    uint32_t slot = keel_reference_slot(actor->id);
    const KeelFootprint *footprint = keel_footprint(&world->space.sizes, slot);
    return footprint ? shape_of(footprint) : (KeelShape){0};
}

void keel_actor_set_solid(KeelActor *actor, bool is_solid)
{
    uint32_t others = actor->flags & ~(uint32_t)KEEL_ACTOR_SOLID;
    actor->flags = is_solid ? others | KEEL_ACTOR_SOLID : others;
}

bool keel_actor_collides(const KeelWorld *world, const KeelActor *actor)
{
    return !(actor->flags & (KEEL_ACTOR_UNLISTED | KEEL_ACTOR_NO_COLLISION)) &&
           keel_footprint(&world->space.sizes, keel_reference_slot(actor->id));
}

typedef struct Search {
    const KeelWorld *world;
    KeelVec2 min;
    KeelVec2 max;
    KeelVisitCollider visit;
    void *context;
} Search;

static void visit_hits(void *context, const KeelHit *hits, size_t count)
{
    const Search *search = context;
    const KeelWorld *world = search->world;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = keel_reference_slot(hits[i].actor);
        KeelVec3 at = keel_space_position(&world->space, slot);
        KeelShape shape = shape_of(&world->space.sizes.footprints.items[slot]);
        KeelActor *actor = world->slots.items[slot];
        if (at.x + shape.half.x >= search->min.x && at.x - shape.half.x <= search->max.x &&
            at.y + shape.half.y >= search->min.y && at.y - shape.half.y <= search->max.y &&
            !(actor->flags & KEEL_ACTOR_NO_COLLISION)) {
            search->visit(search->context, &(KeelCollider){actor, {at.x, at.y}, shape});
        }
    }
}

// Where the centres may lie of shapes up to `half` that meet the box.
static KeelArea area_of_centers(KeelVec2 min, KeelVec2 max, KeelVec2 half)
{
    double magnitude = fabs(min.x) + fabs(min.y) + fabs(max.x) + fabs(max.y) + half.x + half.y;
    double margin = magnitude * ROUNDING_MARGIN;
    KeelVec2 low = {min.x - half.x - margin, min.y - half.y - margin};
    KeelVec2 high = {max.x + half.x + margin, max.y + half.y + margin};
    KeelArea area = keel_area_box(low, high);
    double x = high.x - area.center.x + margin;
    double y = high.y - area.center.y + margin;
    // A circle is the faster search, unless the box is long and thin.
    if (magnitude < KEEL_COORDINATE_LIMIT && x < 4 * y && y < 4 * x) {
        area.has_box = false;
        area.reach = x * x + y * y;
    }
    return area;
}

void keel_colliders_visit(const KeelWorld *world, KeelVec2 min, KeelVec2 max,
                          KeelVisitCollider visit, void *context)
{
    Search search = {world, min, max, visit, context};
    for (size_t i = 0; i < world->space.sizes.classes.count; i++) {
        const KeelSizeClass *size_class = &world->space.sizes.classes.items[i];
        KeelArea area = area_of_centers(min, max, size_class->half);
        keel_point_index_visit(&size_class->index, &area, visit_hits, &search);
    }
}
