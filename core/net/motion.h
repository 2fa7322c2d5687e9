// Where an actor is and how it moves, as the network tells it.
#pragma once

#include "core/base/buffer.h"
#include "core/world/world.h"

typedef struct KeelReader KeelReader; // core/net/wire.h

typedef struct KeelMotion {
    KeelTransform transform;
    KeelVec3 velocity;
    bool is_relative; // to the actor's parent
} KeelMotion;

// How it was at the end of one of the server's frames.
typedef struct KeelMotionSample {
    int64_t frame;
    KeelMotion motion;
} KeelMotionSample;

// What a server keeps for each actor that some connection has. Zeroed is ready.
typedef struct KeelMotionWatch {
    KeelMotion motion;
    int64_t noted_frame;
    int64_t changed_frame;
    int64_t started_frame; // the first of the run of changes that `changed_frame` is in
} KeelMotionWatch;

// What a server keeps for each actor of each connection.
typedef struct KeelMotionSent {
    int64_t frame;
    bool is_exact; // it went reliably, and was not rounded
} KeelMotionSent;
