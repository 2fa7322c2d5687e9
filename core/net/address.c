#include "core/net/address.h"

#include <stdbool.h>
#include <string.h>

#define SPACES " \t\r\n"
#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

// -1 unless the text is a port, with nothing but spaces after it.
static long parse_port(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || text[digits + strspn(text + digits, SPACES)] != '\0') {
        return -1;
    }
    long port = 0;
    for (size_t i = 0; i < digits && port <= UINT16_MAX; i++) {
        port = port * 10 + (text[i] - '0');
    }
    return port <= UINT16_MAX ? port : -1;
}

static bool is_host(const char *text, size_t size)
{
    return size > 0 && size <= KEEL_MAX_HOST_NAME && strspn(text, HOST_LETTERS) == size;
}

KeelStatus keel_address_parse(const char *text, KeelAddressUse use, KeelAddress *address,
                              KeelError *error)
{
    text += strspn(text, SPACES);
    const char *colon = strchr(text, ':');
    if (colon && strchr(colon + 1, ':')) {
        return keel_fail(error, KEEL_INVALID,
                         "'%.300s' is not an address: write HOST:PORT, with a name or an IPv4 "
                         "number as the host",
                         text);
    }
    long port = parse_port(colon ? colon + 1 : text);
    long lowest = use == KEEL_ADDRESS_TO_LISTEN ? 0 : 1;
    if (port < lowest) {
        return keel_fail(error, KEEL_INVALID,
                         "'%.300s' is not an address: write HOST:PORT or PORT, with a port from "
                         "%ld to 65535",
                         text, lowest);
    }
    if (!colon) {
        *address = (KeelAddress){.host = "127.0.0.1", .port = (uint16_t)port};
        return KEEL_OK;
    }
    size_t host_size = (size_t)(colon - text);
    if (!is_host(text, host_size)) {
        return keel_fail(error, KEEL_INVALID,
                         "'%.300s' is not an address: write a name or an IPv4 number before the "
                         "colon, or the port alone for this machine",
                         text);
    }
    *address = (KeelAddress){.port = (uint16_t)port};
    memcpy(address->host, text, host_size);
    return KEEL_OK;
}
