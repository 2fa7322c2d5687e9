// The engine's loading holds. Any thread writes its wishes into a record, and the runtime's thread
// carries them out, so a thousand updates between two frames cost the memory of one.
#include "bindings/loading/holds.h"
#include "host/library/embedding.h"

#include <math.h>

// What the runtime has yet to hear of one hold.
typedef struct Wishes {
    KeelId id;
    char *reason; // not NULL if it is to be added
    int64_t priority;
    bool has_text;
    char *text;
    bool has_progress;
    double progress;
    bool is_released;
} Wishes;

typedef struct EngineHold {
    Wishes wishes;
    KeelLink in_changed;
    bool is_changed;
} EngineHold;

static void free_wishes(Wishes *wishes)
{
    keel_free(wishes->reason);
    keel_free(wishes->text);
}

static bool take_wishes(EngineHolds *holds, Wishes *wishes)
{
    pthread_mutex_lock(&holds->lock);
    KeelLink *link = holds->changed.first;
    if (link) {
        EngineHold *hold = KEEL_CONTAINER(link, EngineHold, in_changed);
        keel_list_remove(link);
        *wishes = hold->wishes;
        *hold = (EngineHold){.wishes.id = wishes->id};
        if (wishes->is_released) {
            keel_free(hold);
        }
    }
    pthread_mutex_unlock(&holds->lock);
    return link != NULL;
}

static KeelStatus start_hold(Runtime *core, const Wishes *wishes)
{
    Hold *hold = registry_add_with_id(core->builtin, &hold_kind, wishes->id);
    if (!hold) {
        return KEEL_NO_MEMORY;
    }
    hold->entry.place = (Place){"engine", 0};
    hold->is_in_real_time = true;
    return hold_start(hold, (HoldOptions){.reason = wishes->reason, .priority = wishes->priority});
}

// Each change runs scripts, so the hold is found anew for the next.
static KeelStatus carry_out(Runtime *core, const Wishes *wishes)
{
    KeelStatus status = wishes->reason ? start_hold(core, wishes) : KEEL_OK;
    Hold *hold = registry_find(core, wishes->id, &hold_kind);
    if (hold && wishes->has_text) {
        status = hold_set_text(hold, wishes->text);
        hold = registry_find(core, wishes->id, &hold_kind);
    }
    if (hold && wishes->has_progress) {
        KeelStatus of_progress = hold_set_progress(hold, wishes->progress);
        status = status == KEEL_OK ? of_progress : status;
    }
    if (wishes->is_released) {
        registry_release(registry_find(core, wishes->id, &hold_kind));
    }
    return status;
}

void engine_holds_apply(KeelRuntime *runtime)
{
    Wishes wishes;
    while (take_wishes(&runtime->holds, &wishes)) {
        KeelStatus status = carry_out(runtime->core, &wishes);
        free_wishes(&wishes);
        if (status != KEEL_OK) {
            runtime_log(runtime->core, KEEL_LOG_ERROR,
                        "a change to one of the engine's loading holds is lost: %s",
                        keel_status_text(status));
        }
    }
}

void engine_holds_free(EngineHolds *holds)
{
    Wishes wishes;
    while (take_wishes(holds, &wishes)) {
        free_wishes(&wishes);
    }
    keel_map_free_with_values(&holds->by_id);
    pthread_mutex_destroy(&holds->lock);
}

// On success the lock is held, until finish_change.
static EngineHold *begin_change(KeelRuntime *runtime, KeelId id)
{
    pthread_mutex_lock(&runtime->holds.lock);
    EngineHold *hold = id != 0 ? keel_map_get_id(&runtime->holds.by_id, id) : NULL;
    if (!hold) {
        pthread_mutex_unlock(&runtime->holds.lock);
    }
    return hold;
}

static KeelResult finish_change(KeelRuntime *runtime, EngineHold *hold)
{
    if (!hold->is_changed) {
        hold->is_changed = true;
        keel_list_append(&runtime->holds.changed, &hold->in_changed);
    }
    pthread_mutex_unlock(&runtime->holds.lock);
    if (!call_obstacle(runtime)) {
        locale_t locale = use_decimal_point();
        engine_holds_apply(runtime);
        uselocale(locale);
    }
    return KEEL_SUCCESS;
}

static KeelResult refuse_hold(const char *call)
{
    return call_fail(KEEL_ERROR_NOT_FOUND, "%s: that hold has been released, or was never added",
                     call);
}

KeelResult keel_add_hold(KeelRuntime *runtime, const char *reason, int64_t priority, KeelId *hold)
{
    if (!runtime || !hold) {
        return call_missing(__func__, runtime ? "hold" : "runtime");
    }
    *hold = 0;
    if (!reason || reason[0] == '\0') {
        return call_fail(KEEL_ERROR_INVALID, "keel_add_hold: a hold needs a reason");
    }
    KeelMemory *memory = runtime->host.memory;
    KeelId id = keel_handle_generate();
    EngineHold *record = keel_allocate(memory, sizeof *record);
    char *copy = keel_copy_text(memory, reason);
    pthread_mutex_lock(&runtime->holds.lock);
    if (!record || !copy || !keel_map_put_id(memory, &runtime->holds.by_id, id, record)) {
        pthread_mutex_unlock(&runtime->holds.lock);
        keel_free(record);
        keel_free(copy);
        return call_result(KEEL_NO_MEMORY, NULL);
    }
    record->wishes = (Wishes){.id = id, .reason = copy, .priority = priority};
    *hold = id;
    return finish_change(runtime, record);
}

KeelResult keel_set_hold_progress(KeelRuntime *runtime, KeelId hold, double progress)
{
    if (!runtime) {
        return call_missing(__func__, "runtime");
    }
    if (isnan(progress)) {
        return call_fail(KEEL_ERROR_INVALID, "keel_set_hold_progress: 'progress' is not a number");
    }
    EngineHold *record = begin_change(runtime, hold);
    if (!record) {
        return refuse_hold(__func__);
    }
    record->wishes.has_progress = true;
    record->wishes.progress = progress;
    return finish_change(runtime, record);
}

KeelResult keel_set_hold_text(KeelRuntime *runtime, KeelId hold, const char *text)
{
    if (!runtime) {
        return call_missing(__func__, "runtime");
    }
    char *copy = text ? keel_copy_text(runtime->host.memory, text) : NULL;
    if (text && !copy) {
        return call_result(KEEL_NO_MEMORY, NULL);
    }
    EngineHold *record = begin_change(runtime, hold);
    if (!record) {
        keel_free(copy);
        return refuse_hold(__func__);
    }
    keel_free(record->wishes.text);
    record->wishes.has_text = true;
    record->wishes.text = copy;
    return finish_change(runtime, record);
}

KeelResult keel_release_hold(KeelRuntime *runtime, KeelId hold)
{
    if (!runtime) {
        return call_missing(__func__, "runtime");
    }
    EngineHold *record = begin_change(runtime, hold);
    if (!record) {
        return refuse_hold(__func__);
    }
    keel_map_remove_id(&runtime->holds.by_id, hold);
    record->wishes.is_released = true;
    return finish_change(runtime, record);
}
