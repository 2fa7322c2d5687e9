#include "core/settings/spelling.h"

#include "core/base/array.h"
#include "core/base/text.h"
#include "core/value/json.h"
#include "core/value/table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { EXPONENT_LIMIT = 1 << 28 }; // far beyond any double, and safe to add to

static const char DIGITS[] = "0123456789";

// The parts of "-12,5e3".
typedef struct Decimal {
    bool is_negative;
    const char *whole;
    size_t whole_size;
    char mark; // '.', ',' or NUL
    const char *fraction;
    size_t fraction_size;
    const char *exponent; // NULL if there is none
} Decimal;

static KeelStatus read_boolean(const char *text, KeelValue *value, KeelError *error)
{
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < KEEL_COUNT(WORDS); i++) {
        if (keel_text_equal_ignoring_case(text, WORDS[i])) {
            *value = keel_boolean(i % 2 == 1);
            return KEEL_OK;
        }
    }
    return keel_fail(error, KEEL_INVALID, "must be true or false, got \"%.80s\"", text);
}

static const char *skip_sign(const char *text, bool *is_negative)
{
    static const char TYPESET_MINUS[] = "\u2212";
    if (keel_text_starts_with(text, TYPESET_MINUS)) {
        *is_negative = true;
        return text + strlen(TYPESET_MINUS);
    }
    *is_negative = *text == '-';
    return text + (*text == '-' || *text == '+');
}

static bool split_decimal(const char *text, Decimal *decimal)
{
    *decimal = (Decimal){.fraction = ""};
    decimal->whole = skip_sign(text, &decimal->is_negative);
    decimal->whole_size = strspn(decimal->whole, DIGITS);
    const char *at = decimal->whole + decimal->whole_size;
    if (*at == '.' || *at == ',') {
        decimal->mark = *at;
        decimal->fraction = at + 1;
        decimal->fraction_size = strspn(decimal->fraction, DIGITS);
        at = decimal->fraction + decimal->fraction_size;
    }
    if (keel_lower(*at) == 'e') {
        decimal->exponent = at + 1;
        const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
        size_t size = strspn(digits, DIGITS);
        at = size > 0 ? digits + size : at;
    }
    return *at == '\0' && decimal->whole_size + decimal->fraction_size > 0;
}

// "1,000" is one to some and a thousand to others. A point is Keel's own decimal mark, so "1.000"
// is in doubt only where no fraction belongs.
static bool may_group_thousands(const Decimal *decimal, const KeelField *field)
{
    return (decimal->mark == ',' || field->type == KEEL_FIELD_INTEGER) &&
           decimal->fraction_size == 3 && decimal->whole_size >= 1 && decimal->whole_size <= 3 &&
           decimal->whole[0] != '0' && !decimal->exponent;
}

static KeelStatus refuse_ambiguous(const char *text, const Decimal *decimal, KeelError *error)
{
    int fraction_size = 3;
    while (fraction_size > 0 && decimal->fraction[fraction_size - 1] == '0') {
        fraction_size--;
    }
    int whole_size = (int)(decimal->fraction - 1 - text);
    return keel_fail(error, KEEL_INVALID, "is ambiguous as %s: write %.*s%s or %.*s%s%.*s", text,
                     whole_size, text, decimal->fraction, whole_size, text,
                     fraction_size > 0 ? "." : "", fraction_size, decimal->fraction);
}

// Converted without its mark, because strtod wants the one of the program's locale.
static KeelStatus convert_decimal(KeelMemory *memory, const Decimal *decimal, KeelValue *value)
{
    KeelBuffer plain = {.memory = memory};
    keel_buffer_append_text(&plain, decimal->is_negative ? "-" : "");
    keel_buffer_append(&plain, decimal->whole, decimal->whole_size);
    errno = 0;
    *value = keel_integer(strtoll(keel_buffer_text(&plain), NULL, 10));
    if (errno == ERANGE || decimal->mark || decimal->exponent) {
        double exponent = decimal->exponent ? strtod(decimal->exponent, NULL) : 0;
        exponent = fmax(-EXPONENT_LIMIT, fmin(exponent, EXPONENT_LIMIT));
        keel_buffer_append(&plain, decimal->fraction, decimal->fraction_size);
        keel_buffer_format(&plain, "e%.0f", exponent - (double)decimal->fraction_size);
        *value = keel_float(strtod(keel_buffer_text(&plain), NULL));
    }
    KeelStatus status = plain.failed ? KEEL_NO_MEMORY : KEEL_OK;
    keel_buffer_free(&plain);
    return status;
}

static KeelStatus read_number(KeelMemory *memory, const KeelField *field, const char *text,
                              KeelValue *value, KeelError *error)
{
    Decimal decimal;
    bool is_decimal = split_decimal(text, &decimal);
    if (keel_text_equal_ignoring_case(decimal.whole, "inf")) {
        *value = keel_float(decimal.is_negative ? -INFINITY : INFINITY);
        return KEEL_OK;
    }
    if (!is_decimal) {
        return keel_fail(error, KEEL_INVALID, "must be %s, got \"%.80s\"",
                         field->type == KEEL_FIELD_INTEGER ? "an integer such as 1000"
                                                           : "a number such as 1000 or 2.5",
                         text);
    }
    if (may_group_thousands(&decimal, field)) {
        return refuse_ambiguous(text, &decimal, error);
    }
    if (convert_decimal(memory, &decimal, value) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    if (value->type == KEEL_FLOAT && isinf(value->number)) {
        return keel_fail(error, KEEL_INVALID, "cannot hold a number as large as %.80s", text);
    }
    return KEEL_OK;
}

// The one choice that differs from the text at most in letter case, borrowed; else nil.
static KeelStatus match_choice(KeelMemory *memory, const KeelNode *choices, const char *text,
                               size_t size, KeelValue *match)
{
    KeelBuffer folded = {.memory = memory};
    keel_text_fold(&folded, text, size);
    size_t wanted_size = folded.size;
    size_t matches = 0;
    KeelPair choice;
    for (size_t cursor = 0; keel_table_next(choices, &cursor, &choice);) {
        keel_buffer_truncate(&folded, wanted_size);
        keel_text_fold(&folded, choice.value.string->bytes, choice.value.string->size);
        const char *both = keel_buffer_text(&folded);
        if (folded.size == 2 * wanted_size && memcmp(both, both + wanted_size, wanted_size) == 0) {
            *match = ++matches == 1 ? choice.value : (KeelValue){0};
        }
    }
    KeelStatus status = folded.failed ? KEEL_NO_MEMORY : KEEL_OK;
    keel_buffer_free(&folded);
    return status;
}

static KeelStatus read_string(KeelMemory *memory, const KeelField *field, const char *text,
                              size_t size, KeelValue *value, KeelError *error)
{
    KeelValue choice = {0};
    if (field->choices.type == KEEL_TABLE &&
        match_choice(memory, field->choices.node, text, size, &choice) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    if (choice.type != KEEL_NIL) {
        *value = keel_value_retain(choice);
        return KEEL_OK;
    }
    KeelStatus status = keel_string_new(memory, text, size, value);
    return status == KEEL_OK ? KEEL_OK : keel_fail(error, status, "%s", keel_status_text(status));
}

// The JSON's own line number, always 1, would only confuse beside that of the file.
static KeelStatus read_json(KeelMemory *memory, const KeelField *field, const KeelSchemas *schemas,
                            const char *text, KeelValue *value, KeelError *error)
{
    static const char FIRST_LINE[] = "line 1, ";
    KeelStatus status =
        keel_json_decode_field(memory, field, schemas, text, strlen(text), value, error);
    if (status != KEEL_OK && error && keel_text_starts_with(error->message, FIRST_LINE)) {
        keel_error_set(error, "must be JSON; at its %s", error->message + strlen(FIRST_LINE));
    }
    return status;
}

KeelStatus keel_spelling_read(KeelMemory *memory, const KeelField *field,
                              const KeelSchemas *schemas, const char *text, size_t size,
                              KeelValue *value, KeelError *error)
{
    KeelValue read = {0};
    KeelStatus status = KEEL_OK;
    if (field->type == KEEL_FIELD_STRING || field->type == KEEL_FIELD_KEY) {
        status = read_string(memory, field, text, size, &read, error);
    } else if (strlen(text) != size) {
        status = keel_fail(error, KEEL_INVALID, "cannot hold a NUL");
    } else if (field->type == KEEL_FIELD_BOOLEAN) {
        status = read_boolean(text, &read, error);
    } else if (field->type == KEEL_FIELD_NUMBER || field->type == KEEL_FIELD_INTEGER) {
        status = read_number(memory, field, text, &read, error);
    } else {
        return read_json(memory, field, schemas, text, value, error);
    }
    if (status == KEEL_OK) {
        status = keel_field_accept(memory, field, &read, error);
    }
    if (status == KEEL_OK) {
        *value = read;
    } else {
        keel_value_release(read);
    }
    return status;
}

KeelStatus keel_spelling_write(KeelBuffer *out, KeelValue value, KeelError *error)
{
    switch (value.type) {
    case KEEL_BOOLEAN:
        keel_buffer_append_text(out, value.boolean ? "true" : "false");
        break;
    case KEEL_INTEGER:
        keel_buffer_format(out, "%" PRId64, value.integer);
        break;
    case KEEL_FLOAT:
        keel_buffer_append_text(out, keel_number_text(value.number).text);
        break;
    case KEEL_STRING:
        keel_buffer_append(out, value.string->bytes, value.string->size);
        break;
    default:
        return keel_json_encode_field(out, value, error);
    }
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}
