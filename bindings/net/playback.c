#include "bindings/net/playback.h"

#include "bindings/world/actors.h"
#include "core/net/interpolation.h"
#include "core/world/hierarchy.h"

// A replica's `motion`.
typedef struct Played {
    KeelNetActor *net;
    KeelLink in_moving;
    KeelTrack track;
    bool is_steered;
} Played;

typedef struct Playback {
    KeelNetObserver observer;
    KeelPlayhead playhead;
    KeelList moving;
} Playback;

static Playback *playback_of(const Runtime *runtime)
{
    return net_state(runtime, &playback_feature);
}

static Played *played_of(Runtime *runtime, KeelNetActor *net)
{
    if (!net->motion) {
        Played *played = keel_allocate(runtime->memory, sizeof *played);
        if (!played) {
            return NULL;
        }
        played->net = net;
        net->motion = played;
    }
    return net->motion;
}

static void forget(KeelNetActor *net)
{
    Played *played = net->motion;
    if (played) {
        keel_list_remove(&played->in_moving);
        keel_track_free(&played->track);
        keel_free(played);
        net->motion = NULL;
    }
}

void playback_hear(Runtime *runtime, int64_t frame, double rate)
{
    KeelPlayhead *playhead = &playback_of(runtime)->playhead;
    playhead->rate = rate;
    keel_playhead_hear(playhead, frame);
}

// A relative sample means nothing without the parent. Ask only when it is to be shown: a parent
// that has just arrived is given its children after the frame's last message.
static bool fits(const KeelActor *actor, const KeelMotion *motion)
{
    return !motion->is_relative || keel_actor_parent(actor);
}

KeelStatus playback_restart(Runtime *runtime, KeelActor *actor, const KeelMotionSample *sample)
{
    KeelNetActor *net = keel_actor_net(actor);
    Played *played = net ? played_of(runtime, net) : NULL;
    if (net && !played) {
        return KEEL_NO_MEMORY;
    }
    if (played && played->is_steered) {
        return KEEL_OK; // a correction comes if the server has moved it
    }
    if (played) {
        keel_track_reset(&played->track, sample);
        keel_list_remove(&played->in_moving);
        KeelVec3 velocity = sample->motion.velocity;
        if (velocity.x != 0 || velocity.y != 0 || velocity.z != 0) {
            // It waits there until its frame is shown.
            keel_list_append(&playback_of(runtime)->moving, &played->in_moving);
        }
    }
    return keel_actor_set_motion(&runtime->world->core, actor, &sample->motion);
}

KeelStatus playback_add(Runtime *runtime, KeelNetActor *net, const KeelMotionSample *sample)
{
    Playback *playback = playback_of(runtime);
    keel_playhead_hear(&playback->playhead, sample->frame);
    Played *played = played_of(runtime, net);
    if (!played) {
        return KEEL_NO_MEMORY;
    }
    if (played->is_steered) {
        return KEEL_REFUSED;
    }
    KeelStatus status = keel_track_add(&played->track, runtime->memory, sample);
    if (status == KEEL_OK && !played->in_moving.list) {
        KeelMotion now =
            keel_actor_motion(&runtime->world->core, net->actor, sample->motion.is_relative);
        keel_track_resume(&played->track, playback->playhead.shown, &now);
        keel_list_append(&playback->moving, &played->in_moving);
    }
    return status;
}

KeelStatus playback_set_steered(Runtime *runtime, KeelNetActor *net, bool is_steered)
{
    Played *played = played_of(runtime, net);
    if (!played) {
        return KEEL_NO_MEMORY;
    }
    played->is_steered = is_steered;
    keel_list_remove(&played->in_moving);
    keel_track_free(&played->track);
    return KEEL_OK;
}

void playback_show(Runtime *runtime)
{
    Playback *playback = playback_of(runtime);
    if (!playback) {
        return;
    }
    keel_playhead_advance(&playback->playhead, 1 / runtime->clock.rate);
    double rate = playback->playhead.rate;
    double step = rate > 0 ? runtime->clock.step * runtime->clock.rate / rate : 0;
    for (KeelLink *link = playback->moving.first; link;) {
        Played *played = KEEL_CONTAINER(link, Played, in_moving);
        link = link->next;
        KeelActor *actor = played->net->actor;
        KeelMotion motion;
        bool has_more = keel_track_show(&played->track, playback->playhead.shown, step, &motion);
        // Without the memory for it, the next frame tries again.
        bool has_failed = fits(actor, &motion) &&
                          keel_actor_set_motion(&runtime->world->core, actor, &motion) != KEEL_OK;
        if (!has_more && !has_failed) {
            keel_list_remove(&played->in_moving);
        }
    }
}

static void notice(KeelNetObserver *observer, KeelNetActor *net, KeelNetEvent event)
{
    (void)observer;
    if (event == KEEL_NET_GOING) {
        forget(net);
    }
}

static void open_playback(Runtime *runtime)
{
    if (net_mode(runtime) == NET_CLIENT) {
        Playback *playback = playback_of(runtime);
        playback->observer.notice = notice;
        keel_list_append(&runtime->world->core.net.observers, &playback->observer.link);
    }
}

static void close_playback(Runtime *runtime)
{
    keel_list_remove(&playback_of(runtime)->observer.link);
    for (KeelLink *link = runtime->world->core.net.all.first; link; link = link->next) {
        forget(KEEL_CONTAINER(link, KeelNetActor, in_all));
    }
}

const NetFeature playback_feature = {
    .state_size = sizeof(Playback),
    .open = open_playback,
    .close = close_playback,
};
