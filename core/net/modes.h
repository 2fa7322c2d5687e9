// Who gets a component's state, and where it ticks.
#pragma once

#include "core/world/components.h"

// The names that scripts use, in the order of their enums. Each list ends with NULL.
extern const char *const keel_replication_names[];
extern const char *const keel_tick_place_names[];

// Its own mode, else its type's, else its type's default, else everyone. Never "default".
KeelReplication keel_component_replication(const KeelComponent *component);

bool keel_replication_reaches(KeelReplication mode, bool is_owner);

// What a machine is to an actor. A standalone game and a listen server are both.
typedef struct KeelMachine {
    bool has_authority;
    bool has_player;
} KeelMachine;

bool keel_ticks_on(KeelTickPlace place, KeelMachine machine);
