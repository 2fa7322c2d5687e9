// Calls, relayed messages and settings, as bytes. Each writer begins with the kind,
// and each reader takes a whole body, which may be anything. docs/net-protocol.md has the bytes.
#pragma once

#include "core/base/tags.h"
#include "core/net/wire.h"

enum {
    KEEL_CALL_ARGUMENT_LIMIT = 32,
    KEEL_CALL_NAME_SIZE = 512, // has room for the name of any component type or method
};

typedef struct KeelCallArguments {
    size_t count;
    KeelValue items[KEEL_CALL_ARGUMENT_LIMIT];
} KeelCallArguments;

typedef struct KeelCall {
    KeelReference actor; // 0 if the reader lacks it
    char component[KEEL_CALL_NAME_SIZE];
    char method[KEEL_CALL_NAME_SIZE];
    KeelCallArguments arguments;
} KeelCall;

KeelStatus keel_call_write(KeelBuffer *out, const KeelCodec *codec, const KeelCall *call,
                           KeelError *error);

// After a success, release the call.
KeelStatus keel_call_read(KeelReader *body, const KeelCodec *codec, KeelMemory *memory,
                          KeelCall *call, KeelError *error);
void keel_call_release(KeelCall *call);

typedef struct KeelRelay {
    char channel[KEEL_TAG_LIMIT + 1];
    KeelValue payload;
} KeelRelay;

// The channels on which Keel itself speaks tell of one machine, and never cross to another.
KeelStatus keel_relay_check_channel(const char *channel, KeelError *error);

KeelStatus keel_relay_write(KeelBuffer *out, const KeelCodec *codec, const KeelRelay *relay,
                            KeelError *error);

// The channel and the payload are read apart, so that a payload that nobody wants costs nothing.
// The payload is owned.
KeelStatus keel_relay_read_channel(KeelReader *body, KeelRelay *relay, KeelError *error);
KeelStatus keel_relay_read_payload(KeelReader *body, const KeelCodec *codec, KeelMemory *memory,
                                   KeelRelay *relay, KeelError *error);

// A setting's "PACKAGE:BLOCK.KEY" and its text. Both are read as owned strings.
void keel_setting_message_write(KeelBuffer *out, const char *name, const KeelBuffer *text);
KeelStatus keel_setting_message_read(KeelReader *body, KeelMemory *memory, KeelValue *name,
                                     KeelValue *text, KeelError *error);
