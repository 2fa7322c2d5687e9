#include "bindings/net/motion.h"

#include "bindings/net/owner_movement.h"
#include "bindings/net/playback.h"
#include "bindings/world/actors.h"
#include "core/world/net_record.h"

enum { SAMPLES_PER_SECOND = 30 };

// Samples of one frame, which share a message.
typedef struct Batch {
    KeelBuffer message;
    int64_t frame;
} Batch;

typedef struct Batches {
    Batch by_sending[2];
} Batches;

// The state of motion_module.
typedef struct Frame {
    bool is_over; // nothing moves any more, so what is sent now is all of this frame's motion
} Frame;

static bool is_frame_over(const Runtime *runtime)
{
    return ((const Frame *)runtime_state(runtime, &motion_module))->is_over;
}

void motion_note(Runtime *runtime, const KeelActor *actor, KeelMotionWatch *watch)
{
    const KeelClock *clock = &runtime->clock;
    keel_motion_watch(watch, &runtime->world->core, actor, clock->frame, clock->step > 0);
}

KeelMotionSent motion_sent_with_spawn(const Runtime *runtime)
{
    bool is_over = is_frame_over(runtime);
    return (KeelMotionSent){.frame = runtime->clock.frame - !is_over, .is_exact = is_over};
}

void motion_send_batch(KeelConnection *connection, KeelSending sending, KeelBuffer *message)
{
    if (message->size > 0 || message->failed) {
        (void)keel_connection_send(connection, sending, message);
        keel_buffer_free(message);
    }
}

static void flush(KeelConnection *connection, KeelSending sending)
{
    Batches *batches = net_connection_state(connection, &motion_feature);
    motion_send_batch(connection, sending, &batches->by_sending[sending].message);
}

static size_t gather(Runtime *runtime, KeelConnection *connection, const KeelActor *actor,
                     const KeelMotionSample *sample)
{
    KeelSending sending = sample->is_exact ? KEEL_SEND_RELIABLY : KEEL_SEND_UNRELIABLY;
    Batches *batches = net_connection_state(connection, &motion_feature);
    Batch *batch = &batches->by_sending[sending];
    KeelBuffer *out = &batch->message;
    if (batch->frame != sample->frame || out->size >= MOTION_BATCH_SIZE) {
        flush(connection, sending);
    }
    size_t size_before = out->size;
    if (size_before == 0) {
        batch->frame = sample->frame;
        out->memory = runtime->memory;
        keel_write_byte(out, KEEL_MESSAGE_MOTION);
        keel_write_unsigned(out, (uint64_t)sample->frame);
        keel_write_flag(out, sample->is_exact);
    }
    keel_write_unsigned(out, keel_actor_net(actor)->id);
    keel_write_byte(out, sample->run);
    keel_write_motion(out, &sample->motion);
    return out->size - size_before;
}

size_t motion_send(Runtime *runtime, KeelConnection *connection, MotionUpdate update)
{
    const KeelClock *clock = &runtime->clock;
    if (owner_movement_is_steered_by(runtime, update.actor, connection)) {
        *update.sent = (KeelMotionSent){.frame = clock->frame, .is_exact = true};
        return 0;
    }
    KeelMotionPace pace = {
        .frame = clock->frame,
        .interval = (int64_t)(clock->rate / SAMPLES_PER_SECOND),
        .patience = keel_motion_patience(clock->rate),
        .is_relative = update.is_attached,
        .is_last = update.is_last,
    };
    KeelMotionSample sample;
    bool has_sample = keel_motion_next(update.watch, update.sent, pace, &sample);
    if (update.sent->frame == clock->frame && !is_frame_over(runtime)) {
        update.sent->frame--;
    }
    return has_sample ? gather(runtime, connection, update.actor, &sample) : 0;
}

void motion_write_whole(Runtime *runtime, KeelBuffer *message, const KeelActor *actor,
                        bool is_attached)
{
    KeelMotion motion = keel_actor_motion(&runtime->world->core, actor, is_attached);
    keel_write_unsigned(message, (uint64_t)runtime->clock.frame);
    keel_write_motion(message, &motion);
}

bool motion_read_whole(KeelReader *message, KeelMotionSample *sample)
{
    *sample = (KeelMotionSample){.frame = keel_read_frame(message), .run = 1, .is_exact = true};
    sample->motion = keel_read_motion(message);
    return !message->failed;
}

KeelStatus motion_place(Runtime *runtime, KeelActor *actor, const KeelMotionSample *sample)
{
    return playback_restart(runtime, actor, sample);
}

static KeelStatus receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error)
{
    (void)connection;
    (void)kind;
    KeelMotionSample sample = {.frame = keel_read_frame(body)};
    sample.is_exact = keel_read_flag(body);
    while (keel_reader_has_more(body)) {
        KeelNetActor *net = keel_net_replica_find(&runtime->world->core, keel_read_unsigned(body));
        sample.run = keel_read_byte(body);
        sample.motion = keel_read_motion(body);
        if (net && !body->failed && playback_add(runtime, net, &sample) == KEEL_NO_MEMORY) {
            return keel_fail_memory(error);
        }
    }
    return keel_reader_finish(body, error);
}

static void send_batches(Runtime *runtime)
{
    for (KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        flush(connection, KEEL_SEND_RELIABLY);
        flush(connection, KEEL_SEND_UNRELIABLY);
    }
}

static void free_batches(Runtime *runtime, KeelConnection *connection)
{
    (void)runtime;
    Batches *batches = net_connection_state(connection, &motion_feature);
    keel_buffer_free(&batches->by_sending[KEEL_SEND_RELIABLY].message);
    keel_buffer_free(&batches->by_sending[KEEL_SEND_UNRELIABLY].message);
}

const NetFeature motion_feature = {
    .connection_state_size = sizeof(Batches),
    .leave = free_batches,
    .first_kind = KEEL_MESSAGE_MOTION,
    .last_kind = KEEL_MESSAGE_MOTION,
    .receive = receive,
    .only_a_server = "sends motion",
    .send = send_batches,
};

static void before_movement(Runtime *runtime, void *state)
{
    (void)state;
    if (net_mode(runtime) == NET_SERVER) {
        owner_movement_observe(runtime);
    }
}

static void after_movement(Runtime *runtime, void *state)
{
    (void)state;
    if (net_mode(runtime) == NET_SERVER) {
        owner_movement_hold(runtime);
    } else if (net_mode(runtime) == NET_CLIENT) {
        playback_show(runtime);
    }
}

static void end_frame(Runtime *runtime, void *state)
{
    (void)runtime;
    ((Frame *)state)->is_over = true;
}

static void await_frame(Runtime *runtime, void *state)
{
    (void)runtime;
    ((Frame *)state)->is_over = false;
}

const Module motion_module = {
    .state_size = sizeof(Frame),
    .step[PHASE_COMPONENTS] = before_movement,
    .step[PHASE_MOVEMENT] = after_movement,
    .step[PHASE_CONSOLE] = end_frame,
    .step[PHASE_AFTER] = await_frame,
};
