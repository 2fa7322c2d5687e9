#include "bindings/net/network_private.h"
#include "core/base/encoding.h"
#include "core/base/text.h"

enum { FILE_LIMIT = 4096 };

static const char DIGITS[] = "0123456789abcdef";

// A key is hexadecimal digits, so that its file can be copied as text.
static KeelStatus make_key(const Runtime *runtime, uint8_t key[KEEL_KEY_SIZE], KeelError *error)
{
    const KeelPlatform *platform = runtime->platform;
    if (!platform->fill_random || !platform->fill_random(platform->context, key, KEEL_KEY_SIZE)) {
        return keel_fail(error, KEEL_IO_ERROR,
                         "the system gives no random bytes for a player's key");
    }
    for (size_t i = 0; i < KEEL_KEY_SIZE; i++) {
        key[i] = (uint8_t)DIGITS[key[i] % 16];
    }
    return KEEL_OK;
}

static bool parse_key(const char *text, uint8_t key[KEEL_KEY_SIZE])
{
    static const char SPACES[] = " \t\r\n";
    const char *digits = text + strspn(text, SPACES);
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    const char *rest = digits + count;
    if (count != KEEL_KEY_SIZE || rest[strspn(rest, SPACES)] != '\0') {
        return false;
    }
    for (size_t i = 0; i < KEEL_KEY_SIZE; i++) {
        key[i] = (uint8_t)keel_lower(digits[i]);
    }
    return true;
}

static KeelStatus read_key(const Runtime *runtime, const char *path, uint8_t key[KEEL_KEY_SIZE],
                           KeelError *error)
{
    const KeelFileSystem *files = &runtime->platform->files;
    KeelBuffer bytes = {.memory = runtime->memory};
    KeelBuffer text = {.memory = runtime->memory};
    KeelEncoding encoding;
    KeelStatus status = files->read(files->context, path, FILE_LIMIT, &bytes, error);
    if (status == KEEL_OK && (keel_encoding_read(keel_buffer_text(&bytes), bytes.size, &encoding,
                                                 &text, NULL) != KEEL_OK ||
                              !parse_key(keel_buffer_text(&text), key))) {
        status = keel_fail(error, KEEL_DAMAGED,
                           "%s should hold %d hexadecimal digits; restore it, or delete it to join "
                           "as a new player",
                           path, KEEL_KEY_SIZE);
    }
    keel_buffer_free(&bytes);
    keel_buffer_free(&text);
    return status;
}

static void store_key(const Runtime *runtime, const char *path, const uint8_t key[KEEL_KEY_SIZE])
{
    const KeelFileSystem *files = &runtime->platform->files;
    KeelError error;
    if (files->replace(files->context, path, key, KEEL_KEY_SIZE, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_WARNING, "servers will not know this player again: %s",
                    error.message);
    }
}

KeelStatus player_key_load(Runtime *runtime, uint8_t key[KEEL_KEY_SIZE], KeelError *error)
{
    if (!runtime->user_folder) {
        return make_key(runtime, key, error);
    }
    KeelBuffer path = {.memory = runtime->memory};
    keel_buffer_format(&path, "%s/player.key", runtime->user_folder);
    KeelStatus status =
        path.failed ? keel_fail_memory(error) : read_key(runtime, path.bytes, key, error);
    if (status == KEEL_NOT_FOUND) {
        status = make_key(runtime, key, error);
        if (status == KEEL_OK) {
            store_key(runtime, path.bytes, key);
        }
    }
    keel_buffer_free(&path);
    return status;
}
