// The transport over UDP. Each endpoint has a thread, so until one is opened this costs nothing.
#pragma once

#include "core/base/list.h"
#include "core/base/memory.h"
#include "core/base/transport.h"

// Must not move once open.
typedef struct UdpNetwork {
    KeelMemory *memory;
    double timeout;   // seconds of silence that lose a peer, for endpoints that are opened later
    KeelList closing; // endpoints whose threads may still be saying goodbye
} UdpNetwork;

KeelTransport udp_network_open(UdpNetwork *network, KeelMemory *memory);

// After every endpoint has been closed. Waits for their last packets to arrive, 2 s at most.
void udp_network_close(UdpNetwork *network);
