// One actor as a value: its prefab, plus every difference from it. An actor that has no prefab is
// compared with a bare one. Only its parent and its instigator are left out.
//
// To bring actors back: add them all bare, and attach them; map the actors in each difference to
// the new ones; give each to keel_difference_restore; then call keel_instances_follow on them all.
//
// Every key may be absent:
//   prefab            the address of its template: "base:room", or "base:room/chest" for a part
//   name, position... each trait that is its own, as in a recipe; false for no name
//   tags              from a tag to true if it was added, or to false if it was removed
//   components        the same, from a type's full name
//   overrides         from a type's full name to a patch; those that have no target too
//   parts             from the name of a child that a recipe made to that actor, to false once it
//                     is destroyed, or to its difference while the prefab lacks it. An inherited
//                     part that is not listed is built anew.
//   active, groups, default_groups   as in a recipe
// Any other key is a later release's, and is handed on as it came.
#pragma once

#include "core/prefab/origin.h"

// With `is_for_save`, fields that say `save = false` are left out. The caller releases the result.
KeelStatus keel_difference_take(KeelPrefabs *prefabs, KeelMemory *memory, KeelActor *actor,
                                bool is_for_save, KeelValue *difference, KeelError *error);

// For a bare actor, which gets its components and new parts only when it follows. It checks the
// value, which may come from a file. After a failure the actor is good only for removing.
KeelStatus keel_difference_restore(KeelPrefabs *prefabs, KeelActor *actor, KeelValue difference,
                                   KeelError *error);

// Gives an actor its maker, who does not yet list it. KEEL_DAMAGED for a part with two makers, and
// for makers that go round or nest too deep.
KeelStatus keel_origin_adopt(KeelPrefabs *prefabs, KeelOrigin *maker, KeelActor *actor);
