#include "core/net/call_messages.h"
#include "tests/core/support/values.h"

#include <string.h>

static const KeelCodec CODEC = {0};

static KeelBuffer write_call(KeelMemory *memory)
{
    KeelCall call = {.component = "game:Gun", .method = "fire", .arguments.count = 3};
    call.arguments.items[0] = test_value(memory, "{1,'a'}");
    call.arguments.items[2] = test_string(memory, "last");
    KeelBuffer bytes = {.memory = memory};
    assert_int_equal(keel_call_write(&bytes, &CODEC, &call, NULL), KEEL_OK);
    keel_call_release(&call);
    return bytes;
}

static KeelReader body_of(const KeelBuffer *message, size_t size)
{
    return (KeelReader){.bytes = message->bytes + 1, .size = size - 1};
}

static void a_call_reads_back_only_when_whole(void **state)
{
    KeelBuffer bytes = write_call(*state);
    size_t whole = bytes.size;
    keel_write_byte(&bytes, 0);
    for (size_t size = 1; size <= bytes.size; size++) {
        KeelReader body = body_of(&bytes, size);
        KeelCall call;
        KeelStatus status = keel_call_read(&body, &CODEC, *state, &call, NULL);
        assert_int_equal(status, size == whole ? KEEL_OK : KEEL_DAMAGED);
        if (status == KEEL_OK) {
            assert_string_equal(call.component, "game:Gun");
            assert_string_equal(call.method, "fire");
            assert_int_equal(call.arguments.count, 3);
            assert_int_equal(call.arguments.items[1].type, KEEL_NIL);
            assert_string_equal(call.arguments.items[2].string->bytes, "last");
            keel_call_release(&call);
        }
    }
    keel_buffer_free(&bytes);
}

static void reading_a_call_survives_any_wrong_byte_and_any_failed_allocation(void **state)
{
    KeelBuffer bytes = write_call(*state);
    size_t used = keel_memory_used(*state);
    for (size_t trial = 256; trial < bytes.size * 256; trial++) {
        char *place = &bytes.bytes[trial / 256];
        char original = *place;
        *place = (char)(trial % 256);
        KeelReader body = body_of(&bytes, bytes.size);
        KeelCall call;
        test_memory_fail_after((long)(trial % 11) - 1);
        if (keel_call_read(&body, &CODEC, *state, &call, NULL) == KEEL_OK) {
            keel_call_release(&call);
        }
        test_memory_fail_after(-1);
        assert_int_equal(keel_memory_used(*state), used);
        *place = original;
    }
    keel_buffer_free(&bytes);
}

static void keels_own_channels_and_bad_ones_do_not_read(void **state)
{
    const KeelRelay relays[] = {
        {.channel = "Chat"}, {.channel = "keel.message.Settings"}, {.channel = "two words"}};
    for (size_t i = 0; i < sizeof relays / sizeof *relays; i++) {
        KeelBuffer bytes = {.memory = *state};
        assert_int_equal(keel_relay_write(&bytes, &CODEC, &relays[i], NULL), KEEL_OK);
        KeelReader body = body_of(&bytes, bytes.size);
        KeelRelay relay;
        assert_int_equal(keel_relay_read_channel(&body, &relay, NULL),
                         i == 0 ? KEEL_OK : KEEL_DAMAGED);
        keel_buffer_free(&bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(a_call_reads_back_only_when_whole),
        MEMORY_TEST(reading_a_call_survives_any_wrong_byte_and_any_failed_allocation),
        MEMORY_TEST(keels_own_channels_and_bad_ones_do_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
