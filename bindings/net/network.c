#include "bindings/loading/holds.h"
#include "bindings/net/network_private.h"
#include "bindings/net/roster.h"
#include "bindings/world/players.h"
#include "bindings/world/component_access.h"

#include <stdio.h>

// Beyond the players, so that a full server can still say that it is full.
enum { SPARE_PEERS = 32 };

NetMode net_mode(const Runtime *runtime)
{
    return runtime->network ? runtime->network->run.mode : NET_STANDALONE;
}

bool net_has_joined(const Runtime *runtime)
{
    return runtime->network->run.has_joined;
}

const char *net_address(const Runtime *runtime)
{
    const KeelSession *session = runtime->network->run.session;
    return session ? keel_session_address(session) : NULL;
}

const char *net_last_reason(const Runtime *runtime)
{
    return runtime->network->reason.message;
}

// Whatever its state.
static KeelConnection *next_of_all(const Runtime *runtime, const KeelConnection *connection)
{
    const KeelSession *session = runtime->network->run.session;
    return session ? keel_session_next(session, connection) : NULL;
}

KeelConnection *net_next_connection(const Runtime *runtime, const KeelConnection *connection)
{
    KeelConnection *next = next_of_all(runtime, connection);
    while (next && !(keel_connection_is_open(next) && net_member_of(next)->has_joined)) {
        next = next_of_all(runtime, next);
    }
    return next;
}

KeelConnection *net_connection_of(const Runtime *runtime, const KeelPlayer *player)
{
    KeelConnection *connection = player ? net_next_connection(runtime, NULL) : NULL;
    while (connection && net_player_of(connection) != player) {
        connection = net_next_connection(runtime, connection);
    }
    return connection;
}

KeelPlayer *net_player_of(const KeelConnection *connection)
{
    return net_member_of(connection)->player;
}

void net_log(const Runtime *runtime, KeelLogLevel level, const char *format, ...)
{
    char line[2 * KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *end = strchr(line, '\n'); end; end = strchr(end, '\n')) {
        *end = ' ';
    }
    runtime_log(runtime, level, "%s", line);
}

void net_drop(Runtime *runtime, KeelConnection *connection, const char *reason)
{
    (void)runtime;
    keel_connection_close(connection, reason);
}

void net_disconnect(Runtime *runtime, const char *reason)
{
    Network *network = runtime->network;
    if (network->run.mode == NET_STANDALONE || network->run.is_stopping) {
        return;
    }
    network->run.is_stopping = true;
    keel_error_set(&network->reason, "%s", reason);
    for (KeelConnection *connection = next_of_all(runtime, NULL); connection;
         connection = next_of_all(runtime, connection)) {
        keel_connection_close(connection, reason);
    }
}

static void free_run(NetRun *run)
{
    keel_session_close(run->session);
    keel_free(run->feature_states);
    *run = (NetRun){0};
}

static KeelStatus check_may_begin(const Runtime *runtime, const char *password, KeelError *error)
{
    const NetRun *run = &runtime->network->run;
    if (run->is_stopping) {
        return keel_fail(error, KEEL_REFUSED,
                         "the game is still disconnecting; try again from net.on_disconnect");
    }
    if (run->mode != NET_STANDALONE) {
        return keel_fail(error, KEEL_REFUSED, "the game is a %s already; call net.disconnect first",
                         run->mode == NET_SERVER ? "server" : "client");
    }
    return keel_check_password(password, error);
}

static KeelStatus begin(Runtime *runtime, KeelSessionOptions options, const char *password,
                        KeelError *error)
{
    password = password ? password : "";
    KeelStatus status = check_may_begin(runtime, password, error);
    if (status != KEEL_OK) {
        return status;
    }
    NetRun *run = &runtime->network->run;
    options.user_data_size = sizeof(NetMember) + features_connection_state_size();
    status = features_allocate(runtime) == KEEL_OK
                 ? keel_session_open(runtime->memory, &options, &run->session, error)
                 : keel_fail_memory(error);
    if (status != KEEL_OK) {
        free_run(run);
        return status;
    }
    run->mode = options.max_peers > 0 ? NET_SERVER : NET_CLIENT;
    run->stepped_at = runtime->platform->now();
    memcpy(run->password, password, strlen(password) + 1);
    return KEEL_OK;
}

KeelStatus net_listen(Runtime *runtime, const NetListenOptions *options, KeelError *error)
{
    size_t max_players = options->max_players > 0 ? options->max_players : NET_DEFAULT_MAX_PLAYERS;
    if (max_players > NET_PLAYER_LIMIT) {
        return keel_fail(error, KEEL_INVALID, "a server takes at most %d players", NET_PLAYER_LIMIT);
    }
    KeelSessionOptions session = {
        .transport = options->transport ? *options->transport : runtime->platform->transport,
        .address = options->address,
        .max_peers = max_players + SPARE_PEERS,
        .bandwidth = options->bandwidth,
    };
    KeelStatus status = begin(runtime, session, options->password, error);
    if (status != KEEL_OK) {
        return status;
    }
    runtime->network->run.max_players = max_players;
    runtime->network->run.trusts_names = options->trusts_names;
    features_open(runtime);
    if (options->is_dedicated) {
        components_set_machine(runtime, KEEL_MACHINE_DEDICATED);
        players_dismiss_me(runtime);
    }
    return KEEL_OK;
}

static void hold_while_joining(Runtime *runtime)
{
    Hold *hold = registry_add_for(runtime->builtin, &hold_kind);
    if (hold) {
        runtime->network->run.hold = hold->entry.id;
        hold->is_in_real_time = true;
        hold_start(hold, (HoldOptions){.reason = "joining", .text = "Joining the game"});
    }
}

static void end_hold(Runtime *runtime, KeelHandle hold)
{
    registry_release(registry_find(runtime, hold, &hold_kind));
}

KeelStatus net_connect(Runtime *runtime, const NetConnectOptions *options, KeelError *error)
{
    const char *name = options->name ? options->name : KEEL_LOCAL_PLAYER_NAME;
    KeelSessionOptions session = {
        .transport = options->transport ? *options->transport : runtime->platform->transport,
        .address = options->address,
    };
    KeelStatus status = keel_check_player_name(name, error);
    if (status == KEEL_OK) {
        status = begin(runtime, session, options->password, error);
    }
    if (status != KEEL_OK) {
        return status;
    }
    memcpy(runtime->network->identity.name, name, strlen(name) + 1);
    runtime->network->run.quits_if_refused = options->quits_if_refused;
    components_set_machine(runtime, KEEL_MACHINE_CLIENT);
    players_dismiss_me(runtime);
    hold_while_joining(runtime);
    return KEEL_OK;
}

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
    for (KeelConnection *connection = next_of_all(runtime, NULL); connection;
         connection = next_of_all(runtime, connection)) {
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
        keel_error_set(&error, is_unknown ? "no machine has the name in %s" : "no server answers at %s",
                       net_address(runtime));
        net_disconnect(runtime, error.message);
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
    const KeelConnection *server = next_of_all(runtime, NULL);
    if (!server || !net_member_of(server)->is_ready) {
        return;
    }
    bool was_joining = !run->has_joined;
    run->has_joined = true;
    roster_announce(runtime);
    if (was_joining) {
        end_hold(runtime, run->hold);
    }
}

static void receive(Runtime *runtime, void *state)
{
    NetRun *run = &((Network *)state)->run;
    if (!run->session) {
        return;
    }
    double now = runtime->platform->now();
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

static void send(Runtime *runtime, void *state)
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

static void free_closed(Runtime *runtime)
{
    while (see_off_closed(runtime)) {
    }
    KeelConnection *connection = next_of_all(runtime, NULL);
    while (connection) {
        KeelConnection *next = next_of_all(runtime, connection);
        if (!keel_connection_is_open(connection)) {
            keel_connection_free(connection);
        }
        connection = next;
    }
}

// Every connection has been closed.
static void stop(Runtime *runtime)
{
    free_closed(runtime);
    features_close(runtime);
    free_run(&runtime->network->run);
}

static int push_reason(lua_State *L, void *reason)
{
    lua_pushstring(L, reason);
    return 1;
}

static void become_standalone(Runtime *runtime)
{
    Network *network = runtime->network;
    const NetRun ended = network->run;
    KeelError reason = network->reason; // a script may begin and end another run
    stop(runtime);
    components_set_machine(runtime, KEEL_MACHINE_HOST);
    if (ended.quits_if_refused && !ended.has_joined) {
        net_log(runtime, KEEL_LOG_ERROR, "cannot join: %s", reason.message);
        runtime_quit(runtime, 1);
    } else if (ended.mode == NET_CLIENT) {
        net_log(runtime, KEEL_LOG_INFO, "disconnected: %s", reason.message);
    }
    end_hold(runtime, ended.hold);
    if (!runtime->is_quitting && net_mode(runtime) == NET_STANDALONE) {
        players_restore_me(runtime);
    }
    callbacks_call(runtime, &network->on_disconnect, push_reason, reason.message);
}

static void end_frame(Runtime *runtime, void *state)
{
    const NetRun *run = &((Network *)state)->run;
    if (run->session) {
        free_closed(runtime);
    }
    if (run->is_stopping) {
        become_standalone(runtime);
    }
}

static void create(Runtime *runtime, void *state)
{
    runtime->network = state;
}

static bool is_busy(const Runtime *runtime, const void *state)
{
    (void)state;
    return net_mode(runtime) != NET_STANDALONE;
}

static void end(Runtime *runtime, void *state)
{
    (void)state;
    if (net_mode(runtime) != NET_STANDALONE) {
        bool is_server = net_mode(runtime) == NET_SERVER;
        net_disconnect(runtime, is_server ? "the server has shut down" : "the player has quit");
        stop(runtime);
    }
}

const Module net_module = {
    .name = "net",
    .open = open_net,
    .state_size = sizeof(Network),
    .create = create,
    .step = {[PHASE_INPUT] = receive, [PHASE_OUTPUT] = send, [PHASE_AFTER] = end_frame},
    .is_busy = is_busy,
    .end = end,
    .destroy = end, // for a runtime that was never ended, or began again as it did
};
