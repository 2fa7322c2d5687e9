// Actors' motion between machines: what replication calls to send it and to take it in.
#pragma once

#include "bindings/net/network.h"
#include "core/net/motion.h"

extern const NetFeature motion_feature;

// Shows replicas where they belong, once the world has moved its actors. It is listed after that.
extern const Module motion_module;

// On a server. Looks at the actor, once a frame before the connections are served.
void motion_note(Runtime *runtime, const KeelActor *actor, KeelMotionWatch *watch);

// Whether the connection lacks the actor's exact motion. If so, `motion_send` has work to do.
static inline bool motion_is_due(const KeelMotionWatch *watch, const KeelMotionSent *sent)
{
    return !sent->is_exact || sent->frame < watch->changed_frame;
}

// What to keep for a connection that has just been sent the actor's spawn.
KeelMotionSent motion_sent_with_spawn(const Runtime *runtime);

typedef struct MotionUpdate {
    const KeelActor *actor;
    const KeelMotionWatch *watch;
    KeelMotionSent *sent;
    bool is_attached; // on that client, which may lack the parent
    bool is_last;     // no more may follow, as for a dormant actor, so this one must arrive
} MotionUpdate;

// Sends the motion: unreliably while the actor moves, and then once exactly. Updates are gathered
// until the frame ends; the result is how many bytes this one adds.
size_t motion_send(Runtime *runtime, KeelConnection *connection, MotionUpdate update);

// For a reliable message that spawns the actor or gives it another parent, or none.
// `is_attached` is as above.
void motion_write_whole(Runtime *runtime, KeelBuffer *message, const KeelActor *actor,
                        bool is_attached);

// On a client. False if the bytes are damaged.
bool motion_read_whole(KeelReader *message, KeelMotionSample *sample);

// Puts the replica there at once, and forgets its earlier motion. Call it after attaching or
// detaching, and before begin_play. It runs no script.
KeelStatus motion_place(Runtime *runtime, KeelActor *actor, const KeelMotionSample *sample);

// With one more sample or report, a batch of this size still fits in an unreliable message.
enum { MOTION_BATCH_SIZE = 1024 };

// Sends and empties it, unless it is empty.
void motion_send_batch(KeelConnection *connection, KeelSending sending, KeelBuffer *message);
