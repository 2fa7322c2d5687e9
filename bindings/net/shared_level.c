#include "bindings/net/shared_level.h"

#include "bindings/net/interest.h"
#include "bindings/net/replicas.h"
#include "bindings/runtime/package.h"
#include "bindings/saves/levels.h"

enum { NAME_CAPACITY = 1024 };

// On a server, for each client.
typedef struct Follower {
    uint64_t travels; // that it has been told of
    bool is_loading;
} Follower;

// On a client.
typedef struct Following {
    uint64_t travels;
    KeelHandle passage; // until it arrives
    bool is_departing;  // the ends of the old level's actors are coming, and then the travel
} Following;

// ---- The server

static Follower *follower_of(const KeelConnection *connection)
{
    return net_connection_state(connection, &shared_level_feature);
}

bool shared_level_is_loading(const KeelConnection *connection)
{
    return follower_of(connection)->is_loading;
}

static void send_travel(const Runtime *runtime, KeelConnection *connection)
{
    const Levels *levels = levels_of(runtime);
    Follower *follower = follower_of(connection);
    follower->travels++;
    follower->is_loading = levels->assets != 0;
    KeelBuffer *out = keel_message_begin(connection, KEEL_MESSAGE_TRAVEL);
    keel_write_text(out, levels->current ? levels->current : "");
    (void)keel_message_send(connection, KEEL_SEND_RELIABLY);
}

static void greet(Runtime *runtime, KeelConnection *connection)
{
    if (net_mode(runtime) == NET_SERVER && levels_of(runtime)->current) {
        send_travel(runtime, connection);
    }
}

static void lead(Runtime *runtime)
{
    if (net_mode(runtime) != NET_SERVER || !net_state(runtime, &shared_level_feature)) {
        return;
    }
    for (KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        keel_message_begin(connection, KEEL_MESSAGE_DEPARTURE);
        (void)keel_message_send(connection, KEEL_SEND_RELIABLY);
    }
    interest_send_ends(runtime);
    for (KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        send_travel(runtime, connection);
    }
}

static KeelStatus receive_arrival(KeelConnection *connection, KeelReader *body, KeelError *error)
{
    Follower *follower = follower_of(connection);
    if (keel_read_at_most(body, follower->travels) == follower->travels) {
        follower->is_loading = false;
    }
    return keel_reader_finish(body, error);
}

static bool is_ready(Runtime *runtime, KeelConnection *connection)
{
    (void)runtime;
    return !shared_level_is_loading(connection);
}

// ---- The client

static Following *following_of(const Runtime *runtime)
{
    return net_state(runtime, &shared_level_feature);
}

EndReason shared_level_end_reason(const Runtime *runtime)
{
    return following_of(runtime)->is_departing ? END_TRAVEL : END_DESTROYED;
}

static KeelStatus arrive(Passage *passage, KeelError *error)
{
    Runtime *runtime = passage->entry.package->runtime;
    following_of(runtime)->passage = 0;
    KeelStatus status = travel_arrive(passage, error);
    KeelConnection *server = net_next_connection(runtime, NULL);
    if (server && status == KEEL_OK) {
        KeelBuffer *out = keel_message_begin(server, KEEL_MESSAGE_ARRIVED);
        keel_write_unsigned(out, following_of(runtime)->travels);
        (void)keel_message_send(server, KEEL_SEND_RELIABLY);
    }
    return status;
}

// It cannot play on in another level than the server's.
static void give_up(Passage *passage, const char *message)
{
    Runtime *runtime = passage->entry.package->runtime;
    KeelConnection *server = net_next_connection(runtime, NULL);
    if (server) {
        KeelError reason;
        keel_error_set(&reason, "the client cannot follow to the server's level: %s", message);
        net_drop(runtime, server, reason.message);
    }
}

static const EntryKind following_kind = {
    .name = "travel",
    .class = &awaitable_class,
    .size = sizeof(Passage),
    .release = passage_release,
};

static KeelStatus follow(Runtime *runtime, const char *level, KeelError *error)
{
    Passage *passage = registry_add_for(runtime->game, &following_kind);
    if (!passage) {
        return keel_fail_memory(error);
    }
    KeelHandle id = passage->entry.id;
    following_of(runtime)->travels++;
    following_of(runtime)->passage = id;
    passage->fail = give_up;
    if (passage_load(passage, level, arrive, error) != KEEL_OK) {
        passage_fail(runtime, id, error->message);
        return KEEL_OK;
    }
    KeelError reason;
    keel_error_set(&reason, "Travel to %s", level ? level : "the server's world");
    passage_begin(passage, reason.message);
    // With nothing to load, the level is there before the actors in the next messages.
    passage = registry_find(runtime, id, &following_kind);
    if (passage && passage->assets == 0 && arrive(passage, error) != KEEL_OK) {
        passage_fail(runtime, id, error->message);
    }
    return KEEL_OK;
}

static KeelStatus receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error)
{
    if ((kind == KEEL_MESSAGE_ARRIVED) != (net_mode(runtime) == NET_SERVER)) {
        return keel_fail(error, KEEL_DAMAGED, "a message about levels came the wrong way");
    }
    if (kind == KEEL_MESSAGE_ARRIVED) {
        return receive_arrival(connection, body, error);
    }
    following_of(runtime)->is_departing = kind == KEEL_MESSAGE_DEPARTURE;
    if (kind == KEEL_MESSAGE_DEPARTURE) {
        replicas_catch_up(runtime);
        return keel_reader_finish(body, error);
    }
    char level[NAME_CAPACITY];
    keel_read_text(body, level, sizeof level);
    KeelStatus status = keel_reader_finish(body, error);
    return status == KEEL_OK ? follow(runtime, *level ? level : NULL, error) : status;
}

// A travel or a read that began before it was a client would take it away from the server.
static void cancel_own(Runtime *runtime)
{
    if (net_mode(runtime) == NET_CLIENT) {
        registry_release(registry_find(runtime, levels_of(runtime)->passage, NULL));
    }
}

static void stop_following(Runtime *runtime)
{
    registry_release(registry_find(runtime, following_of(runtime)->passage, NULL));
}

const NetFeature shared_level_feature = {
    .state_size = sizeof(Following),
    .connection_state_size = sizeof(Follower),
    .open = cancel_own,
    .close = stop_following,
    .join = greet,
    .first_kind = KEEL_MESSAGE_TRAVEL,
    .last_kind = KEEL_MESSAGE_DEPARTURE,
    .receive = receive,
    .is_ready = is_ready,
};

static bool is_client(const Runtime *runtime)
{
    return net_mode(runtime) == NET_CLIENT;
}

static void create(Runtime *runtime, void *state)
{
    (void)state;
    static const LevelHooks hooks = {.is_led = is_client, .on_change = lead};
    levels_of(runtime)->hooks = &hooks;
}

const Module shared_level_module = {.create = create};
