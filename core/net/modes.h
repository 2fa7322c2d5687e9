// Who gets a component's state, and where it ticks.
#pragma once

#include "core/world/components.h"

// The names that scripts use, in the order of their enums. Each list ends with NULL.
extern const char *const keel_replication_names[];
extern const char *const keel_tick_place_names[];

// Its own mode, else its type's, else its type's default, else everyone. Never "default".
KeelReplication keel_component_replication(const KeelComponent *component);

bool keel_replication_reaches(KeelReplication mode, bool is_owner);

typedef enum KeelMachine {
    KEEL_MACHINE_HOST, // standalone or a listen server, which is both a server and a player's
    KEEL_MACHINE_DEDICATED,
    KEEL_MACHINE_CLIENT,
} KeelMachine;

bool keel_ticks_on(KeelTickPlace place, KeelMachine machine, bool is_replica);
