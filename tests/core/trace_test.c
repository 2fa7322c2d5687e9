#include "tests/core/support/test.h"

#include "core/base/array.h"
#include "core/base/text.h"
#include "core/trace/trace.h"

#include <jansson.h>

typedef struct Sink {
    KeelBuffer text;
    size_t largest_piece;
    int calls;
    int failing_call;
} Sink;

static bool take(void *context, const char *bytes, size_t size)
{
    Sink *sink = context;
    keel_buffer_append(&sink->text, bytes, size);
    sink->largest_piece = size > sink->largest_piece ? size : sink->largest_piece;
    return ++sink->calls != sink->failing_call;
}

// The coarsest of clocks. On it, the trace counts one nanosecond for each reading.
static double stopped_clock(void)
{
    return 5;
}

// The sink has an account of its own, which never fails.
static KeelTrace *open_trace(KeelMemory *memory, Sink *sink)
{
    sink->text.memory = keel_memory_open(keel_system_allocator);
    return keel_trace_open(memory, (KeelTraceSink){sink, take}, stopped_clock);
}

static void free_sink(Sink *sink)
{
    keel_buffer_free(&sink->text);
    keel_memory_close(sink->text.memory);
}

// The events, without the two that name the process and its thread.
static json_t *close_trace(KeelTrace *trace, Sink *sink)
{
    keel_trace_close(trace);
    json_t *root = json_loadb(sink->text.bytes, sink->text.size, JSON_ALLOW_NUL, NULL);
    assert_non_null(root);
    json_t *events = json_incref(json_object_get(root, "traceEvents"));
    assert_int_equal(json_array_remove(events, 0), 0);
    assert_int_equal(json_array_remove(events, 0), 0);
    json_decref(root);
    free_sink(sink);
    return events;
}

static KeelTraceLabel named(const char *name)
{
    return (KeelTraceLabel){.category = "test", .name = name};
}

static long nanoseconds(const json_t *event, const char *key)
{
    return (long)(json_number_value(json_object_get(event, key)) * 1000 + 0.5);
}

// Draws the slices of one-letter spans as "ab))", and fails if two of them cross or share a time.
static void draw(const json_t *events, char *picture)
{
    size_t size = 2 * json_array_size(events);
    memset(picture, 0, size + 1);
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        long start = nanoseconds(event, "ts") - 1;
        long end = start + nanoseconds(event, "dur");
        assert_in_range(end, start + 1, size - 1);
        assert_true(picture[start] == 0 && picture[end] == 0);
        assert_true(strlen(picture + start + 1) == (size_t)(end - start - 1));
        picture[start] = json_string_value(json_object_get(event, "name"))[0];
        picture[end] = ')';
    }
}

static void assert_picture(KeelTrace *trace, Sink *sink, const char *expected)
{
    char picture[64];
    json_t *events = close_trace(trace, sink);
    draw(events, picture);
    assert_string_equal(picture, expected);
    json_decref(events);
}

static void zones_close_in_any_order(void **state)
{
    Sink sink = {0};
    KeelTrace *trace = open_trace(*state, &sink);
    KeelSpan span = keel_trace_begin(trace, named("s"));
    KeelSpan first = keel_trace_begin_zone(trace, named("a"));
    KeelSpan second = keel_trace_begin_zone(trace, named("b"));
    keel_trace_begin_zone(trace, named("c"));
    keel_trace_end_zone(trace, first);
    keel_trace_end_zone(trace, first);
    keel_trace_end(trace, span);
    keel_trace_begin(trace, named("t"));
    keel_trace_end_zone(trace, second);
    assert_picture(trace, &sink, "sabc)))bc)))t)");
}

static void paused_zones_go_on_unless_closed_meanwhile(void **state)
{
    Sink sink = {0};
    KeelList paused = {0};
    KeelTrace *trace = open_trace(*state, &sink);
    KeelSpan span = keel_trace_begin(trace, named("s"));
    keel_trace_begin_zone(trace, named("a"));
    KeelSpan second = keel_trace_begin_zone(trace, named("b"));
    keel_trace_begin_zone(trace, named("c"));
    keel_trace_pause(trace, span, &paused);
    keel_trace_end_zone(trace, second);
    keel_trace_begin(trace, named("t"));
    keel_trace_resume(trace, &paused);
    assert_picture(trace, &sink, "sabc))))tac)))");
}

static void use_at_random(KeelTrace *trace, TestRandom *random, int steps)
{
    KeelSpan spans[8] = {0};
    KeelList paused = {0};
    for (int step = 0; step < steps; step++) {
        KeelSpan *span = &spans[test_random(random) % KEEL_COUNT(spans)];
        int64_t choice = test_random_between(random, 0, 7);
        if (choice == 0) {
            *span = keel_trace_begin(trace, named("s"));
        } else if (choice == 1) {
            keel_trace_end(trace, *span);
        } else if (choice == 2) {
            keel_trace_end_zone(trace, *span);
        } else if (choice == 3) {
            keel_trace_pause(trace, *span, &paused);
        } else if (choice == 4) {
            keel_trace_resume(trace, &paused);
        } else {
            *span = keel_trace_begin_zone(trace, named("z"));
        }
    }
    keel_trace_drop(trace, &paused);
}

static void any_use_nests(void **state)
{
    for (uint64_t seed = 1; seed <= 50; seed++) {
        Sink sink = {0};
        KeelTrace *trace = open_trace(*state, &sink);
        use_at_random(trace, &(TestRandom){seed}, 100);
        json_t *events = close_trace(trace, &sink);
        char *picture = keel_allocate(*state, 2 * json_array_size(events) + 1);
        draw(events, picture);
        keel_free(picture);
        json_decref(events);
    }
}

static void hostile_names_read_back(void **state)
{
    static const char pieces[][5] = {"\"", "\\", "\n",   "",     "\x1b", "%s",          "]}",
                                     "é",  "😀",  "\xff", "\xc3", "a",    "\xed\xa0\x80"};
    TestRandom random = {7};
    for (int round = 0; round < 500; round++) {
        KeelBuffer name = {.memory = *state};
        for (int count = round % 10 == 0 ? 600 : 1 + round % 7; count > 0; count--) {
            const char *piece = pieces[test_random(&random) % KEEL_COUNT(pieces)];
            keel_buffer_append(&name, piece, piece[0] ? strlen(piece) : 1);
        }
        Sink sink = {0};
        KeelTrace *trace = open_trace(*state, &sink);
        KeelTraceLabel label = {name.bytes, name.bytes, name.size, name.bytes, name.bytes};
        keel_trace_begin_zone(trace, label);
        keel_trace_begin_async(trace, UINT64_MAX, label);
        keel_trace_add_work(trace, 1, label, 6, 7);
        json_t *events = close_trace(trace, &sink);
        assert_int_equal(json_array_size(events), 4);
        const json_t *read = json_object_get(json_array_get(events, 3), "name");
        assert_true(json_string_length(read) <= (size_t)3 * KEEL_TRACE_TEXT_LIMIT);
        if (name.size <= KEEL_TRACE_TEXT_LIMIT && keel_text_is_utf8(name.bytes, name.size)) {
            assert_int_equal(json_string_length(read), name.size);
            assert_memory_equal(json_string_value(read), name.bytes, name.size);
        }
        json_decref(events);
        keel_buffer_free(&name);
    }
}

static void memory_is_bounded(void **state)
{
    Sink sink = {0};
    KeelTrace *trace = open_trace(*state, &sink);
    for (int i = 0; i < 10000; i++) {
        keel_trace_end(trace, keel_trace_begin(trace, named("s")));
        keel_trace_begin_zone(trace, named("never closed"));
        assert_true(keel_memory_used(*state) < (size_t)4 * KEEL_TRACE_PIECE_SIZE);
    }
    assert_in_range(sink.largest_piece, KEEL_TRACE_PIECE_SIZE, KEEL_TRACE_PIECE_SIZE + 100);
    json_t *events = close_trace(trace, &sink);
    assert_int_equal(json_array_size(events), 10000 + KEEL_TRACE_ZONE_DEPTH);
    json_decref(events);
}

static void a_failed_sink_is_left_alone(void **state)
{
    Sink sink = {.failing_call = 2};
    KeelTrace *trace = open_trace(*state, &sink);
    use_at_random(trace, &(TestRandom){1}, 20000);
    keel_trace_close(trace);
    assert_int_equal(sink.calls, 2);
    free_sink(&sink);
}

static void the_text_stays_valid_without_memory(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Sink sink = {0};
        KeelTrace *trace = open_trace(*state, &sink);
        test_memory_fail_after(count);
        use_at_random(trace, &(TestRandom){3}, 40);
        json_decref(close_trace(trace, &sink));
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(zones_close_in_any_order),
        MEMORY_TEST(paused_zones_go_on_unless_closed_meanwhile),
        MEMORY_TEST(any_use_nests),
        MEMORY_TEST(hostile_names_read_back),
        MEMORY_TEST(memory_is_bounded),
        MEMORY_TEST(a_failed_sink_is_left_alone),
        MEMORY_TEST(the_text_stays_valid_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
