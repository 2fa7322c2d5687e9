#include "core/save/file.h"

#include <stdint.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

static const char MAGIC[8] = "KEELSAV\x1a";

// Where the head keeps its numbers, each of four bytes.
enum {
    VERSION = 8,
    SUMMARY_SIZE = 12,
    BODY_SIZE = 16,
    PACKED_SIZE = 20,
    SUMMARY_CHECK = 24,
    PACKED_CHECK = 28,
    HEAD_CHECK = 32,
};

enum { CHUNK = 64 << 10 };

static uint32_t get(const char *head, size_t offset)
{
    const unsigned char *bytes = (const unsigned char *)head + offset;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void put(char *head, size_t offset, size_t number)
{
    for (size_t i = 0; i < 4; i++) {
        head[offset + i] = (char)(number >> 8 * i);
    }
}

static uint32_t checksum(const char *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, size);
}

static void *zlib_allocate(void *memory, uInt count, uInt size)
{
    return keel_allocate(memory, (size_t)count * size);
}

static void zlib_free(void *memory, void *block)
{
    (void)memory;
    keel_free(block);
}

static z_stream open_stream(KeelMemory *memory, KeelSaveBytes input)
{
    return (z_stream){.next_in = (const Bytef *)input.bytes,
                      .avail_in = (uInt)input.size,
                      .zalloc = zlib_allocate,
                      .zfree = zlib_free,
                      .opaque = memory};
}

// Runs a stream until it ends, fails or has made more than `limit`. The output grows as it comes,
// so a size that is only claimed costs nothing.
static int pump(z_stream *stream, int (*step)(z_streamp, int), int flush, KeelBuffer *out,
                size_t limit)
{
    int result = Z_OK;
    while (result == Z_OK && stream->total_out <= limit) {
        stream->next_out = (Bytef *)keel_buffer_extend(out, CHUNK);
        if (!stream->next_out) {
            return Z_MEM_ERROR;
        }
        stream->avail_out = CHUNK;
        result = step(stream, flush);
        keel_buffer_truncate(out, out->size - stream->avail_out);
    }
    return result;
}

static bool append_packed(KeelBuffer *out, KeelSaveBytes body)
{
    z_stream stream = open_stream(out->memory, body);
    if (deflateInit(&stream, Z_DEFAULT_COMPRESSION) != Z_OK) {
        return false;
    }
    int result = pump(&stream, deflate, Z_FINISH, out, SIZE_MAX);
    deflateEnd(&stream);
    return result == Z_STREAM_END;
}

KeelStatus keel_save_file_pack(KeelBuffer *out, KeelSaveBytes summary, KeelSaveBytes body,
                               KeelError *error)
{
    if (summary.size > KEEL_SAVE_SUMMARY_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "a save's summary may take at most %d KiB",
                         KEEL_SAVE_SUMMARY_LIMIT >> 10);
    }
    if (body.size > KEEL_SAVE_BODY_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "a save may hold at most %d MiB",
                         KEEL_SAVE_BODY_LIMIT >> 20);
    }
    size_t start = out->size;
    keel_buffer_extend(out, KEEL_SAVE_HEAD_SIZE);
    keel_buffer_append(out, summary.bytes, summary.size);
    size_t packed = out->size;
    if (!append_packed(out, body)) {
        keel_buffer_truncate(out, start);
        return keel_fail_memory(error);
    }
    char *head = out->bytes + start;
    memcpy(head, MAGIC, sizeof MAGIC);
    put(head, VERSION, KEEL_SAVE_VERSION);
    put(head, SUMMARY_SIZE, summary.size);
    put(head, BODY_SIZE, body.size);
    put(head, PACKED_SIZE, out->size - packed);
    put(head, SUMMARY_CHECK, checksum(head + KEEL_SAVE_HEAD_SIZE, summary.size));
    put(head, PACKED_CHECK, checksum(out->bytes + packed, out->size - packed));
    put(head, HEAD_CHECK, checksum(head, HEAD_CHECK));
    return KEEL_OK;
}

static KeelStatus refuse_short(size_t size, size_t needed, KeelError *error)
{
    return keel_fail(error, KEEL_DAMAGED, "is cut short: it has %zu bytes of at least %zu", size,
                     needed);
}

static KeelStatus refuse_damaged(const char *reason, KeelError *error)
{
    return keel_fail(error, KEEL_DAMAGED, "is damaged: %s", reason);
}

static KeelStatus check_head(KeelSaveBytes file, KeelError *error)
{
    const char *head = file.bytes;
    size_t known = file.size < sizeof MAGIC ? file.size : sizeof MAGIC;
    if (known > 0 && memcmp(head, MAGIC, known) != 0) {
        return keel_fail(error, KEEL_DAMAGED, "is not a save, or is damaged at its start");
    }
    // Before all else, which a newer format may have moved.
    if (file.size >= SUMMARY_SIZE && get(head, VERSION) > KEEL_SAVE_VERSION) {
        return keel_fail(error, KEEL_REFUSED,
                         "is of a newer format (%u) than this game reads (%d); update the game",
                         (unsigned)get(head, VERSION), KEEL_SAVE_VERSION);
    }
    if (file.size < KEEL_SAVE_HEAD_SIZE) {
        return refuse_short(file.size, KEEL_SAVE_HEAD_SIZE, error);
    }
    if (get(head, HEAD_CHECK) != checksum(head, HEAD_CHECK) || get(head, VERSION) == 0) {
        return refuse_damaged("its head does not match its checksum", error);
    }
    if (get(head, SUMMARY_SIZE) > KEEL_SAVE_SUMMARY_LIMIT ||
        get(head, BODY_SIZE) > KEEL_SAVE_BODY_LIMIT) {
        return refuse_damaged("it claims to hold more than a save may", error);
    }
    return KEEL_OK;
}

KeelStatus keel_save_file_summary(KeelSaveBytes file, KeelSaveBytes *summary, KeelError *error)
{
    KeelStatus status = check_head(file, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelSaveBytes found = {file.bytes + KEEL_SAVE_HEAD_SIZE, get(file.bytes, SUMMARY_SIZE)};
    if (file.size < KEEL_SAVE_HEAD_SIZE + found.size) {
        return refuse_short(file.size, KEEL_SAVE_HEAD_SIZE + found.size, error);
    }
    if (checksum(found.bytes, found.size) != get(file.bytes, SUMMARY_CHECK)) {
        return refuse_damaged("its summary does not match its checksum", error);
    }
    *summary = found;
    return KEEL_OK;
}

static KeelStatus append_expanded(KeelBuffer *body, KeelSaveBytes packed, size_t size,
                                  KeelError *error)
{
    size_t start = body->size;
    z_stream stream = open_stream(body->memory, packed);
    if (inflateInit(&stream) != Z_OK) {
        return keel_fail_memory(error);
    }
    int result = pump(&stream, inflate, Z_NO_FLUSH, body, size);
    inflateEnd(&stream);
    if (result == Z_STREAM_END && stream.avail_in == 0 && body->size - start == size) {
        return KEEL_OK;
    }
    keel_buffer_truncate(body, start);
    return result == Z_MEM_ERROR ? keel_fail_memory(error)
                                 : refuse_damaged("it does not expand as its head says", error);
}

KeelStatus keel_save_file_unpack(KeelSaveBytes file, KeelSaveBytes *summary, KeelBuffer *body,
                                 KeelError *error)
{
    KeelSaveBytes found;
    KeelStatus status = keel_save_file_summary(file, &found, error);
    if (status != KEEL_OK) {
        return status;
    }
    size_t start = KEEL_SAVE_HEAD_SIZE + found.size;
    KeelSaveBytes packed = {file.bytes + start, get(file.bytes, PACKED_SIZE)};
    if (file.size - start < packed.size) {
        return refuse_short(file.size, start + packed.size, error);
    }
    if (file.size - start > packed.size) {
        return refuse_damaged("it goes on after its end", error);
    }
    if (checksum(packed.bytes, packed.size) != get(file.bytes, PACKED_CHECK)) {
        return refuse_damaged("its contents do not match their checksum", error);
    }
    status = append_expanded(body, packed, get(file.bytes, BODY_SIZE), error);
    if (status == KEEL_OK && summary) {
        *summary = found;
    }
    return status;
}
