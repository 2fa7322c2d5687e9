// The type of a struct: a name and a list of fields. Counted, and never changed once made.
// Schemas are the same type when their names are, so a newer one can take an older one's place.
#pragma once

#include "core/base/map.h"
#include "core/value/field.h"

enum {
    KEEL_SCHEMA_FIELD_LIMIT = 1024,
    KEEL_SCHEMA_DEPTH_LIMIT = 64,
    KEEL_SCHEMA_NAME_LIMIT = 255, // bytes, of a field's name too
};

struct KeelSchema {
    size_t references;
    KeelValue name;     // a string, "package:name"
    KeelSchema *parent; // the one that it extends, or NULL
    KeelField *fields;  // the parent's first
    size_t field_count;
    KeelMap fields_by_name;
    uint16_t guesses[64]; // the field to try first for a name, which spares most hashing
    size_t depth; // the longest chain of schemas that it starts, by parents, bases and defaults
};

// What a package may call a type, a level or a tile map: the part after "package:".
KeelStatus keel_check_bare_name(const char *name, KeelError *error);

// "package:name". Owns nothing.
typedef struct KeelFullName {
    char text[2 * KEEL_SCHEMA_NAME_LIMIT + 3]; // one byte more than any schema's name has
} KeelFullName;

// A name without a colon is one of `package`.
KeelFullName keel_full_name(const char *package, const char *name);

typedef struct KeelSchemas KeelSchemas;

// All of it is borrowed.
typedef struct KeelSchemaDefinition {
    const char *package;
    const char *name;           // without the package
    KeelSchema *parent;         // or NULL
    KeelValue fields;           // a list of `{ name, default, option = ... }`, or nil
    const KeelSchemas *schemas; // where the `base` options, which are names, are looked up
    bool is_stored_whole;       // so no field may say `save = false`
} KeelSchemaDefinition;

// The new schema is in no lookup: see schemas.h.
KeelStatus keel_schema_new(KeelMemory *memory, KeelSchemaDefinition definition, KeelSchema **schema,
                           KeelError *error);

// Both are harmless on NULL.
KeelSchema *keel_schema_retain(KeelSchema *schema);
void keel_schema_release(KeelSchema *schema);

static inline const char *keel_schema_name(const KeelSchema *schema)
{
    return schema->name.string->bytes;
}

// Whether the schema has that full name, and whether it or one of its ancestors has.
bool keel_schema_is(const KeelSchema *schema, const char *name);
bool keel_schema_is_a(const KeelSchema *schema, const char *name);

// The index of a field. KEEL_NOT_FOUND suggests the nearest name. `name` ends with a NUL.
KeelStatus keel_schema_find_field(const KeelSchema *schema, const char *name, size_t size,
                                  size_t *index, KeelError *error);
