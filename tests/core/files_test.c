#include "core/packages/manifest.h"
#include "tests/core/support/fake_disk.h"
#include "tests/core/support/test.h"

#include <stdio.h>
#include <stdlib.h>

#define FILES_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

#define assert_contains(text, part)                                                                \
    assert_string_equal(strstr((text), (part)) ? (part) : (text), (part))

// A package at /game with a manifest, not yet opened.
typedef struct Fixture {
    void *memory;
    FakeDisk *disk;
    KeelFiles *files;
    KeelManifest manifest;
    KeelError error;
    char text[KEEL_MESSAGE_SIZE];
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = calloc(1, sizeof *fixture);
    fixture->disk = fake_disk_new();
    fake_disk_write(fixture->disk, "/game/mod.ini", "name = game\nversion = 1\n");
    *state = fixture;
    return test_memory_open(&fixture->memory);
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    keel_manifest_free(&fixture->manifest);
    keel_files_release(fixture->files);
    fake_disk_free(fixture->disk);
    int result = test_memory_close(&fixture->memory);
    free(fixture);
    return result;
}

static KeelStatus open_path(Fixture *fixture, const char *path)
{
    keel_files_release(fixture->files);
    fixture->files = NULL;
    return keel_files_open(fake_disk_platform(fixture->disk), fixture->memory, path,
                           &fixture->files, &fixture->error);
}

static void open_game(Fixture *fixture)
{
    assert_int_equal(open_path(fixture, "/game"), KEEL_OK);
}

// The buffer's text, or the error's.
static const char *outcome(Fixture *fixture, KeelStatus status, KeelBuffer *buffer)
{
    (void)snprintf(fixture->text, sizeof fixture->text, "%s",
                   status == KEEL_OK ? keel_buffer_text(buffer) : fixture->error.message);
    keel_buffer_free(buffer);
    return fixture->text;
}

static const char *contents(Fixture *fixture, const char *path)
{
    const KeelFile *file = NULL;
    KeelBuffer bytes = {.memory = fixture->memory};
    KeelStatus status = keel_files_find(fixture->files, path, &file, &fixture->error);
    if (status == KEEL_OK) {
        status = keel_files_read(fixture->files, file, 20, &bytes, &fixture->error);
    }
    return outcome(fixture, status, &bytes);
}

static const char *listing(Fixture *fixture, const char *glob)
{
    KeelFileList list = {0};
    KeelStatus status =
        keel_files_list(fixture->files, glob, fixture->memory, &list, &fixture->error);
    KeelBuffer paths = {.memory = fixture->memory};
    for (size_t i = 0; i < list.count; i++) {
        keel_buffer_format(&paths, "%s%s", i > 0 ? " " : "", keel_file_path(list.items[i]));
    }
    keel_array_free(&list);
    return outcome(fixture, status, &paths);
}

static void paths_are_found_however_they_are_spelt(void **state)
{
    Fixture *fixture = *state;
    fake_disk_write(fixture->disk, "/game/img/Cafe\u0301.png", "coffee");
    open_game(fixture);
    assert_string_equal(contents(fixture, "img/Caf\u00e9.png"), "coffee");
    assert_string_equal(contents(fixture, ".\\img//Cafe\u0301.png"), "coffee");
    assert_string_equal(fake_disk_log(fixture->disk), "");
    assert_string_equal(contents(fixture, "IMG/CAF\u00c9.png"), "coffee");
    assert_string_equal(contents(fixture, "img/caf\u00e9.png"), "coffee");
    assert_string_equal(fake_disk_log(fixture->disk),
                        "'IMG/CAF\u00c9.png' is spelt 'img/Caf\u00e9.png' in /game; letter case "
                        "should match\n");
}

static void a_bad_path_says_why(void **state)
{
    Fixture *fixture = *state;
    fake_disk_write(fixture->disk, "/game/img/logo.png", "more than twenty bytes");
    fake_disk_write(fixture->disk, "/secret", "no");
    open_game(fixture);
    assert_string_equal(contents(fixture, "img/lgoo.png"),
                        "there is no file 'img/lgoo.png' in /game; did you mean 'logo.png'?");
    assert_contains(contents(fixture, "img"), "that is a folder");
    assert_contains(contents(fixture, ""), "that is a folder");
    assert_contains(contents(fixture, "mod.ini/x"), "there is no file");
    assert_contains(contents(fixture, "img\\..\\..\\secret"), "has '..' in it");
    assert_contains(contents(fixture, "/secret"), "is absolute");
    assert_contains(contents(fixture, "C:\\secret"), "is absolute");
    assert_contains(contents(fixture, "img/logo.png"), "/game/img/logo.png is larger than");
}

static void globs_list_in_order(void **state)
{
    Fixture *fixture = *state;
    const char *paths[] = {"/game/b.png",   "/game/a/z.PNG",     "/game/a.png",
                           "/game/a/b/c.x", "/game/tile[1].png", "/game/tile1.png"};
    for (size_t i = 0; i < KEEL_COUNT(paths); i++) {
        fake_disk_write(fixture->disk, paths[i], "");
    }
    open_game(fixture);
    assert_string_equal(listing(fixture, "**/?.png"), "a.png a/z.PNG b.png");
    assert_string_equal(listing(fixture, "./A\\**"), "a/b/c.x a/z.PNG");
    assert_string_equal(listing(fixture, "{b,a,b}.png"), "a.png b.png");
    assert_string_equal(listing(fixture, "tile[1].png"), "tile[1].png");
    assert_string_equal(listing(fixture, "tile[0-9].png"), "tile1.png");
    assert_string_equal(listing(fixture, "*.ogg"), "");
    assert_contains(listing(fixture, "{A"), "the glob '{A'");
    assert_contains(listing(fixture, "../*"), "has '..' in it");
}

static void hidden_folders_are_never_entered(void **state)
{
    Fixture *fixture = *state;
    fake_disk_write(fixture->disk, "/game/.git/objects/a", "");
    fake_disk_write(fixture->disk, "/game/__MACOSX/._mod.ini", "");
    fake_disk_link(fixture->disk, "/game/.venv", "/game");
    open_game(fixture);
    assert_int_equal(keel_files_refresh(fixture->files, NULL), KEEL_OK);
    assert_string_equal(listing(fixture, "**"), "mod.ini");
    assert_contains(contents(fixture, ".git/objects/a"), "hidden files are no part of a package");
    assert_string_equal(fake_disk_listed(fixture->disk), "/game\n/game\n");
}

static void one_wrapping_folder_is_looked_through(void **state)
{
    Fixture *fixture = *state;
    fake_disk_write(fixture->disk, "/mods/thing-main/MOD.INI", "");
    fake_disk_write(fixture->disk, "/mods/read me.txt", "");
    assert_int_equal(open_path(fixture, "/mods"), KEEL_OK);
    assert_string_equal(listing(fixture, "**"), "MOD.INI");
    assert_string_equal(keel_files_folder(fixture->files), "/mods/thing-main");

    fake_disk_write(fixture->disk, "/mods/other/mod.ini", "");
    assert_int_equal(open_path(fixture, "/mods"), KEEL_OK);
    assert_string_equal(keel_files_folder(fixture->files), "/mods");
}

static void assert_refused(Fixture *fixture, const char *culprit, const char *words)
{
    assert_int_equal(open_path(fixture, "/game"), KEEL_REFUSED);
    assert_contains(fixture->error.message, words);
    fake_disk_remove(fixture->disk, culprit);
    open_game(fixture);
}

static void names_against_the_rules_stop_the_opening(void **state)
{
    Fixture *fixture = *state;
    FakeDisk *disk = fixture->disk;
    fake_disk_write(disk, "/game/a/\u00e9", "");
    fake_disk_write(disk, "/game2/x", "");

    fake_disk_write(disk, "/game/a/\u00c9", "");
    assert_refused(fixture, "/game/a/\u00c9", "'a/\u00c9' and 'a/\u00e9' differ only in letter");
    fake_disk_write(disk, "/game/a/e\u0301", "");
    assert_refused(fixture, "/game/a/e\u0301", "how their accents are stored");
    fake_disk_link(disk, "/game/a/out", "/game2");
    assert_refused(fixture, "/game/a/out", "/game/a/out is a link that leads out of the package");
    fake_disk_link(disk, "/game/a/up", "/game");
    assert_refused(fixture, "/game/a/up", "/game/a/up is a link that leads round in a circle");
    fake_disk_link(disk, "/game/self", "/game/self");
    assert_refused(fixture, "/game/self", "/game/self is a link that leads round in a circle");
    fake_disk_add(disk, "/game/big", (KeelPathInfo){.size = KEEL_FILE_LIMIT + 1});
    assert_refused(fixture, "/game/big", "/game/big is larger than the limit of 1 GiB");
}

static void what_cannot_be_read_is_left_out_with_a_warning(void **state)
{
    Fixture *fixture = *state;
    fake_disk_add(fixture->disk, "/game/pipe", (KeelPathInfo){.kind = KEEL_PATH_OTHER});
    fake_disk_link(fixture->disk, "/game/broken", "/gone");
    fake_disk_write(fixture->disk, "/game/locked/a", "");
    fake_disk_forbid(fixture->disk, "/game/locked");
    open_game(fixture);
    assert_string_equal(listing(fixture, "**"), "mod.ini");
    assert_string_equal(fake_disk_log(fixture->disk),
                        "cannot use /game/locked: permission denied; its files are left out\n"
                        "/game/broken is a link that leads nowhere, and is left out\n"
                        "/game/pipe is neither a file nor a folder, and is left out\n");
    assert_string_equal(contents(fixture, "pipe"), "/game/pipe is neither a file nor a folder");
    assert_contains(contents(fixture, "locked/a"), "permission denied");
}

static void refreshing_keeps_every_file_good(void **state)
{
    Fixture *fixture = *state;
    fake_disk_write(fixture->disk, "/game/img/a", "one");
    open_game(fixture);
    const KeelFile *first = NULL;
    assert_int_equal(keel_files_find(fixture->files, "img/a", &first, NULL), KEEL_OK);

    fake_disk_remove(fixture->disk, "/game/img");
    fake_disk_write(fixture->disk, "/game/new/deep/b", "two");
    fake_disk_link(fixture->disk, "/game/up", "/game");
    assert_int_equal(keel_files_refresh(fixture->files, NULL), KEEL_OK);
    assert_string_equal(listing(fixture, "**"), "mod.ini new/deep/b");
    assert_contains(contents(fixture, "img/a"), "there is no file");
    assert_contains(contents(fixture, "up/mod.ini"), "circle");
    assert_string_equal(keel_file_path(first), "img/a");

    // A path that is asked for by name needs no refresh.
    fake_disk_write(fixture->disk, "/game/img/a", "three");
    const KeelFile *again = NULL;
    assert_int_equal(keel_files_find(fixture->files, "img/a", &again, NULL), KEEL_OK);
    assert_ptr_equal(again, first);
    assert_int_equal(keel_file_size(first), 5);
}

static void a_loose_folder_is_read_only_as_needed(void **state)
{
    Fixture *fixture = *state;
    FakeDisk *disk = fixture->disk;
    fake_disk_write(disk, "/home/lib/util.lua", "lower");
    fake_disk_write(disk, "/home/lib/UTIL.lua", "upper");
    fake_disk_write(disk, "/home/music/a.ogg", "");
    fake_disk_link(disk, "/home/away", "/game");
    assert_int_equal(keel_files_open_loose(fake_disk_platform(disk), fixture->memory, "/home",
                                           &fixture->files, NULL),
                     KEEL_OK);
    assert_string_equal(contents(fixture, "lib/util.lua"), "lower");
    assert_string_equal(contents(fixture, "lib/UTIL.lua"), "upper");
    assert_string_equal(fake_disk_listed(disk), "");
    assert_string_equal(listing(fixture, "lib/*"), "lib/UTIL.lua lib/util.lua");
    assert_null(strstr(fake_disk_listed(disk), "music"));
    assert_string_equal(listing(fixture, "away/*"), "away/mod.ini");

    fake_disk_remove(disk, "/home/lib/util.lua");
    assert_string_equal(contents(fixture, "lib/util.lua"), "upper");
    fake_disk_forbid(disk, "/home/music");
    assert_contains(contents(fixture, "music/b.ogg"), "there is no file");
}

static const KeelEmbeddedFile EMBEDDED[] = {{"init.lua", "one", 3}, {"lib/b.lua", "two", 3}};

static void embedded_files_read_like_a_folder(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(keel_files_open_embedded(fixture->memory, EMBEDDED, 2, &fixture->files, NULL),
                     KEEL_OK);
    assert_string_equal(listing(fixture, "**.lua"), "init.lua lib/b.lua");
    assert_string_equal(contents(fixture, "LIB/b.lua"), "two");
    assert_null(keel_files_folder(fixture->files));
}

static KeelStatus read_manifest(Fixture *fixture, const char *text)
{
    fake_disk_write(fixture->disk, "/game/mod.ini", text);
    keel_manifest_free(&fixture->manifest);
    open_game(fixture);
    return keel_manifest_read(fake_disk_platform(fixture->disk), fixture->memory, fixture->files,
                              &fixture->manifest, &fixture->error);
}

static void a_manifest_keeps_every_key(void **state)
{
    Fixture *fixture = *state;
    const char *text = "\xef\xbb\xbf[Mod]\r\n  Name = night_raid\r\nVERSION=\"1.2.0-rc.1\"\r\n"
                       "author = A\ndescription = D\nhomepage = https://a.example/#top\n"
                       "license = MIT\nside = client\nkeel = >= 0.1\nextra_of = base\ntitle =\n"
                       "depends = base >= 1.0 < 2.0, ? weather, ! old_raid";
    assert_int_equal(read_manifest(fixture, text), KEEL_OK);
    const KeelManifest *manifest = &fixture->manifest;
    (void)snprintf(fixture->text, sizeof fixture->text, "%s|%s|%s|%s|%s|%s|%s|%s|%s|%s|%s",
                   manifest->name, manifest->version, manifest->title, manifest->author,
                   manifest->description, manifest->homepage, manifest->license, manifest->side,
                   manifest->keel, manifest->extra_of, manifest->depends);
    assert_string_equal(fixture->text,
                        "night_raid|1.2.0-rc.1|night_raid|A|D|https://a.example/#top|MIT|client|"
                        ">= 0.1|base|base >= 1.0 < 2.0, ? weather, ! old_raid");
    assert_string_equal(fake_disk_log(fixture->disk), "");
}

static void a_manifest_warns_by_line(void **state)
{
    Fixture *fixture = *state;
    const char *text = "name = a\nversion = 1\ntitel = A\nname = b\nwhat\n[more]\nname = c\n";
    assert_int_equal(read_manifest(fixture, text), KEEL_OK);
    assert_string_equal(fixture->manifest.name, "b");
    const char *log = fake_disk_log(fixture->disk);
    assert_contains(log, "/game/mod.ini:3: unknown key 'titel'; did you mean 'title'?\n");
    assert_contains(log, "/game/mod.ini:4: 'name' replaces the one on line 1\n");
    assert_contains(log, "/game/mod.ini:5: this line is ignored");
    assert_contains(log, "/game/mod.ini:6: a manifest has no sections");
}

static void a_manifest_needs_a_good_name_and_version(void **state)
{
    Fixture *fixture = *state;
    const char *cases[][2] = {
        {"", "/game/mod.ini gives no name"},
        {"name = a\nversion =", "/game/mod.ini gives no version"},
        {"name = Night Raid\nversion = 1", "mod.ini:1: 'Night Raid' is not a valid name"},
        {"name = ../a\nversion = 1", "not a valid name"},
        {"name = a:b\nversion = 1", "not a valid name"},
        {"name = -a\nversion = 1", "not a valid name"},
        {"name = a\nversion = 1,0", "mod.ini:2: '1,0' is not a valid version"},
        {"name = a\nversion = 1.", "not a valid version"},
        {"name = a\nversion = 1-", "not a valid version"},
        {"name = a\nversion = 1.2.3.4.5", "not a valid version"},
        {"name = a\nversion = 1234567890", "not a valid version"},
    };
    for (size_t i = 0; i < KEEL_COUNT(cases); i++) {
        assert_int_equal(read_manifest(fixture, cases[i][0]), KEEL_INVALID);
        assert_contains(fixture->error.message, cases[i][1]);
        assert_null(fixture->manifest.name);
    }
}

static KeelStatus use_everything(Fixture *fixture)
{
    KeelFileList list = {0};
    const KeelFile *file = NULL;
    KeelStatus status = keel_files_refresh(fixture->files, &fixture->error);
    if (status == KEEL_OK) {
        status =
            keel_files_list(fixture->files, "**/*.lua", fixture->memory, &list, &fixture->error);
        assert_int_equal(list.count, status == KEEL_OK ? 2 : 0);
    }
    if (status == KEEL_OK) {
        status = keel_files_find(fixture->files, "LIB/b.lua", &file, &fixture->error);
    }
    keel_array_free(&list);
    return status;
}

static KeelStatus use_package(Fixture *fixture)
{
    KeelStatus status = open_path(fixture, "/wrapped");
    if (status == KEEL_OK) {
        status = keel_manifest_read(fake_disk_platform(fixture->disk), fixture->memory,
                                    fixture->files, &fixture->manifest, &fixture->error);
    }
    return status == KEEL_OK ? use_everything(fixture) : status;
}

static KeelStatus use_embedded(Fixture *fixture)
{
    KeelStatus status =
        keel_files_open_embedded(fixture->memory, EMBEDDED, 2, &fixture->files, &fixture->error);
    return status == KEEL_OK ? use_everything(fixture) : status;
}

static void fail_each_allocation(Fixture *fixture, KeelStatus (*use)(Fixture *fixture))
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        test_memory_fail_after(count);
        KeelStatus status = use(fixture);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_int_equal(status, has_failed ? KEEL_NO_MEMORY : KEEL_OK);
        keel_manifest_free(&fixture->manifest);
        keel_files_release(fixture->files);
        fixture->files = NULL;
        assert_int_equal(keel_memory_used(fixture->memory), 0);
    }
}

static void every_allocation_may_fail(void **state)
{
    Fixture *fixture = *state;
    fake_disk_write(fixture->disk, "/wrapped/\u00e9/mod.ini", "name = a\nversion = 1");
    fake_disk_write(fixture->disk, "/wrapped/\u00e9/\u00e9/b.lua", "");
    fake_disk_link(fixture->disk, "/wrapped/\u00e9/lib", "/wrapped/\u00e9/\u00e9");
    fake_disk_link(fixture->disk, "/wrapped/\u00e9/broken", "/gone");
    fail_each_allocation(fixture, use_package);
    fail_each_allocation(fixture, use_embedded);
}

static void links_may_not_multiply_past_the_entry_limit(void **state)
{
    Fixture *fixture = *state;
    for (int i = 0; i < 450; i++) {
        (void)snprintf(fixture->text, sizeof fixture->text, "/game/many/%d", i);
        fake_disk_write(fixture->disk, fixture->text, "");
        (void)snprintf(fixture->text, sizeof fixture->text, "/game/%d", i);
        fake_disk_link(fixture->disk, fixture->text, "/game/many");
    }
    assert_int_equal(open_path(fixture, "/game"), KEEL_TOO_LARGE);
    assert_contains(fixture->error.message, "/game has more than 200000 files");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FILES_TEST(paths_are_found_however_they_are_spelt),
        FILES_TEST(a_bad_path_says_why),
        FILES_TEST(globs_list_in_order),
        FILES_TEST(hidden_folders_are_never_entered),
        FILES_TEST(one_wrapping_folder_is_looked_through),
        FILES_TEST(names_against_the_rules_stop_the_opening),
        FILES_TEST(what_cannot_be_read_is_left_out_with_a_warning),
        FILES_TEST(refreshing_keeps_every_file_good),
        FILES_TEST(a_loose_folder_is_read_only_as_needed),
        FILES_TEST(embedded_files_read_like_a_folder),
        FILES_TEST(a_manifest_keeps_every_key),
        FILES_TEST(a_manifest_warns_by_line),
        FILES_TEST(a_manifest_needs_a_good_name_and_version),
        FILES_TEST(every_allocation_may_fail),
        FILES_TEST(links_may_not_multiply_past_the_entry_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
