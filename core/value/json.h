// Values to and from JSON text. docs/json.md has the rules.
#pragma once

#include "core/base/buffer.h"
#include "core/value/schemas.h"

typedef enum KeelJsonLayout {
    KEEL_JSON_COMPACT, // one line, without spaces
    KEEL_JSON_PRETTY,  // one member to a line, indented by two spaces
} KeelJsonLayout;

// Reads UTF-8, or UTF-16. The caller releases `value`. The message of an error in the text
// starts with "line 3, column 14: ", and the caller adds the file's name.
KeelStatus keel_json_decode(KeelMemory *memory, const char *bytes, size_t size, KeelValue *value,
                            KeelError *error);

// Appends valid JSON, or fails with the path to what JSON cannot hold. A struct becomes an object
// of its fields, and a set an object from type names to those.
KeelStatus keel_json_encode(KeelBuffer *out, KeelValue value, KeelJsonLayout layout,
                            KeelError *error);

// The same on one line, with each actor's id in a string, since a double cannot hold one.
KeelStatus keel_json_encode_with_actors(KeelBuffer *out, KeelValue value, KeelError *error);

// Appends a JSON string, with its quotes. A byte that is not UTF-8 becomes U+FFFD, and no control
// character is left as it is, so the result is also safe in a terminal.
void keel_json_append_string(KeelBuffer *out, const char *bytes, size_t size);

// The lossless form, for stored fields. It is plain JSON on one line wherever that loses nothing,
// and holds any keys, any bytes, infinities, and the types of structs and sets. It refuses only
// actors, players and prefab references.
KeelStatus keel_json_encode_field(KeelBuffer *out, KeelValue value, KeelError *error);

// Reads that form, as written or as edited by hand, into a value that `field` accepts. A message
// is one of keel_json_decode or of keel_field_accept.
KeelStatus keel_json_decode_field(KeelMemory *memory, const KeelField *field,
                                  const KeelSchemas *schemas, const char *bytes, size_t size,
                                  KeelValue *value, KeelError *error);
