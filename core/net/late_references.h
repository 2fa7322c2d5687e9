// On a client: each received value that names actors is kept as it came, to be decoded again when
// one of them arrives or returns.
#pragma once

#include "core/net/actor_properties.h"
#include "core/net/net_ids.h"
#include "core/net/wire.h"

// Where a value goes: a field, or with a `component` of 0 a property.
typedef struct KeelValuePlace {
    KeelActorId actor;
    KeelHandle component;
    KeelValue field; // its name
    KeelProperty property;
} KeelValuePlace;

typedef struct KeelLateValue {
    KeelValuePlace place;
    KeelLink in_holder;
    KeelLink in_due;
    bool is_blocked; // it was refused, and stays due
    char *bytes;
    size_t size;
    size_t wait_count;
    struct KeelWait {
        KeelLink link;
        KeelNetId id;
        struct KeelLateValue *value;
    } waits[];
} KeelLateValue;

// Zeroed but for `memory` is empty. Must not move.
typedef struct KeelLateValues {
    KeelMemory *memory;
    KeelMap by_id; // to a KeelList of waits
    KeelList due;  // an actor that they name has arrived
} KeelLateValues;

// `holder` is the list of one replica's values. NULL when out of memory.
KeelLateValue *keel_late_values_keep(KeelLateValues *values, KeelList *holder, KeelValuePlace place,
                                     KeelReader bytes, const KeelNetIdList *ids);

// Forgets what is kept for one place, for all fields of one component, or for the whole replica.
void keel_late_values_forget(KeelLateValues *values, KeelList *holder, KeelValuePlace place);
void keel_late_values_forget_component(KeelLateValues *values, KeelList *holder,
                                       KeelHandle component);
void keel_late_values_forget_all(KeelLateValues *values, KeelList *holder);

// Makes all that name the actor due.
void keel_late_values_arrive(KeelLateValues *values, KeelNetId id);

// Every value must have been forgotten.
void keel_late_values_free(KeelLateValues *values);
