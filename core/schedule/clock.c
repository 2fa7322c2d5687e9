#include "core/schedule/clock.h"

#include <math.h>

// The nearest whole tick to a duration that is not negative.
static KeelTicks whole_ticks(double ticks)
{
    return ticks < (double)KEEL_TICKS_NEVER ? (KeelTicks)(ticks + 0.5) : KEEL_TICKS_NEVER;
}

static double exact_ticks(const KeelClock *clock, double seconds)
{
    return seconds * clock->rate * KEEL_TICKS_PER_FRAME;
}

static double pace(const KeelClock *clock)
{
    return clock->is_paused ? 0 : clock->scale;
}

KeelClock keel_clock_make(double rate)
{
    return (KeelClock){.rate = rate, .scale = 1};
}

void keel_clock_advance(KeelClock *clock)
{
    clock->frame++;
    double frames = (double)(clock->frame - clock->paced_frame) * pace(clock);
    clock->now[KEEL_GAME] = clock->paced_at + whole_ticks(frames * KEEL_TICKS_PER_FRAME);
    clock->now[KEEL_UNSCALED] += KEEL_TICKS_PER_FRAME;
    clock->step = pace(clock) / clock->rate;
}

void keel_clock_set_pace(KeelClock *clock, double scale, bool is_paused)
{
    if (scale == clock->scale && is_paused == clock->is_paused) {
        return;
    }
    clock->scale = scale;
    clock->is_paused = is_paused;
    clock->paced_at = clock->now[KEEL_GAME];
    clock->paced_frame = clock->frame;
}

bool keel_clock_is_moving(const KeelClock *clock, KeelTimeline timeline)
{
    return timeline == KEEL_UNSCALED || pace(clock) > 0;
}

KeelTicks keel_clock_ticks(const KeelClock *clock, double seconds)
{
    return whole_ticks(exact_ticks(clock, seconds));
}

double keel_clock_seconds(const KeelClock *clock, KeelTicks ticks)
{
    return (double)ticks / KEEL_TICKS_PER_FRAME / clock->rate;
}

double keel_clock_game_time(const KeelClock *clock)
{
    return clock->set_to + keel_clock_seconds(clock, clock->now[KEEL_GAME] - clock->set_at);
}

void keel_clock_set_game_time(KeelClock *clock, double seconds)
{
    clock->set_to = seconds;
    clock->set_at = clock->now[KEEL_GAME];
}

double keel_clock_unscaled_time(const KeelClock *clock)
{
    return keel_clock_seconds(clock, clock->now[KEEL_UNSCALED]);
}

KeelTicks keel_clock_deadline(const KeelClock *clock, KeelTimeline timeline, double seconds)
{
    KeelTicks ticks = keel_clock_ticks(clock, seconds);
    return clock->now[timeline] + (ticks > 0 ? ticks : 1);
}

KeelRhythm keel_rhythm_make(const KeelClock *clock, KeelTimeline timeline, double seconds)
{
    double period = fmin(fmax(exact_ticks(clock, seconds), 1), (double)KEEL_TICKS_NEVER);
    return (KeelRhythm){.start = clock->now[timeline], .period = period};
}

KeelTicks keel_rhythm_next(KeelRhythm *rhythm, KeelTicks now)
{
    rhythm->beat++;
    double elapsed = (double)(now - rhythm->start);
    if ((rhythm->beat + KEEL_BEATS_PER_FRAME_LIMIT - 1) * rhythm->period <= elapsed) {
        // One beat has just run, so one fewer than the limit may follow it.
        rhythm->beat = floor(elapsed / rhythm->period) - (KEEL_BEATS_PER_FRAME_LIMIT - 2);
    }
    return rhythm->start + whole_ticks(rhythm->beat * rhythm->period);
}
