#include "bindings/modules/modules.h"
#include "bindings/prefabs/instances.h"
#include "bindings/prefabs/sources.h"
#include "bindings/values/convert.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/vm/scratch.h"
#include "bindings/world/component_life.h"
#include "core/base/tags.h"
#include "core/prefab/recipe.h"
#include "core/value/struct.h"

#include <stdlib.h>

/// Trees of actors that are described once and spawned many times.
/// @module prefab

/// What a prefab, a patch, a child and a spawn all take.
/// @class keel.Recipe
/// @field name? string
/// @field position? table relative to the parent: `{ 1, 2, 3 }` or `{ x = 1, y = 2 }`
/// @field rotation? number|table a yaw, `{ yaw, pitch, roll }` or `{ yaw = 1 }`
/// @field scale? number|table
/// @field velocity? table
/// @field tags? string[]
/// @field hidden? boolean
/// @field collision? boolean
/// @field shape? table|false `{ circle = radius }` or `{ box = { width, height } }`
/// @field solid? boolean its shape blocks others
/// @field persistent? boolean outlives a travel
/// @field save? boolean false leaves it out of saves
/// @field net? keel.NetOptions|boolean replicates it; the options add to those of its prefab
/// @field components? table<string, table> fields, by the name of the type
/// @field children? table<string, keel.Recipe>
/// @field overrides? table<string, any> values by path, such as `"chest/Loot.items[1].count"`
/// @field groups? table<string, keel.Group>
/// @field default_groups? boolean false keeps children from being groups of their own
/// @field active? string[] names and globs of groups; `!glob` takes away
/// @field prefab? string what a child or a spawn is an instance of
/// @field extends? string what a prefab is a variant of
/// @field append? table<string, any[]> items to add to lists, by path; not in a spawn
/// @field parent? keel.Actor only in a spawn
/// @field instigator? keel.Actor only in a spawn

/// Children of a prefab that are active together.
/// @class keel.Group
/// @field elements? string[] its children
/// @field include? string[] other groups that it activates, by name or glob

/// How an actor is replicated.
/// @class keel.NetOptions
/// @field owner? keel.Player|keel.Actor only in a spawn
/// @field always_relevant? boolean
/// @field only_relevant_to_owner? boolean
/// @field use_owner_relevancy? boolean
/// @field cull_distance? number 150 if left out
/// @field priority? number its share of the bandwidth; 1 if left out
/// @field dormancy? "never"|"awake"|"partial"|"all"|"initial"
/// @field movement? "server"|"owner" who moves it
/// @field max_speed? number the fastest that its owner may move it; no limit if left out

// Pushes a guard of the full name that argument 1 gives.
static KeelValue push_prefab_name(lua_State *L)
{
    const char *name = check_text(L, 1);
    KeelFullName full = keel_full_name(vm_of(L)->name, name);
    KeelValue *value = push_value_guard(L);
    const char *bare = strchr(full.text, ':') + 1;
    check_status(L, keel_string_new(vm_of(L)->memory, bare, strlen(bare), value));
    KeelError error;
    if (keel_prefab_check_name(*value, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    value = push_value_guard(L);
    check_status(L, keel_string_new(vm_of(L)->memory, full.text, strlen(full.text), value));
    return *value;
}

static KeelValue check_recipe(lua_State *L, KeelRecipeKind kind)
{
    KeelValue recipe = check_value(L, 2);
    KeelError error;
    if (keel_recipe_check(recipe, kind, &error) != KEEL_OK) {
        raise_argument(L, 2, "%s", error.message);
    }
    return recipe;
}

/// Defines the prefab `package:name`. What it names may be defined later, up to its first spawn.
/// @param name string without the package's name
/// @param recipe keel.Recipe
static int l_prefab_define(lua_State *L)
{
    lua_settop(L, 2);
    if (strchr(check_text(L, 1), ':')) {
        raise_argument(L, 1, "leave out the package's name; to change another's, use prefab.patch");
    }
    KeelValue name = push_prefab_name(L);
    add_prefab_definition(L, name, check_recipe(L, KEEL_RECIPE_PREFAB));
    return 0;
}

/// Changes a prefab of any package, and its living instances, until the handle is released.
/// @param name string
/// @param recipe keel.Recipe
/// @return keel.Handle patch
static int l_prefab_patch(lua_State *L)
{
    lua_settop(L, 2);
    KeelValue name = push_prefab_name(L);
    add_prefab_patch(L, name, check_recipe(L, KEEL_RECIPE_PATCH));
    return 1;
}

/// Stands, in a recipe, for the actor at a path from the one that has the component.
/// @param path string such as `"../chest"`; `"."` is that actor itself
/// @return keel.PrefabRef reference
static int l_prefab_ref(lua_State *L)
{
    const char *path = check_text(L, 1);
    if (path[0] == '\0' || path[0] == '/' || strstr(path, "//")) {
        raise_argument(L, 1, "the path has an empty name in it; write one such as '../chest'");
    }
    push_prefab_ref(L, path);
    return 1;
}

static bool has_tag(const KeelTemplate *template, const char *tag)
{
    bool is_found = !tag;
    for (size_t i = 0; !is_found && i < template->tags.count; i++) {
        is_found = keel_tag_matches(keel_text_of(template->tags.items[i]), tag);
    }
    return is_found;
}

static bool has_component(const KeelTemplate *template, const KeelComponentType *type)
{
    bool is_found = !type;
    for (size_t i = 0; !is_found && i < template->components.count; i++) {
        const KeelSchema *schema = keel_struct_schema(template->components.items[i].data.node);
        is_found = keel_schema_is_a(schema, keel_schema_name(type->schema));
    }
    return is_found;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/// The full names of every package's prefabs, in order.
/// @param filter? keel.ActorFilter what a prefab's root must have
/// @return string[] names
static int l_prefab_list(lua_State *L)
{
    static const char *const options[] = {"tag", "component", NULL};
    lua_settop(L, 1);
    check_options(L, 1, options);
    KeelBuffer *names = push_scratch(L);
    const KeelComponentType *type = option_filter(L, 1).component;
    const char *tag = option_text(L, 1, "tag", NULL);
    KeelPrefabs *prefabs = prefabs_of(runtime_of(L));
    size_t cursor = 0;
    for (KeelPrefab *prefab; (prefab = keel_map_next(&prefabs->by_name, &cursor));) {
        KeelTemplate *template = NULL;
        bool is_wanted = prefab->definition != NULL;
        if (is_wanted && (tag || type)) {
            is_wanted = keel_prefab_resolve(prefabs, prefab, &template, NULL) == KEEL_OK &&
                        has_tag(template, tag) && has_component(template, type);
        }
        const char *name = keel_text_of(prefab->name);
        keel_buffer_append(names, (const void *)&name, is_wanted ? sizeof name : 0);
    }
    check_memory(L, !names->failed);
    const char **items = (const char **)(void *)names->bytes;
    size_t count = names->size / sizeof *items;
    if (count > 0) {
        qsort((void *)items, count, sizeof *items, compare_names);
    }
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushstring(L, items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int open_prefab(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"define", l_prefab_define},
        {"patch", l_prefab_patch},
        {"ref", l_prefab_ref},
        {"list", l_prefab_list},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module prefab_module = {.name = "prefab", .open = open_prefab};
