#include "bindings/modules/testing.h"
#include "bindings/net/network.h"
#include "bindings/runtime/tasks.h"
#include "bindings/testing/crossing.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/class.h"
#include "bindings/vm/options.h"
#include "bindings/vm/scratch.h"
#include "bindings/world/players.h"
#include "core/net/connection.h"
#include "core/net/handshake.h"

#include <string.h>

enum { DELAY_LIMIT = 10, JOIN_LIMIT = 120 }; // seconds

// A task that waits for a join keeps these on its stack.
enum { CLIENT_SLOT = 1, MAY_FAIL_SLOT, DEADLINE_SLOT };

/// How a client's connection behaves, in each direction.
/// @class keel.TestLink
/// @field latency? number seconds one way, up to 10; 0 by default
/// @field jitter? number up to this many seconds more for each packet, which reorders them
/// @field loss? number the share of packets that are lost, from 0 to below 1

/// @class keel.TestClientOptions: keel.TestLink
/// @field password? string
/// @field setup? string|function runs on the client, as by `eval`, before it joins
/// @field may_fail? boolean a refusal gives a client with a `reason`, and does not raise

/// Another machine: a runtime with the same packages, which runs a frame after each of the test's.
/// @class keel.TestClient
/// @field name string
/// @field player? keel.Player who they are on the server; nil if they were never let in
/// @field reason? string why the connection ended or was refused

static const Class client_class;

static TestNetwork *check_network(lua_State *L)
{
    TestNetwork *network = testing_network(runtime_of(L));
    if (!network) {
        raise_error(L, "a client has no clients; call testing.client inside a test, and not at the "
                       "top of its file");
    }
    return network;
}

static TestClient *check_client(lua_State *L)
{
    vm_refuse_finalizer(L);
    return *(TestClient **)class_check(L, 1, &client_class);
}

static TestClient *check_running_client(lua_State *L)
{
    TestClient *client = check_client(L);
    if (!client->runtime || client->has_failed) {
        raise_error(L, "the client '%s' has stopped", client->name);
    }
    return client;
}

static double option_delay(lua_State *L, int argument, const char *name)
{
    double seconds = option_number(L, argument, name, 0);
    if (seconds < 0 || seconds > DELAY_LIMIT) {
        raise_argument(L, argument, "option '%s' is in seconds, from 0 to %d", name, DELAY_LIMIT);
    }
    return seconds;
}

static KeelLinkQuality check_quality(lua_State *L, int argument)
{
    KeelLinkQuality quality = {
        .latency = option_delay(L, argument, "latency"),
        .jitter = option_delay(L, argument, "jitter"),
        .loss = option_number(L, argument, "loss", 0),
    };
    if (quality.loss < 0 || quality.loss >= 1) {
        raise_argument(L, argument, "option 'loss' is a share, from 0 to below 1, such as 0.3");
    }
    return quality;
}

static int wait_for_join(lua_State *L)
{
    TestClient *client = check_client(L);
    if (client->has_failed) {
        raise_error(L, "the client '%s' has stopped", client->name);
    }
    const char *reason = test_client_reason(client);
    if (reason && !lua_toboolean(L, MAY_FAIL_SLOT)) {
        raise_error(L, "the client '%s' could not join: %s", client->name, reason);
    }
    if (reason || test_client_has_joined(check_network(L), client)) {
        lua_settop(L, CLIENT_SLOT);
        return 1;
    }
    if (runtime_of(L)->clock.frame >= lua_tointeger(L, DEADLINE_SLOT)) {
        raise_error(L, "the client '%s' has not joined after %d s", client->name, JOIN_LIMIT);
    }
    return testing_wait_a_frame(L, "a client to join", wait_for_join);
}

static int begin_waiting(lua_State *L, bool may_fail)
{
    const KeelClock *clock = &runtime_of(L)->clock;
    lua_settop(L, CLIENT_SLOT);
    lua_pushboolean(L, may_fail);
    lua_pushinteger(L, clock->frame + (int64_t)(JOIN_LIMIT * clock->rate));
    return wait_for_join(L);
}

// A function of its own, so that its scratch buffer is closed before the task waits.
static int pack_setup(lua_State *L)
{
    KeelBuffer *call = push_scratch(L);
    if (!lua_isnil(L, 1)) {
        crossing_pack_call(L, 1, 0, call);
    }
    push_buffer_text(L, call);
    return 1;
}

// Pushes the `setup` option as a packed call, which is empty if there is none.
static void push_setup(lua_State *L, int argument)
{
    lua_pushcfunction(L, pack_setup);
    if (option_push(L, argument, "setup", LUA_TNONE) && !crossing_is_code(L, -1)) {
        raise_argument(L, argument,
                       "option 'setup': string or function written in Lua expected, got %s",
                       luaL_typename(L, -1));
    }
    lua_call(L, 1, 1);
}

/// Makes this runtime a server, starts a client, and waits until it has joined. The client has the
/// same packages, and runs the top level of the test's file too.
/// @param name string the player's
/// @param options? keel.TestClientOptions
/// @return keel.TestClient client
int l_testing_client(lua_State *L)
{
    static const char *const names[] = {"latency", "jitter",   "loss", "password",
                                        "setup",   "may_fail", NULL};
    const char *name = check_text(L, 1);
    KeelError error;
    if (keel_check_player_name(name, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    lua_settop(L, 2);
    check_options(L, 2, names);
    KeelLinkQuality quality = check_quality(L, 2);
    const char *password = option_text(L, 2, "password", NULL);
    bool may_fail = option_boolean(L, 2, "may_fail", false);
    TestNetwork *network = check_network(L);
    task_check_can_wait(L);
    if (network->clients.count == TEST_CLIENT_LIMIT) {
        raise_error(L, "a test has at most %d clients", TEST_CLIENT_LIMIT);
    }
    push_setup(L, 2);
    check_result(L, test_network_listen(network, &error), &error);

    TestClient **object = class_new(L, &client_class, sizeof(TestClient *), 0);
    TestClient *client = test_client_add(network, name, password);
    check_memory(L, client);
    *object = client;
    keel_memory_machine_set_quality(client->machine, quality);
    keel_buffer_append(&client->setup, lua_tostring(L, -2), lua_rawlen(L, -2));
    client->has_failed = client->setup.failed;
    lua_replace(L, CLIENT_SLOT);
    return begin_waiting(L, may_fail);
}

/// Runs code on the client, at once, in its copy of the package under test. Arguments and results
/// are copied, and an actor or a player arrives as the other side's own, or as nil. The code cannot
/// wait. Of the locals around a function, it may use modules and whatever is not a table.
/// @method keel.TestClient:eval
/// @param code string|function
/// @param ... any
/// @return any ...
static int client_eval(lua_State *L)
{
    TestClient *client = check_running_client(L);
    int argument_count = lua_gettop(L) - 2;
    luaL_argexpected(L, crossing_is_code(L, 2), 2, "string or function written in Lua");
    KeelBuffer *call = push_scratch(L);
    KeelBuffer *answer = push_scratch(L);
    crossing_pack_call(L, 2, argument_count, call);
    if (!test_client_run(check_network(L), client, call, answer)) {
        raise_error(L, "on the client '%s': %s", client->name, keel_buffer_text(answer));
    }
    return crossing_push_results(L, answer);
}

/// Leaves the game, as `net.disconnect` does. The client goes on running.
/// @method keel.TestClient:disconnect
static int client_disconnect(lua_State *L)
{
    net_disconnect(check_running_client(L)->runtime, "the player left");
    return 0;
}

/// Ends the connection without a word, as a pulled cable would. Both ends notice at once.
/// @method keel.TestClient:cut
static int client_cut(lua_State *L)
{
    keel_memory_machine_cut(check_running_client(L)->machine);
    return 0;
}

static int join_again(lua_State *L)
{
    TestClient *client = check_running_client(L);
    KeelError error;
    TestNetwork *network = check_network(L);
    check_result(L, test_network_listen(network, &error), &error);
    check_result(L, test_client_connect(network, client, &error), &error);
    return begin_waiting(L, false);
}

/// Joins again after the connection has ended, and waits for that. A refusal raises.
/// @method keel.TestClient:reconnect
/// @return keel.TestClient self
static int client_reconnect(lua_State *L)
{
    const TestClient *client = check_running_client(L);
    task_check_can_wait(L);
    if (net_mode(client->runtime) == NET_CLIENT) {
        // Straight after `disconnect` or `cut`, it is a client until its next frame ends.
        return testing_wait_a_frame(L, "a client to leave", join_again);
    }
    return join_again(L);
}

/// Changes how packets fare from now on. What is left out is 0.
/// @method keel.TestClient:set_link
/// @param link? keel.TestLink
static int client_set_link(lua_State *L)
{
    static const char *const names[] = {"latency", "jitter", "loss", NULL};
    TestClient *client = check_client(L);
    check_options(L, 2, names);
    keel_memory_machine_set_quality(client->machine, check_quality(L, 2));
    return 0;
}

/// While frozen, the client runs no frames, and so neither reads nor sends.
/// @method keel.TestClient:freeze
/// @param frozen? boolean true if left out
static int client_freeze(lua_State *L)
{
    check_client(L)->is_frozen = lua_isnoneornil(L, 2) || check_boolean(L, 2);
    return 0;
}

/// The bytes of all packets that have reached the client since the last call, up to 16 MiB.
/// @method keel.TestClient:received
/// @return string bytes
static int client_received(lua_State *L)
{
    TestClient *client = check_client(L);
    bool is_whole = !client->has_received_too_much;
    push_buffer_text(L, &client->received);
    keel_buffer_free(&client->received);
    client->has_received_too_much = false;
    if (!is_whole) {
        raise_error(L, "the client has received more than %d MiB; call received more often",
                    TEST_CAPTURE_LIMIT >> 20);
    }
    return 1;
}

static int send_bytes(lua_State *L, const TestClient *client, KeelConnection *connection)
{
    size_t size = 0;
    const char *bytes = check_string(L, 2, &size);
    luaL_argcheck(L, size > 0, 2, "a message has at least its kind");
    if (!connection) {
        raise_error(L, "the client '%s' is not connected", client->name);
    }
    KeelBuffer *message = push_scratch(L);
    keel_buffer_append(message, bytes, size);
    check_status(L, keel_connection_send(connection, KEEL_SEND_RELIABLY, message));
    return 0;
}

/// Sends the server one reliable message of any bytes, as a faulty client might. The first byte is
/// its kind.
/// @method keel.TestClient:send
/// @param bytes string
static int client_send(lua_State *L)
{
    const TestClient *client = check_running_client(L);
    return send_bytes(L, client, net_next_connection(client->runtime, NULL));
}

/// Sends the client such a message, as a faulty server might.
/// @method keel.TestClient:deliver
/// @param bytes string
static int client_deliver(lua_State *L)
{
    const TestClient *client = check_running_client(L);
    Runtime *server = runtime_of(L);
    const KeelPlayer *player = keel_players_get(runtime_players(server), client->player);
    return send_bytes(L, client, player ? net_connection_of(server, player) : NULL);
}

static int client_name(lua_State *L)
{
    lua_pushstring(L, check_client(L)->name);
    return 1;
}

static int client_player(lua_State *L)
{
    push_reference(L, check_client(L)->player);
    return 1;
}

static int client_reason(lua_State *L)
{
    lua_pushstring(L, test_client_reason(check_client(L)));
    return 1;
}

static const Class client_class = {
    .name = "keel.TestClient",
    .methods = (const luaL_Reg[]){{"eval", client_eval},
                                  {"disconnect", client_disconnect},
                                  {"cut", client_cut},
                                  {"reconnect", client_reconnect},
                                  {"set_link", client_set_link},
                                  {"freeze", client_freeze},
                                  {"received", client_received},
                                  {"send", client_send},
                                  {"deliver", client_deliver},
                                  {0}},
    .properties =
        (const luaL_Reg[]){
            {"name", client_name}, {"player", client_player}, {"reason", client_reason}, {0}},
};

void testing_declare_client(lua_State *L)
{
    class_declare(L, &client_class);
}
