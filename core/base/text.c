#include "core/base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { LONGEST_SUGGESTION = 128 };

char keel_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

bool keel_text_equal_ignoring_case(const char *a, const char *b)
{
    while (*a && keel_lower(*a) == keel_lower(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

bool keel_text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool keel_text_ends_with(const char *text, const char *end)
{
    size_t size = strlen(text);
    size_t end_size = strlen(end);
    return size >= end_size && strcmp(text + size - end_size, end) == 0;
}

// The size of the first character, or 0 if the bytes there are not UTF-8.
static size_t read_character(const char *bytes, size_t size, utf8proc_int32_t *code)
{
    utf8proc_ssize_t taken =
        utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)size, code);
    return taken > 0 ? (size_t)taken : 0;
}

bool keel_text_is_utf8(const char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t code = 0;
        size_t taken = read_character(bytes + at, size - at, &code);
        if (taken == 0) {
            return false;
        }
        at += taken;
    }
    return true;
}

void keel_text_copy_fitting(char *out, size_t capacity, const char *bytes, size_t size)
{
    size = size < capacity ? size : capacity - 1;
    while (!keel_text_is_utf8(bytes, size)) {
        size--;
    }
    memmove(out, bytes, size);
    out[size] = '\0';
}

static bool is_ascii(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)bytes[i] > 0x7f) {
            return false;
        }
    }
    return true;
}

static void fold_ascii(KeelBuffer *out, const char *bytes, size_t size)
{
    char *folded = keel_buffer_extend(out, size);
    for (size_t i = 0; folded && i < size; i++) {
        folded[i] = keel_lower(bytes[i]);
    }
}

// In two steps of our own, because utf8proc_map would allocate outside the account.
static void normalize(KeelBuffer *out, const char *bytes, size_t size, utf8proc_option_t extra)
{
    const utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE | extra;
    const utf8proc_uint8_t *text = (const utf8proc_uint8_t *)bytes;
    utf8proc_ssize_t count = utf8proc_decompose(text, (utf8proc_ssize_t)size, NULL, 0, options);
    utf8proc_int32_t *codes = keel_allocate(out->memory, ((size_t)count + 1) * sizeof *codes);
    if (!codes) {
        out->failed = true;
        return;
    }
    utf8proc_decompose(text, (utf8proc_ssize_t)size, codes, count, options);
    keel_buffer_append(out, codes, (size_t)utf8proc_reencode(codes, count, options));
    keel_free(codes);
}

void keel_text_compose(KeelBuffer *out, const char *bytes, size_t size)
{
    if (is_ascii(bytes, size) || !keel_text_is_utf8(bytes, size)) {
        keel_buffer_append(out, bytes, size);
    } else {
        normalize(out, bytes, size, 0);
    }
}

void keel_text_fold(KeelBuffer *out, const char *bytes, size_t size)
{
    if (is_ascii(bytes, size) || !keel_text_is_utf8(bytes, size)) {
        fold_ascii(out, bytes, size);
    } else {
        normalize(out, bytes, size, UTF8PROC_CASEFOLD);
    }
}

static bool is_control(utf8proc_int32_t code)
{
    return (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7f && code <= 0x9f);
}

void keel_text_escape(KeelBuffer *out, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t code = 0;
        size_t taken = read_character(bytes + at, size - at, &code);
        if (taken == 0 || is_control(code)) {
            keel_buffer_format(out, "\\x%02X", (unsigned char)bytes[at]);
            at++;
        } else {
            keel_buffer_append(out, bytes + at, taken);
            at += taken;
        }
    }
}

// An embedding program may have chosen a locale with another decimal mark, of any length.
static void use_decimal_point(char *text)
{
    char *mark = text + strspn(text, "-0123456789");
    if (*mark == '\0') {
        memcpy(mark, ".0", sizeof ".0");
    } else if (*mark != 'e') {
        const char *fraction = mark + strcspn(mark, "0123456789");
        *mark = '.';
        memmove(mark + 1, fraction, strlen(fraction) + 1);
    }
}

KeelNumberText keel_number_text(double number)
{
    if (isnan(number)) {
        return (KeelNumberText){"nan"};
    }
    if (isinf(number)) {
        return number > 0 ? (KeelNumberText){"inf"} : (KeelNumberText){"-inf"};
    }
    KeelNumberText result;
    int fewest = fpclassify(number) == FP_SUBNORMAL ? 1 : DBL_DIG; // %g drops trailing zeros
    for (int digits = fewest; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(result.text, sizeof result.text, "%.*g", digits, number);
        if (strtod(result.text, NULL) == number) {
            break;
        }
    }
    use_decimal_point(result.text);
    return result;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Edits between two names, ignoring case. Swapping two neighbours counts as one.
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t rows[3][LONGEST_SUGGESTION + 1] = {0};
    for (size_t j = 0; j <= b_size; j++) {
        rows[0][j] = j;
    }
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replaced = above[j - 1] + (keel_lower(a[i - 1]) != keel_lower(b[j - 1]));
            row[j] = smaller(replaced, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = smaller(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return rows[a_size % 3][b_size];
}

void keel_nearest_offer(KeelNearest *nearest, const char *name)
{
    size_t wanted_size = strlen(nearest->wanted);
    size_t size = strlen(name);
    if (wanted_size > LONGEST_SUGGESTION || size > LONGEST_SUGGESTION) {
        return;
    }
    size_t distance = edit_distance(nearest->wanted, wanted_size, name, size);
    if (distance > (wanted_size + size + 2) / 5) {
        return;
    }
    // Ties go by the alphabet, so that the order of the offers does not show.
    if (!nearest->name || distance < nearest->distance ||
        (distance == nearest->distance && strcmp(name, nearest->name) < 0)) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

const char *keel_nearest_hint(KeelNearest *nearest)
{
    if (!nearest->name) {
        return "";
    }
    (void)snprintf(nearest->hint, sizeof nearest->hint, "; did you mean '%s'?", nearest->name);
    return nearest->hint;
}
