// The rules for one client: what it may ask, how far behind it may fall, and how it leaves.
#include "host/console/server_private.h"

#include <stdio.h>
#include <unistd.h>

enum {
    PEER_LIMIT = 32,
    REQUESTS_LIMIT = 1 << 20,
    BACKLOG_LIMIT = 32 << 20,
    INTERACTIVE_BACKLOG_LIMIT = 1 << 20,
    STALL_MILLISECONDS = 5000,
    LINGER_MILLISECONDS = 60000,
};

static void forget_requests(Peer *peer)
{
    while (peer->requests.first) {
        Request *request = KEEL_CONTAINER(peer->requests.first, Request, link);
        keel_list_remove(&request->link);
        keel_free(request);
    }
    peer->requests_size = 0;
}

void peer_interrupt_task(const Peer *peer)
{
    const ConsoleServer *server = peer->server;
    if (peer->work.task && server->interrupt) {
        server->interrupt(server->interrupt_context, peer->work.task);
    }
}

void peer_leave(Peer *peer)
{
    if (peer->has_left) {
        return;
    }
    peer->has_left = true;
    peer->close_at = server_milliseconds() + LINGER_MILLISECONDS;
    forget_requests(peer);
    peer_interrupt_task(peer);
    uv_async_send(&peer->server->waker);
}

void peer_drop(Peer *peer, KeelConsoleReason reason, uint32_t number, const char *text)
{
    if (peer->has_left) {
        return;
    }
    KeelConsoleFrame goodbye = {
        .kind = KEEL_CONSOLE_GOODBYE,
        .detail = (uint8_t)reason,
        .number = number,
        .text = text,
        .size = text ? strlen(text) : 0,
    };
    // Without the memory for it, hanging up says enough.
    outbox_add(&peer->outbox, peer->server->memory, &goodbye);
    peer_leave(peer);
}

static void drop_for_memory(Peer *peer)
{
    peer_drop(peer, KEEL_CONSOLE_NO_ROOM, 0, "the game has not enough memory for this client");
}

static void drop_as_too_slow(Peer *peer)
{
    outbox_shorten(&peer->outbox);
    peer_drop(peer, KEEL_CONSOLE_TOO_SLOW, 0,
              "the game hung up, as this client did not keep up with its output");
}

static void queue_frame(Peer *peer, const KeelConsoleFrame *frame)
{
    if (peer->has_left) {
        return;
    }
    if (peer->outbox.size == 0) {
        peer->moved_at = server_milliseconds();
        uv_async_send(&peer->server->waker);
    }
    if (peer->outbox.size > BACKLOG_LIMIT) {
        drop_as_too_slow(peer);
    } else if (!outbox_add(&peer->outbox, peer->server->memory, frame)) {
        drop_for_memory(peer);
    }
}

static void report_skipped_output(Peer *peer)
{
    if (peer->skipped_size == 0) {
        return;
    }
    char text[96];
    (void)snprintf(text, sizeof text, "(%zu bytes of output came too fast, and were left out)\n",
                   peer->skipped_size);
    peer->skipped_size = 0;
    queue_frame(peer, &(KeelConsoleFrame){KEEL_CONSOLE_OUTPUT, .text = text, .size = strlen(text)});
}

// A loop that prints outruns any terminal. The person at it would rather miss some lines than
// lose the connection, or sit through them all after Ctrl-C. A script needs every byte.
static bool should_skip_output(const Peer *peer)
{
    size_t limit = peer->skipped_size > 0 ? 0 : INTERACTIVE_BACKLOG_LIMIT;
    return (peer->wishes & KEEL_CONSOLE_INTERACTIVE) && peer->outbox.size > limit;
}

static void send_output(Peer *peer, const KeelConsoleFrame *frame)
{
    if (should_skip_output(peer)) {
        peer->skipped_size += frame->size;
        if (server_milliseconds() - peer->moved_at > STALL_MILLISECONDS) {
            drop_as_too_slow(peer);
        }
        return;
    }
    report_skipped_output(peer);
    KeelConsoleFrame piece = *frame;
    for (size_t start = 0; start < frame->size; start += piece.size) {
        size_t rest = frame->size - start;
        piece.text = frame->text + start;
        piece.size = rest < KEEL_CONSOLE_REPLY_LIMIT ? rest : KEEL_CONSOLE_REPLY_LIMIT;
        queue_frame(peer, &piece);
    }
}

static void send_answer(Peer *peer, KeelConsoleFrame answer)
{
    peer->work = (Work){0};
    if (answer.size > KEEL_CONSOLE_REPLY_LIMIT && answer.kind == KEEL_CONSOLE_RESULT) {
        answer.kind = KEEL_CONSOLE_ERROR;
        answer.text = "the result is over the console's limit of 16 MiB; ask for a part of it";
        answer.size = strlen(answer.text);
    } else if (answer.size > KEEL_CONSOLE_REPLY_LIMIT) {
        answer.size = KEEL_CONSOLE_REPLY_LIMIT;
    }
    report_skipped_output(peer);
    queue_frame(peer, &answer);
}

void peer_send(Peer *peer, const KeelConsoleFrame *frame)
{
    if (frame->kind == KEEL_CONSOLE_GOODBYE) {
        peer_drop(peer, frame->detail, frame->number, frame->text);
    } else if (frame->kind == KEEL_CONSOLE_PRINTED || frame->kind == KEEL_CONSOLE_OUTPUT) {
        send_output(peer, frame);
    } else {
        send_answer(peer, *frame);
    }
}

static void queue_request(Peer *peer, const KeelConsoleFrame *frame)
{
    Request *request = keel_allocate(peer->server->memory, sizeof *request + frame->size + 1);
    if (!request) {
        drop_for_memory(peer);
        return;
    }
    request->kind = frame->kind;
    request->size = frame->size;
    memcpy(request->text, frame->text, frame->size);
    keel_list_append(&peer->requests, &request->link);
    peer->requests_size += sizeof *request + request->size;
}

bool peer_is_held_back(const Peer *peer)
{
    return peer->requests_size >= REQUESTS_LIMIT;
}

Request *peer_take_request(Peer *peer)
{
    Request *request = KEEL_CONTAINER(peer->requests.first, Request, link);
    if (peer_is_held_back(peer)) {
        uv_async_send(&peer->server->waker);
    }
    keel_list_remove(&request->link);
    peer->requests_size -= sizeof *request + request->size;
    peer->work = (Work){
        .kind = request->kind,
        .is_interrupted = request->is_interrupted,
        .is_interrupt_due = request->is_interrupted,
    };
    return request;
}

static void interrupt_oldest_evaluation(Peer *peer)
{
    if (peer->work.kind == KEEL_CONSOLE_EVALUATE) {
        peer->work.is_interrupted = true;
        peer->work.is_interrupt_due = true;
        peer_interrupt_task(peer);
        return;
    }
    for (KeelLink *link = peer->requests.first; link; link = link->next) {
        Request *request = KEEL_CONTAINER(link, Request, link);
        if (request->kind == KEEL_CONSOLE_EVALUATE) {
            request->is_interrupted = true;
            return;
        }
    }
}

void peer_receive(Peer *peer, const char *bytes, size_t size)
{
    while (size > 0 && !peer->has_left) {
        KeelConsoleFrame frame;
        KeelError error;
        KeelStatus status = keel_console_decode(&peer->decoder, &bytes, &size, &frame, &error);
        if (status == KEEL_NO_MEMORY) {
            drop_for_memory(peer);
        } else if (status != KEEL_OK) {
            peer_drop(peer, KEEL_CONSOLE_BAD_PROTOCOL, 0, error.message);
        } else if (frame.kind == KEEL_CONSOLE_HELLO) {
            peer->has_greeted = true;
            peer->wishes = frame.detail;
        } else if (frame.kind == KEEL_CONSOLE_INTERRUPT) {
            interrupt_oldest_evaluation(peer);
        } else if (frame.kind) {
            queue_request(peer, &frame);
        }
    }
}

static size_t count_present(const ConsoleServer *server)
{
    size_t count = 0;
    for (Peer *peer = peer_at(server->peers.first); peer; peer = peer_at(peer->link.next)) {
        count += !peer->has_left;
    }
    return count;
}

Peer *peer_add(ConsoleServer *server, int descriptor)
{
    Peer *peer = keel_allocate(server->memory, sizeof *peer);
    if (!peer) {
        close(descriptor);
        return NULL;
    }
    peer->server = server;
    peer->id = ++server->last_id;
    peer->descriptor = descriptor;
    peer->decoder.sender = KEEL_CONSOLE_FROM_CLIENT;
    peer->decoder.body.memory = server->memory;
    keel_list_append(&server->peers, &peer->link);

    KeelConsoleFrame hello = {KEEL_CONSOLE_HELLO, .number = getpid(), .name = server->game};
    queue_frame(peer, &hello);
    if (count_present(server) > PEER_LIMIT) {
        peer_drop(peer, KEEL_CONSOLE_NO_ROOM, 0,
                  "the game has 32 clients, which is the limit; close one of them");
    }
    return peer;
}

void peer_free_if_done(Peer *peer)
{
    if (peer->descriptor >= 0 || peer->is_known) {
        return;
    }
    keel_list_remove(&peer->link);
    keel_console_decoder_free(&peer->decoder);
    outbox_free(&peer->outbox);
    keel_free(peer);
}
