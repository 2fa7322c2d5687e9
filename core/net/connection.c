#include "core/base/text.h"
#include "core/net/session_private.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static_assert((int)KEEL_PACKET_SIZE <= (int)KEEL_MAX_UNRELIABLE_PACKET, "a packet is one datagram");

enum { KEPT_CAPACITY = 64 << 10 }; // of an empty buffer

// In seconds of bandwidth: how much budget can be saved up, and the backlog at which it is 0.
static const double SAVED_SECONDS = 0.1;
static const double BACKLOG_SECONDS = 0.5;

static void empty(KeelBuffer *buffer)
{
    if (buffer->failed || buffer->capacity > KEPT_CAPACITY) {
        keel_buffer_free(buffer);
    } else {
        keel_buffer_truncate(buffer, 0);
    }
}

static size_t backlog_of(const KeelConnection *connection)
{
    return connection->counters.backlog + connection->reliable_queue.size;
}

static KeelBuffer *queue_for(KeelConnection *connection, KeelSending sending, size_t size)
{
    bool is_reliable = sending == KEEL_SEND_RELIABLY || size > KEEL_UNRELIABLE_SIZE;
    return is_reliable ? &connection->reliable_queue : &connection->unreliable_queue;
}

static KeelStatus enqueue(KeelConnection *connection, KeelBuffer *queue, const KeelBuffer *message)
{
    size_t waiting = backlog_of(connection) + connection->unreliable_queue.size;
    if (waiting + message->size > KEEL_SEND_QUEUE_LIMIT) {
        return KEEL_REFUSED;
    }
    size_t before = queue->size;
    keel_write_bytes(queue, message->bytes, message->size);
    if (queue->failed) {
        // What was queued before is whole, and can still go.
        queue->failed = false;
        keel_buffer_truncate(queue, before);
        return KEEL_NO_MEMORY;
    }
    connection->budget -= (double)(queue->size - before);
    connection->counters.sent.messages++;
    return KEEL_OK;
}

KeelStatus keel_connection_send(KeelConnection *connection, KeelSending sending,
                                const KeelBuffer *message)
{
    if (!connection->is_open) {
        return KEEL_OK;
    }
    bool is_server = connection->session->is_server;
    if (message->size > (is_server ? KEEL_SERVER_MESSAGE_LIMIT : KEEL_CLIENT_MESSAGE_LIMIT)) {
        return KEEL_TOO_LARGE;
    }
    assert(message->failed || message->size > 0);
    KeelBuffer *queue = queue_for(connection, sending, message->size);
    KeelStatus status = message->failed ? KEEL_NO_MEMORY : enqueue(connection, queue, message);
    if (status != KEEL_OK && sending == KEEL_SEND_RELIABLY) {
        keel_connection_close(connection, status == KEEL_REFUSED
                                              ? "the connection cannot keep up with what is sent"
                                              : "not enough memory to send a message");
    }
    return status;
}

KeelBuffer *keel_message_begin(KeelConnection *connection, KeelMessageKind kind)
{
    empty(&connection->draft);
    keel_write_byte(&connection->draft, (uint8_t)kind);
    return &connection->draft;
}

KeelStatus keel_message_send(KeelConnection *connection, KeelSending sending)
{
    return keel_connection_send(connection, sending, &connection->draft);
}

void keel_connection_refill_budget(KeelConnection *connection, double step)
{
    double bandwidth = connection->session->bandwidth;
    double most = bandwidth * fmax(step, SAVED_SECONDS);
    connection->budget = fmin(connection->budget + bandwidth * step, most);
}

size_t keel_connection_budget(const KeelConnection *connection)
{
    double most_backlog = connection->session->bandwidth * BACKLOG_SECONDS;
    bool has_room = connection->is_open && (double)backlog_of(connection) < most_backlog;
    return has_room && connection->budget > 0 ? (size_t)ceil(connection->budget) : 0;
}

static bool send_packet(KeelConnection *connection, KeelDelivery delivery, const char *bytes,
                        size_t size)
{
    const KeelSession *session = connection->session;
    if (session->transport.send(session->endpoint, connection->peer, delivery, bytes, size) !=
        KEEL_OK) {
        return false;
    }
    connection->counters.sent.packets++;
    connection->counters.sent.bytes += size;
    return true;
}

// The stream is cut anywhere, and put together again at the other end.
static bool send_reliable_queue(KeelConnection *connection)
{
    const KeelBuffer *queue = &connection->reliable_queue;
    for (size_t at = 0; at < queue->size; at += KEEL_PACKET_SIZE) {
        size_t size = queue->size - at < KEEL_PACKET_SIZE ? queue->size - at : KEEL_PACKET_SIZE;
        if (!send_packet(connection, KEEL_RELIABLE, queue->bytes + at, size)) {
            return false;
        }
    }
    return true;
}

// The size of as many whole messages as fit a packet.
static size_t next_packet_size(KeelReader queue)
{
    const char *start = queue.bytes;
    size_t size = 0;
    while (keel_reader_has_more(&queue)) {
        keel_read_bytes(&queue);
        if (queue.bytes - start > KEEL_PACKET_SIZE) {
            break;
        }
        size = (size_t)(queue.bytes - start);
    }
    return size;
}

static void send_unreliable_queue(KeelConnection *connection)
{
    const KeelBuffer *queue = &connection->unreliable_queue;
    KeelReader rest = {.bytes = queue->bytes, .size = queue->size};
    while (keel_reader_has_more(&rest)) {
        KeelReader packet = keel_read_raw(&rest, next_packet_size(rest));
        send_packet(connection, KEEL_UNRELIABLE, packet.bytes, packet.size);
    }
}

void keel_connection_flush(KeelConnection *connection)
{
    if (!send_reliable_queue(connection)) {
        keel_connection_abandon(connection, "not enough memory to send a packet");
        return;
    }
    send_unreliable_queue(connection);
    connection->counters.backlog += connection->reliable_queue.size;
    empty(&connection->reliable_queue);
    empty(&connection->unreliable_queue);
}

static void keep_reason(KeelConnection *connection, const char *reason)
{
    keel_text_copy_fitting(connection->reason, KEEL_REASON_SIZE, reason, strlen(reason));
}

void keel_connection_abandon(KeelConnection *connection, const char *reason)
{
    if (!connection->is_open) {
        return;
    }
    connection->is_open = false;
    keep_reason(connection, reason);
    keel_buffer_free(&connection->reliable_queue);
    keel_buffer_free(&connection->unreliable_queue);
    connection->session->transport.disconnect(connection->session->endpoint, connection->peer);
}

void keel_connection_close(KeelConnection *connection, const char *reason)
{
    if (!connection->is_open) {
        return;
    }
    keep_reason(connection, reason);
    // Not in the draft, which may be what could not be sent.
    KeelBuffer goodbye = {.memory = connection->session->memory};
    keel_write_byte(&goodbye, KEEL_MESSAGE_GOODBYE);
    keel_write_text(&goodbye, connection->reason);
    if (!goodbye.failed) {
        keel_write_bytes(&connection->reliable_queue, goodbye.bytes, goodbye.size);
    }
    keel_buffer_free(&goodbye);
    send_reliable_queue(connection);
    keel_connection_abandon(connection, connection->reason);
}

void keel_connection_free(KeelConnection *connection)
{
    assert(!connection->is_open);
    if (connection->session->sender == connection) {
        connection->session->sender = NULL;
    }
    keel_list_remove(&connection->in_session);
    keel_buffer_free(&connection->draft);
    keel_buffer_free(&connection->inbox);
    keel_free(connection);
}

void keel_connection_admit(KeelConnection *connection)
{
    connection->is_admitted = true;
}

bool keel_connection_is_open(const KeelConnection *connection)
{
    return connection->is_open;
}

const char *keel_connection_reason(const KeelConnection *connection)
{
    return connection->reason;
}

KeelConnectionCounters keel_connection_counters(const KeelConnection *connection)
{
    KeelConnectionCounters counters = connection->counters;
    counters.backlog = backlog_of(connection);
    return counters;
}

void *keel_connection_user_data(const KeelConnection *connection)
{
    return (void *)connection->user_data;
}
