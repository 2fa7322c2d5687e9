#include "bindings/loading/holds.h"
#include "bindings/net/network_private.h"
#include "bindings/runtime/handles.h"
#include "bindings/world/component_access.h"
#include "bindings/world/players.h"
#include "core/net/net_actor.h"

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

KeelConnection *net_next_of_all(const Runtime *runtime, const KeelConnection *connection)
{
    const KeelSession *session = runtime->network->run.session;
    return session ? keel_session_next(session, connection) : NULL;
}

KeelConnection *net_next_connection(const Runtime *runtime, const KeelConnection *connection)
{
    KeelConnection *next = net_next_of_all(runtime, connection);
    while (next && !(keel_connection_is_open(next) && net_member_of(next)->has_joined)) {
        next = net_next_of_all(runtime, next);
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

KeelConnection *net_connection_of_owner(const Runtime *runtime, const KeelNetActor *net)
{
    KeelReference owner = keel_net_owning_player(&runtime->world->core, net);
    const KeelPlayer *player = keel_players_get(runtime_players(runtime), owner);
    return player ? net_connection_of(runtime, player) : NULL;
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
    for (KeelConnection *connection = net_next_of_all(runtime, NULL); connection;
         connection = net_next_of_all(runtime, connection)) {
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
    run->stepped_at = keel_now(runtime->platform);
    memcpy(run->password, password, strlen(password) + 1);
    return KEEL_OK;
}

KeelStatus net_listen(Runtime *runtime, const NetListenOptions *options, KeelError *error)
{
    size_t max_players = options->max_players > 0 ? options->max_players : NET_DEFAULT_MAX_PLAYERS;
    if (max_players > NET_PLAYER_LIMIT) {
        return keel_fail(error, KEEL_INVALID, "a server takes at most %d players",
                         NET_PLAYER_LIMIT);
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
    runtime->network->run.joining = options->awaitable;
    components_set_machine(runtime, KEEL_MACHINE_CLIENT);
    players_dismiss_me(runtime);
    hold_while_joining(runtime);
    return KEEL_OK;
}

// Every connection has been closed.
static void stop(Runtime *runtime)
{
    network_free_closed(runtime);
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
    awaitable_finish(runtime, ended.joining, reason.message);
    registry_release(registry_find(runtime, ended.hold, &hold_kind));
    if (!runtime->is_quitting && net_mode(runtime) == NET_STANDALONE) {
        players_restore_me(runtime);
    }
    callbacks_call(runtime, &network->on_disconnect, push_reason, reason.message);
}

static void end_frame(Runtime *runtime, void *state)
{
    const NetRun *run = &((Network *)state)->run;
    if (run->session) {
        network_free_closed(runtime);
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
    .step =
        {[PHASE_INPUT] = network_receive, [PHASE_OUTPUT] = network_send, [PHASE_AFTER] = end_frame},
    .is_busy = is_busy,
    .end = end,
    .destroy = end, // for a runtime that was never ended, or began again as it did
};
