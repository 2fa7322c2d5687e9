#include "core/loading/holds.h"

#include "tests/core/support/test.h"

#include <math.h>
#include <string.h>

static KeelValue make_text(KeelMemory *memory, const char *text)
{
    KeelValue value;
    assert_int_equal(keel_string_new(memory, text, strlen(text), &value), KEEL_OK);
    return value;
}

static KeelHoldChange change_of(KeelHoldEvent event)
{
    KeelHoldChange change = event.change;
    keel_hold_event_release(&event);
    return change;
}

static void add(KeelHolds *holds, KeelHold *hold, double now)
{
    change_of(keel_holds_add(holds, hold, (KeelHoldOptions){.id = keel_handle_generate()}, now));
}

static bool reports(KeelHolds *holds, KeelHold *hold, double progress)
{
    return change_of(keel_holds_set_progress(holds, hold, progress, 0)) == KEEL_HOLD_PROGRESS;
}

static void every_whole_percent_is_reported(void **state)
{
    (void)state;
    KeelHolds holds = {0};
    KeelHold hold;
    add(&holds, &hold, 0);
    for (int percent = 0; percent <= 100; percent++) {
        assert_true(reports(&holds, &hold, percent / 100.0));
    }
}

static void small_steps_add_up_from_the_last_report(void **state)
{
    (void)state;
    KeelHolds holds = {0};
    KeelHold hold;
    add(&holds, &hold, 0);
    assert_true(reports(&holds, &hold, 0.985));
    assert_false(reports(&holds, &hold, 0.991));
    assert_true(keel_holds_progress(&holds) == 0.991);
    assert_true(reports(&holds, &hold, 0.997));
    assert_true(reports(&holds, &hold, 7));
    assert_true(hold.progress == 1);
    assert_false(reports(&holds, &hold, 1));
    assert_true(reports(&holds, &hold, -0.001));
    assert_false(reports(&holds, &hold, -5));
}

static void the_mean_keeps_no_trace_of_its_history(void **state)
{
    enum { COUNT = 100000 };
    KeelHold *all = keel_allocate(*state, COUNT * sizeof *all);
    KeelHolds holds = {0};
    TestRandom random = {7};
    for (int i = 0; i < COUNT; i++) {
        add(&holds, &all[i], 0);
        reports(&holds, &all[i], pow(test_random_fraction(&random), 9));
    }
    for (int i = 0; i < COUNT; i++) {
        reports(&holds, &all[i], 0.1);
    }
    assert_true(keel_holds_progress(&holds) == 0.1);
    reports(&holds, &all[0], 1e-15);
    for (int i = 1; i < COUNT; i++) {
        change_of(keel_holds_remove(&holds, &all[i]));
    }
    assert_true(keel_holds_progress(&holds) == 1e-15);
    keel_free(all);
}

static void a_hold_is_stale_once_for_each_stall(void **state)
{
    (void)state;
    KeelHolds holds = {0};
    KeelHold first;
    KeelHold second;
    add(&holds, &first, 0);
    add(&holds, &second, 1);
    change_of(keel_holds_set_progress(&holds, &first, 0.5, 2));
    change_of(keel_holds_set_progress(&holds, &first, 0.501, 3));
    change_of(keel_holds_set_progress(&holds, &first, 0.501, 9));
    assert_null(keel_holds_take_stale(&holds, 10.9));
    assert_ptr_equal(keel_holds_take_stale(&holds, 11), &second);
    assert_null(keel_holds_take_stale(&holds, 12.9));
    assert_ptr_equal(keel_holds_take_stale(&holds, 13), &first);
    assert_null(keel_holds_take_stale(&holds, 50));
    change_of(keel_holds_set_progress(&holds, &second, 0, 50));
    assert_ptr_equal(keel_holds_take_stale(&holds, 60), &second);
}

// The model counts progress in 1024ths, so that its own sums are exact.
enum { SLOTS = 12, WHOLE = 1024, UNKNOWN = -1, TEXTS = 4 };

typedef struct ModelHold {
    KeelHandle id; // 0 for a free slot
    int64_t priority;
    int64_t progress;
    int64_t reported;
    int64_t text; // 0 for none
} ModelHold;

typedef struct Model {
    TestRandom random;
    KeelValue texts[TEXTS];
    ModelHold slots[SLOTS];
    double peak;
    KeelHolds holds;
    KeelHold real[SLOTS];
} Model;

static KeelHoldChange change_progress(Model *model, ModelHold *slot, KeelHoldEvent *event)
{
    int64_t progress = slot->progress + test_random_between(&model->random, -8, 8);
    if (test_random_fraction(&model->random) < 0.3) {
        progress = test_random_between(&model->random, -200, WHOLE + 200);
    }
    KeelHold *hold = &model->real[slot - model->slots];
    *event = keel_holds_set_progress(&model->holds, hold, (double)progress / WHOLE, 0);
    progress = progress > WHOLE ? WHOLE : progress;
    slot->progress = progress < 0 ? UNKNOWN : progress;
    int64_t step = slot->progress - slot->reported;
    if (step == 0 || (step > -11 && step < 11 && slot->progress != WHOLE &&
                      slot->progress != UNKNOWN && slot->reported != UNKNOWN)) {
        return KEEL_HOLD_UNCHANGED;
    }
    slot->reported = slot->progress;
    return KEEL_HOLD_PROGRESS;
}

// Makes one change to both, and returns what the model would report.
static KeelHoldChange change(Model *model, KeelHoldEvent *event)
{
    int64_t index = test_random_between(&model->random, 0, SLOTS - 1);
    int64_t text = test_random_between(&model->random, 0, TEXTS - 1);
    double choice = test_random_fraction(&model->random);
    ModelHold *slot = &model->slots[index];
    KeelHold *hold = &model->real[index];
    if (slot->id == 0 && choice < 0.05) {
        int64_t priority = test_random_between(&model->random, -1, 1);
        *slot = (ModelHold){keel_handle_generate(), priority, UNKNOWN, UNKNOWN, text};
        KeelHoldOptions options = {slot->id, model->texts[1], model->texts[text], priority};
        *event = keel_holds_add(&model->holds, hold, options, 0);
        return KEEL_HOLD_ADDED;
    }
    if (slot->id == 0) {
        return KEEL_HOLD_UNCHANGED;
    }
    if (choice < 0.15) {
        slot->id = 0;
        *event = keel_holds_remove(&model->holds, hold);
        return KEEL_HOLD_REMOVED;
    }
    if (choice < 0.35) {
        bool is_same = text == slot->text;
        slot->text = text;
        *event = keel_holds_set_text(&model->holds, hold, model->texts[text], 0);
        return is_same ? KEEL_HOLD_UNCHANGED : KEEL_HOLD_TEXT;
    }
    return change_progress(model, slot, event);
}

static KeelValue model_text(const Model *model)
{
    const ModelHold *best = NULL;
    for (const ModelHold *slot = model->slots; slot < model->slots + SLOTS; slot++) {
        if (slot->id && slot->text &&
            (!best || slot->priority > best->priority ||
             (slot->priority == best->priority && slot->id < best->id))) {
            best = slot;
        }
    }
    return best ? model->texts[best->text] : (KeelValue){0};
}

static void compare(Model *model, const KeelHoldEvent *event)
{
    size_t count = 0;
    int64_t known = 0;
    int64_t sum = 0;
    for (const ModelHold *slot = model->slots; slot < model->slots + SLOTS; slot++) {
        count += slot->id != 0;
        if (slot->id && slot->progress != UNKNOWN) {
            known++;
            sum += slot->progress;
        }
    }
    double mean = known ? (double)sum / (double)(known * WHOLE) : KEEL_PROGRESS_UNKNOWN;
    model->peak = count ? fmax(model->peak, mean) : KEEL_PROGRESS_UNKNOWN;
    assert_true(keel_holds_progress(&model->holds) == mean);
    assert_true(keel_holds_display_progress(&model->holds) == model->peak);
    assert_true(keel_value_equal(keel_holds_text(&model->holds), model_text(model)));
    assert_int_equal(model->holds.by_age.count, count);
    if (event->change != KEEL_HOLD_UNCHANGED) {
        assert_int_equal(event->count, count);
        assert_true(event->total_progress == mean);
        assert_string_equal(event->reason.string->bytes, "a");
    }
}

static void holds_agree_with_a_plain_model(void **state)
{
    static const char *const WORDS[TEXTS] = {"", "a", "b", "c"};
    Model model = {.random = {3}, .peak = KEEL_PROGRESS_UNKNOWN};
    for (int i = 0; i < TEXTS; i++) {
        model.texts[i] = make_text(*state, WORDS[i]);
    }
    for (int step = 0; step < 200000; step++) {
        KeelHoldEvent event = {0};
        KeelHoldChange expected = change(&model, &event);
        assert_int_equal(event.change, expected);
        compare(&model, &event);
        keel_hold_event_release(&event);
    }
    while (model.holds.by_age.first) {
        KeelHold *oldest = KEEL_CONTAINER(model.holds.by_age.first, KeelHold, by_age);
        change_of(keel_holds_remove(&model.holds, oldest));
    }
    for (int i = 0; i < TEXTS; i++) {
        keel_value_release(model.texts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(every_whole_percent_is_reported),
        MEMORY_TEST(small_steps_add_up_from_the_last_report),
        MEMORY_TEST(the_mean_keeps_no_trace_of_its_history),
        MEMORY_TEST(a_hold_is_stale_once_for_each_stall),
        MEMORY_TEST(holds_agree_with_a_plain_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
