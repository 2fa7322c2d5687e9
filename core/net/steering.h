// The server's rules for an actor that its owning client moves. All of it is in world space.
#pragma once

#include "core/net/motion.h"

// Zeroed is ready for keel_steering_begin.
typedef struct KeelSteering {
    KeelMotion motion;   // as the server has it
    double allowance;    // game seconds at full speed that the owner has saved up
    unsigned to_correct; // parts that the owner has yet to be told

    // A part is believed only from an owner who has seen its last correction.
    uint64_t corrections[KEEL_MOTION_PART_COUNT];
    int64_t reported_frame;
} KeelSteering;

typedef struct KeelSteeringReport {
    KeelMotionSample sample; // its frame is the client's
    uint64_t correction;     // the last that the client has seen
} KeelSteeringReport;

void keel_write_steering_report(KeelBuffer *out, const KeelSteeringReport *report);
KeelSteeringReport keel_read_steering_report(KeelReader *reader);

void keel_steering_begin(KeelSteering *steering, const KeelMotion *motion);

// Takes the actor's motion as it is. Whatever the server has changed is to be corrected.
void keel_steering_observe(KeelSteering *steering, const KeelMotion *motion);

void keel_steering_pass_time(KeelSteering *steering, double game_seconds);

// Takes as much of the report as the rules allow. The rest is to be corrected.
void keel_steering_report(KeelSteering *steering, const KeelSteeringReport *report,
                          double max_speed);

// Notes that `to_correct` has been sent under this number, which is above all earlier ones.
void keel_steering_corrected(KeelSteering *steering, uint64_t number);
