// One round for one audience: what ends, what has something to send, and who goes first.
#include "core/net/dormancy.h"
#include "core/net/interest_private.h"
#include "core/net/priority.h"
#include "core/world/components.h"
#include "core/world/hierarchy.h"

#include <stdlib.h>

// Times are multiples of a frame, which a sum of doubles may fall just short of.
#define TIME_TOLERANCE 1e-9

enum { CACHE_LINE = 64, BATCH_SIZE = 16 };

void keel_audience_send_ends(KeelInterest *interest, KeelAudience *audience)
{
    while (audience->ending.first) {
        KeelHolding *holding = KEEL_CONTAINER(audience->ending.first, KeelHolding, in_audience);
        keel_list_append(&audience->finished, &holding->in_audience);
        interest->hooks->end(interest, holding);
    }
}

static void note(KeelInterest *interest, KeelNetActor *net)
{
    KeelSubject *subject = net->interest;
    if (subject->noted_round != interest->round) {
        subject->noted_round = interest->round;
        interest->hooks->note(interest, net);
    }
}

// A child's place is told relative to its parent only while the audience has that. So when the
// parent comes or goes, what the child was last told no longer holds.
static void displace_children(const KeelAudience *audience, const KeelActor *parent)
{
    for (const KeelActor *child = keel_actor_first_child(parent); child;
         child = keel_actor_next_sibling(child)) {
        if (!keel_actor_net(child)) {
            displace_children(audience, child);
            continue;
        }
        KeelHolding *holding = keel_audience_find(audience, child);
        if (holding) {
            holding->is_displaced = true;
            holding->is_owed = true;
            keel_holding_rouse(holding);
        }
    }
}

// ---- Sending

static void mark_sent(const KeelInterest *interest, KeelHolding *holding, bool is_mid_frame)
{
    holding->sent_at = interest->now;
    holding->is_behind = false;
    holding->is_owed = is_mid_frame;
    holding->flushes_sent = holding->net->flush_count;
    if (is_mid_frame) {
        keel_holding_rouse(holding);
    }
}

// NULL if the actor is not relevant, and when out of memory.
static KeelHolding *hold_if_relevant(KeelInterest *interest, KeelAudience *audience,
                                     KeelNetActor *net)
{
    if (!keel_relevancy(interest->world, net, &audience->viewer).is_relevant) {
        return NULL;
    }
    KeelHolding *holding = keel_map_get_id(&audience->holdings, net->actor->id);
    return holding ? holding : keel_holding_add(interest, audience, net);
}

static void send(KeelInterest *interest, KeelHolding *holding, KeelUpdate update);

static void spawn_parents(KeelInterest *interest, const KeelHolding *holding, bool is_mid_frame)
{
    KeelNetActor *above = keel_record_above(holding->net);
    if (!above || keel_audience_find(holding->audience, above->actor)) {
        return;
    }
    KeelHolding *parent = hold_if_relevant(interest, holding->audience, above);
    if (parent) {
        send(interest, parent, is_mid_frame ? KEEL_UPDATE_FIELDS : KEEL_UPDATE_CHANGES);
    }
}

static void send(KeelInterest *interest, KeelHolding *holding, KeelUpdate update)
{
    bool is_mid_frame = update == KEEL_UPDATE_FIELDS;
    spawn_parents(interest, holding, is_mid_frame);
    if (!is_mid_frame) {
        note(interest, holding->net);
    }
    if (holding->is_spawned) {
        interest->hooks->update(interest, holding, update);
    } else {
        holding->is_spawned = true;
        holding->audience->spawned_count++;
        keel_holding_stop_awaiting(holding);
        interest->hooks->spawn(interest, holding, is_mid_frame);
        displace_children(holding->audience, holding->net->actor);
    }
    if (update != KEEL_UPDATE_MOTION) {
        mark_sent(interest, holding, is_mid_frame);
    }
}

bool keel_audience_send_now(KeelInterest *interest, KeelAudience *audience, KeelNetActor *net,
                            bool uses_distance)
{
    audience->viewer = keel_viewer_of(interest->world, audience->player, uses_distance);
    KeelHolding *holding = hold_if_relevant(interest, audience, net);
    if (holding) {
        keel_audience_send_ends(interest, audience);
        send(interest, holding, KEEL_UPDATE_FIELDS);
    }
    return holding != NULL;
}

// ---- Reviewing

// What is switched off, or has become another's secret, does not linger.
static bool must_end_at_once(KeelRelevancy relevancy)
{
    return relevancy.rule == KEEL_RULE_INACTIVE || relevancy.rule == KEEL_RULE_ONLY_OWNER;
}

// Drops the holding if its time is up.
static bool stays(KeelInterest *interest, KeelHolding *holding, bool is_dormant)
{
    KeelRelevancy relevancy =
        keel_relevancy(interest->world, holding->net, &holding->audience->viewer);
    holding->is_relevant = relevancy.is_relevant;
    if (relevancy.is_relevant) {
        holding->irrelevant_since = INFINITY;
        return true;
    }
    holding->irrelevant_since =
        is_dormant ? INFINITY : fmin(holding->irrelevant_since, interest->now);
    double waited = interest->now - holding->irrelevant_since + TIME_TOLERANCE;
    bool has_timed_out = waited >= interest->settings.timeout;
    if (holding->is_spawned && !has_timed_out && !must_end_at_once(relevancy)) {
        return true;
    }
    if (holding->is_spawned) {
        displace_children(holding->audience, holding->net->actor);
    }
    keel_holding_drop(holding, holding->net->actor->flags & KEEL_ACTOR_ENDING);
    return false;
}

static void claim(KeelInterest *interest, KeelHolding *holding, KeelUpdate update)
{
    holding->is_behind = true;
    interest->claims.items[interest->claims.count++] = (KeelClaim){holding, .update = update};
}

// It has nothing to send but, as a script stops it in mid-course, the place where it was then.
static void rest(KeelInterest *interest, KeelHolding *holding)
{
    holding->is_behind = false;
    holding->irrelevant_since = INFINITY;
    if (holding->in_audience.list != &holding->audience->partial) {
        keel_list_remove(&holding->in_audience);
        return;
    }
    if (interest->hooks->is_behind(holding, KEEL_UPDATE_MOTION)) {
        claim(interest, holding, KEEL_UPDATE_MOTION);
    }
}

static void review(KeelInterest *interest, KeelHolding *holding)
{
    const KeelNetActor *net = holding->net;
    bool is_dormant = keel_holding_is_dormant(holding);
    if (is_dormant && holding->is_spawned && !holding->is_owed &&
        !keel_dormancy_lets_send(net, holding->script_says, holding->flushes_sent)) {
        rest(interest, holding);
        return;
    }
    if (!stays(interest, holding, is_dormant)) {
        return;
    }
    note(interest, holding->net);
    KeelUpdate update = is_dormant ? KEEL_UPDATE_LAST : KEEL_UPDATE_CHANGES;
    if (!holding->is_spawned || interest->hooks->is_behind(holding, update)) {
        claim(interest, holding, update);
    } else {
        holding->is_behind = false;
        holding->is_owed = false;
        holding->flushes_sent = net->flush_count;
    }
}

static void fetch(const void *block, size_t size)
{
    for (size_t offset = 0; block && offset < size; offset += CACHE_LINE) {
        __builtin_prefetch((const char *)block + offset);
    }
}

// A review follows pointers all over the heap. Fetching them for several holdings together, one
// level at a time, lets the waits for memory overlap.
static void fetch_batch(const KeelInterest *interest, KeelHolding *const *batch, size_t count)
{
    const KeelBody *bodies = interest->world->space.bodies.items;
    for (size_t i = 0; i < count; i++) {
        fetch(batch[i]->net->interest, interest->hooks->subject_size);
        fetch(batch[i]->net->content, (size_t)2 * CACHE_LINE);
        fetch(batch[i]->net->actor, sizeof(KeelActor));
    }
    for (size_t i = 0; i < count; i++) {
        const KeelActor *actor = batch[i]->net->actor;
        fetch(actor->extras, sizeof *actor->extras);
        fetch(actor->components, sizeof *actor->components);
        fetch(&bodies[keel_reference_slot(actor->id)], sizeof *bodies);
    }
}

// A review takes no holding but its own out of the list.
static void review_each(KeelInterest *interest, const KeelList *holdings)
{
    for (KeelLink *link = holdings->first; link;) {
        KeelHolding *batch[BATCH_SIZE];
        size_t count = 0;
        for (; link && count < BATCH_SIZE; link = link->next) {
            KeelHolding *holding = KEEL_CONTAINER(link, KeelHolding, in_audience);
            fetch(holding, interest->hooks->holding_size);
            fetch(holding->net, sizeof *holding->net);
            batch[count++] = holding;
        }
        fetch_batch(interest, batch, count);
        for (size_t i = 0; i < count; i++) {
            review(interest, batch[i]);
        }
    }
}

// ---- Asking scripts. A holding that one of them ends stays readable, with no `net`.

static void ask_dormancy(KeelInterest *interest, KeelAudience *audience)
{
    size_t count = audience->partial.count;
    if (!keel_array_reserve(interest->world->memory, &interest->questions, count)) {
        return;
    }
    KeelLink *link = audience->partial.first;
    for (size_t i = 0; i < count; i++, link = link->next) {
        interest->questions.items[i] = KEEL_CONTAINER(link, KeelHolding, in_audience);
    }
    for (size_t i = 0; i < count; i++) {
        KeelHolding *holding = interest->questions.items[i];
        if (holding->net && holding->is_spawned) {
            holding->script_says = interest->hooks->ask_dormant(interest, holding);
        }
    }
}

static double priority_of(KeelInterest *interest, const KeelHolding *holding)
{
    const KeelSubject *subject = holding->net->interest;
    double factor = keel_priority_factor(interest->world, holding->net, &holding->audience->viewer);
    if (subject->has_own_priority) {
        factor = interest->hooks->ask_priority(interest, holding, factor);
    }
    return keel_priority(factor, interest->now - holding->sent_at);
}

// Of equals, the older actor goes first.
static int compare_claims(const void *first, const void *second)
{
    const KeelClaim *a = first;
    const KeelClaim *b = second;
    if (a->priority != b->priority) {
        return a->priority > b->priority ? -1 : 1;
    }
    return (a->holding->id > b->holding->id) - (a->holding->id < b->holding->id);
}

static void rank_claims(KeelInterest *interest)
{
    for (size_t i = 0; i < interest->claims.count; i++) {
        KeelClaim *claim = &interest->claims.items[i];
        claim->priority = claim->holding->net ? priority_of(interest, claim->holding) : 0;
    }
    qsort(interest->claims.items, interest->claims.count, sizeof(KeelClaim), compare_claims);
}

static void grant_claims(KeelInterest *interest, const KeelAudience *audience)
{
    for (size_t i = 0; i < interest->claims.count && interest->hooks->has_budget(audience); i++) {
        KeelClaim claim = interest->claims.items[i];
        // A parent may have gone ahead of its turn.
        if (claim.holding->net && claim.holding->is_behind) {
            send(interest, claim.holding, claim.update);
        }
    }
}

void keel_audience_serve(KeelInterest *interest, KeelAudience *audience)
{
    keel_holdings_free(&audience->finished);
    ask_dormancy(interest, audience);
    audience->viewer =
        keel_viewer_of(interest->world, audience->player, interest->settings.uses_distance);
    keel_audience_search(interest, audience);

    interest->claims.count = 0;
    size_t most_claims = audience->holdings.count; // a review may rouse others
    if (!keel_array_reserve(interest->world->memory, &interest->claims, most_claims)) {
        return;
    }
    review_each(interest, &audience->awake);
    review_each(interest, &audience->partial);
    keel_audience_send_ends(interest, audience);
    if (interest->claims.count > 0 && interest->hooks->has_budget(audience)) {
        rank_claims(interest);
        grant_claims(interest, audience);
    }
}
