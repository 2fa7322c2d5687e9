// Lua's patterns, with the same results and faults, in a search that its caller can cut short.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { KEEL_PATTERN_CAPTURES = 32 };

// A fault in a pattern shows only when a search reaches it.
typedef enum KeelMatch {
    KEEL_MATCH_FOUND,
    KEEL_MATCH_NONE,
    KEEL_MATCH_STOPPED,
    KEEL_MATCH_TOO_COMPLEX,
    KEEL_MATCH_TOO_MANY_CAPTURES,
    KEEL_MATCH_LONE_ESCAPE,
    KEEL_MATCH_OPEN_SET,
    KEEL_MATCH_BAD_BALANCE,
    KEEL_MATCH_BAD_FRONTIER,
    KEEL_MATCH_BAD_CLOSE,
    KEEL_MATCH_BAD_REFERENCE,
} KeelMatch;

typedef struct KeelCapture {
    const char *start;
    const char *end; // NULL if it was never closed
    bool is_position;
} KeelCapture;

// It borrows both texts, which need no NUL, and owns nothing.
typedef struct KeelMatcher {
    const char *subject;
    const char *subject_end;
    const char *pattern; // without its anchor
    const char *pattern_end;
    bool (*should_stop)(void *context); // asked after every few thousand bytes of work
    void *context;
    ptrdiff_t credit; // the work left until then; start it at 0

    // What the last search found.
    KeelCapture whole;
    int capture_count;
    int bad_reference; // the digit, for KEEL_MATCH_BAD_REFERENCE
    KeelCapture captures[KEEL_PATTERN_CAPTURES];
} KeelMatcher;

// Finds the first match that starts at `from` or, unless anchored, later. One that ends at
// `refused_end` does not count, so that a loop passes the empty match behind its last.
KeelMatch keel_pattern_search(KeelMatcher *matcher, const char *from, bool is_anchored,
                              const char *refused_end);

// The same, with no byte of the pattern special.
KeelMatch keel_pattern_search_plain(KeelMatcher *matcher, const char *from);
