// What the server's files share. The functions here are called with the server's lock held.
#pragma once

#include "core/base/list.h"
#include "core/console/protocol.h"
#include "host/console/server.h"
#include "host/console/socket_file.h"

#include <uv.h>

// An EVALUATE or a COMPLETE.
typedef struct Request {
    KeelLink link;
    KeelConsoleKind kind;
    bool is_interrupted;
    size_t size;
    char text[];
} Request;

// What the runtime has taken and not yet answered. Zeroed while there is nothing.
typedef struct Work {
    KeelConsoleKind kind;
    uint64_t task;
    bool is_interrupted;
    bool is_interrupt_due; // the runtime has yet to get the event
} Work;

// Frames on their way to a client.
typedef struct Outbox {
    KeelList parcels;
    size_t sent; // of the first parcel
    size_t size; // of all that is unsent
} Outbox;

// A client, as the server sees it. It is freed once the socket is closed and the runtime knows.
typedef struct Peer {
    KeelLink link;
    ConsoleServer *server;
    KeelConsoleClient id;
    uint8_t wishes;
    bool has_greeted;
    bool is_known; // the runtime has had JOINED and not LEFT
    bool has_left; // all that remains is to empty the outbox, until `close_at`
    uint64_t close_at;

    int descriptor; // below 0 once closed
    uv_poll_t poll; // its `data` is NULL until the thread has seen the peer
    int polled_events;

    KeelConsoleDecoder decoder;
    KeelList requests;
    size_t requests_size;
    Work work;

    Outbox outbox;
    uint64_t moved_at; // when it last took bytes, or had none to take
    size_t skipped_size;
} Peer;

struct ConsoleServer {
    KeelMemory *memory;
    char game[KEEL_CONSOLE_NAME_LIMIT + 1];
    uv_thread_t thread;
    uv_async_t waker;

    // The thread's own.
    uv_loop_t loop;
    uv_timer_t timer;
    uv_poll_t listener; // its `data` is NULL until the thread has seen the socket
    uint64_t accept_at;

    // The runtime's own.
    Request *taken; // behind the last event
    int events_in_a_row;

    uv_mutex_t lock; // guards all that follows, and every peer
    SocketFile socket;
    KeelList peers;
    KeelConsoleClient last_id;
    KeelConsoleInterrupt *interrupt;
    void *interrupt_context;
    bool is_closing;
};

static inline Peer *peer_at(KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, Peer, link) : NULL;
}

// All of the server's times are these.
static inline uint64_t server_milliseconds(void)
{
    return uv_hrtime() / 1000000;
}

// server_outbox.c

// False when out of memory.
bool outbox_add(Outbox *outbox, KeelMemory *memory, const KeelConsoleFrame *frame);
// Writes what the socket takes at once. False if it is broken.
bool outbox_write(Outbox *outbox, int descriptor);
// Forgets frames, but none that has begun to go out.
void outbox_shorten(Outbox *outbox);
void outbox_free(Outbox *outbox);

// server_peer.c

// Takes over the descriptor, even when it gives NULL for lack of memory.
Peer *peer_add(ConsoleServer *server, int descriptor);
void peer_free_if_done(Peer *peer);

void peer_receive(Peer *peer, const char *bytes, size_t size);
bool peer_is_held_back(const Peer *peer);
// Makes the oldest request the peer's work, and gives it to the caller to free.
Request *peer_take_request(Peer *peer);
void peer_interrupt_task(const Peer *peer);

void peer_send(Peer *peer, const KeelConsoleFrame *frame);
void peer_leave(Peer *peer);
void peer_drop(Peer *peer, KeelConsoleReason reason, uint32_t number, const char *text);

// server_loop.c, without the lock

// Gives 0, or libuv's error after undoing it all.
int server_loop_start(ConsoleServer *server);
// Returns once `is_closing` has been acted on.
void server_loop_join(ConsoleServer *server);
