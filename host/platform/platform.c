#include "host/platform/platform.h"

#include "host/platform/disk.h"
#include "host/platform/image_decoder.h"
#include "host/platform/signals.h"
#include "host/platform/watchdog.h"
#include "host/platform/worker_pool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

// The address sanitizer checks a block best when it has made that block itself.
#if defined(__SANITIZE_ADDRESS__)
static const bool POOLS_LUA_MEMORY = false;
#else
static const bool POOLS_LUA_MEMORY = true;
#endif

double host_now(void)
{
    return (double)uv_hrtime() / 1e9;
}

static double now(void *context)
{
    (void)context;
    return host_now();
}

static bool fill_random(void *context, void *bytes, size_t size)
{
    (void)context;
    return uv_random(NULL, NULL, bytes, size, 0, NULL) == 0;
}

void host_open_missing_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDWR);
        }
    }
}

static bool find_data_folder(Host *host)
{
    KeelBuffer folder = {.memory = host->memory};
    const char *data_home = getenv("XDG_DATA_HOME");
    char home[PATH_MAX];
    size_t home_size = sizeof home;
    // XDG says to ignore a relative path.
    if (data_home && data_home[0] == '/') {
        keel_buffer_format(&folder, "%s/keel", data_home);
    } else if (uv_os_homedir(home, &home_size) == 0 && home_size > 0) {
        keel_buffer_format(&folder, "%s/.local/share/keel", home);
    }
    host->data_folder = folder.bytes;
    return !folder.failed;
}

static KeelAllocator with_secret(KeelAllocator allocator)
{
    uint64_t *secret = &allocator.hash_secret;
    if (uv_random(NULL, NULL, secret, sizeof *secret, 0, NULL) != 0) {
        *secret = uv_hrtime();
    }
    return allocator;
}

bool host_open_machine(Host *host, KeelAllocator allocator)
{
    allocator = with_secret(allocator);
    *host = (Host){.memory = keel_memory_open(allocator)};
    host->platform = (KeelPlatform){
        .allocator = allocator,
        .pools_lua_memory = POOLS_LUA_MEMORY,
        .files = host_file_system(),
        .watchdog = host_watchdog(),
        .screen = screen_loader_open(&host->screen, host->memory),
        .transport = udp_network_open(&host->network, host->memory),
        .decode_image = decode_image,
        .now = now,
        .fill_random = fill_random,
    };
    return host->memory && find_data_folder(host) &&
           worker_pool_open(host->memory, &host->platform.workers);
}

void host_close_machine(Host *host)
{
    if (!host->memory) {
        return;
    }
    screen_loader_close(&host->screen);
    udp_network_close(&host->network);
    worker_pool_close(&host->platform.workers);
    keel_free(host->data_folder);
    keel_memory_close(host->memory);
}

bool host_open(Host *host)
{
    host_open_missing_streams();
    signals_survive_failed_writes();
    bool is_open = host_open_machine(host, keel_system_allocator);
    host->platform.output = output_open(&host->output, host->memory);
    return is_open;
}

void host_close(Host *host)
{
    output_close(&host->output);
    host_close_machine(host);
}
