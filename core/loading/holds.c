#include "core/loading/holds.h"

#include <math.h>

// Both allow for rounding: 0.03 - 0.02 is under 0.01, and so may be a sum of frames.
#define REPORT_STEP (0.01 - 1e-12)
#define STALE_AFTER (KEEL_HOLD_STALE_SECONDS - 1e-9)

static bool is_known(double progress)
{
    return progress >= 0;
}

static KeelHoldEvent describe(const KeelHolds *holds, const KeelHold *hold, KeelHoldChange change)
{
    return (KeelHoldEvent){
        .change = change,
        .id = hold->id,
        .reason = keel_value_retain(hold->reason),
        .text = keel_value_retain(hold->text),
        .progress = hold->progress,
        .total_progress = keel_holds_progress(holds),
        .count = holds->by_age.count,
    };
}

void keel_holds_refresh(KeelHolds *holds, KeelHold *hold, double now)
{
    hold->changed_at = now;
    keel_list_append(&holds->by_change, &hold->by_change);
}

static void store_progress(KeelHolds *holds, KeelHold *hold, double progress)
{
    if (is_known(hold->progress)) {
        keel_mean_remove(&holds->known, hold->progress);
    }
    if (is_known(progress)) {
        keel_mean_add(&holds->known, progress);
    }
    hold->progress = progress;
    if (holds->known.count > 0) {
        holds->peak = fmax(keel_holds_display_progress(holds), keel_holds_progress(holds));
        holds->has_peak = true;
    }
}

static KeelValue nil_if_empty(KeelValue text)
{
    return text.type == KEEL_STRING && text.string->size > 0 ? text : (KeelValue){0};
}

static void store_text(KeelHolds *holds, KeelHold *hold, KeelValue text)
{
    keel_heap_remove(&holds->by_importance, &hold->by_importance);
    keel_value_release(hold->text);
    hold->text = keel_value_retain(text);
    if (text.type != KEEL_NIL) {
        keel_heap_add(&holds->by_importance, &hold->by_importance);
    }
}

static bool is_worth_reporting(double reported, double progress)
{
    return is_known(reported) != is_known(progress) || fabs(progress - reported) >= REPORT_STEP ||
           (progress == 1 && reported != 1);
}

// Ids would do as well, but only for as long as callers add holds in the order of their ids.
static uint64_t next_order(const KeelHolds *holds)
{
    KeelLink *newest = holds->by_age.last;
    return newest ? KEEL_CONTAINER(newest, KeelHold, by_age)->by_importance.order + 1 : 0;
}

KeelHoldEvent keel_holds_add(KeelHolds *holds, KeelHold *hold, KeelHoldOptions options, double now)
{
    *hold = (KeelHold){
        .id = options.id,
        .reason = keel_value_retain(options.reason),
        .priority = options.priority,
        .progress = KEEL_PROGRESS_UNKNOWN,
        .reported_progress = KEEL_PROGRESS_UNKNOWN,
        .added_at = now,
        .by_importance = {.priority = options.priority, .order = next_order(holds)},
    };
    keel_list_append(&holds->by_age, &hold->by_age);
    store_text(holds, hold, nil_if_empty(options.text));
    keel_holds_refresh(holds, hold, now);
    return describe(holds, hold, KEEL_HOLD_ADDED);
}

KeelHoldEvent keel_holds_remove(KeelHolds *holds, KeelHold *hold)
{
    double last_progress = hold->progress;
    store_progress(holds, hold, KEEL_PROGRESS_UNKNOWN);
    keel_list_remove(&hold->by_age);
    keel_list_remove(&hold->by_change);
    if (holds->by_age.count == 0) {
        holds->has_peak = false;
    }
    KeelHoldEvent event = describe(holds, hold, KEEL_HOLD_REMOVED);
    event.progress = last_progress;
    store_text(holds, hold, (KeelValue){0});
    keel_value_release(hold->reason);
    *hold = (KeelHold){0};
    return event;
}

KeelHoldEvent keel_holds_set_progress(KeelHolds *holds, KeelHold *hold, double progress, double now)
{
    progress = is_known(progress) ? fmin(fabs(progress), 1) : KEEL_PROGRESS_UNKNOWN; // never -0
    if (progress == hold->progress) {
        return (KeelHoldEvent){0};
    }
    store_progress(holds, hold, progress);
    keel_holds_refresh(holds, hold, now);
    if (!is_worth_reporting(hold->reported_progress, progress)) {
        return (KeelHoldEvent){0};
    }
    hold->reported_progress = progress;
    return describe(holds, hold, KEEL_HOLD_PROGRESS);
}

KeelHoldEvent keel_holds_set_text(KeelHolds *holds, KeelHold *hold, KeelValue text, double now)
{
    text = nil_if_empty(text);
    if (keel_value_equal(text, hold->text)) {
        return (KeelHoldEvent){0};
    }
    store_text(holds, hold, text);
    keel_holds_refresh(holds, hold, now);
    return describe(holds, hold, KEEL_HOLD_TEXT);
}

void keel_hold_event_release(KeelHoldEvent *event)
{
    keel_value_release(event->reason);
    keel_value_release(event->text);
    *event = (KeelHoldEvent){0};
}

double keel_holds_progress(const KeelHolds *holds)
{
    return holds->known.count > 0 ? keel_mean_value(&holds->known) : KEEL_PROGRESS_UNKNOWN;
}

double keel_holds_display_progress(const KeelHolds *holds)
{
    return holds->has_peak ? holds->peak : KEEL_PROGRESS_UNKNOWN;
}

KeelValue keel_holds_text(const KeelHolds *holds)
{
    KeelHeapNode *first = holds->by_importance.first;
    return first ? KEEL_CONTAINER(first, KeelHold, by_importance)->text : (KeelValue){0};
}

KeelHold *keel_holds_take_stale(KeelHolds *holds, double now)
{
    KeelLink *first = holds->by_change.first;
    KeelHold *hold = first ? KEEL_CONTAINER(first, KeelHold, by_change) : NULL;
    if (!hold || now - hold->changed_at < STALE_AFTER) {
        return NULL;
    }
    keel_list_remove(first);
    return hold;
}
