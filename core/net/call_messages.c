#include "core/net/call_messages.h"

#include <string.h>

KeelStatus keel_call_write(KeelBuffer *out, const KeelCodec *codec, const KeelCall *call,
                           KeelError *error)
{
    keel_write_byte(out, KEEL_MESSAGE_CALL);
    KeelStatus status = keel_codec_encode(codec, out, keel_reference(call->actor), error);
    keel_write_text(out, call->component);
    keel_write_text(out, call->method);
    keel_write_unsigned(out, call->arguments.count);
    for (size_t i = 0; status == KEEL_OK && i < call->arguments.count; i++) {
        status = keel_codec_encode(codec, out, call->arguments.items[i], error);
    }
    return out->failed ? keel_fail_memory(error) : status;
}

static KeelStatus read_actor(KeelReader *body, const KeelCodec *codec, KeelMemory *memory,
                             KeelReference *actor, KeelError *error)
{
    KeelValue value = {0};
    KeelStatus status = keel_read_value(body, codec, memory, &value, error);
    *actor = value.type == KEEL_ACTOR ? value.reference : 0;
    body->failed |= value.type != KEEL_ACTOR && value.type != KEEL_NIL;
    keel_value_release(value);
    return status;
}

KeelStatus keel_call_read(KeelReader *body, const KeelCodec *codec, KeelMemory *memory,
                          KeelCall *call, KeelError *error)
{
    *call = (KeelCall){0};
    KeelStatus status = read_actor(body, codec, memory, &call->actor, error);
    keel_read_text(body, call->component, sizeof call->component);
    keel_read_text(body, call->method, sizeof call->method);
    call->arguments.count = (size_t)keel_read_at_most(body, KEEL_CALL_ARGUMENT_LIMIT);
    for (size_t i = 0; status == KEEL_OK && i < call->arguments.count; i++) {
        status = keel_read_value(body, codec, memory, &call->arguments.items[i], error);
    }
    status = status == KEEL_OK ? keel_reader_finish(body, error) : status;
    if (status != KEEL_OK) {
        keel_call_release(call);
    }
    return status;
}

void keel_call_release(KeelCall *call)
{
    for (size_t i = 0; i < call->arguments.count; i++) {
        keel_value_release(call->arguments.items[i]);
    }
    call->arguments.count = 0;
}

KeelStatus keel_relay_check_channel(const char *channel, KeelError *error)
{
    KeelStatus status = keel_tag_check(channel, strlen(channel), error);
    if (status == KEEL_OK && keel_tag_matches(channel, "Keel.Message")) {
        return keel_fail(error, KEEL_INVALID,
                         "%s is Keel's own, and stays on its machine; choose another channel",
                         channel);
    }
    return status;
}

KeelStatus keel_relay_write(KeelBuffer *out, const KeelCodec *codec, const KeelRelay *relay,
                            KeelError *error)
{
    keel_write_byte(out, KEEL_MESSAGE_RELAY);
    keel_write_text(out, relay->channel);
    KeelStatus status = keel_codec_encode(codec, out, relay->payload, error);
    return out->failed ? keel_fail_memory(error) : status;
}

KeelStatus keel_relay_read_channel(KeelReader *body, KeelRelay *relay, KeelError *error)
{
    *relay = (KeelRelay){0};
    keel_read_text(body, relay->channel, sizeof relay->channel);
    body->failed |= keel_relay_check_channel(relay->channel, NULL) != KEEL_OK;
    return keel_reader_check(body, error);
}

KeelStatus keel_relay_read_payload(KeelReader *body, const KeelCodec *codec, KeelMemory *memory,
                                   KeelRelay *relay, KeelError *error)
{
    KeelStatus status = keel_read_value(body, codec, memory, &relay->payload, error);
    status = status == KEEL_OK ? keel_reader_finish(body, error) : status;
    if (status != KEEL_OK) {
        keel_value_release(relay->payload);
        relay->payload = (KeelValue){0};
    }
    return status;
}

void keel_setting_message_write(KeelBuffer *out, const char *name, const KeelBuffer *text)
{
    keel_write_byte(out, KEEL_MESSAGE_SETTING);
    keel_write_text(out, name);
    keel_write_bytes(out, keel_buffer_text(text), text->size);
}

KeelStatus keel_setting_message_read(KeelReader *body, KeelMemory *memory, KeelValue *name,
                                     KeelValue *text, KeelError *error)
{
    KeelReader name_bytes = keel_read_bytes(body);
    KeelReader text_bytes = keel_read_bytes(body);
    KeelStatus status = keel_reader_finish(body, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (keel_string_new(memory, name_bytes.bytes, name_bytes.size, name) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    if (keel_string_new(memory, text_bytes.bytes, text_bytes.size, text) != KEEL_OK) {
        keel_value_release(*name);
        return keel_fail_memory(error);
    }
    return KEEL_OK;
}
