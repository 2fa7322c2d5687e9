// What the two halves of files.h share: files.c opens and reads, and search.c finds and lists.
#pragma once

#include "core/packages/index.h"
#include "core/packages/tree.h"

struct KeelFiles {
    atomic_size_t references;
    KeelOutput output; // zeroed for embedded files
    KeelIndex index;
    bool is_loose;
    KeelTree *tree; // behind the index, unless that is the disk
    KeelArchive *archive;
    KeelFiles *outer; // the zipped package that this is a folder of, and whose tree it borrows
    const KeelEmbeddedFile *embedded;
};

// Logs a warning, unless there has been one about this file.
void keel_files_warn_once(const KeelFiles *files, KeelFile *file, const char *format, ...)
    KEEL_PRINTF(3, 4);

// Reads a folder on a walk through many. One that cannot be read gives a warning and no failure.
KeelStatus keel_files_scan(KeelFiles *files, KeelFile *folder, KeelError *error);
