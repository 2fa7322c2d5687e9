// Formatting an entry for the platform's log.
#pragma once

#include "core/base/platform.h"

// `package` may be NULL. When out of memory, the entry is cut short but still logged.
void keel_log(const KeelOutput *output, KeelMemory *memory, KeelLogLevel level, const char *package,
              const char *format, ...) KEEL_PRINTF(5, 6);
void keel_log_list(const KeelOutput *output, KeelMemory *memory, KeelLogLevel level,
                   const char *package, const char *format, va_list arguments) KEEL_PRINTF(5, 0);
