#include "core/schedule/wheel.h"

#include <stdlib.h>

// A timer that is more than one turn away stays in its bucket, and is passed over once a turn.
enum { BUCKET_COUNT = 1024 };

// Timers lie all over memory, so one is asked for this many alarms before it is needed.
enum { PREFETCH_DISTANCE = 24 };

// Too many buckets fill at once for the processor to fetch the next cache line of each by itself.
enum { ALARMS_IN_A_LINE = 3 };

// Of a time above 0.
static int64_t frame_of(KeelTicks time)
{
    return (int64_t)((uint64_t)(time - 1) / KEEL_TICKS_PER_FRAME) + 1;
}

static KeelBucket *bucket_of_frame(const KeelWheel *wheel, int64_t frame)
{
    return &wheel->buckets[(uint64_t)frame % BUCKET_COUNT];
}

// The bucket must have room.
static void put(KeelBucket *bucket, KeelAlarm alarm)
{
    *alarm.timer = (KeelTimer){bucket, bucket->alarms.count};
    bucket->alarms.items[bucket->alarms.count++] = alarm;
}

// Closes the bucket's gaps, and moves all that is due by `now` to `due`, which has room for it.
static void sift(KeelBucket *bucket, KeelTicks now, KeelBucket *due)
{
    size_t count = bucket->alarms.count;
    bucket->alarms.count = 0;
    bucket->gaps = 0;
    for (size_t i = 0; i < count; i++) {
        KeelAlarm alarm = bucket->alarms.items[i];
        if (i + PREFETCH_DISTANCE < count) {
            __builtin_prefetch(bucket->alarms.items[i + PREFETCH_DISTANCE].timer, true);
        }
        if (alarm.timer) {
            put(alarm.deadline <= now ? due : bucket, alarm);
        }
    }
}

static void swap_buckets(KeelBucket *a, KeelBucket *b)
{
    KeelBucket first = *a;
    *a = *b;
    *b = first;
}

bool keel_wheel_set(KeelMemory *memory, KeelWheel *wheel, KeelTimer *timer, KeelTicks deadline)
{
    if (!wheel->buckets) {
        wheel->buckets = keel_allocate(memory, BUCKET_COUNT * sizeof *wheel->buckets);
        if (!wheel->buckets) {
            return false;
        }
    }
    KeelBucket *bucket =
        deadline <= wheel->now ? &wheel->late : bucket_of_frame(wheel, frame_of(deadline));
    if (bucket->alarms.capacity == 0) {
        swap_buckets(bucket, &wheel->spare);
    } else if (bucket->gaps * 2 > bucket->alarms.count) {
        sift(bucket, INT64_MIN, bucket);
    }
    if (!keel_array_reserve(memory, &bucket->alarms, bucket->alarms.count + 1)) {
        return false;
    }
    put(bucket, (KeelAlarm){deadline, wheel->sequence++, timer});
    if (bucket->alarms.count + ALARMS_IN_A_LINE < bucket->alarms.capacity) {
        __builtin_prefetch(&bucket->alarms.items[bucket->alarms.count + ALARMS_IN_A_LINE], true);
    }
    wheel->count++;
    return true;
}

// A bucket that falls due as a whole hands its array over, and its timers are not told.
static bool was_handed_over(const KeelTimer *timer)
{
    const KeelBucket *bucket = timer->bucket;
    return timer->index >= bucket->alarms.count ||
           bucket->alarms.items[timer->index].timer != timer;
}

void keel_wheel_cancel(KeelWheel *wheel, KeelTimer *timer)
{
    if (timer->bucket) {
        KeelBucket *bucket = was_handed_over(timer) ? &wheel->due : timer->bucket;
        bucket->alarms.items[timer->index].timer = NULL;
        bucket->gaps++;
        timer->bucket = NULL;
        wheel->count--;
    }
}

static int compare_alarms(const void *first, const void *second)
{
    const KeelAlarm *a = first;
    const KeelAlarm *b = second;
    if (a->deadline != b->deadline) {
        return a->deadline < b->deadline ? -1 : 1;
    }
    return a->sequence < b->sequence ? -1 : 1;
}

static bool is_sorted(const KeelBucket *bucket)
{
    for (size_t i = 1; i < bucket->alarms.count; i++) {
        if (compare_alarms(&bucket->alarms.items[i - 1], &bucket->alarms.items[i]) > 0) {
            return false;
        }
    }
    return true;
}

static void sort_due(KeelWheel *wheel)
{
    KeelBucket *due = &wheel->due;
    if (!is_sorted(due)) {
        qsort(due->alarms.items, due->alarms.count, sizeof(KeelAlarm), compare_alarms);
        sift(due, INT64_MIN, due);
    }
}

static void clear_due(KeelWheel *wheel)
{
    wheel->due.alarms.count = 0;
    wheel->due.gaps = 0;
    wheel->next_due = 0;
}

static bool is_all_due(const KeelBucket *bucket, KeelTicks now)
{
    for (size_t i = 0; i < bucket->alarms.count; i++) {
        if (bucket->alarms.items[i].deadline > now) {
            return false;
        }
    }
    return true;
}

// Swaps the two arrays, which cannot fail as a copy could, and touches no timer.
static void hand_over(KeelWheel *wheel, KeelBucket *bucket)
{
    clear_due(wheel);
    swap_buckets(&wheel->due, bucket);
}

static void give_up_room(KeelWheel *wheel, KeelBucket *bucket)
{
    if (bucket->alarms.count == 0 && bucket->alarms.capacity > 0) {
        swap_buckets(bucket, &wheel->spare);
        keel_array_free(&bucket->alarms);
    }
}

// From the buckets of these frames. False when out of memory.
static bool gather_due(KeelMemory *memory, KeelWheel *wheel, int64_t first, int64_t last,
                       KeelTicks now)
{
    size_t total = 0;
    for (int64_t frame = first; frame <= last; frame++) {
        total += bucket_of_frame(wheel, frame)->alarms.count;
    }
    if (total > 0 && first == last && is_all_due(bucket_of_frame(wheel, first), now)) {
        hand_over(wheel, bucket_of_frame(wheel, first));
        give_up_room(wheel, bucket_of_frame(wheel, first));
        return true;
    }
    if (!keel_array_reserve(memory, &wheel->due.alarms, total)) {
        return false;
    }
    clear_due(wheel);
    for (int64_t frame = first; frame <= last; frame++) {
        sift(bucket_of_frame(wheel, frame), now, &wheel->due);
        give_up_room(wheel, bucket_of_frame(wheel, frame));
    }
    return true;
}

void keel_wheel_advance(KeelMemory *memory, KeelWheel *wheel, KeelTicks now)
{
    int64_t first = frame_of(wheel->now + 1);
    int64_t last = wheel->buckets && now > wheel->now ? frame_of(now) : first - 1;
    if (last - first >= BUCKET_COUNT) {
        last = first + BUCKET_COUNT - 1;
    }
    if (gather_due(memory, wheel, first, last, now)) {
        sort_due(wheel);
        wheel->now = now;
    }
}

KeelTimer *keel_wheel_next(KeelWheel *wheel)
{
    for (;;) {
        for (; wheel->next_due < wheel->due.alarms.count; wheel->next_due++) {
            KeelTimer *timer = wheel->due.alarms.items[wheel->next_due].timer;
            if (timer) {
                return timer;
            }
        }
        if (wheel->late.alarms.count == 0) {
            return NULL;
        }
        hand_over(wheel, &wheel->late);
        sort_due(wheel);
    }
}

KeelTicks keel_wheel_deadline(const KeelWheel *wheel, const KeelTimer *timer)
{
    const KeelBucket *bucket = was_handed_over(timer) ? &wheel->due : timer->bucket;
    return bucket->alarms.items[timer->index].deadline;
}

void keel_wheel_free(KeelWheel *wheel)
{
    for (size_t i = 0; wheel->buckets && i < BUCKET_COUNT; i++) {
        keel_array_free(&wheel->buckets[i].alarms);
    }
    keel_free(wheel->buckets);
    keel_array_free(&wheel->due.alarms);
    keel_array_free(&wheel->late.alarms);
    keel_array_free(&wheel->spare.alarms);
    *wheel = (KeelWheel){0};
}
