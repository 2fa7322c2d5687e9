#include "core/net/relevancy.h"

#include "core/world/hierarchy.h"

#include <math.h>

// Owners and parents cannot go round by themselves, but together they can.
enum { DEFERRAL_LIMIT = KEEL_OWNER_CHAIN_LIMIT + KEEL_HIERARCHY_DEPTH_LIMIT };

enum {
    OUT_OF_PLAY = KEEL_ACTOR_UNLISTED & ~KEEL_ACTOR_STATE,
    IMPERCEPTIBLE = KEEL_ACTOR_HIDDEN | KEEL_ACTOR_NO_COLLISION,
};

KeelViewer keel_viewer_of(const KeelWorld *world, const KeelPlayer *player, bool uses_distance)
{
    KeelViewer viewer = {
        .player = player->reference,
        .position = {player->view.x, player->view.y, 0},
        .uses_distance = uses_distance,
    };
    const KeelActor *pawn = keel_world_actor(world, player->pawn);
    if (pawn && !(pawn->flags & KEEL_ACTOR_ENDING)) {
        KeelTransform transform = keel_actor_transform(world, pawn);
        viewer.pawn = pawn->id;
        viewer.position = transform.position;
        viewer.facing = (KeelVec2){cos(transform.rotation.x), sin(transform.rotation.x)};
    }
    return viewer;
}

static const KeelNetActor *replicated_ancestor(const KeelActor *actor)
{
    do {
        actor = keel_actor_parent(actor);
    } while (actor && !keel_actor_net(actor));
    return actor ? keel_actor_net(actor) : NULL;
}

static KeelRelevancyRule first_rule(const KeelWorld *world, const KeelNetActor *net,
                                    const KeelViewer *viewer)
{
    const KeelActor *actor = net->actor;
    if (actor->flags & OUT_OF_PLAY) {
        return KEEL_RULE_INACTIVE;
    }
    if (net->options.always_relevant) {
        return KEEL_RULE_ALWAYS_RELEVANT;
    }
    if (keel_net_actor_is_forced(net, viewer->player)) {
        return KEEL_RULE_FORCED;
    }
    if (actor->id == viewer->pawn) {
        return KEEL_RULE_PAWN;
    }
    if (net->owner != 0 && (keel_net_is_owned_by(world, net, viewer->player) ||
                            keel_net_is_owned_by(world, net, viewer->pawn))) {
        return KEEL_RULE_OWNED;
    }
    if (viewer->pawn != 0 && actor->extras->instigator == viewer->pawn) {
        return KEEL_RULE_INSTIGATED;
    }
    if (net->options.only_relevant_to_owner) {
        return KEEL_RULE_ONLY_OWNER;
    }
    if ((actor->flags & IMPERCEPTIBLE) == IMPERCEPTIBLE) {
        return KEEL_RULE_HIDDEN;
    }
    if (net->options.use_owner_relevancy && keel_net_owner_record(world, net)) {
        return KEEL_RULE_OWNER;
    }
    if (replicated_ancestor(actor)) {
        return KEEL_RULE_ATTACHED;
    }
    return viewer->uses_distance ? KEEL_RULE_DISTANCE : KEEL_RULE_NO_DISTANCE;
}

static bool is_in_range(const KeelWorld *world, const KeelNetActor *net, const KeelViewer *viewer)
{
    KeelVec3 position = keel_actor_position(world, net->actor);
    double x = position.x - viewer->position.x;
    double y = position.y - viewer->position.y;
    double range = net->options.cull_distance;
    return !viewer->uses_distance || x * x + y * y <= range * range;
}

KeelRelevancy keel_relevancy(const KeelWorld *world, const KeelNetActor *net,
                             const KeelViewer *viewer)
{
    KeelRelevancyRule own_rule = first_rule(world, net, viewer);
    KeelRelevancyRule rule = own_rule;
    const KeelNetActor *asked = net;
    for (int deferrals = 0; deferrals < DEFERRAL_LIMIT; deferrals++) {
        switch (rule) {
        case KEEL_RULE_OWNER:
            asked = keel_net_owner_record(world, asked);
            break;
        case KEEL_RULE_ATTACHED:
            asked = replicated_ancestor(asked->actor);
            break;
        case KEEL_RULE_INACTIVE:
        case KEEL_RULE_ONLY_OWNER:
        case KEEL_RULE_HIDDEN:
            return (KeelRelevancy){false, own_rule};
        case KEEL_RULE_DISTANCE:
            return (KeelRelevancy){is_in_range(world, asked, viewer), own_rule};
        default:
            return (KeelRelevancy){true, own_rule};
        }
        rule = first_rule(world, asked, viewer);
    }
    return (KeelRelevancy){is_in_range(world, net, viewer),
                           viewer->uses_distance ? KEEL_RULE_DISTANCE : KEEL_RULE_NO_DISTANCE};
}

const char *keel_relevancy_rule_name(KeelRelevancyRule rule)
{
    static const char *const names[] = {
        [KEEL_RULE_INACTIVE] = "inactive",
        [KEEL_RULE_ALWAYS_RELEVANT] = "always_relevant",
        [KEEL_RULE_FORCED] = "forced",
        [KEEL_RULE_PAWN] = "pawn",
        [KEEL_RULE_OWNED] = "owned",
        [KEEL_RULE_INSTIGATED] = "instigated",
        [KEEL_RULE_ONLY_OWNER] = "only_relevant_to_owner",
        [KEEL_RULE_HIDDEN] = "hidden",
        [KEEL_RULE_OWNER] = "use_owner_relevancy",
        [KEEL_RULE_ATTACHED] = "attached",
        [KEEL_RULE_NO_DISTANCE] = "no_distance_relevancy",
        [KEEL_RULE_DISTANCE] = "distance",
    };
    return names[rule];
}
