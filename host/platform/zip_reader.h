// One thread's means of reading a zip. libzip finds an entry's raw bytes, libdeflate inflates them
// faster than libzip would, and the size and the CRC are then ours to check.
#pragma once

#include "core/base/file_system.h"

// An open file, which all its readers share. So they agree even if its name is given to another.
typedef struct ZipFile {
    char *path;
    int descriptor;
    uint64_t size;
} ZipFile;

typedef struct ZipReader ZipReader;

// Parses the zip's directory, and borrows the file.
KeelStatus zip_reader_open(KeelMemory *memory, const ZipFile *file, ZipReader **reader,
                           KeelError *error);
void zip_reader_close(ZipReader *reader);

size_t zip_reader_count(const ZipReader *reader);

// The entry's name is the reader's, until it is closed.
KeelStatus zip_reader_describe(ZipReader *reader, size_t index, KeelArchiveEntry *entry,
                               KeelError *error);

// Appends an entry's bytes if they are what `entry` says, and otherwise nothing.
KeelStatus zip_reader_read(ZipReader *reader, size_t index, const KeelArchiveEntry *entry,
                           KeelBuffer *out, KeelError *error);
