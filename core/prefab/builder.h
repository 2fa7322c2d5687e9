// The steps by which an actor gets from one template to the next. A new actor gets there from
// none. For this folder only.
#pragma once

#include "core/prefab/follow.h"

typedef struct KeelBuilder {
    KeelPrefabs *prefabs;
    KeelChanges *changes; // `to_start` gets each actor that takes the first step
    bool is_spawn;
    KeelError *error;
} KeelBuilder;

// A bare actor, at its maker's place and known to it by `name`.
KeelStatus keel_build_part(KeelBuilder *builder, KeelActor *maker, KeelValue name,
                           KeelActor **part);

// First, for the actor and its new parts: traits, tags and parts. `template` may be NULL.
KeelStatus keel_build_shape(KeelBuilder *builder, KeelOrigin *origin, KeelTemplate *template);

// Then, once every actor is there for references to find: groups and components, for all that
// have taken the first step.
KeelStatus keel_build_finish(KeelBuilder *builder);

// Part of that, for one actor.
KeelStatus keel_build_components(KeelBuilder *builder, KeelOrigin *origin, bool is_strict);

// Reports a patch, or a table of patches by type if `type` is NULL, as having no target.
void keel_report_kept(KeelPrefabs *prefabs, const KeelOrigin *origin, const char *type,
                      KeelValue kept);

// As keel_difference_take, with its parts' differences in the place of the parts.
KeelStatus keel_difference_take_whole(KeelPrefabs *prefabs, KeelActor *actor, KeelValue *difference,
                                      KeelError *error);
