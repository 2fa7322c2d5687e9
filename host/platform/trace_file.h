// The file that --trace names.
#pragma once

#include "host/platform/platform.h"

// Must not move once open.
typedef struct TraceFile {
    Host *host;
    const char *path; // borrowed
    int descriptor;
    bool has_failed;
} TraceFile;

// Gives the host's platform a trace, for the runtimes made afterwards; with a NULL path, none.
// False once the reason has been logged.
bool trace_file_open(TraceFile *file, Host *host, const char *path);

// Completes the file, after those runtimes are destroyed. Harmless when none was opened.
void trace_file_close(TraceFile *file);
