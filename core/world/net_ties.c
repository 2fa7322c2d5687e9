#include "core/world/net_ties.h"

#include "core/world/names.h"

static KeelList *ensure_list(KeelWorld *world, KeelReference target)
{
    KeelList *list = keel_map_get_id(&world->net.ties, target);
    if (list) {
        return list;
    }
    list = keel_allocate(world->memory, sizeof *list);
    if (list && !keel_map_put_id(world->memory, &world->net.ties, target, list)) {
        keel_free(list);
        return NULL;
    }
    return list;
}

// Nothing is tied to 0. False when out of memory.
static bool add_tie(KeelWorld *world, KeelNetActor *net, KeelNetTieKind kind, KeelReference target)
{
    if (target == 0) {
        return true;
    }
    KeelNetTie *tie = keel_allocate(keel_memory_of(net), sizeof *tie);
    KeelList *list = tie ? ensure_list(world, target) : NULL;
    if (!list) {
        keel_free(tie);
        return false;
    }
    *tie = (KeelNetTie){.net = net, .kind = kind, .target = target, .next = net->ties};
    net->ties = tie;
    keel_list_append(list, &tie->in_target);
    return true;
}

static void remove_tie(KeelWorld *world, KeelNetActor *net, KeelNetTieKind kind,
                       KeelReference target)
{
    KeelNetTie **place = &net->ties;
    while (*place && ((*place)->kind != kind || (*place)->target != target)) {
        place = &(*place)->next;
    }
    KeelNetTie *tie = *place;
    if (!tie) {
        return;
    }
    *place = tie->next;
    bool is_last = tie->in_target.list->count == 1;
    keel_list_remove(&tie->in_target);
    if (is_last) {
        keel_free(keel_map_remove_id(&world->net.ties, target));
    }
    keel_free(tie);
}

KeelNetTie *keel_net_next_tie(const KeelWorld *world, KeelReference target, const KeelNetTie *tie)
{
    const KeelList *list = tie ? NULL : keel_map_get_id(&world->net.ties, target);
    KeelLink *link = tie ? tie->in_target.next : NULL;
    if (list) {
        link = list->first;
    }
    return link ? KEEL_CONTAINER(link, KeelNetTie, in_target) : NULL;
}

KeelNetActor *keel_net_owner_record(const KeelWorld *world, const KeelNetActor *net)
{
    const KeelActor *owner = keel_world_actor(world, net->owner);
    return owner ? keel_actor_net(owner) : NULL;
}

static void tell_owned(KeelWorld *world, KeelActorId owner)
{
    for (KeelNetTie *tie = NULL; (tie = keel_net_next_tie(world, owner, tie));) {
        if (tie->kind == KEEL_TIE_OWNER) {
            keel_net_actor_notify(world, tie->net, KEEL_NET_OWNED);
            tell_owned(world, tie->net->actor->id);
        }
    }
}

// Of the longest chain of owned actors that begins with this one.
static int chain_length_below(const KeelWorld *world, KeelActorId owner)
{
    int longest = 0;
    for (KeelNetTie *tie = NULL; (tie = keel_net_next_tie(world, owner, tie));) {
        if (tie->kind == KEEL_TIE_OWNER) {
            int length = chain_length_below(world, tie->net->actor->id);
            longest = length > longest ? length : longest;
        }
    }
    return longest + 1;
}

static KeelStatus check_chain(const KeelWorld *world, const KeelNetActor *net, KeelReference owner,
                              KeelError *error)
{
    int length = chain_length_below(world, net->actor->id);
    for (const KeelActor *above = keel_world_actor(world, owner); above; length++) {
        if (above == net->actor) {
            return keel_fail(error, KEEL_INVALID, "%s would then own itself",
                             keel_actor_label(world, above->id).text);
        }
        const KeelNetActor *record = keel_actor_net(above);
        above = record ? keel_world_actor(world, record->owner) : NULL;
    }
    if (length > KEEL_OWNER_CHAIN_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "a chain of owners holds at most %d actors",
                         KEEL_OWNER_CHAIN_LIMIT);
    }
    return KEEL_OK;
}

KeelStatus keel_net_actor_set_owner(KeelWorld *world, KeelNetActor *net, KeelReference owner,
                                    KeelError *error)
{
    if (owner == net->owner) {
        return KEEL_OK;
    }
    KeelStatus status = check_chain(world, net, owner, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (!add_tie(world, net, KEEL_TIE_OWNER, owner)) {
        return keel_fail_memory(error);
    }
    remove_tie(world, net, KEEL_TIE_OWNER, net->owner);
    net->owner = owner;
    keel_net_actor_notify(world, net, KEEL_NET_OWNED);
    tell_owned(world, net->actor->id);
    return KEEL_OK;
}

bool keel_net_actor_tie_instigator(KeelWorld *world, KeelNetActor *net)
{
    return add_tie(world, net, KEEL_TIE_INSTIGATOR, net->actor->extras->instigator);
}

KeelStatus keel_actor_set_instigator(KeelWorld *world, KeelActor *actor, KeelActorId instigator)
{
    KeelActorId old = actor->extras ? actor->extras->instigator : 0;
    if (instigator == old) {
        return KEEL_OK;
    }
    KeelNetActor *net = keel_actor_net(actor);
    if (!keel_actor_extras(actor) ||
        (net && !add_tie(world, net, KEEL_TIE_INSTIGATOR, instigator))) {
        return KEEL_NO_MEMORY;
    }
    actor->extras->instigator = instigator;
    if (net) {
        remove_tie(world, net, KEEL_TIE_INSTIGATOR, old);
        keel_net_actor_notify(world, net, KEEL_NET_TIED);
    }
    return KEEL_OK;
}

bool keel_net_actor_is_forced(const KeelNetActor *net, KeelReference player)
{
    const KeelNetTie *tie = net->ties;
    while (tie && (tie->kind != KEEL_TIE_FORCED || tie->target != player)) {
        tie = tie->next;
    }
    return tie != NULL;
}

KeelStatus keel_net_actor_force(KeelWorld *world, KeelNetActor *net, KeelReference player,
                                bool is_forced)
{
    if (is_forced == keel_net_actor_is_forced(net, player)) {
        return KEEL_OK;
    }
    if (!is_forced) {
        remove_tie(world, net, KEEL_TIE_FORCED, player);
    } else if (!add_tie(world, net, KEEL_TIE_FORCED, player)) {
        return KEEL_NO_MEMORY;
    }
    keel_net_actor_notify(world, net, KEEL_NET_TIED);
    return KEEL_OK;
}

void keel_net_actor_untie(KeelWorld *world, KeelNetActor *net)
{
    while (net->ties) {
        remove_tie(world, net, net->ties->kind, net->ties->target);
    }
    tell_owned(world, net->actor->id);
}
