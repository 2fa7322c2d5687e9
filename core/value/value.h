// The one value type that crosses every boundary: messages, packages, fields and settings.
#pragma once

#include "core/base/memory.h"
#include "core/base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    KEEL_VALUE_DEPTH_LIMIT = 64,
    KEEL_VALUE_SIZE_LIMIT = 16 << 20,
};

typedef enum KeelType {
    KEEL_NIL,
    KEEL_BOOLEAN,
    KEEL_INTEGER,
    KEEL_FLOAT,
    KEEL_STRING,
    KEEL_TABLE,  // any keys
    KEEL_STRUCT, // the fields of a schema
    KEEL_SET,    // structs, at most one of each type
} KeelType;

// Immutable and shared. The bytes may hold NULs, and one more follows them.
typedef struct KeelString {
    size_t references;
    size_t size;
    char bytes[];
} KeelString;

// What a table, a struct and a set are made of. Counted, so that a view can outlive its place.
typedef struct KeelNode KeelNode;

// Zeroed is nil. A value owns one reference to its string or node. A function borrows the values
// that it is given and returns owned ones, unless its comment says otherwise.
typedef struct KeelValue {
    KeelType type;
    union {
        bool boolean;
        int64_t integer;
        double number;
        KeelString *string;
        KeelNode *node;
    };
} KeelValue;

static inline KeelValue keel_boolean(bool boolean)
{
    return (KeelValue){.type = KEEL_BOOLEAN, .boolean = boolean};
}

static inline KeelValue keel_integer(int64_t integer)
{
    return (KeelValue){.type = KEEL_INTEGER, .integer = integer};
}

static inline KeelValue keel_float(double number)
{
    return (KeelValue){.type = KEEL_FLOAT, .number = number};
}

KeelStatus keel_string_new(KeelMemory *memory, const char *bytes, size_t size, KeelValue *string);

// Another reference to the same string or node.
KeelValue keel_value_retain(KeelValue value);
void keel_value_release(KeelValue value);

// A deep copy, which no later write to the original changes.
KeelStatus keel_value_copy(KeelMemory *memory, KeelValue value, KeelValue *copy);

// Deep, and as in Lua 1 equals 1.0. The order of a table's keys does not matter.
bool keel_value_equal(KeelValue a, KeelValue b);
