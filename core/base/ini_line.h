// The syntax of one INI line. Only ini.c and ini_edit.c need it.
#pragma once

#include "core/base/ini.h"

// Fills in all but the line's `end` and `section`. False when out of memory.
bool keel_ini_line_parse(KeelMemory *memory, const char *text, size_t size, KeelIniLine *line);
void keel_ini_line_free(KeelIniLine *line);

// Appends a value so that it reads back the same: bare where it can be, else in quotes.
void keel_ini_line_append_value(KeelBuffer *out, const char *value, size_t size);

// The comment behind an entry's value, or "".
const char *keel_ini_line_comment(const KeelIniLine *line);
