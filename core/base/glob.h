// The one glob syntax, for file paths and for names.
//
//   *       any characters but `/`         [a-z]   one character of a set; [!a-z]: not of it
//   ?       one character but `/`          {a,b}   either, nested to any depth
//   **      any characters; `a/**/b` also matches `a/b`
//
// A special character in a set is plain: `[*]`. Letter case counts. Matching takes at most the
// length of the glob times the length of the text.
#pragma once

#include "core/base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { KEEL_GLOB_LIMIT = 1024 }; // bytes

typedef struct KeelGlobStep {
    uint16_t kind;
    uint16_t other; // another step, or a set's number of ranges
    int32_t low;    // a character, or a range's first
    int32_t high;
} KeelGlobStep;

// A parsed glob. It owns and borrows nothing, so a Lua error may cross it.
typedef struct KeelGlob {
    KeelGlobStep steps[2 * KEEL_GLOB_LIMIT + 1];
    uint16_t count;
} KeelGlob;

// Whether the text has any of `* ? [ {`, and so is more than a plain name.
bool keel_is_glob(const char *text);

// KEEL_INVALID for a `[` or `{` that is never closed, and for a range that runs backwards.
KeelStatus keel_glob_parse(const char *text, KeelGlob *glob, KeelError *error);

bool keel_glob_matches(const KeelGlob *glob, const char *text);

// False if nothing that begins with `start` can match, so that a search may skip a folder.
bool keel_glob_may_start_with(const KeelGlob *glob, const char *start);
