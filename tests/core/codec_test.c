#include "core/value/codec.h"

#include "core/base/array.h"
#include "core/save/file.h"
#include "tests/core/support/values.h"

static void assert_encodes_as(KeelMemory *memory, KeelValue value, KeelCodecInput expected)
{
    KeelBuffer out = {.memory = memory};
    assert_int_equal(keel_codec_encode(&(KeelCodec){0}, &out, value, NULL), KEEL_OK);
    assert_int_equal(out.size, expected.size);
    assert_memory_equal(out.bytes, expected.bytes, out.size);
    keel_buffer_free(&out);
}

static void keeps_structs_whose_type_is_missing_or_changed(void **state)
{
    static const char BYTES[] = "\x01\x51\x81\x30\x71\x36test:R\x31m\x19";
    const char *const fields[] = {"{{'other',1}}", "{{'m',1,max=5}}", "{{'m',1}}"};
    for (size_t i = 0; i < KEEL_COUNT(fields); i++) {
        KeelSchemas schemas = {0};
        test_schema(*state, &schemas, "R", NULL, fields[i]);
        KeelCodecInput whole = {BYTES, sizeof BYTES - 1};
        KeelCodecInput input = whole;
        KeelValue value;
        assert_int_equal(keel_codec_decode(&(KeelCodec){0}, *state, &input, &value, NULL), KEEL_OK);
        assert_int_equal(input.size, 0);
        KeelValue revived;
        KeelStatus status = KEEL_NO_MEMORY;
        for (long count = 0; status == KEEL_NO_MEMORY; count++) {
            test_memory_fail_after(count);
            status = keel_codec_revive(*state, &schemas, value, &revived);
        }
        test_memory_fail_after(-1);
        assert_encodes_as(*state, revived, whole);
        assert_int_equal(keel_table_get(revived.node, keel_integer(1)).type,
                         i == 2 ? KEEL_SET : KEEL_TABLE);
        keel_value_release(revived);
        keel_value_release(value);
        keel_schemas_free(&schemas);
    }
}

static void sorts_keys_and_bounds_depth(void **state)
{
    KeelValue value = test_value(*state, "{-1,200,b=true,a='x'}");
    assert_encodes_as(*state, value,
                      (KeelCodecInput){"\1\x62\x52\x20\x1f\xb9\1\61a\61x\61b\2", 14});
    keel_value_release(value);
    char deep[100] = {1};
    memset(deep + 1, 0x51, sizeof deep - 1);
    KeelCodecInput input = {deep, sizeof deep};
    KeelError error;
    assert_int_equal(keel_codec_decode(&(KeelCodec){0}, *state, &input, &value, &error),
                     KEEL_DAMAGED);
    assert_string_equal(error.message, "a stored value nests too deeply");
}

static void refuses_every_cut_and_changed_byte_of_a_file(void **state)
{
    KeelBuffer file = {.memory = *state};
    KeelBuffer body = file;
    KeelSaveBytes text = {"text", 4};
    KeelError error;
    assert_int_equal(keel_save_file_pack(&file, text, text, NULL), KEEL_OK);
    for (size_t i = 0; i < file.size; i++) {
        keel_save_file_unpack((KeelSaveBytes){file.bytes, i}, NULL, &body, &error);
        assert_non_null(strstr(error.message, "is cut short"));
        file.bytes[i] ^= 2;
        keel_save_file_unpack((KeelSaveBytes){file.bytes, file.size}, NULL, &body, &error);
        assert_non_null(strstr(error.message, i / 4 == 2 ? "newer format" : "is damaged"));
        file.bytes[i] ^= 2;
    }
    KeelSaveBytes prefix = {file.bytes, KEEL_SAVE_HEAD_SIZE + text.size};
    assert_int_equal(keel_save_file_summary(prefix, &text, NULL), KEEL_OK);
    assert_memory_equal(text.bytes, "text", 4);
    keel_buffer_free(&file);
    keel_buffer_free(&body);
}

static void checks_slot_names(void **state)
{
    (void)state;
    const char *const bad[] = {"", "a/b", "a\\b", "..", "a\n", "NUL", "com1.x", ".a", "a ", "\xff"};
    const char *const good[] = {"quick", "Day 3.5", "console", "com", "caf\xc3\xa9"};
    for (size_t i = 0; i < KEEL_COUNT(bad); i++) {
        assert_int_equal(keel_save_check_slot(bad[i], strlen(bad[i]), NULL), KEEL_INVALID);
    }
    for (size_t i = 0; i < KEEL_COUNT(good); i++) {
        assert_int_equal(keel_save_check_slot(good[i], strlen(good[i]), NULL), KEEL_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(keeps_structs_whose_type_is_missing_or_changed),
        MEMORY_TEST(sorts_keys_and_bounds_depth),
        MEMORY_TEST(refuses_every_cut_and_changed_byte_of_a_file),
        MEMORY_TEST(checks_slot_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
