// What the runtime writes to the platform's trace, if there is one. Nothing here raises.
#pragma once

#include "bindings/runtime/tasks.h"
#include "core/trace/trace.h"

// A build with KEEL_NO_TRACE is what the cost of the branches is measured against.
#ifdef KEEL_NO_TRACE
#define is_tracing(runtime) ((void)(runtime), false)
#else
#define is_tracing(runtime) __builtin_expect((runtime)->trace != NULL, 0)
#endif

// Keeps a function that runs only while tracing out of its caller's fast path.
#define TRACING_ONLY __attribute__((cold, noinline))

// Runs a statement inside the span that the expression `begin` gives, or, at the cost of one
// branch, without evaluating `begin`:
//     TRACED(runtime, trace_begin(runtime, "phase", "physics"), run_physics(runtime));
#define TRACED(runtime, begin, statement)                                                          \
    do {                                                                                           \
        if (is_tracing(runtime)) {                                                                 \
            KeelSpan traced_span = (begin);                                                        \
            statement;                                                                             \
            keel_trace_end((runtime)->trace, traced_span);                                         \
        } else {                                                                                   \
            statement;                                                                             \
        }                                                                                          \
    } while (false)

// The rest is for when is_tracing.

KeelSpan trace_begin(const Runtime *runtime, const char *category, const char *name);
KeelSpan trace_begin_frame(const Runtime *runtime);

// Named by the entry's kind and the line that added it. `detail` may be NULL.
KeelSpan trace_begin_entry(const Entry *entry, const char *detail);

// One stretch of a task, up to its wait or its end. Zones that are open then go on in the next.
KeelSpan trace_begin_task(Task *task);
void trace_end_task(const Runtime *runtime, KeelSpan span, KeelHandle task);

// The life of an entry, on a track of its own.
void trace_begin_life(const Entry *entry, const char *name);
void trace_end_life(const Entry *entry, const char *name);
