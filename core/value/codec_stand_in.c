// Tables that stand in for structs and sets whose types are missing.
#include "core/value/codec_format.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

const char *keel_stand_in_key(KeelTag tag)
{
    if (tag == KEEL_TAG_STRUCT) {
        return KEEL_STRUCT_KEY;
    }
    return tag == KEEL_TAG_SET ? KEEL_SET_KEY : KEEL_DERIVED_SET_KEY;
}

static bool has_only_names(const KeelNode *table)
{
    KeelPair pair;
    for (size_t cursor = 0; keel_table_next(table, &cursor, &pair);) {
        if (pair.key.type != KEEL_STRING) {
            return false;
        }
    }
    return true;
}

KeelTag keel_stand_in_tag(const KeelNode *table, KeelValue *name)
{
    for (KeelTag tag = KEEL_TAG_STRUCT; tag <= KEEL_TAG_DERIVED_SET; tag++) {
        const char *key = keel_stand_in_key(tag);
        *name = keel_table_get_named(table, key, strlen(key));
        if (name->type != KEEL_STRING) {
            continue;
        }
        if (tag == KEEL_TAG_STRUCT ? has_only_names(table)
                                   : table->holes == 0 && table->entries.live == 1) {
            return tag;
        }
    }
    return KEEL_TAG_TABLE;
}

static KeelStatus fill_struct(KeelNode *instance, const KeelNode *table)
{
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_table_next(table, &cursor, &pair);) {
        const KeelString *name = pair.key.string;
        if (name->size == strlen(KEEL_STRUCT_KEY) && strcmp(name->bytes, KEEL_STRUCT_KEY) == 0) {
            continue;
        }
        size_t field = 0;
        status = keel_schema_find_field(instance->schema, name->bytes, name->size, &field, NULL);
        if (status == KEEL_OK) {
            status = keel_struct_set(instance, field, pair.value, NULL);
        }
    }
    return status;
}

// `made` may be set even on failure, here and in make_set.
static KeelStatus make_struct(KeelMemory *memory, const KeelSchemas *schemas, const KeelNode *table,
                              const KeelString *name, KeelValue *made)
{
    KeelSchema *schema = schemas ? keel_map_get(&schemas->by_name, name->bytes, name->size) : NULL;
    if (!schema) {
        return KEEL_NOT_FOUND;
    }
    KeelStatus status = keel_struct_new(memory, schema, made);
    return status == KEEL_OK ? fill_struct(made->node, table) : status;
}

static KeelStatus make_set(KeelMemory *memory, const KeelNode *table, KeelStructFilter filter,
                           KeelValue *made)
{
    KeelStatus status = keel_set_new(memory, filter, made);
    for (size_t i = 0; status == KEEL_OK && i < table->list.count; i++) {
        status = keel_set_take(made->node, keel_value_retain(table->list.items[i].value), NULL);
        if (status == KEEL_OK && keel_set_count(made->node) != i + 1) {
            status = KEEL_INVALID; // two of one type
        }
    }
    return status;
}

KeelStatus keel_stand_in_resolve(KeelMemory *memory, const KeelSchemas *schemas, KeelValue *value)
{
    KeelValue name = {0};
    KeelTag tag =
        value->type == KEEL_TABLE ? keel_stand_in_tag(value->node, &name) : KEEL_TAG_TABLE;
    if (tag == KEEL_TAG_TABLE) {
        return KEEL_OK;
    }
    KeelValue made = {0};
    KeelStructFilter filter = {name.string->size > 0 ? name : made, tag == KEEL_TAG_DERIVED_SET};
    KeelStatus status = tag == KEEL_TAG_STRUCT
                            ? make_struct(memory, schemas, value->node, name.string, &made)
                            : make_set(memory, value->node, filter, &made);
    if (status != KEEL_OK) {
        keel_value_release(made);
        return status == KEEL_NO_MEMORY ? status : KEEL_OK;
    }
    keel_value_release(*value);
    *value = made;
    return KEEL_OK;
}

static KeelStatus put_back(KeelNode *node, size_t index, KeelValue member)
{
    if (node->type == KEEL_STRUCT) {
        return keel_struct_take(node, index, member, NULL);
    }
    KeelValue key = index < node->list.count ? keel_integer((int64_t)index + 1)
                                             : node->entries.items[index - node->list.count].key;
    return keel_table_take(node, key, member, NULL);
}

// `value` is owned, and so is what replaces it. A member that does not fit as the real thing stays.
static KeelStatus revive(KeelMemory *memory, const KeelSchemas *schemas, KeelValue *value)
{
    KeelStatus status = KEEL_OK;
    const KeelSlot *slot;
    for (size_t i = 0; status != KEEL_NO_MEMORY && (slot = keel_node_slot(value->node, i)); i++) {
        if (!keel_is_node(slot->value)) {
            continue;
        }
        KeelValue member = keel_value_retain(slot->value);
        status = revive(memory, schemas, &member);
        if (member.node == slot->value.node) {
            keel_value_release(member);
        } else {
            status = put_back(value->node, i, member);
        }
    }
    return status == KEEL_NO_MEMORY ? status : keel_stand_in_resolve(memory, schemas, value);
}

KeelStatus keel_codec_revive(KeelMemory *memory, const KeelSchemas *schemas, KeelValue value,
                             KeelValue *revived)
{
    KeelValue copy = {0};
    KeelStatus status = keel_value_copy(memory, value, &copy);
    if (status == KEEL_OK && keel_is_node(copy)) {
        status = revive(memory, schemas, &copy);
    }
    if (status == KEEL_OK) {
        *revived = copy;
    } else {
        keel_value_release(copy);
    }
    return status;
}
