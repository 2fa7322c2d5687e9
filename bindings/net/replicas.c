#include "bindings/net/interest.h"
#include "bindings/net/motion.h"
#include "bindings/net/replicas_private.h"
#include "bindings/prefabs/instances.h"
#include "bindings/world/players.h"
#include "core/net/actor_state.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"

KeelCodec replicas_codec(Runtime *runtime)
{
    Replicas *replicas = replicas_of(runtime);
    return replicas ? keel_net_ids_codec(&replicas->ids)
                    : (KeelCodec){.schemas = &runtime->schemas};
}

KeelCodec replicas_call_codec(Runtime *runtime)
{
    Replicas *replicas = replicas_of(runtime);
    return replicas ? keel_net_ids_call_codec(&replicas->ids) : (KeelCodec){0};
}

uint64_t replica_note_changes(Runtime *runtime, KeelActor *actor)
{
    const KeelActorState *state =
        keel_actor_state_note(&runtime->world->core, keel_actor_net(actor));
    return state ? state->stamp : UINT64_MAX; // sending tries again, and reports a failure
}

bool replica_is_attached(Runtime *runtime, const KeelConnection *connection, const KeelActor *actor)
{
    const KeelActor *anchor = keel_net_anchor(&runtime->world->core, keel_actor_parent(actor));
    return anchor && anchor != actor && interest_has(connection, anchor);
}

static KeelStatus send_state(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                             KeelActor *actor, ReplicaMark *mark, KeelError *error)
{
    KeelStateWriter writer = {
        .ids = &replicas_of(runtime)->ids,
        .prefabs = prefabs_of(runtime),
        .out = keel_message_begin(connection, kind),
        .audience = {net_player_of(connection)->reference, mark->stamp, mark->is_owner},
        .error = error,
    };
    bool is_spawn = kind == KEEL_MESSAGE_SPAWN;
    KeelStatus status = is_spawn ? keel_actor_write_spawn(&writer, actor)
                                 : keel_actor_write_changes(&writer, actor);
    if (status == KEEL_OK && (is_spawn || writer.has_new_parent)) {
        motion_write_whole(runtime, writer.out, actor,
                           replica_is_attached(runtime, connection, actor));
    }
    if (status == KEEL_OK && (is_spawn || writer.has_news)) {
        status = keel_message_send(connection, KEEL_SEND_RELIABLY);
        if (status != KEEL_OK) {
            keel_error_set(error, "%s", keel_status_text(status));
        }
    }
    if (status != KEEL_OK) {
        return keel_fail(error, status, "%s cannot be sent: %s",
                         keel_actor_label(&runtime->world->core, actor->id).text, error->message);
    }
    *mark = (ReplicaMark){writer.audience.stamp, writer.audience.is_owner};
    return KEEL_OK;
}

KeelStatus replica_send_spawn(Runtime *runtime, KeelConnection *connection, KeelActor *actor,
                              ReplicaMark *mark, KeelError *error)
{
    return send_state(runtime, connection, KEEL_MESSAGE_SPAWN, actor, mark, error);
}

KeelStatus replica_send_changes(Runtime *runtime, KeelConnection *connection, KeelActor *actor,
                                ReplicaMark *mark, KeelError *error)
{
    return send_state(runtime, connection, KEEL_MESSAGE_CHANGES, actor, mark, error);
}

KeelStatus replica_send_end(KeelConnection *connection, uint64_t network_id, bool is_destroyed,
                            KeelError *error)
{
    KeelBuffer *message = keel_message_begin(connection, KEEL_MESSAGE_END);
    keel_write_unsigned(message, network_id);
    keel_write_flag(message, is_destroyed);
    KeelStatus status = keel_message_send(connection, KEEL_SEND_RELIABLY);
    return status == KEEL_OK ? KEEL_OK : keel_fail(error, status, "%s", keel_status_text(status));
}

static void release(Replicas *replicas, KeelNetActor *net)
{
    if (net->is_replica) {
        keel_replica_release(&replicas->core, net);
    } else {
        keel_actor_state_free(net);
    }
}

static void notice(KeelNetObserver *observer, KeelNetActor *net, KeelNetEvent event)
{
    if (event == KEEL_NET_GOING) {
        release(KEEL_CONTAINER(observer, Replicas, observer), net);
    } else if (event == KEEL_NET_MADE) {
        replicas_note_made(KEEL_CONTAINER(observer, Replicas, observer), net);
    }
}

static void open_replicas(Runtime *runtime)
{
    Replicas *replicas = replicas_of(runtime);
    KeelWorld *world = &runtime->world->core;
    replicas->runtime = runtime;
    replicas->ids = (KeelNetIds){.world = world,
                                 .players = runtime_players(runtime),
                                 .schemas = &runtime->schemas,
                                 .is_client = net_mode(runtime) == NET_CLIENT};
    replicas->observer.notice = notice;
    keel_list_append(&world->net.observers, &replicas->observer.link);
    if (replicas->ids.is_client) {
        replicas_open_client(replicas);
    }
}

static void close_replicas(Runtime *runtime)
{
    Replicas *replicas = replicas_of(runtime);
    if (replicas->ids.is_client) {
        replicas_close_client(replicas);
    }
    for (KeelLink *link = runtime->world->core.net.all.first; link; link = link->next) {
        release(replicas, KEEL_CONTAINER(link, KeelNetActor, in_all));
    }
    keel_list_remove(&replicas->observer.link);
    keel_replicas_free(&replicas->core);
    keel_net_ids_tidy(&replicas->ids);
}

static void after_receiving(Runtime *runtime)
{
    keel_net_ids_tidy(&replicas_of(runtime)->ids);
    replicas_end_doubles(replicas_of(runtime));
    replicas_catch_up(runtime);
}

const NetFeature replicas_feature = {
    .state_size = sizeof(Replicas),
    .open = open_replicas,
    .close = close_replicas,
    .first_kind = KEEL_MESSAGE_SPAWN,
    .last_kind = KEEL_MESSAGE_END,
    .receive = replicas_receive,
    .only_a_server = "tells of actors",
    .after_receiving = after_receiving,
};
