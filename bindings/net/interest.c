#include "bindings/net/interest.h"

#include "bindings/net/interest_scripts.h"
#include "bindings/net/motion.h"
#include "bindings/net/relevancy_settings.h"
#include "bindings/net/replicas.h"
#include "bindings/net/shared_level.h"
#include "bindings/world/actors.h"
#include "core/net/connection.h"
#include "core/net/interest.h"

// Each of these begins with its part in the core. On a client they stay zeroed.

typedef struct Interest {
    KeelInterest core;
    Runtime *runtime;
    TypeAnswers types;
} Interest;

typedef struct Audience {
    KeelAudience core;
    KeelConnection *connection;
    size_t gathered; // bytes of this frame's motion, which the budget does not know of yet
} Audience;

typedef struct Subject {
    KeelSubject core;
    uint64_t stamp;
    KeelMotionWatch motion;
} Subject;

typedef struct Holding {
    KeelHolding core;
    ReplicaMark mark;
    KeelMotionSent motion;
} Holding;

static Runtime *runtime_in(const KeelInterest *interest)
{
    return ((const Interest *)interest)->runtime;
}

static Audience *audience_of(const KeelConnection *connection)
{
    return net_connection_state(connection, &interest_feature);
}

static KeelConnection *connection_of(const KeelHolding *holding)
{
    return ((const Audience *)holding->audience)->connection;
}

// ---- What the core asks for

static void note(KeelInterest *core, KeelNetActor *net)
{
    Interest *interest = (Interest *)core;
    Subject *subject = net->interest;
    subject->stamp = replica_note_changes(interest->runtime, net->actor);
    motion_note(interest->runtime, net->actor, &subject->motion);
    subject->core.has_own_priority =
        actor_has_own_priority(interest->runtime, &interest->types, net->actor);
}

static bool is_behind(const KeelHolding *core, KeelUpdate update)
{
    const Holding *holding = (const Holding *)core;
    const Subject *subject = core->net->interest;
    if (update == KEEL_UPDATE_MOTION) {
        return !holding->motion.is_exact;
    }
    return core->is_displaced || holding->mark.stamp < subject->stamp ||
           motion_is_due(&subject->motion, &holding->motion);
}

static bool has_budget(const KeelAudience *core)
{
    const Audience *audience = (const Audience *)core;
    return keel_connection_budget(audience->connection) > audience->gathered;
}

static void drop_if_failed(KeelInterest *interest, const KeelHolding *holding, KeelStatus status,
                           const KeelError *error)
{
    if (status != KEEL_OK) {
        net_drop(runtime_in(interest), connection_of(holding), error->message);
    }
}

static void send_spawn(KeelInterest *interest, KeelHolding *core, bool is_mid_frame)
{
    Runtime *runtime = runtime_in(interest);
    Holding *holding = (Holding *)core;
    KeelActor *actor = core->net->actor;
    if (is_mid_frame) {
        replica_note_changes(runtime, actor);
    }
    KeelError error;
    KeelStatus status =
        replica_send_spawn(runtime, connection_of(core), actor, &holding->mark, &error);
    drop_if_failed(interest, core, status, &error);
    holding->motion = motion_sent_with_spawn(runtime);
}

static void send_changes(KeelInterest *interest, Holding *holding)
{
    KeelError error;
    KeelStatus status = replica_send_changes(runtime_in(interest), connection_of(&holding->core),
                                             holding->core.net->actor, &holding->mark, &error);
    drop_if_failed(interest, &holding->core, status, &error);
}

static void send_motion(Runtime *runtime, Holding *holding, bool is_last)
{
    Audience *audience = (Audience *)holding->core.audience;
    const KeelNetActor *net = holding->core.net;
    const Subject *subject = net->interest;
    if (holding->core.is_displaced) {
        holding->core.is_displaced = false;
        holding->motion = (KeelMotionSent){0};
    }
    if (!motion_is_due(&subject->motion, &holding->motion)) {
        return;
    }
    MotionUpdate update = {
        .actor = net->actor,
        .watch = &subject->motion,
        .sent = &holding->motion,
        .is_attached = replica_is_attached(runtime, audience->connection, net->actor),
        .is_last = is_last,
    };
    audience->gathered += motion_send(runtime, audience->connection, update);
}

static void send_update(KeelInterest *interest, KeelHolding *core, KeelUpdate update)
{
    Runtime *runtime = runtime_in(interest);
    Holding *holding = (Holding *)core;
    const Subject *subject = core->net->interest;
    uint64_t stamp = update == KEEL_UPDATE_FIELDS ? replica_note_changes(runtime, core->net->actor)
                                                  : subject->stamp;
    if (update != KEEL_UPDATE_MOTION && holding->mark.stamp < stamp) {
        send_changes(interest, holding);
    }
    if (update != KEEL_UPDATE_FIELDS) {
        send_motion(runtime, holding, update != KEEL_UPDATE_CHANGES);
    }
}

static void send_end(KeelInterest *interest, const KeelHolding *holding)
{
    KeelError error;
    KeelStatus status =
        replica_send_end(connection_of(holding), holding->id, holding->is_destroyed, &error);
    drop_if_failed(interest, holding, status, &error);
}

static bool ask_dormant(KeelInterest *interest, const KeelHolding *holding)
{
    return ask_net_dormant(runtime_in(interest), holding->net->actor->id,
                           holding->audience->player->reference);
}

static double ask_priority(KeelInterest *interest, const KeelHolding *holding, double otherwise)
{
    return ask_net_priority(runtime_in(interest), holding->net->actor->id,
                            holding->audience->player->reference, otherwise);
}

static const KeelInterestHooks hooks = {
    .subject_size = sizeof(Subject),
    .holding_size = sizeof(Holding),
    .note = note,
    .is_behind = is_behind,
    .has_budget = has_budget,
    .spawn = send_spawn,
    .update = send_update,
    .end = send_end,
    .ask_dormant = ask_dormant,
    .ask_priority = ask_priority,
};

// ---- For other features

// NULL unless the runtime is a server.
static Interest *interest_of(const Runtime *runtime)
{
    Interest *interest = net_state(runtime, &interest_feature);
    return interest && interest->runtime ? interest : NULL;
}

bool interest_has(const KeelConnection *connection, const KeelActor *actor)
{
    return keel_audience_find(&audience_of(connection)->core, actor) != NULL;
}

size_t interest_count(const KeelConnection *connection)
{
    return audience_of(connection)->core.spawned_count;
}

bool interest_send_now(Runtime *runtime, KeelConnection *connection, KeelActor *actor)
{
    Interest *interest = interest_of(runtime);
    Audience *audience = audience_of(connection);
    KeelNetActor *net = keel_actor_net(actor);
    return interest && audience->connection && net &&
           keel_audience_send_now(&interest->core, &audience->core, net,
                                  relevancy_settings(runtime)->uses_distance);
}

void interest_send_ends(Runtime *runtime)
{
    Interest *interest = interest_of(runtime);
    for (KeelConnection *client = NULL;
         interest && (client = net_next_connection(runtime, client));) {
        keel_audience_send_ends(&interest->core, &audience_of(client)->core);
    }
}

bool interest_report(const Runtime *runtime, const KeelConnection *connection,
                     const KeelActor *actor, InterestReport *report)
{
    const KeelHolding *holding = keel_audience_find(&audience_of(connection)->core, actor);
    if (holding) {
        *report = (InterestReport){
            .is_dormant = keel_holding_is_dormant(holding),
            .is_relevant = holding->is_relevant,
            .is_behind = holding->is_behind,
            .seconds_since_sent = keel_clock_unscaled_time(&runtime->clock) - holding->sent_at,
        };
    }
    return holding != NULL;
}

// ---- The feature

static void open_interest(Runtime *runtime)
{
    if (net_mode(runtime) == NET_SERVER) {
        Interest *interest = net_state(runtime, &interest_feature);
        keel_interest_open(&interest->core, &runtime->world->core, &hooks);
        interest->runtime = runtime;
    }
}

static void close_interest(Runtime *runtime)
{
    Interest *interest = interest_of(runtime);
    if (interest) {
        keel_interest_close(&interest->core);
        keel_array_free(&interest->types);
    }
}

static void join(Runtime *runtime, KeelConnection *connection)
{
    if (interest_of(runtime)) {
        Audience *audience = audience_of(connection);
        audience->core.player = net_player_of(connection);
        audience->connection = connection;
    }
}

static void leave(Runtime *runtime, KeelConnection *connection)
{
    (void)runtime;
    Audience *audience = audience_of(connection);
    keel_audience_free(&audience->core);
    audience->connection = NULL;
}

static void serve_all(Runtime *runtime)
{
    Interest *interest = interest_of(runtime);
    if (!interest) {
        return;
    }
    interest->types.count = 0;
    keel_interest_begin_round(&interest->core, keel_clock_unscaled_time(&runtime->clock),
                              *relevancy_settings(runtime));
    for (KeelConnection *client = NULL; (client = net_next_connection(runtime, client));) {
        Audience *audience = audience_of(client);
        audience->gathered = 0;
        if (shared_level_is_loading(client)) {
            audience->core.has_searched = false; // it misses what is new in this round
        } else if (audience->connection) {
            keel_audience_serve(&interest->core, &audience->core);
        }
    }
}

static bool is_ready(Runtime *runtime, KeelConnection *connection)
{
    (void)runtime;
    return keel_audience_is_ready(&audience_of(connection)->core);
}

const NetFeature interest_feature = {
    .state_size = sizeof(Interest),
    .connection_state_size = sizeof(Audience),
    .open = open_interest,
    .close = close_interest,
    .join = join,
    .leave = leave,
    .send = serve_all,
    .is_ready = is_ready,
};
