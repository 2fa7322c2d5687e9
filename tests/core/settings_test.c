#include "core/settings/edits.h"
#include "core/settings/layers.h"
#include "core/settings/listing.h"
#include "core/settings/saving.h"
#include "core/settings/server_layer.h"
#include "core/settings/spelling.h"
#include "core/value/json.h"
#include "core/value/table.h"
#include "tests/core/support/fake_disk.h"
#include "tests/core/support/values.h"

#include <math.h>

#define PROJECT "/game/config/settings.ini"
#define USER "/user/settings.ini"

// In JSON, a field is [options, name, default].
static const char FIELDS[] = "[[{\"type\": \"integer\", \"min\": 0}, \"a\", 0],"
                             " [{\"type\": \"integer\"}, \"b\", 0], [{}, \"ratio\", 0.5],"
                             " [{\"choices\": [\"Easy\", \"hard\", \"HARD\"]}, \"mode\", \"Easy\"],"
                             " [{}, \"on\", false], [{\"type\": \"table\"}, \"list\", []]]";

enum { A, B, RATIO, MODE, ON, LIST };

typedef struct Game {
    KeelMemory *memory;
    FakeDisk *disk;
    KeelPlatform platform;
    KeelSchemas schemas;
    KeelSchema *schema;
    const char *override;
    bool is_shared;
    KeelSettings *settings;
    KeelBlock *block;
} Game;

static double clock_time;

static double read_clock(void *context)
{
    (void)context;
    return clock_time;
}

static KeelSchema *make_schema(Game *game, const char *package, const char *name)
{
    KeelValue list;
    KeelValue fields;
    assert_int_equal(keel_json_decode(game->memory, FIELDS, strlen(FIELDS), &list, NULL), KEEL_OK);
    assert_int_equal(keel_table_new(game->memory, &fields), KEEL_OK);
    KeelPair pair;
    for (size_t cursor = 0; keel_table_next(list.node, &cursor, &pair);) {
        KeelValue field = keel_value_retain(keel_table_get(pair.value.node, keel_integer(1)));
        for (int i = 1; i <= 2; i++) {
            KeelValue item = keel_table_get(pair.value.node, keel_integer(i + 1));
            assert_int_equal(keel_table_set(field.node, keel_integer(i), item, NULL), KEEL_OK);
        }
        assert_int_equal(keel_table_append(fields.node, field, NULL), KEEL_OK);
    }
    KeelSchema *schema = NULL;
    KeelSchemaDefinition definition = {package, name, NULL, fields, .schemas = &game->schemas};
    assert_int_equal(keel_schema_new(game->memory, definition, &schema, NULL), KEEL_OK);
    keel_value_release(fields);
    keel_value_release(list);
    return schema;
}

static void open_game(Game *game, KeelMemory *memory)
{
    *game = (Game){.memory = memory, .disk = fake_disk_new()};
    game->platform = *fake_disk_platform(game->disk);
    game->platform.now = read_clock;
    game->schema = make_schema(game, "game", "Block");
}

// A new run on the same disk.
static KeelStatus try_start(Game *game)
{
    keel_settings_free(game->settings);
    game->settings = NULL;
    game->block = NULL;
    KeelSettingsOptions options = {
        .platform = &game->platform,
        .schemas = &game->schemas,
        .game = "game",
        .game_path = "/game",
        .user_folder = "/user",
        .overrides = &game->override,
        .override_count = game->override != NULL,
    };
    KeelStatus status = keel_settings_new(game->memory, options, &game->settings);
    KeelBlockDefinition definition = {.schema = game->schema, .is_shared = game->is_shared};
    return status == KEEL_OK
               ? keel_settings_define(game->settings, game->memory, definition, &game->block, NULL)
               : status;
}

static void start(Game *game)
{
    assert_int_equal(try_start(game), KEEL_OK);
}

static void close_game(Game *game)
{
    keel_settings_free(game->settings);
    keel_schema_release(game->schema);
    fake_disk_free(game->disk);
}

static KeelValue get(const Game *game, size_t field)
{
    return keel_struct_get(game->block->values.node, field);
}

static void put(Game *game, size_t field, int64_t value)
{
    assert_int_equal(keel_struct_set(game->block->values.node, field, keel_integer(value), NULL),
                     KEEL_OK);
    assert_int_equal(keel_settings_commit(game->settings, NULL), KEEL_OK);
}

static void assert_logged(const Game *game, const char *text)
{
    if (!strstr(fake_disk_log(game->disk), text)) {
        fail_msg("'%s' is not in the log:\n%s", text, fake_disk_log(game->disk));
    }
}

static void typed_values_read_as_meant_or_not_at_all(void **state)
{
    static const struct {
        size_t field;
        const char *typed;
        const char *meant; // NULL if it is refused
    } CASES[] = {
        {RATIO, "1,5", "1.5"},  {RATIO, "0,125", "0.125"}, {RATIO, "1.000", "1.0"},
        {RATIO, ",5", "0.5"},   {RATIO, "+2", "2"},        {RATIO, "\u22122,5E1", "-25.0"},
        {RATIO, "1,000", NULL}, {RATIO, "1.000,5", NULL},  {RATIO, "1 000", NULL},
        {RATIO, "", NULL},      {RATIO, "nan", NULL},      {RATIO, "1e999", NULL},
        {RATIO, "1e", NULL},    {RATIO, "50%", NULL},      {RATIO, "1234,567", "1234.567"},
        {A, "007", "7"},        {A, "8,0", "8"},           {A, "1.000", NULL},
        {A, "2.5", NULL},       {A, "-1", NULL},           {A, "9223372036854775808", NULL},
        {ON, "YES", "true"},    {ON, "Off", "false"},      {ON, "1", "true"},
        {ON, "2", NULL},        {MODE, "eASY", "Easy"},    {MODE, "HARD", "HARD"},
        {MODE, "Hard", NULL},   {MODE, "medium", NULL},    {LIST, "[1, 2.0]", "[1,2.0]"},
        {LIST, "[1, 2", NULL},  {LIST, "3", NULL},
    };
    Game game;
    open_game(&game, *state);
    for (size_t i = 0; i < KEEL_COUNT(CASES); i++) {
        KeelValue value = {0};
        KeelBuffer text = {.memory = *state};
        KeelStatus status =
            keel_spelling_read(*state, &game.schema->fields[CASES[i].field], &game.schemas,
                               CASES[i].typed, strlen(CASES[i].typed), &value, NULL);
        if (status == KEEL_OK) {
            assert_int_equal(keel_spelling_write(&text, value, NULL), KEEL_OK);
        }
        assert_string_equal(keel_buffer_text(&text), CASES[i].meant ? CASES[i].meant : "");
        keel_buffer_free(&text);
        keel_value_release(value);
    }
    close_game(&game);
}

static void every_double_survives(void **state)
{
    Game game;
    open_game(&game, *state);
    TestRandom random = {2};
    for (int round = 0; round < 5000; round++) {
        int exponent = (int)test_random_between(&random, -1074, 1023);
        double number = ldexp(test_random_fraction(&random) - 0.5, exponent);
        KeelBuffer text = {.memory = *state};
        KeelValue value;
        assert_int_equal(keel_spelling_write(&text, keel_float(number), NULL), KEEL_OK);
        assert_int_equal(keel_spelling_read(*state, &game.schema->fields[RATIO], NULL, text.bytes,
                                            text.size, &value, NULL),
                         KEEL_OK);
        assert_true(value.type == KEEL_FLOAT && value.number == number);
        keel_buffer_free(&text);
    }
    close_game(&game);
}

static void a_bad_line_is_named_and_the_layer_below_counts(void **state)
{
    Game game;
    open_game(&game, *state);
    fake_disk_write(game.disk, PROJECT, "[game:Block]\na = 3\n");
    fake_disk_write(game.disk, USER,
                    "b = 1\n[GAME:block]\na = 1,000\nrtaio = 2\nb = 1\nb = 2\nhello\n"
                    "[Block]\n[game:Blokc]\n[other:Block]\n");
    start(&game);
    keel_settings_report_sections(game.settings);
    assert_int_equal(get(&game, A).integer, 3);
    assert_int_equal(get(&game, B).integer, 2);
    assert_logged(&game, USER ":1: this line is ignored");
    assert_logged(&game, USER ":3: a is ambiguous as 1,000: write 1000 or 1 (the");
    assert_logged(&game, USER ":4: there is no setting 'rtaio'; did you mean 'ratio'?");
    assert_logged(&game, USER ":5: b is set again on line 6");
    assert_logged(&game, USER ":7: this line is ignored");
    assert_logged(&game, USER ":8: there is no block of settings 'Block'; did you mean 'game:B");
    assert_logged(&game, USER ":9: there is no block");
    assert_null(strstr(fake_disk_log(game.disk), ":10:"));
    close_game(&game);
}

static void saves_come_soon_and_keep_what_others_wrote(void **state)
{
    Game game;
    open_game(&game, *state);
    start(&game);
    for (int frame = 1; frame <= 9; frame++) {
        put(&game, A, frame > 1 ? 2 + frame % 2 : 1); // later changes must not put the save off
        keel_settings_update(game.settings);
        assert_true(frame > 1 || !fake_disk_text(game.disk, USER));
        clock_time += 0.1;
    }
    assert_non_null(fake_disk_text(game.disk, USER));
    fake_disk_write(game.disk, USER, "[game:Block]\nb = 7 ; mine\n");
    put(&game, A, 5);
    assert_int_equal(keel_settings_save(game.settings, NULL), KEEL_OK);
    assert_string_equal(fake_disk_text(game.disk, USER), "[game:Block]\nb = 7 ; mine\na = 5\n");
    close_game(&game);
}

static void a_failed_save_is_reported_once_and_retried(void **state)
{
    Game game;
    open_game(&game, *state);
    fake_disk_write(game.disk, USER, "\xff\xfex");
    start(&game);
    put(&game, A, 5);
    for (int second = 0; second < 100; second++) {
        clock_time += 1;
        keel_settings_update(game.settings);
    }
    assert_string_equal(fake_disk_text(game.disk, USER), "\xff\xfex");
    assert_logged(&game, "cannot save");
    assert_null(strstr(strstr(fake_disk_log(game.disk), "cannot save") + 1, "cannot save"));
    fake_disk_remove(game.disk, USER);
    clock_time += 30;
    keel_settings_update(game.settings);
    assert_string_equal(fake_disk_text(game.disk, USER), "[game:Block]\na = 5\n");
    close_game(&game);
}

static void the_users_key_stays_until_the_project_has_the_new_one(void **state)
{
    Game game;
    open_game(&game, *state);
    fake_disk_write(game.disk, PROJECT, "\xff\xfex");
    fake_disk_write(game.disk, USER, "[game:Block]\na = 1\n");
    start(&game);
    assert_int_equal(keel_settings_save_to(game.settings, KEEL_LAYER_PROJECT, NULL), KEEL_OK);
    put(&game, A, 2);
    assert_int_equal(keel_settings_save(game.settings, NULL), KEEL_DAMAGED);
    assert_string_equal(fake_disk_text(game.disk, USER), "[game:Block]\na = 1\n");
    fake_disk_remove(game.disk, PROJECT);
    assert_int_equal(keel_settings_save(game.settings, NULL), KEEL_OK);
    assert_string_equal(fake_disk_text(game.disk, USER), "[game:Block]\n");
    close_game(&game);
}

static void unsaved_changes_outlive_their_block(void **state)
{
    Game game;
    open_game(&game, *state);
    start(&game);
    put(&game, A, 5);
    keel_settings_remove(game.block);
    assert_int_equal(keel_settings_undo(game.settings, NULL, NULL), KEEL_NOT_FOUND);
    KeelBlockDefinition definition = {.schema = game.schema};
    assert_int_equal(keel_settings_define(game.settings, *state, definition, &game.block, NULL),
                     KEEL_OK);
    assert_int_equal(get(&game, A).integer, 5);
    close_game(&game);
}

static void the_history_has_a_limit(void **state)
{
    Game game;
    open_game(&game, *state);
    start(&game);
    for (int value = 1; value <= KEEL_UNDO_LIMIT + 7; value++) {
        put(&game, A, value);
    }
    while (keel_settings_undo(game.settings, NULL, NULL) == KEEL_OK) {
    }
    assert_int_equal(get(&game, A).integer, 7);
    close_game(&game);
}

// The model knows only what a user sees: values, and the values to go back to.
enum { MODEL_FIELDS = 2, MODEL_STEPS = 40 };

typedef struct Model {
    int64_t values[MODEL_FIELDS];
    int64_t history[MODEL_STEPS][MODEL_FIELDS];
    size_t depth;
} Model;

static void restart_with_the_same_values(Game *game, Model *model)
{
    assert_int_equal(keel_settings_save(game->settings, NULL), KEEL_OK);
    start(game);
    model->depth = 0;
}

// Returns whether the step is one that can be undone.
static bool take_random_step(TestRandom *random, Game *game, Model *model)
{
    size_t field = test_random(random) % MODEL_FIELDS;
    switch (test_random(random) % 10) {
    case 0:
        assert_int_equal(keel_block_reset(game->block, &game->block->items[field], NULL), KEEL_OK);
        model->values[field] = 0;
        return true;
    case 1:
        assert_int_equal(keel_block_reset(game->block, NULL, NULL), KEEL_OK);
        memset(model->values, 0, sizeof model->values);
        return true;
    case 2:
    case 3:
        assert_int_equal(keel_settings_undo(game->settings, NULL, NULL),
                         model->depth > 0 ? KEEL_OK : KEEL_NOT_FOUND);
        if (model->depth > 0) {
            memcpy(model->values, model->history[--model->depth], sizeof model->values);
        }
        return false;
    case 4:
        assert_int_equal(keel_settings_save_to(game->settings, (KeelLayer)field, NULL), KEEL_OK);
        return false;
    case 5:
        assert_int_equal(keel_settings_reload(game->settings, NULL), KEEL_OK);
        return false;
    case 6:
        restart_with_the_same_values(game, model);
        return false;
    default:
        model->values[field] = test_random_between(random, 0, 3);
        put(game, field, model->values[field]);
        return true;
    }
}

static void assert_announced(Game *game, const int64_t *before, const int64_t *after)
{
    int64_t heard[MODEL_FIELDS];
    memcpy(heard, before, sizeof heard);
    KeelSettingChange change;
    while (keel_settings_next_change(game->settings, &change)) {
        size_t field = change.key.string->bytes[0] == 'a' ? A : B;
        assert_int_equal(change.old.integer, heard[field]);
        assert_int_not_equal(change.value.integer, heard[field]);
        heard[field] = change.value.integer;
        keel_setting_change_release(change);
    }
    assert_memory_equal(heard, after, sizeof heard);
}

static void changes_agree_with_a_model_across_restarts(void **state)
{
    for (uint64_t seed = 1; seed <= 400; seed++) {
        TestRandom random = {seed};
        Game game;
        open_game(&game, *state);
        fake_disk_write(game.disk, PROJECT, "[game:Block]\na = 1\nb = 2\n");
        fake_disk_write(game.disk, USER, "[game:Block]\nb = 3\n");
        start(&game);
        Model model = {.values = {1, 3}};
        for (int step = 0; step < MODEL_STEPS; step++) {
            Model before = model;
            if (take_random_step(&random, &game, &model) &&
                memcmp(before.values, model.values, sizeof model.values) != 0) {
                memcpy(model.history[model.depth++], before.values, sizeof before.values);
            }
            assert_int_equal(get(&game, A).integer, model.values[A]);
            assert_int_equal(get(&game, B).integer, model.values[B]);
            assert_announced(&game, before.values, model.values);
        }
        close_game(&game);
    }
}

static void reloading_applies_differences_under_overrides(void **state)
{
    Game game;
    open_game(&game, *state);
    game.override = "block.B=9";
    start(&game);
    fake_disk_write(game.disk, USER, "[game:Block]\na = 4\nb = 4\n");
    assert_int_equal(keel_settings_reload(game.settings, NULL), KEEL_OK);
    assert_announced(&game, (int64_t[]){0, 9}, (int64_t[]){4, 9});
    put(&game, B, 1);
    assert_int_equal(keel_settings_undo(game.settings, NULL, NULL), KEEL_OK);
    assert_int_equal(get(&game, B).integer, 9);
    assert_int_equal(keel_settings_save(game.settings, NULL), KEEL_OK);
    assert_string_equal(fake_disk_text(game.disk, USER), "[game:Block]\na = 4\nb = 4\n");
    close_game(&game);
}

static void impose(Game *game, const char *key, const char *value)
{
    KeelValue name = test_string(game->memory, key);
    KeelValue text = test_string(game->memory, value);
    assert_int_equal(keel_settings_impose(game->settings, name, text, NULL), KEEL_OK);
    keel_value_release(name);
    keel_value_release(text);
}

static void a_servers_values_cover_the_clients_own_and_are_never_saved(void **state)
{
    Game game;
    open_game(&game, *state);
    game.is_shared = true;
    game.override = "block.B=9";
    fake_disk_write(game.disk, USER, "[game:Block]\na = 4\n");
    start(&game);
    impose(&game, "game:Block.a", "7");
    impose(&game, "game:Block.b", "8");
    impose(&game, "game:Block.on", "perhaps");
    impose(&game, "other:Block.a", "1");
    assert_announced(&game, (int64_t[]){4, 9}, (int64_t[]){7, 8});
    assert_logged(&game, "the server's value is ignored: game:Block.on");

    assert_int_equal(keel_setting_assign(&game.block->items[A], "1", NULL), KEEL_REFUSED);
    assert_int_equal(keel_settings_save(game.settings, NULL), KEEL_OK);
    assert_string_equal(fake_disk_text(game.disk, USER), "[game:Block]\na = 4\n");
    fake_disk_write(game.disk, USER, "[game:Block]\na = 5\n");
    assert_int_equal(keel_settings_reload(game.settings, NULL), KEEL_OK);
    assert_int_equal(get(&game, A).integer, 7);

    assert_int_equal(keel_settings_lift(game.settings, NULL), KEEL_OK);
    assert_announced(&game, (int64_t[]){7, 8}, (int64_t[]){5, 9});

    game.is_shared = false;
    start(&game);
    impose(&game, "game:Block.a", "7");
    assert_int_equal(get(&game, A).integer, 5);
    close_game(&game);
}

static void only_the_edits_of_others_are_reloaded(void **state)
{
    Game game;
    open_game(&game, *state);
    fake_disk_write(game.disk, USER, "[game:Block]\nb = bad\n");
    start(&game);
    size_t logged = strlen(fake_disk_log(game.disk));
    put(&game, A, 1);
    assert_int_equal(keel_settings_save(game.settings, NULL), KEEL_OK);
    assert_int_equal(keel_settings_reload(game.settings, NULL), KEEL_OK);
    assert_int_equal(strlen(fake_disk_log(game.disk)), logged);

    // A save that comes first must not hide the edit.
    fake_disk_write(game.disk, USER, "[game:Block]\nb = 7\n");
    put(&game, A, 2);
    assert_int_equal(keel_settings_save(game.settings, NULL), KEEL_OK);
    assert_int_equal(keel_settings_reload(game.settings, NULL), KEEL_OK);
    assert_announced(&game, (int64_t[]){0, 0}, (int64_t[]){2, 7});
    assert_logged(&game, "reloaded " USER);
    close_game(&game);
}

static KeelStatus redefine(Game *game, KeelSchema *schema)
{
    game->block->is_replaceable = true;
    return keel_settings_define(game->settings, game->memory,
                                (KeelBlockDefinition){.schema = schema}, &game->block, NULL);
}

static void a_block_is_replaced_or_comes_back(void **state)
{
    Game game;
    open_game(&game, *state);
    KeelValue fields = test_value(game.memory, "{{'a',5},{'b',6}}");
    KeelSchema *schema = NULL;
    KeelSchemaDefinition definition = {"game", "Block", NULL, fields, .schemas = &game.schemas};
    assert_int_equal(keel_schema_new(game.memory, definition, &schema, NULL), KEEL_OK);
    game.override = "block.b=9";
    start(&game);
    KeelBlock *old = game.block;
    for (long count = 0;; count++) {
        test_memory_fail_after(count);
        KeelStatus status = redefine(&game, schema);
        test_memory_fail_after(-1);
        if (status == KEEL_OK) {
            break;
        }
        assert_ptr_equal(keel_settings_next(game.settings, NULL), old);
    }
    assert_int_equal(get(&game, B).integer, 9);
    put(&game, B, 3);
    keel_settings_remove(game.block);
    game.block = old;
    assert_int_equal(get(&game, A).integer, 0);
    assert_int_equal(get(&game, B).integer, 3);
    assert_announced(&game, (int64_t[]){0, 9}, (int64_t[]){0, 3});

    assert_int_equal(redefine(&game, schema), KEEL_OK);
    keel_settings_remove(old);
    assert_int_equal(game.settings->blocks.count, 1);
    assert_int_equal(get(&game, B).integer, 3);
    assert_announced(&game, (int64_t[]){0, 3}, (int64_t[]){5, 3});

    size_t used = keel_memory_used(game.memory);
    for (int i = 0; i < 1000; i++) {
        old = game.block;
        assert_int_equal(redefine(&game, schema), KEEL_OK);
        keel_settings_remove(old);
    }
    assert_int_equal(keel_memory_used(game.memory), used);
    keel_schema_release(schema);
    keel_value_release(fields);
    close_game(&game);
}

static KeelStatus list_pages(const Game *game, const KeelPageSource *sources, size_t count,
                             KeelBuffer *out)
{
    KeelPages pages;
    KeelStatus status =
        keel_pages_arrange(game->settings, sources, count, (KeelPageFilter){0}, &pages);
    if (status == KEEL_OK) {
        keel_pages_list(&pages, NULL, out);
    }
    keel_pages_free(&pages);
    return out->failed ? KEEL_NO_MEMORY : status;
}

static KeelStatus use_everything(Game *game)
{
    KeelBuffer text = {.memory = game->memory};
    KeelStatus status = try_start(game);
    KeelPageSource source = {"game", "Game", NULL};
    status = status ? status : keel_setting_assign(&game->block->items[LIST], "[\"x\", [2]]", NULL);
    status = status ? status : keel_table_append(get(game, LIST).node, keel_integer(3), NULL);
    status = status ? status : keel_settings_commit(game->settings, NULL);
    status = status ? status : keel_block_reset(game->block, NULL, NULL);
    status = status ? status : keel_settings_undo(game->settings, NULL, NULL);
    status = status ? status : keel_settings_reload(game->settings, NULL);
    status = status ? status : list_pages(game, &source, 1, &text);
    status = status ? status : keel_settings_save(game->settings, NULL);
    keel_buffer_free(&text);
    return status;
}

static void every_allocation_may_fail(void **state)
{
    static const char BEFORE[] = "[game:Block]\nmode = easy\nlist = [1]\nratio = 1,5\n";
    static const char AFTER[] = "[game:Block]\nlist = [\"x\",[2],3]\nratio = 1.5\n";
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Game game;
        open_game(&game, *state);
        game.override = "game:Block.a=2";
        fake_disk_write(game.disk, USER, BEFORE);
        test_memory_fail_after(count);
        KeelStatus status = use_everything(&game);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        assert_true(status == KEEL_OK || (has_failed && status == KEEL_NO_MEMORY));
        assert_string_equal(fake_disk_text(game.disk, USER), status == KEEL_OK ? AFTER : BEFORE);
        for (size_t i = 0; game.block && i <= LIST; i++) {
            assert_true(keel_value_equal(get(&game, i), keel_setting_value(&game.block->items[i])));
        }
        close_game(&game);
    }
}

static void blocks_find_their_pages_names_and_topics(void **state)
{
    static const KeelPageSource SOURCES[] = {
        {"net", "Online", NULL},
        {"link", "Quest Log HUD Bridge", NULL},
        {"quest", "Quest", NULL},
        {"log", "Quest Log", NULL},
        {"ai", "AI", NULL},
        {"chat", "Chat", "net"},
        {"emoji", "Emoji", "chat"},
        {"city", "London Bridge", NULL},
        {"castle", "AI Drawbridge", NULL},
        {"hen", "Hen", "egg"},
        {"egg", "Egg", "hen"},
        {"keel", "Keel", NULL},
    };
    // In the order of definition: package, name, and then what is expected.
    static const char *const BLOCKS[][3] = {
        {"emoji", "Online", "4 Settings > Online > Emoji, Online, Emoji"},
        {"chat", "Chat Cards", "3 Settings > Online > Chat Cards, HUD & UI, Chat"},
        {"net", "Online Sessions", "1 Settings > Online > Sessions, Online, -"},
        {"net", "online - Time", "2 Settings > Online > Time, World, -"},
        {"net", "Online", "0 Settings > Online, Online, -"},
        {"link", "Quest Log HUD Bridge",
         "6 Settings > Quest Log > HUD, HUD & UI, Quest Log HUD Bridge"},
        {"log", "Saved Quests", "5 Settings > Quest Log > Saved Quests, Gameplay, -"},
        {"ai", "AI Dialog Bridge", "7 Settings > AI > Dialog, Gameplay, -"},
        {"ai", "Air Save", "8 Settings > AI > Air Save, Saving, -"},
        {"city", "London Bridge", "9 Settings > London Bridge, Gameplay, -"},
        {"castle", "View Models", "10 Settings > AI Drawbridge > View Models, HUD & UI, -"},
        {"hen", "Guide", "11 Settings > Hen > Guide, Gameplay, -"},
        {"keel", "Limits", "12 Settings > Keel > Limits, General, -"},
    };
    Game game;
    open_game(&game, *state);
    start(&game);
    KeelBlock *blocks[KEEL_COUNT(BLOCKS)];
    for (size_t i = 0; i < KEEL_COUNT(BLOCKS); i++) {
        KeelBlockDefinition definition = {.schema = make_schema(&game, BLOCKS[i][0], BLOCKS[i][1])};
        assert_int_equal(keel_settings_define(game.settings, *state, definition, &blocks[i], NULL),
                         KEEL_OK);
        keel_schema_release(definition.schema);
    }
    KeelPages pages;
    assert_int_equal(keel_pages_arrange(game.settings, SOURCES, KEEL_COUNT(SOURCES),
                                        (KeelPageFilter){0}, &pages),
                     KEEL_OK);
    for (size_t i = 0; i < KEEL_COUNT(BLOCKS); i++) {
        const KeelPlacement *placement = keel_pages_find(&pages, blocks[i]);
        KeelBuffer text = {.memory = *state};
        keel_buffer_format(&text, "%td ", placement - pages.items);
        keel_placement_location(placement, &text);
        keel_buffer_format(&text, ", %s, %s", placement->topic,
                           placement->extra ? placement->extra : "-");
        assert_string_equal(text.bytes, BLOCKS[i][2]);
        keel_buffer_free(&text);
    }
    keel_pages_free(&pages);
    close_game(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(typed_values_read_as_meant_or_not_at_all),
        MEMORY_TEST(every_double_survives),
        MEMORY_TEST(a_bad_line_is_named_and_the_layer_below_counts),
        MEMORY_TEST(saves_come_soon_and_keep_what_others_wrote),
        MEMORY_TEST(a_failed_save_is_reported_once_and_retried),
        MEMORY_TEST(the_users_key_stays_until_the_project_has_the_new_one),
        MEMORY_TEST(unsaved_changes_outlive_their_block),
        MEMORY_TEST(the_history_has_a_limit),
        MEMORY_TEST(changes_agree_with_a_model_across_restarts),
        MEMORY_TEST(reloading_applies_differences_under_overrides),
        MEMORY_TEST(a_servers_values_cover_the_clients_own_and_are_never_saved),
        MEMORY_TEST(only_the_edits_of_others_are_reloaded),
        MEMORY_TEST(a_block_is_replaced_or_comes_back),
        MEMORY_TEST(every_allocation_may_fail),
        MEMORY_TEST(blocks_find_their_pages_names_and_topics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
