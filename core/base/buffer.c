#include "core/base/buffer.h"

#include "core/base/array.h"

#include <stdint.h>
#include <stdio.h>

char *keel_buffer_extend(KeelBuffer *buffer, size_t size)
{
    size_t total = buffer->size + size + 1;
    if (buffer->failed || size > PTRDIFF_MAX) {
        buffer->failed = true;
        return NULL;
    }
    if (total > buffer->capacity &&
        !keel_array_grow(buffer->memory, &buffer->bytes, &buffer->capacity, total, 1)) {
        buffer->failed = true;
        return NULL;
    }
    char *added = buffer->bytes + buffer->size;
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
    return added;
}

void keel_buffer_append(KeelBuffer *buffer, const void *bytes, size_t size)
{
    char *added = keel_buffer_extend(buffer, size);
    if (added && size > 0) {
        memcpy(added, bytes, size);
    }
}

void keel_buffer_append_text(KeelBuffer *buffer, const char *text)
{
    keel_buffer_append(buffer, text, strlen(text));
}

void keel_buffer_append_byte(KeelBuffer *buffer, char byte)
{
    keel_buffer_append(buffer, &byte, 1);
}

void keel_buffer_format_list(KeelBuffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *added = keel_buffer_extend(buffer, (size_t)size);
    if (added) {
        (void)vsnprintf(added, (size_t)size + 1, format, arguments);
    }
}

void keel_buffer_format(KeelBuffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keel_buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

void keel_buffer_truncate(KeelBuffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->bytes[size] = '\0';
    }
}

const char *keel_buffer_text(const KeelBuffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

void keel_buffer_free(KeelBuffer *buffer)
{
    keel_free(buffer->bytes);
    *buffer = (KeelBuffer){.memory = buffer->memory};
}
