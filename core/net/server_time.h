// A client's idea of the server's game time: its own, and a difference that it smooths.
#pragma once

#include "core/net/wire.h"

typedef struct KeelSmoothing {
    double snap_threshold; // seconds; a larger change is taken at once
    double speed;          // a smaller one shrinks by this many times itself a second
} KeelSmoothing;

#define KEEL_DEFAULT_SMOOTHING ((KeelSmoothing){.snap_threshold = 0.5, .speed = 2})

// Zeroed has not heard from the server.
typedef struct KeelServerTime {
    double now;
    double difference;
    double heard_difference;
    bool has_heard;
    bool has_begun;
} KeelServerTime;

void keel_server_time_hear(KeelServerTime *time, double server_time, double own_time);

// Once a frame, which took `seconds` whether or not the game is paused.
void keel_server_time_advance(KeelServerTime *time, KeelSmoothing smoothing, double own_time,
                              double seconds);

// The server's clock at the end of a frame.
typedef struct KeelClockReport {
    int64_t frame;
    double time;
    double rate;
    double scale;
    bool is_paused;
} KeelClockReport;

void keel_write_clock_report(KeelBuffer *out, const KeelClockReport *report);
KeelClockReport keel_read_clock_report(KeelReader *reader);
