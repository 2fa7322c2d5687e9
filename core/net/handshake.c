#include "core/net/handshake.h"

#include "core/base/text.h"

#include <sha2.h>
#include <stdio.h>
#include <string.h>

static const char MAGIC[4] = {'k', 'e', 'e', 'l'};

enum { TEXT_SIZE = 256 };

// A release as the client gave it.
typedef struct Claim {
    char name[TEXT_SIZE];
    char version[TEXT_SIZE];
} Claim;

static void write_release(KeelBuffer *out, const KeelRelease *release)
{
    keel_write_text(out, release->name);
    keel_write_text(out, release->version);
}

void keel_hello_write(KeelBuffer *out, const KeelTerms *terms, const KeelIdentity *identity)
{
    keel_buffer_append(out, MAGIC, sizeof MAGIC);
    keel_write_unsigned(out, KEEL_PROTOCOL_VERSION);
    write_release(out, &terms->game);
    keel_write_text(out, terms->password);
    keel_buffer_append(out, identity->key, KEEL_KEY_SIZE);
    keel_write_text(out, identity->name);
    for (size_t i = 0; i < terms->mod_count; i++) {
        if (!terms->mods[i].is_optional) {
            write_release(out, &terms->mods[i]);
        }
    }
}

static bool read_claim(KeelReader *hello, Claim *claim)
{
    keel_read_text(hello, claim->name, sizeof claim->name);
    keel_read_text(hello, claim->version, sizeof claim->version);
    return !hello->failed;
}

static KeelStatus judge_protocol(KeelReader *hello, KeelError *reason)
{
    KeelReader magic = keel_read_raw(hello, sizeof MAGIC);
    uint64_t version = keel_read_unsigned(hello);
    if (hello->failed || memcmp(magic.bytes, MAGIC, sizeof MAGIC) != 0) {
        return keel_fail(reason, KEEL_DAMAGED, "the client does not speak Keel's protocol");
    }
    if (version != KEEL_PROTOCOL_VERSION) {
        return keel_fail(reason, KEEL_REFUSED,
                         "the server speaks protocol %d, and the client %llu; use the same "
                         "version of Keel on both",
                         KEEL_PROTOCOL_VERSION, (unsigned long long)version);
    }
    return KEEL_OK;
}

static KeelStatus judge_game(KeelReader *hello, const KeelRelease *game, KeelError *reason)
{
    Claim claim;
    if (read_claim(hello, &claim) &&
        (strcmp(claim.name, game->name) != 0 || strcmp(claim.version, game->version) != 0)) {
        return keel_fail(reason, KEEL_REFUSED,
                         "the server runs the game %s %s, and the client %s %s", game->name,
                         game->version, claim.name, claim.version);
    }
    return keel_reader_check(hello, reason);
}

KeelStatus keel_check_password(const char *password, KeelError *error)
{
    size_t size = strlen(password);
    if (size > KEEL_PASSWORD_LIMIT || !keel_text_is_utf8(password, size)) {
        return keel_fail(error, KEEL_INVALID, "a password must be UTF-8 of at most %d bytes",
                         KEEL_PASSWORD_LIMIT);
    }
    return KEEL_OK;
}

// Takes as long however much of it is right.
static bool is_password(const char given[KEEL_PASSWORD_LIMIT + 1], const char *password)
{
    char padded[KEEL_PASSWORD_LIMIT + 1] = {0};
    snprintf(padded, sizeof padded, "%s", password);
    int difference = 0;
    for (size_t i = 0; i < sizeof padded; i++) {
        difference |= given[i] ^ padded[i];
    }
    return difference == 0;
}

static KeelStatus judge_password(KeelReader *hello, const char *password, KeelError *reason)
{
    char given[KEEL_PASSWORD_LIMIT + 1] = {0};
    keel_read_text(hello, given, sizeof given);
    if (!hello->failed && password[0] && !is_password(given, password)) {
        return keel_fail(reason, KEEL_REFUSED, "%s",
                         given[0] ? "the password is wrong" : "the server needs a password");
    }
    return keel_reader_check(hello, reason);
}

KeelStatus keel_check_player_name(const char *name, KeelError *error)
{
    size_t size = strlen(name);
    bool is_valid = size > 0 && size <= KEEL_PLAYER_TEXT_LIMIT && keel_text_is_utf8(name, size);
    const uint8_t *bytes = (const uint8_t *)name;
    for (size_t i = 0; is_valid && i < size; i++) {
        bool is_upper_control = bytes[i] == 0xc2 && bytes[i + 1] < 0xa0;
        is_valid = bytes[i] >= ' ' && bytes[i] != 0x7f && !is_upper_control;
    }
    if (!is_valid) {
        return keel_fail(error, KEEL_INVALID,
                         "a player's name must be UTF-8 of 1 to %d bytes, with no control "
                         "characters",
                         KEEL_PLAYER_TEXT_LIMIT);
    }
    return KEEL_OK;
}

static KeelStatus judge_identity(KeelReader *hello, KeelIdentity *identity, KeelError *reason)
{
    KeelReader key = keel_read_raw(hello, KEEL_KEY_SIZE);
    memcpy(identity->key, key.bytes, key.size);
    keel_read_text(hello, identity->name, sizeof identity->name);
    if (!hello->failed && keel_check_player_name(identity->name, reason) != KEEL_OK) {
        return KEEL_REFUSED;
    }
    return keel_reader_check(hello, reason);
}

static const KeelRelease *find_mod(const KeelTerms *terms, const char *name)
{
    for (size_t i = 0; i < terms->mod_count; i++) {
        if (strcmp(terms->mods[i].name, name) == 0) {
            return &terms->mods[i];
        }
    }
    return NULL;
}

static bool claims_mod(KeelReader claims, const char *name)
{
    Claim claim;
    while (keel_reader_has_more(&claims) && read_claim(&claims, &claim)) {
        if (strcmp(claim.name, name) == 0) {
            return true;
        }
    }
    return false;
}

// All of them, so that the player can mend them in one go.
typedef struct Differences {
    KeelError text;
    const char *separator;
} Differences;

static void add_difference(Differences *differences, const char *words, const char *name,
                           const char *version)
{
    keel_error_set(&differences->text, "%s%s%s %s %s", differences->text.message,
                   differences->separator, words, name, version);
    differences->separator = "; ";
}

static KeelStatus judge_mods(KeelReader *hello, const KeelTerms *terms, KeelError *reason)
{
    const KeelReader claims = *hello;
    Differences differences = {.separator = ""};
    Claim claim;
    while (keel_reader_has_more(hello) && read_claim(hello, &claim)) {
        const KeelRelease *mod = find_mod(terms, claim.name);
        if (!mod) {
            add_difference(&differences, "the server lacks", claim.name, claim.version);
        } else if (strcmp(mod->version, claim.version) != 0) {
            add_difference(&differences, "the client needs", mod->name, mod->version);
            keel_error_set(&differences.text, "%s, not %s", differences.text.message,
                           claim.version);
        }
    }
    for (size_t i = 0; i < terms->mod_count; i++) {
        const KeelRelease *mod = &terms->mods[i];
        if (!mod->is_optional && !claims_mod(claims, mod->name)) {
            add_difference(&differences, "the client needs", mod->name, mod->version);
        }
    }
    if (!hello->failed && differences.text.message[0]) {
        return keel_fail(reason, KEEL_REFUSED, "the mods differ: %s", differences.text.message);
    }
    return keel_reader_check(hello, reason);
}

KeelStatus keel_hello_judge(KeelReader *hello, const KeelTerms *terms, KeelIdentity *identity,
                            KeelError *reason)
{
    KeelStatus status = judge_protocol(hello, reason);
    if (status == KEEL_OK) {
        status = judge_game(hello, &terms->game, reason);
    }
    if (status == KEEL_OK) {
        status = judge_password(hello, terms->password, reason);
    }
    if (status == KEEL_OK) {
        status = judge_identity(hello, identity, reason);
    }
    return status == KEEL_OK ? judge_mods(hello, terms, reason) : status;
}

void keel_identity_id(const KeelIdentity *identity, uint32_t seat, char id[KEEL_PLAYER_ID_SIZE])
{
    const uint8_t seat_bytes[] = {(uint8_t)seat, (uint8_t)(seat >> 8), (uint8_t)(seat >> 16),
                                  (uint8_t)(seat >> 24)};
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, identity->key, KEEL_KEY_SIZE);
    SHA256Update(&context, seat_bytes, sizeof seat_bytes);
    SHA256Update(&context, (const uint8_t *)identity->name, strlen(identity->name));
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Final(digest, &context);
    for (size_t i = 0; i < KEEL_PLAYER_ID_SIZE / 2; i++) {
        snprintf(id + 2 * i, 3, "%02x", digest[i]);
    }
}
