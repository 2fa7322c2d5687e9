// Recipes: the tables that describe a prefab, a patch, a child or a spawn.
#pragma once

#include "core/prefab/tables.h"
#include "core/value/schema.h"

enum { KEEL_PREFAB_NAME_LIMIT = 255 }; // bytes, of a child's and a group's too

typedef enum KeelRecipeKind {
    KEEL_RECIPE_PREFAB = 1 << 0,
    KEEL_RECIPE_PATCH = 1 << 1,
    KEEL_RECIPE_SPAWN = 1 << 2,
    KEEL_RECIPE_CHILD = 1 << 3,         // in a prefab or a patch
    KEEL_RECIPE_SPAWNED_CHILD = 1 << 4, // in a spawn
} KeelRecipeKind;

// Checks all that does not depend on what else is defined.
KeelStatus keel_recipe_check(KeelValue recipe, KeelRecipeKind kind, KeelError *error);

// The same for one key of a spawn.
KeelStatus keel_recipe_check_key(const char *key, KeelValue value, KeelError *error);

// Of a prefab, with or without its package; of a child; or of a group.
KeelStatus keel_prefab_check_name(KeelValue name, KeelError *error);

// The parts of `chest/Loot.items[1].count`. It points into the text.
typedef struct KeelOverridePath {
    size_t actor_size; // of `chest/`, at the start
    KeelFullName type;
    const char *field; // `items[1].count`; NULL if the path ends with the type
} KeelOverridePath;

void keel_override_path_split(const char *package, const char *text, KeelOverridePath *path);

// Writes each key of `fields` to the field of its name.
KeelStatus keel_fields_write(KeelNode *data, KeelValue fields, KeelError *error);
