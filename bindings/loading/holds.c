#include "bindings/loading/holds.h"

#include "bindings/runtime/runner.h"
#include "bindings/runtime/tasks.h"
#include "bindings/runtime/tracing.h"
#include "bindings/values/convert.h"
#include "core/base/tags.h"

static const char *const CHANGE_NAMES[] = {
    [KEEL_HOLD_ADDED] = "added",
    [KEEL_HOLD_PROGRESS] = "progress",
    [KEEL_HOLD_TEXT] = "text",
    [KEEL_HOLD_REMOVED] = "removed",
};

Holds *holds_of(const Runtime *runtime)
{
    return runtime_state(runtime, &loading_module);
}

// The clock of a hold's `added_at` and `changed_at`. A pause does not stop it.
static double holds_now(const Runtime *runtime)
{
    return keel_clock_unscaled_time(&runtime->clock);
}

int push_progress(lua_State *L, double progress)
{
    if (progress < 0) {
        lua_pushnil(L);
    } else {
        lua_pushnumber(L, progress);
    }
    return 1;
}

static void push_hold_fields(lua_State *L, KeelHandle id, KeelValue reason, KeelValue text,
                             double progress)
{
    lua_createtable(L, 0, 8);
    lua_pushinteger(L, (lua_Integer)id);
    lua_setfield(L, -2, "id");
    push_value(L, reason);
    lua_setfield(L, -2, "reason");
    push_value(L, text);
    lua_setfield(L, -2, "text");
    push_progress(L, progress);
    lua_setfield(L, -2, "progress");
}

static void push_hold_info(lua_State *L, const Hold *hold)
{
    const KeelHold *core = &hold->core;
    push_hold_fields(L, core->id, core->reason, core->text, core->progress);
    lua_pushinteger(L, core->priority);
    lua_setfield(L, -2, "priority");
    lua_pushstring(L, hold->entry.package->vm.name);
    lua_setfield(L, -2, "package");
    lua_pushfstring(L, "%s:%d", hold->entry.place.source, hold->entry.place.line);
    lua_setfield(L, -2, "source");
    lua_pushnumber(L, holds_now(hold->entry.package->runtime) - core->added_at);
    lua_setfield(L, -2, "age");
}

void push_holds(lua_State *L, const Runtime *runtime)
{
    const KeelList *holds = &holds_of(runtime)->core.by_age;
    lua_createtable(L, (int)holds->count, 0);
    lua_Integer count = 0;
    for (KeelLink *link = holds->first; link; link = link->next) {
        push_hold_info(L, KEEL_CONTAINER(link, Hold, core.by_age));
        lua_rawseti(L, -2, ++count);
    }
}

static int push_event(lua_State *L, void *context)
{
    const KeelHoldEvent *event = context;
    push_hold_fields(L, event->id, event->reason, event->text, event->progress);
    lua_pushstring(L, CHANGE_NAMES[event->change]);
    lua_setfield(L, -2, "change");
    push_progress(L, event->total_progress);
    lua_setfield(L, -2, "total_progress");
    lua_pushinteger(L, (lua_Integer)event->count);
    lua_setfield(L, -2, "count");
    return 1;
}

static KeelStatus announce(Runtime *runtime, KeelHoldEvent event)
{
    if (event.change == KEEL_HOLD_UNCHANGED) {
        return KEEL_OK;
    }
    KeelStatus status = callbacks_call(runtime, &holds_of(runtime)->on_changed, push_event, &event);
    if (status == KEEL_OK) {
        status = messages_send(runtime, KEEL_TAG_HOLD_CHANGED, push_event, &event);
    }
    keel_hold_event_release(&event);
    return status;
}

static void release_hold(Entry *entry)
{
    Hold *hold = (Hold *)entry;
    if (hold->core.id == 0) {
        return;
    }
    Runtime *runtime = entry->package->runtime;
    Holds *holds = holds_of(runtime);
    if (is_tracing(runtime)) {
        trace_end_life(entry, hold->core.reason.string->bytes);
    }
    KeelHoldEvent event = keel_holds_remove(&holds->core, &hold->core);
    if (event.count == 0) {
        tasks_wake(runtime, &holds->waiters);
    }
    announce(runtime, event); // a release cannot fail, even when nobody can be told
}

const EntryKind hold_kind = {
    .name = "hold",
    .class = &hold_class,
    .size = sizeof(Hold),
    .release = release_hold,
};

// Notes the moment of a change on the machine's clock, and gives it on the holds' own.
static double stamp(Hold *hold)
{
    const Runtime *runtime = hold->entry.package->runtime;
    hold->really_changed_at = hold->is_in_real_time ? keel_now(runtime->platform) : 0;
    return holds_now(runtime);
}

static KeelStatus copy_text(const Hold *hold, const char *text, KeelValue *value)
{
    KeelMemory *memory = hold->entry.package->vm.memory;
    return text ? keel_string_new(memory, text, strlen(text), value) : KEEL_OK;
}

KeelStatus hold_start(Hold *hold, HoldOptions options)
{
    Runtime *runtime = hold->entry.package->runtime;
    const RunningTask *running = runtime->tasks.running;
    if (running) {
        hold->added_by = running->task != 0 ? running->task : running->timer;
    }
    KeelHoldOptions copy = {.id = hold->entry.id, .priority = options.priority};
    KeelStatus status = copy_text(hold, options.reason, &copy.reason);
    if (status == KEEL_OK) {
        status = copy_text(hold, options.text, &copy.text);
    }
    if (status == KEEL_OK) {
        if (is_tracing(runtime)) {
            trace_begin_life(&hold->entry, options.reason);
        }
        KeelHolds *holds = &holds_of(runtime)->core;
        status = announce(runtime, keel_holds_add(holds, &hold->core, copy, stamp(hold)));
    }
    keel_value_release(copy.reason);
    keel_value_release(copy.text);
    if (status != KEEL_OK) {
        registry_release(registry_find(runtime, copy.id, &hold_kind));
    }
    return status;
}

KeelStatus hold_add_for(Entry *owner, HoldOptions options, KeelHandle *id)
{
    Hold *hold = registry_add_for(owner->package, &hold_kind);
    if (!hold) {
        return KEEL_NO_MEMORY;
    }
    *id = hold->entry.id;
    hold->entry.place = owner->place;
    hold->is_in_real_time = true;
    entry_bind(&hold->entry, owner);
    return hold_start(hold, options);
}

KeelStatus hold_set_progress(Hold *hold, double progress)
{
    Runtime *runtime = hold->entry.package->runtime;
    KeelHolds *holds = &holds_of(runtime)->core;
    return announce(runtime, keel_holds_set_progress(holds, &hold->core, progress, stamp(hold)));
}

KeelStatus hold_set_text(Hold *hold, const char *text)
{
    KeelValue copy = {0};
    KeelStatus status = copy_text(hold, text, &copy);
    if (status != KEEL_OK) {
        return status;
    }
    Runtime *runtime = hold->entry.package->runtime;
    KeelHolds *holds = &holds_of(runtime)->core;
    KeelHoldEvent event = keel_holds_set_text(holds, &hold->core, copy, stamp(hold));
    keel_value_release(copy);
    return announce(runtime, event);
}

// Frames that never sleep get through ten seconds while a worker reads one file.
static bool is_outrun_by_frames(const Runtime *runtime, const Hold *hold)
{
    double seconds = keel_now(runtime->platform) - hold->really_changed_at;
    return hold->is_in_real_time && seconds < KEEL_HOLD_STALE_SECONDS / 2.0;
}

static void log_stale_holds(Runtime *runtime, KeelHolds *holds)
{
    KeelHold *stale;
    while ((stale = keel_holds_take_stale(holds, holds_now(runtime)))) {
        const Hold *hold = KEEL_CONTAINER(stale, Hold, core);
        if (is_outrun_by_frames(runtime, hold)) {
            keel_holds_refresh(holds, stale, holds_now(runtime));
            continue;
        }
        const Entry *entry = &hold->entry;
        vm_log(&entry->package->vm, KEEL_LOG_WARNING,
               "%s:%d: the loading hold '%s' has not changed for %d s; "
               "report its progress, or release it",
               entry->place.source, entry->place.line, stale->reason.string->bytes,
               KEEL_HOLD_STALE_SECONDS);
    }
}

static void show_line(Runtime *runtime, ShownProgress *shown, ShownProgress line)
{
    if (line.is_shown == shown->is_shown && line.progress == shown->progress &&
        keel_value_equal(line.text, shown->text)) {
        return;
    }
    keel_value_retain(line.text);
    keel_value_release(shown->text);
    *shown = line;
    const char *text = line.text.type == KEEL_STRING ? line.text.string->bytes : "Loading";
    const KeelOutput *output = &runtime->platform->output;
    output->show_progress(output->context, line.is_shown ? text : NULL, line.progress);
}

void holds_hide_progress(Runtime *runtime, void *state)
{
    show_line(runtime, &((Holds *)state)->line, (ShownProgress){0});
}

void holds_report(Runtime *runtime, Holds *holds, bool has_window)
{
    log_stale_holds(runtime, &holds->core);
    if (holds->core.by_age.count == 0 || has_window) {
        holds_hide_progress(runtime, holds);
        return;
    }
    ShownProgress line = {
        .is_shown = true,
        .text = keel_holds_text(&holds->core),
        .progress = keel_holds_display_progress(&holds->core),
    };
    show_line(runtime, &holds->line, line);
}
