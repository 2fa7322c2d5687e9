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
