#include "core/value/schema.h"

#include "core/base/text.h"
#include "core/value/declaration.h"
#include "core/value/describe.h"
#include "core/value/layout.h"
#include "core/value/table.h"

#include <stdio.h>

KeelFullName keel_full_name(const char *package, const char *name)
{
    KeelFullName full;
    if (strchr(name, ':')) {
        (void)snprintf(full.text, sizeof full.text, "%s", name);
    } else {
        (void)snprintf(full.text, sizeof full.text, "%s:%s", package, name);
    }
    return full;
}

KeelSchema *keel_schema_retain(KeelSchema *schema)
{
    if (schema) {
        schema->references++;
    }
    return schema;
}

void keel_schema_release(KeelSchema *schema)
{
    if (!schema || --schema->references > 0) {
        return;
    }
    for (size_t i = 0; i < schema->field_count; i++) {
        keel_field_release(&schema->fields[i]);
    }
    keel_free(schema->fields);
    keel_map_free(&schema->fields_by_name);
    keel_value_release(schema->name);
    keel_schema_release(schema->parent);
    keel_free(schema);
}

bool keel_schema_is(const KeelSchema *schema, const char *name)
{
    return strcmp(keel_schema_name(schema), name) == 0;
}

bool keel_schema_is_a(const KeelSchema *schema, const char *name)
{
    while (schema && !keel_schema_is(schema, name)) {
        schema = schema->parent;
    }
    return schema != NULL;
}

static KeelStatus refuse_field(const KeelSchema *schema, const char *name, KeelError *error)
{
    KeelNearest nearest = {.wanted = name};
    for (size_t i = 0; error && i < schema->field_count; i++) {
        keel_nearest_offer(&nearest, keel_field_name(&schema->fields[i]));
    }
    return keel_fail(error, KEEL_NOT_FOUND, "%s has no field '%.255s'%s", keel_schema_name(schema),
                     name, keel_nearest_hint(&nearest));
}

static size_t guess_slot(const KeelSchema *schema, const char *name, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)name;
    size_t last = size > 0 ? size - 1 : 0;
    return (size * 7 + bytes[0] + (size_t)bytes[last] * 3) % KEEL_COUNT(schema->guesses);
}

static bool has_name(const KeelField *field, const char *name, size_t size)
{
    return field->name.string->size == size && memcmp(keel_field_name(field), name, size) == 0;
}

KeelStatus keel_schema_find_field(const KeelSchema *schema, const char *name, size_t size,
                                  size_t *index, KeelError *error)
{
    size_t guess = schema->guesses[guess_slot(schema, name, size)];
    if (guess < schema->field_count && has_name(&schema->fields[guess], name, size)) {
        *index = guess;
        return KEEL_OK;
    }
    const KeelField *field = keel_map_get(&schema->fields_by_name, name, size);
    if (!field) {
        return refuse_field(schema, name, error);
    }
    *index = (size_t)(field - schema->fields);
    return KEEL_OK;
}

KeelStatus keel_check_bare_name(const char *name, KeelError *error)
{
    size_t size = strlen(name);
    bool is_valid = size > 0 && size <= KEEL_SCHEMA_NAME_LIMIT;
    for (size_t i = 0; is_valid && i < size; i++) {
        is_valid = name[i] != ':' && (unsigned char)name[i] >= ' ' && name[i] != '\x7f';
    }
    if (!is_valid) {
        return keel_fail(error, KEEL_INVALID,
                         "a name must have 1 to %d bytes and no colon or control character, got "
                         "'%.300s'",
                         KEEL_SCHEMA_NAME_LIMIT, name);
    }
    return KEEL_OK;
}

static KeelStatus check_definition(KeelSchemaDefinition definition, KeelError *error)
{
    if (keel_check_bare_name(definition.name, error) != KEEL_OK ||
        keel_check_bare_name(definition.package, error) != KEEL_OK) {
        return KEEL_INVALID;
    }
    KeelValue fields = definition.fields;
    bool is_list = fields.type == KEEL_TABLE && keel_table_is_list(fields.node);
    if (fields.type != KEEL_NIL && !is_list) {
        return keel_fail(error, KEEL_INVALID,
                         "'fields' must be a list, as in { { \"hp\", 100 }, { \"name\", \"\" } }");
    }
    return KEEL_OK;
}

static KeelStatus index_field(KeelSchema *schema, KeelField *field, KeelError *error)
{
    const KeelString *name = field->name.string;
    schema->guesses[guess_slot(schema, name->bytes, name->size)] =
        (uint16_t)(field - schema->fields);
    bool is_put = keel_map_put(keel_memory_of(schema), &schema->fields_by_name, name->bytes,
                               name->size, field);
    return is_put ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus inherit_fields(KeelSchema *schema, KeelError *error)
{
    size_t count = schema->parent ? schema->parent->field_count : 0;
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < count && status == KEEL_OK; i++) {
        schema->fields[schema->field_count++] = keel_field_retain(&schema->parent->fields[i]);
        status = index_field(schema, &schema->fields[i], error);
    }
    return status;
}

static KeelValue declared_name(const KeelNode *fields, size_t position)
{
    KeelValue declaration = keel_table_get(fields, keel_integer((int64_t)position));
    return declaration.type == KEEL_TABLE ? keel_table_get(declaration.node, keel_integer(1))
                                          : (KeelValue){0};
}

static KeelStatus check_field_name(const KeelSchema *schema, const KeelNode *fields,
                                   size_t position, KeelError *error)
{
    KeelValue name = declared_name(fields, position);
    if (name.type != KEEL_STRING) {
        return keel_fail(error, KEEL_INVALID,
                         "field %zu of %s must be a table that starts with its name, as in "
                         "{ \"hp\", 100 }",
                         position, keel_schema_name(schema));
    }
    if (!keel_is_identifier(name.string->bytes, name.string->size) ||
        name.string->size > KEEL_SCHEMA_NAME_LIMIT) {
        return keel_fail(error, KEEL_INVALID,
                         "field %zu of %s is named %s; use up to %d ASCII letters, digits and "
                         "underscores, and no digit first",
                         position, keel_schema_name(schema), keel_value_brief(name).text,
                         KEEL_SCHEMA_NAME_LIMIT);
    }
    if (!keel_map_get(&schema->fields_by_name, name.string->bytes, name.string->size)) {
        return KEEL_OK;
    }
    // A known name may be the parent's, which one field may declare again.
    for (size_t earlier = 1; earlier < position; earlier++) {
        if (keel_value_equal(declared_name(fields, earlier), name)) {
            return keel_fail(error, KEEL_INVALID, "field '%s' of %s is declared twice",
                             name.string->bytes, keel_schema_name(schema));
        }
    }
    return KEEL_OK;
}

static KeelStatus declare_field(KeelSchema *schema, const KeelSchemaDefinition *definition,
                                size_t position, KeelError *error)
{
    const KeelNode *fields = definition->fields.node;
    KeelStatus status = check_field_name(schema, fields, position, error);
    if (status != KEEL_OK) {
        return status;
    }
    const KeelString *name = declared_name(fields, position).string;
    KeelField *field = keel_map_get(&schema->fields_by_name, name->bytes, name->size);
    if (!field && schema->field_count == KEEL_SCHEMA_FIELD_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "%s has more than %d fields",
                         keel_schema_name(schema), KEEL_SCHEMA_FIELD_LIMIT);
    }
    if (!field) {
        field = &schema->fields[schema->field_count++];
    }
    const KeelNode *declaration = keel_table_get(fields, keel_integer((int64_t)position)).node;
    status = keel_declaration_read(schema, definition, declaration, field, error);
    if (error && status != KEEL_OK && status != KEEL_NO_MEMORY) {
        keel_error_set(error, "field '%s' of %s: %s", name->bytes, keel_schema_name(schema),
                       error->message);
    }
    return status == KEEL_OK ? index_field(schema, field, error) : status;
}

static void rest_on(KeelSchema *schema, const KeelSchema *other)
{
    if (other && other != schema && other->depth >= schema->depth) {
        schema->depth = other->depth + 1;
    }
}

static void rest_on_structs_in(KeelSchema *schema, KeelValue value)
{
    if (value.type == KEEL_STRUCT) {
        rest_on(schema, value.node->schema);
    }
    const KeelSlot *slot;
    for (size_t i = 0; keel_is_node(value) && (slot = keel_node_slot(value.node, i)); i++) {
        rest_on_structs_in(schema, slot->value);
    }
}

// A new struct must be a valid value. The depth bounds the recursion of a release.
static KeelStatus check_limits(KeelSchema *schema, KeelError *error)
{
    const char *name = keel_schema_name(schema);
    size_t size = KEEL_NODE_COST;
    rest_on(schema, schema->parent);
    for (size_t i = 0; i < schema->field_count; i++) {
        KeelValue initial = schema->fields[i].initial;
        size += keel_value_size(initial);
        if (size > KEEL_VALUE_SIZE_LIMIT) {
            return keel_fail(error, KEEL_TOO_LARGE, "the defaults of %s are larger than %d MiB",
                             name, KEEL_VALUE_SIZE_LIMIT >> 20);
        }
        if (keel_value_measure_height(initial) >= KEEL_VALUE_DEPTH_LIMIT) {
            return keel_fail(error, KEEL_TOO_LARGE, "the defaults of %s nest more than %d levels",
                             name, KEEL_VALUE_DEPTH_LIMIT);
        }
        rest_on(schema, schema->fields[i].base);
        rest_on_structs_in(schema, initial);
    }
    if (schema->depth > KEEL_SCHEMA_DEPTH_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "%s ends a chain of more than %d types that extend or hold one another",
                         name, KEEL_SCHEMA_DEPTH_LIMIT);
    }
    return KEEL_OK;
}

static KeelStatus fill(KeelSchema *schema, const KeelSchemaDefinition *definition, KeelError *error)
{
    KeelMemory *memory = keel_memory_of(schema);
    KeelValue fields = definition->fields;
    size_t declared = fields.type == KEEL_NIL ? 0 : keel_table_length(fields.node);
    size_t most = declared + (schema->parent ? schema->parent->field_count : 0);
    most = most < KEEL_SCHEMA_FIELD_LIMIT ? most : KEEL_SCHEMA_FIELD_LIMIT;
    schema->fields = keel_allocate(memory, most * sizeof(KeelField));

    KeelFullName name = keel_full_name(definition->package, definition->name);
    if (!schema->fields ||
        keel_string_new(memory, name.text, strlen(name.text), &schema->name) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelStatus status = inherit_fields(schema, error);
    for (size_t position = 1; position <= declared && status == KEEL_OK; position++) {
        status = declare_field(schema, definition, position, error);
    }
    return status == KEEL_OK ? check_limits(schema, error) : status;
}

KeelStatus keel_schema_new(KeelMemory *memory, KeelSchemaDefinition definition, KeelSchema **schema,
                           KeelError *error)
{
    KeelStatus status = check_definition(definition, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelSchema *made = keel_allocate(memory, sizeof *made);
    if (!made) {
        return keel_fail_memory(error);
    }
    *made =
        (KeelSchema){.references = 1, .parent = keel_schema_retain(definition.parent), .depth = 1};
    status = fill(made, &definition, error);
    if (status != KEEL_OK) {
        keel_schema_release(made);
        return status;
    }
    *schema = made;
    return KEEL_OK;
}
