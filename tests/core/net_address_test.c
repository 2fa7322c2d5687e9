#include "core/base/array.h"
#include "core/net/address.h"
#include "tests/core/support/test.h"

static void reads_addresses_as_people_write_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        const char *host;
        int port;
    } cases[] = {
        {"7777", "127.0.0.1", 7777},
        {"0.0.0.0:65535", "0.0.0.0", 65535},
        {"Play-1.example:1", "Play-1.example", 1},
        {" localhost:0080\r\n", "localhost", 80},
        {"0", "127.0.0.1", 0},
    };
    for (size_t i = 0; i < KEEL_COUNT(cases); i++) {
        KeelAddress address;
        assert_int_equal(keel_address_parse(cases[i].text, KEEL_ADDRESS_TO_LISTEN, &address, NULL),
                         KEEL_OK);
        assert_string_equal(address.host, cases[i].host);
        assert_int_equal(address.port, cases[i].port);
    }
}

static void assert_refused(const char *text, const char *advice)
{
    KeelAddress address;
    KeelError error;
    assert_int_equal(keel_address_parse(text, KEEL_ADDRESS_TO_CONNECT, &address, &error),
                     KEEL_INVALID);
    assert_non_null(strstr(error.message, advice));
}

static void says_what_is_wrong_with_others(void **state)
{
    (void)state;
    static const char *const bad_ports[] = {
        "", "0", "localhost", "a:", "a:65536", "a:-1", "a:1 2", "a:99999999999999999999999",
    };
    for (size_t i = 0; i < KEEL_COUNT(bad_ports); i++) {
        assert_refused(bad_ports[i], "a port from 1 to 65535");
    }
    assert_refused("[::1]:80", "IPv4");
    assert_refused(":80", "before the colon");
    assert_refused("a b:80", "before the colon");

    char long_name[KEEL_MAX_HOST_NAME + 4];
    memset(long_name, 'a', sizeof long_name);
    memcpy(long_name + KEEL_MAX_HOST_NAME + 1, ":1", 3);
    assert_refused(long_name, "before the colon");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_addresses_as_people_write_them),
        cmocka_unit_test(says_what_is_wrong_with_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
