#include "core/net/interpolation.h"

#include "core/base/arithmetic.h"
#include "core/world/transform.h"

enum { MOST_SAMPLES = 32, LEAST_DELAY_FRAMES = 2 };

// In seconds.
static const double DELAY = 0.1;
static const double LONGEST_CATCH_UP = 0.5; // a playhead that is further off jumps
static const double LONGEST_GUESS = 0.25;   // an actor without samples follows its velocity

static const double STEERING = 0.05;   // the share of an error that one step takes away
static const double MOST_HURRY = 0.25; // how much faster or slower motion plays meanwhile
static const double FULL_TURN = 6.283185307179586;

void keel_playhead_hear(KeelPlayhead *playhead, int64_t frame)
{
    if (frame > playhead->heard) {
        playhead->heard = frame;
        playhead->has_news = true;
    }
}

void keel_playhead_advance(KeelPlayhead *playhead, double seconds)
{
    double frames = seconds * playhead->rate;
    double far = LONGEST_CATCH_UP * playhead->rate;
    playhead->newest += frames;
    playhead->shown += frames;
    if (playhead->has_news) {
        // An early packet proves that the estimate was low. A late one may only have been slow.
        double lead = (double)playhead->heard - playhead->newest;
        playhead->newest += lead > 0 || lead < -far ? lead : lead * STEERING;
        playhead->has_news = false;
    }
    double delay = keel_greater(DELAY * playhead->rate, LEAST_DELAY_FRAMES);
    double error = playhead->newest - delay - playhead->shown;
    double most = frames * MOST_HURRY;
    playhead->shown += fabs(error) > far ? error : keel_clamp(error, -most, most);
}

static void reach(KeelTrack *track, const KeelMotionSample *sample)
{
    track->from = sample->motion;
    track->from_frame = (double)sample->frame;
    track->reached_frame = sample->frame;
    track->is_exact = sample->is_exact;
    track->starved = 0;
}

static void reach_next(KeelTrack *track)
{
    reach(track, &track->ahead.items[0]);
    keel_array_remove(&track->ahead, 0);
}

void keel_track_reset(KeelTrack *track, const KeelMotionSample *sample)
{
    keel_array_free(&track->ahead);
    reach(track, sample);
}

void keel_track_free(KeelTrack *track)
{
    keel_array_free(&track->ahead);
}

KeelStatus keel_track_add(KeelTrack *track, KeelMemory *memory, const KeelMotionSample *sample)
{
    if (track->ahead.count == MOST_SAMPLES) {
        reach_next(track);
    }
    if (sample->frame < track->reached_frame + !sample->is_exact) {
        return KEEL_REFUSED;
    }
    size_t index = track->ahead.count;
    while (index > 0 && track->ahead.items[index - 1].frame >= sample->frame + sample->is_exact) {
        index--;
    }
    if (!keel_array_reserve(memory, &track->ahead, track->ahead.count + 1)) {
        return KEEL_NO_MEMORY;
    }
    KeelMotionSample *place = &track->ahead.items[index];
    memmove(place + 1, place, (track->ahead.count - index) * sizeof *place);
    *place = *sample;
    track->ahead.count++;
    return KEEL_OK;
}

static double mix(double a, double b, double share)
{
    return a + (b - a) * share;
}

static KeelVec3 mix_vectors(KeelVec3 a, KeelVec3 b, double share)
{
    return (KeelVec3){mix(a.x, b.x, share), mix(a.y, b.y, share), mix(a.z, b.z, share)};
}

// The short way round.
static double mix_angles(double a, double b, double share)
{
    return a == b ? a : a + remainder(b - a, FULL_TURN) * share;
}

static KeelMotion mix_motions(const KeelMotion *from, const KeelMotion *to, double share)
{
    const KeelTransform *a = &from->transform;
    const KeelTransform *b = &to->transform;
    KeelTransform transform = {
        .position = mix_vectors(a->position, b->position, share),
        .rotation = {mix_angles(a->rotation.x, b->rotation.x, share),
                     mix_angles(a->rotation.y, b->rotation.y, share),
                     mix_angles(a->rotation.z, b->rotation.z, share)},
        .scale = mix_vectors(a->scale, b->scale, share),
    };
    return (KeelMotion){transform, to->velocity, to->is_relative};
}

static KeelMotion show_between(const KeelTrack *track, double frame)
{
    const KeelMotionSample *to = &track->ahead.items[0];
    double start = keel_greater(track->from_frame, (double)(to->frame - to->run));
    if (to->run <= 1 || frame <= start || to->motion.is_relative != track->from.is_relative) {
        return track->from;
    }
    return mix_motions(&track->from, &to->motion, (frame - start) / ((double)to->frame - start));
}

// Moves `from` along, so that the next sample leads on from what was last shown.
static void guess(KeelTrack *track, double frame, double seconds)
{
    seconds = keel_clamp(LONGEST_GUESS - track->starved, 0, seconds);
    track->starved += seconds;
    track->from_frame = frame;
    if (!track->from.is_relative) {
        KeelVec3 at = track->from.transform.position;
        KeelVec3 velocity = track->from.velocity;
        track->from.transform.position = keel_vec3_limit((KeelVec3){
            at.x + velocity.x * seconds, at.y + velocity.y * seconds, at.z + velocity.z * seconds});
    }
}

bool keel_track_show(KeelTrack *track, double frame, double step, KeelMotion *motion)
{
    while (track->ahead.count > 0 && (double)track->ahead.items[0].frame <= frame) {
        reach_next(track);
    }
    if (track->ahead.count > 0) {
        *motion = show_between(track, frame);
        return true;
    }
    bool is_past = frame >= track->from_frame;
    if (is_past && !track->is_exact) {
        guess(track, frame, (frame - track->from_frame) * step);
    }
    *motion = track->from;
    if (is_past && track->is_exact) {
        keel_array_free(&track->ahead);
        return false;
    }
    return true;
}

void keel_track_resume(KeelTrack *track, double frame, const KeelMotion *motion)
{
    track->from = *motion;
    track->from_frame = frame;
}
