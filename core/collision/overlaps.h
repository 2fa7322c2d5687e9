// Whose shapes overlap, and how that changes from one frame to the next.
#pragma once

#include "core/world/filter.h"

// Refills `found` with those that overlap the actor and that the filter admits, oldest first.
// False when out of memory.
bool keel_actor_overlaps(const KeelWorld *world, const KeelActor *actor, KeelFilter filter,
                         KeelActorIds *found);

// A component whose actor overlaps another.
typedef struct KeelContact {
    KeelActorId actor;
    KeelHandle component;
    KeelActorId other;
    bool has_begun; // the caller sets this when it tells the component
} KeelContact;

typedef KEEL_ARRAY(KeelContact) KeelContactList;

// Zeroed is empty. It grows on the world's account.
typedef struct KeelContacts {
    KeelContactList current; // by actor, then component, then the other, each oldest first
    KeelContactList ended;   // those that had begun and are no more, in the same order
    KeelContactList next;
    KeelActorIds found;
} KeelContacts;

// Finds the contacts of these components. One that was there before keeps its `has_begun`.
// False when out of memory, and `current` and `ended` are then as they were.
bool keel_contacts_update(KeelContacts *contacts, const KeelWorld *world,
                          const KeelComponent *const *listeners, size_t count);

void keel_contacts_free(KeelContacts *contacts);
