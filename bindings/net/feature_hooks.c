#include "bindings/net/network_private.h"
#include "bindings/net/replicas.h"

#include <assert.h>

// Calls one of a NetFeature's hooks in every feature that has it.
#define CALL_FEATURES(hook, ...)                                                                   \
    for (const NetFeature *const *feature = net_features; *feature; feature++) {                   \
        if ((*feature)->hook) {                                                                    \
            (*feature)->hook(__VA_ARGS__);                                                         \
        }                                                                                          \
    }

// Where a feature's states are among those of all, in units of max_align_t.
typedef struct Position {
    size_t index;
    size_t state;
    size_t connection_state;
} Position;

// NULL gives the end.
static Position position_of(const NetFeature *wanted)
{
    Position position = {0};
    for (; net_features[position.index] != wanted; position.index++) {
        const NetFeature *feature = net_features[position.index];
        assert(feature);
        position.state += feature->state_size / sizeof(max_align_t) + 1;
        position.connection_state += feature->connection_state_size / sizeof(max_align_t) + 1;
    }
    return position;
}

void *net_state(const Runtime *runtime, const NetFeature *feature)
{
    if (net_mode(runtime) == NET_STANDALONE) {
        return NULL;
    }
    const NetRun *run = &runtime->network->run;
    Position position = position_of(feature);
    bool is_open = position.index >= run->closed_count && position.index < run->opened_count;
    return is_open ? run->feature_states + position.state : NULL;
}

void *net_connection_state(const KeelConnection *connection, const NetFeature *feature)
{
    return net_member_of(connection)->feature_states + position_of(feature).connection_state;
}

size_t features_connection_state_size(void)
{
    return position_of(NULL).connection_state * sizeof(max_align_t);
}

KeelStatus features_allocate(Runtime *runtime)
{
    NetRun *run = &runtime->network->run;
    size_t size = position_of(NULL).state * sizeof(max_align_t);
    run->feature_states = keel_allocate(runtime->memory, size);
    return run->feature_states ? KEEL_OK : KEEL_NO_MEMORY;
}

void features_open(Runtime *runtime)
{
    NetRun *run = &runtime->network->run;
    while (net_features[run->opened_count]) {
        const NetFeature *feature = net_features[run->opened_count++];
        if (feature->open) {
            feature->open(runtime);
        }
    }
}

void features_close(Runtime *runtime)
{
    NetRun *run = &runtime->network->run;
    for (; run->closed_count < run->opened_count; run->closed_count++) {
        const NetFeature *feature = net_features[run->closed_count];
        if (feature->close) {
            feature->close(runtime);
        }
    }
}

void features_join(Runtime *runtime, KeelConnection *connection)
{
    net_member_of(connection)->has_joined = true;
    CALL_FEATURES(join, runtime, connection)
}

void features_leave(Runtime *runtime, KeelConnection *connection)
{
    CALL_FEATURES(leave, runtime, connection)
    net_member_of(connection)->has_joined = false;
}

static KeelStatus deliver(Runtime *runtime, const NetFeature *feature, KeelSessionEvent *event,
                          KeelError *error)
{
    bool is_from_client = net_mode(runtime) == NET_SERVER;
    const char *objection = is_from_client ? feature->only_a_server : feature->only_a_client;
    if (objection) {
        return keel_fail(error, KEEL_DAMAGED, "only a %s %s", is_from_client ? "server" : "client",
                         objection);
    }
    return feature->receive(runtime, event->connection, event->message, &event->body, error);
}

KeelStatus features_receive(Runtime *runtime, KeelSessionEvent *event, KeelError *error)
{
    if (event->message >= KEEL_MESSAGE_TRAVEL) {
        replicas_catch_up(runtime); // what follows actors and their motion may count on them
    }
    for (size_t i = 0; net_features[i]; i++) {
        const NetFeature *feature = net_features[i];
        if (feature->receive && event->message >= feature->first_kind &&
            event->message <= feature->last_kind) {
            return deliver(runtime, feature, event, error);
        }
    }
    return keel_fail(error, KEEL_DAMAGED, "a message is of the unknown kind %d", event->message);
}

void features_after_receiving(Runtime *runtime)
{
    CALL_FEATURES(after_receiving, runtime)
}

void features_send(Runtime *runtime)
{
    CALL_FEATURES(send, runtime)
}

bool features_are_ready(Runtime *runtime, KeelConnection *connection)
{
    for (size_t i = 0; net_features[i]; i++) {
        if (net_features[i]->is_ready && !net_features[i]->is_ready(runtime, connection)) {
            return false;
        }
    }
    return true;
}
