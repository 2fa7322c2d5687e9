// The other machines of a test: runtimes in this process, on a network in memory. Each runs a
// frame at the end of each of the server's, so a seed decides all that happens.
#pragma once

#include "bindings/runtime/package.h"
#include "core/base/buffer.h"
#include "core/net/memory_transport.h"
#include "core/world/players.h"

enum { TEST_CLIENT_LIMIT = 128, TEST_CAPTURE_LIMIT = 16 << 20 };

// Lasts until the test ends, and never moves.
typedef struct TestClient {
    char name[KEEL_PLAYER_TEXT_LIMIT + 1];
    char *password;   // or NULL
    KeelBuffer setup; // a call to run before its first frame, or empty; see crossing.h
    KeelMemoryMachine *machine;
    KeelPlatform platform;
    const KeelOutput *servers_output;
    KeelBuffer user_folder;

    Runtime *runtime; // NULL until the end of the frame that added it
    bool is_frozen;
    bool has_failed;      // it runs no more, and the test has been failed
    KeelReference player; // the server's, once it has joined

    KeelBuffer received;
    bool has_received_too_much;
} TestClient;

// What clients need from whoever runs the test. Each gets the options' `host`.
typedef struct TestHost {
    bool (*load)(void *host, Runtime *runtime); // the packages, and the test's file
    Package *(*find_subject)(void *host, const Runtime *runtime); // NULL once it has stopped
    void (*fail)(void *host, const char *text);
} TestHost;

// Must not move.
typedef struct TestNetwork {
    TestHost host;
    KeelMemory *memory;
    KeelMemoryNetwork *wires;
    Runtime *server;
    KEEL_ARRAY(TestClient *) clients;
    const TestClient *running; // the one whose scripts run, or NULL
} TestNetwork;

// Sets `transport` to the one for the test's own runtime. False when out of memory.
bool test_network_open(TestNetwork *network, KeelMemory *memory, int64_t seed,
                       KeelTransport *transport);

// Before the server ends, and after it is destroyed. Both are harmless if it did not open.
void test_network_end_clients(TestNetwork *network);
void test_network_close(TestNetwork *network);

// Runs a frame on each client, and lets a frame's time pass on the network.
void test_network_step(TestNetwork *network);

// NULL when out of memory. It starts, and begins to connect, at the next step.
TestClient *test_client_add(TestNetwork *network, const char *name, const char *password);

// Runs a call, as crossing_run does, in the client's copy of the package under test.
bool test_client_run(TestNetwork *network, TestClient *client, const KeelBuffer *call,
                     KeelBuffer *answer);

// Makes the test's own runtime a server, unless it is one.
KeelStatus test_network_listen(TestNetwork *network, KeelError *error);

KeelStatus test_client_connect(TestNetwork *network, TestClient *client, KeelError *error);

// Why its connection has ended or was refused. NULL while it has one.
const char *test_client_reason(const TestClient *client);

// Whether the client has been let in and its hold has ended. It then sets its `player`.
bool test_client_has_joined(const TestNetwork *network, TestClient *client);
