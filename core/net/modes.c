#include "core/net/modes.h"

const char *const keel_replication_names[] = {"default", "owner_only", "everyone", NULL};
const char *const keel_tick_place_names[] = {"authority", "server", "clients", "everywhere", NULL};

KeelReplication keel_component_replication(const KeelComponent *component)
{
    const KeelReplication modes[] = {component->replication, component->type->replication,
                                     component->type->default_replication};
    for (size_t i = 0; i < KEEL_COUNT(modes); i++) {
        if (modes[i] != KEEL_REPLICATION_DEFAULT) {
            return modes[i];
        }
    }
    return KEEL_REPLICATION_EVERYONE;
}

bool keel_replication_reaches(KeelReplication mode, bool is_owner)
{
    return is_owner || mode != KEEL_REPLICATION_OWNER_ONLY;
}

bool keel_ticks_on(KeelTickPlace place, KeelMachine machine, bool is_replica)
{
    switch (place) {
    case KEEL_TICK_ON_AUTHORITY:
        return !is_replica;
    case KEEL_TICK_ON_SERVER:
        return machine != KEEL_MACHINE_CLIENT;
    case KEEL_TICK_ON_CLIENTS:
        return machine != KEEL_MACHINE_DEDICATED;
    default:
        return true;
    }
}
