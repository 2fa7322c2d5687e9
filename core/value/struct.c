#include "core/value/struct.h"

#include "core/value/describe.h"
#include "core/value/table.h"
#include "core/value/write.h"

KeelStatus keel_struct_new(KeelMemory *memory, KeelSchema *schema, KeelValue *instance)
{
    KeelNode *node = keel_node_new(memory, KEEL_STRUCT, schema->field_count);
    if (!node) {
        return KEEL_NO_MEMORY;
    }
    node->schema = keel_schema_retain(schema);
    for (size_t i = 0; i < schema->field_count; i++) {
        if (keel_node_fill(node, &node->fields[i], schema->fields[i].initial) != KEEL_OK) {
            keel_node_free(node);
            return KEEL_NO_MEMORY;
        }
    }
    *instance = keel_node_value(node);
    return KEEL_OK;
}

static KeelStatus set_by_name(KeelNode *instance, KeelPair pair, KeelError *error)
{
    if (pair.key.type != KEEL_STRING) {
        return keel_fail(error, KEEL_INVALID,
                         "%s takes its fields by name, as in { name = value }, got the key %s",
                         keel_schema_name(instance->schema), keel_value_brief(pair.key).text);
    }
    size_t field = 0;
    KeelStatus status = keel_schema_find_field(instance->schema, pair.key.string->bytes,
                                               pair.key.string->size, &field, error);
    return status == KEEL_OK ? keel_struct_set(instance, field, pair.value, error) : status;
}

KeelStatus keel_struct_from_table(KeelMemory *memory, KeelSchema *schema, const KeelNode *table,
                                  KeelValue *instance, KeelError *error)
{
    KeelValue made;
    if (keel_struct_new(memory, schema, &made) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelPair pair;
    for (size_t cursor = 0; keel_table_next(table, &cursor, &pair);) {
        KeelStatus status = set_by_name(made.node, pair, error);
        if (status != KEEL_OK) {
            keel_value_release(made);
            return status;
        }
    }
    *instance = made;
    return KEEL_OK;
}

KeelSchema *keel_struct_schema(const KeelNode *instance)
{
    return instance->schema;
}

KeelValue keel_struct_get(const KeelNode *instance, size_t field)
{
    return instance->fields[field].value;
}

KeelStatus keel_struct_take(KeelNode *instance, size_t field, KeelValue value, KeelError *error)
{
    const KeelField *declaration = &instance->schema->fields[field];
    KeelSlot *slot = &instance->fields[field];
    KeelWrite write = {.node = instance, .key = declaration->name, .field = field, .value = value};
    KeelStatus status =
        keel_field_accept(keel_memory_of(instance), declaration, &write.value, error);
    if (status != KEEL_OK) {
        return keel_write_refuse(&write, status, error);
    }
    status = keel_write_admit(&write, slot->value, error);
    if (status == KEEL_OK) {
        keel_write_commit(&write, slot);
    }
    return status;
}

KeelStatus keel_struct_set(KeelNode *instance, size_t field, KeelValue value, KeelError *error)
{
    return keel_struct_take(instance, field, keel_value_retain(value), error);
}

bool keel_struct_is_overridden(const KeelNode *instance, size_t field)
{
    return instance->fields[field].is_overridden;
}

uint64_t keel_struct_version(const KeelNode *instance)
{
    return instance->version;
}

uint64_t keel_struct_field_version(const KeelNode *instance, size_t field)
{
    return instance->fields[field].stamp;
}

const KeelField *keel_node_guarded_field(const KeelNode *node, size_t field)
{
    for (; node->parent; node = node->parent) {
        field = node->field;
    }
    bool is_replica = node->type == KEEL_STRUCT && node->owner && node->owner->is_replica;
    return is_replica && node->schema->fields[field].is_replicated ? &node->schema->fields[field]
                                                                   : NULL;
}
