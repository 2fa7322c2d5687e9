// Reads `{ name, default, option = ... }` into a field. For this folder only.
#pragma once

#include "core/value/schema.h"

// `field` is zeroed, or holds the parent's field of that name, which the declaration then amends.
// `schema` is the one being made. After a failure the field is good only for releasing.
KeelStatus keel_declaration_read(KeelSchema *schema, const KeelSchemaDefinition *definition,
                                 const KeelNode *declaration, KeelField *field, KeelError *error);
