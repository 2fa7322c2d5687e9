// The parts that messages are made of, the same on every machine. docs/net-protocol.md describes
// the bytes. Neither a write nor a read reports failure: check the buffer or the reader once, at
// the end, or before acting on what was read.
#pragma once

#include "core/net/kinds.h"
#include "core/value/codec.h"

#include <stdint.h>

void keel_write_byte(KeelBuffer *out, uint8_t byte);
void keel_write_flag(KeelBuffer *out, bool flag);
void keel_write_unsigned(KeelBuffer *out, uint64_t number); // small ones take one byte
void keel_write_signed(KeelBuffer *out, int64_t number);
void keel_write_float(KeelBuffer *out, float number);
void keel_write_double(KeelBuffer *out, double number);
void keel_write_bytes(KeelBuffer *out, const void *bytes, size_t size); // with their size
void keel_write_text(KeelBuffer *out, const char *text);
// Values are written with keel_codec_encode.

// What is left of a message. The bytes are borrowed, and may be anything. Once a read has failed,
// every read gives zero or nothing.
typedef struct KeelReader {
    const char *bytes;
    size_t size;
    bool failed; // set it yourself for what reads well and makes no sense
} KeelReader;

uint8_t keel_read_byte(KeelReader *reader);
bool keel_read_flag(KeelReader *reader);
uint64_t keel_read_unsigned(KeelReader *reader);
uint64_t keel_read_at_most(KeelReader *reader, uint64_t most);
int64_t keel_read_signed(KeelReader *reader);

// An unsigned number of items that follow. Fails if they could not have a byte each.
size_t keel_read_count(KeelReader *reader);

// Both fail on NaN and on the infinities.
float keel_read_float(KeelReader *reader);
double keel_read_double(KeelReader *reader);

// The next `size` bytes, or as many as keel_write_bytes wrote. They are not copied.
KeelReader keel_read_raw(KeelReader *reader, size_t size);
KeelReader keel_read_bytes(KeelReader *reader);

// Copies UTF-8 without NULs, and ends it with one. Fails if that takes more than `capacity`.
void keel_read_text(KeelReader *reader, char *text, size_t capacity);

// As keel_codec_decode. The value is nil after a failure.
KeelStatus keel_read_value(KeelReader *reader, const KeelCodec *codec, KeelMemory *memory,
                           KeelValue *value, KeelError *error);

// Whether there is anything left to read.
static inline bool keel_reader_has_more(const KeelReader *reader)
{
    return !reader->failed && reader->size > 0;
}

// KEEL_DAMAGED if a read has failed. The second also if bytes are left over.
KeelStatus keel_reader_check(const KeelReader *reader, KeelError *error);
KeelStatus keel_reader_finish(const KeelReader *reader, KeelError *error);
