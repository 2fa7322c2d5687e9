// Component types, and the declared fields of each actor's components.
#pragma once

#include "core/base/handle.h"
#include "core/value/patch.h"
#include "core/value/schema.h"
#include "core/world/world.h"

struct KeelComponent;

// The rules for these two are in core/net/modes.h.
typedef enum KeelReplication {
    KEEL_REPLICATION_DEFAULT,
    KEEL_REPLICATION_OWNER_ONLY,
    KEEL_REPLICATION_EVERYONE,
} KeelReplication;

typedef enum KeelTickPlace {
    KEEL_TICK_ON_AUTHORITY,
    KEEL_TICK_ON_SERVER,
    KEEL_TICK_ON_CLIENTS,
    KEEL_TICK_EVERYWHERE,
} KeelTickPlace;

// Its memory is its maker's, and never moves. A reload gives it another schema.
typedef struct KeelComponentType {
    KeelSchema *schema;  // its name is the type's, and its parent that of the type it extends
    KeelList components; // of exactly this type
    struct KeelComponentType *parent; // the one that it extends, or NULL

    KeelReplication replication;
    KeelReplication default_replication;
    KeelTickPlace tick_on;
    bool is_one_sided; // its mod has a `side`, so its components are never replicated

    // For the layer above, whose own struct may begin with a KeelComponent. Both may be zero.
    size_t component_size;
    void (*release)(struct KeelComponent *component); // just before it is freed; runs no script
} KeelComponentType;

// Never moves.
typedef struct KeelComponent {
    KeelHandle id;
    KeelComponentType *type;
    KeelActor *actor;
    struct KeelComponent *next; // of the same actor
    KeelLink in_type;
    KeelValue data;              // a root struct; its marks are the overrides
    KeelOverrides overrides;     // what those marks cannot say
    KeelList dependants;         // for the layer above, which empties it before the component goes
    KeelReplication replication; // "default" leaves it to the type
    KeelValue given;             // see keel_component_keep_given
} KeelComponent;

// Makes the type known by its schema's name. Refuses a name that is taken.
KeelStatus keel_component_type_add(KeelWorld *world, KeelComponentType *type, KeelError *error);

// Forgets the name. The type's components stay, and so do the types that extend it.
void keel_component_type_remove(KeelWorld *world, KeelComponentType *type);

// Retains a schema of the same name in the place of the old one. The components' data stays.
void keel_component_type_set_schema(KeelWorld *world, KeelComponentType *type, KeelSchema *schema);

// The type of that full name, or NULL.
KeelComponentType *keel_type_named(const KeelWorld *world, const char *name);

// A name without a colon is one of `package`. KEEL_NOT_FOUND suggests the nearest.
KeelStatus keel_component_type_find(const KeelWorld *world, const char *package, const char *name,
                                    KeelComponentType **type, KeelError *error);

// Whether `type` is `base` or extends it.
bool keel_component_type_is_a(const KeelComponentType *type, const KeelComponentType *base);

// Takes `data`, a struct of the type's schema that nothing else holds, also on failure; nil gives
// the defaults. Refuses a second component of exactly that type.
KeelStatus keel_component_add(KeelWorld *world, KeelActor *actor, KeelComponentType *type,
                              KeelValue data, KeelComponent **component, KeelError *error);

// Frees it. It runs no end_play, and tells nobody.
void keel_component_remove(KeelWorld *world, KeelComponent *component);

// The one of exactly that type, else the first of a derived one, else NULL.
KeelComponent *keel_component_find(const KeelActor *actor, const KeelComponentType *type);
