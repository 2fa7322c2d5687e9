#include "core/base/log.h"

#include <stdio.h>
#include <string.h>

void keel_log_list(const KeelOutput *output, KeelMemory *memory, KeelLogLevel level,
                   const char *package, const char *format, va_list arguments)
{
    char start[KEEL_MESSAGE_SIZE];
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(start, sizeof start, format, again);
    va_end(again);

    KeelBuffer whole = {.memory = memory};
    if (size >= KEEL_MESSAGE_SIZE) {
        keel_buffer_format_list(&whole, format, arguments);
    }
    const char *text = whole.bytes ? whole.bytes : start;
    output->log(output->context, level, package, text, strlen(text));
    keel_buffer_free(&whole);
}

void keel_log(const KeelOutput *output, KeelMemory *memory, KeelLogLevel level, const char *package,
              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keel_log_list(output, memory, level, package, format, arguments);
    va_end(arguments);
}
