#include "core/value/schemas.h"

#include "core/base/text.h"

#include <string.h>

static KeelSchema *get(const KeelSchemas *schemas, const char *name)
{
    return schemas ? keel_map_get(&schemas->by_name, name, strlen(name)) : NULL;
}

KeelStatus keel_schemas_put(KeelMemory *memory, KeelSchemas *schemas, KeelSchema *schema)
{
    const KeelString *name = schema->name.string;
    KeelSchema *old = get(schemas, name->bytes);
    if (!keel_map_put(memory, &schemas->by_name, name->bytes, name->size, schema)) {
        return KEEL_NO_MEMORY;
    }
    keel_schema_retain(schema);
    keel_schema_release(old);
    return KEEL_OK;
}

void keel_schemas_remove(KeelSchemas *schemas, KeelSchema *schema)
{
    const KeelString *name = schema->name.string;
    if (get(schemas, name->bytes) == schema) {
        keel_map_remove(&schemas->by_name, name->bytes, name->size);
        keel_schema_release(schema);
    }
}

// On a tie the first in the alphabet, so that the map's order never shows.
static const KeelSchema *nearest_schema(const KeelSchemas *schemas, const char *wanted)
{
    const KeelSchema *best = NULL;
    size_t best_distance = 0;
    const KeelSchema *schema;
    for (size_t cursor = 0; schemas && (schema = keel_map_next(&schemas->by_name, &cursor));) {
        KeelNearest nearest = {.wanted = wanted};
        keel_nearest_offer(&nearest, keel_schema_name(schema));
        if (nearest.name && (!best || nearest.distance < best_distance ||
                             (nearest.distance == best_distance &&
                              strcmp(nearest.name, keel_schema_name(best)) < 0))) {
            best = schema;
            best_distance = nearest.distance;
        }
    }
    return best;
}

KeelStatus keel_schemas_find(const KeelSchemas *schemas, const char *package, const char *name,
                             KeelSchema **schema, KeelError *error)
{
    KeelFullName full = keel_full_name(package, name);
    KeelSchema *found = get(schemas, full.text);
    if (found) {
        *schema = found;
        return KEEL_OK;
    }
    KeelNearest nearest = {.wanted = full.text};
    const KeelSchema *near = error ? nearest_schema(schemas, full.text) : NULL;
    if (near) {
        keel_nearest_offer(&nearest, keel_schema_name(near));
    }
    return keel_fail(error, KEEL_NOT_FOUND, "no struct type is named '%s'%s", full.text,
                     keel_nearest_hint(&nearest));
}

void keel_schemas_free(KeelSchemas *schemas)
{
    KeelSchema *schema;
    for (size_t cursor = 0; (schema = keel_map_next(&schemas->by_name, &cursor));) {
        keel_schema_release(schema);
    }
    keel_map_free(&schemas->by_name);
}
