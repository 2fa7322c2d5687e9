// This machine, as the platform that runtimes stand on.
#pragma once

#include "core/base/platform.h"
#include "host/platform/enet_transport.h"
#include "host/platform/output.h"
#include "host/platform/screen_loader.h"

// Must not move once open.
typedef struct Host {
    KeelPlatform platform;
    KeelMemory *memory; // the account for what the host itself holds
    Output output;
    ScreenLoader screen;
    UdpNetwork network;
    char *data_folder; // holds every game's user folder; NULL if the user has no home
} Host;

// False when out of memory. Close it either way, after its last runtime is destroyed.
bool host_open(Host *host);
void host_close(Host *host);

// The same for a process that is not Keel's own: no output, and its streams and signals left alone.
bool host_open_machine(Host *host, KeelAllocator allocator);
void host_close_machine(Host *host);

// Puts /dev/null in place of each closed standard stream. Otherwise the next file to be opened
// would get its output, and libuv aborts when it closes such a descriptor.
void host_open_missing_streams(void);

// The platform's clock.
double host_now(void);
