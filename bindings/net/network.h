// A runtime's place in a network game, and the features that talk over its connections.
#pragma once

#include "bindings/runtime/runtime.h"
#include "core/net/connection.h"
#include "core/world/net_record.h"
#include "core/world/players.h"

// A server has a connection for each client that has joined, and a client one for its server. It
// never moves, and stays until the frame ends, also if a script closes it.

// One topic on the wire. Every member may be left out, and each hook may run scripts.
typedef struct NetFeature {
    // Both are zeroed. The first lasts from `open` to `close`, the second from `join` to `leave`.
    size_t state_size;
    size_t connection_state_size;

    void (*open)(Runtime *runtime);  // it has begun to listen, or the server has let it in
    void (*close)(Runtime *runtime); // it is on its own again; every `leave` has run

    void (*join)(Runtime *runtime, KeelConnection *connection);
    void (*leave)(Runtime *runtime, KeelConnection *connection);

    // Gets the messages of these kinds, both included. A failure ends the connection.
    KeelMessageKind first_kind;
    KeelMessageKind last_kind;
    KeelStatus (*receive)(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error);

    // For kinds that travel one way, what their sender does: "sends tiles". From the other side
    // they end the connection with these words, and never get to `receive`.
    const char *only_a_server;
    const char *only_a_client;

    void (*after_receiving)(Runtime *runtime); // once a frame, before any tick
    void (*send)(Runtime *runtime);            // once a frame, after all that could change things

    // On a server: whether the joiner has been sent all that it needs before its hold may end.
    bool (*is_ready)(Runtime *runtime, KeelConnection *connection);
} NetFeature;

extern const NetFeature *const net_features[]; // ends with NULL; their hooks run in this order

extern const Module net_module;

typedef enum NetMode { NET_STANDALONE, NET_SERVER, NET_CLIENT } NetMode;

NetMode net_mode(const Runtime *runtime);

// The first is NULL while the feature is not open.
void *net_state(const Runtime *runtime, const NetFeature *feature);
void *net_connection_state(const KeelConnection *connection, const NetFeature *feature);

// Walks the open connections, oldest first. NULL gives the first, and is given after the last.
KeelConnection *net_next_connection(const Runtime *runtime, const KeelConnection *connection);

// On a server. NULL for a player at this machine, and for one who is absent.
KeelConnection *net_connection_of(const Runtime *runtime, const KeelPlayer *player);

// The same, for the player who owns the actor. NULL also if nobody does.
KeelConnection *net_connection_of_owner(const Runtime *runtime, const KeelNetActor *net);

// On a server, who is at the other end. NULL on a client.
KeelPlayer *net_player_of(const KeelConnection *connection);

// Ends the connection, and tells the other end why. `leave` runs later in the frame.
void net_drop(Runtime *runtime, KeelConnection *connection, const char *reason);

enum { NET_PLAYER_LIMIT = 1024 }; // the highest `max_players`

// Zero is the default of each. Texts are copied.
typedef struct NetListenOptions {
    const char *address;
    const char *password;
    size_t max_players;             // clients; 32 by default
    double bandwidth;               // bytes a second of state, for each client; 256 KiB by default
    bool is_dedicated;              // it has no local player
    bool trusts_names;              // for tests: a client's id is the name that it gives
    const KeelTransport *transport; // in place of the platform's
} NetListenOptions;

typedef struct NetConnectOptions {
    const char *address;
    const char *password;
    const char *name;
    bool quits_if_refused; // with status 1, whatever keeps it from joining
    KeelHandle awaitable;  // is finished once it has joined, or is standalone again
    const KeelTransport *transport;
} NetConnectOptions;

// Both need a standalone runtime, and may be called before its game loads. They may run scripts.
KeelStatus net_listen(Runtime *runtime, const NetListenOptions *options, KeelError *error);
KeelStatus net_connect(Runtime *runtime, const NetConnectOptions *options, KeelError *error);

// Drops every connection. The runtime is standalone once the frame has ended.
void net_disconnect(Runtime *runtime, const char *reason);

// On a client: whether the server has sent all that a joiner needs, which ends the hold.
bool net_has_joined(const Runtime *runtime);

// Where it listens, with the port that it got, or what it connects to. NULL when standalone.
const char *net_address(const Runtime *runtime);

// Why it last became standalone, or "".
const char *net_last_reason(const Runtime *runtime);
