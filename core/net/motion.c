#include "core/net/motion.h"

#include "core/world/hierarchy.h"
#include "core/world/transform.h"

enum {
    STEPS_PER_UNIT = 1024,
    LONGEST_RUN = UINT8_MAX,
    LEAP_FACTOR = 8, // a stride this many times the last is a teleport
};

// Beyond this many steps, a double is as short.
static const double MOST_STEPS = 0x1p48;

// The numbers by their bits in a message. Those of a flat world come first, and fit in one byte.
static const size_t OFFSETS[] = {
    offsetof(KeelMotion, transform.position.x), offsetof(KeelMotion, transform.position.y),
    offsetof(KeelMotion, velocity.x),           offsetof(KeelMotion, velocity.y),
    offsetof(KeelMotion, transform.rotation.x), offsetof(KeelMotion, transform.position.z),
    offsetof(KeelMotion, velocity.z),           offsetof(KeelMotion, transform.rotation.y),
    offsetof(KeelMotion, transform.rotation.z), offsetof(KeelMotion, transform.scale.x),
    offsetof(KeelMotion, transform.scale.y),    offsetof(KeelMotion, transform.scale.z),
};

enum { NUMBER_COUNT = KEEL_COUNT(OFFSETS), RELATIVE_BIT = 1, FIRST_NUMBER_BIT = 2 };

static const KeelMotion PLAIN = {.transform.scale = {1, 1, 1}};

static double number_of(const KeelMotion *motion, size_t index)
{
    double number;
    memcpy(&number, (const char *)motion + OFFSETS[index], sizeof number);
    return number;
}

static void set_number(KeelMotion *motion, size_t index, double number)
{
    memcpy((char *)motion + OFFSETS[index], &number, sizeof number);
}

KeelMotion keel_actor_motion(const KeelWorld *world, const KeelActor *actor, bool is_relative)
{
    KeelVec3 velocity = keel_space_velocity(&world->space, keel_reference_slot(actor->id));
    return (KeelMotion){
        .transform =
            is_relative ? keel_actor_local(world, actor) : keel_actor_transform(world, actor),
        .velocity = keel_vec3_limit(velocity),
        .is_relative = is_relative && keel_actor_parent(actor),
    };
}

KeelStatus keel_actor_set_motion(KeelWorld *world, KeelActor *actor, const KeelMotion *motion)
{
    KeelStatus status = motion->is_relative
                            ? keel_actor_set_local(world, actor, motion->transform)
                            : keel_actor_set_transform(world, actor, motion->transform);
    if (status != KEEL_OK) {
        return status;
    }
    uint32_t slot = keel_reference_slot(actor->id);
    return keel_space_set_velocity(&world->space, slot, motion->velocity) ? KEEL_OK
                                                                          : KEEL_NO_MEMORY;
}

unsigned keel_motion_differences(const KeelMotion *a, const KeelMotion *b)
{
    if (a->is_relative != b->is_relative) {
        return KEEL_MOTION_ALL_PARTS;
    }
    return (unsigned)!keel_vec3_equal(a->transform.position, b->transform.position)
               << KEEL_MOTION_POSITION |
           (unsigned)!keel_vec3_equal(a->transform.rotation, b->transform.rotation)
               << KEEL_MOTION_ROTATION |
           (unsigned)!keel_vec3_equal(a->transform.scale, b->transform.scale) << KEEL_MOTION_SCALE |
           (unsigned)!keel_vec3_equal(a->velocity, b->velocity) << KEEL_MOTION_VELOCITY;
}

void keel_motion_take_parts(KeelMotion *motion, const KeelMotion *from, unsigned parts)
{
    if (parts & 1U << KEEL_MOTION_POSITION) {
        motion->transform.position = from->transform.position;
    }
    if (parts & 1U << KEEL_MOTION_ROTATION) {
        motion->transform.rotation = from->transform.rotation;
    }
    if (parts & 1U << KEEL_MOTION_SCALE) {
        motion->transform.scale = from->transform.scale;
    }
    if (parts & 1U << KEEL_MOTION_VELOCITY) {
        motion->velocity = from->velocity;
    }
}

KeelMotion keel_motion_round(KeelMotion motion)
{
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        set_number(&motion, i, rint(number_of(&motion, i) * STEPS_PER_UNIT) / STEPS_PER_UNIT);
    }
    return motion;
}

// A count of steps, or 0 and a double.
static void write_number(KeelBuffer *out, double number)
{
    double steps = number * STEPS_PER_UNIT;
    bool is_whole = fabs(steps) < MOST_STEPS && steps == (double)(int64_t)steps && steps != 0;
    keel_write_signed(out, is_whole ? (int64_t)steps : 0);
    if (!is_whole) {
        keel_write_double(out, number);
    }
}

static double read_number(KeelReader *reader)
{
    int64_t steps = keel_read_signed(reader);
    double number = steps != 0 ? (double)steps / STEPS_PER_UNIT : keel_read_double(reader);
    if (fabs(number) > KEEL_COORDINATE_LIMIT) {
        reader->failed = true;
        return 0;
    }
    return number;
}

void keel_write_motion(KeelBuffer *out, const KeelMotion *motion)
{
    uint64_t bits = motion->is_relative ? RELATIVE_BIT : 0;
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        bits |= number_of(motion, i) != number_of(&PLAIN, i) ? FIRST_NUMBER_BIT << i : 0;
    }
    keel_write_unsigned(out, bits);
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        if (bits & FIRST_NUMBER_BIT << i) {
            write_number(out, number_of(motion, i));
        }
    }
}

KeelMotion keel_read_motion(KeelReader *reader)
{
    uint64_t bits = keel_read_at_most(reader, (FIRST_NUMBER_BIT << NUMBER_COUNT) - 1);
    KeelMotion motion = PLAIN;
    motion.is_relative = bits & RELATIVE_BIT;
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        if (bits & FIRST_NUMBER_BIT << i) {
            set_number(&motion, i, read_number(reader));
        }
    }
    return motion;
}

int64_t keel_read_frame(KeelReader *reader)
{
    return (int64_t)keel_read_at_most(reader, UINT64_C(1) << 48);
}

static double squared_distance(KeelVec3 a, KeelVec3 b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

void keel_motion_watch(KeelMotionWatch *watch, const KeelWorld *world, const KeelActor *actor,
                       int64_t frame, bool is_time_moving)
{
    KeelMotion motion = keel_actor_motion(world, actor, true);
    KeelMotion in_world = motion.is_relative ? keel_actor_motion(world, actor, false) : motion;
    // One that a script holds back is not at rest: a receiver would let its velocity carry it off.
    bool is_driven = is_time_moving && keel_actor_is_listed(actor) &&
                     !keel_vec3_equal(motion.velocity, PLAIN.velocity);
    if (is_driven || keel_motion_differences(&motion, &watch->motion) != 0) {
        watch->own_frame = frame;
    } else if (keel_motion_differences(&in_world, &watch->in_world) == 0) {
        return;
    }
    double stride =
        squared_distance(in_world.transform.position, watch->in_world.transform.position);
    bool has_leapt = watch->stride > 0 && stride > watch->stride * LEAP_FACTOR * LEAP_FACTOR;
    if (has_leapt || frame > watch->changed_frame + 1) {
        watch->started_frame = frame;
    }
    watch->motion = motion;
    watch->in_world = in_world;
    watch->changed_frame = frame;
    watch->stride = stride;
}

static uint8_t run_of(const KeelMotionWatch *watch, int64_t frame)
{
    int64_t run =
        watch->started_frame == watch->changed_frame ? 1 : frame - watch->started_frame + 1;
    return (uint8_t)(run < LONGEST_RUN ? run : LONGEST_RUN);
}

bool keel_motion_next(const KeelMotionWatch *watch, KeelMotionSent *sent, KeelMotionPace pace,
                      KeelMotionSample *sample)
{
    bool follows_parent = pace.is_relative && !sent->is_in_world;
    int64_t changed = follows_parent ? watch->own_frame : watch->changed_frame;
    bool is_behind = sent->frame < changed;
    if (!is_behind && sent->is_exact) {
        sent->frame = sent->frame > watch->changed_frame ? sent->frame : watch->changed_frame;
        return false;
    }
    bool is_exact = pace.is_last || pace.frame - changed >= pace.patience;
    bool is_urgent = watch->started_frame > sent->frame;
    if (!is_exact && !(is_behind && (is_urgent || pace.frame - sent->frame >= pace.interval))) {
        return false;
    }
    KeelMotion motion = pace.is_relative ? watch->motion : watch->in_world;
    *sample = (KeelMotionSample){
        .frame = pace.frame,
        .motion = is_exact ? motion : keel_motion_round(motion),
        .run = run_of(watch, pace.frame),
        .is_exact = is_exact,
    };
    *sent = (KeelMotionSent){pace.frame, is_exact, !motion.is_relative};
    return true;
}
