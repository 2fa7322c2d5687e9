#include "core/prefab/spawn.h"

#include "core/prefab/builder.h"
#include "core/prefab/groups.h"
#include "core/prefab/net_trait.h"
#include "core/prefab/overrides.h"
#include "core/prefab/recipe.h"
#include "core/prefab/refs.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "core/world/net_ties.h"
#include "core/world/tagging.h"

// An instance is built from its template, and then the recipe is written to it as a script would.
typedef struct Spawner {
    KeelBuilder builder;
    KeelWorld *world;
    const char *package;
} Spawner;

static KeelStatus blame(const Spawner *spawner, KeelStatus status, KeelValue key)
{
    KeelError *error = spawner->builder.error;
    if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
        keel_error_set(error, "'%s': %s", keel_text_of(key), error->message);
    }
    return status;
}

static const char *prefab_in(KeelValue recipe)
{
    KeelValue name = keel_named(recipe, "prefab");
    return name.type == KEEL_NIL ? NULL : keel_text_of(name);
}

// Refuses a prefab with a flaw. Leaves the template as it is if there is no name.
static KeelStatus find_template(const Spawner *spawner, const char *name, KeelTemplate **template)
{
    if (!name) {
        return KEEL_OK;
    }
    KeelPrefabs *prefabs = spawner->builder.prefabs;
    KeelError *error = spawner->builder.error;
    KeelPrefab *prefab = NULL;
    KeelStatus status = keel_prefabs_find(prefabs, spawner->package, name, &prefab, error);
    if (status == KEEL_OK) {
        status = keel_prefab_resolve(prefabs, prefab, template, error);
    }
    if (status == KEEL_OK && (*template)->flaw.type != KEEL_NIL) {
        return keel_fail(error, KEEL_NOT_FOUND, "%s", keel_text_of((*template)->flaw));
    }
    return status;
}

// Adds to `count` what the recipe's children bring beyond the template's own.
static KeelStatus count_children(const Spawner *spawner, const KeelTemplate *template,
                                 KeelValue recipe, size_t *count)
{
    KeelStatus status = KEEL_OK;
    KeelValue children = keel_named(recipe, "children");
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(children, &cursor, &pair);) {
        const KeelTemplateChild *inherited =
            keel_template_child(template, keel_text_of(pair.key), pair.key.string->size);
        KeelTemplate *child = inherited ? inherited->template : NULL;
        if (inherited && prefab_in(pair.value)) {
            status = keel_fail(spawner->builder.error, KEEL_REFUSED,
                               "the prefab has this child already; replace it in a variant");
        } else if (!inherited) {
            status = find_template(spawner, prefab_in(pair.value), &child);
            *count += child ? child->actor_count : 1;
        }
        if (status == KEEL_OK && *count > KEEL_PREFAB_ACTOR_LIMIT) {
            status = keel_fail(spawner->builder.error, KEEL_TOO_LARGE,
                               "the spawn expands to more than a million actors");
        }
        if (status == KEEL_OK) {
            status = count_children(spawner, child, pair.value, count);
        }
        status = blame(spawner, status, pair.key);
    }
    return status;
}

static KeelStatus start_actor(Spawner *spawner, KeelActor *actor, KeelTemplate *template)
{
    KeelBuilder *builder = &spawner->builder;
    if (!template) {
        bool is_listed =
            keel_array_push(spawner->world->memory, &builder->changes->to_start, actor->id);
        return is_listed ? KEEL_OK : KEEL_NO_MEMORY;
    }
    KeelOrigin *origin = keel_origin_make(builder->prefabs, actor);
    if (!origin) {
        return KEEL_NO_MEMORY;
    }
    keel_value_assign(&origin->address, template->prefab);
    return keel_build_shape(builder, origin, template);
}

// What a spawn gives stays the instance's own, even where it equals the prefab's.
static KeelStatus give_trait(const Spawner *spawner, KeelActor *actor, KeelTraitIndex trait,
                             KeelValue given)
{
    KeelOrigin *origin = keel_actor_origin(actor);
    if (origin) {
        origin->own_traits |= 1U << trait;
    }
    KeelTraitValue value;
    KeelStatus status = keel_trait_read(trait, given, &value, spawner->builder.error);
    return status == KEEL_OK ? keel_trait_set(spawner->world, actor, trait, value) : status;
}

static KeelStatus give_owner(const Spawner *spawner, KeelActor *actor, KeelValue owner)
{
    KeelError *error = spawner->builder.error;
    const KeelActor *owning = keel_world_actor(spawner->world, owner.reference);
    if (owner.type == KEEL_ACTOR && (!owning || owning->flags & KEEL_ACTOR_ENDING)) {
        return keel_fail(error, KEEL_INVALID, "net.owner: %s has been destroyed",
                         keel_actor_label(spawner->world, owner.reference).text);
    }
    return keel_net_actor_set_owner(spawner->world, keel_actor_net(actor), owner.reference, error);
}

// These options add to the prefab's, which an actor that is given only an owner still follows.
static KeelStatus give_net(const Spawner *spawner, KeelActor *actor, KeelValue given)
{
    KeelValue owner = keel_named(given, "owner");
    bool has_owner = owner.type != KEEL_NIL;
    KeelOrigin *origin = keel_actor_origin(actor);
    if (origin && (!has_owner || keel_table_count(given.node) > 1)) {
        origin->own_traits |= 1U << KEEL_TRAIT_NET;
    }
    KeelTraitValue value = keel_net_trait_get(actor);
    KeelStatus status = keel_net_trait_read(given, &value, spawner->builder.error);
    if (status == KEEL_OK) {
        status = keel_net_trait_set(spawner->world, actor, value);
    }
    return status == KEEL_OK && has_owner ? give_owner(spawner, actor, owner) : status;
}

static KeelStatus give_tags(const Spawner *spawner, KeelActor *actor, KeelValue tags)
{
    KeelOrigin *origin = keel_actor_origin(actor);
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(tags, &cursor, &pair);) {
        const char *tag = keel_text_of(pair.value);
        status = keel_actor_add_tag(spawner->world, actor, tag);
        if (status == KEEL_OK && origin && origin->template) {
            status = keel_put_named(keel_memory_of(actor), &origin->tags, tag, keel_boolean(true),
                                    spawner->builder.error);
        }
    }
    return status;
}

static KeelStatus give_shape(Spawner *spawner, KeelActor *actor, KeelValue recipe);

static KeelStatus give_child(Spawner *spawner, KeelActor *maker, KeelPair given)
{
    const KeelPart *part =
        keel_origin_part(keel_actor_origin(maker), keel_text_of(given.key), given.key.string->size);
    if (part) {
        return give_shape(spawner, keel_part_actor(spawner->world, part), given.value);
    }
    KeelTemplate *template = NULL;
    KeelActor *child = NULL;
    KeelStatus status = find_template(spawner, prefab_in(given.value), &template);
    if (status == KEEL_OK) {
        status = keel_build_part(&spawner->builder, maker, given.key, &child);
    }
    if (status == KEEL_OK) {
        status = start_actor(spawner, child, template);
    }
    if (status == KEEL_OK) {
        status = give_trait(spawner, child, KEEL_TRAIT_NAME, given.key);
    }
    return status == KEEL_OK ? give_shape(spawner, child, given.value) : status;
}

static KeelStatus give_groups(const Spawner *spawner, KeelActor *actor, KeelValue recipe)
{
    KeelValue active = keel_named(recipe, "active");
    KeelValue groups = keel_named(recipe, "groups");
    KeelOrigin *origin = keel_actor_origin(actor);
    if (origin) {
        origin->is_behind = true;
        keel_value_assign(&origin->active, active);
        keel_value_assign(&origin->groups, groups);
        keel_value_assign(&origin->default_groups, keel_named(recipe, "default_groups"));
    }
    return keel_groups_check(spawner->world, actor, active, groups, spawner->builder.error);
}

static KeelStatus give_shape(Spawner *spawner, KeelActor *actor, KeelValue recipe)
{
    KeelStatus status = give_tags(spawner, actor, keel_named(recipe, "tags"));
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(recipe, &cursor, &pair);) {
        KeelTraitIndex trait = keel_trait_find(keel_text_of(pair.key));
        if (trait == KEEL_TRAIT_NET) {
            status = give_net(spawner, actor, pair.value);
        } else if (trait < KEEL_TRAIT_COUNT) {
            status = give_trait(spawner, actor, trait, pair.value);
        }
    }
    KeelValue children = keel_named(recipe, "children");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(children, &cursor, &pair);) {
        status = blame(spawner, give_child(spawner, actor, pair), pair.key);
    }
    return status == KEEL_OK ? give_groups(spawner, actor, recipe) : status;
}

static KeelStatus give_component(const Spawner *spawner, KeelActor *actor, KeelPair given)
{
    KeelError *error = spawner->builder.error;
    KeelComponentType *type = NULL;
    KeelStatus status = keel_component_type_find(spawner->world, spawner->package,
                                                 keel_text_of(given.key), &type, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelComponent *component = keel_component_named(actor, keel_schema_name(type->schema));
    if (!component) {
        status = keel_component_add(spawner->world, actor, type, (KeelValue){0}, &component, error);
    }
    KeelValue fields = {0};
    if (status == KEEL_OK) {
        status = keel_refs_bind(spawner->builder.prefabs, actor, given.value, true, &fields, error);
    }
    if (status == KEEL_OK) {
        status = keel_fields_write(component->data.node, fields, error);
    }
    keel_value_release(fields);
    return blame(spawner, status, given.key);
}

static KeelStatus give_data(const Spawner *spawner, KeelActor *actor, KeelValue recipe)
{
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    KeelValue components = keel_named(recipe, "components");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(components, &cursor, &pair);) {
        status = give_component(spawner, actor, pair);
    }
    KeelValue children = keel_named(recipe, "children");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(children, &cursor, &pair);) {
        const KeelPart *part = keel_origin_part(keel_actor_origin(actor), keel_text_of(pair.key),
                                                pair.key.string->size);
        status = give_data(spawner, keel_part_actor(spawner->world, part), pair.value);
        status = blame(spawner, status, pair.key);
    }
    KeelValue overrides = keel_named(recipe, "overrides");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(overrides, &cursor, &pair);) {
        status = keel_actor_override(spawner->builder.prefabs, actor, spawner->package,
                                     keel_text_of(pair.key), pair.value, spawner->builder.error);
        status = blame(spawner, status, pair.key);
    }
    return status;
}

static KeelStatus give_relations(const Spawner *spawner, KeelActor *root, KeelValue recipe)
{
    KeelValue instigator = keel_named(recipe, "instigator");
    if (instigator.type != KEEL_NIL &&
        keel_actor_set_instigator(spawner->world, root, instigator.reference) != KEEL_OK) {
        return KEEL_NO_MEMORY;
    }
    KeelValue given = keel_named(recipe, "parent");
    if (given.type == KEEL_NIL) {
        return KEEL_OK;
    }
    KeelError *error = spawner->builder.error;
    KeelActor *parent = keel_world_actor(spawner->world, given.reference);
    if (!parent || parent->flags & KEEL_ACTOR_ENDING) {
        return keel_fail(error, KEEL_INVALID, "parent: %s has been destroyed",
                         keel_actor_label(spawner->world, given.reference).text);
    }
    KeelStatus status = keel_actor_attach(spawner->world, root, parent, error);
    return status == KEEL_OK ? keel_actor_set_local(spawner->world, root, KEEL_IDENTITY) : status;
}

static KeelStatus build(Spawner *spawner, KeelActor *root, KeelTemplate *template, KeelValue recipe)
{
    KeelStatus status = give_relations(spawner, root, recipe);
    if (status == KEEL_OK) {
        status = start_actor(spawner, root, template);
    }
    if (status == KEEL_OK) {
        status = give_shape(spawner, root, recipe);
    }
    if (status == KEEL_OK) {
        status = keel_build_finish(&spawner->builder);
    }
    return status == KEEL_OK ? give_data(spawner, root, recipe) : status;
}

static KeelStatus plan(const Spawner *spawner, KeelSpawn spawn, KeelTemplate **template)
{
    const char *named = prefab_in(spawn.recipe);
    if (spawn.prefab && named) {
        return keel_fail(spawner->builder.error, KEEL_INVALID,
                         "the prefab is named twice; leave out the key 'prefab'");
    }
    KeelStatus status = find_template(spawner, named ? named : spawn.prefab, template);
    size_t count = *template ? (*template)->actor_count : 1;
    return status == KEEL_OK ? count_children(spawner, *template, spawn.recipe, &count) : status;
}

KeelStatus keel_spawn(KeelPrefabs *prefabs, KeelSpawn spawn, KeelActorIds *ids, KeelError *error)
{
    KeelError unwanted;
    KeelChanges changes = {0};
    Spawner spawner = {
        {prefabs, &changes, true, error ? error : &unwanted}, prefabs->world, spawn.package};
    KeelTemplate *template = NULL;
    KeelActor *root = NULL;
    KeelStatus status = plan(&spawner, spawn, &template);
    if (status == KEEL_OK) {
        status = keel_world_add(prefabs->world, spawn.memory, (KeelVec3){0}, &root, error);
    }
    if (status == KEEL_OK) {
        status = build(&spawner, root, template, spawn.recipe);
    }
    if (status == KEEL_OK) {
        *ids = changes.to_start;
        return KEEL_OK;
    }
    if (root) {
        keel_world_remove(prefabs->world, root);
    }
    keel_changes_free(&changes);
    return status == KEEL_NO_MEMORY ? keel_fail_memory(error) : status;
}
