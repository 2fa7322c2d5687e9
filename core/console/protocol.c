#include "core/console/protocol.h"

#include <string.h>

// The last byte is the version.
static const char GREETING[] = {'K', 'E', 'E', 'L', 'C', 'O', 'N', KEEL_CONSOLE_VERSION};

enum { KIND_AT = 0, DETAIL_AT = 1, NUMBER_AT = 2, NAME_SIZE_AT = 6, TEXT_SIZE_AT = 7 };
enum { HEADER_SIZE = sizeof((KeelConsoleDecoder *)0)->header };

static void write_number(unsigned char *bytes, uint32_t number)
{
    for (int i = 0; i < 4; i++) {
        bytes[i] = (unsigned char)(number >> (24 - 8 * i));
    }
}

static uint32_t read_number(const unsigned char *bytes)
{
    uint32_t number = 0;
    for (int i = 0; i < 4; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

static size_t text_limit(int kind)
{
    return kind <= KEEL_CONSOLE_INTERRUPT ? KEEL_CONSOLE_REQUEST_LIMIT : KEEL_CONSOLE_REPLY_LIMIT;
}

KeelStatus keel_console_encode(KeelBuffer *out, const KeelConsoleFrame *frame)
{
    if (frame->size > text_limit((int)frame->kind)) {
        return KEEL_TOO_LARGE;
    }
    size_t greeting_size = frame->kind == KEEL_CONSOLE_HELLO ? sizeof GREETING : 0;
    const char *name = frame->name ? frame->name : "";
    size_t name_size = strlen(name);
    name_size = name_size < KEEL_CONSOLE_NAME_LIMIT ? name_size : KEEL_CONSOLE_NAME_LIMIT;

    unsigned char header[HEADER_SIZE];
    header[KIND_AT] = (unsigned char)frame->kind;
    header[DETAIL_AT] = frame->detail;
    write_number(header + NUMBER_AT, frame->number);
    header[NAME_SIZE_AT] = (unsigned char)name_size;
    write_number(header + TEXT_SIZE_AT, (uint32_t)frame->size);

    size_t start = out->size;
    keel_buffer_append(out, GREETING, greeting_size);
    keel_buffer_append(out, header, sizeof header);
    keel_buffer_append(out, name, name_size);
    keel_buffer_append(out, frame->text ? frame->text : "", frame->size);
    if (out->failed) {
        keel_buffer_truncate(out, start);
        return KEEL_NO_MEMORY;
    }
    return KEEL_OK;
}

static KeelStatus take_greeting_byte(KeelConsoleDecoder *decoder, char byte, KeelError *error)
{
    size_t position = decoder->greeting_size++;
    if (byte == GREETING[position]) {
        return KEEL_OK;
    }
    if (position + 1 < sizeof GREETING) {
        return keel_fail(error, KEEL_DAMAGED, "this is not Keel's console protocol");
    }
    bool is_game = decoder->sender == KEEL_CONSOLE_FROM_CLIENT;
    int theirs = (unsigned char)byte;
    return keel_fail(error, KEEL_REFUSED,
                     "the game speaks version %d of the console protocol and the client version "
                     "%d; attach with the keel that runs the game",
                     is_game ? KEEL_CONSOLE_VERSION : theirs,
                     is_game ? theirs : KEEL_CONSOLE_VERSION);
}

static bool is_expected(const KeelConsoleDecoder *decoder, int kind)
{
    if (!decoder->has_hello) {
        return kind == KEEL_CONSOLE_HELLO;
    }
    if (decoder->sender == KEEL_CONSOLE_FROM_CLIENT) {
        return kind >= KEEL_CONSOLE_EVALUATE && kind <= KEEL_CONSOLE_INTERRUPT;
    }
    return kind >= KEEL_CONSOLE_PRINTED && kind <= KEEL_CONSOLE_GOODBYE;
}

static KeelStatus take_header_byte(KeelConsoleDecoder *decoder, char byte, KeelError *error)
{
    decoder->header[decoder->header_size++] = (unsigned char)byte;
    int kind = decoder->header[KIND_AT];
    if (!is_expected(decoder, kind)) {
        return keel_fail(error, KEEL_DAMAGED, "a console frame of kind %d does not belong here",
                         kind);
    }
    if (decoder->header_size < HEADER_SIZE) {
        return KEEL_OK;
    }
    size_t size = read_number(decoder->header + TEXT_SIZE_AT);
    if (size > text_limit(kind)) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "a console frame of %zu bytes is over the limit of %zu MiB", size,
                         text_limit(kind) >> 20);
    }
    return KEEL_OK;
}

// The body grows with what has come, so a size that is only claimed costs nothing.
static bool fill_body(KeelBuffer *body, size_t total, const char **bytes, size_t *size)
{
    size_t missing = body->size < total ? total - body->size : 0;
    size_t taken = missing < *size ? missing : *size;
    keel_buffer_append(body, *bytes, taken);
    *bytes += taken;
    *size -= taken;
    return body->size >= total;
}

// The body is kept as the name, a NUL and the text.
static bool take_body(KeelConsoleDecoder *decoder, const char **bytes, size_t *size)
{
    size_t name_size = decoder->header[NAME_SIZE_AT];
    if (!fill_body(&decoder->body, name_size, bytes, size)) {
        return false;
    }
    if (decoder->body.size == name_size) {
        keel_buffer_append_byte(&decoder->body, '\0');
    }
    size_t text_size = read_number(decoder->header + TEXT_SIZE_AT);
    return fill_body(&decoder->body, name_size + 1 + text_size, bytes, size);
}

KeelStatus keel_console_decode(KeelConsoleDecoder *decoder, const char **bytes, size_t *size,
                               KeelConsoleFrame *frame, KeelError *error)
{
    *frame = (KeelConsoleFrame){0};
    if (decoder->header_size == 0) {
        keel_buffer_free(&decoder->body);
    }
    while (decoder->header_size < HEADER_SIZE) {
        if (*size == 0) {
            return KEEL_OK;
        }
        char byte = *(*bytes)++;
        (*size)--;
        KeelStatus status = decoder->greeting_size < sizeof GREETING
                                ? take_greeting_byte(decoder, byte, error)
                                : take_header_byte(decoder, byte, error);
        if (status != KEEL_OK) {
            return status;
        }
    }
    if (!take_body(decoder, bytes, size)) {
        return decoder->body.failed ? keel_fail_memory(error) : KEEL_OK;
    }
    *frame = (KeelConsoleFrame){
        .kind = decoder->header[KIND_AT],
        .detail = decoder->header[DETAIL_AT],
        .number = read_number(decoder->header + NUMBER_AT),
        .name = decoder->body.bytes,
        .text = decoder->body.bytes + decoder->header[NAME_SIZE_AT] + 1,
        .size = read_number(decoder->header + TEXT_SIZE_AT),
    };
    decoder->header_size = 0;
    decoder->has_hello = true;
    return KEEL_OK;
}

void keel_console_decoder_free(KeelConsoleDecoder *decoder)
{
    keel_buffer_free(&decoder->body);
}
