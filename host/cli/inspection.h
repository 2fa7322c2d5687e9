// A package that a command reads without running it.
#pragma once

#include "core/packages/manifest.h"
#include "host/cli/command_line.h"

typedef struct Inspection {
    Host *host;
    const char *path;
    KeelFiles *files;
    KeelManifest manifest; // zeroed if it has a problem
    KeelFileList list;     // every file, sorted by path
    size_t problem_count;  // each has been logged
} Inspection;

// Reads the manifest and the names of the files. False if not even the names are to be had.
// Close it either way.
bool inspection_open(Inspection *inspection, Host *host, const char *path);
void inspection_close(Inspection *inspection);

// Looks for init.lua, compiles the listed scripts, and verifies the other listed files.
void inspection_check_files(Inspection *inspection, const CommandLine *line);

// Logs and counts the problem unless the status is KEEL_OK. Says whether it is.
bool inspection_note(Inspection *inspection, KeelStatus status, const KeelError *error);
