#include "core/value/json_parse.h"

#include "core/base/array.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/value/value.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_LIMIT = 128 << 20 };

static const char DIGITS[] = "0123456789";
static const char BLANKS[] = " \t\r\n";

// Counted as Jansson counts: from 1, in characters.
static void add_position(KeelError *error, const char *text, const char *at)
{
    size_t line = 1;
    size_t column = 1;
    for (; text < at; text++) {
        bool starts_character = !keel_is_inside_character(*text);
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + starts_character;
    }
    keel_error_set(error, "line %zu, column %zu: %s", line, column, error ? error->message : "");
}

static char *skip_string(char *at)
{
    for (at++; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
    }
    return *at ? at + 1 : at;
}

// Jansson refuses an integer beyond 64 bits. It has at least 19 digits, which is room enough to
// spell the nearest float in its place, so that no later column moves.
static void respell_as_float(char *digits, size_t size)
{
    double number = strtod(digits, NULL);
    if (isinf(number)) {
        return;
    }
    char text[40];
    (void)snprintf(text, sizeof text, "%.*e", DBL_DECIMAL_DIG - 1, number);
    const char *exponent = strchr(text, 'e');
    long power = strtol(exponent + 1, NULL, 10) - (DBL_DECIMAL_DIG - 1);
    digits[0] = text[0];
    memcpy(digits + 1, exponent - (DBL_DECIMAL_DIG - 1), DBL_DECIMAL_DIG - 1);
    digits[DBL_DECIMAL_DIG] = 'e';
    for (size_t i = size - 1; i > DBL_DECIMAL_DIG; i--) {
        digits[i] = DIGITS[power % 10];
        power /= 10;
    }
}

static bool overflows(const char *integer)
{
    errno = 0;
    (void)strtoll(integer, NULL, 10);
    return errno == ERANGE;
}

static char *pass_number(char *at)
{
    char *digits = at + (*at == '-');
    size_t count = strspn(digits, DIGITS);
    char *end = digits + strspn(digits, "0123456789.eE+-");
    if (count > DBL_DECIMAL_DIG && end == digits + count && *digits != '0' && overflows(at)) {
        respell_as_float(digits, count);
    }
    return end;
}

static char *pass_token(char *at)
{
    if (*at == '"') {
        return skip_string(at);
    }
    return *at == '-' || (*at >= '0' && *at <= '9') ? pass_number(at) : at + 1;
}

// Checks the limits, and respells the integers that are too large. Syntax is left to Jansson.
static KeelStatus prepare(char *text, size_t allowance, KeelError *error)
{
    size_t depth = 0;
    size_t least_size = 0;
    for (char *at = text; *at;) {
        if (*at == '[' || *at == '{') {
            depth++;
            least_size += KEEL_NODE_COST - KEEL_VALUE_COST;
        } else if (*at == ']' || *at == '}') {
            depth -= depth > 0;
        } else if (*at == ',' || *at == ':') {
            least_size += KEEL_VALUE_COST;
        }
        if (depth > KEEL_VALUE_DEPTH_LIMIT * allowance) {
            keel_error_set(error, "nested deeper than %d levels", KEEL_VALUE_DEPTH_LIMIT);
            add_position(error, text, at);
            return KEEL_TOO_LARGE;
        }
        if (least_size > KEEL_VALUE_SIZE_LIMIT * allowance) {
            keel_error_set(error, "more than the %d MiB that a value may hold; split the data",
                           KEEL_VALUE_SIZE_LIMIT >> 20);
            add_position(error, text, at);
            return KEEL_TOO_LARGE;
        }
        at = pass_token(at);
    }
    return KEEL_OK;
}

// Whether the token that ends at `end` is a closing bracket after a comma.
static bool closes_after_comma(const char *text, const char *end)
{
    const char *at = end - 1;
    if (*at != ']' && *at != '}') {
        return false;
    }
    while (at > text && strchr(BLANKS, at[-1])) {
        at--;
    }
    return at > text && at[-1] == ',';
}

// What to do about the mistakes that people make most.
static const char *advice(const char *text, const json_error_t *problem)
{
    static const char *const by_words[][2] = {
        {"near '/'", "; JSON has no comments"},
        {"near '`'", "; remove the backticks around it"},
        {"near '#'", "; JSON has no comments"},
        {"near '''", "; use double quotes"},
        {"near '\u201c'", "; use straight double quotes"},
        {"near '\u00a0'", "; use a plain space for this no-break one"},
        {"near 'NaN'", "; JSON has no such number"},
        {"near 'Infinity'", "; JSON has no such number"},
        {"invalid escape", "; write a backslash as \\\\"},
        {"unable to decode byte", "; save the text as UTF-8"},
    };
    for (size_t i = 0; i < KEEL_COUNT(by_words); i++) {
        if (strstr(problem->text, by_words[i][0])) {
            return by_words[i][1];
        }
    }
    if (text[strspn(text, BLANKS)] == '\0') {
        return "; the text is empty";
    }
    bool has_comma = problem->position > 0 && closes_after_comma(text, text + problem->position);
    return has_comma ? "; remove the comma before it" : "";
}

static KeelStatus parse_text(const KeelBuffer *text, json_t **tree, KeelError *error)
{
    const char *bytes = keel_buffer_text(text);
    json_error_t problem;
    *tree = json_loadb(bytes, text->size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (*tree) {
        return KEEL_OK;
    }
    // Jansson leaves the message empty when some of its allocations fail.
    if (problem.text[0] == '\0' || json_error_code(&problem) == json_error_out_of_memory) {
        return keel_fail_memory(error);
    }
    // It quotes the text, where the culprit may be a character that does not show.
    KeelBuffer words = {.memory = text->memory};
    keel_text_escape(&words, problem.text, strlen(problem.text));
    keel_error_set(error, "line %d, column %d: %s%s", problem.line,
                   problem.column > 0 ? problem.column : 1, keel_buffer_text(&words),
                   advice(bytes, &problem));
    KeelStatus status = words.failed ? keel_fail_memory(error) : KEEL_DAMAGED;
    keel_buffer_free(&words);
    return status;
}

KeelStatus keel_json_parse(KeelMemory *memory, const char *bytes, size_t size, size_t allowance,
                           json_t **tree, KeelError *error)
{
    if (size > TEXT_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "more than %d MiB of JSON; split the data",
                         TEXT_LIMIT >> 20);
    }
    KeelBuffer text = {.memory = memory};
    KeelEncoding encoding;
    KeelStatus status = keel_encoding_read(bytes, size, &encoding, &text, error);
    if (status == KEEL_DAMAGED && encoding.units == KEEL_UTF8) {
        keel_error_set(error, "a NUL byte, which no JSON text has");
        add_position(error, bytes + (encoding.has_mark ? 3 : 0), memchr(bytes, '\0', size));
    }
    if (status == KEEL_OK && text.bytes) {
        status = prepare(text.bytes, allowance, error);
    }
    if (status == KEEL_OK) {
        status = parse_text(&text, tree, error);
    }
    keel_buffer_free(&text);
    return status;
}
