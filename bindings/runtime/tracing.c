#include "bindings/runtime/tracing.h"

#include <inttypes.h>
#include <stdio.h>

KeelSpan trace_begin(const Runtime *runtime, const char *category, const char *name)
{
    return keel_trace_begin(runtime->trace, (KeelTraceLabel){.category = category, .name = name});
}

KeelSpan trace_begin_frame(const Runtime *runtime)
{
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRId64, runtime->clock.frame);
    KeelTraceLabel label = {.category = "frame", .name = "frame", .detail = number};
    return keel_trace_begin(runtime->trace, label);
}

static KeelTraceLabel label_of(const Entry *entry, const char *name, const char *detail)
{
    return (KeelTraceLabel){
        .category = entry->kind->name,
        .name = name,
        .package = entry->package->vm.name,
        .detail = detail,
    };
}

KeelSpan trace_begin_entry(const Entry *entry, const char *detail)
{
    char name[KEEL_TRACE_TEXT_LIMIT + 1];
    (void)snprintf(name, sizeof name, "%s %s:%d", entry->kind->name, entry->place.source,
                   entry->place.line);
    return keel_trace_begin(entry->package->runtime->trace, label_of(entry, name, detail));
}

KeelSpan trace_begin_task(Task *task)
{
    const Entry *entry = &task->timed.entry;
    KeelSpan span = trace_begin_entry(entry, NULL);
    keel_trace_resume(entry->package->runtime->trace, &task->paused_zones);
    return span;
}

void trace_end_task(const Runtime *runtime, KeelSpan span, KeelHandle task)
{
    Task *waiting = registry_find(runtime, task, &task_kind);
    if (waiting) {
        keel_trace_pause(runtime->trace, span, &waiting->paused_zones);
    } else {
        keel_trace_end(runtime->trace, span);
    }
}

void trace_begin_life(const Entry *entry, const char *name)
{
    char place[KEEL_TRACE_TEXT_LIMIT + 1];
    (void)snprintf(place, sizeof place, "%s:%d", entry->place.source, entry->place.line);
    keel_trace_begin_async(entry->package->runtime->trace, entry->id, label_of(entry, name, place));
}

void trace_end_life(const Entry *entry, const char *name)
{
    keel_trace_end_async(entry->package->runtime->trace, entry->id, label_of(entry, name, NULL));
}
