// The console's frames as bytes, which docs/console-protocol.md lays out. What each frame means is
// in core/base/console_port.h.
#pragma once

#include "core/base/buffer.h"
#include "core/base/console_port.h"

enum {
    KEEL_CONSOLE_VERSION = 1,
    KEEL_CONSOLE_NAME_LIMIT = 255,
    KEEL_CONSOLE_REQUEST_LIMIT = 1 << 20, // of the text in a client's frame
    KEEL_CONSOLE_REPLY_LIMIT = 16 << 20,  // of the text in a game's frame
};

// Appends the frame, and before a HELLO the magic and the version. A longer name is cut.
// KEEL_TOO_LARGE if the text is over its limit, or KEEL_NO_MEMORY.
KeelStatus keel_console_encode(KeelBuffer *out, const KeelConsoleFrame *frame);

typedef enum KeelConsoleSender {
    KEEL_CONSOLE_FROM_CLIENT,
    KEEL_CONSOLE_FROM_GAME,
} KeelConsoleSender;

// Reads one direction of one connection, and holds one frame at most. Start with
// `(KeelConsoleDecoder){.sender = ..., .body.memory = memory}`; the rest is private.
typedef struct KeelConsoleDecoder {
    KeelConsoleSender sender;
    KeelBuffer body;
    unsigned char header[11];
    size_t header_size;
    size_t greeting_size;
    bool has_hello;
} KeelConsoleDecoder;

// Takes bytes from the front of `*bytes`, moving it and `*size` on, until a frame is whole or none
// are left. `frame->kind` is 0 if more are needed. A frame lasts until the next call.
// Fails with KEEL_DAMAGED (not this protocol), KEEL_REFUSED (another version of it),
// KEEL_TOO_LARGE or KEEL_NO_MEMORY, after which the decoder can only be freed.
KeelStatus keel_console_decode(KeelConsoleDecoder *decoder, const char **bytes, size_t *size,
                               KeelConsoleFrame *frame, KeelError *error);

void keel_console_decoder_free(KeelConsoleDecoder *decoder);
