// The connections of one server or one client, over a transport: packets in, messages out, and the
// limits that hold for each. To send, see connection.h. A frame is `begin_frame`, `next_event`
// until it gives false, and `flush`.
#pragma once

#include "core/base/transport.h"
#include "core/net/connection.h"

enum {
    KEEL_DEFAULT_BANDWIDTH = 256 << 10, // bytes a second
    KEEL_SEND_QUEUE_LIMIT = 16 << 20,   // bytes that are not yet known to have arrived

    // Until a connection is admitted.
    KEEL_HANDSHAKE_MESSAGE_LIMIT = 64 << 10,
    KEEL_HANDSHAKE_SECONDS = 30,

    // What a server takes from one client: so much at once, and so much more each second.
    KEEL_BYTE_BURST = 4 << 20,
    KEEL_BYTE_RATE = 512 << 10,
    KEEL_MESSAGE_BURST = 5000,
    KEEL_MESSAGE_RATE = 2000,
};

typedef struct KeelSession KeelSession;

typedef struct KeelSessionOptions {
    KeelTransport transport;
    const char *address;
    size_t max_peers;      // a server's; 0 makes a client
    double bandwidth;      // for each connection's budget; 0 for the default
    size_t user_data_size; // see keel_connection_user_data
} KeelSessionOptions;

KeelStatus keel_session_open(KeelMemory *memory, const KeelSessionOptions *options,
                             KeelSession **session, KeelError *error);

// Sends what is queued, hangs up on all, and frees the connections. Harmless on NULL.
void keel_session_close(KeelSession *session);

const char *keel_session_address(const KeelSession *session);

// Budgets follow the frame's `step`. Limits go by whichever of the two is kinder to the other end,
// so that neither a long frame nor a run at full speed drops anyone.
void keel_session_begin_frame(KeelSession *session, double step, double real_seconds);

typedef enum KeelSessionEventKind {
    KEEL_SESSION_CONNECTED,
    KEEL_SESSION_MESSAGE,
    KEEL_SESSION_UNREACHED, // a client's server never answered; there is no connection
    KEEL_SESSION_NO_MEMORY, // for a new connection, so the other end was hung up on
} KeelSessionEventKind;

typedef struct KeelSessionEvent {
    KeelSessionEventKind kind;
    KeelConnection *connection;
    KeelMessageKind message; // may be any byte
    KeelReader body;         // lasts until the next call
    KeelPeerEnding ending;   // of UNREACHED
} KeelSessionEvent;

// A connection that ends has no event: it is no longer open, and has a reason.
bool keel_session_next_event(KeelSession *session, KeelSessionEvent *event);

void keel_session_flush(KeelSession *session);

// Walks all connections, oldest first, also those that are closed. NULL gives the first.
KeelConnection *keel_session_next(const KeelSession *session, const KeelConnection *connection);

// Ends the handshake. Until then a connection takes only small, reliable messages, and not for
// long.
void keel_connection_admit(KeelConnection *connection);

// The other end gets what was sent reliably, and then the reason. Only the first call counts.
void keel_connection_close(KeelConnection *connection, const char *reason);

// Why it is closed: valid UTF-8, but maybe the other end's words.
const char *keel_connection_reason(const KeelConnection *connection);

// Frees a closed connection.
void keel_connection_free(KeelConnection *connection);

// Zeroed at first, and aligned for any type.
void *keel_connection_user_data(const KeelConnection *connection);
