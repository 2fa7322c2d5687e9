#include "core/net/net_actor.h"

const char *keel_role_name(KeelRole role)
{
    static const char *const names[] = {"none", "simulated", "autonomous", "authority"};
    return names[role];
}

KeelReference keel_net_owning_player(const KeelWorld *world, const KeelNetActor *net)
{
    while (net && keel_reference_kind(net->owner) != KEEL_PLAYER_REFERENCE) {
        net = keel_net_owner_record(world, net);
    }
    return net ? net->owner : 0;
}

bool keel_net_is_owned_by(const KeelWorld *world, const KeelNetActor *net, KeelReference owner)
{
    while (net && net->owner != owner) {
        net = keel_net_owner_record(world, net);
    }
    return net && owner != 0;
}

KeelRole keel_local_role(const KeelNetActor *net)
{
    if (!net || !net->is_replica) {
        return KEEL_ROLE_AUTHORITY;
    }
    return net->is_owned_here ? KEEL_ROLE_AUTONOMOUS : KEEL_ROLE_SIMULATED;
}

KeelRole keel_remote_role(const KeelNetActor *net, bool is_serving, bool is_owned_by_client)
{
    if (net && net->is_replica) {
        return KEEL_ROLE_AUTHORITY;
    }
    if (!net || !is_serving) {
        return KEEL_ROLE_NONE;
    }
    return is_owned_by_client ? KEEL_ROLE_AUTONOMOUS : KEEL_ROLE_SIMULATED;
}
