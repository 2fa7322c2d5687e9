#include "core/packages/version.h"

#include "core/base/array.h"
#include "core/base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t"

enum { NUMBER_LIMIT = 4, DIGIT_LIMIT = 9, PRE_RELEASE_LIMIT = 64 };
enum { VERSION_SIZE = NUMBER_LIMIT * (DIGIT_LIMIT + 1) + PRE_RELEASE_LIMIT + 1 };

bool keel_version_is_valid(const char *text)
{
    for (int count = 1;; count++) {
        size_t digits = strspn(text, DIGITS);
        if (digits == 0 || digits > DIGIT_LIMIT || count > NUMBER_LIMIT) {
            return false;
        }
        text += digits;
        if (*text != '.') {
            break;
        }
        text++;
    }
    if (*text != '-') {
        return *text == '\0';
    }
    size_t size = strspn(text + 1, LETTERS DIGITS ".-");
    return size > 0 && size <= PRE_RELEASE_LIMIT && text[1 + size] == '\0';
}

// Compares the digits at both places, of which there may be none, and moves past them.
static int compare_numbers(const char **a, const char **b)
{
    const char *a_start = *a + strspn(*a, "0");
    const char *b_start = *b + strspn(*b, "0");
    size_t a_size = strspn(a_start, DIGITS);
    size_t b_size = strspn(b_start, DIGITS);
    *a = a_start + a_size;
    *b = b_start + b_size;
    if (a_size != b_size) {
        return a_size < b_size ? -1 : 1;
    }
    return memcmp(a_start, b_start, a_size);
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

// The end is lowest, then the signs that part words, then numbers, then letters.
static int compare_pre_releases(const char *a, const char *b)
{
    int order = 0;
    while (order == 0 && (*a || *b)) {
        if (is_digit(*a) && is_digit(*b)) {
            order = compare_numbers(&a, &b);
        } else {
            order = keel_lower(*a) - keel_lower(*b);
            a++;
            b++;
        }
    }
    return order;
}

int keel_version_compare(const char *a, const char *b)
{
    for (int i = 0; i < NUMBER_LIMIT; i++) {
        int order = compare_numbers(&a, &b);
        if (order != 0) {
            return order;
        }
        a += *a == '.';
        b += *b == '.';
    }
    return *a && *b ? compare_pre_releases(a, b) : (*a == '\0') - (*b == '\0');
}

typedef struct Comparison {
    const char *sign;
    bool has_lower;
    bool has_equal;
    bool has_higher;
} Comparison;

static const Comparison COMPARISONS[] = {
    {"<=", true, true, false}, {">=", false, true, true}, {"==", false, true, false},
    {"!=", true, false, true}, {"<", true, false, false}, {">", false, false, true},
    {"=", false, true, false},
};

typedef struct Bound {
    const Comparison *comparison;
    char version[VERSION_SIZE];
} Bound;

// Reads the bound at the start of a text. Gives what follows it, or NULL if there is no bound.
static const char *read_bound(const char *text, Bound *bound)
{
    *bound = (Bound){0};
    text += strspn(text, BLANKS);
    for (size_t i = 0; i < KEEL_COUNT(COMPARISONS) && !bound->comparison; i++) {
        if (keel_text_starts_with(text, COMPARISONS[i].sign)) {
            bound->comparison = &COMPARISONS[i];
        }
    }
    if (!bound->comparison) {
        return NULL;
    }
    text += strlen(bound->comparison->sign);
    text += strspn(text, BLANKS);
    size_t size = strcspn(text, BLANKS ",<>=!");
    if (size >= sizeof bound->version) {
        return NULL;
    }
    memcpy(bound->version, text, size);
    text += size;
    return keel_version_is_valid(bound->version) ? text + strspn(text, BLANKS ",") : NULL;
}

KeelStatus keel_range_check(const char *range, KeelError *error)
{
    Bound bound;
    for (const char *rest = range; *rest;) {
        rest = read_bound(rest, &bound);
        if (!rest) {
            return keel_fail(error, KEEL_INVALID,
                             "'%.100s' is not a range of versions; put one of < <= = != >= > "
                             "before each version, as in >= 1.0 < 2.0",
                             range);
        }
    }
    return KEEL_OK;
}

static bool is_within(const Bound *bound, const char *version)
{
    int order = keel_version_compare(version, bound->version);
    if (order == 0) {
        return bound->comparison->has_equal;
    }
    return order < 0 ? bound->comparison->has_lower : bound->comparison->has_higher;
}

bool keel_range_has(const char *range, const char *version)
{
    Bound bound;
    while (*range) {
        range = read_bound(range, &bound);
        if (!range || !is_within(&bound, version)) {
            return false;
        }
    }
    return true;
}
