// The encodings in which editors save text, to and from UTF-8.
#pragma once

#include "core/base/buffer.h"

typedef enum KeelUnits { KEEL_UTF8, KEEL_UTF16_LITTLE, KEEL_UTF16_BIG } KeelUnits;

// Zeroed is plain UTF-8.
typedef struct KeelEncoding {
    KeelUnits units;
    bool has_mark; // a byte order mark
} KeelEncoding;

// Appends a file's text without its mark. What is not UTF-16 passes unchanged, valid or not.
// KEEL_DAMAGED for broken UTF-16, and for NULs, which no text has.
KeelStatus keel_encoding_read(const char *bytes, size_t size, KeelEncoding *encoding,
                              KeelBuffer *out, KeelError *error);

// The reverse, which gives the same bytes again.
void keel_encoding_write(KeelEncoding encoding, const char *text, size_t size, KeelBuffer *out);

// Appends UTF-8 as it is, and takes anything else for Windows-1252, which Notepad calls ANSI.
void keel_encoding_repair(KeelBuffer *out, const char *bytes, size_t size);
