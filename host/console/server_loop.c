// The server's thread. Others only change the shared state and wake it; after every wake, `tend`
// brings what it polls into line with that state.
#include "host/console/server_private.h"

#include "host/platform/signals.h"
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 16 << 10, ACCEPT_PAUSE_MILLISECONDS = 250 };

static const uint64_t NEVER = UINT64_MAX;

static void tend(ConsoleServer *server);

static void lock_and_tend(ConsoleServer *server)
{
    uv_mutex_lock(&server->lock);
    tend(server);
    uv_mutex_unlock(&server->lock);
}

static void on_wake(uv_async_t *waker)
{
    lock_and_tend(waker->loop->data);
}

static void on_timer(uv_timer_t *timer)
{
    lock_and_tend(timer->loop->data);
}

static void close_socket(Peer *peer)
{
    close(peer->descriptor);
    peer->descriptor = -1;
    peer_free_if_done(peer);
}

static void on_peer_closed(uv_handle_t *poll)
{
    ConsoleServer *server = poll->loop->data;
    uv_mutex_lock(&server->lock);
    close_socket(poll->data);
    uv_mutex_unlock(&server->lock);
}

static void read_from(Peer *peer)
{
    char bytes[READ_SIZE];
    ssize_t size = recv(peer->descriptor, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size > 0) {
        peer_receive(peer, bytes, (size_t)size);
    } else if (size == 0 || errno != EAGAIN) {
        peer_leave(peer);
    }
}

static bool write_to(Peer *peer)
{
    peer->moved_at = server_milliseconds();
    return outbox_write(&peer->outbox, peer->descriptor);
}

static void on_peer_ready(uv_poll_t *poll, int status, int events)
{
    Peer *peer = poll->data;
    ConsoleServer *server = peer->server;
    uv_mutex_lock(&server->lock);
    if (status < 0 || ((events & UV_WRITABLE) && !write_to(peer))) {
        peer_leave(peer);
        outbox_free(&peer->outbox);
    } else if (events & UV_READABLE) {
        read_from(peer);
    } else if (events & UV_DISCONNECT) {
        peer_leave(peer);
    }
    tend(server);
    uv_mutex_unlock(&server->lock);
}

// The death of a client is noticed even while its requests are not being read.
static int wanted_events(const Peer *peer)
{
    int events = peer->outbox.size > 0 ? UV_WRITABLE : 0;
    if (!peer->has_left) {
        events |= peer_is_held_back(peer) ? UV_DISCONNECT : UV_READABLE;
    }
    return events;
}

// Gives the time at which to come back. It may free the peer.
static uint64_t tend_peer(Peer *peer, uint64_t now)
{
    uv_handle_t *handle = (uv_handle_t *)&peer->poll;
    if (peer->descriptor < 0 || (handle->data && uv_is_closing(handle))) {
        return NEVER;
    }
    if (!handle->data && uv_poll_init(&peer->server->loop, &peer->poll, peer->descriptor) != 0) {
        peer_leave(peer);
        close_socket(peer);
        return NEVER;
    }
    handle->data = peer;
    int events = wanted_events(peer);
    if (events == 0 || (peer->has_left && now >= peer->close_at)) {
        uv_close(handle, on_peer_closed);
        return NEVER;
    }
    if (events != peer->polled_events) {
        peer->polled_events = events;
        uv_poll_start(&peer->poll, events, on_peer_ready);
    }
    return peer->has_left ? peer->close_at : NEVER;
}

// The file's mode says the same, but anybody may change that.
static bool is_from_owner(int descriptor)
{
    struct ucred caller;
    socklen_t size = sizeof caller;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &caller, &size) == 0 &&
           caller.uid == geteuid();
}

static void accept_peer(ConsoleServer *server)
{
    int descriptor = accept4(server->socket.descriptor, NULL, NULL, SOCK_CLOEXEC);
    if (descriptor >= 0 && is_from_owner(descriptor)) {
        peer_add(server, descriptor);
    } else if (descriptor >= 0) {
        close(descriptor);
    } else if (errno != EAGAIN) {
        // Out of descriptors, the caller stays in the queue, and polling for it would spin.
        uv_poll_stop(&server->listener);
        server->accept_at = server_milliseconds() + ACCEPT_PAUSE_MILLISECONDS;
    }
}

static void on_caller(uv_poll_t *listener, int status, int events)
{
    (void)status;
    (void)events;
    ConsoleServer *server = listener->data;
    uv_mutex_lock(&server->lock);
    if (!server->is_closing) {
        accept_peer(server);
    }
    tend(server);
    uv_mutex_unlock(&server->lock);
}

// Gives the time at which to come back.
static uint64_t tend_listener(ConsoleServer *server, uint64_t now)
{
    uv_poll_t *listener = &server->listener;
    if (!listener->data && server->socket.path[0] &&
        uv_poll_init(&server->loop, listener, server->socket.descriptor) == 0) {
        listener->data = server;
    }
    if (!listener->data) {
        return NEVER;
    }
    if (server->is_closing) {
        uv_poll_stop(listener);
    } else if (now < server->accept_at) {
        return server->accept_at;
    } else if (!uv_is_active((uv_handle_t *)listener)) {
        uv_poll_start(listener, UV_READABLE, on_caller);
    }
    return NEVER;
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void tend(ConsoleServer *server)
{
    if (uv_is_closing((uv_handle_t *)&server->waker)) {
        return;
    }
    uint64_t now = server_milliseconds();
    uint64_t earliest = tend_listener(server, now);
    for (Peer *next = peer_at(server->peers.first); next;) {
        Peer *peer = next;
        next = peer_at(peer->link.next);
        uint64_t due = tend_peer(peer, now);
        earliest = due < earliest ? due : earliest;
    }
    if (earliest != NEVER) {
        uv_update_time(&server->loop);
        uv_timer_start(&server->timer, on_timer, earliest - now, 0);
    } else if (server->is_closing) {
        uv_walk(&server->loop, close_handle, NULL);
    } else {
        uv_timer_stop(&server->timer);
    }
}

static void run(void *context)
{
    ConsoleServer *server = context;
    uv_run(&server->loop, UV_RUN_DEFAULT);
}

int server_loop_start(ConsoleServer *server)
{
    int result = uv_loop_init(&server->loop);
    if (result != 0) {
        return result;
    }
    server->loop.data = server;
    uv_timer_init(&server->loop, &server->timer);
    result = uv_async_init(&server->loop, &server->waker, on_wake);
    if (result == 0) {
        result = signals_start_deaf_thread(&server->thread, run, server);
    }
    if (result != 0) {
        uv_walk(&server->loop, close_handle, NULL);
        run(server);
        uv_loop_close(&server->loop);
    }
    return result;
}

void server_loop_join(ConsoleServer *server)
{
    uv_thread_join(&server->thread);
    uv_loop_close(&server->loop);
}
