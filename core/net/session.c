#include "core/net/session_private.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SIZE = 4 }; // bytes of the number in front of a message

KeelStatus keel_session_open(KeelMemory *memory, const KeelSessionOptions *options,
                             KeelSession **session, KeelError *error)
{
    const KeelTransport *transport = &options->transport;
    if (!transport->listen) {
        return keel_fail(error, KEEL_REFUSED, "there is no network here");
    }
    KeelSession *made = keel_allocate(memory, sizeof *made);
    if (!made) {
        return keel_fail_memory(error);
    }
    *made = (KeelSession){
        .memory = memory,
        .transport = *transport,
        .is_server = options->max_peers > 0,
        .bandwidth = options->bandwidth > 0 ? options->bandwidth : KEEL_DEFAULT_BANDWIDTH,
        .user_data_size = options->user_data_size,
    };
    KeelStatus status =
        made->is_server
            ? transport->listen(transport->context, options->address, options->max_peers,
                                &made->endpoint, error)
            : transport->connect(transport->context, options->address, &made->endpoint, error);
    if (status != KEEL_OK) {
        keel_free(made);
        return status;
    }
    *session = made;
    return KEEL_OK;
}

void keel_session_close(KeelSession *session)
{
    if (!session) {
        return;
    }
    while (session->connections.first) {
        KeelConnection *connection = keel_session_next(session, NULL);
        keel_connection_close(connection, session->is_server ? "the server has shut down"
                                                             : "the player has quit");
        keel_connection_free(connection);
    }
    session->transport.close(session->endpoint);
    keel_free(session);
}

const char *keel_session_address(const KeelSession *session)
{
    return session->transport.address(session->endpoint);
}

KeelConnection *keel_session_next(const KeelSession *session, const KeelConnection *connection)
{
    KeelLink *link = connection ? connection->in_session.next : session->connections.first;
    return link ? KEEL_CONTAINER(link, KeelConnection, in_session) : NULL;
}

static void count_rates(KeelConnection *connection, double step)
{
    connection->counted_seconds += step;
    if (connection->counted_seconds + step / 2 < 1) {
        return;
    }
    KeelTraffic *sent = &connection->counters.sent;
    KeelTraffic *received = &connection->counters.received;
    double seconds = connection->counted_seconds;
    sent->bytes_per_second = (double)(sent->bytes - connection->counted_sent) / seconds;
    received->bytes_per_second = (double)(received->bytes - connection->counted_received) / seconds;
    connection->counted_sent = sent->bytes;
    connection->counted_received = received->bytes;
    connection->counted_seconds = 0;
}

// What a long frame adds may pass the burst, since all that was sent meanwhile is waiting.
static void refill_allowances(KeelConnection *connection, double seconds)
{
    connection->byte_allowance =
        fmin(connection->byte_allowance, KEEL_BYTE_BURST) + KEEL_BYTE_RATE * seconds;
    connection->message_allowance =
        fmin(connection->message_allowance, KEEL_MESSAGE_BURST) + KEEL_MESSAGE_RATE * seconds;
}

static void begin_frame_of(KeelConnection *connection, double step, double real_seconds)
{
    const KeelSession *session = connection->session;
    KeelPeerStatus status = session->transport.status(session->endpoint, connection->peer);
    connection->counters.backlog = status.backlog;
    connection->counters.round_trip = status.round_trip;
    count_rates(connection, step);
    keel_connection_refill_budget(connection, step);
    refill_allowances(connection, fmax(step, real_seconds));
    connection->handshake_seconds += fmin(step, real_seconds);
    if (!connection->is_admitted && connection->handshake_seconds > KEEL_HANDSHAKE_SECONDS) {
        keel_connection_close(connection, "the handshake took too long");
    }
}

void keel_session_begin_frame(KeelSession *session, double step, double real_seconds)
{
    for (KeelConnection *connection = keel_session_next(session, NULL); connection;
         connection = keel_session_next(session, connection)) {
        if (connection->is_open) {
            begin_frame_of(connection, step, real_seconds);
        }
    }
}

void keel_session_flush(KeelSession *session)
{
    for (KeelConnection *connection = keel_session_next(session, NULL); connection;
         connection = keel_session_next(session, connection)) {
        if (connection->is_open) {
            keel_connection_flush(connection);
        }
    }
    session->transport.flush(session->endpoint);
}

static KeelConnection *add_connection(KeelSession *session, KeelPeer peer)
{
    KeelConnection *connection =
        keel_allocate(session->memory, sizeof *connection + session->user_data_size);
    if (!connection) {
        session->transport.disconnect(session->endpoint, peer);
        return NULL;
    }
    connection->session = session;
    connection->peer = peer;
    connection->is_open = true;
    connection->draft.memory = session->memory;
    connection->reliable_queue.memory = session->memory;
    connection->unreliable_queue.memory = session->memory;
    connection->inbox.memory = session->memory;
    connection->byte_allowance = KEEL_BYTE_BURST;
    connection->message_allowance = KEEL_MESSAGE_BURST;
    keel_connection_refill_budget(connection, 0);
    keel_list_append(&session->connections, &connection->in_session);
    return connection;
}

static KeelConnection *find_connection(const KeelSession *session, KeelPeer peer)
{
    KeelConnection *connection = keel_session_next(session, NULL);
    while (connection && connection->peer != peer) {
        connection = keel_session_next(session, connection);
    }
    return connection;
}

static bool spend(KeelConnection *connection, double *allowance, size_t amount)
{
    *allowance -= (double)amount;
    if (connection->session->is_server && *allowance < 0) {
        keel_connection_close(connection, "the client sends too much");
    }
    return connection->is_open;
}

static void take_packet(KeelConnection *connection, const KeelPeerEvent *packet)
{
    KeelSession *session = connection->session;
    connection->counters.received.packets++;
    connection->counters.received.bytes += packet->size;
    if (!spend(connection, &connection->byte_allowance, packet->size)) {
        return;
    }
    if (packet->delivery == KEEL_RELIABLE) {
        keel_buffer_append(&connection->inbox, packet->bytes, packet->size);
    } else if (connection->is_admitted) {
        session->packet = (KeelReader){.bytes = (const char *)packet->bytes, .size = packet->size};
    } else {
        return; // it has overtaken the handshake
    }
    if (connection->inbox.failed) {
        keel_connection_close(connection, "not enough memory to receive a message");
    }
    session->sender = connection;
    session->delivery = packet->delivery;
}

static size_t incoming_limit(const KeelConnection *connection)
{
    if (!connection->is_admitted) {
        return KEEL_HANDSHAKE_MESSAGE_LIMIT;
    }
    return connection->session->is_server ? KEEL_CLIENT_MESSAGE_LIMIT : KEEL_SERVER_MESSAGE_LIMIT;
}

static void forget_what_was_read(KeelConnection *connection)
{
    KeelBuffer *inbox = &connection->inbox;
    size_t rest = inbox->size - connection->inbox_read;
    if (rest == 0 && inbox->capacity > KEEL_MAX_RELIABLE_PACKET) {
        keel_buffer_free(inbox);
    } else if (connection->inbox_read > 0) {
        memmove(inbox->bytes, inbox->bytes + connection->inbox_read, rest);
        keel_buffer_truncate(inbox, rest);
    }
    connection->inbox_read = 0;
}

// False until the next message is whole. Its size is judged before its bytes are waited for.
static bool next_reliable(KeelConnection *connection, KeelReader *message)
{
    const KeelBuffer *inbox = &connection->inbox;
    size_t waiting = inbox->size - connection->inbox_read;
    KeelReader stream = {.bytes = keel_buffer_text(inbox) + connection->inbox_read,
                         .size = waiting};
    uint64_t size = keel_read_unsigned(&stream);
    if (size > incoming_limit(connection) || (stream.failed && waiting >= LONGEST_SIZE)) {
        keel_connection_close(connection, "a message is too large");
        return false;
    }
    *message = keel_read_raw(&stream, (size_t)size);
    if (stream.failed) {
        forget_what_was_read(connection);
        return false;
    }
    connection->inbox_read = inbox->size - stream.size;
    return true;
}

static bool next_unreliable(KeelSession *session, KeelReader *message)
{
    if (!keel_reader_has_more(&session->packet)) {
        return false;
    }
    *message = keel_read_bytes(&session->packet);
    return true;
}

static void take_goodbye(KeelConnection *connection, KeelReader *body)
{
    char reason[KEEL_REASON_SIZE];
    keel_read_text(body, reason, sizeof reason);
    keel_connection_abandon(connection, reason[0] ? reason : "the other end gave no reason");
}

static bool next_message(KeelConnection *connection, KeelSessionEvent *event)
{
    KeelSession *session = connection->session;
    KeelReader message = {0};
    if (!connection->is_open ||
        !(session->delivery == KEEL_RELIABLE ? next_reliable(connection, &message)
                                             : next_unreliable(session, &message))) {
        return false;
    }
    KeelMessageKind kind = (KeelMessageKind)keel_read_byte(&message);
    if (message.failed) {
        keel_connection_close(connection, "a packet is malformed");
    } else if (kind == KEEL_MESSAGE_GOODBYE) {
        take_goodbye(connection, &message);
    }
    connection->counters.received.messages++;
    *event = (KeelSessionEvent){
        .kind = KEEL_SESSION_MESSAGE, .connection = connection, .message = kind, .body = message};
    return spend(connection, &connection->message_allowance, 1);
}

static const char *ending_text(KeelPeerEnding ending)
{
    switch (ending) {
    case KEEL_PEER_TIMED_OUT:
        return "the connection timed out";
    case KEEL_PEER_OVERFLOWED:
        return "more has arrived than could be kept";
    default:
        return "the other end hung up";
    }
}

// Whether that makes an event.
static bool take_peer_event(KeelSession *session, const KeelPeerEvent *from_peer,
                            KeelSessionEvent *event)
{
    if (from_peer->kind == KEEL_PEER_CONNECTED) {
        KeelConnection *added = add_connection(session, from_peer->peer);
        *event = (KeelSessionEvent){.kind = added ? KEEL_SESSION_CONNECTED : KEEL_SESSION_NO_MEMORY,
                                    .connection = added};
        return true;
    }
    KeelConnection *connection = find_connection(session, from_peer->peer);
    if (!connection) {
        *event = (KeelSessionEvent){.kind = KEEL_SESSION_UNREACHED, .ending = from_peer->ending};
        return !session->is_server;
    }
    if (from_peer->kind == KEEL_PEER_DISCONNECTED) {
        keel_connection_abandon(connection, ending_text(from_peer->ending));
    } else if (connection->is_open) {
        take_packet(connection, from_peer);
    }
    return false;
}

bool keel_session_next_event(KeelSession *session, KeelSessionEvent *event)
{
    while (!session->sender || !next_message(session->sender, event)) {
        session->sender = NULL;
        KeelPeerEvent from_peer;
        if (!session->transport.next_event(session->endpoint, &from_peer)) {
            return false;
        }
        if (take_peer_event(session, &from_peer, event)) {
            break;
        }
    }
    return true;
}
