#include "bindings/net/shared_clock.h"

#include "bindings/net/playback.h"

#include <math.h>

// In seconds.
static const double REPORT_INTERVAL = 1;
static const double LEAST_JUMP = 1e-4; // game time has been set, and has not just gone on

typedef struct SharedClock {
    KeelClockReport last; // sent or received

    // On a client.
    KeelServerTime time;
    KeelClock own;
    bool is_led;
} SharedClock;

static SharedClock *shared_clock_of(const Runtime *runtime)
{
    return net_state(runtime, &shared_clock_feature);
}

double shared_clock_now(const Runtime *runtime)
{
    const SharedClock *shared = shared_clock_of(runtime);
    return shared && shared->time.has_begun ? shared->time.now
                                            : keel_clock_game_time(&runtime->clock);
}

KeelSmoothing *shared_clock_smoothing(const Runtime *runtime)
{
    return runtime_state(runtime, &shared_clock_module);
}

KeelClock *shared_clock_own(Runtime *runtime)
{
    SharedClock *shared = shared_clock_of(runtime);
    return shared && shared->is_led ? &shared->own : &runtime->clock;
}

static KeelClockReport report_of(const KeelClock *clock)
{
    return (KeelClockReport){clock->frame, keel_clock_game_time(clock), clock->rate, clock->scale,
                             clock->is_paused};
}

static void send_report(KeelConnection *connection, const KeelClockReport *report,
                        KeelSending sending)
{
    keel_write_clock_report(keel_message_begin(connection, KEEL_MESSAGE_CLOCK), report);
    (void)keel_message_send(connection, sending);
}

static void greet(Runtime *runtime, KeelConnection *connection)
{
    if (net_mode(runtime) == NET_SERVER) {
        KeelClockReport report = report_of(&runtime->clock);
        send_report(connection, &report, KEEL_SEND_RELIABLY);
    }
}

static double pace_of(const KeelClockReport *report)
{
    return report->is_paused ? 0 : report->scale;
}

static void send_changes(Runtime *runtime)
{
    if (net_mode(runtime) != NET_SERVER) {
        return;
    }
    KeelClockReport *last = &shared_clock_of(runtime)->last;
    KeelClockReport now = report_of(&runtime->clock);
    double seconds = (double)(now.frame - last->frame) / now.rate;
    bool has_changed = now.scale != last->scale || now.is_paused != last->is_paused ||
                       fabs(last->time + seconds * pace_of(last) - now.time) > LEAST_JUMP;
    if (!has_changed && seconds < REPORT_INTERVAL) {
        return;
    }
    *last = now;
    for (KeelConnection *connection = net_next_connection(runtime, NULL); connection;
         connection = net_next_connection(runtime, connection)) {
        send_report(connection, &now, has_changed ? KEEL_SEND_RELIABLY : KEEL_SEND_UNRELIABLY);
    }
}

static KeelStatus receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                          KeelReader *body, KeelError *error)
{
    (void)kind;
    KeelClockReport report = keel_read_clock_report(body);
    KeelStatus status = keel_reader_finish(body, error);
    SharedClock *shared = shared_clock_of(runtime);
    if (status != KEEL_OK || report.frame < shared->last.frame) {
        return status;
    }
    if (!shared->is_led) {
        shared->own = runtime->clock;
        shared->is_led = true;
    }
    shared->last = report;
    keel_clock_set_pace(&runtime->clock, report.scale, report.is_paused);
    double on_the_way = keel_connection_counters(connection).round_trip / 2 * pace_of(&report);
    keel_server_time_hear(&shared->time, report.time + on_the_way,
                          keel_clock_game_time(&runtime->clock));
    if (!shared->time.has_begun) { // for the begin_play of the actors that follow
        keel_server_time_advance(&shared->time, *shared_clock_smoothing(runtime),
                                 keel_clock_game_time(&runtime->clock), 0);
    }
    playback_hear(runtime, report.frame, report.rate);
    return KEEL_OK;
}

static void advance(Runtime *runtime)
{
    SharedClock *shared = shared_clock_of(runtime);
    if (shared->is_led) {
        keel_server_time_advance(&shared->time, *shared_clock_smoothing(runtime),
                                 keel_clock_game_time(&runtime->clock), 1 / runtime->clock.rate);
    }
}

static void restore_pace(Runtime *runtime)
{
    const SharedClock *shared = shared_clock_of(runtime);
    if (shared->is_led) {
        keel_clock_set_pace(&runtime->clock, shared->own.scale, shared->own.is_paused);
    }
}

const NetFeature shared_clock_feature = {
    .state_size = sizeof(SharedClock),
    .close = restore_pace,
    .join = greet,
    .first_kind = KEEL_MESSAGE_CLOCK,
    .last_kind = KEEL_MESSAGE_CLOCK,
    .receive = receive,
    .only_a_server = "sends its clock",
    .after_receiving = advance,
    .send = send_changes,
};

static void create(Runtime *runtime, void *state)
{
    (void)runtime;
    *(KeelSmoothing *)state = KEEL_DEFAULT_SMOOTHING;
}

const Module shared_clock_module = {.state_size = sizeof(KeelSmoothing), .create = create};
