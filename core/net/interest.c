// Audiences and their holdings, kept in step with the world.
#include "core/net/dormancy.h"
#include "core/net/interest_private.h"
#include "core/world/hierarchy.h"

bool keel_slot_set_add(KeelMemory *memory, KeelSlotSet *set, KeelActorId actor)
{
    uint32_t slot = keel_reference_slot(actor);
    while (set->count <= slot / 64) {
        if (!keel_array_push(memory, set, 0)) {
            return false;
        }
    }
    set->items[slot / 64] |= UINT64_C(1) << slot % 64;
    return true;
}

void keel_slot_set_remove(KeelSlotSet *set, KeelActorId actor)
{
    uint32_t slot = keel_reference_slot(actor);
    if (slot / 64 < set->count) {
        set->items[slot / 64] &= ~(UINT64_C(1) << slot % 64);
    }
}

KeelNetActor *keel_record_above(const KeelNetActor *net)
{
    const KeelActor *above = keel_actor_parent(net->actor);
    while (above && !keel_actor_net(above)) {
        above = keel_actor_parent(above);
    }
    return above ? keel_actor_net(above) : NULL;
}

static void free_subject_if_unheld(KeelNetActor *net)
{
    KeelSubject *subject = net->interest;
    if (subject && subject->holdings.count == 0) {
        keel_free(subject);
        net->interest = NULL;
    }
}

KeelHolding *keel_holding_add(KeelInterest *interest, KeelAudience *audience, KeelNetActor *net)
{
    KeelMemory *memory = interest->world->memory;
    KeelActorId actor = net->actor->id;
    if (!net->interest) {
        net->interest = keel_allocate(memory, interest->hooks->subject_size);
    }
    KeelSubject *subject = net->interest;
    KeelHolding *holding = keel_allocate(memory, interest->hooks->holding_size);
    if (!subject || !holding || !keel_slot_set_add(memory, &audience->held, actor) ||
        !keel_map_put_id(memory, &audience->holdings, actor, holding)) {
        keel_slot_set_remove(&audience->held, actor);
        keel_free(holding);
        free_subject_if_unheld(net);
        return NULL;
    }
    *holding = (KeelHolding){
        .net = net,
        .id = net->id,
        .audience = audience,
        .sent_at = interest->now - interest->step,
        .irrelevant_since = INFINITY,
        .is_relevant = true,
        .is_awaited = !audience->has_searched,
    };
    audience->awaited_count += holding->is_awaited;
    keel_list_append(&subject->holdings, &holding->in_subject);
    keel_holding_rouse(holding);
    return holding;
}

void keel_holding_rouse(KeelHolding *holding)
{
    bool is_partial = holding->net->options.dormancy == KEEL_DORMANCY_PARTIAL;
    KeelList *list = is_partial ? &holding->audience->partial : &holding->audience->awake;
    if (holding->in_audience.list != list) {
        keel_list_append(list, &holding->in_audience);
    }
}

void keel_holding_stop_awaiting(KeelHolding *holding)
{
    holding->audience->awaited_count -= holding->is_awaited;
    holding->is_awaited = false;
}

void keel_holding_drop(KeelHolding *holding, bool is_destroyed)
{
    KeelAudience *audience = holding->audience;
    keel_map_remove_id(&audience->holdings, holding->net->actor->id);
    keel_slot_set_remove(&audience->held, holding->net->actor->id);
    keel_holding_stop_awaiting(holding);
    keel_list_remove(&holding->in_subject);
    free_subject_if_unheld(holding->net);
    holding->net = NULL;
    holding->is_destroyed = is_destroyed;
    audience->spawned_count -= holding->is_spawned;
    keel_list_append(holding->is_spawned ? &audience->ending : &audience->finished,
                     &holding->in_audience);
}

void keel_holdings_free(KeelList *holdings)
{
    for (KeelLink *link = holdings->first; link;) {
        KeelHolding *holding = KEEL_CONTAINER(link, KeelHolding, in_audience);
        link = link->next;
        keel_free(holding);
    }
    *holdings = (KeelList){0};
}

bool keel_holding_is_dormant(const KeelHolding *holding)
{
    return keel_is_dormant(holding->net->options.dormancy, holding->script_says);
}

static void forget_actor(KeelInterest *interest, KeelNetActor *net)
{
    while (net->interest) {
        const KeelSubject *subject = net->interest;
        keel_holding_drop(KEEL_CONTAINER(subject->holdings.first, KeelHolding, in_subject), true);
    }
    KeelActorId actor = net->actor->id;
    keel_slot_set_remove(&interest->is_changed, actor);
    keel_slot_set_remove(&interest->leaders, actor);
    keel_footprint_clear(&interest->world->space.reaches, keel_reference_slot(actor));
}

static void note_change(KeelInterest *interest, KeelNetActor *net)
{
    KeelMemory *memory = interest->world->memory;
    KeelActorId actor = net->actor->id;
    if (!keel_slot_set_has(&interest->is_changed, actor) &&
        !(keel_array_push(memory, &interest->changed, actor) &&
          keel_slot_set_add(memory, &interest->is_changed, actor))) {
        interest->has_all_changed = true;
    }
    const KeelSubject *subject = net->interest;
    for (KeelLink *link = subject ? subject->holdings.first : NULL; link; link = link->next) {
        keel_holding_rouse(KEEL_CONTAINER(link, KeelHolding, in_subject));
    }
}

static void notice(KeelNetObserver *observer, KeelNetActor *net, KeelNetEvent event)
{
    KeelInterest *interest = KEEL_CONTAINER(observer, KeelInterest, observer);
    if (event == KEEL_NET_GOING) {
        forget_actor(interest, net);
    } else {
        note_change(interest, net);
    }
}

void keel_interest_open(KeelInterest *interest, KeelWorld *world, const KeelInterestHooks *hooks)
{
    *interest = (KeelInterest){
        .observer.notice = notice,
        .world = world,
        .hooks = hooks,
        .has_all_changed = true,
    };
    keel_list_append(&world->net.observers, &interest->observer.link);
}

void keel_interest_close(KeelInterest *interest)
{
    keel_list_remove(&interest->observer.link);
    keel_size_classes_free(&interest->world->space.reaches);
    keel_array_free(&interest->changed);
    keel_array_free(&interest->is_changed);
    keel_array_free(&interest->fresh);
    keel_array_free(&interest->leaders);
    keel_array_free(&interest->unindexed);
    keel_array_free(&interest->hits);
    keel_array_free(&interest->leads);
    keel_array_free(&interest->claims);
    keel_array_free(&interest->questions);
}

void keel_interest_begin_round(KeelInterest *interest, double now, KeelRelevancySettings settings)
{
    interest->step = now - interest->now;
    interest->now = now;
    interest->settings = settings;
    interest->round++;
    keel_interest_file_changes(interest);
}

void keel_audience_free(KeelAudience *audience)
{
    // Dropping changes the map, so it is walked under another name.
    KeelMap holdings = audience->holdings;
    audience->holdings = (KeelMap){0};
    size_t cursor = 0;
    for (KeelHolding *holding; (holding = keel_map_next(&holdings, &cursor));) {
        keel_holding_drop(holding, false);
    }
    keel_map_free(&holdings);
    keel_holdings_free(&audience->ending);
    keel_holdings_free(&audience->finished);
    keel_array_free(&audience->held);
}

KeelHolding *keel_audience_find(const KeelAudience *audience, const KeelActor *actor)
{
    KeelHolding *holding = keel_map_get_id(&audience->holdings, actor->id);
    return holding && holding->is_spawned ? holding : NULL;
}
