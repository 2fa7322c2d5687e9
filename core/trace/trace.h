// Writes spans of time as Chrome trace JSON, a piece at a time. Every call comes from one thread.
// None fails: a span for which there is no memory is left out, and the text stays valid.
#pragma once

#include "core/base/list.h"
#include "core/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    KEEL_TRACE_TEXT_LIMIT = 512, // bytes of a label's text; the rest is cut
    KEEL_TRACE_ZONE_DEPTH = 128, // a zone inside this many spans is left out
    KEEL_TRACE_PIECE_SIZE = 64 * 1024,
};

typedef struct KeelTrace KeelTrace;

// Zero is "none". Every call ignores a span that has ended.
typedef uint64_t KeelSpan;

// Copied by the call that takes it. Its texts may hold any bytes.
typedef struct KeelTraceLabel {
    const char *category;
    const char *name;
    size_t name_size;    // may be left 0 for a name without NULs
    const char *package; // or NULL
    const char *detail;  // or NULL
} KeelTraceLabel;

typedef struct KeelTraceSink {
    void *context;

    // Takes the next piece of the text. Once it has given false, it is not called again.
    bool (*write)(void *context, const char *bytes, size_t size);
} KeelTraceSink;

// `now` gives seconds. NULL when out of memory.
KeelTrace *keel_trace_open(KeelMemory *memory, KeelTraceSink sink, double (*now)(void));

// Ends every span, completes the text and frees the trace. Harmless on NULL.
void keel_trace_close(KeelTrace *trace);

// Ending a span ends all that began inside it.
KeelSpan keel_trace_begin(KeelTrace *trace, KeelTraceLabel label);
void keel_trace_end(KeelTrace *trace, KeelSpan span);

// A zone is a span that a script ends, in any order. What began inside it goes on, in a new slice.
KeelSpan keel_trace_begin_zone(KeelTrace *trace, KeelTraceLabel label);
void keel_trace_end_zone(KeelTrace *trace, KeelSpan zone);

// Ends a span, and moves the zones inside it to `paused`, which must stay in place until they are
// resumed or dropped. Each goes on in a new slice when resumed.
void keel_trace_pause(KeelTrace *trace, KeelSpan span, KeelList *paused);
void keel_trace_resume(KeelTrace *trace, KeelList *paused);
void keel_trace_drop(KeelTrace *trace, KeelList *paused);

// Spans that overlap freely, on tracks of their own. Both ends take the same id, category and name.
void keel_trace_begin_async(KeelTrace *trace, uint64_t id, KeelTraceLabel label);
void keel_trace_end_async(KeelTrace *trace, uint64_t id, KeelTraceLabel label);

// What a worker thread, numbered from 1, did between two readings of `now`.
void keel_trace_add_work(KeelTrace *trace, unsigned worker, KeelTraceLabel label, double start,
                         double end);
