// One end of a connection, as those who send on it see it.
#pragma once

#include "core/net/wire.h"

enum {
    KEEL_PACKET_SIZE = 1200,     // small messages share packets of at most this many bytes
    KEEL_UNRELIABLE_SIZE = 1190, // a larger message travels reliably, whatever its sender asks
    KEEL_CLIENT_MESSAGE_LIMIT = 1 << 20,
    KEEL_SERVER_MESSAGE_LIMIT = 8 << 20,
};

// Reliable messages arrive once and in order. An unreliable one may be lost, and may arrive before
// or after any other. Features get none before their `join`.
typedef enum KeelSending { KEEL_SEND_UNRELIABLY, KEEL_SEND_RELIABLY } KeelSending;

typedef struct KeelConnection KeelConnection;

// Empties the connection's own buffer, writes the kind, and returns it for the body. Run no script
// before keel_message_send, since it might begin another. One that is never sent does no harm.
KeelBuffer *keel_message_begin(KeelConnection *connection, KeelMessageKind kind);
KeelStatus keel_message_send(KeelConnection *connection, KeelSending sending);

// The same for a message, kind first, in a buffer of the caller's. Both copy it into a queue,
// whatever the budget, and do nothing once the connection is closed.
// KEEL_TOO_LARGE for one beyond the limit, and nothing else happens. Any other failure (a buffer
// that has failed, no memory, a full queue) closes the connection if the message was reliable, so
// callers need not look.
KeelStatus keel_connection_send(KeelConnection *connection, KeelSending sending,
                                const KeelBuffer *message);

// Bytes that state may still take in this frame. Write while it is above 0: the last message may
// overdraw it. It is 0 while much waits to be delivered, and once the connection is closed.
size_t keel_connection_budget(const KeelConnection *connection);

bool keel_connection_is_open(const KeelConnection *connection);

typedef struct KeelTraffic {
    uint64_t bytes; // of packets, without the transport's own headers
    uint64_t packets;
    uint64_t messages;
    double bytes_per_second; // over the last whole second
} KeelTraffic;

typedef struct KeelConnectionCounters {
    KeelTraffic sent;
    KeelTraffic received;
    size_t backlog;    // bytes that are queued or not yet acknowledged
    double round_trip; // seconds
} KeelConnectionCounters;

KeelConnectionCounters keel_connection_counters(const KeelConnection *connection);
