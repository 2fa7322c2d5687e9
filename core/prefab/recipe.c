#include "core/prefab/recipe.h"

#include "core/base/glob.h"
#include "core/base/tags.h"
#include "core/base/text.h"
#include "core/prefab/traits.h"
#include "core/value/describe.h"
#include "core/value/struct.h"

#include <stdio.h>

typedef KeelStatus (*Check)(KeelValue value, KeelRecipeKind kind, KeelError *error);

static KeelStatus expect(bool is_met, const char *what, KeelValue value, KeelError *error)
{
    if (is_met) {
        return KEEL_OK;
    }
    return keel_fail(error, KEEL_INVALID, "must be %s, got %s", what, keel_value_brief(value).text);
}

static KeelStatus blame(KeelStatus status, const char *key, KeelError *error)
{
    if (status != KEEL_OK && error) {
        keel_error_set(error, "%s: %s", key, error->message);
    }
    return status;
}

KeelStatus keel_prefab_check_name(KeelValue name, KeelError *error)
{
    const char *text = keel_is_text(name) ? keel_text_of(name) : "";
    if (text[0] != '\0' && text[0] != '!' && strcmp(text, ".") != 0 && strcmp(text, "..") != 0 &&
        !strpbrk(text, "/*?[{") && name.string->size <= KEEL_PREFAB_NAME_LIMIT) {
        return KEEL_OK;
    }
    return keel_fail(error, KEEL_INVALID,
                     "%s cannot be a name; use 1 to %d bytes without / * ? [ { or a leading !",
                     keel_value_brief(name).text, KEEL_PREFAB_NAME_LIMIT);
}

static KeelStatus check_list(KeelValue list, const char *what,
                             KeelStatus (*check_item)(const char *text, KeelError *error),
                             KeelError *error)
{
    bool is_list = list.type == KEEL_TABLE && keel_table_is_list(list.node);
    KeelStatus status = expect(is_list, what, list, error);
    KeelPair item;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(list, &cursor, &item);) {
        status = expect(keel_is_text(item.value), what, item.value, error);
        if (status == KEEL_OK) {
            status = check_item(keel_text_of(item.value), error);
        }
    }
    return status;
}

// A table whose keys are strings. `check_value` may be NULL.
static KeelStatus check_table(KeelValue table, const char *what, Check check_value,
                              KeelRecipeKind kind, KeelError *error)
{
    KeelStatus status = expect(table.type == KEEL_TABLE, what, table, error);
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(table, &cursor, &pair);) {
        if (!keel_is_text(pair.key)) {
            return keel_fail(error, KEEL_INVALID, "must be %s, got the key %s", what,
                             keel_value_brief(pair.key).text);
        }
        if (check_value) {
            status = blame(check_value(pair.value, kind, error), keel_text_of(pair.key), error);
        }
    }
    return status;
}

static KeelStatus check_names(KeelValue table, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(table, &cursor, &pair);) {
        status = keel_prefab_check_name(pair.key, error);
    }
    return status;
}

static KeelStatus check_tag(const char *text, KeelError *error)
{
    return keel_tag_check(text, strlen(text), error);
}

static KeelStatus check_glob(const char *text, KeelError *error)
{
    KeelGlob glob;
    return keel_glob_parse(text, &glob, error);
}

static KeelStatus check_active_entry(const char *text, KeelError *error)
{
    KeelStatus status = check_glob(text, error);
    for (const char *rest = text + (text[0] == '!'); status == KEEL_OK; rest++) {
        char step[KEEL_GLOB_LIMIT + 1];
        size_t size = strcspn(rest, "/");
        if (size == 0) {
            return keel_fail(error, KEEL_INVALID, "'%s' has an empty name in it", text);
        }
        (void)snprintf(step, sizeof step, "%.*s", (int)size, rest);
        status = check_glob(step, error);
        rest += size;
        if (*rest == '\0') {
            break;
        }
    }
    return status;
}

static KeelStatus check_tags(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    (void)kind;
    return check_list(value, "a list of tags", check_tag, error);
}

static KeelStatus check_active(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    (void)kind;
    return check_list(value, "a list of names and globs", check_active_entry, error);
}

static KeelStatus check_globs(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    (void)kind;
    return check_list(value, "a list of names and globs", check_glob, error);
}

static KeelStatus check_group(KeelValue group, KeelRecipeKind kind, KeelError *error)
{
    const char *what = "{ elements = { ... }, include = { ... } }";
    KeelStatus status = check_table(group, what, NULL, kind, error);
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(group, &cursor, &pair);) {
        KeelNearest nearest = {.wanted = keel_text_of(pair.key)};
        if (strcmp(nearest.wanted, "elements") != 0 && strcmp(nearest.wanted, "include") != 0) {
            keel_nearest_offer(&nearest, "elements");
            keel_nearest_offer(&nearest, "include");
            return keel_fail(error, KEEL_INVALID, "unknown key '%s'%s", nearest.wanted,
                             keel_nearest_hint(&nearest));
        }
    }
    return status == KEEL_OK ? check_table(group, what, check_globs, kind, error) : status;
}

static KeelStatus check_groups(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    KeelStatus status = check_table(value, "a table of groups by name", check_group, kind, error);
    return status == KEEL_OK ? check_names(value, error) : status;
}

static KeelStatus check_fields(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    return check_table(value, "a table of fields by name, or {}", NULL, kind, error);
}

static KeelStatus check_components(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    return check_table(value, "a table such as { Health = { hp = 5 } }", check_fields, kind, error);
}

static KeelStatus check_children(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    bool is_spawned = kind & (KEEL_RECIPE_SPAWN | KEEL_RECIPE_SPAWNED_CHILD);
    KeelStatus status =
        check_table(value, "a table of children by name", keel_recipe_check,
                    is_spawned ? KEEL_RECIPE_SPAWNED_CHILD : KEEL_RECIPE_CHILD, error);
    return status == KEEL_OK ? check_names(value, error) : status;
}

static KeelStatus check_paths(KeelValue value, Check check_value, KeelRecipeKind kind,
                              KeelError *error)
{
    KeelStatus status = check_table(value, "a table of values by path", check_value, kind, error);
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(value, &cursor, &pair);) {
        KeelOverridePath path;
        keel_override_path_split("", keel_text_of(pair.key), &path);
        if (!path.field) {
            return keel_fail(error, KEEL_INVALID,
                             "'%s' names no field; write a path such as 'chest/Loot.items'",
                             keel_text_of(pair.key));
        }
    }
    return status;
}

static KeelStatus check_overrides(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    return check_paths(value, NULL, kind, error);
}

static KeelStatus check_items(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    (void)kind;
    bool is_list = value.type == KEEL_TABLE && keel_table_is_list(value.node);
    return expect(is_list, "a list of the items to add", value, error);
}

static KeelStatus check_append(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    return check_paths(value, check_items, kind, error);
}

static KeelStatus check_prefab(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    (void)kind;
    return expect(keel_is_text(value), "the name of a prefab", value, error);
}

static KeelStatus check_boolean(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    (void)kind;
    return expect(value.type == KEEL_BOOLEAN, "true or false", value, error);
}

static KeelStatus check_actor(KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    (void)kind;
    return expect(value.type == KEEL_ACTOR, "an actor", value, error);
}

enum {
    ANY = 0xff,
    DEFINED = KEEL_RECIPE_PREFAB | KEEL_RECIPE_PATCH | KEEL_RECIPE_CHILD,
    PLACED = KEEL_RECIPE_SPAWN | KEEL_RECIPE_CHILD | KEEL_RECIPE_SPAWNED_CHILD,
};

// The keys that are not traits.
static const struct {
    const char *name;
    Check check;
    unsigned kinds;
    const char *advice; // for the other kinds
} keys[] = {
    {"components", check_components, ANY, NULL},
    {"tags", check_tags, ANY, NULL},
    {"children", check_children, ANY, NULL},
    {"overrides", check_overrides, ANY, NULL},
    {"active", check_active, ANY, NULL},
    {"groups", check_groups, ANY, NULL},
    {"default_groups", check_boolean, ANY, NULL},
    {"append", check_append, DEFINED, "is for prefabs and patches; a spawn takes 'overrides'"},
    {"prefab", check_prefab, PLACED, "is for children and spawns; a variant says 'extends'"},
    {"extends", check_prefab, KEEL_RECIPE_PREFAB, "is for prefab.define; a child says 'prefab'"},
    {"parent", check_actor, KEEL_RECIPE_SPAWN, "is only for the root of a spawn"},
    {"instigator", check_actor, KEEL_RECIPE_SPAWN, "is only for the root of a spawn"},
};

static KeelStatus refuse_key(const char *key, KeelRecipeKind kind, KeelError *error)
{
    KeelNearest nearest = {.wanted = key};
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        keel_nearest_offer(&nearest, keel_trait_key(trait));
    }
    for (size_t i = 0; i < KEEL_COUNT(keys); i++) {
        if (keys[i].kinds & kind) {
            keel_nearest_offer(&nearest, keys[i].name);
        }
    }
    return keel_fail(error, KEEL_INVALID, "unknown key '%s'%s", key, keel_nearest_hint(&nearest));
}

static KeelStatus check_key(const char *key, KeelValue value, KeelRecipeKind kind, KeelError *error)
{
    KeelTraitIndex trait = keel_trait_find(key);
    if (trait == KEEL_TRAIT_NET && kind & DEFINED && keel_named(value, "owner").type != KEEL_NIL) {
        return keel_fail(error, KEEL_INVALID, "the key 'owner' of 'net' is only for a spawn");
    }
    if (trait < KEEL_TRAIT_COUNT) {
        KeelTraitValue unused;
        return blame(keel_trait_read(trait, value, &unused, error), key, error);
    }
    for (size_t i = 0; i < KEEL_COUNT(keys); i++) {
        if (strcmp(keys[i].name, key) != 0) {
            continue;
        }
        if (!(keys[i].kinds & kind)) {
            return keel_fail(error, KEEL_INVALID, "the key '%s' %s", key, keys[i].advice);
        }
        return blame(keys[i].check(value, kind, error), key, error);
    }
    return refuse_key(key, kind, error);
}

KeelStatus keel_recipe_check_key(const char *key, KeelValue value, KeelError *error)
{
    return check_key(key, value, KEEL_RECIPE_SPAWN, error);
}

KeelStatus keel_recipe_check(KeelValue recipe, KeelRecipeKind kind, KeelError *error)
{
    KeelStatus status = check_table(recipe, "a table of named keys", NULL, kind, error);
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(recipe, &cursor, &pair);) {
        status = check_key(keel_text_of(pair.key), pair.value, kind, error);
    }
    return status;
}

void keel_override_path_split(const char *package, const char *text, KeelOverridePath *path)
{
    // What is in brackets may hold any character.
    size_t end = strcspn(text, "[");
    size_t start = end;
    while (start > 0 && text[start - 1] != '/') {
        start--;
    }
    const char *type = text + start;
    const char *colon = memchr(type, ':', end - start);
    const char *name = colon ? colon : type;
    const char *dot = memchr(name, '.', (size_t)(text + end - name));
    size_t size = dot ? (size_t)(dot - type) : strlen(type);
    path->actor_size = start;
    path->field = dot ? dot + 1 : NULL;
    (void)snprintf(path->type.text, sizeof path->type.text, "%s%s%.*s", colon ? "" : package,
                   colon ? "" : ":", (int)size, type);
}

KeelStatus keel_fields_write(KeelNode *data, KeelValue fields, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(fields, &cursor, &pair);) {
        size_t field = 0;
        status = keel_schema_find_field(keel_struct_schema(data), keel_text_of(pair.key),
                                        pair.key.string->size, &field, error);
        if (status == KEEL_OK) {
            status = keel_struct_set(data, field, pair.value, error);
        }
    }
    return status;
}
