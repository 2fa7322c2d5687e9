#include "core/net/wire.h"

#include "core/base/array.h"
#include "tests/core/support/values.h"

#include <string.h>

#define READER(text) ((KeelReader){.bytes = (text), .size = sizeof(text) - 1})

static KeelReader reader_of(const KeelBuffer *buffer)
{
    return (KeelReader){.bytes = buffer->bytes, .size = buffer->size};
}

static void the_bytes_are_as_documented(void **state)
{
    KeelBuffer out = {.memory = *state};
    keel_write_unsigned(&out, 300);
    keel_write_signed(&out, -2);
    keel_write_flag(&out, true);
    keel_write_float(&out, 1);
    keel_write_double(&out, -2);
    keel_write_text(&out, "hi");
    const char expected[] = "\xac\x02\x03\x01\0\0\x80\x3f\0\0\0\0\0\0\0\xc0\x02hi";
    assert_int_equal(out.size, sizeof expected - 1);
    assert_memory_equal(out.bytes, expected, out.size);
    keel_buffer_free(&out);
}

static void numbers_of_every_size_come_back(void **state)
{
    TestRandom random = {1};
    for (int round = 0; round < 2000; round++) {
        uint64_t number = (round < 64 ? UINT64_MAX : test_random(&random)) >> (round % 64);
        int64_t negative = -(int64_t)(number >> 1) - 1;
        KeelBuffer out = {.memory = *state};
        keel_write_unsigned(&out, number);
        keel_write_signed(&out, negative);
        keel_write_signed(&out, (int64_t)(number >> 1));
        keel_write_double(&out, (double)number / 7);
        KeelReader reader = reader_of(&out);
        assert_true(keel_read_unsigned(&reader) == number);
        assert_true(keel_read_signed(&reader) == negative);
        assert_true(keel_read_signed(&reader) == (int64_t)(number >> 1));
        assert_true(keel_read_double(&reader) == (double)number / 7);
        assert_int_equal(keel_reader_finish(&reader, NULL), KEEL_OK);
        keel_buffer_free(&out);
    }
}

static void numbers_that_make_no_sense_fail(void **state)
{
    (void)state;
    KeelReader readers[] = {
        READER("\x80"),
        READER("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"),
        READER("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"),
        READER("\x02"),
        READER("\x03xy"),
        READER("\0\0\x80\x7f"),
        READER("\0\0\0\0\0\0\xf8\x7f"),
    };
    for (int i = 0; i < 3; i++) {
        assert_int_equal(keel_read_unsigned(&readers[i]), 0);
    }
    assert_false(keel_read_flag(&readers[3]));
    assert_int_equal(keel_read_count(&readers[4]), 0);
    assert_true(keel_read_float(&readers[5]) == 0);
    assert_true(keel_read_double(&readers[6]) == 0);
    for (size_t i = 0; i < KEEL_COUNT(readers); i++) {
        assert_int_equal(keel_reader_check(&readers[i], NULL), KEEL_DAMAGED);
        assert_int_equal(keel_read_byte(&readers[i]), 0);
    }
}

static void text_is_whole_utf8_that_fits(void **state)
{
    (void)state;
    char text[4];
    KeelReader good = READER("\x03\xc3\xa9z");
    keel_read_text(&good, text, sizeof text);
    assert_string_equal(text, "\xc3\xa9z");
    KeelReader bad[] = {READER("\x04wxyz"), READER("\x02x\0"), READER("\x01\xc3"), READER("\x02x")};
    for (size_t i = 0; i < KEEL_COUNT(bad); i++) {
        keel_read_text(&bad[i], text, sizeof text);
        assert_true(bad[i].failed);
        assert_string_equal(text, "");
    }
}

static void a_value_is_read_only_if_it_is_whole(void **state)
{
    const KeelCodec codec = {0};
    KeelBuffer out = {.memory = *state};
    KeelValue value = test_value(*state, "{1,'a',{x=true}}");
    assert_int_equal(keel_codec_encode(&codec, &out, value, NULL), KEEL_OK);
    size_t size = out.size;
    keel_write_byte(&out, 7);
    for (size_t cut = 0; cut <= out.size; cut++) {
        KeelReader reader = {.bytes = out.bytes, .size = cut};
        KeelValue copy;
        bool is_read = keel_read_value(&reader, &codec, *state, &copy, NULL) == KEEL_OK;
        assert_int_equal(is_read, cut >= size);
        assert_int_equal(keel_value_equal(copy, value), is_read);
        assert_int_equal(keel_reader_finish(&reader, NULL) == KEEL_OK, cut == size);
        keel_value_release(copy);
    }
    keel_value_release(value);
    keel_buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(the_bytes_are_as_documented),
        MEMORY_TEST(numbers_of_every_size_come_back),
        MEMORY_TEST(numbers_that_make_no_sense_fail),
        MEMORY_TEST(text_is_whole_utf8_that_fits),
        MEMORY_TEST(a_value_is_read_only_if_it_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
