// The names of keys: SDL's, in lower case. A key that types a character is named by it, in any
// script, and the others by words such as "space" and "left shift".
#pragma once

#include "core/base/status.h"
#include "core/input/event.h"

#include <stddef.h>

typedef struct KeelKey {
    char name[KEEL_EVENT_TEXT_SIZE];
} KeelKey;

// Reads a name in any letter case. "" is no key, and is never down. The message of an unknown name
// suggests the nearest.
KeelStatus keel_key_read(const char *name, size_t size, KeelKey *key, KeelError *error);

// What the key types with no modifier, or NULL. It lives as long as `key`.
const char *keel_key_text(const KeelKey *key);
