// What stands for an actor or a player, in values and, as light userdata, in Lua. It is good for
// one run only: saves and the network have ids of their own.
#pragma once

#include <stdint.h>

// From the top: 2 bits of kind, 24 of slot and 38 of serial. Serials are never used again, so a
// stale reference never becomes another's. They lie lowest because Lua hashes only the low 32 bits.
typedef uint64_t KeelReference;
typedef KeelReference KeelActorId; // 0 is none

typedef enum KeelReferenceKind {
    KEEL_NO_REFERENCE, // as in any real pointer
    KEEL_ACTOR_REFERENCE,
    KEEL_PLAYER_REFERENCE,
} KeelReferenceKind;

enum { KEEL_SERIAL_BITS = 38, KEEL_SLOT_BITS = 24 };

#define KEEL_SERIAL_LIMIT ((UINT64_C(1) << KEEL_SERIAL_BITS) - 1)
#define KEEL_SLOT_COUNT (UINT32_C(1) << KEEL_SLOT_BITS)

static inline KeelReference keel_reference_make(KeelReferenceKind kind, uint32_t slot,
                                                uint64_t serial)
{
    return ((uint64_t)kind << KEEL_SLOT_BITS | slot) << KEEL_SERIAL_BITS | serial;
}

static inline KeelReferenceKind keel_reference_kind(KeelReference reference)
{
    return (KeelReferenceKind)(reference >> (KEEL_SLOT_BITS + KEEL_SERIAL_BITS));
}

static inline uint32_t keel_reference_slot(KeelReference reference)
{
    return (uint32_t)(reference >> KEEL_SERIAL_BITS) & (KEEL_SLOT_COUNT - 1);
}

// Later ones are greater. An actor's is its `id` in Lua.
static inline uint64_t keel_reference_serial(KeelReference reference)
{
    return reference & KEEL_SERIAL_LIMIT;
}
