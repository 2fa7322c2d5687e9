#include "core/net/handshake.h"

#include "core/base/array.h"
#include "tests/core/support/test.h"

#include <string.h>

static const KeelRelease MODS[] = {{"guns", "1.0", false}, {"admin", "2", true}};
static const KeelTerms SERVER = {{"arena", "1.2", false}, MODS, 2, "open sesame"};
static const KeelIdentity ANN = {"0123456789abcdef0123456789abcde", "Ann"};

// "" if it is let in.
static KeelError judge(KeelMemory *memory, KeelTerms client, KeelIdentity identity)
{
    KeelBuffer hello = {.memory = memory};
    keel_hello_write(&hello, &client, &identity);
    KeelReader reader = {.bytes = hello.bytes, .size = hello.size};
    KeelIdentity heard = {0};
    KeelError reason = {""};
    KeelStatus status = keel_hello_judge(&reader, &SERVER, &heard, &reason);
    assert_int_equal(status, reason.message[0] ? KEEL_REFUSED : KEEL_OK);
    if (status == KEEL_OK) {
        assert_memory_equal(&heard, &identity, sizeof heard);
    }
    keel_buffer_free(&hello);
    return reason;
}

static void expect(KeelMemory *memory, KeelTerms client, const char *expected)
{
    KeelError reason = judge(memory, client, ANN);
    assert_string_equal(reason.message, expected);
}

static void another_game_is_refused(void **state)
{
    KeelTerms client = SERVER;
    expect(*state, client, "");
    client.game.version = "1.3";
    expect(*state, client, "the server runs the game arena 1.2, and the client arena 1.3");
    client.game = (KeelRelease){"farm", "1.2", false};
    expect(*state, client, "the server runs the game arena 1.2, and the client farm 1.2");
}

static void the_password_is_judged_before_the_mods_are_named(void **state)
{
    KeelTerms client = SERVER;
    client.mod_count = 0;
    client.password = "";
    expect(*state, client, "the server needs a password");
    client.password = "open";
    expect(*state, client, "the password is wrong");
    client.password = "open sesame!";
    expect(*state, client, "the password is wrong");
}

static void every_difference_in_shared_mods_is_named(void **state)
{
    const KeelRelease with_own[] = {{"minimap", "3", true}, {"guns", "1.0", false}};
    const KeelRelease others[] = {{"boats", "1", false}, {"guns", "0.9", false}};
    KeelTerms client = SERVER;
    client.mods = with_own;
    expect(*state, client, "");
    client.mods = others;
    expect(*state, client,
           "the mods differ: the server lacks boats 1; the client needs guns 1.0, not 0.9");
    client.mod_count = 0;
    expect(*state, client, "the mods differ: the client needs guns 1.0");
}

static void a_name_is_one_line_of_text(void **state)
{
    const char *const names[] = {"", "a\nb", "\x1b[2J", "\x7f", "\xc2\x9b"};
    for (size_t i = 0; i < KEEL_COUNT(names); i++) {
        KeelIdentity identity = {0};
        memcpy(identity.name, names[i], strlen(names[i]));
        KeelError reason = judge(*state, SERVER, identity);
        assert_non_null(strstr(reason.message, "a player's name must be"));
    }
    assert_int_equal(keel_check_player_name("Zo\xc3\xab \xc2\xa9", NULL), KEEL_OK);
}

static void another_protocol_is_refused_whatever_follows(void **state)
{
    (void)state;
    KeelIdentity identity;
    KeelError reason;
    KeelReader newer = {.bytes = "keel\x63?", .size = 6};
    assert_int_equal(keel_hello_judge(&newer, &SERVER, &identity, &reason), KEEL_REFUSED);
    assert_non_null(strstr(reason.message, "and the client 99"));
    KeelReader foreign = {.bytes = "GET / HTTP", .size = 10};
    assert_int_equal(keel_hello_judge(&foreign, &SERVER, &identity, &reason), KEEL_DAMAGED);
}

static void no_part_of_a_hello_is_let_in(void **state)
{
    KeelBuffer hello = {.memory = *state};
    keel_hello_write(&hello, &SERVER, &ANN);
    for (size_t size = 0; size < hello.size; size++) {
        KeelReader reader = {.bytes = hello.bytes, .size = size};
        KeelIdentity identity;
        assert_int_not_equal(keel_hello_judge(&reader, &SERVER, &identity, NULL), KEEL_OK);
    }
    keel_buffer_free(&hello);
}

// Saves hold these ids. The values are from another implementation of SHA-256.
static void an_id_is_the_digest_of_key_seat_and_name(void **state)
{
    (void)state;
    char id[KEEL_PLAYER_ID_SIZE];
    keel_identity_id(&ANN, 0, id);
    assert_string_equal(id, "d6a1b254f3b3e75bf0e0d43a");
    keel_identity_id(&ANN, 1, id);
    assert_string_equal(id, "ca7084706a89d004afac7fb0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(another_game_is_refused),
        MEMORY_TEST(the_password_is_judged_before_the_mods_are_named),
        MEMORY_TEST(every_difference_in_shared_mods_is_named),
        MEMORY_TEST(a_name_is_one_line_of_text),
        MEMORY_TEST(another_protocol_is_refused_whatever_follows),
        MEMORY_TEST(no_part_of_a_hello_is_let_in),
        MEMORY_TEST(an_id_is_the_digest_of_key_seat_and_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
