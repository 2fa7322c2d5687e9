// A setting's value as the text that stands in a file or on a command line.
#pragma once

#include "core/base/buffer.h"
#include "core/value/schemas.h"

// Reads text as people type it, into an owned value that the field accepts. `text` ends with a
// NUL. The message reads on from the field's name: "must be at most 64, got 65".
KeelStatus keel_spelling_read(KeelMemory *memory, const KeelField *field,
                              const KeelSchemas *schemas, const char *text, size_t size,
                              KeelValue *value, KeelError *error);

// Appends the text that reads back as the same value.
KeelStatus keel_spelling_write(KeelBuffer *out, KeelValue value, KeelError *error);
