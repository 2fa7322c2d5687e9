// Standard output, which is the scripts', and standard error, which is Keel's.
#pragma once

#include "core/base/platform.h"
#include "host/platform/progress_line.h"

// Must not move once open.
typedef struct Output {
    KeelMemory *memory;
    bool prints_to_terminal;
    bool has_color;
    int print_error; // errno of the first write that standard output refused, or 0
    int real_stdout; // its descriptor while it is diverted, else -1
    ProgressLine progress;
} Output;

// Returns the table for the platform.
KeelOutput output_open(Output *output, KeelMemory *memory);
void output_close(Output *output);

// Writes out what scripts have printed, and brings the progress line up to date.
void output_flush(Output *output);

// While diverted, whatever is written to standard output goes to standard error.
void output_divert(Output *output, bool is_diverted);

// Logs an error of the host's own.
void output_error(Output *output, const char *format, ...) KEEL_PRINTF(2, 3);
