#include "core/collision/colliders.h"

#include "core/space/box_search.h"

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

KeelShape keel_slot_shape(const KeelWorld *world, uint32_t slot)
{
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
    const KeelVec2 *box;
    KeelVisitCollider visit;
    void *context;
} Search;

static void visit_center(void *context, KeelActorId id, KeelVec2 at)
{
    const Search *search = context;
    const KeelVec2 *box = search->box;
    uint32_t slot = keel_reference_slot(id);
    KeelShape shape = shape_of(&search->world->space.sizes.footprints.items[slot]);
    KeelActor *actor = search->world->slots.items[slot];
    if (at.x + shape.half.x >= box[0].x && at.x - shape.half.x <= box[1].x &&
        at.y + shape.half.y >= box[0].y && at.y - shape.half.y <= box[1].y &&
        !(actor->flags & KEEL_ACTOR_NO_COLLISION)) {
        search->visit(search->context, &(KeelCollider){actor, at, shape});
    }
}

void keel_colliders_visit(const KeelWorld *world, KeelActorId asker, const KeelVec2 box[2],
                          KeelVisitCollider visit, void *context)
{
    Search search = {world, box, visit, context};
    KeelVec2 min = box[0];
    KeelVec2 max = box[1];
    double magnitude = fabs(min.x) + fabs(min.y) + fabs(max.x) + fabs(max.y);
    for (size_t i = 0; i < world->space.sizes.classes.count; i++) {
        const KeelSizeClass *size_class = &world->space.sizes.classes.items[i];
        KeelVec2 half = size_class->half;
        double margin = (magnitude + half.x + half.y) * ROUNDING_MARGIN;
        const KeelVec2 centers[] = {{min.x - half.x - margin, min.y - half.y - margin},
                                    {max.x + half.x + margin, max.y + half.y + margin}};
        keel_point_index_visit_box(&size_class->index, asker, centers, visit_center, &search);
    }
}
