// What the two network targets share: a session, and a stranger who sends it the input as packets.
// The input is a row of packets, each after a byte of FuzzPacketFlags and a byte with its size.
#pragma once

#include "core/base/text.h"
#include "core/net/memory_transport.h"
#include "core/net/motion.h"
#include "core/net/session.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <string.h>

#define FUZZ_STEP (1.0 / 60)

typedef enum FuzzPacketFlags {
    FUZZ_UNRELIABLE = 1,
    FUZZ_ENDS_FRAME = 2,
} FuzzPacketFlags;

typedef struct FuzzVictim {
    bool is_server;
    void *state;
    KeelStatus (*receive)(void *state, KeelSessionEvent *message, KeelError *error);
    void (*step)(void *state);
} FuzzVictim;

// For seeds. Empties the message, and sends it in packets of at most `piece` bytes.
static inline void fuzz_put_message(KeelBuffer *out, KeelBuffer *message, int flags, size_t piece)
{
    KeelBuffer stream = {.memory = out->memory};
    keel_write_bytes(&stream, message->bytes, message->size);
    for (size_t at = 0; at < stream.size; at += piece) {
        size_t size = stream.size - at < piece ? stream.size - at : piece;
        keel_write_byte(out, (uint8_t)flags);
        keel_write_byte(out, (uint8_t)size);
        keel_buffer_append(out, stream.bytes + at, size);
    }
    keel_buffer_free(&stream);
    keel_buffer_free(message);
}

static inline KeelMotion fuzz_motion_at(double x)
{
    return (KeelMotion){
        .transform = {.position = {x, 0.1, 0}, .rotation = {0, 0, x}, .scale = {1, 2, 1}},
        .velocity = {3, 0, 0},
    };
}

static inline bool fuzz_is_finite(KeelVec3 vector)
{
    return isfinite(vector.x) && isfinite(vector.y) && isfinite(vector.z);
}

static inline void fuzz_check_motion(const KeelMotion *motion)
{
    const KeelTransform *transform = &motion->transform;
    FUZZ_CHECK(fuzz_is_finite(transform->position) && fuzz_is_finite(transform->rotation) &&
               fuzz_is_finite(transform->scale) && fuzz_is_finite(motion->velocity));
}

static inline void fuzz_run_frame(KeelSession *session, const FuzzVictim *victim)
{
    keel_session_begin_frame(session, FUZZ_STEP, FUZZ_STEP);
    for (KeelSessionEvent event; keel_session_next_event(session, &event);) {
        KeelError error = {"a message is malformed"};
        if (event.kind == KEEL_SESSION_MESSAGE) {
            FUZZ_CHECK(keel_connection_is_open(event.connection));
            if (victim->receive(victim->state, &event, &error) != KEEL_OK) {
                keel_connection_close(event.connection, error.message);
            }
        }
    }
    victim->step(victim->state);
    keel_session_flush(session);

    const KeelConnection *connection = keel_session_next(session, NULL);
    if (connection && !keel_connection_is_open(connection)) {
        const char *reason = keel_connection_reason(connection);
        FUZZ_CHECK(reason[0] && keel_text_is_utf8(reason, strlen(reason)));
    }
}

// NULL when out of memory. The stranger's endpoint goes with the network.
static inline KeelSession *fuzz_open(KeelMemory *memory, KeelTransport transport, bool is_server,
                                     KeelEndpoint **stranger)
{
    KeelSessionOptions options = {.transport = transport, .address = "1", .max_peers = is_server};
    KeelSession *session = NULL;
    if (!is_server && transport.listen(transport.context, "1", 1, stranger, NULL) != KEEL_OK) {
        return NULL;
    }
    if (keel_session_open(memory, &options, &session, NULL) != KEEL_OK) {
        return NULL;
    }
    if (is_server && transport.connect(transport.context, "1", stranger, NULL) != KEEL_OK) {
        keel_session_close(session);
        return NULL;
    }
    return session;
}

static inline void fuzz_packets(KeelMemory *memory, const FuzzVictim *victim, KeelReader input)
{
    KeelMemoryNetwork *network = keel_memory_network_create(memory, 1);
    KeelMemoryMachine *machine = network ? keel_memory_network_add_machine(network) : NULL;
    KeelTransport transport = keel_memory_machine_transport(machine);
    KeelEndpoint *stranger = NULL;
    KeelSession *session =
        machine ? fuzz_open(memory, transport, victim->is_server, &stranger) : NULL;
    KeelPeerEvent connected;
    if (session && transport.next_event(stranger, &connected)) {
        while (keel_reader_has_more(&input)) {
            uint8_t flags = keel_read_byte(&input);
            size_t size = keel_read_byte(&input);
            KeelReader packet = keel_read_raw(&input, size < input.size ? size : input.size);
            KeelDelivery delivery = flags & FUZZ_UNRELIABLE ? KEEL_UNRELIABLE : KEEL_RELIABLE;
            if (packet.size > 0) {
                transport.send(stranger, connected.peer, delivery, packet.bytes, packet.size);
            }
            if (flags & FUZZ_ENDS_FRAME) {
                fuzz_run_frame(session, victim);
            }
        }
        transport.disconnect(stranger, connected.peer);
        fuzz_run_frame(session, victim);
    }
    keel_session_close(session);
    keel_memory_network_destroy(network);
}
