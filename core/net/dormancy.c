#include "core/net/dormancy.h"

void keel_net_actor_set_dormancy(KeelWorld *world, KeelNetActor *net, KeelDormancy dormancy)
{
    KeelNetOptions options = net->options;
    options.dormancy = dormancy;
    (void)keel_net_actor_configure(world, net->actor, &options); // it has its record already
}

void keel_net_actor_flush(KeelWorld *world, KeelNetActor *net)
{
    net->flush_count++;
    keel_net_actor_notify(world, net, KEEL_NET_FLUSHED);
}

bool keel_is_dormant(KeelDormancy dormancy, bool script_says)
{
    if (dormancy == KEEL_DORMANCY_PARTIAL) {
        return script_says;
    }
    return dormancy == KEEL_DORMANCY_ALL || dormancy == KEEL_DORMANCY_INITIAL;
}

bool keel_dormancy_lets_send(const KeelNetActor *net, bool script_says, uint32_t flushes_sent)
{
    return !keel_is_dormant(net->options.dormancy, script_says) || flushes_sent != net->flush_count;
}
