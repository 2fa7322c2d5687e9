#include "core/trace/trace.h"

#include "core/base/map.h"
#include "core/value/json.h"

#include <inttypes.h>
#include <string.h>

enum { MAIN_THREAD = 1 }; // workers follow it

static const char HEADER[] = "{\"traceEvents\":[\n"
                             "{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"process_name\","
                             "\"args\":{\"name\":\"keel\"}},\n"
                             "{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"thread_name\","
                             "\"args\":{\"name\":\"main\"}}";
static const char FOOTER[] = "\n]}\n";

typedef struct Span {
    KeelLink link; // in the trace's stack, or in a list of paused zones
    KeelSpan id;
    bool is_zone;
    uint64_t start;   // of its present slice
    KeelBuffer label; // as members of a JSON object
} Span;

// Times are nanoseconds since `origin`.
struct KeelTrace {
    KeelMemory *memory;
    KeelTraceSink sink;
    bool has_sink_failed;
    KeelBuffer text; // whole events that the sink has not had yet

    double (*now)(void);
    double origin;
    uint64_t last_time;

    KeelList stack; // outermost first
    KeelMap spans;  // those and the paused ones, by id
    KeelSpan last_id;
    unsigned named_workers;
};

// Text

static void send(KeelTrace *trace, const char *bytes, size_t size)
{
    if (size > 0 && !trace->has_sink_failed) {
        trace->has_sink_failed = !trace->sink.write(trace->sink.context, bytes, size);
    }
}

static void append_member(KeelBuffer *out, const char *opening, const char *text, size_t size)
{
    size = size > 0 ? size : strlen(text);
    keel_buffer_append_text(out, opening);
    keel_json_append_string(out, text, size < KEEL_TRACE_TEXT_LIMIT ? size : KEEL_TRACE_TEXT_LIMIT);
}

static void append_label(KeelBuffer *out, KeelTraceLabel label)
{
    append_member(out, ",\"cat\":", label.category, 0);
    append_member(out, ",\"name\":", label.name, label.name_size);
    keel_buffer_append_text(out, ",\"args\":{");
    if (label.package) {
        append_member(out, "\"package\":", label.package, 0);
    }
    if (label.detail) {
        append_member(out, label.package ? ",\"detail\":" : "\"detail\":", label.detail, 0);
    }
    keel_buffer_append_byte(out, '}');
}

// As microseconds, and not by way of %f, whose decimal point depends on the locale.
static void append_time(KeelBuffer *out, const char *key, uint64_t time)
{
    keel_buffer_format(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, time / 1000, time % 1000);
}

// Returns where the event starts, for finish_event.
static size_t start_event(KeelTrace *trace, char type, unsigned thread, uint64_t time)
{
    size_t start = trace->text.size;
    keel_buffer_format(&trace->text, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%u", type, thread);
    append_time(&trace->text, "ts", time);
    return start;
}

static void finish_event(KeelTrace *trace, size_t start)
{
    KeelBuffer *text = &trace->text;
    keel_buffer_append_byte(text, '}');
    if (text->failed) {
        text->failed = false;
        keel_buffer_truncate(text, start);
    }
    if (text->size >= KEEL_TRACE_PIECE_SIZE) {
        send(trace, text->bytes, text->size);
        keel_buffer_truncate(text, 0);
    }
}

// Time

static uint64_t time_of(const KeelTrace *trace, double seconds)
{
    return seconds > trace->origin ? (uint64_t)((seconds - trace->origin) * 1e9) : 0;
}

// Never the same twice: a viewer could not tell which of two such spans holds the other.
static uint64_t next_time(KeelTrace *trace)
{
    uint64_t time = time_of(trace, trace->now());
    trace->last_time = time > trace->last_time ? time : trace->last_time + 1;
    return trace->last_time;
}

// The stack

static Span *span_of(KeelLink *link)
{
    return KEEL_CONTAINER(link, Span, link);
}

static void free_span(KeelTrace *trace, Span *span)
{
    keel_list_remove(&span->link);
    keel_map_remove_id(&trace->spans, span->id);
    keel_buffer_free(&span->label);
    keel_free(span);
}

static void start_slice(KeelTrace *trace, Span *span)
{
    keel_list_append(&trace->stack, &span->link);
    span->start = next_time(trace);
}

static void write_slice(KeelTrace *trace, const Span *span)
{
    uint64_t duration = next_time(trace) - span->start;
    size_t event = start_event(trace, 'X', MAIN_THREAD, span->start);
    append_time(&trace->text, "dur", duration);
    keel_buffer_append(&trace->text, span->label.bytes, span->label.size);
    finish_event(trace, event);
}

// Frees a span. If it is on the stack, those inside it move to `inner`, innermost first.
static void unwind(KeelTrace *trace, KeelSpan id, KeelList *inner)
{
    Span *span = keel_map_get_id(&trace->spans, id);
    if (!span) {
        return;
    }
    while (span->link.list == &trace->stack) {
        write_slice(trace, span_of(trace->stack.last));
        keel_list_append(inner, trace->stack.last);
    }
    free_span(trace, span);
}

static KeelSpan begin(KeelTrace *trace, KeelTraceLabel label, bool is_zone)
{
    Span *span = trace->has_sink_failed ? NULL : keel_allocate(trace->memory, sizeof *span);
    if (!span) {
        return 0;
    }
    *span = (Span){.id = ++trace->last_id, .is_zone = is_zone, .label.memory = trace->memory};
    append_label(&span->label, label);
    if (span->label.failed || !keel_map_put_id(trace->memory, &trace->spans, span->id, span)) {
        free_span(trace, span);
        return 0;
    }
    start_slice(trace, span);
    return span->id;
}

KeelSpan keel_trace_begin(KeelTrace *trace, KeelTraceLabel label)
{
    return begin(trace, label, false);
}

void keel_trace_end(KeelTrace *trace, KeelSpan span)
{
    KeelList inner = {0};
    unwind(trace, span, &inner);
    keel_trace_drop(trace, &inner);
}

KeelSpan keel_trace_begin_zone(KeelTrace *trace, KeelTraceLabel label)
{
    return trace->stack.count < KEEL_TRACE_ZONE_DEPTH ? begin(trace, label, true) : 0;
}

void keel_trace_end_zone(KeelTrace *trace, KeelSpan zone)
{
    KeelList inner = {0};
    unwind(trace, zone, &inner);
    keel_trace_resume(trace, &inner);
}

void keel_trace_pause(KeelTrace *trace, KeelSpan span, KeelList *paused)
{
    KeelList inner = {0};
    unwind(trace, span, &inner);
    for (KeelLink *link = inner.first, *next = NULL; link; link = next) {
        next = link->next;
        if (span_of(link)->is_zone) {
            keel_list_append(paused, link);
        }
    }
    keel_trace_drop(trace, &inner);
}

void keel_trace_resume(KeelTrace *trace, KeelList *paused)
{
    while (paused->last) {
        start_slice(trace, span_of(paused->last));
    }
}

void keel_trace_drop(KeelTrace *trace, KeelList *paused)
{
    for (KeelLink *link = paused->first, *next = NULL; link; link = next) {
        next = link->next;
        free_span(trace, span_of(link));
    }
}

// Other tracks

static void write_async(KeelTrace *trace, char type, uint64_t id, KeelTraceLabel label)
{
    size_t event = start_event(trace, type, MAIN_THREAD, next_time(trace));
    keel_buffer_format(&trace->text, ",\"id\":\"0x%" PRIx64 "\"", id);
    append_label(&trace->text, label);
    finish_event(trace, event);
}

void keel_trace_begin_async(KeelTrace *trace, uint64_t id, KeelTraceLabel label)
{
    write_async(trace, 'b', id, label);
}

void keel_trace_end_async(KeelTrace *trace, uint64_t id, KeelTraceLabel label)
{
    write_async(trace, 'e', id, label);
}

static void name_next_worker(KeelTrace *trace)
{
    unsigned worker = ++trace->named_workers;
    size_t event = start_event(trace, 'M', MAIN_THREAD + worker, 0);
    keel_buffer_format(&trace->text, ",\"name\":\"thread_name\",\"args\":{\"name\":\"worker %u\"}",
                       worker);
    finish_event(trace, event);
}

void keel_trace_add_work(KeelTrace *trace, unsigned worker, KeelTraceLabel label, double start,
                         double end)
{
    while (trace->named_workers < worker) {
        name_next_worker(trace);
    }
    size_t event = start_event(trace, 'X', MAIN_THREAD + worker, time_of(trace, start));
    append_time(&trace->text, "dur", time_of(trace, end) - time_of(trace, start));
    append_label(&trace->text, label);
    finish_event(trace, event);
}

// The whole

KeelTrace *keel_trace_open(KeelMemory *memory, KeelTraceSink sink, double (*now)(void))
{
    KeelTrace *trace = keel_allocate(memory, sizeof *trace);
    if (trace) {
        *trace = (KeelTrace){
            .memory = memory, .sink = sink, .text.memory = memory, .now = now, .origin = now()};
        send(trace, HEADER, strlen(HEADER));
    }
    return trace;
}

void keel_trace_close(KeelTrace *trace)
{
    if (!trace) {
        return;
    }
    if (trace->stack.first) {
        keel_trace_end(trace, span_of(trace->stack.first)->id);
    }
    send(trace, trace->text.bytes, trace->text.size);
    send(trace, FOOTER, strlen(FOOTER));
    keel_buffer_free(&trace->text);
    keel_map_free(&trace->spans);
    keel_free(trace);
}
