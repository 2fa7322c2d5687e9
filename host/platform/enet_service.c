// An endpoint's thread: it keeps connections alive, whatever the game is doing.
#include "host/platform/enet_private.h"

#include <math.h>
#include <poll.h>
#include <sys/eventfd.h>

enum {
    // Silence is counted in checks and not by the clock, so that a process which was itself
    // stopped for a while does not blame its peers.
    CHECKS_IN_TIMEOUT = 20,
    CHECKS_BEFORE_PING = 2,

    EVENTS_IN_TURN = 256,
    TURN_MILLISECONDS = 10, // how late a resend may be
    HUNG_UP = 1,            // sent with a goodbye; ENet gives 0 when it times out by itself
    LOOPBACK_NETWORK = 127,
};

static const double GOODBYE_SECONDS = 2;

static double now(void)
{
    return (double)uv_hrtime() / 1e9;
}

static Peer *peer_at(KeelLink *link)
{
    return KEEL_CONTAINER(link, Peer, link);
}

Peer *endpoint_add_peer(Endpoint *endpoint)
{
    KeelMemory *memory = endpoint->network->memory;
    Peer *peer = keel_allocate(memory, sizeof *peer);
    if (!peer) {
        return NULL;
    }
    peer->id = ++endpoint->last_id;
    peer->connected = (Note){.kind = KEEL_PEER_CONNECTED, .peer = peer};
    peer->disconnected = (Note){.kind = KEEL_PEER_DISCONNECTED, .peer = peer};
    peer->hang_up = peer->disconnected;
    uv_mutex_lock(&endpoint->lock);
    bool is_added =
        !endpoint->is_closed && keel_map_put_id(memory, &endpoint->peers_by_id, peer->id, peer);
    uv_mutex_unlock(&endpoint->lock);
    if (!is_added) {
        keel_free(peer);
        return NULL;
    }
    keel_list_append(&endpoint->peers, &peer->link);
    return peer;
}

static void tell_game(Endpoint *endpoint, Note *note)
{
    uv_mutex_lock(&endpoint->lock);
    if (!note->peer->is_released) {
        keel_list_append(&endpoint->inbox, &note->link);
    }
    uv_mutex_unlock(&endpoint->lock);
}

// ENet must have let go of the connection, and so of its packets, which point to the peer.
static void end_peer(Endpoint *endpoint, Peer *peer, KeelPeerEnding ending)
{
    if (peer->wire) {
        peer->wire->data = NULL;
        peer->wire = NULL;
    }
    if (peer->is_leaving) {
        keel_list_remove(&peer->link);
        keel_free(peer);
        return;
    }
    peer->ending = ending;
    tell_game(endpoint, &peer->disconnected);
}

static void drop_peer(Endpoint *endpoint, Peer *peer, KeelPeerEnding ending)
{
    enet_peer_disconnect_now(peer->wire, ending == KEEL_PEER_TIMED_OUT ? 0 : HUNG_UP);
    end_peer(endpoint, peer, ending);
}

static void attach(const Endpoint *endpoint, Peer *peer, ENetPeer *wire)
{
    peer->wire = wire;
    wire->data = peer;
    // ENet's own timeout is left with one case: a peer that answers pings and takes no packets.
    enet_uint32 patience = (enet_uint32)(fmax(2 * endpoint->timeout, 30) * 1000);
    enet_peer_timeout(wire, 0, patience, patience);
}

static void welcome(Endpoint *endpoint, ENetPeer *wire)
{
    Peer *peer = wire->data;
    if (!peer && endpoint->is_listening && wire->channelCount == CHANNEL_COUNT) {
        peer = endpoint_add_peer(endpoint);
    }
    if (!peer) {
        enet_peer_disconnect_now(wire, HUNG_UP);
        return;
    }
    attach(endpoint, peer, wire);
    // The sender has a budget of its own. ENet's would drop motion whenever the latency varies.
    enet_peer_throttle_configure(wire, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    peer->round_trip = wire->roundTripTime;
    tell_game(endpoint, &peer->connected);
}

// False if there is no room for it. Unreliable packets leave half of the room to the others.
static bool keep_packet(Endpoint *endpoint, Peer *peer, ENetPacket *packet)
{
    Note *note = keel_allocate(endpoint->network->memory, sizeof *note);
    if (!note) {
        return false;
    }
    *note = (Note){.kind = KEEL_PEER_PACKET, .peer = peer, .packet = packet};
    size_t room = KEEL_MAX_UNREAD_BYTES / (packet_delivery(packet) == KEEL_RELIABLE ? 1 : 2);
    uv_mutex_lock(&endpoint->lock);
    bool fits = peer->unread_bytes + packet_weight(packet) <= room;
    bool is_kept = fits && !peer->is_released;
    if (is_kept) {
        peer->unread_bytes += packet_weight(packet);
        keel_list_append(&endpoint->inbox, &note->link);
    }
    uv_mutex_unlock(&endpoint->lock);
    if (fits && !is_kept) {
        enet_packet_destroy(packet);
    }
    if (!is_kept) {
        keel_free(note);
    }
    return fits;
}

static void receive(Endpoint *endpoint, Peer *peer, ENetPacket *packet)
{
    KeelDelivery delivery = packet_delivery(packet);
    if (!peer || packet->dataLength == 0 || packet->dataLength > keel_max_packet(delivery)) {
        enet_packet_destroy(packet);
    } else if (!keep_packet(endpoint, peer, packet)) {
        enet_packet_destroy(packet);
        if (delivery == KEEL_RELIABLE) {
            drop_peer(endpoint, peer, KEEL_PEER_OVERFLOWED);
        }
    }
}

// True if there may be more.
static bool take_events(Endpoint *endpoint)
{
    for (int i = 0; i < EVENTS_IN_TURN; i++) {
        ENetEvent event;
        // An error is about one datagram, such as an oversized one from a stranger.
        if (enet_host_service(endpoint->host, &event, 0) <= 0) {
            return false;
        }
        Peer *peer = event.peer->data;
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            welcome(endpoint, event.peer);
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            receive(endpoint, peer, event.packet);
        } else if (peer) {
            end_peer(endpoint, peer,
                     event.data == HUNG_UP ? KEEL_PEER_CLOSED : KEEL_PEER_TIMED_OUT);
        }
    }
    return true;
}

static void transmit(Endpoint *endpoint, Peer *peer, ENetPacket *packet)
{
    bool is_reliable = packet_delivery(packet) == KEEL_RELIABLE;
    enet_uint8 channel = is_reliable ? RELIABLE_CHANNEL : UNRELIABLE_CHANNEL;
    bool is_connected = peer->wire && peer->wire->state == ENET_PEER_STATE_CONNECTED;
    if (is_connected && enet_peer_send(peer->wire, channel, packet) == 0) {
        return;
    }
    enet_packet_destroy(packet);
    if (is_connected && is_reliable) {
        drop_peer(endpoint, peer, KEEL_PEER_OVERFLOWED);
    }
}

static void hang_up(Endpoint *endpoint, Peer *peer)
{
    peer->is_leaving = true;
    peer->leave_by = now() + GOODBYE_SECONDS;
    if (peer->wire) {
        enet_peer_disconnect_later(peer->wire, HUNG_UP);
    }
    if (!peer->wire || peer->wire->state == ENET_PEER_STATE_DISCONNECTED) {
        end_peer(endpoint, peer, KEEL_PEER_CLOSED);
    }
}

// False once the endpoint is closed.
static bool follow_orders(Endpoint *endpoint)
{
    KeelList orders = {0};
    uv_mutex_lock(&endpoint->lock);
    bool is_open = !endpoint->is_closed;
    while (endpoint->outbox.first) {
        keel_list_append(&orders, endpoint->outbox.first);
    }
    uv_mutex_unlock(&endpoint->lock);
    while (orders.first) {
        Note *note = KEEL_CONTAINER(orders.first, Note, link);
        keel_list_remove(&note->link);
        if (note->packet) {
            transmit(endpoint, note->peer, note->packet);
            keel_free(note);
        } else {
            hang_up(endpoint, note->peer);
        }
    }
    return is_open;
}

// ENet waits twice as long for each resend of its one ping, so a few losses in a row would look
// like death. Fresh pings do not.
static void check_peer(Endpoint *endpoint, Peer *peer)
{
    ENetPeer *wire = peer->wire;
    peer->silent_checks = wire->lastReceiveTime == peer->heard_at ? peer->silent_checks + 1 : 0;
    peer->heard_at = wire->lastReceiveTime;
    peer->round_trip = wire->roundTripTime;
    if (peer->silent_checks >= CHECKS_IN_TIMEOUT) {
        drop_peer(endpoint, peer, KEEL_PEER_TIMED_OUT);
    } else if (peer->silent_checks >= CHECKS_BEFORE_PING) {
        enet_peer_ping(wire);
    }
}

// Those who call and never finish connecting must not keep their places for long.
static void hurry_callers(const Endpoint *endpoint)
{
    enet_uint32 patience = (enet_uint32)(endpoint->timeout * 1000);
    for (size_t i = 0; i < endpoint->host->peerCount; i++) {
        ENetPeer *wire = &endpoint->host->peers[i];
        if (wire->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
            enet_peer_timeout(wire, 0, patience, patience);
        }
    }
}

static void check_peers(Endpoint *endpoint)
{
    double time = now();
    bool is_due = time >= endpoint->next_check;
    if (is_due) {
        endpoint->next_check = time + endpoint->timeout / CHECKS_IN_TIMEOUT;
        hurry_callers(endpoint);
    }
    for (KeelLink *link = endpoint->peers.first, *next; link; link = next) {
        next = link->next;
        Peer *peer = peer_at(link);
        if (peer->is_leaving && time >= peer->leave_by) {
            drop_peer(endpoint, peer, KEEL_PEER_CLOSED);
        } else if (peer->wire && is_due) {
            check_peer(endpoint, peer);
        }
    }
}

// Here and not in `connect`, because looking a name up can take seconds.
static void call_server(Endpoint *endpoint, Peer *server)
{
    ENetAddress address = {.port = endpoint->address.port};
    if (enet_address_set_host(&address, endpoint->address.host) != 0) {
        end_peer(endpoint, server, KEEL_PEER_UNKNOWN_HOST);
        return;
    }
    if (address.host == ENET_HOST_ANY) { // as copied from the log of a server on this machine
        address.host = htonl(INADDR_LOOPBACK);
    }
    if (ntohl(address.host) >> 24 == LOOPBACK_NETWORK) { // then no other machine need reach us
        enet_socket_bind(endpoint->host->socket, &(ENetAddress){.host = htonl(INADDR_LOOPBACK)});
    }
    ENetPeer *wire = enet_host_connect(endpoint->host, &address, CHANNEL_COUNT, 0);
    if (wire) {
        attach(endpoint, server, wire);
    } else {
        end_peer(endpoint, server, KEEL_PEER_OVERFLOWED);
    }
}

static void wait_for_work(const Endpoint *endpoint)
{
    struct pollfd waits[] = {
        {.fd = endpoint->waker, .events = POLLIN},
        {.fd = endpoint->host->socket, .events = POLLIN},
    };
    int milliseconds = endpoint->peers.first ? TURN_MILLISECONDS : 10 * TURN_MILLISECONDS;
    if (poll(waits, 2, milliseconds) > 0 && waits[0].revents) {
        eventfd_t count;
        eventfd_read(endpoint->waker, &count);
    }
}

void endpoint_serve(void *context)
{
    Endpoint *endpoint = context;
    if (!endpoint->is_listening) {
        call_server(endpoint, peer_at(endpoint->peers.first));
    }
    for (;;) {
        bool is_open = follow_orders(endpoint);
        bool has_more = take_events(endpoint);
        check_peers(endpoint);
        if (!is_open && !endpoint->peers.first) {
            break;
        }
        if (!has_more) {
            wait_for_work(endpoint);
        }
    }
    enet_host_destroy(endpoint->host);
    endpoint->is_finished = true;
}
