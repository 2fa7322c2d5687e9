// Who owns an actor, and which role each machine has for it. The record itself, its lists and its
// observers are the world's: see the two headers below.
#pragma once

#include "core/world/net_record.h"
#include "core/world/net_ties.h"

typedef enum KeelRole {
    KEEL_ROLE_NONE,
    KEEL_ROLE_SIMULATED,
    KEEL_ROLE_AUTONOMOUS,
    KEEL_ROLE_AUTHORITY,
} KeelRole;

const char *keel_role_name(KeelRole role);

// The player at the end of its chain of owners, or 0. On a client, ask `is_owned_here` instead.
KeelReference keel_net_owning_player(const KeelWorld *world, const KeelNetActor *net);

// Whether that player or actor is anywhere in its chain of owners.
bool keel_net_is_owned_by(const KeelWorld *world, const KeelNetActor *net, KeelReference owner);

// `net` is NULL for an actor without it.
KeelRole keel_local_role(const KeelNetActor *net);
KeelRole keel_remote_role(const KeelNetActor *net, bool is_serving, bool is_owned_by_client);
