// Actors' tags. Every text given has passed keel_tag_check.
#pragma once

#include "core/world/world.h"

// Exists while an actor has it, or one below it.
typedef struct KeelTag {
    struct KeelTag *parent;
    KeelLink in_parent;
    KeelList children;
    KeelList taggings;
    const char *spelling; // the first that was used; follows `key`
    char key[];           // in lower case
} KeelTag;

typedef struct KeelTagging {
    KeelTag *tag;
    KeelActor *actor;
    struct KeelTagging *next; // of the same actor
    KeelLink in_tag;
} KeelTagging;

// Both are about exactly that tag, and harmless when repeated.
KeelStatus keel_actor_add_tag(KeelWorld *world, KeelActor *actor, const char *text);
void keel_actor_remove_tag(KeelWorld *world, KeelActor *actor, const char *text);
void keel_actor_clear_tags(KeelWorld *world, KeelActor *actor);

// NULL if no actor has it or one below it.
KeelTag *keel_world_tag(const KeelWorld *world, const char *text);

// Whether the actor has the tag or one below it. False for NULL.
bool keel_actor_has_tag(const KeelActor *actor, const KeelTag *tag);
