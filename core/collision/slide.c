#include "core/collision/slide.h"

#include "core/collision/colliders.h"
#include "core/collision/slide_contact.h"
#include "core/tiles/tilemap.h"
#include "core/world/hierarchy.h"

// A long move is made in steps, so that each searches a small box and rounds little.
enum { STEP_CELLS = 8, FIRST_STEP_SIZES = 16, STEP_COST_IN_CELLS = 64 };

static const double SLACK_PER_MAGNITUDE = 0x1p-46;

// One step, and the first thing in its way.
typedef struct Sweep {
    KeelActorId actor;
    KeelShape shape;
    KeelStep step;
    KeelVec2 box[2];   // its lowest and highest corner
    KeelContact first; // its time is 1 while there is none
    KeelActorId blocker;
    KeelVec2 to;
    bool starts_inside;
    bool ends_inside;
    KeelVec2 way_out; // if it starts inside

    // Over all steps.
    int64_t cells_seen;
    bool has_been_clear;
    KeelVec2 last_clear;
} Sweep;

static bool is_below(const KeelActor *actor, KeelActorId root)
{
    while (actor && actor->id != root) {
        actor = keel_actor_parent(actor);
    }
    return actor != NULL;
}

static bool meets(Sweep *sweep, KeelShape shape, KeelVec2 center, KeelContact *contact)
{
    KeelRoundedBox solid = keel_shape_sum(sweep->shape, shape);
    KeelStep step = sweep->step;
    KeelVec2 offset = {step.from.x - center.x, step.from.y - center.y};
    if (keel_rounded_box_holds(solid, offset)) {
        sweep->starts_inside = true;
        sweep->way_out = keel_nearest_side(solid, center, step.from);
    }
    KeelVec2 end_offset = {sweep->to.x - center.x, sweep->to.y - center.y};
    sweep->ends_inside |= keel_rounded_box_holds(solid, end_offset);
    step.slack += (shape.half.x + shape.half.y) * SLACK_PER_MAGNITUDE;
    return keel_step_meets(&step, solid, center, contact) && contact->time < sweep->first.time;
}

static void meet_collider(void *context, const KeelCollider *collider)
{
    Sweep *sweep = context;
    KeelContact contact;
    if (keel_actor_is_solid(collider->actor) && !is_below(collider->actor, sweep->actor) &&
        meets(sweep, collider->shape, collider->center, &contact)) {
        sweep->first = contact;
        sweep->blocker = collider->actor->id;
    }
}

// A side that another solid tile covers is no wall, so whoever is buried can walk out.
static bool is_covered(const KeelTilemap *map, int64_t x, int64_t y, KeelVec2 normal)
{
    if (fabs(normal.x) > fabs(normal.y)) {
        return keel_tilemap_is_solid(map, normal.x > 0 ? x + 1 : x - 1, y);
    }
    return keel_tilemap_is_solid(map, x, normal.y > 0 ? y + 1 : y - 1);
}

static void meet_tile(Sweep *sweep, const KeelTilemap *map, int64_t x, int64_t y)
{
    KeelVec2 center = {((double)x + 0.5) * map->size, ((double)y + 0.5) * map->size};
    KeelContact contact;
    if (meets(sweep, keel_shape_box(map->size, map->size), center, &contact) &&
        !is_covered(map, x, y, contact.normal)) {
        sweep->first = contact;
        sweep->blocker = 0;
    }
}

// Beyond a map's range all cells are alike, and so have no walls.
static int64_t cell_at(double position, double size)
{
    const double beyond = KEEL_TILEMAP_MAX_CELL + 1;
    return keel_round_down(keel_clamp(position / size, -beyond, beyond));
}

static void meet_tiles(Sweep *sweep, const KeelTilemap *map)
{
    KeelCell low = {cell_at(sweep->box[0].x, map->size), cell_at(sweep->box[0].y, map->size)};
    KeelCell high = {cell_at(sweep->box[1].x, map->size), cell_at(sweep->box[1].y, map->size)};
    sweep->cells_seen += (high.x - low.x + 1) * (high.y - low.y + 1) + STEP_COST_IN_CELLS;
    for (int64_t y = low.y; y <= high.y; y++) {
        for (int64_t x = low.x; x <= high.x; x = (x | KEEL_CHUNK_MASK) + 1) {
            int64_t more = high.x - x < KEEL_CHUNK_MASK ? high.x - x : KEEL_CHUNK_MASK;
            uint64_t solid = keel_tilemap_solid_from(map, x, y) & ~(~UINT64_C(1) << more);
            for (; solid != 0; solid &= solid - 1) {
                meet_tile(sweep, map, x + __builtin_ctzll(solid), y);
            }
        }
    }
}

// Whether anything is in the way.
__attribute__((always_inline)) static inline bool sweep_step(Sweep *sweep, const KeelWorld *world,
                                                             KeelShape shape, KeelVec2 from,
                                                             KeelVec2 to)
{
    double magnitude = fabs(from.x) + fabs(from.y) + fabs(to.x) + fabs(to.y);
    double slack = (magnitude + shape.half.x + shape.half.y) * SLACK_PER_MAGNITUDE;
    // A point would slip between two solids that touch.
    KeelVec2 half = {keel_greater(shape.half.x, 4 * slack), keel_greater(shape.half.y, 4 * slack)};
    sweep->shape = (KeelShape){shape.kind, half};
    sweep->step = (KeelStep){from, {to.x - from.x, to.y - from.y}, slack};
    KeelVec2 reach = {half.x + slack, half.y + slack};
    sweep->box[0] =
        (KeelVec2){keel_lesser(from.x, to.x) - reach.x, keel_lesser(from.y, to.y) - reach.y};
    sweep->box[1] =
        (KeelVec2){keel_greater(from.x, to.x) + reach.x, keel_greater(from.y, to.y) + reach.y};
    sweep->first.time = 1;
    sweep->to = to;
    sweep->starts_inside = false;
    sweep->ends_inside = false;
    for (KeelLink *link = world->tilemaps.first; link; link = link->next) {
        meet_tiles(sweep, KEEL_CONTAINER(link, KeelTilemap, in_world));
    }
    keel_colliders_visit(world, sweep->actor, sweep->box, meet_collider, sweep);
    if (!sweep->starts_inside) {
        sweep->has_been_clear = true;
        sweep->last_clear = from;
    }
    return sweep->first.time < 1;
}

// The goal without what leads into the solid. Along a flat side, the rest of it is kept exactly.
static KeelVec2 deflect(KeelVec2 at, KeelVec2 goal, KeelVec2 normal)
{
    if (normal.x == 0 || normal.y == 0) {
        return normal.x == 0 ? (KeelVec2){goal.x, at.y} : (KeelVec2){at.x, goal.y};
    }
    double along = (goal.y - at.y) * normal.x - (goal.x - at.x) * normal.y;
    return (KeelVec2){at.x - normal.y * along, at.y + normal.x * along};
}

static KeelVec2 step_towards(KeelVec2 at, KeelVec2 goal, double stride)
{
    KeelVec2 rest = {goal.x - at.x, goal.y - at.y};
    double length = keel_greater(fabs(rest.x), fabs(rest.y));
    if (length <= stride) {
        return goal;
    }
    return (KeelVec2){at.x + rest.x / length * stride, at.y + rest.y / length * stride};
}

// INFINITY without a map.
static double finest_cell(const KeelWorld *world)
{
    double size = INFINITY;
    for (KeelLink *link = world->tilemaps.first; link; link = link->next) {
        size = keel_lesser(size, KEEL_CONTAINER(link, KeelTilemap, in_world)->size);
    }
    return size;
}

// A graze may leave it a hair inside a solid. It steps out, or else back to where it was clear.
static KeelVec2 settle(Sweep *sweep, const KeelWorld *world, KeelShape shape, KeelVec2 at)
{
    for (int tries = 0; tries < 2; tries++) {
        sweep_step(sweep, world, shape, at, at);
        if (!sweep->starts_inside) {
            break;
        }
        at = sweep->way_out;
    }
    return sweep->last_clear;
}

// Where the actor ends. Strides double, so without a map any distance takes some 500 at most.
static KeelVec2 travel(const KeelWorld *world, KeelActorId actor, KeelShape shape, KeelVec2 at,
                       KeelVec2 goal, KeelSlide *slide)
{
    KeelVec2 wish = {goal.x - at.x, goal.y - at.y};
    double longest = STEP_CELLS * finest_cell(world);
    double stride = keel_greater(FIRST_STEP_SIZES * (shape.half.x + shape.half.y), 1);
    Sweep sweep; // clearing all of it would cost a tenth of a short slide
    sweep.actor = actor;
    sweep.blocker = 0;
    sweep.cells_seen = 0;
    sweep.has_been_clear = false;
    int contacts = 0;
    // A deflection may never turn it back, or it would shake in a corner.
    while (contacts == 0 || (goal.x - at.x) * wish.x + (goal.y - at.y) * wish.y > 0) {
        if (contacts == KEEL_SLIDE_MAX_CONTACTS || sweep.cells_seen >= KEEL_SLIDE_MAX_CELLS) {
            slide->is_blocked = true;
            break;
        }
        KeelVec2 to = step_towards(at, goal, keel_lesser(stride, longest));
        if (sweep_step(&sweep, world, shape, at, to)) {
            at = keel_step_stop(&sweep.step, &sweep.first);
            goal = deflect(at, goal, sweep.first.normal);
            *slide = (KeelSlide){true, slide->blocker ? slide->blocker : sweep.blocker};
            contacts++;
        } else if (to.x == goal.x && to.y == goal.y) {
            at = goal;
            break;
        } else {
            at = to;
            stride *= 2;
        }
    }
    bool may_have_grazed = sweep.has_been_clear && (contacts > 0 || sweep.ends_inside);
    return may_have_grazed ? settle(&sweep, world, shape, at) : at;
}

KeelStatus keel_actor_slide(KeelWorld *world, KeelActorId id, double dx, double dy,
                            KeelSlide *slide, KeelError *error)
{
    // By its slot, so that none of this waits for the actor's record to come from memory.
    uint32_t slot = keel_reference_slot(id);
    KeelActor *actor = world->slots.items[slot];
    keel_point_index_prefetch(&world->space.index, slot);
    KeelShape shape = keel_slot_shape(world, slot);
    if (shape.kind == KEEL_SHAPE_NONE) {
        return keel_fail(error, KEEL_INVALID,
                         "an actor needs a shape to slide; give it one, such as "
                         "shape = { circle = 0.5 }, or use move");
    }
    if (!(fabs(dx) <= KEEL_COORDINATE_LIMIT && fabs(dy) <= KEEL_COORDINATE_LIMIT)) {
        return keel_fail(error, KEEL_INVALID, "a slide's distance must be a number within %g",
                         KEEL_COORDINATE_LIMIT);
    }
    bool collides = keel_actor_collides(world, actor);
    if (collides &&
        2 * keel_greater(shape.half.x, shape.half.y) > KEEL_SLIDE_MAX_SPAN * finest_cell(world)) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "a shape that slides spans at most %d cells of a tile map; use move",
                         KEEL_SLIDE_MAX_SPAN);
    }
    *slide = (KeelSlide){0};
    KeelVec3 from = keel_space_position(&world->space, slot);
    KeelVec2 to = {keel_coordinate_clamp(from.x + dx), keel_coordinate_clamp(from.y + dy)};
    if (collides) {
        to = travel(world, id, shape, (KeelVec2){from.x, from.y}, to, slide);
    }
    keel_actor_set_position(world, actor, (KeelVec3){to.x, to.y, from.z});
    return KEEL_OK;
}
