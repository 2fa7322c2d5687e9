// Bytes that grow, always followed by a NUL. Start with `(KeelBuffer){.memory = memory}`.
// Running out of memory sets `failed` and drops all later appends, so check once, at the end.
#pragma once

#include "core/base/memory.h"
#include "core/base/status.h"

#include <stdbool.h>

typedef struct KeelBuffer {
    KeelMemory *memory;
    char *bytes; // NULL until something is appended; may be taken over and given to keel_free
    size_t size;
    size_t capacity;
    bool failed;
} KeelBuffer;

// Adds `size` bytes for the caller to fill, and returns them. NULL once the buffer has failed.
char *keel_buffer_extend(KeelBuffer *buffer, size_t size);

void keel_buffer_append(KeelBuffer *buffer, const void *bytes, size_t size);
void keel_buffer_append_text(KeelBuffer *buffer, const char *text);
void keel_buffer_append_byte(KeelBuffer *buffer, char byte);
void keel_buffer_format(KeelBuffer *buffer, const char *format, ...) KEEL_PRINTF(2, 3);
void keel_buffer_format_list(KeelBuffer *buffer, const char *format, va_list arguments)
    KEEL_PRINTF(2, 0);

// Keeps the first `size` bytes.
void keel_buffer_truncate(KeelBuffer *buffer, size_t size);

// The contents as a C string, never NULL.
const char *keel_buffer_text(const KeelBuffer *buffer);

// Leaves the buffer empty and usable.
void keel_buffer_free(KeelBuffer *buffer);
