#include "core/base/status.h"

#include <stdio.h>
#include <string.h>

const char *keel_status_text(KeelStatus status)
{
    static const char *const texts[] = {
        [KEEL_OK] = "no error",
        [KEEL_NO_MEMORY] = "not enough memory",
        [KEEL_INVALID] = "invalid argument",
        [KEEL_OUT_OF_RANGE] = "the result is out of range",
        [KEEL_TOO_LARGE] = "too large",
        [KEEL_NOT_FOUND] = "not found",
        [KEEL_DAMAGED] = "the data is damaged",
        [KEEL_REFUSED] = "not allowed",
        [KEEL_IO_ERROR] = "input or output failed",
    };
    return texts[status];
}

void keel_error_set(KeelError *error, const char *format, ...)
{
    if (!error) {
        return;
    }
    // Formatted aside, because an argument may be the message itself.
    char message[KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
}
