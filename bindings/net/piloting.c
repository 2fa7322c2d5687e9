#include "bindings/net/piloting.h"

#include "bindings/net/motion.h"
#include "bindings/net/playback.h"
#include "bindings/world/actors.h"
#include "core/net/steering.h"

enum { REPORTS_PER_SECOND = 60 };

// A replica that this client steers.
typedef struct Piloted {
    KeelNetId id;
    KeelLink link;
    KeelMotionWatch watch;
    KeelMotionSent sent;
    uint64_t correction; // the last
} Piloted;

typedef struct Piloting {
    KeelList in_turn; // so that a small budget starves none
    KeelMap by_id;
} Piloting;

static Piloting *piloting_of(const Runtime *runtime)
{
    return net_state(runtime, &piloting_feature);
}

static Piloted *find_or_add(Runtime *runtime, KeelNetId id)
{
    Piloting *piloting = piloting_of(runtime);
    Piloted *piloted = keel_map_get_id(&piloting->by_id, id);
    if (piloted) {
        return piloted;
    }
    piloted = keel_map_allocate_id(runtime->memory, &piloting->by_id, id, sizeof *piloted);
    if (!piloted) {
        return NULL;
    }
    piloted->id = id;
    keel_list_append(&piloting->in_turn, &piloted->link);
    return piloted;
}

static void forget(Piloting *piloting, KeelNetId id)
{
    Piloted *piloted = keel_map_remove_id(&piloting->by_id, id);
    if (piloted) {
        keel_list_remove(&piloted->link);
        keel_free(piloted);
    }
}

static KeelStatus receive_correction(Runtime *runtime, KeelReader *body, KeelError *error)
{
    KeelWorld *world = &runtime->world->core;
    KeelNetActor *net = keel_net_replica_find(world, keel_read_unsigned(body));
    uint64_t number = keel_read_unsigned(body);
    unsigned parts = (unsigned)keel_read_at_most(body, KEEL_MOTION_ALL_PARTS);
    KeelMotion corrected = keel_read_motion(body);
    KeelStatus status = keel_reader_finish(body, error);
    if (status != KEEL_OK || !net) {
        return status;
    }
    Piloted *piloted = find_or_add(runtime, net->id);
    if (!piloted || playback_set_steered(runtime, net, true) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    piloted->correction = number;
    piloted->sent.is_exact = false; // the server may have passed over the last report
    KeelMotion motion = keel_actor_motion(world, net->actor, false);
    keel_motion_take_parts(&motion, &corrected, parts);
    status = keel_actor_set_motion(world, net->actor, &motion);
    return status == KEEL_OK ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus receive_release(Runtime *runtime, KeelReader *body, KeelError *error)
{
    KeelNetActor *net = keel_net_replica_find(&runtime->world->core, keel_read_unsigned(body));
    KeelMotionSample sample;
    (void)motion_read_whole(body, &sample);
    KeelStatus status = keel_reader_finish(body, error);
    if (status != KEEL_OK || !net) {
        return status;
    }
    forget(piloting_of(runtime), net->id);
    bool is_placed = playback_set_steered(runtime, net, false) == KEEL_OK &&
                     playback_restart(runtime, net->actor, &sample) == KEEL_OK;
    return is_placed ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error)
{
    (void)connection;
    return kind == KEEL_MESSAGE_CORRECTION ? receive_correction(runtime, body, error)
                                           : receive_release(runtime, body, error);
}

// Reports share messages, of which a server takes only so many.
static void report(Runtime *runtime, KeelConnection *server, Piloted *piloted, KeelBuffer *batches)
{
    const KeelNetActor *net = keel_net_replica_find(&runtime->world->core, piloted->id);
    if (!net) {
        forget(piloting_of(runtime), piloted->id);
        return;
    }
    motion_note(runtime, net->actor, &piloted->watch);
    KeelMotionPace pace = {
        .frame = runtime->clock.frame,
        .interval = (int64_t)(runtime->clock.rate / REPORTS_PER_SECOND),
        .patience = keel_motion_patience(runtime->clock.rate),
    };
    KeelSteeringReport news = {.correction = piloted->correction};
    if (!keel_motion_next(&piloted->watch, &piloted->sent, pace, &news.sample)) {
        return;
    }
    KeelSending sending = news.sample.is_exact ? KEEL_SEND_RELIABLY : KEEL_SEND_UNRELIABLY;
    KeelBuffer *out = &batches[sending];
    if (out->size == 0) {
        keel_write_byte(out, KEEL_MESSAGE_REPORT);
    }
    keel_write_unsigned(out, piloted->id);
    keel_write_steering_report(out, &news);
    if (out->size >= MOTION_BATCH_SIZE) {
        motion_send_batch(server, sending, &batches[sending]);
    }
}

static void report_all(Runtime *runtime)
{
    KeelList *in_turn = &piloting_of(runtime)->in_turn;
    KeelConnection *server = net_next_connection(runtime, NULL);
    if (!server) {
        return;
    }
    KeelBuffer batches[] = {{.memory = runtime->memory}, {.memory = runtime->memory}};
    for (size_t left = in_turn->count; left > 0 && keel_connection_budget(server) > 0; left--) {
        Piloted *piloted = KEEL_CONTAINER(in_turn->first, Piloted, link);
        keel_list_remove(&piloted->link);
        keel_list_append(in_turn, &piloted->link);
        report(runtime, server, piloted, batches);
    }
    motion_send_batch(server, KEEL_SEND_RELIABLY, &batches[KEEL_SEND_RELIABLY]);
    motion_send_batch(server, KEEL_SEND_UNRELIABLY, &batches[KEEL_SEND_UNRELIABLY]);
}

static void close_piloting(Runtime *runtime)
{
    keel_map_free_with_values(&piloting_of(runtime)->by_id);
}

const NetFeature piloting_feature = {
    .state_size = sizeof(Piloting),
    .close = close_piloting,
    .first_kind = KEEL_MESSAGE_CORRECTION,
    .last_kind = KEEL_MESSAGE_RELEASE,
    .receive = receive,
    .only_a_server = "corrects movement",
    .send = report_all,
};
