#include "core/base/ini_edit.h"
#include "tests/core/support/test.h"

static KeelIni parse(KeelMemory *memory, const char *text)
{
    KeelIni ini;
    assert_int_equal(keel_ini_parse(memory, text, strlen(text), &ini, NULL), KEEL_OK);
    return ini;
}

static void assert_written(const KeelIni *ini, const char *bytes, size_t size)
{
    KeelBuffer out = {.memory = ini->memory};
    keel_ini_write(ini, &out);
    assert_false(out.failed);
    assert_string_equal(keel_buffer_text(&out), bytes);
    assert_int_equal(out.size, size);
    assert_memory_equal(keel_buffer_text(&out), bytes, size);
    keel_buffer_free(&out);
}

static void assert_text(const KeelIni *ini, const char *text)
{
    assert_written(ini, text, strlen(text));
}

static const KeelIniLine *find(const KeelIni *ini, const char *section, const char *key)
{
    for (size_t number = ini->lines.count; number > 0; number--) {
        const KeelIniLine *line = &ini->lines.items[number - 1];
        if (line->kind == KEEL_INI_ENTRY && strcmp(line->section, section) == 0 &&
            strcmp(line->key, key) == 0) {
            return line;
        }
    }
    return NULL;
}

static KeelStatus set(KeelIni *ini, const char *section, const char *key, const char *value,
                      size_t size)
{
    return keel_ini_edit(ini, &(KeelIniEdit){section, key, value, size}, 1);
}

static void values_read_as_meant(void **state)
{
    static const char *const CASES[][2] = {
        {"key=1", "1"},
        {"\t KEY \t=  two words \t", "two words"},
        {"key: http://a/b?c=d#e", "http://a/b?c=d#e"},
        {"\"key\" = 1", "1"},
        {"\xef\xbb\xbfkey\xc2\xa0=\xc2\xa0voil\xc3\xa0\xc2\xa0", "voil\xc3\xa0"},
        {"key = caf\xe9 \x80", "caf\xc3\xa9 \xe2\x82\xac"},
        {"key =", ""},
        {"key = ; nothing", ""},
        {"key = 5 ; five", "5"},
        {"key = 5 # five", "5"},
        {"key = 5 #five", "5"},
        {"key = 5 // five", "5"},
        {"key = a;b", "a;b"},
        {"key = #ff8800", "#ff8800"},
        {"key = Track #1", "Track #1"},
        {"key = \" a ; b \" ; c", " a ; b "},
        {"key = 'a \"b\" \\n'", "a \"b\" \\n"},
        {"key = \u201ccurly\u201d", "curly"},
        {"key = \"a\\tb\\\\c\\\"\\x41\"", "a\tb\\c\"A"},
        {"key = \"C:\\new\\table\"", "C:\\new\\table"},
        {"key = \"saves\\Anna\\\"", "saves\\Anna\\"},
        {"key = C:\\new", "C:\\new"},
        {"key = \"a\" and \"b\"", "\"a\" and \"b\""},
        {"key = 'Tis so", "'Tis so"},
        {"key = [\"a \\\" ; b\"] ; c", "[\"a \\\" ; b\"]"},
    };
    for (size_t i = 0; i < KEEL_COUNT(CASES); i++) {
        KeelIni ini = parse(*state, CASES[i][0]);
        assert_non_null(find(&ini, "", "key"));
        assert_string_equal(find(&ini, "", "key")->value, CASES[i][1]);
        assert_text(&ini, CASES[i][0]);
        keel_ini_free(&ini);
    }
}

static void lines_keep_their_numbers_and_sections(void **state)
{
    KeelIni ini =
        parse(*state, "# a\r\n [ Base : \u00c9T\u00c9  Two ] ; b\rx=1\n\nwhat\n[open\ny=2");
    static const KeelIniKind KINDS[] = {KEEL_INI_BLANK, KEEL_INI_SECTION,    KEEL_INI_ENTRY,
                                        KEEL_INI_BLANK, KEEL_INI_UNREADABLE, KEEL_INI_SECTION,
                                        KEEL_INI_ENTRY};
    assert_int_equal(ini.lines.count, KEEL_COUNT(KINDS));
    for (size_t i = 0; i < KEEL_COUNT(KINDS); i++) {
        assert_int_equal(ini.lines.items[i].kind, KINDS[i]);
    }
    assert_non_null(find(&ini, "base:\u00e9t\u00e9 two", "x"));
    assert_non_null(find(&ini, "open", "y"));
    keel_ini_free(&ini);
}

static void edits_leave_the_rest_alone(void **state)
{
    KeelIni ini = parse(*state, "; top\r\n[A]\r\n  X=1 ; one\r\n  y = 2 # two\r\n\r\n"
                                "; about b\r\n[b]\r\nz = 'same'\r\nw = 1\r\nw = 2");
    const KeelIniEdit edits[] = {
        {"a", "x", "5", 1},  {"a", "new", "", 0}, {"b", "z", "same", 4},  {"C", "k", " v", 2},
        {"a", "Y", NULL, 0}, {"b", "w", NULL, 0}, {"d", "gone", NULL, 0},
    };
    assert_int_equal(keel_ini_edit(&ini, edits, KEEL_COUNT(edits)), KEEL_OK);
    assert_text(&ini, "; top\r\n[A]\r\n  X=5 ; one\r\n  # two\r\n  new = \"\"\r\n\r\n"
                      "; about b\r\n[b]\r\nz = 'same'\r\n\r\n[C]\r\nk = \" v\"\r\n");
    keel_ini_free(&ini);
}

static void entries_above_all_sections_find_their_place(void **state)
{
    static const char *const CASES[][2] = {
        {"", "k = v\n"},
        {"; about\r\n; this", "; about\r\n; this\r\nk = v\r\n"},
        {"; about a\n[a]\n", "k = v\n; about a\n[a]\n"},
        {"  x = 1\n\n[a]\nk = 2", "  x = 1\n  k = v\n\n[a]\nk = 2"},
    };
    for (size_t i = 0; i < KEEL_COUNT(CASES); i++) {
        KeelIni ini = parse(*state, CASES[i][0]);
        assert_int_equal(set(&ini, "", "k", "v", 1), KEEL_OK);
        assert_text(&ini, CASES[i][1]);
        keel_ini_free(&ini);
    }
}

enum { NAME_COUNT = 4 };

static const char *const SECTIONS[][NAME_COUNT] = {{"", "a", "b", "c"}, {"", "A", "B", "C"}};
static const char *const KEYS[][NAME_COUNT] = {{"w", "x", "y", "z"}, {"W", "X", "Y", "Z"}};
static const char *const VALUES[] = {NULL, "1", "two words", " ; "};

// Sections and keys repeat. Returns the number of comments.
static size_t write_random_file(TestRandom *random, KeelBuffer *out,
                                const char *model[][NAME_COUNT])
{
    size_t section = 0;
    size_t comments = 0;
    for (int64_t lines = test_random_between(random, 0, 12); lines > 0; lines--) {
        size_t name = test_random(random) % NAME_COUNT;
        size_t spelling = test_random(random) % 2;
        if (name > 0 && test_random(random) % 3 == 0) {
            section = name;
            keel_buffer_format(out, "[%s]", SECTIONS[spelling][name]);
        } else {
            model[section][name] = VALUES[1 + test_random(random) % 2];
            keel_buffer_format(out, "%s = %s", KEYS[spelling][name], model[section][name]);
        }
        bool has_comment = test_random(random) % 2;
        comments += has_comment;
        keel_buffer_format(out, "%s%s", has_comment ? " ; note" : "", lines > 1 ? "\n" : "");
    }
    return comments;
}

static void assert_holds(const KeelIni *ini, const char *model[][NAME_COUNT], size_t comments)
{
    for (size_t section = 0; section < NAME_COUNT; section++) {
        const char *values[NAME_COUNT] = {0};
        const KeelIniLine *line = keel_ini_section(ini, SECTIONS[0][section]);
        for (; line; line = line->next_in_section) {
            if (line->kind == KEEL_INI_ENTRY) {
                values[line->key[0] - 'w'] = line->value;
            }
        }
        for (size_t key = 0; key < NAME_COUNT; key++) {
            assert_string_equal(values[key] ? values[key] : "none",
                                model[section][key] ? model[section][key] : "none");
        }
    }
    for (size_t i = 0; i < ini->lines.count; i++) {
        comments -= strstr(ini->lines.items[i].text, "; note") != NULL;
    }
    assert_int_equal(comments, 0);
}

static void edits_agree_with_a_table(void **state)
{
    TestRandom random = {3};
    for (int round = 0; round < 3000; round++) {
        const char *model[NAME_COUNT][NAME_COUNT] = {0};
        KeelBuffer file = {.memory = *state};
        size_t comments = write_random_file(&random, &file, model);
        KeelIni ini = parse(*state, keel_buffer_text(&file));
        assert_holds(&ini, model, comments);
        KeelIniEdit edits[10];
        size_t count = test_random(&random) % (KEEL_COUNT(edits) + 1);
        for (size_t i = 0; i < count; i++) {
            size_t section = test_random(&random) % NAME_COUNT;
            size_t key = test_random(&random) % NAME_COUNT;
            const char *value = VALUES[test_random(&random) % KEEL_COUNT(VALUES)];
            model[section][key] = value;
            edits[i] = (KeelIniEdit){SECTIONS[i % 2][section], KEYS[i % 2][key], value,
                                     value ? strlen(value) : 0};
        }
        assert_int_equal(keel_ini_edit(&ini, edits, count), KEEL_OK);
        assert_holds(&ini, model, comments);
        keel_ini_free(&ini);
        keel_buffer_free(&file);
    }
}

static void utf16_stays_utf16(void **state)
{
    static const struct {
        const char *before;
        const char *after;
        size_t size;
    } CASES[] = {
        {"\xff\xfek\0=\0\x3d\xd8\0\xde", "\xff\xfek\0=\0\x3d\xd8\x01\xde", 10},
        {"\xfe\xff\0k\0=\xd8\x3d\xde\0", "\xfe\xff\0k\0=\xd8\x3d\xde\x01", 10},
        {"k\0=\0\x3d\xd8\0\xde", "k\0=\0\x3d\xd8\x01\xde", 8},
    };
    for (size_t i = 0; i < KEEL_COUNT(CASES); i++) {
        KeelIni ini;
        assert_int_equal(keel_ini_parse(*state, CASES[i].before, CASES[i].size, &ini, NULL),
                         KEEL_OK);
        assert_string_equal(find(&ini, "", "k")->value, "\U0001F600");
        assert_int_equal(set(&ini, "", "k", "\U0001F601", 4), KEEL_OK);
        assert_written(&ini, CASES[i].after, CASES[i].size);
        keel_ini_free(&ini);
    }
}

static void what_is_not_text_is_refused(void **state)
{
    KeelIni ini;
    assert_int_equal(keel_ini_parse(*state, "ab\0c", 4, &ini, NULL), KEEL_DAMAGED);
    assert_int_equal(keel_ini_parse(*state, "\0\0\0\0", 4, &ini, NULL), KEEL_DAMAGED);
    assert_int_equal(keel_ini_parse(*state, "\xff\xfek\0=", 5, &ini, NULL), KEEL_DAMAGED);
    assert_int_equal(keel_ini_parse(*state, "\xff\xfe\x3d\xd8k\0", 6, &ini, NULL), KEEL_DAMAGED);
}

static void append_nasty(TestRandom *random, KeelBuffer *out, bool with_nuls)
{
    static const char *const PIECES[] = {
        " ", "\t", "\n", "\r",     "\"", "'", "\\",   ";",      "#",        "//",
        "=", ":",  "[",  "]",      "{",  "1", "\xe9", "\u201c", "\xc2\xa0", "\xef\xbb\xbf",
        "n", "C:", "x4", "\u201d",
    };
    for (int64_t count = test_random_between(random, 0, 7); count > 0; count--) {
        size_t pick = test_random(random) % (KEEL_COUNT(PIECES) + with_nuls);
        if (pick == KEEL_COUNT(PIECES)) {
            keel_buffer_append_byte(out, '\0');
        } else {
            keel_buffer_append_text(out, PIECES[pick]);
        }
    }
}

static void any_value_survives_in_any_file(void **state)
{
    TestRandom random = {1};
    for (int round = 0; round < 20000; round++) {
        KeelBuffer file = {.memory = *state};
        KeelBuffer value = {.memory = *state};
        keel_buffer_append_text(&file, "[s]\nkey =");
        append_nasty(&random, &file, false);
        append_nasty(&random, &value, true);
        KeelIni ini = parse(*state, file.bytes);
        assert_text(&ini, file.bytes);
        assert_int_equal(set(&ini, "s", "key", keel_buffer_text(&value), value.size), KEEL_OK);
        keel_buffer_truncate(&file, 0);
        keel_ini_write(&ini, &file);
        keel_ini_free(&ini);

        ini = parse(*state, file.bytes);
        const KeelIniLine *line = find(&ini, "s", "key");
        assert_string_equal(line->value, keel_buffer_text(&value));
        assert_int_equal(line->value_size, value.size);
        assert_memory_equal(line->value, keel_buffer_text(&value), value.size);
        keel_ini_free(&ini);
        keel_buffer_free(&file);
        keel_buffer_free(&value);
    }
}

static void running_out_of_memory_changes_nothing(void **state)
{
    static const char TEXT[] = "[\u00c9]\nx = \"a\\n\" ; b\n";
    static const char *const PLACES[][2] = {{"\u00e9", "x"}, {"\u00e9", "y"}, {"new", "z"}};
    for (size_t i = 0; i < KEEL_COUNT(PLACES); i++) {
        bool has_failed = true;
        for (long count = 0; has_failed; count++) {
            KeelIni ini;
            test_memory_fail_after(count);
            KeelStatus parsed = keel_ini_parse(*state, TEXT, strlen(TEXT), &ini, NULL);
            KeelStatus status =
                parsed == KEEL_OK ? set(&ini, PLACES[i][0], PLACES[i][1], "v", 1) : parsed;
            has_failed = test_memory_has_failed();
            test_memory_fail_after(-1);
            assert_int_equal(status, has_failed ? KEEL_NO_MEMORY : KEEL_OK);
            if (has_failed && parsed == KEEL_OK) {
                assert_text(&ini, TEXT);
            }
            keel_ini_free(&ini);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(values_read_as_meant),
        MEMORY_TEST(lines_keep_their_numbers_and_sections),
        MEMORY_TEST(edits_leave_the_rest_alone),
        MEMORY_TEST(entries_above_all_sections_find_their_place),
        MEMORY_TEST(edits_agree_with_a_table),
        MEMORY_TEST(utf16_stays_utf16),
        MEMORY_TEST(what_is_not_text_is_refused),
        MEMORY_TEST(any_value_survives_in_any_file),
        MEMORY_TEST(running_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
