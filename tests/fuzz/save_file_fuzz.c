// Reads the input as a file, again with its checksums mended, and packs it as a body.
#include "core/save/file.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <zlib.h>

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    KeelSaveBytes body = {"a body, a body, a body", 22};
    return index == 0 && keel_save_file_pack(out, (KeelSaveBytes){0}, body, NULL) == KEEL_OK;
}

static void put_checksum(char *at, const char *bytes, size_t size)
{
    uLong checksum = crc32_z(0, (const Bytef *)bytes, size);
    for (int i = 0; i < 4; i++) {
        at[i] = (char)(checksum >> 8 * i);
    }
}

static void read_file(KeelMemory *memory, KeelSaveBytes file, const KeelSaveBytes *expected)
{
    KeelBuffer body = {.memory = memory};
    KeelError error;
    KeelStatus status = keel_save_file_unpack(file, NULL, &body, &error);
    FUZZ_CHECK(status == KEEL_OK || body.size == 0);
    FUZZ_CHECK(!expected || status == KEEL_NO_MEMORY ||
               (status == KEEL_OK && body.size == expected->size &&
                memcmp(body.bytes, expected->bytes, body.size) == 0));
    keel_buffer_free(&body);
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    KeelSaveBytes input = {bytes, size};
    read_file(memory, input, NULL);
    KeelBuffer file = {.memory = memory};
    keel_buffer_append(&file, bytes, size);
    if (file.size >= KEEL_SAVE_HEAD_SIZE) {
        put_checksum(file.bytes + 28, file.bytes + KEEL_SAVE_HEAD_SIZE, size - KEEL_SAVE_HEAD_SIZE);
        put_checksum(file.bytes + 32, file.bytes, 32);
        read_file(memory, (KeelSaveBytes){file.bytes, size}, NULL);
    }
    keel_buffer_free(&file);
    if (keel_save_file_pack(&file, (KeelSaveBytes){0}, input, NULL) == KEEL_OK) {
        read_file(memory, (KeelSaveBytes){file.bytes, file.size}, &input);
    }
    keel_buffer_free(&file);
}
