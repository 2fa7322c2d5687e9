#include "core/world/net_record.h"

#include "core/world/net_ties.h"

#include <inttypes.h>
#include <math.h>

const char *const keel_dormancy_names[] = {"awake", "never", "partial", "all", "initial", NULL};

const KeelNetOptions keel_net_defaults = {
    .cull_distance = 150, .priority = 1, .max_speed = INFINITY};

void keel_net_actors_free(KeelNetActors *actors)
{
    keel_map_free(&actors->by_id);
    keel_map_free(&actors->replicas_by_id);
    keel_map_free(&actors->ties);
}

void keel_net_actor_notify(KeelWorld *world, KeelNetActor *net, KeelNetEvent event)
{
    for (KeelLink *link = world->net.observers.first; link; link = link->next) {
        KeelNetObserver *observer = KEEL_CONTAINER(link, KeelNetObserver, link);
        observer->notice(observer, net, event);
    }
}

static KeelMap *map_of(KeelWorld *world, const KeelNetActor *net)
{
    return net->is_replica ? &world->net.replicas_by_id : &world->net.by_id;
}

static void take_options(KeelWorld *world, KeelNetActor *net, const KeelNetOptions *options)
{
    if (!options->always_relevant) {
        keel_list_remove(&net->in_always_relevant);
    } else if (!net->options.always_relevant) {
        keel_list_append(&world->net.always_relevant, &net->in_always_relevant);
    }
    net->options = *options;
}

static KeelStatus make(KeelWorld *world, KeelActor *actor, const KeelNetOptions *options)
{
    KeelActorExtras *extras = keel_actor_extras(actor);
    KeelNetActor *net = extras ? keel_allocate(keel_memory_of(actor), sizeof *net) : NULL;
    if (!net) {
        return KEEL_NO_MEMORY;
    }
    net->actor = actor;
    net->id = ++world->net.last_id;
    if (!keel_map_put_id(world->memory, &world->net.by_id, net->id, net) ||
        !keel_net_actor_tie_instigator(world, net)) {
        keel_map_remove_id(&world->net.by_id, net->id);
        keel_free(net);
        return KEEL_NO_MEMORY;
    }
    extras->net = net;
    keel_list_append(&world->net.all, &net->in_all);
    take_options(world, net, options);
    keel_net_actor_notify(world, net, KEEL_NET_MADE);
    return KEEL_OK;
}

static bool is_same(const KeelNetOptions *a, const KeelNetOptions *b)
{
    return a->cull_distance == b->cull_distance && a->priority == b->priority &&
           a->max_speed == b->max_speed && a->dormancy == b->dormancy &&
           a->always_relevant == b->always_relevant &&
           a->only_relevant_to_owner == b->only_relevant_to_owner &&
           a->use_owner_relevancy == b->use_owner_relevancy &&
           a->is_moved_by_owner == b->is_moved_by_owner;
}

KeelStatus keel_net_actor_configure(KeelWorld *world, KeelActor *actor,
                                    const KeelNetOptions *options)
{
    KeelNetActor *net = keel_actor_net(actor);
    if (!net) {
        return make(world, actor, options);
    }
    if (is_same(&net->options, options)) {
        return KEEL_OK;
    }
    // What was written before it fell asleep must still go out.
    bool may_fall_asleep =
        net->options.dormancy < KEEL_DORMANCY_ALL && options->dormancy != net->options.dormancy;
    net->flush_count += may_fall_asleep;
    take_options(world, net, options);
    keel_net_actor_notify(world, net, KEEL_NET_CONFIGURED);
    if (may_fall_asleep) {
        keel_net_actor_notify(world, net, KEEL_NET_FLUSHED);
    }
    return KEEL_OK;
}

void keel_net_actor_remove(KeelWorld *world, KeelActor *actor)
{
    KeelNetActor *net = keel_actor_net(actor);
    if (!net) {
        return;
    }
    keel_net_actor_notify(world, net, KEEL_NET_GOING);
    actor->extras->net = NULL;
    keel_map_remove_id(map_of(world, net), net->id);
    keel_list_remove(&net->in_all);
    keel_list_remove(&net->in_always_relevant);
    keel_net_actor_untie(world, net);
    keel_free(net);
}

KeelStatus keel_net_actor_make_replica(KeelWorld *world, KeelActor *actor, KeelNetId id,
                                       KeelError *error)
{
    KeelNetActor *net = keel_actor_net(actor);
    KeelNetActor *holder = keel_net_replica_find(world, id);
    if (holder && holder == net) {
        return KEEL_OK;
    }
    if (holder || id == 0) {
        return keel_fail(error, KEEL_DAMAGED, "the network id %" PRIu64 " is not free", id);
    }
    bool is_new = !net;
    if (is_new && make(world, actor, &keel_net_defaults) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    net = keel_actor_net(actor);
    if (!keel_map_put_id(world->memory, &world->net.replicas_by_id, id, net)) {
        if (is_new) {
            keel_net_actor_remove(world, actor);
        }
        return keel_fail_memory(error);
    }
    keel_map_remove_id(map_of(world, net), net->id);
    net->id = id;
    net->is_replica = true;
    return KEEL_OK;
}

KeelNetActor *keel_net_actor_find(const KeelWorld *world, KeelNetId id)
{
    return keel_map_get_id(&world->net.by_id, id);
}

KeelNetActor *keel_net_replica_find(const KeelWorld *world, KeelNetId id)
{
    return keel_map_get_id(&world->net.replicas_by_id, id);
}
