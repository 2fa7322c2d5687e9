// Finding the actors that have become relevant to an audience, without a look at the others.
//
// Each actor is filed in the space by its reach, the dormant apart. Every round searches among the
// awake, and considers the actors of which the world has told. A thorough search, a few times a
// second, adds the dormant and those that are relevant wherever they are.
#include "core/net/dormancy.h"
#include "core/net/interest_private.h"
#include "core/world/hierarchy.h"

#define THOROUGH_SECONDS 0.25

// A viewer that has moved this share of a dormant actor's reach does not wait for that time.
#define THOROUGH_STRIDE 0.125

// Beyond this many changes, a thorough search is cheaper than considering each for each audience.
enum { MOST_FRESH = 256 };

static KeelNetActor *record_of(const KeelWorld *world, KeelActorId id)
{
    const KeelActor *actor = keel_world_actor(world, id);
    return actor ? keel_actor_net(actor) : NULL;
}

// ---- Filing

static bool file_in_space(KeelWorld *world, const KeelNetActor *net)
{
    const KeelNetOptions *options = &net->options;
    uint32_t slot = keel_reference_slot(net->actor->id);
    if (options->only_relevant_to_owner && !options->always_relevant) {
        keel_footprint_clear(&world->space.reaches, slot);
        return true;
    }
    double reach = options->always_relevant ? INFINITY : options->cull_distance;
    bool is_dormant = keel_is_dormant(options->dormancy, false);
    return keel_space_set_reach(&world->space, slot, reach, is_dormant);
}

static bool file_unindexed(KeelInterest *interest, KeelActorId actor)
{
    KeelActorIds *unindexed = &interest->unindexed;
    for (size_t i = unindexed->count; i-- > 0;) {
        KeelActorId other = unindexed->items[i];
        if (other == actor || !keel_world_actor(interest->world, other)) {
            keel_array_remove(unindexed, i);
        }
    }
    return keel_array_push(interest->world->memory, unindexed, actor);
}

static bool mark_leader(KeelInterest *interest, const KeelNetActor *leader)
{
    return !leader ||
           keel_slot_set_add(interest->world->memory, &interest->leaders, leader->actor->id);
}

static bool is_follower_tie(const KeelNetTie *tie)
{
    return tie->kind == KEEL_TIE_OWNER && tie->net->options.use_owner_relevancy;
}

// It may have got `net` after they began to follow it.
static bool has_followers(const KeelWorld *world, const KeelActor *actor)
{
    for (const KeelActor *below = actor; (below = keel_actor_walk(actor, below));) {
        if (keel_actor_net(below)) {
            return true;
        }
    }
    for (const KeelNetTie *tie = NULL; (tie = keel_net_next_tie(world, actor->id, tie));) {
        if (is_follower_tie(tie)) {
            return true;
        }
    }
    return false;
}

static bool file(KeelInterest *interest, const KeelNetActor *net)
{
    KeelWorld *world = interest->world;
    const KeelActor *actor = net->actor;
    bool follows_owner = net->options.use_owner_relevancy;
    return mark_leader(interest, keel_record_above(net)) &&
           mark_leader(interest, follows_owner ? keel_net_owner_record(world, net) : NULL) &&
           mark_leader(interest, has_followers(world, actor) ? net : NULL) &&
           (actor->flags & KEEL_ACTOR_STATE ? file_unindexed(interest, actor->id)
                                            : file_in_space(world, net));
}

void keel_interest_file_changes(KeelInterest *interest)
{
    KeelActorIds spare = interest->fresh;
    interest->fresh = interest->changed;
    interest->changed = spare;
    interest->changed.count = 0;
    interest->is_all_fresh = interest->has_all_changed || interest->fresh.count > MOST_FRESH;

    bool is_filed = true;
    for (size_t i = 0; i < interest->fresh.count; i++) {
        KeelActorId actor = interest->fresh.items[i];
        const KeelNetActor *net = record_of(interest->world, actor);
        keel_slot_set_remove(&interest->is_changed, actor);
        is_filed &= !net || file(interest, net);
    }
    if (interest->has_all_changed) {
        for (KeelLink *link = interest->world->net.all.first; link; link = link->next) {
            is_filed &= file(interest, KEEL_CONTAINER(link, KeelNetActor, in_all));
        }
    }
    interest->has_all_changed = !is_filed;
}

// ---- Searching

typedef struct Search {
    KeelInterest *interest;
    KeelAudience *audience;
    bool is_thorough;
    bool has_failed;
} Search;

static void follow_later(Search *search, KeelHolding *holding)
{
    KeelInterest *interest = search->interest;
    if (holding->followed_in != search->audience->search_count) {
        holding->followed_in = search->audience->search_count;
        search->has_failed |=
            !keel_array_push(interest->world->memory, &interest->leads, holding->net);
    }
}

// The commonest case, an actor that is held already, reads nothing but two bits.
static void consider(Search *search, KeelActorId actor)
{
    KeelInterest *interest = search->interest;
    KeelAudience *audience = search->audience;
    if (keel_slot_set_has(&audience->held, actor)) {
        bool leads = search->is_thorough && keel_slot_set_has(&interest->leaders, actor);
        KeelHolding *holding = leads ? keel_map_get_id(&audience->holdings, actor) : NULL;
        if (holding) {
            follow_later(search, holding);
        }
        return;
    }
    KeelNetActor *net = record_of(interest->world, actor);
    if (!net || !keel_relevancy(interest->world, net, &audience->viewer).is_relevant) {
        return;
    }
    KeelHolding *holding = keel_holding_add(interest, audience, net);
    if (!holding) {
        search->has_failed = true;
    } else if (keel_slot_set_has(&interest->leaders, actor)) {
        follow_later(search, holding);
    }
}

static void consider_each(Search *search, const KeelActorIds *actors)
{
    for (size_t i = 0; i < actors->count; i++) {
        consider(search, actors->items[i]);
    }
}

static void consider_followers(Search *search, const KeelActor *leader)
{
    const KeelWorld *world = search->interest->world;
    for (const KeelActor *below = leader; (below = keel_actor_walk(leader, below));) {
        if (keel_actor_net(below)) {
            consider(search, below->id);
        }
    }
    for (const KeelNetTie *tie = NULL; (tie = keel_net_next_tie(world, leader->id, tie));) {
        if (is_follower_tie(tie)) {
            consider(search, tie->net->actor->id);
        }
    }
}

// Chains of owners have no cycles, and a limit.
static void consider_tied(Search *search, KeelReference target)
{
    const KeelWorld *world = search->interest->world;
    for (const KeelNetTie *tie = NULL; (tie = keel_net_next_tie(world, target, tie));) {
        consider(search, tie->net->actor->id);
        if (tie->kind == KEEL_TIE_OWNER) {
            consider_tied(search, tie->net->actor->id);
        }
    }
}

static void consider_within_reach(Search *search, const KeelSizeClass *reaches)
{
    const KeelViewer *viewer = &search->audience->viewer;
    KeelVec2 center = {viewer->position.x, viewer->position.y};
    // A little wider, so that only the rule decides about the very edge.
    double radius = viewer->uses_distance ? reaches->half.x * (1 + 1e-9) : INFINITY;
    KeelQuery query = {.area = {.center = center, .reach = radius * radius}, .max = SIZE_MAX};
    KeelHits *hits = &search->interest->hits;
    if (!keel_point_index_find(&reaches->index, &query, hits)) {
        search->has_failed = true;
        return;
    }
    for (size_t i = 0; i < hits->count; i++) {
        consider(search, hits->items[i].actor);
    }
}

static bool has_outrun_last_search(const KeelInterest *interest, const KeelAudience *audience)
{
    KeelVec3 from = audience->searched_as.position;
    KeelVec3 to = audience->viewer.position;
    double moved = hypot(to.x - from.x, to.y - from.y);
    const KeelSizeClasses *reaches = &interest->world->space.reaches;
    for (size_t i = 0; i < reaches->classes.count; i++) {
        const KeelSizeClass *size_class = &reaches->classes.items[i];
        if (size_class->is_apart && moved > size_class->half.x * THOROUGH_STRIDE) {
            return true;
        }
    }
    return false;
}

static bool must_be_thorough(const KeelInterest *interest, const KeelAudience *audience)
{
    return !audience->has_searched || interest->is_all_fresh ||
           interest->now >= audience->next_search_at ||
           audience->viewer.pawn != audience->searched_as.pawn ||
           audience->viewer.uses_distance != audience->searched_as.uses_distance ||
           has_outrun_last_search(interest, audience);
}

// Each player has a phase of their own, so that their searches fall into different frames.
static double next_search_time(const KeelInterest *interest, const KeelAudience *audience)
{
    double phase = (double)(keel_reference_serial(audience->viewer.player) % 16) / 16;
    return (floor(interest->now / THOROUGH_SECONDS - phase) + 1 + phase) * THOROUGH_SECONDS;
}

static void consider_wherever(Search *search)
{
    const KeelViewer *viewer = &search->audience->viewer;
    consider_each(search, &search->interest->unindexed);
    consider_tied(search, viewer->player);
    if (viewer->pawn) {
        consider(search, viewer->pawn);
        consider_tied(search, viewer->pawn);
    }
}

void keel_audience_search(KeelInterest *interest, KeelAudience *audience)
{
    Search search = {interest, audience, .is_thorough = must_be_thorough(interest, audience)};
    audience->search_count++;
    if (search.is_thorough) {
        consider_wherever(&search);
    } else {
        consider_each(&search, &interest->fresh);
    }
    const KeelSizeClasses *reaches = &interest->world->space.reaches;
    for (size_t i = 0; i < reaches->classes.count; i++) {
        if (search.is_thorough || !reaches->classes.items[i].is_apart) {
            consider_within_reach(&search, &reaches->classes.items[i]);
        }
    }
    while (interest->leads.count > 0) {
        consider_followers(&search, interest->leads.items[--interest->leads.count]->actor);
    }
    if (search.is_thorough && !search.has_failed) {
        audience->has_searched = true;
        audience->searched_as = audience->viewer;
        audience->next_search_at = next_search_time(interest, audience);
    }
}
