#include "core/save/snapshot_staging.h"

#include "core/prefab/origin.h"
#include "core/world/hierarchy.h"
#include "core/world/net_ties.h"
#include "core/world/tagging.h"

static void move_components(KeelWorld *world, KeelActor *target, KeelActor *built)
{
    while (target->components) {
        keel_component_remove(world, target->components);
    }
    target->components = built->components;
    built->components = NULL;
    for (KeelComponent *component = target->components; component; component = component->next) {
        component->actor = target;
    }
}

static void move_tags(KeelWorld *world, KeelActor *target, KeelActor *built)
{
    keel_actor_clear_tags(world, target);
    target->tags = built->tags;
    built->tags = NULL;
    for (KeelTagging *tagging = target->tags; tagging; tagging = tagging->next) {
        tagging->actor = target;
    }
}

static void move_origin(KeelActor *target, KeelActor *built)
{
    if (target->extras->origin) {
        keel_origin_free(target->extras->origin);
    }
    target->extras->origin = built->extras->origin;
    built->extras->origin = NULL;
    if (target->extras->origin) {
        target->extras->origin->actor = target;
    }
}

// Only a name, a velocity and a shape may need memory, and without it the target keeps its own.
static void copy_traits(KeelWorld *world, KeelActor *target, const KeelActor *built)
{
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        KeelTraitValue value = {0};
        if (trait != KEEL_TRAIT_PERSISTENT &&
            keel_trait_get(world, built, trait, &value) == KEEL_OK) {
            (void)keel_trait_set(world, target, trait, value);
        }
        keel_value_release(value.value);
    }
}

void keel_actor_take_over(KeelWorld *world, KeelActor *target, KeelActor *built)
{
    keel_actor_detach(world, target);
    move_components(world, target, built);
    move_tags(world, target, built);
    move_origin(target, built);
    copy_traits(world, target, built);
    (void)keel_actor_set_instigator(world, target, built->extras->instigator);
    for (KeelActor *child; (child = keel_actor_first_child(built));) {
        KeelTransform local = keel_actor_local(world, child);
        keel_actor_detach(world, child);
        if (keel_actor_attach(world, child, target, NULL) == KEEL_OK) {
            (void)keel_actor_set_local(world, child, local);
        }
    }
    keel_world_remove(world, built);
}
