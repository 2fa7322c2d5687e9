// The input is a pattern, a newline and a subject. A search must stay inside both, stop when it is
// asked to, and find the same again when it is anchored where it found something.
#include "core/pattern/pattern.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { POLL_LIMIT = 4 };

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    static const char *const seeds[] = {
        "%s*(.-)%s*$\n  trim me  ",
        "()%f[%w]([^]%d-]+)=%b{}.?%2\nkey={a{b}} key",
        "a*a*a*a*a*a*a*a*[b-z]\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    };
    if (index < 3) {
        keel_buffer_append_text(out, seeds[index]);
    }
    return index < 3;
}

static bool count_poll(void *context)
{
    int *polls = context;
    FUZZ_CHECK(*polls < POLL_LIMIT);
    return ++*polls == POLL_LIMIT;
}

static void check_match(KeelMatcher *matcher, int *polls)
{
    KeelCapture whole = matcher->whole;
    FUZZ_CHECK(matcher->subject <= whole.start && whole.start <= whole.end);
    FUZZ_CHECK(whole.end <= matcher->subject_end);
    for (int i = 0; i < matcher->capture_count; i++) {
        KeelCapture part = matcher->captures[i];
        FUZZ_CHECK(whole.start <= part.start && part.start <= whole.end);
        FUZZ_CHECK(!part.end || (part.start <= part.end && part.end <= whole.end));
    }
    *polls = 0;
    matcher->credit = 0;
    FUZZ_CHECK(keel_pattern_search(matcher, whole.start, true, NULL) == KEEL_MATCH_FOUND);
    FUZZ_CHECK(matcher->whole.end == whole.end);
}

static void search(const char *pattern, size_t pattern_size, const char *subject, size_t size)
{
    int polls = 0;
    KeelMatcher matcher = {.subject = subject,
                           .subject_end = subject + size,
                           .pattern = pattern,
                           .pattern_end = pattern + pattern_size,
                           .should_stop = count_poll,
                           .context = &polls};
    KeelMatch result = keel_pattern_search(&matcher, subject, false, NULL);
    FUZZ_CHECK((result == KEEL_MATCH_STOPPED) == (polls == POLL_LIMIT));
    if (result == KEEL_MATCH_FOUND) {
        check_match(&matcher, &polls);
    }
    polls = 0;
    if (keel_pattern_search_plain(&matcher, subject) == KEEL_MATCH_FOUND) {
        FUZZ_CHECK(memcmp(matcher.whole.start, pattern, pattern_size) == 0);
    }
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    const char *newline = size > 0 ? memchr(bytes, '\n', size) : NULL;
    size_t pattern_size = newline ? (size_t)(newline - bytes) : 0;
    // In a block of its own, where a read past the end shows.
    char *pattern = pattern_size > 0 ? keel_allocate(memory, pattern_size) : NULL;
    if (pattern) {
        memcpy(pattern, bytes, pattern_size);
        search(pattern, pattern_size, newline + 1, size - pattern_size - 1);
    }
    keel_free(pattern);
}
