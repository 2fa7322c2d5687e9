// Addresses as people write them: "HOST:PORT", or "PORT" for loopback.
#pragma once

#include "core/base/status.h"

#include <stdint.h>

enum { KEEL_MAX_HOST_NAME = 253 };

typedef struct KeelAddress {
    char host[KEEL_MAX_HOST_NAME + 1]; // a name or an IPv4 number, not yet looked up
    uint16_t port;
} KeelAddress;

typedef enum KeelAddressUse {
    KEEL_ADDRESS_TO_LISTEN, // port 0 stands for any free one
    KEEL_ADDRESS_TO_CONNECT,
} KeelAddressUse;

// KEEL_INVALID with what to write instead. Spaces around the address are ignored.
KeelStatus keel_address_parse(const char *text, KeelAddressUse use, KeelAddress *address,
                              KeelError *error);
