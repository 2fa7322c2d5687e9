// The INI files that people edit: manifests and settings. Reading forgives, and loses nothing.
// ini_edit.h changes them, and docs/settings.md gives the syntax.
#pragma once

#include "core/base/array.h"
#include "core/base/encoding.h"
#include "core/base/map.h"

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
    const struct KeelIniLine *next_in_section; // see keel_ini_section
} KeelIniLine;

// Line number N is `lines.items[N - 1]`. Of entries with one key, the last is meant to count.
typedef struct KeelIni {
    KeelMemory *memory;
    KeelEncoding encoding;
    KEEL_ARRAY(KeelIniLine) lines;
    KeelMap sections;
} KeelIni;

// KEEL_DAMAGED if the bytes are not text; the caller adds the file's name to the message.
KeelStatus keel_ini_parse(KeelMemory *memory, const char *bytes, size_t size, KeelIni *ini,
                          KeelError *error);

// The same for UTF-8 text, into one that has its memory and no lines. False when out of memory.
bool keel_ini_read_lines(KeelIni *ini, const char *text);

// Harmless on a zeroed one.
void keel_ini_free(KeelIni *ini);

// Appends the form in which two spellings of a section or key are equal.
void keel_ini_fold(KeelBuffer *out, const char *name);

// The first line of the section with that folded name, or NULL. `next_in_section` leads through all
// the others that are not blank, also where the section is opened again.
const KeelIniLine *keel_ini_section(const KeelIni *ini, const char *section);

// Appends the file. Unedited, it has the very bytes that were parsed.
void keel_ini_write(const KeelIni *ini, KeelBuffer *out);
