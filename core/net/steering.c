#include "core/net/steering.h"

// Reports bunch up on their way, so time that went unused counts for this many seconds.
static const double MOST_ALLOWANCE = 0.5;

// Two machines' clocks differ a little, and reports are rounded.
static const double LEEWAY = 1.02;

void keel_write_steering_report(KeelBuffer *out, const KeelSteeringReport *report)
{
    keel_write_unsigned(out, report->correction);
    keel_write_unsigned(out, (uint64_t)report->sample.frame);
    keel_write_flag(out, report->sample.is_exact);
    keel_write_motion(out, &report->sample.motion);
}

KeelSteeringReport keel_read_steering_report(KeelReader *reader)
{
    KeelSteeringReport report = {.correction = keel_read_unsigned(reader)};
    report.sample.frame = keel_read_frame(reader);
    report.sample.is_exact = keel_read_flag(reader);
    report.sample.motion = keel_read_motion(reader);
    reader->failed |= report.sample.motion.is_relative;
    return report;
}

void keel_steering_begin(KeelSteering *steering, const KeelMotion *motion)
{
    *steering = (KeelSteering){
        .motion = *motion,
        .allowance = MOST_ALLOWANCE,
        .to_correct = KEEL_MOTION_ALL_PARTS,
    };
}

void keel_steering_observe(KeelSteering *steering, const KeelMotion *motion)
{
    steering->to_correct |= keel_motion_differences(&steering->motion, motion);
    steering->motion = *motion;
}

void keel_steering_pass_time(KeelSteering *steering, double game_seconds)
{
    double most = MOST_ALLOWANCE + game_seconds;
    steering->allowance = fmin(steering->allowance + game_seconds * LEEWAY, most);
}

static double length_of(KeelVec3 vector)
{
    return hypot(hypot(vector.x, vector.y), vector.z);
}

static void move_toward(KeelSteering *steering, KeelVec3 to, double max_speed)
{
    KeelVec3 *at = &steering->motion.transform.position;
    KeelVec3 way = {to.x - at->x, to.y - at->y, to.z - at->z};
    double distance = length_of(way);
    double seconds = distance > 0 ? distance / max_speed : 0;
    if (seconds <= steering->allowance) {
        *at = to;
        steering->allowance -= seconds;
        return;
    }
    double share = steering->allowance / seconds;
    *at = (KeelVec3){at->x + way.x * share, at->y + way.y * share, at->z + way.z * share};
    steering->allowance = 0;
    steering->to_correct |= 1U << KEEL_MOTION_POSITION;
}

static void limit_velocity(KeelSteering *steering, double max_speed)
{
    KeelVec3 *velocity = &steering->motion.velocity;
    double speed = length_of(*velocity);
    if (speed > max_speed * LEEWAY) {
        double share = max_speed / speed;
        *velocity = (KeelVec3){velocity->x * share, velocity->y * share, velocity->z * share};
        steering->to_correct |= 1U << KEEL_MOTION_VELOCITY;
    }
}

static unsigned believed_parts(const KeelSteering *steering, const KeelSteeringReport *report)
{
    unsigned parts = 0;
    for (unsigned part = 0; part < KEEL_MOTION_PART_COUNT; part++) {
        parts |= (unsigned)(report->correction >= steering->corrections[part]) << part;
    }
    return parts & ~steering->to_correct;
}

void keel_steering_report(KeelSteering *steering, const KeelSteeringReport *report,
                          double max_speed)
{
    const KeelMotionSample *sample = &report->sample;
    unsigned parts = believed_parts(steering, report);
    if (parts == 0 || sample->frame <= steering->reported_frame) {
        return;
    }
    steering->reported_frame = sample->frame;
    if (parts & 1U << KEEL_MOTION_POSITION) {
        move_toward(steering, sample->motion.transform.position, max_speed);
    }
    unsigned taken = parts & (1U << KEEL_MOTION_ROTATION | 1U << KEEL_MOTION_VELOCITY);
    keel_motion_take_parts(&steering->motion, &sample->motion, taken);
    if (taken & 1U << KEEL_MOTION_VELOCITY) {
        limit_velocity(steering, max_speed);
    }
    if (sample->is_exact) { // the scale is the server's alone, and rounding would differ from it
        unsigned differences = keel_motion_differences(&steering->motion, &sample->motion);
        steering->to_correct |= parts & differences & 1U << KEEL_MOTION_SCALE;
    }
}

void keel_steering_corrected(KeelSteering *steering, uint64_t number)
{
    for (unsigned part = 0; part < KEEL_MOTION_PART_COUNT; part++) {
        if (steering->to_correct & 1U << part) {
            steering->corrections[part] = number;
        }
    }
    steering->to_correct = 0;
}
