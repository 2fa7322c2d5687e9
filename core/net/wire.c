#include "core/net/wire.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

enum { MORE = 0x80, GROUP_BITS = 7 }; // a number is in groups, lowest first

void keel_write_byte(KeelBuffer *out, uint8_t byte)
{
    keel_buffer_append_byte(out, (char)byte);
}

void keel_write_flag(KeelBuffer *out, bool flag)
{
    keel_write_byte(out, flag ? 1 : 0);
}

void keel_write_unsigned(KeelBuffer *out, uint64_t number)
{
    for (; number >= MORE; number >>= GROUP_BITS) {
        keel_write_byte(out, (uint8_t)(number | MORE));
    }
    keel_write_byte(out, (uint8_t)number);
}

void keel_write_signed(KeelBuffer *out, int64_t number)
{
    uint64_t doubled = (uint64_t)number << 1;
    keel_write_unsigned(out, number < 0 ? ~doubled : doubled);
}

static void write_fixed(KeelBuffer *out, uint64_t bits, size_t size)
{
    char *bytes = keel_buffer_extend(out, size);
    for (size_t i = 0; bytes != NULL && i < size; i++) {
        bytes[i] = (char)(uint8_t)(bits >> (8 * i));
    }
}

void keel_write_float(KeelBuffer *out, float number)
{
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    write_fixed(out, bits, sizeof bits);
}

void keel_write_double(KeelBuffer *out, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    write_fixed(out, bits, sizeof bits);
}

void keel_write_bytes(KeelBuffer *out, const void *bytes, size_t size)
{
    keel_write_unsigned(out, size);
    if (size > 0) {
        keel_buffer_append(out, bytes, size);
    }
}

void keel_write_text(KeelBuffer *out, const char *text)
{
    keel_write_bytes(out, text, strlen(text));
}

// Fails the reader unless the condition holds. Returns whether it is still good.
static bool expect(KeelReader *reader, bool condition)
{
    reader->failed = reader->failed || !condition;
    return !reader->failed;
}

KeelReader keel_read_raw(KeelReader *reader, size_t size)
{
    if (!expect(reader, size <= reader->size) || size == 0) {
        return (KeelReader){.bytes = "", .failed = reader->failed};
    }
    KeelReader part = {.bytes = reader->bytes, .size = size};
    reader->bytes += size;
    reader->size -= size;
    return part;
}

uint8_t keel_read_byte(KeelReader *reader)
{
    return (uint8_t)keel_read_raw(reader, 1).bytes[0];
}

bool keel_read_flag(KeelReader *reader)
{
    return keel_read_at_most(reader, 1) == 1;
}

uint64_t keel_read_unsigned(KeelReader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; expect(reader, shift < 64); shift += GROUP_BITS) {
        uint8_t byte = keel_read_byte(reader);
        uint64_t group = byte & (MORE - 1U);
        number |= group << shift;
        if (expect(reader, number >> shift == group) && byte < MORE) {
            return number;
        }
    }
    return 0;
}

uint64_t keel_read_at_most(KeelReader *reader, uint64_t most)
{
    uint64_t number = keel_read_unsigned(reader);
    return expect(reader, number <= most) ? number : 0;
}

int64_t keel_read_signed(KeelReader *reader)
{
    uint64_t number = keel_read_unsigned(reader);
    int64_t half = (int64_t)(number >> 1);
    return number % 2 == 0 ? half : -half - 1;
}

size_t keel_read_count(KeelReader *reader)
{
    uint64_t count = keel_read_unsigned(reader);
    return expect(reader, count <= reader->size) ? (size_t)count : 0;
}

static uint64_t read_fixed(KeelReader *reader, size_t size)
{
    KeelReader part = keel_read_raw(reader, size);
    uint64_t bits = 0;
    for (size_t i = 0; i < part.size; i++) {
        bits |= (uint64_t)(uint8_t)part.bytes[i] << (8 * i);
    }
    return bits;
}

float keel_read_float(KeelReader *reader)
{
    uint32_t bits = (uint32_t)read_fixed(reader, sizeof bits);
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return expect(reader, isfinite(number)) ? number : 0;
}

double keel_read_double(KeelReader *reader)
{
    uint64_t bits = read_fixed(reader, sizeof bits);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return expect(reader, isfinite(number)) ? number : 0;
}

KeelReader keel_read_bytes(KeelReader *reader)
{
    return keel_read_raw(reader, keel_read_count(reader));
}

void keel_read_text(KeelReader *reader, char *text, size_t capacity)
{
    KeelReader part = keel_read_bytes(reader);
    bool is_text = part.size < capacity && memchr(part.bytes, 0, part.size) == NULL &&
                   keel_text_is_utf8(part.bytes, part.size);
    size_t size = expect(reader, is_text) ? part.size : 0;
    memcpy(text, part.bytes, size);
    text[size] = '\0';
}

KeelStatus keel_read_value(KeelReader *reader, const KeelCodec *codec, KeelMemory *memory,
                           KeelValue *value, KeelError *error)
{
    *value = (KeelValue){0};
    if (reader->failed) {
        return keel_reader_check(reader, error);
    }
    KeelCodecInput input = {.bytes = reader->bytes, .size = reader->size};
    KeelStatus status = keel_codec_decode(codec, memory, &input, value, error);
    if (expect(reader, status == KEEL_OK)) {
        keel_read_raw(reader, reader->size - input.size);
    }
    return status;
}

KeelStatus keel_reader_check(const KeelReader *reader, KeelError *error)
{
    return reader->failed ? keel_fail(error, KEEL_DAMAGED, "a message is malformed") : KEEL_OK;
}

KeelStatus keel_reader_finish(const KeelReader *reader, KeelError *error)
{
    if (keel_reader_has_more(reader)) {
        return keel_fail(error, KEEL_DAMAGED, "a message has bytes beyond its end");
    }
    return keel_reader_check(reader, error);
}
