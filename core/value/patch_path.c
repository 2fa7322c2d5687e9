#include "core/value/patch_path.h"

#include "core/base/text.h"
#include "core/value/describe.h"
#include "core/value/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define WORD_BYTES NAME_BYTES ":.+-"

// Each reader gives KEEL_INVALID with what it wanted at `at`.
typedef struct Parser {
    KeelMemory *memory;
    const char *at;
    const char *end;
    const char *wanted;
} Parser;

static KeelStatus want(Parser *parser, const char *wanted)
{
    parser->wanted = wanted;
    return KEEL_INVALID;
}

// Steps over `text` and the spaces around it, if it is next.
static bool skip(Parser *parser, const char *text)
{
    const char *at = parser->at + strspn(parser->at, " ");
    if (!keel_text_starts_with(at, text)) {
        return false;
    }
    at += strlen(text);
    parser->at = at + strspn(at, " ");
    return true;
}

// The byte that the escape after a backslash stands for, or -1.
static int read_escape(Parser *parser)
{
    const char *at = parser->at;
    if (*at == '\\' || *at == '"' || *at == '\'' || *at == 'n') {
        parser->at++;
        return *at == 'n' ? '\n' : *at;
    }
    if (*at != 'x' || strspn(at + 1, DIGITS "abcdefABCDEF") < 2) {
        return -1;
    }
    parser->at += 3;
    return (int)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
}

static KeelStatus read_quoted(Parser *parser, KeelValue *key)
{
    char quote = *parser->at++;
    KeelBuffer text = {.memory = parser->memory};
    int byte = 0;
    while (byte >= 0 && parser->at < parser->end && *parser->at != quote) {
        byte = (unsigned char)*parser->at++;
        byte = byte == '\\' ? read_escape(parser) : byte;
        keel_buffer_append_byte(&text, (char)byte);
    }
    KeelStatus status = KEEL_NO_MEMORY;
    if (byte < 0 || parser->at == parser->end) {
        status = want(parser, byte < 0 ? "one of \\\\ \\\" \\' \\n \\xNN" : "a closing quote");
    } else if (!text.failed) {
        parser->at++;
        status = keel_string_new(parser->memory, text.bytes, text.size, key);
    }
    keel_buffer_free(&text);
    return status;
}

static KeelStatus read_number(Parser *parser, size_t size, KeelValue *key)
{
    char *end = NULL;
    errno = 0;
    *key = keel_integer(strtoll(parser->at, &end, 10));
    if (errno != 0 || end != parser->at + size) {
        // strtod would want the decimal mark of the program's locale.
        KeelStatus status = keel_json_decode(parser->memory, parser->at, size, key, NULL);
        if (status != KEEL_OK) {
            return status == KEEL_NO_MEMORY ? status : want(parser, "a number, or text in quotes");
        }
        *key = keel_value_to_integer(*key);
    }
    parser->at += size;
    return KEEL_OK;
}

static bool is_boolean(const char *word, size_t size)
{
    return (size == strlen("true") && memcmp(word, "true", size) == 0) ||
           (size == strlen("false") && memcmp(word, "false", size) == 0);
}

static KeelStatus read_key(Parser *parser, KeelValue *key)
{
    const char *word = parser->at;
    if (*word == '"' || *word == '\'') {
        return read_quoted(parser, key);
    }
    size_t size = strspn(word, WORD_BYTES);
    if (size == 0) {
        return want(parser, "a number, a name or text in quotes");
    }
    if (!keel_is_identifier(word, 1)) {
        return read_number(parser, size, key);
    }
    parser->at += size;
    if (is_boolean(word, size)) {
        *key = keel_boolean(*word == 't');
        return KEEL_OK;
    }
    return keel_string_new(parser->memory, word, size, key);
}

static KeelStatus read_step(Parser *parser, bool is_first, KeelPatchStep *step)
{
    if (skip(parser, "[")) {
        KeelStatus status = read_key(parser, &step->key);
        if (status == KEEL_OK && skip(parser, "=")) {
            status = read_key(parser, &step->match);
        }
        return status != KEEL_OK || skip(parser, "]") ? status : want(parser, "']'");
    }
    if (!is_first && !skip(parser, ".")) {
        return want(parser, "'.' or '['");
    }
    const char *name = parser->at;
    size_t size = strspn(name, NAME_BYTES);
    if (!keel_is_identifier(name, size)) {
        return want(parser, "a name, or a key as in [1] or [\"odd key\"],");
    }
    parser->at += size;
    return keel_string_new(parser->memory, name, size, &step->key);
}

static KeelStatus read_path(Parser *parser, KeelPatchPath *path)
{
    KeelStatus status = KEEL_OK;
    do {
        if (path->count == KEEL_VALUE_DEPTH_LIMIT) {
            return want(parser, "to end, after 64 steps,");
        }
        KeelPatchStep *step = &path->steps[path->count++];
        *step = (KeelPatchStep){0};
        status = read_step(parser, path->count == 1, step);
        if (status == KEEL_OK && skip(parser, "=")) {
            path->is_removal = true;
            bool is_nil = skip(parser, "nil") && parser->at == parser->end;
            return is_nil ? KEEL_OK : want(parser, "'nil' and no more");
        }
    } while (status == KEEL_OK && parser->at < parser->end);
    return status;
}

KeelStatus keel_patch_path_parse(KeelMemory *memory, const char *text, size_t size,
                                 KeelPatchPath *path, KeelError *error)
{
    Parser parser = {memory, text, text + size, ""};
    path->count = 0;
    path->is_removal = false;
    KeelStatus status = read_path(&parser, path);
    if (status == KEEL_OK) {
        return KEEL_OK;
    }
    size_t step = path->count;
    keel_patch_path_free(path);
    if (status == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    return keel_fail(error, status, "step %zu of the path '%.300s' needs %s at byte %td", step,
                     text, parser.wanted, parser.at - text + 1);
}

void keel_patch_path_free(KeelPatchPath *path)
{
    for (size_t i = 0; i < path->count; i++) {
        keel_value_release(path->steps[i].key);
        keel_value_release(path->steps[i].match);
    }
    path->count = 0;
}

static void print_quoted(KeelBuffer *out, const KeelString *text)
{
    bool is_utf8 = keel_text_is_utf8(text->bytes, text->size);
    keel_buffer_append_byte(out, '"');
    for (size_t i = 0; i < text->size; i++) {
        unsigned char byte = (unsigned char)text->bytes[i];
        if (byte == '"' || byte == '\\') {
            keel_buffer_format(out, "\\%c", byte);
        } else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !is_utf8)) {
            keel_buffer_format(out, "\\x%02x", byte);
        } else {
            keel_buffer_append_byte(out, (char)byte);
        }
    }
    keel_buffer_append_byte(out, '"');
}

static void print_key(KeelBuffer *out, KeelValue key)
{
    if (key.type != KEEL_STRING) {
        keel_buffer_append_text(out, keel_value_brief(key).text);
        return;
    }
    const KeelString *text = key.string;
    if (keel_is_identifier(text->bytes, 1) && strspn(text->bytes, NAME_BYTES ":") == text->size &&
        !is_boolean(text->bytes, text->size)) {
        keel_buffer_append(out, text->bytes, text->size);
    } else {
        print_quoted(out, text);
    }
}

void keel_patch_step_print(KeelBuffer *out, KeelPatchStep step)
{
    if (step.match.type == KEEL_NIL && step.key.type == KEEL_STRING &&
        keel_is_identifier(step.key.string->bytes, step.key.string->size)) {
        keel_buffer_append_text(out, out->size > 0 ? "." : "");
        keel_buffer_append_text(out, step.key.string->bytes);
        return;
    }
    keel_buffer_append_byte(out, '[');
    print_key(out, step.key);
    if (step.match.type != KEEL_NIL) {
        keel_buffer_append_byte(out, '=');
        print_key(out, step.match);
    }
    keel_buffer_append_byte(out, ']');
}

void keel_patch_path_print(KeelBuffer *out, const KeelPatchPath *path)
{
    for (size_t i = 0; i < path->count; i++) {
        keel_patch_step_print(out, path->steps[i]);
    }
    keel_buffer_append_text(out, path->is_removal ? KEEL_PATCH_REMOVAL : "");
}
