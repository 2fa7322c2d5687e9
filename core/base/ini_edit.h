// Changing keys of an INI file. Every other line stays, and so do its encoding and its line ends.
#pragma once

#include "core/base/ini.h"

// Names have no line breaks, and a key no '=' or ':'.
typedef struct KeelIniEdit {
    const char *section;
    const char *key;
    const char *value; // NULL removes the key
    size_t size;
} KeelIniEdit;

// Makes each key read as exactly its value: rewrites its last entry, or adds one to the section, or
// adds the section. A removal takes every entry of the key, and leaves a comment behind one on a
// line of its own. Of two edits to one key the later counts. A failure changes nothing.
//
// It goes through the file once, so give it all the edits that there are.
KeelStatus keel_ini_edit(KeelIni *ini, const KeelIniEdit *edits, size_t count);
