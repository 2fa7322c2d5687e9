// The runtime's side of the server.
#include "host/console/server_private.h"

// A client that floods would otherwise keep the runtime in one frame for good.
enum { EVENTS_IN_A_ROW_LIMIT = 64 };

static bool take_event(Peer *peer, KeelConsoleEvent *event)
{
    *event = (KeelConsoleEvent){KEEL_CONSOLE_FRAME, peer->id, {.name = "", .text = ""}};
    bool is_present = peer->has_greeted && !peer->has_left;
    if (is_present && !peer->is_known) {
        peer->is_known = true;
        event->kind = KEEL_CONSOLE_JOINED;
        event->frame.kind = KEEL_CONSOLE_HELLO;
        event->frame.detail = peer->wishes;
    } else if (!is_present && peer->is_known) {
        peer->is_known = false;
        event->kind = KEEL_CONSOLE_LEFT;
    } else if (is_present && peer->work.is_interrupt_due) {
        peer->work.is_interrupt_due = false;
        event->frame.kind = KEEL_CONSOLE_INTERRUPT;
    } else if (peer->requests.first && !peer->work.kind) {
        Request *request = peer_take_request(peer);
        peer->server->taken = request;
        event->frame.kind = request->kind;
        event->frame.text = request->text;
        event->frame.size = request->size;
    } else {
        return false;
    }
    return true;
}

static bool take_any_event(ConsoleServer *server, KeelConsoleEvent *event)
{
    for (Peer *peer = peer_at(server->peers.first); peer; peer = peer_at(peer->link.next)) {
        if (take_event(peer, event)) {
            keel_list_append(&server->peers, &peer->link); // clients take turns
            peer_free_if_done(peer);
            return true;
        }
    }
    return false;
}

static bool next_event(void *context, KeelConsoleEvent *event)
{
    ConsoleServer *server = context;
    keel_free(server->taken);
    server->taken = NULL;
    uv_mutex_lock(&server->lock);
    bool is_found =
        server->events_in_a_row < EVENTS_IN_A_ROW_LIMIT && take_any_event(server, event);
    uv_mutex_unlock(&server->lock);
    server->events_in_a_row = is_found ? server->events_in_a_row + 1 : 0;
    return is_found;
}

static Peer *find_peer(const ConsoleServer *server, KeelConsoleClient client)
{
    for (Peer *peer = peer_at(server->peers.first); peer; peer = peer_at(peer->link.next)) {
        if (peer->id == client) {
            return peer;
        }
    }
    return NULL;
}

static void send_frame(void *context, KeelConsoleClient client, const KeelConsoleFrame *frame)
{
    ConsoleServer *server = context;
    uv_mutex_lock(&server->lock);
    Peer *peer = find_peer(server, client);
    if (peer) {
        peer_send(peer, frame);
    }
    uv_mutex_unlock(&server->lock);
}

static void drop(void *context, KeelConsoleClient client, KeelConsoleReason reason,
                 const char *text)
{
    send_frame(context, client,
               &(KeelConsoleFrame){KEEL_CONSOLE_GOODBYE, .detail = (uint8_t)reason, .text = text});
}

static void set_task(void *context, KeelConsoleClient client, uint64_t task)
{
    ConsoleServer *server = context;
    uv_mutex_lock(&server->lock);
    Peer *peer = find_peer(server, client);
    if (peer && peer->work.kind == KEEL_CONSOLE_EVALUATE) {
        peer->work.task = task;
        if (peer->work.is_interrupted || peer->has_left) {
            peer_interrupt_task(peer);
        }
    }
    uv_mutex_unlock(&server->lock);
}

static void set_interrupt(void *context, KeelConsoleInterrupt *interrupt, void *interrupt_context)
{
    ConsoleServer *server = context;
    uv_mutex_lock(&server->lock);
    server->interrupt = interrupt;
    server->interrupt_context = interrupt_context;
    uv_mutex_unlock(&server->lock);
}

void console_server_rejoin(ConsoleServer *server)
{
    uv_mutex_lock(&server->lock);
    for (Peer *peer = peer_at(server->peers.first); peer;) {
        Peer *next = peer_at(peer->link.next);
        peer->is_known = false;
        peer_free_if_done(peer);
        peer = next;
    }
    uv_mutex_unlock(&server->lock);
}

KeelConsolePort console_server_port(ConsoleServer *server)
{
    return (KeelConsolePort){server, next_event, send_frame, drop, set_task, set_interrupt};
}
