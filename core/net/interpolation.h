// A client shows motion a little in the past, between samples that it already has.
#pragma once

#include "core/net/motion.h"

// Which of the server's frames to show. Zeroed has not heard from the server.
typedef struct KeelPlayhead {
    double rate;   // the server's frames a second
    double newest; // an estimate of the frame whose samples would be arriving now
    double shown;
    int64_t heard; // the latest frame that a message came from
    bool has_news;
} KeelPlayhead;

void keel_playhead_hear(KeelPlayhead *playhead, int64_t frame);

// Once a frame, after all that has arrived was heard.
void keel_playhead_advance(KeelPlayhead *playhead, double seconds);

// The samples of one actor. Zeroed is ready for keel_track_reset.
typedef struct KeelTrack {
    KeelMotion from; // where it was at `from_frame`
    double from_frame;
    int64_t reached_frame;              // of the last sample that was passed; older ones are stale
    bool is_exact;                      // that sample was
    double starved;                     // game seconds since it ran out of samples
    KEEL_ARRAY(KeelMotionSample) ahead; // oldest first
} KeelTrack;

// Starts again from an exact sample.
void keel_track_reset(KeelTrack *track, const KeelMotionSample *sample);
void keel_track_free(KeelTrack *track);

// Samples may come in any order. KEEL_REFUSED for one that is stale.
KeelStatus keel_track_add(KeelTrack *track, KeelMemory *memory, const KeelMotionSample *sample);

// Gives the motion to show at that frame. `step` is the game seconds in one of the server's.
// False if it is the exact end of the track, so that no call is needed until a sample is added.
bool keel_track_show(KeelTrack *track, double frame, double step, KeelMotion *motion);

// For a track that had ended: its next samples lead on from there.
void keel_track_resume(KeelTrack *track, double frame, const KeelMotion *motion);
