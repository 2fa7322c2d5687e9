// Which actors each of a server's clients has, and what is to be sent to it next. This decides;
// the layer above says it, through KeelInterestHooks. docs/relevancy.md describes the costs.
#pragma once

#include "core/net/relevancy.h"
#include "core/space/query.h"

// A set of the world's slots. Zeroed is empty.
typedef KEEL_ARRAY(uint64_t) KeelSlotSet;

// An actor that some audience holds. It is the record's `interest`, and never moves.
typedef struct KeelSubject {
    KeelList holdings;   // by `in_subject`
    int64_t noted_round; // when it was last given to `note`
    bool has_own_priority;
} KeelSubject;

// One actor, for one audience that has it or is about to. Never moves.
typedef struct KeelHolding {
    KeelNetActor *net; // NULL once it has gone
    KeelNetId id;
    struct KeelAudience *audience;
    KeelLink in_audience; // in no list while it sleeps
    KeelLink in_subject;

    double sent_at;          // or when it began to wait for its spawn
    double irrelevant_since; // INFINITY while it is relevant or dormant
    uint32_t flushes_sent;
    uint32_t followed_in; // the last search that went on to its followers

    bool is_spawned;
    bool is_awaited; // the join is not complete without it
    bool is_relevant;
    bool is_behind;
    bool is_owed;      // it was sent in mid-frame, and what the rest of the frame does must follow
    bool is_displaced; // its parent has come or gone there; the layer above clears this
    bool script_says;  // what `ask_dormant` last gave
    bool is_destroyed; // for its end
} KeelHolding;

// One client. Zeroed but for `player` is ready. Must not move.
typedef struct KeelAudience {
    const KeelPlayer *player;
    KeelViewer viewer;

    KeelMap holdings;  // by actor
    KeelSlotSet held;  // the same, quicker to ask
    KeelList awake;    // the holdings that are looked at in each round
    KeelList partial;  // likewise, and a script decides whether they are dormant
    KeelList ending;   // their ends are still to be sent
    KeelList finished; // to be freed, once nothing can point at them
    size_t spawned_count;
    size_t awaited_count;

    // Of the last search that included the dormant.
    bool has_searched;
    KeelViewer searched_as;
    double next_search_at;
    uint32_t search_count;
} KeelAudience;

// What an audience is to be told of an actor that it has.
typedef enum KeelUpdate {
    KEEL_UPDATE_CHANGES,
    KEEL_UPDATE_LAST,   // the same, but nothing may follow, so all of it must arrive
    KEEL_UPDATE_MOTION, // only where it came to be as it fell dormant
    KEEL_UPDATE_FIELDS, // the changes but for motion, since the frame is not over
} KeelUpdate;

typedef struct KeelInterest KeelInterest;

typedef struct KeelInterestHooks {
    // Of the layer above, whose structs begin with a KeelSubject and a KeelHolding.
    size_t subject_size;
    size_t holding_size;

    // Looks for the actor's changes, and sets `has_own_priority`. Once a round at most.
    void (*note)(KeelInterest *interest, KeelNetActor *net);
    bool (*is_behind)(const KeelHolding *holding, KeelUpdate update);
    bool (*has_budget)(const KeelAudience *audience);

    // With `is_mid_frame` the actor has not been noted, and may change again before the round.
    void (*spawn)(KeelInterest *interest, KeelHolding *holding, bool is_mid_frame);
    void (*update)(KeelInterest *interest, KeelHolding *holding, KeelUpdate update);
    void (*end)(KeelInterest *interest, const KeelHolding *holding);

    // Only these two may run scripts, which may do anything but free an audience.
    bool (*ask_dormant)(KeelInterest *interest, const KeelHolding *holding);
    double (*ask_priority)(KeelInterest *interest, const KeelHolding *holding, double otherwise);
} KeelInterestHooks;

typedef struct KeelClaim {
    KeelHolding *holding;
    double priority;
    KeelUpdate update;
} KeelClaim;

// Must not move.
struct KeelInterest {
    KeelNetObserver observer;
    KeelWorld *world;
    const KeelInterestHooks *hooks;

    int64_t round;
    double now;
    double step; // seconds since the round before
    KeelRelevancySettings settings;

    KeelActorIds changed; // those of which the world has told since the last round began
    KeelSlotSet is_changed;
    bool has_all_changed; // in place of a list, as when there was no memory for one
    KeelActorIds fresh;   // those that had changed when this round began
    bool is_all_fresh;

    KeelSlotSet leaders;    // they may have followers, whose relevancy is theirs
    KeelActorIds unindexed; // always relevant, and nowhere in space: the state actors

    KeelHits hits;
    KEEL_ARRAY(KeelNetActor *) leads; // their followers are still to be considered
    KEEL_ARRAY(KeelClaim) claims;
    KEEL_ARRAY(KeelHolding *) questions;
};

void keel_interest_open(KeelInterest *interest, KeelWorld *world, const KeelInterestHooks *hooks);

// Every audience must have been freed.
void keel_interest_close(KeelInterest *interest);

void keel_audience_free(KeelAudience *audience);

// Once a frame, begin a round and then serve each audience. `now` is in seconds, and only grows.
// What there is no memory for waits for a later round.
void keel_interest_begin_round(KeelInterest *interest, double now, KeelRelevancySettings settings);
void keel_audience_serve(KeelInterest *interest, KeelAudience *audience);

// NULL unless the actor's spawn has been sent, and it is not about to end.
KeelHolding *keel_audience_find(const KeelAudience *audience, const KeelActor *actor);

// Sends the actor at once, dormant or not, if it is relevant, and says whether it did.
bool keel_audience_send_now(KeelInterest *interest, KeelAudience *audience, KeelNetActor *net,
                            bool uses_distance);

void keel_audience_send_ends(KeelInterest *interest, KeelAudience *audience);

// Whether it has been sent all that was relevant to it in its first round.
static inline bool keel_audience_is_ready(const KeelAudience *audience)
{
    return audience->has_searched && audience->awaited_count == 0;
}

bool keel_holding_is_dormant(const KeelHolding *holding);

// The record of its nearest ancestor that has one, or NULL.
KeelNetActor *keel_record_above(const KeelNetActor *net);
