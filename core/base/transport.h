// Packets between machines: ENet over UDP in the host, or core/net/memory_transport.h in tests.
// No call waits for the network, and a connection stays up while its owner makes no calls at all.
#pragma once

#include "core/base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KEEL_MAX_UNRELIABLE_PACKET = 1200, // fits one datagram
    KEEL_MAX_RELIABLE_PACKET = 64 * 1024,
    KEEL_MAX_PEERS = 4095,
    KEEL_ADDRESS_SIZE = 280, // with the NUL

    // A peer is lost once this much has come from it that `next_event` has not yet given.
    KEEL_MAX_UNREAD_BYTES = 16 * 1024 * 1024,
};

// One end of any number of connections: a server's, or a client's with its one peer.
typedef struct KeelEndpoint KeelEndpoint;

// The other end of a connection. Never 0, and never used twice by one endpoint.
typedef uint64_t KeelPeer;

typedef enum KeelDelivery {
    KEEL_RELIABLE,   // once, and in the order of the other reliable packets
    KEEL_UNRELIABLE, // at most once, in any order, maybe even before an earlier reliable one
} KeelDelivery;

static inline size_t keel_max_packet(KeelDelivery delivery)
{
    return delivery == KEEL_RELIABLE ? KEEL_MAX_RELIABLE_PACKET : KEEL_MAX_UNRELIABLE_PACKET;
}

typedef enum KeelPeerEventKind {
    KEEL_PEER_CONNECTED,
    KEEL_PEER_PACKET,
    // The last event of a peer, unless this end called `disconnect`. After `connect` it may come
    // with no CONNECTED before it.
    KEEL_PEER_DISCONNECTED,
} KeelPeerEventKind;

typedef enum KeelPeerEnding {
    KEEL_PEER_CLOSED,       // the other end hung up
    KEEL_PEER_TIMED_OUT,    // it fell silent, or never answered
    KEEL_PEER_OVERFLOWED,   // it sent more than could be kept
    KEEL_PEER_UNKNOWN_HOST, // the name that was given to `connect` leads nowhere
} KeelPeerEnding;

typedef struct KeelPeerEvent {
    KeelPeerEventKind kind;
    KeelPeer peer;

    // Of a PACKET. The bytes last until the next `next_event` or `close` of this endpoint.
    KeelDelivery delivery;
    const uint8_t *bytes;
    size_t size;

    KeelPeerEnding ending; // of DISCONNECTED
} KeelPeerEvent;

typedef struct KeelPeerStatus {
    size_t backlog;    // reliable bytes that were sent and are not yet known to have arrived
    double round_trip; // in seconds
} KeelPeerStatus;

// Zeroed when there is no network. A call about a peer that has gone does nothing, and succeeds.
typedef struct KeelTransport {
    void *context;

    // An address is "HOST:PORT", or "PORT" for loopback. Port 0 listens on any free one.
    // Those who come when there are `max_peers` get no answer: leave room to refuse with a reason.
    KeelStatus (*listen)(void *context, const char *address, size_t max_peers,
                         KeelEndpoint **endpoint, KeelError *error);

    // Only starts to connect. The first event tells how it went, and names the server's peer.
    KeelStatus (*connect)(void *context, const char *address, KeelEndpoint **endpoint,
                          KeelError *error);

    // Hangs up on every peer as `disconnect` does, and frees the endpoint.
    void (*close)(KeelEndpoint *endpoint);

    // Where it listens, with the port that it got, or what it connects to. Lasts until `close`.
    const char *(*address)(const KeelEndpoint *endpoint);

    // Call it until it gives false: it does so after a bounded number of events, even in a flood.
    bool (*next_event)(KeelEndpoint *endpoint, KeelPeerEvent *event);

    // Copies a packet of at least one byte. KEEL_TOO_LARGE beyond the limits above, or
    // KEEL_NO_MEMORY. Nothing bounds the backlog: that is for the caller to watch.
    KeelStatus (*send)(KeelEndpoint *endpoint, KeelPeer peer, KeelDelivery delivery,
                       const void *bytes, size_t size);

    // Call it after a frame's last `send`: packets may wait for it, so as to share datagrams.
    void (*flush)(KeelEndpoint *endpoint);

    // Hangs up once the reliable packets sent so far have arrived, or have had a few seconds to.
    // No more events come from this peer.
    void (*disconnect)(KeelEndpoint *endpoint, KeelPeer peer);

    // Zeroes for a peer that has gone.
    KeelPeerStatus (*status)(KeelEndpoint *endpoint, KeelPeer peer);
} KeelTransport;
