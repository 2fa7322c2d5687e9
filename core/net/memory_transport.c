#include "core/net/memory_transport.h"

#include "core/base/hash.h"
#include "core/base/heap.h"
#include "core/base/list.h"
#include "core/base/map.h"
#include "core/net/address.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_FREE_PORT = 49152,
    MAX_RESENDS = 16, // so that a reliable packet arrives even when all are lost
};

static const double RESEND_PAUSE = 0.03; // on top of a round trip

typedef int64_t Microseconds;

struct KeelMemoryNetwork {
    KeelMemory *memory;
    uint64_t random;
    uint64_t serial; // numbers peers, and orders events that are due at the same time
    Microseconds now;
    KeelList machines;
    KeelMap listeners; // by port
};

struct KeelMemoryMachine {
    KeelLink link;
    KeelMemoryNetwork *network;
    KeelLinkQuality quality;
    KeelList endpoints;
    KeelPacketTap *tap;
    void *tap_context;
};

// An event on its way. A packet's bytes follow it in the same block.
typedef struct Arrival {
    KeelHeapNode node; // in the inbox of the endpoint that gets it
    KeelLink link;     // of a packet: in its side's list
    KeelPeerEvent event;
} Arrival;

// One end of a connection, with what is on its way to that end.
typedef struct Side {
    KeelLink link;
    struct Endpoint *endpoint;
    struct Side *other; // NULL once that end has gone
    KeelPeer peer;
    Arrival connected; // both are here so that hanging up needs no memory
    Arrival disconnected;
    KeelList packets;
    size_t unread_bytes;
    size_t unread_reliable_bytes;
    Microseconds connected_at;
    Microseconds last_reliable_at;
} Side;

typedef struct Endpoint {
    KeelLink link;
    KeelMemoryMachine *machine;
    uint16_t port; // 0 unless it listens
    size_t max_peers;
    char address[KEEL_ADDRESS_SIZE];
    KeelList sides;
    KeelMap sides_by_peer;
    KeelHeap inbox;
    Arrival *given; // the packet whose bytes the owner may still be reading
} Endpoint;

static Endpoint *own(KeelEndpoint *endpoint)
{
    return (Endpoint *)(void *)endpoint;
}

static KeelMemoryNetwork *network_of(const Side *side)
{
    return side->endpoint->machine->network;
}

// At most some days, so that sums cannot overflow.
static Microseconds microseconds(double seconds)
{
    return seconds > 0 ? llround(fmin(seconds, 1e6) * 1e6) : 0;
}

// From 0 to below 1.
static double next_random(KeelMemoryNetwork *network)
{
    return (double)(keel_hash_integer(++network->random) >> 11) * 0x1p-53;
}

static KeelLinkQuality quality_of(const Side *side)
{
    KeelLinkQuality here = side->endpoint->machine->quality;
    KeelLinkQuality there = side->other->endpoint->machine->quality;
    return (KeelLinkQuality){
        .latency = here.latency + there.latency,
        .jitter = here.jitter + there.jitter,
        .loss = 1 - (1 - here.loss) * (1 - there.loss),
    };
}

static Microseconds later(Microseconds a, Microseconds b)
{
    return a > b ? a : b;
}

// When a packet that is sent now reaches the side, if it is not lost.
static Microseconds direct_arrival(const Side *side)
{
    KeelMemoryNetwork *network = network_of(side);
    KeelLinkQuality quality = quality_of(side);
    double delay = quality.latency + quality.jitter * next_random(network);
    return later(network->now + microseconds(delay), side->connected_at);
}

static Microseconds reliable_arrival(Side *side)
{
    KeelLinkQuality quality = quality_of(side);
    Microseconds time = direct_arrival(side);
    for (int i = 0; i < MAX_RESENDS && next_random(network_of(side)) < quality.loss; i++) {
        time += microseconds(2 * quality.latency + RESEND_PAUSE);
    }
    side->last_reliable_at = later(side->last_reliable_at, time);
    return side->last_reliable_at;
}

static void schedule(Side *side, Arrival *arrival, Microseconds time)
{
    keel_heap_remove(&side->endpoint->inbox, &arrival->node);
    arrival->event.peer = side->peer;
    arrival->node.priority = -time;
    arrival->node.order = ++network_of(side)->serial;
    keel_heap_add(&side->endpoint->inbox, &arrival->node);
}

static void schedule_ending(Side *side, KeelPeerEnding ending, Microseconds time)
{
    side->disconnected.event.ending = ending;
    schedule(side, &side->disconnected, time);
}

static void take_packet(Side *side, Arrival *packet)
{
    keel_heap_remove(&side->endpoint->inbox, &packet->node);
    keel_list_remove(&packet->link);
    side->unread_bytes -= packet->event.size;
    if (packet->event.delivery == KEEL_RELIABLE) {
        side->unread_reliable_bytes -= packet->event.size;
    }
}

static void lose_arrivals(Side *side)
{
    while (side->packets.first) {
        Arrival *packet = KEEL_CONTAINER(side->packets.first, Arrival, link);
        take_packet(side, packet);
        keel_free(packet);
    }
    keel_heap_remove(&side->endpoint->inbox, &side->connected.node);
    keel_heap_remove(&side->endpoint->inbox, &side->disconnected.node);
}

// Ends the connection at once, for both sides.
static void sever(Side *side, KeelPeerEnding ending)
{
    Side *ends[] = {side, side->other};
    for (size_t i = 0; i < 2 && ends[i]; i++) {
        lose_arrivals(ends[i]);
        schedule_ending(ends[i], i == 0 ? ending : KEEL_PEER_TIMED_OUT, network_of(side)->now);
        ends[i]->other = NULL;
    }
}

static Side *add_side(Endpoint *endpoint)
{
    KeelMemoryNetwork *network = endpoint->machine->network;
    Side *side = keel_allocate(network->memory, sizeof *side);
    KeelPeer peer = ++network->serial;
    if (!side || !keel_map_put_id(network->memory, &endpoint->sides_by_peer, peer, side)) {
        keel_free(side);
        return NULL;
    }
    side->endpoint = endpoint;
    side->peer = peer;
    side->connected.event.kind = KEEL_PEER_CONNECTED;
    side->disconnected.event.kind = KEEL_PEER_DISCONNECTED;
    keel_list_append(&endpoint->sides, &side->link);
    return side;
}

static void remove_side(Side *side)
{
    if (side->other) {
        schedule_ending(side->other, KEEL_PEER_CLOSED, reliable_arrival(side->other));
        side->other->other = NULL;
    }
    lose_arrivals(side);
    keel_map_remove_id(&side->endpoint->sides_by_peer, side->peer);
    keel_list_remove(&side->link);
    keel_free(side);
}

static Side *find_side(KeelEndpoint *endpoint, KeelPeer peer)
{
    return keel_map_get_id(&own(endpoint)->sides_by_peer, peer);
}

static Endpoint *add_endpoint(KeelMemoryMachine *machine, const KeelAddress *address)
{
    Endpoint *endpoint = keel_allocate(machine->network->memory, sizeof *endpoint);
    if (endpoint) {
        endpoint->machine = machine;
        snprintf(endpoint->address, sizeof endpoint->address, "%s:%d", address->host,
                 address->port);
        keel_list_append(&machine->endpoints, &endpoint->link);
    }
    return endpoint;
}

static void remove_endpoint(Endpoint *endpoint)
{
    while (endpoint->sides.first) {
        remove_side(KEEL_CONTAINER(endpoint->sides.first, Side, link));
    }
    keel_map_remove_id(&endpoint->machine->network->listeners, endpoint->port);
    keel_map_free(&endpoint->sides_by_peer);
    keel_list_remove(&endpoint->link);
    keel_free(endpoint->given);
    keel_free(endpoint);
}

static uint16_t free_port(const KeelMemoryNetwork *network)
{
    uint16_t port = FIRST_FREE_PORT;
    while (port < UINT16_MAX && keel_map_get_id(&network->listeners, port)) {
        port++;
    }
    return port;
}

static KeelStatus listen_at(void *context, const char *text, size_t max_peers, KeelEndpoint **made,
                            KeelError *error)
{
    KeelMemoryMachine *machine = context;
    KeelMemoryNetwork *network = machine->network;
    KeelAddress address;
    KeelStatus status = keel_address_parse(text, KEEL_ADDRESS_TO_LISTEN, &address, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (address.port == 0) {
        address.port = free_port(network);
    }
    if (keel_map_get_id(&network->listeners, address.port)) {
        return keel_fail(error, KEEL_IO_ERROR,
                         "cannot listen on %s:%d: the port is in use; choose another", address.host,
                         address.port);
    }
    Endpoint *endpoint = add_endpoint(machine, &address);
    if (!endpoint) {
        return keel_fail_memory(error);
    }
    if (!keel_map_put_id(network->memory, &network->listeners, address.port, endpoint)) {
        remove_endpoint(endpoint);
        return keel_fail_memory(error);
    }
    endpoint->port = address.port;
    endpoint->max_peers = max_peers;
    *made = (KeelEndpoint *)(void *)endpoint;
    return KEEL_OK;
}

// False when out of memory.
static bool call_server(Endpoint *client, Endpoint *server)
{
    Side *near = add_side(client);
    if (!near) {
        return false;
    }
    if (!server || server->sides.count >= server->max_peers) {
        sever(near, KEEL_PEER_TIMED_OUT);
        return true;
    }
    Side *far = add_side(server);
    if (!far) {
        return false;
    }
    near->other = far;
    far->other = near;
    far->connected_at = reliable_arrival(far);
    near->connected_at = far->connected_at + microseconds(quality_of(near).latency);
    near->last_reliable_at = near->connected_at;
    schedule(far, &far->connected, far->connected_at);
    schedule(near, &near->connected, near->connected_at);
    return true;
}

static KeelStatus connect_to(void *context, const char *text, KeelEndpoint **made, KeelError *error)
{
    KeelMemoryMachine *machine = context;
    KeelAddress address;
    KeelStatus status = keel_address_parse(text, KEEL_ADDRESS_TO_CONNECT, &address, error);
    if (status != KEEL_OK) {
        return status;
    }
    Endpoint *endpoint = add_endpoint(machine, &address);
    if (!endpoint) {
        return keel_fail_memory(error);
    }
    if (!call_server(endpoint, keel_map_get_id(&machine->network->listeners, address.port))) {
        remove_endpoint(endpoint);
        return keel_fail_memory(error);
    }
    *made = (KeelEndpoint *)(void *)endpoint;
    return KEEL_OK;
}

static void close_endpoint(KeelEndpoint *endpoint)
{
    remove_endpoint(own(endpoint));
}

static const char *address_of(const KeelEndpoint *endpoint)
{
    return ((const Endpoint *)(const void *)endpoint)->address;
}

static bool next_event(KeelEndpoint *handle, KeelPeerEvent *event)
{
    Endpoint *endpoint = own(handle);
    KeelMemoryMachine *machine = endpoint->machine;
    keel_free(endpoint->given);
    endpoint->given = NULL;
    KeelHeapNode *first = endpoint->inbox.first;
    if (!first || -first->priority > machine->network->now) {
        return false;
    }
    Arrival *arrival = KEEL_CONTAINER(first, Arrival, node);
    *event = arrival->event;
    Side *side = find_side(handle, event->peer);
    switch (event->kind) {
    case KEEL_PEER_CONNECTED:
        keel_heap_remove(&endpoint->inbox, first);
        break;
    case KEEL_PEER_PACKET:
        take_packet(side, arrival);
        endpoint->given = arrival;
        if (machine->tap) {
            machine->tap(machine->tap_context, event);
        }
        break;
    case KEEL_PEER_DISCONNECTED:
        remove_side(side);
        break;
    }
    return true;
}

static KeelStatus post(Side *side, KeelDelivery delivery, const void *bytes, size_t size)
{
    Arrival *packet = keel_allocate(network_of(side)->memory, sizeof *packet + size);
    if (!packet) {
        return KEEL_NO_MEMORY;
    }
    packet->event = (KeelPeerEvent){
        .kind = KEEL_PEER_PACKET,
        .delivery = delivery,
        .bytes = memcpy(packet + 1, bytes, size),
        .size = size,
    };
    bool reliable = delivery == KEEL_RELIABLE;
    side->unread_bytes += size;
    side->unread_reliable_bytes += reliable ? size : 0;
    keel_list_append(&side->packets, &packet->link);
    schedule(side, packet, reliable ? reliable_arrival(side) : direct_arrival(side));
    return KEEL_OK;
}

static KeelStatus send_packet(KeelEndpoint *endpoint, KeelPeer peer, KeelDelivery delivery,
                              const void *bytes, size_t size)
{
    if (size > keel_max_packet(delivery)) {
        return KEEL_TOO_LARGE;
    }
    Side *side = find_side(endpoint, peer);
    if (!side || !side->other) {
        return KEEL_OK;
    }
    if (delivery == KEEL_UNRELIABLE && next_random(network_of(side)) < quality_of(side).loss) {
        return KEEL_OK;
    }
    if (side->other->unread_bytes + size > KEEL_MAX_UNREAD_BYTES) {
        sever(side->other, KEEL_PEER_OVERFLOWED);
        return KEEL_OK;
    }
    return post(side->other, delivery, bytes, size);
}

static void flush(KeelEndpoint *endpoint)
{
    (void)endpoint;
}

static void disconnect(KeelEndpoint *endpoint, KeelPeer peer)
{
    Side *side = find_side(endpoint, peer);
    if (side) {
        remove_side(side);
    }
}

// A packet has arrived once it is read, so that a test can play a peer that has stopped.
static KeelPeerStatus status_of(KeelEndpoint *endpoint, KeelPeer peer)
{
    const Side *side = find_side(endpoint, peer);
    if (!side || !side->other) {
        return (KeelPeerStatus){0};
    }
    KeelLinkQuality quality = quality_of(side);
    return (KeelPeerStatus){
        .backlog = side->other->unread_reliable_bytes,
        .round_trip = 2 * quality.latency + quality.jitter,
    };
}

KeelMemoryNetwork *keel_memory_network_create(KeelMemory *memory, uint64_t seed)
{
    KeelMemoryNetwork *network = keel_allocate(memory, sizeof *network);
    if (network) {
        network->memory = memory;
        network->random = keel_hash_integer(seed);
    }
    return network;
}

void keel_memory_network_destroy(KeelMemoryNetwork *network)
{
    if (!network) {
        return;
    }
    while (network->machines.first) {
        KeelMemoryMachine *machine =
            KEEL_CONTAINER(network->machines.first, KeelMemoryMachine, link);
        while (machine->endpoints.first) {
            remove_endpoint(KEEL_CONTAINER(machine->endpoints.first, Endpoint, link));
        }
        keel_list_remove(&machine->link);
        keel_free(machine);
    }
    keel_map_free(&network->listeners);
    keel_free(network);
}

void keel_memory_network_advance(KeelMemoryNetwork *network, double seconds)
{
    network->now += microseconds(seconds);
}

KeelMemoryMachine *keel_memory_network_add_machine(KeelMemoryNetwork *network)
{
    KeelMemoryMachine *machine = keel_allocate(network->memory, sizeof *machine);
    if (machine) {
        machine->network = network;
        keel_list_append(&network->machines, &machine->link);
    }
    return machine;
}

KeelTransport keel_memory_machine_transport(KeelMemoryMachine *machine)
{
    return (KeelTransport){
        .context = machine,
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

void keel_memory_machine_set_quality(KeelMemoryMachine *machine, KeelLinkQuality quality)
{
    machine->quality = quality;
}

void keel_memory_machine_cut(KeelMemoryMachine *machine)
{
    for (KeelLink *link = machine->endpoints.first; link; link = link->next) {
        const Endpoint *endpoint = KEEL_CONTAINER(link, Endpoint, link);
        for (KeelLink *side = endpoint->sides.first; side; side = side->next) {
            sever(KEEL_CONTAINER(side, Side, link), KEEL_PEER_TIMED_OUT);
        }
    }
}

void keel_memory_machine_set_tap(KeelMemoryMachine *machine, KeelPacketTap *tap, void *context)
{
    machine->tap = tap;
    machine->tap_context = context;
}
