#include "bindings/net/owner_movement.h"

#include "bindings/net/interest.h"
#include "bindings/net/motion.h"
#include "bindings/world/actors.h"
#include "bindings/world/players.h"
#include "core/net/net_actor.h"
#include "core/net/steering.h"

// Others may use up the budget in every frame, so only a backlog holds a correction back.
enum { MOST_BACKLOG = 64 << 10 };

// An actor that has `movement = "owner"` and an owner.
typedef struct Steered {
    KeelNetActor *net;
    KeelLink link;
    KeelConnection *connection; // NULL while no client steers
    KeelSteering rules;
} Steered;

typedef struct OwnerMovement {
    Runtime *runtime;
    KeelNetObserver observer;
    KeelList steered;
    KeelMap by_actor;
    uint64_t last_correction;
    bool has_missed_one; // for lack of memory, or since it was there before the network
} OwnerMovement;

static OwnerMovement *movement_of(const Runtime *runtime)
{
    return net_state(runtime, &owner_movement_feature);
}

static Steered *steered_at(KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, Steered, link) : NULL;
}

static Steered *first_steered(const Runtime *runtime)
{
    const OwnerMovement *movement = movement_of(runtime);
    return movement ? steered_at(movement->steered.first) : NULL;
}

static Steered *find(const OwnerMovement *movement, const KeelNetActor *net)
{
    return net ? keel_map_get_id(&movement->by_actor, net->actor->id) : NULL;
}

static Steered *find_or_add(OwnerMovement *movement, KeelNetActor *net)
{
    Steered *steered = find(movement, net);
    if (steered) {
        return steered;
    }
    KeelMemory *memory = movement->runtime->memory;
    steered = keel_map_allocate_id(memory, &movement->by_actor, net->actor->id, sizeof *steered);
    if (!steered) {
        return NULL;
    }
    steered->net = net;
    keel_list_append(&movement->steered, &steered->link);
    return steered;
}

static void forget(OwnerMovement *movement, Steered *steered)
{
    if (steered) {
        keel_map_remove_id(&movement->by_actor, steered->net->actor->id);
        keel_list_remove(&steered->link);
        keel_free(steered);
    }
}

static KeelMotion motion_of(const Runtime *runtime, const Steered *steered)
{
    return keel_actor_motion(&runtime->world->core, steered->net->actor, false);
}

static bool wants_steering(const KeelNetActor *net)
{
    return net->options.is_moved_by_owner && net->owner != 0;
}

static void consider(OwnerMovement *movement, KeelNetActor *net)
{
    if (wants_steering(net) && !find_or_add(movement, net)) {
        movement->has_missed_one = true;
    }
}

static KeelConnection *rightful_connection(const Runtime *runtime, const KeelNetActor *net)
{
    if (!wants_steering(net)) {
        return NULL;
    }
    KeelConnection *connection = net_connection_of_owner(runtime, net);
    return connection && interest_has(connection, net->actor) ? connection : NULL;
}

bool owner_movement_is_steered_by(const Runtime *runtime, const KeelActor *actor,
                                  const KeelConnection *connection)
{
    const KeelNetActor *net = keel_actor_net(actor);
    const Steered *steered =
        net->options.is_moved_by_owner ? find(movement_of(runtime), net) : NULL;
    return steered && steered->connection == connection;
}

static void observe(const Runtime *runtime, Steered *steered)
{
    KeelMotion motion = motion_of(runtime, steered);
    keel_steering_observe(&steered->rules, &motion);
}

static void put_in_place(Runtime *runtime, Steered *steered)
{
    // After a failure the actor differs from the rules, which corrects the owner.
    (void)keel_actor_set_motion(&runtime->world->core, steered->net->actor, &steered->rules.motion);
}

void owner_movement_observe(Runtime *runtime)
{
    for (Steered *each = first_steered(runtime); each; each = steered_at(each->link.next)) {
        if (each->connection) {
            observe(runtime, each);
        }
    }
}

void owner_movement_hold(Runtime *runtime)
{
    for (Steered *each = first_steered(runtime); each; each = steered_at(each->link.next)) {
        if (each->connection) {
            keel_steering_pass_time(&each->rules, runtime->clock.step);
            put_in_place(runtime, each);
        }
    }
}

static KeelStatus receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error)
{
    (void)kind;
    while (keel_reader_has_more(body)) {
        KeelNetActor *net = keel_net_actor_find(&runtime->world->core, keel_read_unsigned(body));
        KeelSteeringReport report = keel_read_steering_report(body);
        Steered *steered = find(movement_of(runtime), net);
        // An honest client may report an actor that it has just lost.
        if (!body->failed && steered && steered->connection == connection &&
            rightful_connection(runtime, net) == connection) {
            observe(runtime, steered);
            keel_steering_report(&steered->rules, &report, net->options.max_speed);
            put_in_place(runtime, steered);
        }
    }
    return keel_reader_finish(body, error);
}

static void send_correction(Runtime *runtime, Steered *steered)
{
    uint64_t number = ++movement_of(runtime)->last_correction;
    KeelBuffer *out = keel_message_begin(steered->connection, KEEL_MESSAGE_CORRECTION);
    keel_write_unsigned(out, steered->net->id);
    keel_write_unsigned(out, number);
    keel_write_unsigned(out, steered->rules.to_correct);
    keel_write_motion(out, &steered->rules.motion);
    (void)keel_message_send(steered->connection, KEEL_SEND_RELIABLY);
    keel_steering_corrected(&steered->rules, number);
}

static void send_release(Runtime *runtime, const Steered *steered)
{
    KeelBuffer *out = keel_message_begin(steered->connection, KEEL_MESSAGE_RELEASE);
    keel_write_unsigned(out, steered->net->id);
    motion_write_whole(runtime, out, steered->net->actor, false);
    (void)keel_message_send(steered->connection, KEEL_SEND_RELIABLY);
}

static void serve(Runtime *runtime, Steered *steered)
{
    KeelConnection *rightful = rightful_connection(runtime, steered->net);
    if (rightful != steered->connection) {
        if (steered->connection) {
            send_release(runtime, steered);
        }
        KeelMotion motion = motion_of(runtime, steered);
        keel_steering_begin(&steered->rules, &motion);
        steered->connection = rightful;
        if (rightful) {
            send_correction(runtime, steered);
        }
    } else if (rightful) {
        observe(runtime, steered);
        if (steered->rules.to_correct != 0 &&
            keel_connection_counters(rightful).backlog < MOST_BACKLOG) {
            send_correction(runtime, steered);
        }
    }
    if (!wants_steering(steered->net)) {
        forget(movement_of(runtime), steered);
    }
}

static void find_missed(OwnerMovement *movement)
{
    movement->has_missed_one = false;
    for (KeelLink *link = movement->runtime->world->core.net.all.first; link; link = link->next) {
        consider(movement, KEEL_CONTAINER(link, KeelNetActor, in_all));
    }
}

// Nobody would stop an actor whose owner has gone.
static void stop_abandoned(Runtime *runtime, KeelConnection *connection)
{
    for (Steered *each = first_steered(runtime); each; each = steered_at(each->link.next)) {
        if (each->connection == connection) {
            each->connection = NULL;
            uint32_t slot = keel_reference_slot(each->net->actor->id);
            (void)keel_space_set_velocity(&runtime->world->core.space, slot, (KeelVec3){0});
        }
    }
}

static void send_all(Runtime *runtime)
{
    if (movement_of(runtime)->has_missed_one) {
        find_missed(movement_of(runtime));
    }
    for (Steered *each = first_steered(runtime); each;) {
        Steered *next = steered_at(each->link.next);
        serve(runtime, each);
        each = next;
    }
}

static void notice(KeelNetObserver *observer, KeelNetActor *net, KeelNetEvent event)
{
    OwnerMovement *movement = KEEL_CONTAINER(observer, OwnerMovement, observer);
    if (event == KEEL_NET_GOING) {
        forget(movement, find(movement, net));
    } else {
        consider(movement, net);
    }
}

static void open_movement(Runtime *runtime)
{
    if (net_mode(runtime) != NET_SERVER) {
        return;
    }
    OwnerMovement *movement = movement_of(runtime);
    movement->runtime = runtime;
    movement->has_missed_one = true;
    movement->observer.notice = notice;
    keel_list_append(&runtime->world->core.net.observers, &movement->observer.link);
}

static void close_movement(Runtime *runtime)
{
    OwnerMovement *movement = movement_of(runtime);
    keel_list_remove(&movement->observer.link);
    keel_map_free_with_values(&movement->by_actor);
}

const NetFeature owner_movement_feature = {
    .state_size = sizeof(OwnerMovement),
    .open = open_movement,
    .close = close_movement,
    .leave = stop_abandoned,
    .first_kind = KEEL_MESSAGE_REPORT,
    .last_kind = KEEL_MESSAGE_REPORT,
    .receive = receive,
    .only_a_client = "reports movement",
    .send = send_all,
};
