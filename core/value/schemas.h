// The struct types that can be looked up by name. Zeroed is empty.
#pragma once

#include "core/value/schema.h"

struct KeelSchemas {
    KeelMap by_name;
};

// Retains the schema, in the place of any other of its name.
KeelStatus keel_schemas_put(KeelMemory *memory, KeelSchemas *schemas, KeelSchema *schema);

// Harmless if another schema has taken its place.
void keel_schemas_remove(KeelSchemas *schemas, KeelSchema *schema);

// Borrowed. A name without a colon is one of `package`. KEEL_NOT_FOUND suggests the nearest name.
KeelStatus keel_schemas_find(const KeelSchemas *schemas, const char *package, const char *name,
                             KeelSchema **schema, KeelError *error);

void keel_schemas_free(KeelSchemas *schemas);
