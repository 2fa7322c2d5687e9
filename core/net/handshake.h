// A client's first message, and what a server makes of it.
#pragma once

#include "core/net/wire.h"
#include "core/world/players.h"

enum {
    KEEL_KEY_SIZE = 32,
    KEEL_PASSWORD_LIMIT = 255, // bytes
    KEEL_PLAYER_ID_SIZE = 25,  // of one that is made from a key, with the NUL
};

typedef struct KeelRelease {
    const char *name;
    const char *version;
    bool is_optional; // the other end need not have it
} KeelRelease;

// What both ends must agree on. All is borrowed.
typedef struct KeelTerms {
    KeelRelease game;
    const KeelRelease *mods;
    size_t mod_count;
    const char *password; // "" for none
} KeelTerms;

typedef struct KeelIdentity {
    uint8_t key[KEEL_KEY_SIZE]; // the client's secret
    char name[KEEL_PLAYER_TEXT_LIMIT + 1];
} KeelIdentity;

// The body of KEEL_MESSAGE_HELLO.
void keel_hello_write(KeelBuffer *out, const KeelTerms *terms, const KeelIdentity *identity);

// KEEL_REFUSED or KEEL_DAMAGED, with words for the client's player.
KeelStatus keel_hello_judge(KeelReader *hello, const KeelTerms *terms, KeelIdentity *identity,
                            KeelError *reason);

KeelStatus keel_check_password(const char *password, KeelError *error);

// A name is UTF-8 of 1 to KEEL_PLAYER_TEXT_LIMIT bytes, without control characters.
KeelStatus keel_check_player_name(const char *name, KeelError *error);

// A digest of the key and the name: all may see it, and nobody gets it without the key. `seat`
// tells apart those who are connected with the same two at once.
void keel_identity_id(const KeelIdentity *identity, uint32_t seat, char id[KEEL_PLAYER_ID_SIZE]);
