// What session.c, which receives, shares with connection.c, which sends.
#pragma once

#include "core/base/list.h"
#include "core/net/session.h"

enum { KEEL_REASON_SIZE = KEEL_MESSAGE_SIZE };

struct KeelConnection {
    KeelSession *session;
    KeelLink in_session;
    KeelPeer peer;
    bool is_open;
    bool is_admitted;
    double handshake_seconds;
    char reason[KEEL_REASON_SIZE];

    // Each queue holds messages, each after its size.
    KeelBuffer draft;
    KeelBuffer reliable_queue;
    KeelBuffer unreliable_queue;
    KeelBuffer inbox;  // the reliable stream, from the first message that had not been read
    size_t inbox_read; // how much of that has been read since

    double budget;
    double byte_allowance;
    double message_allowance;

    KeelConnectionCounters counters; // its backlog is the transport's part
    double counted_seconds;
    uint64_t counted_sent;
    uint64_t counted_received;

    max_align_t user_data[];
};

struct KeelSession {
    KeelMemory *memory;
    KeelTransport transport;
    KeelEndpoint *endpoint;
    bool is_server;
    double bandwidth;
    size_t user_data_size;
    KeelList connections;

    KeelConnection *sender; // whose packet is being read, or NULL
    KeelDelivery delivery;  // of that packet
    KeelReader packet;      // the rest of it, if it is unreliable
};

// Closes it without a word to the other end.
void keel_connection_abandon(KeelConnection *connection, const char *reason);

void keel_connection_refill_budget(KeelConnection *connection, double step);

// Hands both queues to the transport.
void keel_connection_flush(KeelConnection *connection);
