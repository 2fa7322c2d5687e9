// One declared field of a struct, a component or a block of settings, and what it accepts.
#pragma once

#include "core/value/value.h"

typedef struct KeelSchema KeelSchema;

typedef enum KeelFieldType {
    KEEL_FIELD_BOOLEAN,
    KEEL_FIELD_NUMBER,  // an integer or a float, kept as given
    KEEL_FIELD_INTEGER, // always holds KEEL_INTEGER
    KEEL_FIELD_STRING,
    KEEL_FIELD_KEY,    // a string: the name of a key in lower case, or "" for none
    KEEL_FIELD_ACTOR,  // may be nil, or a prefab reference
    KEEL_FIELD_PLAYER, // may be nil
    KEEL_FIELD_TABLE,
    KEEL_FIELD_STRUCT,  // may be nil if its default is
    KEEL_FIELD_STRUCTS, // a set
} KeelFieldType;

// Which structs a field or a set admits.
typedef struct KeelStructFilter {
    KeelValue base; // the full name of a schema, or nil for any
    bool exclude_base;
} KeelStructFilter;

// Owned by its schema, and never changed. An option that was not given is nil.
typedef struct KeelField {
    KeelValue name; // a string
    KeelFieldType type;
    KeelValue initial; // the default
    KeelValue min;
    KeelValue max;
    KeelValue choices; // a list
    KeelStructFilter filter;
    KeelSchema *base;  // what a plain table turns into, or NULL
    bool is_recursive; // the base is the schema that declares the field, and so is not retained
    bool is_unsaved;   // `save = false`
    bool is_replicated;
    KeelValue label; // these three are strings
    KeelValue category;
    KeelValue description;
} KeelField;

static inline const char *keel_field_name(const KeelField *field)
{
    return field->name.string->bytes;
}

// The word that declares the type: "integer".
const char *keel_field_type_name(KeelFieldType type);

// Checks an owned value, and replaces it with the form in which the field stores it: 3 for 3.0, a
// struct for a plain table, a set for a list of structs. On failure the value stays as it was,
// and the message reads on from the field's name: "must be at most 500, got 501".
KeelStatus keel_field_accept(KeelMemory *memory, const KeelField *field, KeelValue *value,
                             KeelError *error);

// Whether the filter admits a struct of that schema. The message reads on in the same way.
KeelStatus keel_filter_check(KeelStructFilter filter, const KeelSchema *schema, KeelError *error);

// Another field that shares all that this one holds.
KeelField keel_field_retain(const KeelField *field);
void keel_field_release(KeelField *field);
