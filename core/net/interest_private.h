// What the interest*.c files share.
#pragma once

#include "core/net/interest.h"

static inline bool keel_slot_set_has(const KeelSlotSet *set, KeelActorId actor)
{
    uint32_t slot = keel_reference_slot(actor);
    return slot / 64 < set->count && set->items[slot / 64] >> slot % 64 & 1;
}

// False when out of memory.
bool keel_slot_set_add(KeelMemory *memory, KeelSlotSet *set, KeelActorId actor);
void keel_slot_set_remove(KeelSlotSet *set, KeelActorId actor);

// For an actor that the audience does not hold. NULL when out of memory.
KeelHolding *keel_holding_add(KeelInterest *interest, KeelAudience *audience, KeelNetActor *net);

// Has it looked at in each round, until it falls asleep again.
void keel_holding_rouse(KeelHolding *holding);

// Parts it from its actor, and queues its end if it has been spawned.
void keel_holding_drop(KeelHolding *holding, bool is_destroyed);

void keel_holding_stop_awaiting(KeelHolding *holding);
void keel_holdings_free(KeelList *holdings);

// Files the actors that have changed where searches will find them.
void keel_interest_file_changes(KeelInterest *interest);

// Adds a holding for what has become relevant.
void keel_audience_search(KeelInterest *interest, KeelAudience *audience);
