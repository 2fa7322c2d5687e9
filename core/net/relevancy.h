// Whether a player should have an actor.
#pragma once

#include "core/net/net_actor.h"
#include "core/world/players.h"

// Of one game. Scripts set them as `net.distance_relevancy` and `net.relevancy_timeout`.
typedef struct KeelRelevancySettings {
    bool uses_distance;
    double timeout; // seconds
} KeelRelevancySettings;

#define KEEL_RELEVANCY_DEFAULTS ((KeelRelevancySettings){.uses_distance = true, .timeout = 2})

// A player, as the rules see them in one frame.
typedef struct KeelViewer {
    KeelReference player;
    KeelActorId pawn; // 0 without a living one
    KeelVec3 position;
    KeelVec2 facing; // of length 1, or zero without a pawn
    bool uses_distance;
} KeelViewer;

KeelViewer keel_viewer_of(const KeelWorld *world, const KeelPlayer *player, bool uses_distance);

// In the order in which they are tried.
typedef enum KeelRelevancyRule {
    KEEL_RULE_INACTIVE, // ending, switched off or set aside, and so relevant to nobody
    KEEL_RULE_ALWAYS_RELEVANT,
    KEEL_RULE_FORCED,
    KEEL_RULE_PAWN,
    KEEL_RULE_OWNED,
    KEEL_RULE_INSTIGATED,
    KEEL_RULE_ONLY_OWNER,
    KEEL_RULE_HIDDEN,
    KEEL_RULE_OWNER,
    KEEL_RULE_ATTACHED, // the answer of the nearest ancestor with `net`
    KEEL_RULE_NO_DISTANCE,
    KEEL_RULE_DISTANCE, // in the plane: height does not count
} KeelRelevancyRule;

typedef struct KeelRelevancy {
    bool is_relevant;
    KeelRelevancyRule rule;
} KeelRelevancy;

// An actor can be relevant only if it is in `always_relevant`, is the pawn or within its distance,
// has a tie to the player or the pawn, or is owned by or attached below one that has such a reason.
KeelRelevancy keel_relevancy(const KeelWorld *world, const KeelNetActor *net,
                             const KeelViewer *viewer);

const char *keel_relevancy_rule_name(KeelRelevancyRule rule);
