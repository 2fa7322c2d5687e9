// Values and paths as text for a person, in the notation of Lua.
#pragma once

#include "core/base/buffer.h"
#include "core/value/value.h"

// Appends `{ 1, 2, name = "x" }` or `main:Range { metres = 9 }`, on one line. What would go much
// beyond `limit` bytes is left out, with "..." in its place.
void keel_value_describe(KeelBuffer *out, KeelValue value, size_t limit);

// A few words for an error message: `3`, `"easy"`, `a table`, `a main:Range`. Owns nothing.
typedef struct KeelBrief {
    char text[320];
} KeelBrief;

KeelBrief keel_value_brief(KeelValue value);

// Whether a name is ASCII letters, digits and underscores, with no digit first.
bool keel_is_identifier(const char *name, size_t size);

// A path such as `items[2].count`, built from its end. Zeroed is empty. Owns nothing.
typedef struct KeelValuePath {
    char text[160]; // one that is too long ends with "..."
} KeelValuePath;

void keel_value_path_prepend(KeelValuePath *path, KeelValue key);

// Prepends the steps from the root of the node's tree to the node, and returns the root's name.
KeelBrief keel_value_path_complete(KeelValuePath *path, const KeelNode *node);
