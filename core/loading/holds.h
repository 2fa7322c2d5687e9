// Loading holds: the reasons why the game may not show yet, with their progress and text.
// Nothing here allocates, so nothing fails, and every change takes logarithmic time at worst.
#pragma once

#include "core/base/handle.h"
#include "core/base/heap.h"
#include "core/base/list.h"
#include "core/loading/mean.h"
#include "core/value/value.h"

#define KEEL_PROGRESS_UNKNOWN (-1.0)

enum { KEEL_HOLD_STALE_SECONDS = 10 };

// The caller owns the struct, which stays in place from keel_holds_add to keel_holds_remove.
// Its fields are for reading.
typedef struct KeelHold {
    KeelHandle id;
    KeelValue reason; // a string
    KeelValue text;   // a string that is not empty, or nil
    int64_t priority;
    double progress; // 0 to 1, or KEEL_PROGRESS_UNKNOWN
    double reported_progress;
    double added_at;
    double changed_at;
    KeelLink by_age;
    KeelLink by_change;
    KeelHeapNode by_importance;
} KeelHold;

// Zeroed is empty.
typedef struct KeelHolds {
    KeelList by_age;        // every hold, oldest first
    KeelList by_change;     // those not yet found stale, longest unchanged first
    KeelHeap by_importance; // those with a text
    KeelMean known;
    bool has_peak;
    double peak; // the highest mean since there was no hold
} KeelHolds;

typedef enum KeelHoldChange {
    KEEL_HOLD_UNCHANGED, // nothing to report
    KEEL_HOLD_ADDED,
    KEEL_HOLD_PROGRESS,
    KEEL_HOLD_TEXT,
    KEEL_HOLD_REMOVED,
} KeelHoldChange;

// What to report of a change. It outlives its hold: give it to keel_hold_event_release.
typedef struct KeelHoldEvent {
    KeelHoldChange change;
    KeelHandle id;
    KeelValue reason;
    KeelValue text;
    double progress;
    double total_progress;
    size_t count;
} KeelHoldEvent;

typedef struct KeelHoldOptions {
    KeelHandle id;
    KeelValue reason;
    KeelValue text;
    int64_t priority;
} KeelHoldOptions;

// `now` is in seconds, on any clock that never falls.
KeelHoldEvent keel_holds_add(KeelHolds *holds, KeelHold *hold, KeelHoldOptions options, double now);
KeelHoldEvent keel_holds_remove(KeelHolds *holds, KeelHold *hold);

// Above 1 is 1, and below 0 is unknown. Reported in steps of 1%, but always stored.
KeelHoldEvent keel_holds_set_progress(KeelHolds *holds, KeelHold *hold, double progress,
                                      double now);

// Nil and the empty string both take the text away.
KeelHoldEvent keel_holds_set_text(KeelHolds *holds, KeelHold *hold, KeelValue text, double now);

void keel_hold_event_release(KeelHoldEvent *event);

// The mean over the holds that know their progress, or KEEL_PROGRESS_UNKNOWN.
double keel_holds_progress(const KeelHolds *holds);

// The highest that the mean has been since there was no hold, or KEEL_PROGRESS_UNKNOWN.
double keel_holds_display_progress(const KeelHolds *holds);

// The text of the highest priority, the oldest on a tie, or nil. Borrowed from its hold.
KeelValue keel_holds_text(const KeelHolds *holds);

// Counts as a change, for when a hold goes stale, and reports nothing.
void keel_holds_refresh(KeelHolds *holds, KeelHold *hold, double now);

// A hold that has not changed for KEEL_HOLD_STALE_SECONDS, or NULL. It is not given again until it
// has changed and stalled anew.
KeelHold *keel_holds_take_stale(KeelHolds *holds, double now);
