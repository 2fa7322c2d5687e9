#include "core/schedule/wheel.h"

#include <stdlib.h>

// A timer that is more than one turn away stays in its bucket, and is passed over once a turn.
enum { BUCKET_COUNT = 1024 };

// Timers lie all over memory, so one is asked for this many alarms before it is needed.
enum { PREFETCH_DISTANCE = 24 };

static int64_t frame_of(KeelTicks time)
{
    return time / KEEL_TICKS_PER_FRAME + (time % KEEL_TICKS_PER_FRAME > 0);
}

static KeelBucket *bucket_of_frame(const KeelWheel *wheel, int64_t frame)
{
    return &wheel->buckets[frame % BUCKET_COUNT];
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
    wheel->count++;
    return true;
}

void keel_wheel_cancel(KeelWheel *wheel, KeelTimer *timer)
{
    if (timer->bucket) {
        timer->bucket->alarms.items[timer->index].timer = NULL;
        timer->bucket->gaps++;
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

void keel_wheel_advance(KeelMemory *memory, KeelWheel *wheel, KeelTicks now)
{
    int64_t first = frame_of(wheel->now + 1);
    int64_t last = wheel->buckets && now > wheel->now ? frame_of(now) : first - 1;
    if (last - first >= BUCKET_COUNT) {
        last = first + BUCKET_COUNT - 1;
    }
    size_t total = 0;
    for (int64_t frame = first; frame <= last; frame++) {
        total += bucket_of_frame(wheel, frame)->alarms.count;
    }
    if (!keel_array_reserve(memory, &wheel->due.alarms, total)) {
        return;
    }
    clear_due(wheel);
    for (int64_t frame = first; frame <= last; frame++) {
        KeelBucket *bucket = bucket_of_frame(wheel, frame);
        sift(bucket, now, &wheel->due);
        if (bucket->alarms.count == 0 && bucket->alarms.capacity > 0) {
            swap_buckets(bucket, &wheel->spare);
            keel_array_free(&bucket->alarms);
        }
    }
    sort_due(wheel);
    wheel->now = now;
}

// Swaps the two arrays, which cannot fail as a copy could.
static void make_late_due(KeelWheel *wheel)
{
    clear_due(wheel);
    swap_buckets(&wheel->due, &wheel->late);
    sift(&wheel->due, INT64_MIN, &wheel->due);
    sort_due(wheel);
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
        make_late_due(wheel);
    }
}

KeelTicks keel_timer_deadline(const KeelTimer *timer)
{
    return timer->bucket->alarms.items[timer->index].deadline;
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
