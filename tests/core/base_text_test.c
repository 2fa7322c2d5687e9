#include "tests/core/support/test.h"

#include "core/base/array.h"
#include "core/base/tags.h"
#include "core/base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef void (*Rewrite)(KeelBuffer *out, const char *bytes, size_t size);

static void assert_rewrites(KeelMemory *memory, Rewrite rewrite, const char *text,
                            const char *expected)
{
    KeelBuffer out = {.memory = memory};
    rewrite(&out, text, strlen(text));
    assert_string_equal(keel_buffer_text(&out), expected);
    keel_buffer_free(&out);
}

static void comparisons_know_ascii_case_only(void **state)
{
    (void)state;
    assert_true(keel_text_equal_ignoring_case("Team.RED", "team.red"));
    assert_true(keel_text_equal_ignoring_case("", ""));
    assert_false(keel_text_equal_ignoring_case("team", "teams"));
    assert_false(keel_text_equal_ignoring_case("teams", "team"));
    assert_false(keel_text_equal_ignoring_case("[", "{"));
    assert_false(keel_text_equal_ignoring_case("É", "é"));
    assert_true(keel_text_starts_with("init.lua", "init"));
    assert_false(keel_text_starts_with("in", "init"));
    assert_true(keel_text_ends_with("init.lua", ".lua"));
    assert_false(keel_text_ends_with("lua", ".lua"));
}

static void only_well_formed_utf8_passes(void **state)
{
    (void)state;
    static const char *const broken[] = {
        "\x80", "a\xc3", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff",
    };
    assert_true(keel_text_is_utf8("é\0€😀", sizeof "é\0€😀" - 1));
    assert_true(keel_text_is_utf8(NULL, 0));
    assert_false(keel_text_is_utf8("€", 2));
    for (size_t i = 0; i < KEEL_COUNT(broken); i++) {
        assert_false(keel_text_is_utf8(broken[i], strlen(broken[i])));
    }
}

static void folding_makes_spellings_equal(void **state)
{
    assert_rewrites(*state, keel_text_fold, "Img/LOGO.png", "img/logo.png");
    assert_rewrites(*state, keel_text_fold, "CAFE\xcc\x81", "café");
    assert_rewrites(*state, keel_text_fold, "CAFÉ Straße ЛЕС 😀", "café strasse лес 😀");
    assert_rewrites(*state, keel_text_fold, "A\xff", "a\xff");
    for (long allowed = 0; allowed < 2; allowed++) {
        KeelBuffer out = {.memory = *state};
        test_memory_fail_after(allowed);
        keel_text_fold(&out, "É", strlen("É"));
        assert_true(out.failed);
        keel_buffer_free(&out);
    }
}

static void escaping_leaves_no_control_character(void **state)
{
    assert_rewrites(*state, keel_text_escape, "a\tb\né😀", "a\tb\né😀");
    assert_rewrites(*state, keel_text_escape, "\x1b[2J\r\x7f", "\\x1B[2J\\x0D\\x7F");
    assert_rewrites(*state, keel_text_escape, "\xc2\x9b|\xe2\x82", "\\xC2\\x9B|\\xE2\\x82");
}

static void numbers_are_short(void **state)
{
    (void)state;
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {0, "0.0"},
        {-0.0, "-0.0"},
        {100, "100.0"},
        {0.1, "0.1"},
        {0.1 + 0.2, "0.30000000000000004"},
        {1.0 / 3, "0.3333333333333333"},
        {-1.5e-7, "-1.5e-07"},
        {1e100, "1e+100"},
        {-DBL_MAX, "-1.7976931348623157e+308"},
        {DBL_TRUE_MIN, "5e-324"},
        {-INFINITY, "-inf"},
        {NAN, "nan"},
    };
    for (size_t i = 0; i < KEEL_COUNT(cases); i++) {
        assert_string_equal(keel_number_text(cases[i].number).text, cases[i].text);
    }
}

static void numbers_read_back_as_the_same_float(void **state)
{
    (void)state;
    TestRandom random = {1};
    for (int i = 0; i < 20000; i++) {
        int exponent = (int)(i % 2 ? test_random_between(&random, -1074, 1023) : i % 70);
        double number = ldexp(test_random_fraction(&random) - 0.5, exponent);
        KeelNumberText text = keel_number_text(number);
        assert_true(strtod(text.text, NULL) == number);
        assert_non_null(strpbrk(text.text, ".e"));
    }
}

static void assert_hint(const char *wanted, const char *hint)
{
    static const char *const names[] = {"radius", "size", "slack", "on_enter", "max", "map"};
    for (size_t first = 0; first < KEEL_COUNT(names); first++) {
        KeelNearest nearest = {.wanted = wanted};
        for (size_t i = 0; i < KEEL_COUNT(names); i++) {
            keel_nearest_offer(&nearest, names[(first + i) % KEEL_COUNT(names)]);
        }
        assert_string_equal(keel_nearest_hint(&nearest), hint);
    }
}

static void a_mistyped_name_gets_the_nearest(void **state)
{
    (void)state;
    char long_name[300] = {0};
    memset(long_name, 's', sizeof long_name - 1);
    assert_hint("raduis", "; did you mean 'radius'?");
    assert_hint("SIZE", "; did you mean 'size'?");
    assert_hint("onEnter", "; did you mean 'on_enter'?");
    assert_hint("mat", "; did you mean 'map'?");
    assert_hint("colour", "");
    assert_hint("", "");
    assert_hint(long_name, "");
}

static void tags_are_dotted_names(void **state)
{
    (void)state;
    static const char *const bad[] = {"", ".", ".A", "A.", "A..B", "A B", "A\tB", "A\x7f"};
    char longest[KEEL_TAG_LIMIT + 1];
    memset(longest, 'a', sizeof longest);
    KeelError error;
    assert_int_equal(keel_tag_check("Équipe.Red_2", strlen("Équipe.Red_2"), &error), KEEL_OK);
    assert_int_equal(keel_tag_check(longest, KEEL_TAG_LIMIT, &error), KEEL_OK);
    assert_int_equal(keel_tag_check(longest, sizeof longest, &error), KEEL_TOO_LARGE);
    assert_int_equal(keel_tag_check("A\0B", 3, NULL), KEEL_INVALID);
    for (size_t i = 0; i < KEEL_COUNT(bad); i++) {
        assert_int_equal(keel_tag_check(bad[i], strlen(bad[i]), &error), KEEL_INVALID);
        assert_non_null(strstr(error.message, "is not a tag"));
    }
}

static void a_tag_matches_itself_and_its_parents(void **state)
{
    (void)state;
    assert_true(keel_tag_matches("A.B", "a.b"));
    assert_true(keel_tag_matches("A.B.C", "A.B"));
    assert_false(keel_tag_matches("A.BC", "A.B"));
    assert_false(keel_tag_matches("A", "A.B"));
}

static void an_error_may_quote_itself_and_is_cut_to_fit(void **state)
{
    (void)state;
    KeelError error;
    assert_int_equal(keel_fail(&error, KEEL_DAMAGED, "line %d", 3), KEEL_DAMAGED);
    keel_error_set(&error, "mod.ini: %s", error.message);
    assert_string_equal(error.message, "mod.ini: line 3");
    keel_error_set(&error, "%5000s", "");
    assert_int_equal(strlen(error.message), KEEL_MESSAGE_SIZE - 1);
    for (KeelStatus status = KEEL_OK; status <= KEEL_IO_ERROR; status++) {
        assert_non_null(keel_status_text(status));
    }
}

static void a_copy_ends_between_characters(void **state)
{
    (void)state;
    char out[4];
    keel_text_copy_fitting(out, sizeof out, "ab\xC3\xA9", 4);
    assert_string_equal(out, "ab");
    keel_text_copy_fitting(out, sizeof out, "a\xC3\xA9z", 4);
    assert_string_equal(out, "a\xC3\xA9");
    keel_text_copy_fitting(out, sizeof out, "a\xFFz", 3);
    assert_string_equal(out, "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comparisons_know_ascii_case_only),
        cmocka_unit_test(only_well_formed_utf8_passes),
        MEMORY_TEST(folding_makes_spellings_equal),
        MEMORY_TEST(escaping_leaves_no_control_character),
        cmocka_unit_test(numbers_are_short),
        cmocka_unit_test(numbers_read_back_as_the_same_float),
        cmocka_unit_test(a_mistyped_name_gets_the_nearest),
        cmocka_unit_test(tags_are_dotted_names),
        cmocka_unit_test(a_tag_matches_itself_and_its_parents),
        cmocka_unit_test(an_error_may_quote_itself_and_is_cut_to_fit),
        cmocka_unit_test(a_copy_ends_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
