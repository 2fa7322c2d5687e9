// What the game's thread (enet_transport.c) and an endpoint's own (enet_service.c) share. Only the
// second uses the ENet host, and never with the lock held, so a flood cannot hold up a frame.
#pragma once

#include "core/base/map.h"
#include "core/net/address.h"
#include "host/platform/enet_transport.h"

#include <enet/enet.h>
#include <stdatomic.h>
#include <uv.h>

enum { RELIABLE_CHANNEL, UNRELIABLE_CHANNEL, CHANNEL_COUNT };

// An event in the inbox, or an order in the outbox.
typedef struct Note {
    KeelLink link;
    KeelPeerEventKind kind;
    struct Peer *peer;
    ENetPacket *packet; // a note with one is a block of its own; the others are part of their peer
} Note;

// The endpoint's thread frees it, once the game has let go of it and ENet has too.
typedef struct Peer {
    KeelPeer id;
    atomic_size_t backlog;
    atomic_uint round_trip; // in milliseconds

    // Under the lock.
    Note connected;
    Note disconnected;
    Note hang_up;
    KeelPeerEnding ending;
    size_t unread_bytes;
    bool is_released; // the game wants no more of it

    // For the endpoint's thread.
    KeelLink link;
    ENetPeer *wire; // NULL once the connection is over
    enet_uint32 heard_at;
    int silent_checks;
    bool is_leaving;
    double leave_by;
} Peer;

typedef struct Endpoint {
    KeelLink link;
    UdpNetwork *network;
    KeelAddress address;
    char address_text[KEEL_ADDRESS_SIZE];
    bool is_listening;
    double timeout;
    uv_thread_t thread;
    int waker; // an eventfd
    atomic_bool is_finished;

    uv_mutex_t lock;
    KeelMap peers_by_id; // without those that are released
    KeelList inbox;
    KeelList outbox;
    bool is_closed;

    // For the game's thread.
    Note *given;        // the packet whose bytes the game may still be reading
    size_t events_left; // before `next_event` gives false
    bool is_reading;
    bool has_unflushed;

    // For the endpoint's thread, once that runs.
    ENetHost *host;
    KeelList peers;
    KeelPeer last_id;
    double next_check;
} Endpoint;

// NULL when out of memory.
Peer *endpoint_add_peer(Endpoint *endpoint);

// What an unread packet counts as, so that many small ones are bounded too.
static inline size_t packet_weight(const ENetPacket *packet)
{
    return packet->dataLength + sizeof *packet + sizeof(Note);
}

static inline KeelDelivery packet_delivery(const ENetPacket *packet)
{
    return packet->flags & ENET_PACKET_FLAG_RELIABLE ? KEEL_RELIABLE : KEEL_UNRELIABLE;
}

// The endpoint's thread. It ends, and destroys the host, when it is closed and has no peers left.
void endpoint_serve(void *context);
