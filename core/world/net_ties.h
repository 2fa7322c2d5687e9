// Owners, instigators and forced relevancy, each of which can be followed in both directions.
#pragma once

#include "core/world/world.h"

enum { KEEL_OWNER_CHAIN_LIMIT = 64 }; // actors, each of which owns the next

// `owner` is a player, an actor or 0. Refuses a cycle, and a chain beyond the limit.
KeelStatus keel_net_actor_set_owner(KeelWorld *world, KeelNetActor *net, KeelReference owner,
                                    KeelError *error);

// The record of its owner. NULL unless that is a living actor with `net`.
KeelNetActor *keel_net_owner_record(const KeelWorld *world, const KeelNetActor *net);

// For any actor. Both fail only for lack of memory.
KeelStatus keel_actor_set_instigator(KeelWorld *world, KeelActor *actor, KeelActorId instigator);
KeelStatus keel_net_actor_force(KeelWorld *world, KeelNetActor *net, KeelReference player,
                                bool is_forced);

bool keel_net_actor_is_forced(const KeelNetActor *net, KeelReference player);

// Walks the ties to a player or an actor. NULL gives the first, and is given after the last.
KeelNetTie *keel_net_next_tie(const KeelWorld *world, KeelReference target, const KeelNetTie *tie);

// For a record that has just been made. False when out of memory.
bool keel_net_actor_tie_instigator(KeelWorld *world, KeelNetActor *net);

// For a record that is about to go. Those that it owns are told.
void keel_net_actor_untie(KeelWorld *world, KeelNetActor *net);
