// A timing wheel: setting, cancelling and taking a timer cost the same however many there are.
// Timers come out by deadline, and equal deadlines in the order in which they were set.
#pragma once

#include "core/base/array.h"
#include "core/schedule/clock.h"

// Lives inside its owner, and must not move while it is set. Zeroed is not set.
typedef struct KeelTimer {
    struct KeelBucket *bucket;
    size_t index;
} KeelTimer;

typedef struct KeelAlarm {
    KeelTicks deadline;
    uint64_t sequence;
    KeelTimer *timer; // NULL once cancelled or taken
} KeelAlarm;

// Arrays and not lists, so that a frame's timers can be fetched from memory side by side.
typedef struct KeelBucket {
    KEEL_ARRAY(KeelAlarm) alarms;
    size_t gaps;
} KeelBucket;

// Zeroed is empty, at time 0. It must not move.
typedef struct KeelWheel {
    KeelBucket *buckets; // one for each frame of a turn
    KeelBucket due;
    size_t next_due;
    KeelBucket late;  // set with a deadline that had passed already
    KeelBucket spare; // the room of the last bucket to be emptied, for the next to be filled
    KeelTicks now;
    uint64_t sequence;
    size_t count;
} KeelWheel;

// Sets a timer that is not set. False when out of memory. A deadline that has passed comes out
// after those that are due now.
bool keel_wheel_set(KeelMemory *memory, KeelWheel *wheel, KeelTimer *timer, KeelTicks deadline);

// Harmless on a timer that is not set.
void keel_wheel_cancel(KeelWheel *wheel, KeelTimer *timer);

// Moves on to `now`, once every due timer has been taken. When out of memory it stays where it
// was, and a later call makes up for it.
void keel_wheel_advance(KeelMemory *memory, KeelWheel *wheel, KeelTicks now);

// The next due timer, which stays set until it is cancelled. NULL if there is none.
KeelTimer *keel_wheel_next(KeelWheel *wheel);

// The due timer that is `distance` places behind the next, or NULL: a hint for prefetching.
static inline KeelTimer *keel_wheel_ahead(const KeelWheel *wheel, size_t distance)
{
    size_t index = wheel->next_due + distance;
    return index < wheel->due.alarms.count ? wheel->due.alarms.items[index].timer : NULL;
}

// The deadline of a timer that is set.
KeelTicks keel_wheel_deadline(const KeelWheel *wheel, const KeelTimer *timer);

void keel_wheel_free(KeelWheel *wheel);
