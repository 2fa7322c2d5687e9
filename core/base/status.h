// How a call says that it failed. A call that fails changes nothing.
#pragma once

#include <stdarg.h>

#if defined(__GNUC__)
#define KEEL_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define KEEL_PRINTF(text, first)
#endif

typedef enum KeelStatus {
    KEEL_OK,
    KEEL_NO_MEMORY,
    KEEL_INVALID,      // an argument breaks a rule
    KEEL_OUT_OF_RANGE, // a result does not fit its type
    KEEL_TOO_LARGE,    // a stated limit would be passed
    KEEL_NOT_FOUND,
    KEEL_DAMAGED, // stored data does not read as its format says
    KEEL_REFUSED, // understood, but not allowed or not supported
    KEEL_IO_ERROR,
} KeelStatus;

enum { KEEL_MESSAGE_SIZE = 1024 };

// The words that go with a status, for a person. It owns nothing, so a Lua error may cross it.
typedef struct KeelError {
    char message[KEEL_MESSAGE_SIZE];
} KeelError;

// General words for a status, for calls that take no KeelError.
const char *keel_status_text(KeelStatus status);

// Writes the message, cut to fit. `error` may be NULL, here and in every call that takes one.
// The arguments may include the old message, which is how a caller adds what it knows.
void keel_error_set(KeelError *error, const char *format, ...) KEEL_PRINTF(2, 3);

// `return keel_fail(error, KEEL_INVALID, "...", ...)`. A macro, so that analysers see the status.
#define keel_fail(error, status, ...) (keel_error_set((error), __VA_ARGS__), (status))
#define keel_fail_memory(error) keel_fail((error), KEEL_NO_MEMORY, "not enough memory")
