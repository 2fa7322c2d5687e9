#include "core/base/ini_line.h"

#include "core/base/text.h"

#include <stdlib.h>

// A no-break space comes with text pasted from the web, and a stray mark with joined files.
static const char *const BLANKS[] = {" ", "\t", "\xc2\xa0", "\xef\xbb\xbf"};

// Word processors turn straight quotes into the curly ones.
static const char *const QUOTES[][2] = {
    {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}, {"\u201e", "\u201c"},
};

static const char ESCAPE_LETTERS[] = "\\\"nrt";
static const char ESCAPED_BYTES[] = "\\\"\n\r\t";

static const char *skip_blanks(const char *at)
{
    for (size_t i = 0; i < KEEL_COUNT(BLANKS);) {
        bool found = keel_text_starts_with(at, BLANKS[i]);
        at += found ? strlen(BLANKS[i]) : 0;
        i = found ? 0 : i + 1;
    }
    return at;
}

// Where the text from `start` to `stop` ends without its last blanks.
static const char *trim_end(const char *start, const char *stop)
{
    const char *end = start;
    for (const char *at = skip_blanks(start); at < stop; at = skip_blanks(at + 1)) {
        end = at + 1;
    }
    return end;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_hex_digit(char letter)
{
    return is_digit(letter) || (keel_lower(letter) >= 'a' && keel_lower(letter) <= 'f');
}

static bool only_comment_follows(const char *at)
{
    at = skip_blanks(at);
    return *at == '\0' || *at == ';' || *at == '#' || keel_text_starts_with(at, "//");
}

// Asked after a blank. "#ff8800", "Track #1" and "//server/share" are values.
static bool starts_comment(const char *at, bool is_first)
{
    if (*at == '#') {
        return is_first ? at[1] == '\0' || at[1] == ' ' : !is_digit(at[1]);
    }
    return *at == ';' || keel_text_starts_with(at, "// ");
}

// The end of a value without quotes. The strings in JSON may hold comment marks.
static const char *bare_end(const char *start, bool follows_blank)
{
    bool is_json = *start == '{' || *start == '[';
    bool in_string = false;
    const char *end = start;
    for (const char *at = start; *at; at = skip_blanks(end)) {
        bool after_blank = at == start ? follows_blank : at != end;
        if (after_blank && !in_string && starts_comment(at, at == start)) {
            break;
        }
        end = at + (in_string && *at == '\\' && at[1] ? 2 : 1);
        in_string ^= is_json && *at == '"';
    }
    return end;
}

// The size of the escape at a backslash, or 0 if it is none.
static size_t read_escape(const char *at, char *byte)
{
    const char *letter = at[1] ? strchr(ESCAPE_LETTERS, at[1]) : NULL;
    if (letter) {
        *byte = ESCAPED_BYTES[letter - ESCAPE_LETTERS];
        return 2;
    }
    if (at[1] == 'x' && is_hex_digit(at[2]) && is_hex_digit(at[3])) {
        *byte = (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
        return 4;
    }
    return 0;
}

// The closing quote of a text whose every backslash starts an escape, or NULL. So a Windows path,
// such as "C:\new" or "saves\Anna", stays as it was typed.
static const char *escaped_end(const char *at)
{
    if (at[0] && at[0] != '"' && keel_text_starts_with(at + 1, ":\\") && at[3] != '\\') {
        return NULL;
    }
    while (*at && *at != '"') {
        char byte = 0;
        size_t size = *at == '\\' ? read_escape(at, &byte) : 1;
        if (size == 0) {
            return NULL;
        }
        at += size;
    }
    return *at && only_comment_follows(at + 1) ? at : NULL;
}

static void unescape(KeelBuffer *value)
{
    size_t size = 0;
    for (size_t at = 0; at < value->size;) {
        char byte = value->bytes[at];
        at += byte == '\\' ? read_escape(value->bytes + at, &byte) : 1;
        value->bytes[size++] = byte;
    }
    keel_buffer_truncate(value, size);
}

// Returns the end of a quoted value, or NULL if it is not one.
static const char *read_quoted(const char *start, KeelBuffer *value)
{
    const char *close = *start == '"' ? escaped_end(start + 1) : NULL;
    if (close) {
        keel_encoding_repair(value, start + 1, (size_t)(close - start - 1));
        if (!value->failed) {
            unescape(value);
        }
        return close + 1;
    }
    for (size_t i = 0; i < KEEL_COUNT(QUOTES); i++) {
        if (!keel_text_starts_with(start, QUOTES[i][0])) {
            continue;
        }
        const char *inside = start + strlen(QUOTES[i][0]);
        close = strstr(inside, QUOTES[i][1]);
        if (close && only_comment_follows(close + strlen(QUOTES[i][1]))) {
            keel_encoding_repair(value, inside, (size_t)(close - inside));
            return close + strlen(QUOTES[i][1]);
        }
    }
    return NULL;
}

// The buffer's bytes, even if there are none, or NULL if it failed.
static char *take_bytes(KeelBuffer *buffer)
{
    if (buffer->failed) {
        keel_buffer_free(buffer);
        return NULL;
    }
    return buffer->bytes ? buffer->bytes : keel_copy_text(buffer->memory, "");
}

static bool read_value(KeelMemory *memory, const char *after_sign, KeelIniLine *line)
{
    KeelBuffer value = {.memory = memory};
    const char *start = skip_blanks(after_sign);
    const char *stop = read_quoted(start, &value);
    if (!stop) {
        stop = bare_end(start, start != after_sign);
        keel_encoding_repair(&value, start, (size_t)(stop - start));
    }
    line->value_start = (size_t)(start - line->text);
    line->value_stop = (size_t)(stop - line->text);
    line->value_size = value.size;
    line->value = take_bytes(&value);
    return line->value != NULL;
}

void keel_ini_fold(KeelBuffer *out, const char *name)
{
    KeelBuffer words = {.memory = out->memory};
    const char *end = NULL;
    for (const char *at = skip_blanks(name); *at; at = skip_blanks(end)) {
        if (end && at != end && *at != ':' && end[-1] != ':') {
            keel_buffer_append_byte(&words, ' ');
        }
        keel_buffer_append_byte(&words, *at);
        end = at + 1;
    }
    keel_text_fold(out, keel_buffer_text(&words), words.size);
    out->failed |= words.failed;
    keel_buffer_free(&words);
}

static bool read_name(KeelMemory *memory, const char *start, const char *stop, KeelIniLine *line)
{
    start = skip_blanks(start);
    stop = trim_end(start, stop);
    if (stop - start >= 2 && (*start == '"' || *start == '\'') && stop[-1] == *start) {
        start++;
        stop--;
    }
    KeelBuffer name = {.memory = memory};
    keel_encoding_repair(&name, start, (size_t)(stop - start));
    line->name = take_bytes(&name);
    if (!line->name) {
        return false;
    }
    KeelBuffer key = {.memory = memory};
    keel_ini_fold(&key, line->name);
    line->key = take_bytes(&key);
    return line->key != NULL;
}

static bool read_parts(KeelMemory *memory, KeelIniLine *line)
{
    const char *start = skip_blanks(line->text);
    if (only_comment_follows(start)) {
        line->kind = KEEL_INI_BLANK;
        return true;
    }
    // Even without its bracket this is a section, or its keys would go to the one above.
    if (*start == '[') {
        line->kind = KEEL_INI_SECTION;
        return read_name(memory, start + 1, start + strcspn(start, "]"), line);
    }
    const char *sign = start + strcspn(start, "=:");
    if (*sign == '\0' || sign == start) {
        line->kind = KEEL_INI_UNREADABLE;
        return true;
    }
    line->kind = KEEL_INI_ENTRY;
    return read_name(memory, start, sign, line) && read_value(memory, sign + 1, line);
}

bool keel_ini_line_parse(KeelMemory *memory, const char *text, size_t size, KeelIniLine *line)
{
    *line = (KeelIniLine){.text = keel_copy_bytes(memory, text, size), .end = "", .section = ""};
    if (line->text && read_parts(memory, line)) {
        return true;
    }
    keel_ini_line_free(line);
    return false;
}

void keel_ini_line_free(KeelIniLine *line)
{
    keel_free(line->text);
    keel_free(line->name);
    keel_free(line->key);
    keel_free(line->value);
    *line = (KeelIniLine){0};
}

const char *keel_ini_line_comment(const KeelIniLine *line)
{
    return skip_blanks(line->text + line->value_stop);
}

static bool is_control(char byte)
{
    return (unsigned char)byte < 0x20 || byte == 0x7f;
}

// Tried with a comment behind it, which an unclosed string in JSON would swallow.
static bool reads_back_bare(KeelBuffer *out, const char *value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (is_control(value[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < KEEL_COUNT(QUOTES); i++) {
        size_t quote_size = strlen(QUOTES[i][0]);
        if (size >= quote_size && memcmp(value, QUOTES[i][0], quote_size) == 0) {
            return false;
        }
    }
    KeelBuffer trial = {.memory = out->memory};
    keel_buffer_append(&trial, value, size);
    keel_buffer_append_text(&trial, " ;");
    const char *text = keel_buffer_text(&trial);
    bool same = skip_blanks(text) == text && bare_end(text, true) == text + size;
    out->failed |= trial.failed;
    keel_buffer_free(&trial);
    return same;
}

void keel_ini_line_append_value(KeelBuffer *out, const char *value, size_t size)
{
    bool is_utf8 = keel_text_is_utf8(value, size);
    if (is_utf8 && size > 0 && reads_back_bare(out, value, size)) {
        keel_buffer_append(out, value, size);
        return;
    }
    keel_buffer_append_byte(out, '"');
    for (size_t i = 0; i < size; i++) {
        const char *escaped = value[i] ? strchr(ESCAPED_BYTES, value[i]) : NULL;
        bool like_a_drive = i == 1 && value[i] == ':'; // which would turn escapes off
        if (escaped) {
            keel_buffer_format(out, "\\%c", ESCAPE_LETTERS[escaped - ESCAPED_BYTES]);
        } else if (is_control(value[i]) || (!is_utf8 && (unsigned char)value[i] > 0x7f) ||
                   (like_a_drive && size > 2 && value[2] != '\\')) {
            keel_buffer_format(out, "\\x%02X", (unsigned char)value[i]);
        } else {
            keel_buffer_append_byte(out, value[i]);
        }
    }
    keel_buffer_append_byte(out, '"');
}
