// Time at a fixed step. It is counted in whole ticks, so that it neither drifts nor rounds a wait
// of one second at 60 Hz up to 61 frames.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int64_t KeelTicks;

enum { KEEL_TICKS_PER_FRAME = 1 << 20 };

// Later than any time that a clock reaches. Longer durations are cut to this.
#define KEEL_TICKS_NEVER (INT64_MAX / 2)

#define KEEL_RATE_LIMIT 1000.0
#define KEEL_SCALE_LIMIT 1000.0

typedef enum KeelTimeline {
    KEEL_UNSCALED, // one step a frame, whatever happens
    KEEL_GAME,     // scaled, and stopped by a pause
    KEEL_TIMELINE_COUNT,
} KeelTimeline;

typedef struct KeelClock {
    double rate;
    double scale;
    bool is_paused;

    int64_t frame; // how many have begun
    KeelTicks now[KEEL_TIMELINE_COUNT];
    double step; // game seconds in this frame

    // Game time is measured from the last change of pace, so that rounding does not add up.
    KeelTicks paced_at;
    int64_t paced_frame;

    // What scripts were last told that the game time is, and when. Timers know nothing of it.
    double set_to;
    KeelTicks set_at;
} KeelClock;

KeelClock keel_clock_make(double rate);

// Begins the next frame.
void keel_clock_advance(KeelClock *clock);

// Takes effect with the next frame.
void keel_clock_set_pace(KeelClock *clock, double scale, bool is_paused);

bool keel_clock_is_moving(const KeelClock *clock, KeelTimeline timeline);

KeelTicks keel_clock_ticks(const KeelClock *clock, double seconds);
double keel_clock_seconds(const KeelClock *clock, KeelTicks ticks);

// Game time in seconds, as scripts and saves have it. Setting it moves no deadline.
double keel_clock_game_time(const KeelClock *clock);
void keel_clock_set_game_time(KeelClock *clock, double seconds);

// In seconds. A pause does not stop it.
double keel_clock_unscaled_time(const KeelClock *clock);

// When a wait that begins now is over: never in the frame in which it began.
KeelTicks keel_clock_deadline(const KeelClock *clock, KeelTimeline timeline, double seconds);

// The deadlines of a repeating timer. Each is measured from the start, so none drifts.
typedef struct KeelRhythm {
    KeelTicks start;
    double period; // in ticks
    double beat;   // how many deadlines it has given
} KeelRhythm;

// A period shorter than a frame gives several beats in it, but no more than this many.
enum { KEEL_BEATS_PER_FRAME_LIMIT = 1000 };

KeelRhythm keel_rhythm_make(const KeelClock *clock, KeelTimeline timeline, double seconds);

// The next deadline, which may have passed already at `now`.
KeelTicks keel_rhythm_next(KeelRhythm *rhythm, KeelTicks now);
