// The game's side of an endpoint. It only trades notes with the thread in enet_service.c.
#include "host/platform/enet_transport.h"

#include "host/platform/enet_private.h"
#include "host/platform/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const double DEFAULT_TIMEOUT = 5;

// What a client may have a server keep behind a packet that is missing.
enum { CLIENT_WAITING_BYTES = 4 * 1024 * 1024 };

static Endpoint *own(KeelEndpoint *endpoint)
{
    return (Endpoint *)(void *)endpoint;
}

// Takes it out of its list, and frees it if it has a packet. Harmless on NULL.
static void note_discard(Note *note)
{
    if (!note) {
        return;
    }
    keel_list_remove(&note->link);
    if (note->packet) {
        enet_packet_destroy(note->packet);
        keel_free(note);
    }
}

// With the lock held. Has the thread hang up and free the peer, which must have no unread events.
static void release_peer(Endpoint *endpoint, Peer *peer)
{
    peer->is_released = true;
    keel_list_append(&endpoint->outbox, &peer->hang_up.link);
}

// With the lock held. NULL stands for every peer.
static void forget_events(Endpoint *endpoint, const Peer *peer)
{
    for (KeelLink *link = endpoint->inbox.first, *next; link; link = next) {
        next = link->next;
        Note *note = KEEL_CONTAINER(link, Note, link);
        if (!peer || note->peer == peer) {
            note_discard(note);
        }
    }
}

static void free_endpoint(Endpoint *endpoint)
{
    if (endpoint->waker >= 0) {
        close(endpoint->waker);
    }
    keel_list_remove(&endpoint->link);
    keel_map_free_with_values(&endpoint->peers_by_id);
    uv_mutex_destroy(&endpoint->lock);
    keel_free(endpoint);
}

static void finish_closing(Endpoint *endpoint)
{
    uv_thread_join(&endpoint->thread);
    free_endpoint(endpoint);
}

// Frees the closed endpoints that are done, and waits for one that still holds `wanted_port`.
static void sweep(UdpNetwork *network, uint16_t wanted_port)
{
    for (KeelLink *link = network->closing.first, *next; link; link = next) {
        next = link->next;
        Endpoint *endpoint = KEEL_CONTAINER(link, Endpoint, link);
        if (endpoint->is_finished ||
            (endpoint->is_listening && endpoint->address.port == wanted_port)) {
            finish_closing(endpoint);
        }
    }
}

static const char *advice_for(int code)
{
    switch (code) {
    case EADDRINUSE:
        return "the port is in use; choose another, or 0 for any free one";
    case EADDRNOTAVAIL:
        return "that is not an address of this machine; 0.0.0.0 stands for all of them";
    case EACCES:
        return "the port is reserved; choose one from 1024 on";
    default:
        return uv_strerror(uv_translate_sys_error(code));
    }
}

static KeelStatus fail_to_open(const Endpoint *endpoint, const char *reason, KeelError *error)
{
    return keel_fail(error, KEEL_IO_ERROR, "cannot %s %s:%d: %s",
                     endpoint->is_listening ? "listen on" : "connect to", endpoint->address.host,
                     endpoint->address.port, reason);
}

static KeelStatus bind_socket(Endpoint *endpoint, KeelError *error)
{
    ENetHost *host = endpoint->host;
    ENetAddress address = {.port = endpoint->address.port};
    if (enet_address_set_host(&address, endpoint->address.host) != 0) {
        return fail_to_open(endpoint, "no machine has that name", error);
    }
    if (enet_socket_bind(host->socket, &address) != 0 ||
        enet_socket_get_address(host->socket, &host->address) != 0) {
        return fail_to_open(endpoint, advice_for(errno), error);
    }
    endpoint->address.port = host->address.port;
    return KEEL_OK;
}

static KeelStatus start(Endpoint *endpoint, size_t max_peers, KeelError *error)
{
    endpoint->waker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (endpoint->waker >= 0) {
        endpoint->host = enet_host_create(NULL, max_peers, CHANNEL_COUNT, 0, 0);
    }
    ENetHost *host = endpoint->host;
    if (!host) {
        return fail_to_open(endpoint, advice_for(errno), error);
    }
    fcntl(host->socket, F_SETFD, FD_CLOEXEC);
    host->maximumPacketSize = KEEL_MAX_RELIABLE_PACKET;
    host->maximumWaitingData =
        endpoint->is_listening ? CLIENT_WAITING_BYTES : KEEL_MAX_UNREAD_BYTES;
    if (endpoint->is_listening) {
        KeelStatus status = bind_socket(endpoint, error);
        if (status != KEEL_OK) {
            return status;
        }
    } else if (!endpoint_add_peer(endpoint)) {
        return keel_fail_memory(error);
    }
    (void)snprintf(endpoint->address_text, sizeof endpoint->address_text, "%s:%d",
                   endpoint->address.host, endpoint->address.port);
    int result = signals_start_deaf_thread(&endpoint->thread, endpoint_serve, endpoint);
    return result == 0 ? KEEL_OK : fail_to_open(endpoint, uv_strerror(result), error);
}

static KeelStatus open_endpoint(UdpNetwork *network, const char *text, KeelAddressUse use,
                                size_t max_peers, KeelEndpoint **opened, KeelError *error)
{
    KeelAddress address;
    KeelStatus status = keel_address_parse(text, use, &address, error);
    if (status != KEEL_OK) {
        return status;
    }
    bool is_listening = use == KEEL_ADDRESS_TO_LISTEN;
    sweep(network, is_listening ? address.port : 0);
    Endpoint *endpoint = keel_allocate(network->memory, sizeof *endpoint);
    if (!endpoint || uv_mutex_init(&endpoint->lock) != 0) {
        keel_free(endpoint);
        return keel_fail_memory(error);
    }
    endpoint->network = network;
    endpoint->address = address;
    endpoint->is_listening = is_listening;
    endpoint->timeout = network->timeout;
    status = start(endpoint, max_peers, error);
    if (status != KEEL_OK) {
        enet_host_destroy(endpoint->host);
        free_endpoint(endpoint);
        return status;
    }
    *opened = (KeelEndpoint *)(void *)endpoint;
    return KEEL_OK;
}

static KeelStatus listen_at(void *context, const char *address, size_t max_peers,
                            KeelEndpoint **endpoint, KeelError *error)
{
    if (max_peers < 1 || max_peers > KEEL_MAX_PEERS) {
        return keel_fail(error, KEEL_INVALID, "a server has from 1 to %d connections, not %zu",
                         KEEL_MAX_PEERS, max_peers);
    }
    return open_endpoint(context, address, KEEL_ADDRESS_TO_LISTEN, max_peers, endpoint, error);
}

static KeelStatus connect_to(void *context, const char *address, KeelEndpoint **endpoint,
                             KeelError *error)
{
    return open_endpoint(context, address, KEEL_ADDRESS_TO_CONNECT, 1, endpoint, error);
}

static void close_endpoint(KeelEndpoint *handle)
{
    Endpoint *endpoint = own(handle);
    note_discard(endpoint->given);
    uv_mutex_lock(&endpoint->lock);
    endpoint->is_closed = true;
    forget_events(endpoint, NULL);
    size_t cursor = 0;
    for (Peer *peer; (peer = keel_map_next(&endpoint->peers_by_id, &cursor));) {
        release_peer(endpoint, peer);
    }
    keel_map_free(&endpoint->peers_by_id);
    uv_mutex_unlock(&endpoint->lock);
    eventfd_write(endpoint->waker, 1);
    keel_list_append(&endpoint->network->closing, &endpoint->link);
}

static const char *address_of(const KeelEndpoint *endpoint)
{
    return ((const Endpoint *)(const void *)endpoint)->address_text;
}

// With the lock held.
static KeelPeerEvent take_note(Endpoint *endpoint, Note *note)
{
    Peer *peer = note->peer;
    KeelPeerEvent event = {.kind = note->kind, .peer = peer->id};
    keel_list_remove(&note->link);
    if (note->packet) {
        event.delivery = packet_delivery(note->packet);
        event.bytes = note->packet->data;
        event.size = note->packet->dataLength;
        peer->unread_bytes -= packet_weight(note->packet);
        endpoint->given = note;
    } else if (note->kind == KEEL_PEER_DISCONNECTED) {
        event.ending = peer->ending;
        keel_map_remove_id(&endpoint->peers_by_id, peer->id);
        release_peer(endpoint, peer);
    }
    return event;
}

static bool next_event(KeelEndpoint *handle, KeelPeerEvent *event)
{
    Endpoint *endpoint = own(handle);
    note_discard(endpoint->given);
    endpoint->given = NULL;
    uv_mutex_lock(&endpoint->lock);
    if (!endpoint->is_reading) {
        endpoint->events_left = endpoint->inbox.count;
    }
    endpoint->is_reading = endpoint->events_left > 0 && endpoint->inbox.first;
    if (endpoint->is_reading) {
        endpoint->events_left--;
        *event = take_note(endpoint, KEEL_CONTAINER(endpoint->inbox.first, Note, link));
    }
    uv_mutex_unlock(&endpoint->lock);
    return endpoint->is_reading;
}

// ENet frees a reliable packet when it has been acknowledged.
static void leave_backlog(ENetPacket *packet)
{
    Peer *peer = packet->userData;
    peer->backlog -= packet->dataLength;
}

// NULL when out of memory.
static Note *wrap_packet(KeelMemory *memory, KeelDelivery delivery, const void *bytes, size_t size)
{
    enet_uint32 flags = delivery == KEEL_RELIABLE
                            ? ENET_PACKET_FLAG_RELIABLE
                            : ENET_PACKET_FLAG_UNSEQUENCED | ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT;
    Note *note = keel_allocate(memory, sizeof *note);
    ENetPacket *packet = note ? enet_packet_create(bytes, size, flags) : NULL;
    if (!packet) {
        keel_free(note);
        return NULL;
    }
    *note = (Note){.kind = KEEL_PEER_PACKET, .packet = packet};
    return note;
}

static KeelStatus send_packet(KeelEndpoint *handle, KeelPeer id, KeelDelivery delivery,
                              const void *bytes, size_t size)
{
    Endpoint *endpoint = own(handle);
    if (size > keel_max_packet(delivery)) {
        return KEEL_TOO_LARGE;
    }
    Note *note = wrap_packet(endpoint->network->memory, delivery, bytes, size);
    if (!note) {
        return KEEL_NO_MEMORY;
    }
    uv_mutex_lock(&endpoint->lock);
    Peer *peer = keel_map_get_id(&endpoint->peers_by_id, id);
    if (peer && delivery == KEEL_RELIABLE) {
        peer->backlog += size;
        note->packet->userData = peer;
        note->packet->freeCallback = leave_backlog;
    }
    if (peer) {
        note->peer = peer;
        keel_list_append(&endpoint->outbox, &note->link);
        endpoint->has_unflushed = true;
    } else {
        note_discard(note);
    }
    uv_mutex_unlock(&endpoint->lock);
    return KEEL_OK;
}

static void flush(KeelEndpoint *handle)
{
    Endpoint *endpoint = own(handle);
    if (endpoint->has_unflushed) {
        endpoint->has_unflushed = false;
        eventfd_write(endpoint->waker, 1);
    }
}

static void disconnect(KeelEndpoint *handle, KeelPeer id)
{
    Endpoint *endpoint = own(handle);
    uv_mutex_lock(&endpoint->lock);
    Peer *peer = keel_map_remove_id(&endpoint->peers_by_id, id);
    if (peer) {
        forget_events(endpoint, peer);
        release_peer(endpoint, peer);
    }
    uv_mutex_unlock(&endpoint->lock);
}

static KeelPeerStatus status_of(KeelEndpoint *handle, KeelPeer id)
{
    Endpoint *endpoint = own(handle);
    KeelPeerStatus status = {0};
    uv_mutex_lock(&endpoint->lock);
    const Peer *peer = keel_map_get_id(&endpoint->peers_by_id, id);
    if (peer) {
        status.backlog = peer->backlog;
        status.round_trip = peer->round_trip / 1000.0;
    }
    uv_mutex_unlock(&endpoint->lock);
    return status;
}

// In place of ENet's own answer to a failed allocation, which is to abort.
static void carry_on(void)
{
}

KeelTransport udp_network_open(UdpNetwork *network, KeelMemory *memory)
{
    *network = (UdpNetwork){.memory = memory, .timeout = DEFAULT_TIMEOUT};
    enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){.no_memory = carry_on});
    return (KeelTransport){
        .context = network,
        .listen = listen_at,
        .connect = connect_to,
        .close = close_endpoint,
        .address = address_of,
        .next_event = next_event,
        .send = send_packet,
        .flush = flush,
        .disconnect = disconnect,
        .status = status_of,
    };
}

void udp_network_close(UdpNetwork *network)
{
    while (network->closing.first) {
        finish_closing(KEEL_CONTAINER(network->closing.first, Endpoint, link));
    }
}
