// The network's part of a frame: messages in, messages out, and those who have gone.
#include "bindings/loading/holds.h"
#include "bindings/net/network_private.h"
#include "bindings/net/roster.h"
#include "bindings/runtime/handles.h"
#include "bindings/world/players.h"

static void see_off(Runtime *runtime, KeelConnection *connection)
{
    const char *reason = keel_connection_reason(connection);
    if (net_mode(runtime) == NET_CLIENT) {
        net_disconnect(runtime, reason);
    }
    const NetMember *member = net_member_of(connection);
    if (!member->has_joined) {
        return;
    }
    features_leave(runtime, connection);
    if (member->player) {
        net_log(runtime, KEEL_LOG_INFO, "%s has left: %s", member->player->name, reason);
        player_leave(runtime, member->player);
    }
}

// Returns whether any had joined, since its scripts may have closed others.
static bool see_off_closed(Runtime *runtime)
{
    bool has_any_left = false;
    for (KeelConnection *connection = net_next_of_all(runtime, NULL); connection;
         connection = net_next_of_all(runtime, connection)) {
        if (!keel_connection_is_open(connection)) {
            has_any_left |= net_member_of(connection)->has_joined;
            see_off(runtime, connection);
        }
    }
    return has_any_left;
}

static KeelStatus take_message(Runtime *runtime, KeelSessionEvent *event, KeelError *error)
{
    NetMember *member = net_member_of(event->connection);
    bool is_server = net_mode(runtime) == NET_SERVER;
    if (!member->has_joined && is_server) {
        see_off_closed(runtime); // it may be one of them, come back
        return joining_take_hello(runtime, event, error);
    }
    if (!member->has_joined) {
        return joining_take_welcome(runtime, event, error);
    }
    if (!is_server && event->message == KEEL_MESSAGE_READY) {
        member->is_ready = true;
        return keel_reader_finish(&event->body, error);
    }
    return features_receive(runtime, event, error);
}

static void take_event(Runtime *runtime, KeelSessionEvent *event)
{
    KeelError error;
    error.message[0] = '\0';
    if (event->kind == KEEL_SESSION_UNREACHED) {
        bool is_unknown = event->ending == KEEL_PEER_UNKNOWN_HOST;
        keel_error_set(&error,
                       is_unknown ? "no machine has the name in %s" : "no server answers at %s",
                       net_address(runtime));
        net_disconnect(runtime, error.message);
    } else if (event->kind == KEEL_SESSION_NO_MEMORY && net_mode(runtime) == NET_CLIENT) {
        net_disconnect(runtime, keel_status_text(KEEL_NO_MEMORY));
    } else if (event->kind == KEEL_SESSION_NO_MEMORY) {
        net_log(runtime, KEEL_LOG_ERROR, "not enough memory to let a client in");
    } else if (event->kind == KEEL_SESSION_MESSAGE) {
        KeelStatus status = take_message(runtime, event, &error);
        if (status != KEEL_OK) {
            keel_connection_close(event->connection,
                                  error.message[0] ? error.message : keel_status_text(status));
        }
    } else if (net_mode(runtime) == NET_CLIENT) {
        joining_say_hello(runtime, event->connection);
    }
}

static void follow_server(Runtime *runtime)
{
    NetRun *run = &runtime->network->run;
    const KeelConnection *server = net_next_of_all(runtime, NULL);
    if (!server || !net_member_of(server)->is_ready) {
        return;
    }
    bool was_joining = !run->has_joined;
    run->has_joined = true;
    roster_announce(runtime);
    if (was_joining) {
        awaitable_finish(runtime, run->joining, NULL);
        registry_release(registry_find(runtime, run->hold, &hold_kind));
    }
}

void network_receive(Runtime *runtime, void *state)
{
    NetRun *run = &((Network *)state)->run;
    if (!run->session) {
        return;
    }
    double now = keel_now(runtime->platform);
    keel_session_begin_frame(run->session, 1 / runtime->clock.rate, now - run->stepped_at);
    run->stepped_at = now;
    KeelSessionEvent event;
    while (!run->is_stopping && keel_session_next_event(run->session, &event)) {
        take_event(runtime, &event);
    }
    if (run->opened_count > 0) {
        features_after_receiving(runtime);
    }
    if (run->mode == NET_CLIENT) {
        follow_server(runtime);
    }
    see_off_closed(runtime);
}

static void tell_those_who_are_ready(Runtime *runtime)
{
    for (KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        NetMember *member = net_member_of(connection);
        if (!member->is_ready && features_are_ready(runtime, connection)) {
            member->is_ready = true;
            keel_message_begin(connection, KEEL_MESSAGE_READY);
            keel_message_send(connection, KEEL_SEND_RELIABLY);
        }
    }
}

void network_send(Runtime *runtime, void *state)
{
    const NetRun *run = &((Network *)state)->run;
    if (!run->session) {
        return;
    }
    see_off_closed(runtime);
    if (run->opened_count > 0) {
        features_send(runtime);
    }
    if (run->mode == NET_SERVER) {
        tell_those_who_are_ready(runtime);
    }
    keel_session_flush(run->session);
}

void network_free_closed(Runtime *runtime)
{
    while (see_off_closed(runtime)) {
    }
    KeelConnection *connection = net_next_of_all(runtime, NULL);
    while (connection) {
        KeelConnection *next = net_next_of_all(runtime, connection);
        if (!keel_connection_is_open(connection)) {
            keel_connection_free(connection);
        }
        connection = next;
    }
}
