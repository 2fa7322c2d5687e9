#include "host/console/server_private.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { FLUSH_MILLISECONDS = 500, FILE_NAME_LIMIT = 32 };

KeelStatus console_server_open(KeelMemory *memory, ConsoleServer **server, KeelError *error)
{
    ConsoleServer *made = keel_allocate(memory, sizeof *made);
    if (!made || uv_mutex_init(&made->lock) != 0) {
        keel_free(made);
        return keel_fail_memory(error);
    }
    made->memory = memory;
    int result = server_loop_start(made);
    if (result != 0) {
        uv_mutex_destroy(&made->lock);
        keel_free(made);
        return keel_fail(error, KEEL_IO_ERROR, "cannot start the console: %s", uv_strerror(result));
    }
    *server = made;
    return KEEL_OK;
}

static KeelStatus listen_on(ConsoleServer *server, const char *path, KeelError *error)
{
    SocketFile file;
    KeelStatus status = socket_file_open(&file, path, error);
    if (status == KEEL_OK) {
        uv_mutex_lock(&server->lock);
        server->socket = file;
        uv_mutex_unlock(&server->lock);
        uv_async_send(&server->waker);
    }
    return status;
}

void console_server_set_game(ConsoleServer *server, const char *game)
{
    (void)snprintf(server->game, sizeof server->game, "%s", game);
}

KeelStatus console_server_listen(ConsoleServer *server, const char *path, KeelError *error)
{
    if (path) {
        return listen_on(server, path, error);
    }
    KeelBuffer usual = {.memory = server->memory};
    KeelStatus status = console_socket_folder(&usual, error);
    if (status == KEEL_OK) {
        keel_buffer_format(&usual, "/%.*s-%d.sock", FILE_NAME_LIMIT, server->game, getpid());
        status = usual.failed ? keel_fail_memory(error) : listen_on(server, usual.bytes, error);
    }
    keel_buffer_free(&usual);
    return status;
}

const char *console_server_path(const ConsoleServer *server)
{
    return server->socket.path[0] ? server->socket.path : NULL;
}

KeelStatus console_server_adopt(ConsoleServer *server, int descriptor, KeelError *error)
{
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    uv_mutex_lock(&server->lock);
    bool is_added = peer_add(server, descriptor) != NULL;
    uv_mutex_unlock(&server->lock);
    return is_added ? KEEL_OK : keel_fail_memory(error);
}

static void say_goodbye(ConsoleServer *server, int status)
{
    char text[48];
    (void)snprintf(text, sizeof text, "the game ended with status %d", status);
    uint64_t close_at = server_milliseconds() + FLUSH_MILLISECONDS;
    uv_mutex_lock(&server->lock);
    server->interrupt = NULL;
    server->is_closing = true;
    for (Peer *next = peer_at(server->peers.first); next;) {
        Peer *peer = next;
        next = peer_at(peer->link.next);
        peer_drop(peer, KEEL_CONSOLE_GAME_ENDED, (uint32_t)status, text);
        peer->close_at = close_at;
        peer->is_known = false;
        peer_free_if_done(peer);
    }
    // Under the lock, since the thread closes the waker as soon as it may.
    uv_async_send(&server->waker);
    uv_mutex_unlock(&server->lock);
}

void console_server_close(ConsoleServer *server, int status)
{
    if (!server) {
        return;
    }
    say_goodbye(server, status);
    server_loop_join(server);
    socket_file_close(&server->socket);
    uv_mutex_destroy(&server->lock);
    keel_free(server->taken);
    keel_free(server);
}
