// The INI files that people edit: manifests and settings. Reading forgives, and an edited file
// keeps every other line, its encoding and its line ends. docs/settings.md gives the syntax.
#pragma once

#include "core/base/array.h"
#include "core/base/encoding.h"

typedef enum KeelIniKind {
    KEEL_INI_BLANK, // or a comment
    KEEL_INI_SECTION,
    KEEL_INI_ENTRY,
    KEEL_INI_UNREADABLE, // none of the above: the caller warns or refuses
} KeelIniKind;

// Owned by its KeelIni, and good until that is edited or freed.
typedef struct KeelIniLine {
    KeelIniKind kind;
    char *text;          // the whole line as written, without its end
    const char *end;     // "\n", "\r\n", "\r" or ""
    const char *section; // folded: the section that the line opens or is in; "" above the first
    char *name;          // of a section or entry, as spelled
    char *key;           // the same, folded: compare it with a lower-case name
    char *value;         // of an entry, without quotes or comment; an escape may put NULs in it
    size_t value_size;
    size_t value_start; // where the value stands in `text`, with its quotes
    size_t value_stop;
} KeelIniLine;

// Line number N is `lines.items[N - 1]`. Of entries with one key, the last is meant to count.
typedef struct KeelIni {
    KeelMemory *memory;
    KeelEncoding encoding;
    KEEL_ARRAY(KeelIniLine) lines;
} KeelIni;

// KEEL_DAMAGED if the bytes are not text; the caller adds the file's name to the message.
KeelStatus keel_ini_parse(KeelMemory *memory, const char *bytes, size_t size, KeelIni *ini,
                          KeelError *error);

// Harmless on a zeroed one.
void keel_ini_free(KeelIni *ini);

// Appends the form in which two spellings of a section or key are equal.
void keel_ini_fold(KeelBuffer *out, const char *name);

// Makes the key read as exactly these bytes: rewrites its last entry, or adds one to the section,
// or adds the section. Names have no line breaks, and a key no '=' or ':'.
KeelStatus keel_ini_set(KeelIni *ini, const char *section, const char *key, const char *value,
                        size_t size);

// Removes every entry of the key. A comment behind one stays, on a line of its own.
KeelStatus keel_ini_remove(KeelIni *ini, const char *section, const char *key);

// Appends the file. Unedited, it has the very bytes that were parsed.
void keel_ini_write(const KeelIni *ini, KeelBuffer *out);
