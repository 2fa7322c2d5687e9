#include "core/base/array.h"
#include "core/base/glob.h"
#include "tests/core/support/test.h"

#include <stdio.h>

static bool matches(const char *pattern, const char *text)
{
    KeelGlob glob;
    assert_int_equal(keel_glob_parse(pattern, &glob, NULL), KEEL_OK);
    return keel_glob_matches(&glob, text);
}

static void each_part_of_the_syntax_matches_what_it_should(void **state)
{
    (void)state;
    static const struct {
        const char *glob;
        const char *match;
        const char *miss;
    } cases[] = {
        {"", "", "a"},
        {"a.png", "a.png", "A.png"},
        {"*.png", ".png", "img/a.png"},
        {"a?c", "aéc", "a/c"},
        {"?", "\xff", "\xff\xff"},
        {"[a-c]", "b", "d"},
        {"[α-γ]", "β", "δ"},
        {"[!a]", "b", "/"},
        {"[^a]", "b", "a"},
        {"[]-]", "]", "a"},
        {"[a-]", "-", "b"},
        {"[*][[][{]", "*[{", "a[{"},
        {"{a,b{c,d}}.x", "bd.x", "b.x"},
        {"a{,b}", "a", "ac"},
        {"{[,}],b}", "}", "a"},
        {"a,b}]", "a,b}]", "a"},
        {"**", "a/b/c", NULL},
        {"**/*.png", "a.png", "a.jpg"},
        {"a/**/b", "a/b", "a/xb"},
        {"a/**/b", "a/x/y/b", "ab"},
        {"a**/b", "ax/y/b", "ab"},
        {"tests/**_test.lua", "tests/a/b_test.lua", "b_test.lua"},
    };
    for (size_t i = 0; i < KEEL_COUNT(cases); i++) {
        if (!matches(cases[i].glob, cases[i].match) ||
            (cases[i].miss && matches(cases[i].glob, cases[i].miss))) {
            fail_msg("%s", cases[i].glob);
        }
    }
    assert_true(keel_is_glob("a{b"));
    assert_false(keel_is_glob("img/a,b}.png"));
}

static void a_malformed_glob_is_refused(void **state)
{
    (void)state;
    const char *globs[] = {"[", "[a", "[!", "[]", "[a-", "{", "{a,b", "{a,{b}", "{[}", "[z-a]"};
    for (size_t i = 0; i < KEEL_COUNT(globs); i++) {
        KeelGlob glob;
        KeelError error;
        assert_int_equal(keel_glob_parse(globs[i], &glob, &error), KEEL_INVALID);
        assert_non_null(strstr(error.message, globs[i]));
    }
}

static char *repeat(char *out, const char *piece, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        out = stpcpy(out, piece);
    }
    return out;
}

// A matcher that backtracks, or expands the braces, would not come back from these.
static void the_longest_and_worst_globs_end(void **state)
{
    (void)state;
    char text[KEEL_GLOB_LIMIT + 1];
    char pattern[KEEL_GLOB_LIMIT + 2];
    repeat(text, "a", KEEL_GLOB_LIMIT);
    const char *pieces[] = {"*a", "**a", "{a,a}", "{*,}", "{,}"};
    for (size_t i = 0; i < KEEL_COUNT(pieces); i++) {
        repeat(repeat(pattern, pieces[i], (KEEL_GLOB_LIMIT - 1) / strlen(pieces[i])), "b", 1);
        assert_false(matches(pattern, text));
    }
    repeat(repeat(repeat(pattern, "{", 1), ",", KEEL_GLOB_LIMIT - 2), "}", 1);
    assert_true(matches(pattern, ""));
    repeat(repeat(pattern, "{", KEEL_GLOB_LIMIT / 2), "}", KEEL_GLOB_LIMIT / 2);
    assert_true(matches(pattern, ""));

    KeelGlob glob;
    repeat(pattern, "a", KEEL_GLOB_LIMIT + 1);
    assert_int_equal(keel_glob_parse(pattern, &glob, NULL), KEEL_TOO_LARGE);
}

// The model works on tokens: 'D' is `**`, 'F' is `**/`, 'S' is `[a-b]` and 'N' is `[!a]`.
static bool model(const char *tokens, const char *start, const char *text);

static bool model_choices(const char *tokens, const char *start, const char *text)
{
    const char *separators[64] = {tokens};
    size_t count = 1;
    for (int depth = 1; depth > 0;) {
        tokens++;
        depth += (*tokens == '{') - (*tokens == '}');
        if (depth == 0 || (depth == 1 && *tokens == ',')) {
            separators[count++] = tokens;
        }
    }
    for (size_t i = 1; i < count; i++) {
        char expanded[512];
        int size = (int)(separators[i] - separators[i - 1]) - 1;
        (void)snprintf(expanded, sizeof expanded, "%.*s%s", size, separators[i - 1] + 1,
                       tokens + 1);
        if (model(expanded, start, text)) {
            return true;
        }
    }
    return false;
}

static bool model(const char *tokens, const char *start, const char *text)
{
    bool in_name = *text != '\0' && *text != '/';
    switch (*tokens) {
    case '\0':
        return *text == '\0';
    case '{':
        return model_choices(tokens, start, text);
    case '*':
        return model(tokens + 1, start, text) || (in_name && model(tokens, start, text + 1));
    case 'D':
        return model(tokens + 1, start, text) || (*text && model(tokens, start, text + 1));
    case 'F':
        return ((text == start || text[-1] == '/') && model(tokens + 1, start, text)) ||
               (*text && model(tokens, start, text + 1));
    case '?':
        return in_name && model(tokens + 1, start, text + 1);
    case 'S':
        return (*text == 'a' || *text == 'b') && model(tokens + 1, start, text + 1);
    case 'N':
        return in_name && *text != 'a' && model(tokens + 1, start, text + 1);
    default:
        return *text == *tokens && model(tokens + 1, start, text + 1);
    }
}

typedef struct Sample {
    char tokens[512];
    char glob[KEEL_GLOB_LIMIT];
} Sample;

static void add(Sample *sample, const char *token, const char *spelling)
{
    stpcpy(strchr(sample->tokens, '\0'), token);
    stpcpy(strchr(sample->glob, '\0'), spelling);
}

static void add_sequence(Sample *sample, TestRandom *random, int depth)
{
    static const char *const parts[][2] = {
        {"a", "a"},   {"b", "b"}, {"/", "/"},     {"*", "*"},    {"D", "**"},
        {"F", "**/"}, {"?", "?"}, {"S", "[a-b]"}, {"N", "[!a]"},
    };
    for (int64_t left = test_random_between(random, 0, 4 - depth); left > 0; left--) {
        size_t pick = test_random(random) % (KEEL_COUNT(parts) + (depth < 2 ? 2 : 0));
        if (pick < KEEL_COUNT(parts)) {
            // Side by side, these would spell another token.
            bool would_merge = sample->glob[0] && strchr(sample->glob, '\0')[-1] == '*' &&
                               strchr("*/", parts[pick][1][0]);
            add(sample, "", would_merge ? "{}" : "");
            add(sample, parts[pick][0], parts[pick][1]);
            continue;
        }
        add(sample, "{", "{");
        for (int64_t choices = test_random_between(random, 1, 3); choices > 0; choices--) {
            add_sequence(sample, random, depth + 1);
            add(sample, choices > 1 ? "," : "}", choices > 1 ? "," : "}");
        }
    }
}

static void random_globs_agree_with_a_naive_matcher(void **state)
{
    (void)state;
    TestRandom random = {20};
    int match_count = 0;
    for (int round = 0; round < 50000; round++) {
        Sample sample = {"", ""};
        add_sequence(&sample, &random, 0);
        char text[8] = "";
        size_t size = test_random(&random) % sizeof text;
        for (size_t i = 0; i < size; i++) {
            text[i] = "abc/"[test_random(&random) % 4];
        }
        KeelGlob glob;
        assert_int_equal(keel_glob_parse(sample.glob, &glob, NULL), KEEL_OK);
        bool expected = model(sample.tokens, text, text);
        if (keel_glob_matches(&glob, text) != expected) {
            fail_msg("'%s' on '%s' should give %d", sample.glob, text, expected);
        }
        text[size / 2] = '\0';
        assert_true(!expected || keel_glob_may_start_with(&glob, text));
        match_count += expected;
    }
    assert_in_range(match_count, 5000, 45000);
}

static void a_search_can_skip_folders(void **state)
{
    (void)state;
    KeelGlob glob;
    assert_int_equal(keel_glob_parse("{img,sfx}/*.png", &glob, NULL), KEEL_OK);
    assert_true(keel_glob_may_start_with(&glob, "sfx/"));
    assert_false(keel_glob_may_start_with(&glob, "lib/"));
    assert_false(keel_glob_may_start_with(&glob, "img/old/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_of_the_syntax_matches_what_it_should),
        cmocka_unit_test(a_malformed_glob_is_refused),
        cmocka_unit_test(the_longest_and_worst_globs_end),
        cmocka_unit_test(random_globs_agree_with_a_naive_matcher),
        cmocka_unit_test(a_search_can_skip_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
