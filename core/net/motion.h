// Where an actor is and how it moves, as the network tells it: the bytes, and when to send them.
#pragma once

#include "core/net/wire.h"
#include "core/world/world.h"

typedef struct KeelMotion {
    KeelTransform transform;
    KeelVec3 velocity;
    bool is_relative; // to the actor's parent
} KeelMotion;

typedef enum KeelMotionPart {
    KEEL_MOTION_POSITION,
    KEEL_MOTION_ROTATION,
    KEEL_MOTION_SCALE,
    KEEL_MOTION_VELOCITY,
    KEEL_MOTION_PART_COUNT,
} KeelMotionPart;

// Sets of parts have a bit for each.
enum { KEEL_MOTION_ALL_PARTS = (1 << KEEL_MOTION_PART_COUNT) - 1 };

// It is relative only if the actor has a parent.
KeelMotion keel_actor_motion(const KeelWorld *world, const KeelActor *actor, bool is_relative);
KeelStatus keel_actor_set_motion(KeelWorld *world, KeelActor *actor, const KeelMotion *motion);

unsigned keel_motion_differences(const KeelMotion *a, const KeelMotion *b);
void keel_motion_take_parts(KeelMotion *motion, const KeelMotion *from, unsigned parts);

// Within 1/2048 of each number, and shorter on the wire.
KeelMotion keel_motion_round(KeelMotion motion);

// Exact. Reading fails on a number beyond KEEL_COORDINATE_LIMIT.
void keel_write_motion(KeelBuffer *out, const KeelMotion *motion);
KeelMotion keel_read_motion(KeelReader *reader);

int64_t keel_read_frame(KeelReader *reader);

// How it was at the end of one of the sender's frames.
typedef struct KeelMotionSample {
    int64_t frame;
    KeelMotion motion;
    uint8_t run;   // for how many frames it has been on its way here; 1 for a leap
    bool is_exact; // it came reliably, and may be the last
} KeelMotionSample;

// What a sender keeps for each actor. Zeroed is ready.
typedef struct KeelMotionWatch {
    KeelMotion motion; // relative, if it has a parent
    KeelMotion in_world;
    int64_t changed_frame; // of either
    int64_t own_frame;     // of `motion`
    int64_t started_frame; // the first of the run of changes that `changed_frame` is in
    double stride;         // how far the last change took it, squared
} KeelMotionWatch;

// What a sender keeps for each actor of each connection.
typedef struct KeelMotionSent {
    int64_t frame;
    bool is_exact; // it went reliably, and was not rounded
    bool is_in_world;
} KeelMotionSent;

// `is_time_moving` says whether velocities take effect.
void keel_motion_watch(KeelMotionWatch *watch, const KeelWorld *world, const KeelActor *actor,
                       int64_t frame, bool is_time_moving);

typedef struct KeelMotionPace {
    int64_t frame;
    int64_t interval; // frames between the samples of an actor that moves
    int64_t patience; // frames without a change, after which it is at rest
    bool is_relative; // the receiver has its parent
    bool is_last;     // no more may follow
} KeelMotionPace;

// Whether a sample should go now. If so, this gives it, and counts it as sent.
bool keel_motion_next(const KeelMotionWatch *watch, KeelMotionSent *sent, KeelMotionPace pace,
                      KeelMotionSample *sample);

// A tenth of a second, in frames.
static inline int64_t keel_motion_patience(double rate)
{
    return (int64_t)ceil(rate / 10);
}
