#include "tests/core/support/test.h"

#include "core/base/array.h"
#include "core/console/protocol.h"

#define BYTES(literal) (literal), sizeof(literal) - 1
#define HELLO "KEELCON\1\1\0\0\0\0\0\0\0\0\0\0"

enum { FRAME_COUNT = 40 };

typedef struct Reading {
    KeelStatus status;
    KeelError error;
    size_t frame_count;
    size_t taken;
} Reading;

// Reads in pieces of random sizes, and writes each frame to `echo` again.
static Reading read_all(KeelConsoleSender sender, const char *bytes, size_t size,
                        TestRandom *random, KeelBuffer *echo)
{
    KeelConsoleDecoder decoder = {.sender = sender, .body.memory = echo->memory};
    Reading reading = {0};
    while (reading.status == KEEL_OK && reading.taken < size) {
        const char *next = bytes + reading.taken;
        size_t piece = (size_t)test_random_between(random, 0, 40);
        piece = piece < size - reading.taken ? piece : size - reading.taken;
        KeelConsoleFrame frame;
        reading.status = keel_console_decode(&decoder, &next, &piece, &frame, &reading.error);
        reading.taken = (size_t)(next - bytes);
        if (frame.kind) {
            assert_int_equal(frame.text[frame.size], '\0');
            reading.frame_count++;
            reading.status = keel_console_encode(echo, &frame);
        }
    }
    keel_console_decoder_free(&decoder);
    return reading;
}

static Reading read_from_client(KeelMemory *memory, const char *bytes, size_t size)
{
    KeelBuffer echo = {.memory = memory};
    Reading reading = read_all(KEEL_CONSOLE_FROM_CLIENT, bytes, size, &(TestRandom){1}, &echo);
    keel_buffer_free(&echo);
    return reading;
}

static void write_random_frames(KeelBuffer *out, KeelConsoleSender sender, TestRandom *random)
{
    bool is_client = sender == KEEL_CONSOLE_FROM_CLIENT;
    for (int i = 0; i < FRAME_COUNT; i++) {
        char text[100];
        for (size_t j = 0; j < sizeof text; j++) {
            text[j] = (char)test_random(random);
        }
        int64_t first = is_client ? KEEL_CONSOLE_EVALUATE : KEEL_CONSOLE_PRINTED;
        int64_t last = is_client ? KEEL_CONSOLE_INTERRUPT : KEEL_CONSOLE_GOODBYE;
        KeelConsoleFrame frame = {.kind = KEEL_CONSOLE_HELLO, .text = text};
        if (i > 0) {
            frame.kind = (KeelConsoleKind)test_random_between(random, first, last);
        }
        frame.detail = (uint8_t)test_random(random);
        frame.number = (uint32_t)test_random(random);
        frame.name = &"prompt"[test_random_between(random, 0, 6)];
        frame.size = i % 3 ? (size_t)test_random_between(random, 0, sizeof text) : 0;
        assert_int_equal(keel_console_encode(out, &frame), KEEL_OK);
    }
}

static void the_layout_is_the_documented_one(void **state)
{
    static const char EXPECTED[] = "KEELCON\1\1\3\1\2\3\4\4\0\0\0\3gamea\0b";
    KeelConsoleFrame hello = {KEEL_CONSOLE_HELLO, 3, 0x01020304, "game", "a\0b", 3};
    KeelBuffer out = {.memory = *state};
    assert_int_equal(keel_console_encode(&out, &hello), KEEL_OK);
    assert_int_equal(out.size, sizeof EXPECTED - 1);
    assert_memory_equal(out.bytes, EXPECTED, out.size);

    KeelConsoleDecoder decoder = {.sender = KEEL_CONSOLE_FROM_GAME, .body.memory = *state};
    const char *bytes = out.bytes;
    size_t size = out.size;
    KeelConsoleFrame frame;
    assert_int_equal(keel_console_decode(&decoder, &bytes, &size, &frame, NULL), KEEL_OK);
    assert_int_equal(size, 0);
    assert_int_equal(frame.kind, KEEL_CONSOLE_HELLO);
    assert_int_equal(frame.detail, 3);
    assert_int_equal(frame.number, 0x01020304);
    assert_string_equal(frame.name, "game");
    assert_int_equal(frame.size, 3);
    assert_memory_equal(frame.text, "a\0b", 4);
    keel_console_decoder_free(&decoder);
    keel_buffer_free(&out);
}

static void frames_survive_any_split(void **state)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        TestRandom random = {seed};
        KeelConsoleSender sender = seed % 2 ? KEEL_CONSOLE_FROM_GAME : KEEL_CONSOLE_FROM_CLIENT;
        KeelBuffer sent = {.memory = *state};
        KeelBuffer echo = {.memory = *state};
        write_random_frames(&sent, sender, &random);
        Reading reading = read_all(sender, sent.bytes, sent.size, &random, &echo);
        assert_int_equal(reading.status, KEEL_OK);
        assert_int_equal(reading.frame_count, FRAME_COUNT);
        assert_int_equal(echo.size, sent.size);
        assert_memory_equal(echo.bytes, sent.bytes, sent.size);
        keel_buffer_free(&sent);
        keel_buffer_free(&echo);
    }
}

static void garbage_reads_the_same_however_it_is_split(void **state)
{
    int refusals = 0;
    for (uint64_t seed = 1; seed <= 500; seed++) {
        TestRandom random = {seed};
        KeelBuffer sent = {.memory = *state};
        write_random_frames(&sent, KEEL_CONSOLE_FROM_CLIENT, &random);
        for (int i = 0; i < 8; i++) {
            int64_t position = test_random_between(&random, 0, (int64_t)sent.size - 1);
            sent.bytes[position] = (char)test_random(&random);
        }
        KeelBuffer echo = {.memory = *state};
        Reading one = read_all(KEEL_CONSOLE_FROM_CLIENT, sent.bytes, sent.size, &random, &echo);
        Reading other = read_from_client(*state, sent.bytes, sent.size);
        assert_int_equal(one.status, other.status);
        assert_int_equal(one.frame_count, other.frame_count);
        assert_int_equal(one.taken, other.taken);
        assert_string_equal(one.error.message, other.error.message);
        refusals += one.status != KEEL_OK;
        keel_buffer_free(&sent);
        keel_buffer_free(&echo);
    }
    assert_in_range(refusals, 100, 499);
}

static void a_fault_is_refused_at_the_byte_that_shows_it(void **state)
{
    static const struct {
        const char *bytes;
        size_t size;
        KeelStatus status;
        const char *words;
    } CASES[] = {
        {BYTES("G"), KEEL_DAMAGED, "not Keel's console protocol"},
        {BYTES("KEELCO\n"), KEEL_DAMAGED, "not Keel's console protocol"},
        {BYTES("KEELCON\377"), KEEL_REFUSED, "and the client version 255"},
        {BYTES("KEELCON\1\2"), KEEL_DAMAGED, "kind 2"},
        {BYTES(HELLO "\0"), KEEL_DAMAGED, "kind 0"},
        {BYTES(HELLO "\1"), KEEL_DAMAGED, "kind 1"},
        {BYTES(HELLO "\5"), KEEL_DAMAGED, "kind 5"},
        {BYTES(HELLO "\2\0\0\0\0\0\0\0\x10\0\1"), KEEL_TOO_LARGE, "1048577 bytes"},
        {BYTES(HELLO "\2\0\0\0\0\0\0\377\377\377\377"), KEEL_TOO_LARGE, "limit of 1 MiB"},
    };
    for (size_t i = 0; i < KEEL_COUNT(CASES); i++) {
        Reading reading = read_from_client(*state, CASES[i].bytes, CASES[i].size);
        assert_int_equal(reading.status, CASES[i].status);
        assert_int_equal(reading.taken, CASES[i].size);
        assert_non_null(strstr(reading.error.message, CASES[i].words));
    }
}

static void the_limits_themselves_are_allowed(void **state)
{
    char *text = keel_allocate(*state, KEEL_CONSOLE_REQUEST_LIMIT + 1);
    memset(text, 'x', KEEL_CONSOLE_REQUEST_LIMIT);
    KeelBuffer out = {.memory = *state};
    keel_buffer_append(&out, BYTES(HELLO));
    KeelConsoleFrame frame = {KEEL_CONSOLE_EVALUATE, .name = text, .text = text};
    frame.size = KEEL_CONSOLE_REQUEST_LIMIT + 1;
    assert_int_equal(keel_console_encode(&out, &frame), KEEL_TOO_LARGE);
    frame.size--;
    assert_int_equal(keel_console_encode(&out, &frame), KEEL_OK);
    assert_int_equal(out.size, sizeof HELLO - 1 + 11 + KEEL_CONSOLE_NAME_LIMIT + frame.size);
    assert_int_equal(read_from_client(*state, out.bytes, out.size).frame_count, 2);
    keel_buffer_free(&out);
    keel_free(text);
}

static void every_allocation_may_fail(void **state)
{
    KeelBuffer sent = {.memory = *state};
    write_random_frames(&sent, KEEL_CONSOLE_FROM_CLIENT, &(TestRandom){7});
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        test_memory_fail_after(count);
        Reading reading = read_from_client(*state, sent.bytes, sent.size);
        has_failed = test_memory_has_failed();
        assert_int_equal(reading.status, has_failed ? KEEL_NO_MEMORY : KEEL_OK);
    }
    test_memory_fail_after(-1);
    keel_buffer_free(&sent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(the_layout_is_the_documented_one),
        MEMORY_TEST(frames_survive_any_split),
        MEMORY_TEST(garbage_reads_the_same_however_it_is_split),
        MEMORY_TEST(a_fault_is_refused_at_the_byte_that_shows_it),
        MEMORY_TEST(the_limits_themselves_are_allowed),
        MEMORY_TEST(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
