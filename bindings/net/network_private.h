// What network.c, which begins and ends a run, shares with the files that are named below.
#pragma once

#include "bindings/net/network.h"
#include "core/net/handshake.h"
#include "core/net/session.h"

enum {
    NET_DEFAULT_MAX_PLAYERS = 32,
    NET_KNOWN_PLAYER_LIMIT = 10000, // the absent too: they are never forgotten
};

// A connection's user data.
typedef struct NetMember {
    KeelPlayer *player; // on a server
    bool has_joined;    // from the features' `join` to their `leave`
    bool is_ready;      // the server has said that the joiner has all it needs
    max_align_t feature_states[];
} NetMember;

// What lasts from listening or connecting until the runtime is standalone again.
typedef struct NetRun {
    NetMode mode;
    KeelSession *session;
    double stepped_at; // by the platform's clock
    bool is_stopping;
    char password[KEEL_PASSWORD_LIMIT + 1];

    // Features from `closed_count` up to `opened_count` are open.
    max_align_t *feature_states;
    size_t opened_count;
    size_t closed_count;

    size_t max_players;
    bool trusts_names;

    KeelHandle hold;
    KeelHandle joining; // the awaitable of net.connect
    bool quits_if_refused;
    bool has_joined;
} NetRun;

// The state of net_module.
typedef struct Network {
    NetRun run;
    Callbacks on_disconnect;
    KeelError reason;
    KeelIdentity identity;
    bool has_key;
} Network;

static inline NetMember *net_member_of(const KeelConnection *connection)
{
    return keel_connection_user_data(connection);
}

// Like net_next_connection, with those that are closed or still in their handshake.
KeelConnection *net_next_of_all(const Runtime *runtime, const KeelConnection *connection);

// Logs words that another machine may have chosen, as one line.
void net_log(const Runtime *runtime, KeelLogLevel level, const char *format, ...) KEEL_PRINTF(3, 4);

// ---- network_frame.c

void network_receive(Runtime *runtime, void *state);
void network_send(Runtime *runtime, void *state);

// Their players leave first.
void network_free_closed(Runtime *runtime);

// ---- feature_hooks.c. Each calls its hook in every feature.

size_t features_connection_state_size(void);
KeelStatus features_allocate(Runtime *runtime);
void features_open(Runtime *runtime);
void features_close(Runtime *runtime);
void features_join(Runtime *runtime, KeelConnection *connection);
void features_leave(Runtime *runtime, KeelConnection *connection);
KeelStatus features_receive(Runtime *runtime, KeelSessionEvent *event, KeelError *error);
void features_after_receiving(Runtime *runtime);
void features_send(Runtime *runtime);
bool features_are_ready(Runtime *runtime, KeelConnection *connection);

// ---- joining.c

void joining_say_hello(Runtime *runtime, KeelConnection *connection);

// Take the first message of a connection: the first on a server, the second on a client.
KeelStatus joining_take_hello(Runtime *runtime, KeelSessionEvent *event, KeelError *error);
KeelStatus joining_take_welcome(Runtime *runtime, KeelSessionEvent *event, KeelError *error);

// ---- player_key.c

// The secret by which servers know this machine's players again. It is made on first use, and kept
// in the user's folder if there is one.
KeelStatus player_key_load(Runtime *runtime, uint8_t key[KEEL_KEY_SIZE], KeelError *error);

// ---- l_net.c

int open_net(lua_State *L);
