// The one value type that crosses every boundary: messages, packages, fields and settings.
#pragma once

#include "core/base/memory.h"
#include "core/base/status.h"
#include "core/value/reference.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    KEEL_VALUE_DEPTH_LIMIT = 64,
    KEEL_VALUE_SIZE_LIMIT = 16 << 20,

    // What counts towards the size, besides the bytes of strings. The same on every machine.
    KEEL_VALUE_COST = 8, // each value, and each key that is a string
    KEEL_NODE_COST = 32, // each table, struct and set, in place of that
};

typedef enum KeelType {
    KEEL_NIL,
    KEEL_BOOLEAN,
    KEEL_INTEGER,
    KEEL_FLOAT,
    KEEL_STRING,
    KEEL_ACTOR,      // living or not
    KEEL_PLAYER,     // present or not
    KEEL_PREFAB_REF, // a path, in `string`, that stands for an actor until its prefab is spawned
    KEEL_TABLE,      // any keys
    KEEL_STRUCT,     // the fields of a schema
    KEEL_SET,        // structs, at most one of each type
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
        KeelReference reference;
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

// An actor or a player, by its kind. Nil for 0, and for any other number.
static inline KeelValue keel_reference(KeelReference reference)
{
    switch (keel_reference_kind(reference)) {
    case KEEL_ACTOR_REFERENCE:
        return (KeelValue){.type = KEEL_ACTOR, .reference = reference};
    case KEEL_PLAYER_REFERENCE:
        return (KeelValue){.type = KEEL_PLAYER, .reference = reference};
    default:
        return (KeelValue){0};
    }
}

static inline bool keel_is_reference(KeelValue value)
{
    return value.type == KEEL_ACTOR || value.type == KEEL_PLAYER;
}

static inline bool keel_is_number(KeelValue value)
{
    return value.type == KEEL_INTEGER || value.type == KEEL_FLOAT;
}

static inline bool keel_is_node(KeelValue value)
{
    return value.type >= KEEL_TABLE;
}

// For a person: "number", "actor", "struct set".
const char *keel_type_name(KeelType type);

KeelStatus keel_string_new(KeelMemory *memory, const char *bytes, size_t size, KeelValue *string);
KeelStatus keel_prefab_ref_new(KeelMemory *memory, const char *path, size_t size, KeelValue *ref);

// Another reference to the same string or node.
KeelValue keel_value_retain(KeelValue value);
void keel_value_release(KeelValue value);

// A deep copy, which no later write to the original changes. It has no marks and no owner.
KeelStatus keel_value_copy(KeelMemory *memory, KeelValue value, KeelValue *copy);

// Deep, and as in Lua 1 equals 1.0. NaN equals NaN, and the order of keys does not matter.
bool keel_value_equal(KeelValue a, KeelValue b);

// Below, at or above zero, as `a` is below, at or above `b`. Exact. Neither may be NaN.
int keel_number_compare(KeelValue a, KeelValue b);

// Turns a float that is a whole number within 64 bits into that integer, and leaves all else.
KeelValue keel_value_to_integer(KeelValue value);

// The first actor, player or prefab reference in the value, keys included. Borrowed; nil if none.
KeelValue keel_value_find_world_part(KeelValue value);

// What the value counts towards KEEL_VALUE_SIZE_LIMIT. Takes constant time.
size_t keel_value_size(KeelValue value);
