// Where an actor comes from, and how it has departed from that. Only instances, the children that
// a recipe made, and their makers have an origin.
#pragma once

#include "core/prefab/prefabs.h"

// A child that a recipe made. It stays a part when it is renamed or attached elsewhere.
typedef struct KeelPart {
    KeelValue name;
    KeelActorId actor; // once that is gone it stays gone, unless `kept` is set
    KeelValue kept;    // its difference, while the prefab lacks it
} KeelPart;

typedef enum KeelComponentNote {
    KEEL_COMPONENT_OWN = 1, // added to this actor alone
    KEEL_COMPONENT_REMOVED,
    KEEL_COMPONENT_AWAITED, // its own, and to be added once there is such a type
} KeelComponentNote;

// Each KeelValue is nil until it is needed.
typedef struct KeelOrigin {
    KeelActor *actor;
    KeelLink in_prefabs;
    KeelLink in_instances; // of its prefab, or among the unfiled

    KeelValue address;          // of its template: "base:room", or for a part "base:room/chest"
    KeelTemplate *template;     // the one that it last followed, or NULL
    KeelHandle followed_at;     // a component with a later id is not from the template
    bool is_behind;             // it has begun to follow, and has not got to its components
    uint16_t restored_height;   // of its parts, which a damaged save could nest without end
    KeelActorId maker;          // the actor that it is a part of, or 0
    KEEL_ARRAY(KeelPart) parts; // by name

    // These three are current only after keel_origin_note_changes.
    uint32_t own_traits;  // a bit for each that no longer follows
    KeelValue tags;       // from a tag to true if it was added, or to false if it was removed
    KeelValue components; // from a type's name to a KeelComponentNote

    KeelValue kept;    // from a type's name to the patch that has found no target in it
    KeelValue unknown; // the keys of its record that a later release wrote, for the next save

    // As given at spawn or by set_active. `groups` adds to the template's, and the others replace.
    KeelValue active;
    KeelValue groups;
    KeelValue default_groups;
} KeelOrigin;

// NULL if it has none.
static inline KeelOrigin *keel_actor_origin(const KeelActor *actor)
{
    return actor->extras ? actor->extras->origin : NULL;
}

// Makes it if need be. NULL when out of memory.
KeelOrigin *keel_origin_make(KeelPrefabs *prefabs, KeelActor *actor);

// Takes it off its actor.
void keel_origin_free(KeelOrigin *origin);

// The full name of the prefab that the actor is an instance of, or NULL.
const char *keel_actor_prefab(const KeelActor *actor);

// Whether the actor is built from a child of its maker's template.
bool keel_actor_is_inherited(const KeelActor *actor);

// NULL if there is none. `origin` may be NULL.
KeelPart *keel_origin_part(const KeelOrigin *origin, const char *name, size_t size);

// Finds or adds one. NULL when out of memory.
KeelPart *keel_origin_add_part(KeelOrigin *origin, KeelValue name);

// NULL if it is gone or ending.
KeelActor *keel_part_actor(const KeelWorld *world, const KeelPart *part);

// Follows names joined by "/", where ".." is the maker or the parent. Parts go before children.
// KEEL_NOT_FOUND is a name that nothing has had. A part that is gone, and a step out of the
// topmost actor, give NULL.
KeelStatus keel_actor_reach(const KeelWorld *world, KeelActor *actor, const char *path, size_t size,
                            KeelActor **reached, KeelError *error);

// NULL if it is no part, or its maker is gone.
KeelActor *keel_actor_maker(const KeelWorld *world, const KeelActor *actor);

// The actor's component of exactly the type of that full name. NULL if none.
KeelComponent *keel_component_named(const KeelActor *actor, const char *type);

// 0 if there is none.
KeelComponentNote keel_origin_component_note(const KeelOrigin *origin, const char *type);
KeelStatus keel_origin_note_component(KeelOrigin *origin, const char *type, KeelComponentNote note,
                                      KeelError *error);

bool keel_origin_has_tag_note(const KeelOrigin *origin, const char *tag);

// Compares the actor with its template, and notes what a script has changed.
KeelStatus keel_origin_note_changes(const KeelWorld *world, KeelOrigin *origin, KeelError *error);

// Whether the component's base is the template's, rather than its type's defaults.
bool keel_component_is_inherited(const KeelComponent *component);
