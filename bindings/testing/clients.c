#include "bindings/testing/clients.h"

#include "bindings/net/network.h"
#include "bindings/testing/crossing.h"
#include "bindings/world/players.h"

#include <stdio.h>

bool test_network_open(TestNetwork *network, KeelMemory *memory, int64_t seed,
                       KeelTransport *transport)
{
    network->memory = memory;
    network->wires = keel_memory_network_create(memory, (uint64_t)seed);
    KeelMemoryMachine *machine =
        network->wires ? keel_memory_network_add_machine(network->wires) : NULL;
    if (machine) {
        *transport = keel_memory_machine_transport(machine);
    }
    return machine != NULL;
}

void test_network_end_clients(TestNetwork *network)
{
    for (size_t i = 0; i < network->clients.count; i++) {
        TestClient *client = network->clients.items[i];
        network->running = client;
        if (client->runtime) {
            runtime_end(client->runtime);
        }
        runtime_destroy(client->runtime);
        client->runtime = NULL;
        client->has_failed = true;
    }
    network->running = NULL;
}

void test_network_close(TestNetwork *network)
{
    keel_memory_network_destroy(network->wires);
    for (size_t i = 0; i < network->clients.count; i++) {
        TestClient *client = network->clients.items[i];
        keel_buffer_free(&client->setup);
        keel_buffer_free(&client->user_folder);
        keel_buffer_free(&client->received);
        keel_free(client->password);
        keel_free(client);
    }
    keel_array_free(&network->clients);
}

static void capture(void *context, const KeelPeerEvent *packet)
{
    TestClient *client = context;
    if (client->received.size + packet->size > TEST_CAPTURE_LIMIT) {
        client->has_received_too_much = true;
    } else {
        keel_buffer_append(&client->received, packet->bytes, packet->size);
    }
}

static void print_for(void *context, const char *text, size_t size)
{
    const KeelOutput *output = ((const TestClient *)context)->servers_output;
    output->print(output->context, text, size);
}

// Puts the client's name where the package's stands.
static void log_for(void *context, KeelLogLevel level, const char *package, const char *text,
                    size_t size)
{
    const TestClient *client = context;
    const KeelOutput *output = client->servers_output;
    char label[2 * sizeof client->name];
    (void)snprintf(label, sizeof label, "%s on %s", package ? package : "keel", client->name);
    output->log(output->context, level, label, text, size);
}

static void ignore_progress(void *context, const char *text, double fraction)
{
    (void)context;
    (void)text;
    (void)fraction;
}

TestClient *test_client_add(TestNetwork *network, const char *name, const char *password)
{
    KeelMemory *memory = network->memory;
    KeelMemoryMachine *machine = keel_memory_network_add_machine(network->wires);
    TestClient *client = keel_allocate(memory, sizeof *client);
    char *kept_password = password ? keel_copy_text(memory, password) : NULL;
    if (!machine || !client || (password && !kept_password) ||
        !keel_array_push(memory, &network->clients, client)) {
        keel_free(kept_password);
        keel_free(client);
        return NULL;
    }
    (void)snprintf(client->name, sizeof client->name, "%s", name);
    client->password = kept_password;
    client->machine = machine;
    client->setup.memory = memory;
    client->received.memory = memory;
    client->user_folder.memory = memory;
    keel_buffer_format(&client->user_folder, "%s/clients/%zu", network->server->user_folder,
                       network->clients.count);
    client->platform = *network->server->platform;
    client->platform.transport = keel_memory_machine_transport(machine);
    client->platform.trace = NULL;
    client->servers_output = &network->server->platform->output;
    client->platform.output = (KeelOutput){client, print_for, log_for, ignore_progress};
    keel_memory_machine_set_tap(machine, capture, client);
    return client;
}

bool test_client_run(TestNetwork *network, TestClient *client, const KeelBuffer *call,
                     KeelBuffer *answer)
{
    Package *subject = network->host.find_subject(network->server->options.host, client->runtime);
    if (!subject) {
        keel_buffer_append_text(answer, "the package under test has stopped");
        return false;
    }
    network->running = client;
    bool has_run = crossing_run(subject, call, answer);
    network->running = NULL;
    return has_run;
}

KeelStatus test_network_listen(TestNetwork *network, KeelError *error)
{
    if (net_mode(network->server) == NET_SERVER) {
        return KEEL_OK;
    }
    NetListenOptions options = {
        .address = "0",
        .max_players = TEST_CLIENT_LIMIT,
        .trusts_names = true,
    };
    return net_listen(network->server, &options, error);
}

KeelStatus test_client_connect(TestNetwork *network, TestClient *client, KeelError *error)
{
    NetConnectOptions options = {
        .address = net_address(network->server),
        .password = client->password,
        .name = client->name,
    };
    if (!options.address) {
        return keel_fail(error, KEEL_REFUSED, "the server has stopped listening");
    }
    return net_connect(client->runtime, &options, error);
}

const char *test_client_reason(const TestClient *client)
{
    bool is_alone = client->runtime && net_mode(client->runtime) == NET_STANDALONE;
    return is_alone ? net_last_reason(client->runtime) : NULL;
}

bool test_client_has_joined(const TestNetwork *network, TestClient *client)
{
    if (!client->runtime || !net_has_joined(client->runtime)) {
        return false;
    }
    const KeelPlayer *me = runtime_players(client->runtime)->me;
    const KeelPlayer *known =
        me ? keel_players_find(runtime_players(network->server), me->id) : NULL;
    client->player = known ? known->reference : 0;
    return true;
}

static void fail(TestNetwork *network, TestClient *client, const char *text)
{
    client->has_failed = true;
    network->running = client;
    network->host.fail(network->server->options.host, text);
}

static void run_setup(TestNetwork *network, TestClient *client)
{
    KeelBuffer answer = {.memory = network->memory};
    if (!test_client_run(network, client, &client->setup, &answer)) {
        fail(network, client, keel_buffer_text(&answer));
    }
    keel_buffer_free(&answer);
}

static void start_client(TestNetwork *network, TestClient *client, size_t number)
{
    RuntimeOptions options = network->server->options;
    options.platform = &client->platform;
    options.user_folder = client->user_folder.bytes;
    options.seed = (int64_t)((uint64_t)options.seed + number);
    options.setting_overrides = (TextList){0};
    KeelError error;
    if (client->user_folder.failed || runtime_create(&options, &client->runtime) != KEEL_OK) {
        fail(network, client, "the runtime could not be made");
    } else if (test_client_connect(network, client, &error) != KEEL_OK) {
        fail(network, client, error.message);
    } else if (!network->host.load(options.host, client->runtime)) {
        fail(network, client, "the packages did not load");
    } else if (client->setup.size > 0) {
        run_setup(network, client);
    }
}

static void step_client(TestNetwork *network, TestClient *client)
{
    network->running = client;
    if (network->server->is_started) {
        runtime_start(client->runtime);
    }
    runtime_finish_work(client->runtime);
    runtime_step(client->runtime);
    if (client->runtime->is_quitting) {
        fail(network, client, "app.quit was called during the test");
    }
}

void test_network_step(TestNetwork *network)
{
    for (size_t i = 0; i < network->clients.count; i++) {
        TestClient *client = network->clients.items[i];
        network->running = client;
        if (!client->runtime && !client->has_failed) {
            start_client(network, client, i + 1);
        }
        if (!client->is_frozen && !client->has_failed) {
            step_client(network, client);
        }
    }
    network->running = NULL;
    keel_memory_network_advance(network->wires, 1 / network->server->clock.rate);
}
