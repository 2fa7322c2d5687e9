#include "core/value/declaration.h"

#include "core/base/array.h"
#include "core/base/text.h"
#include "core/value/describe.h"
#include "core/value/schemas.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

#include <math.h>

enum { NAME_POSITION = 1, DEFAULT_POSITION = 2 };

// Sets of field types.
enum {
    NUMBERS = 1 << KEEL_FIELD_NUMBER | 1 << KEEL_FIELD_INTEGER,
    STRINGS = 1 << KEEL_FIELD_STRING,
    STRUCTS = 1 << KEEL_FIELD_STRUCT | 1 << KEEL_FIELD_STRUCTS,
    ALL = ~0,
};

typedef struct Option {
    const char *name;
    KeelType type; // KEEL_FLOAT stands for any number
    int field_types;
} Option;

static const Option OPTIONS[] = {
    {"type", KEEL_STRING, ALL},        {"min", KEEL_FLOAT, NUMBERS},
    {"max", KEEL_FLOAT, NUMBERS},      {"choices", KEEL_TABLE, NUMBERS | STRINGS},
    {"base", KEEL_STRING, STRUCTS},    {"exclude_base", KEEL_BOOLEAN, STRUCTS},
    {"label", KEEL_STRING, ALL},       {"category", KEEL_STRING, ALL},
    {"description", KEEL_STRING, ALL}, {"save", KEEL_BOOLEAN, ALL},
    {"replicate", KEEL_BOOLEAN, ALL},
};

typedef struct Reader {
    KeelMemory *memory;
    KeelSchema *schema;
    const KeelSchemaDefinition *definition;
    const KeelNode *declaration;
    KeelField *field;
    bool is_inherited;
    KeelError *error;
} Reader;

static KeelValue option(const Reader *reader, const char *name)
{
    return keel_table_get_named(reader->declaration, name, strlen(name));
}

static KeelValue given_default(const Reader *reader)
{
    return keel_table_get(reader->declaration, keel_integer(DEFAULT_POSITION));
}

static KeelValue first_item(KeelValue list)
{
    return list.type == KEEL_TABLE ? keel_table_get(list.node, keel_integer(1)) : (KeelValue){0};
}

static bool is_text(KeelValue value, const char *text)
{
    return value.string->size == strlen(text) && strcmp(value.string->bytes, text) == 0;
}

// Leaves what the field inherited if the new value is nil.
static void amend(KeelValue *kept, KeelValue value)
{
    if (value.type != KEEL_NIL) {
        KeelValue old = *kept;
        *kept = keel_value_retain(value);
        keel_value_release(old);
    }
}

static KeelStatus check_option_type(const Option *known, KeelValue value, KeelError *error)
{
    KeelType type = value.type == KEEL_INTEGER ? KEEL_FLOAT : value.type;
    if (type == known->type && !(value.type == KEEL_FLOAT && isnan(value.number))) {
        return KEEL_OK;
    }
    bool is_base = strcmp(known->name, "base") == 0;
    return keel_fail(error, KEEL_INVALID, "'%s' must be a %s, got %s", known->name,
                     is_base ? "struct type or its name" : keel_type_name(known->type),
                     keel_value_brief(value).text);
}

static KeelStatus check_pair(KeelPair pair, KeelError *error)
{
    if (pair.key.type == KEEL_INTEGER && pair.key.integer >= NAME_POSITION &&
        pair.key.integer <= DEFAULT_POSITION) {
        return KEEL_OK;
    }
    if (pair.key.type != KEEL_STRING || is_text(pair.key, "default")) {
        return keel_fail(error, KEEL_INVALID,
                         "unexpected key %s; write { name, default, option = value }",
                         keel_value_brief(pair.key).text);
    }
    KeelNearest nearest = {.wanted = pair.key.string->bytes};
    for (size_t i = 0; i < KEEL_COUNT(OPTIONS); i++) {
        if (is_text(pair.key, OPTIONS[i].name)) {
            return check_option_type(&OPTIONS[i], pair.value, error);
        }
        keel_nearest_offer(&nearest, OPTIONS[i].name);
    }
    return keel_fail(error, KEEL_INVALID, "unknown option '%.100s'%s", nearest.wanted,
                     keel_nearest_hint(&nearest));
}

static KeelStatus check_options(const Reader *reader)
{
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    size_t cursor = 0;
    while (status == KEEL_OK && keel_table_next(reader->declaration, &cursor, &pair)) {
        status = check_pair(pair, reader->error);
    }
    return status;
}

static KeelStatus read_named_type(const Reader *reader, KeelValue name)
{
    KeelNearest nearest = {.wanted = name.string->bytes};
    for (KeelFieldType type = 0; type <= KEEL_FIELD_STRUCTS; type++) {
        keel_nearest_offer(&nearest, keel_field_type_name(type));
        if (!is_text(name, keel_field_type_name(type))) {
            continue;
        }
        if (reader->is_inherited && type != reader->field->type) {
            return keel_fail(reader->error, KEEL_INVALID, "it is inherited with the type '%s'",
                             keel_field_type_name(reader->field->type));
        }
        reader->field->type = type;
        return KEEL_OK;
    }
    return keel_fail(reader->error, KEEL_INVALID,
                     "unknown type '%.100s' (the types are boolean, number, integer, string, "
                     "key, actor, player, table, struct and structs)%s",
                     nearest.wanted, keel_nearest_hint(&nearest));
}

static KeelStatus read_type(const Reader *reader)
{
    static const KeelFieldType implied[] = {
        [KEEL_BOOLEAN] = KEEL_FIELD_BOOLEAN, [KEEL_INTEGER] = KEEL_FIELD_NUMBER,
        [KEEL_FLOAT] = KEEL_FIELD_NUMBER,    [KEEL_STRING] = KEEL_FIELD_STRING,
        [KEEL_TABLE] = KEEL_FIELD_TABLE,     [KEEL_STRUCT] = KEEL_FIELD_STRUCT,
        [KEEL_SET] = KEEL_FIELD_STRUCTS,     [KEEL_ACTOR] = KEEL_FIELD_ACTOR,
        [KEEL_PLAYER] = KEEL_FIELD_PLAYER,   [KEEL_PREFAB_REF] = KEEL_FIELD_ACTOR,
    };
    KeelValue name = option(reader, "type");
    if (name.type != KEEL_NIL) {
        return read_named_type(reader, name);
    }
    if (reader->is_inherited) {
        return KEEL_OK;
    }
    KeelValue sample = given_default(reader);
    if (sample.type == KEEL_NIL) {
        sample = first_item(option(reader, "choices"));
    }
    if (sample.type == KEEL_NIL) {
        return keel_fail(reader->error, KEEL_INVALID, "it needs a default or a 'type'");
    }
    reader->field->type = implied[sample.type];
    return KEEL_OK;
}

static KeelStatus check_options_apply(const Reader *reader)
{
    KeelFieldType type = reader->field->type;
    for (size_t i = 0; i < KEEL_COUNT(OPTIONS); i++) {
        bool is_given = option(reader, OPTIONS[i].name).type != KEEL_NIL;
        if (is_given && !(OPTIONS[i].field_types & 1 << type)) {
            return keel_fail(reader->error, KEEL_INVALID, "'%s' does not go with the type '%s'",
                             OPTIONS[i].name, keel_field_type_name(type));
        }
    }
    return KEEL_OK;
}

static KeelStatus read_texts_and_bounds(const Reader *reader)
{
    KeelField *field = reader->field;
    amend(&field->label, option(reader, "label"));
    amend(&field->category, option(reader, "category"));
    amend(&field->description, option(reader, "description"));
    amend(&field->min, option(reader, "min"));
    amend(&field->max, option(reader, "max"));
    if (keel_is_number(field->min) && keel_is_number(field->max) &&
        keel_number_compare(field->min, field->max) > 0) {
        return keel_fail(reader->error, KEEL_INVALID, "'min' (%s) is above 'max' (%s)",
                         keel_value_brief(field->min).text, keel_value_brief(field->max).text);
    }
    return KEEL_OK;
}

static KeelStatus read_flags(const Reader *reader)
{
    KeelValue save = option(reader, "save");
    if (save.type != KEEL_NIL && reader->definition->is_stored_whole) {
        return keel_fail(reader->error, KEEL_INVALID, "'save' is only for a component's fields");
    }
    if (save.type != KEEL_NIL) {
        reader->field->is_unsaved = !save.boolean;
    }
    KeelValue replicate = option(reader, "replicate");
    if (replicate.type != KEEL_NIL && reader->definition->is_stored_whole) {
        return keel_fail(reader->error, KEEL_INVALID,
                         "'replicate' is only for a component's fields");
    }
    if (replicate.type != KEEL_NIL) {
        reader->field->is_replicated = replicate.boolean;
    }
    return KEEL_OK;
}

// Says what it was that the field did not accept.
static KeelStatus accept(const Reader *reader, const KeelField *field, const char *what,
                         KeelValue *value)
{
    KeelError reason;
    KeelStatus status = keel_field_accept(reader->memory, field, value, &reason);
    if (status == KEEL_NO_MEMORY) {
        return keel_fail_memory(reader->error);
    }
    return status == KEEL_OK ? status
                             : keel_fail(reader->error, status, "%s %s", what, reason.message);
}

static KeelStatus read_choices(const Reader *reader)
{
    KeelValue given = option(reader, "choices");
    if (given.type == KEEL_NIL) {
        return KEEL_OK;
    }
    size_t count = keel_table_count(given.node);
    if (count == 0 || !keel_table_is_list(given.node)) {
        return keel_fail(reader->error, KEEL_INVALID, "'choices' must be a list of one or more");
    }
    KeelField *field = reader->field;
    keel_value_release(field->choices);
    field->choices = (KeelValue){0};
    KeelField unrestricted = *field;
    if (keel_table_new(reader->memory, &field->choices) != KEEL_OK) {
        return keel_fail_memory(reader->error);
    }
    KeelStatus status = KEEL_OK;
    for (size_t position = 1; position <= count && status == KEEL_OK; position++) {
        KeelValue choice = keel_table_get(given.node, keel_integer((int64_t)position));
        status = accept(reader, &unrestricted, "each choice", &choice);
        if (status == KEEL_OK) {
            status =
                keel_table_append(field->choices.node, keel_value_retain(choice), reader->error);
        }
    }
    return status;
}

static void set_base(KeelField *field, KeelSchema *base, bool is_recursive)
{
    KeelSchema *old = field->is_recursive ? NULL : field->base;
    field->base = is_recursive ? base : keel_schema_retain(base);
    field->is_recursive = is_recursive;
    amend(&field->filter.base, base->name);
    keel_schema_release(old);
}

static KeelStatus read_named_base(const Reader *reader, const char *name)
{
    const KeelSchemaDefinition *definition = reader->definition;
    if (keel_schema_is(reader->schema, keel_full_name(definition->package, name).text)) {
        set_base(reader->field, reader->schema, true);
        return KEEL_OK;
    }
    KeelSchema *base = NULL;
    KeelStatus status =
        keel_schemas_find(definition->schemas, definition->package, name, &base, reader->error);
    if (status == KEEL_OK) {
        set_base(reader->field, base, false);
    }
    return status;
}

// Without a `base`, a new field takes what its default suggests.
static KeelStatus read_filter(const Reader *reader)
{
    KeelField *field = reader->field;
    KeelValue base = option(reader, "base");
    KeelValue sample = reader->is_inherited ? (KeelValue){0} : given_default(reader);
    KeelStatus status = KEEL_OK;
    if (base.type != KEEL_NIL) {
        status = read_named_base(reader, base.string->bytes);
    } else if (sample.type == KEEL_STRUCT && field->type == KEEL_FIELD_STRUCT) {
        set_base(field, keel_struct_schema(sample.node), false);
    } else if (sample.type == KEEL_SET && field->type == KEEL_FIELD_STRUCTS) {
        field->filter = keel_set_filter(sample.node);
        keel_value_retain(field->filter.base);
    }
    KeelValue exclude_base = option(reader, "exclude_base");
    if (exclude_base.type != KEEL_NIL) {
        field->filter.exclude_base = exclude_base.boolean;
    }
    if (status == KEEL_OK && field->filter.exclude_base && field->filter.base.type == KEEL_NIL) {
        return keel_fail(reader->error, KEEL_INVALID, "'exclude_base' needs a 'base'");
    }
    return status;
}

static KeelValue nearest_to_zero(const KeelField *field)
{
    KeelValue zero = keel_integer(0);
    if (keel_is_number(field->min) && keel_number_compare(field->min, zero) > 0) {
        return field->min;
    }
    if (keel_is_number(field->max) && keel_number_compare(field->max, zero) < 0) {
        return field->max;
    }
    return zero;
}

static KeelStatus make_default(KeelMemory *memory, const KeelField *field, KeelValue *value)
{
    switch (field->type) {
    case KEEL_FIELD_BOOLEAN:
        *value = keel_boolean(false);
        return KEEL_OK;
    case KEEL_FIELD_NUMBER:
    case KEEL_FIELD_INTEGER:
        *value = nearest_to_zero(field);
        return KEEL_OK;
    case KEEL_FIELD_STRING:
    case KEEL_FIELD_KEY:
        return keel_string_new(memory, "", 0, value);
    case KEEL_FIELD_TABLE:
    case KEEL_FIELD_STRUCTS:
        return keel_table_new(memory, value);
    default:
        return KEEL_OK;
    }
}

static KeelStatus read_default(const Reader *reader)
{
    KeelField *field = reader->field;
    KeelValue given = given_default(reader);
    if (given.type == KEEL_NIL) {
        given = reader->is_inherited ? field->initial : first_item(field->choices);
    }
    // The schema would hold a struct that holds the schema.
    if (field->is_recursive && field->type == KEEL_FIELD_STRUCT && field->base == reader->schema &&
        given.type != KEEL_NIL) {
        return keel_fail(reader->error, KEEL_INVALID,
                         "it cannot have a default, since its base is the type itself");
    }
    KeelValue part = keel_value_find_world_part(given);
    if (part.type != KEEL_NIL) {
        return keel_fail(reader->error, KEEL_INVALID,
                         "a default cannot hold %s; give it in a prefab or a spawn, or assign it",
                         keel_value_brief(part).text);
    }
    KeelValue value = {0};
    KeelStatus status = given.type == KEEL_NIL ? make_default(reader->memory, field, &value)
                                               : keel_value_copy(reader->memory, given, &value);
    if (status != KEEL_OK) {
        return keel_fail_memory(reader->error);
    }
    status = accept(reader, field, "the default", &value);
    amend(&field->initial, value);
    keel_value_release(value);
    return status;
}

KeelStatus keel_declaration_read(KeelSchema *schema, const KeelSchemaDefinition *definition,
                                 const KeelNode *declaration, KeelField *field, KeelError *error)
{
    static KeelStatus (*const steps[])(const Reader *) = {
        check_options, read_type,    check_options_apply, read_texts_and_bounds,
        read_flags,    read_choices, read_filter,         read_default,
    };
    bool is_inherited = field->name.type != KEEL_NIL;
    Reader reader = {keel_memory_of(schema), schema, definition, declaration, field,
                     is_inherited,           error};
    if (!is_inherited) {
        field->name = keel_value_retain(keel_table_get(declaration, keel_integer(NAME_POSITION)));
    }
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < KEEL_COUNT(steps) && status == KEEL_OK; i++) {
        status = steps[i](&reader);
    }
    return status;
}
