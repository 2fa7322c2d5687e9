// Moving an actor as far as solid shapes and solid tiles allow.
#pragma once

#include "core/world/world.h"

enum {
    KEEL_SLIDE_MAX_CONTACTS = 8,    // it stops at the last
    KEEL_SLIDE_MAX_SPAN = 1024,     // of a sliding shape, in any map's cells
    KEEL_SLIDE_MAX_CELLS = 1 << 22, // having looked at these, it stops as if blocked
};

typedef struct KeelSlide {
    bool is_blocked;
    KeelActorId blocker; // the first actor that it met, or 0
} KeelSlide;

// The actor must exist. A solid that it starts in only keeps it from going deeper. Those below the
// actor do not block it, and nothing does if it takes no part in collision. Refuses an actor
// without a shape, and a distance that is NaN or beyond KEEL_COORDINATE_LIMIT.
KeelStatus keel_actor_slide(KeelWorld *world, KeelActorId id, double dx, double dy,
                            KeelSlide *slide, KeelError *error);
