// A network within one process and one thread, as bad as a test wants it. Time stands still until
// its driver moves it, and the same seed and calls give the same events.
#pragma once

#include "core/base/memory.h"
#include "core/base/transport.h"

// How packets fare, in each direction. Zeroed is perfect: they can be read as soon as they are
// sent.
typedef struct KeelLinkQuality {
    double latency; // seconds, one way
    double jitter;  // up to this many seconds more, which reorders unreliable packets
    double loss;    // 0 to 1. A lost reliable packet is sent again, and holds up those behind it.
} KeelLinkQuality;

typedef struct KeelMemoryNetwork KeelMemoryNetwork;

// A place in the network, for one runtime. It lasts as long as the network.
typedef struct KeelMemoryMachine KeelMemoryMachine;

// NULL when out of memory. Destroy it after the last use of its endpoints; harmless on NULL.
KeelMemoryNetwork *keel_memory_network_create(KeelMemory *memory, uint64_t seed);
void keel_memory_network_destroy(KeelMemoryNetwork *network);

void keel_memory_network_advance(KeelMemoryNetwork *network, double seconds);

// NULL when out of memory.
KeelMemoryMachine *keel_memory_network_add_machine(KeelMemoryNetwork *network);

// Of an address only the port counts, and all machines share the ports. To connect to one where
// nobody listens times out at once.
KeelTransport keel_memory_machine_transport(KeelMemoryMachine *machine);

// Holds for packets sent from now on, to the machine and from it. Those of both ends add up.
void keel_memory_machine_set_quality(KeelMemoryMachine *machine, KeelLinkQuality quality);

// As if its cable were pulled: what is on its way is lost, and both ends of each of its connections
// get KEEL_PEER_TIMED_OUT at once. It may connect again.
void keel_memory_machine_cut(KeelMemoryMachine *machine);

// Shows `tap` each packet as `next_event` gives it to this machine. NULL for none.
typedef void KeelPacketTap(void *context, const KeelPeerEvent *packet);
void keel_memory_machine_set_tap(KeelMemoryMachine *machine, KeelPacketTap *tap, void *context);
