// Small rules about text that every part shares. None of them depends on the locale.
#pragma once

#include "core/base/buffer.h"

#include <stdbool.h>

// Letter case, for ASCII only.
char keel_lower(char letter);
bool keel_text_equal_ignoring_case(const char *a, const char *b);

bool keel_text_starts_with(const char *text, const char *start);
bool keel_text_ends_with(const char *text, const char *end);

bool keel_text_is_utf8(const char *bytes, size_t size);

// Whether a byte of UTF-8 continues a character, so that text must not be cut before it.
static inline bool keel_is_inside_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

// Copies as much as fits in `capacity` with a NUL and is UTF-8. The two may overlap.
void keel_text_copy_fitting(char *out, size_t capacity, const char *bytes, size_t size);

// Appends the composed form (NFC), in which "e" and an accent are one character. Bytes that are
// not UTF-8 are appended as they are.
void keel_text_compose(KeelBuffer *out, const char *bytes, size_t size);

// Appends the form in which two spellings of one name are equal: composed, and case-folded in
// every script. Bytes that are not UTF-8 are folded as ASCII.
void keel_text_fold(KeelBuffer *out, const char *bytes, size_t size);

// Appends text that is safe to show in a terminal or a log: control characters other than tab
// and newline, and bytes that are not UTF-8, become `\xNN`.
void keel_text_escape(KeelBuffer *out, const char *bytes, size_t size);

// The shortest decimal that reads back as the same double. A whole number keeps its ".0".
typedef struct KeelNumberText {
    char text[40];
} KeelNumberText;

KeelNumberText keel_number_text(double number);

// Finds the known name nearest to a mistyped one. Start with `(KeelNearest){.wanted = typed}`
// and offer each name. It borrows them all and owns nothing.
typedef struct KeelNearest {
    const char *wanted;
    const char *name; // NULL while nothing is near enough to suggest
    size_t distance;
    char hint[160];
} KeelNearest;

void keel_nearest_offer(KeelNearest *nearest, const char *name);

// "; did you mean 'name'?", to end a message with, or "" if nothing was near.
const char *keel_nearest_hint(KeelNearest *nearest);
