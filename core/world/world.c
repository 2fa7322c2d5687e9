#include "core/world/world.h"

#include "core/world/components.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "core/world/tagging.h"

#include <inttypes.h>

void keel_world_open(KeelWorld *world, KeelMemory *memory)
{
    *world = (KeelWorld){.memory = memory, .space.memory = memory};
}

void keel_world_close(KeelWorld *world)
{
    while (world->actors.last) {
        keel_world_remove(world, KEEL_CONTAINER(world->actors.last, KeelActor, in_world));
    }
    keel_space_free(&world->space);
    keel_array_free(&world->slots);
    keel_array_free(&world->free_slots);
    keel_map_free(&world->names);
    keel_map_free(&world->tags);
    keel_map_free(&world->component_types);
    keel_net_actors_free(&world->net);
    keel_free(world->epitaphs);
}

// Makes sure of a free slot, and of room to list every slot as free, so that removal cannot fail.
static KeelStatus reserve_slot(KeelWorld *world, KeelError *error)
{
    size_t count = world->slots.count;
    if (world->last_serial == KEEL_SERIAL_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "one run spawns at most %" PRIu64 " actors",
                         KEEL_SERIAL_LIMIT);
    }
    if (world->free_slots.count > 0) {
        return KEEL_OK;
    }
    if (count == KEEL_SLOT_COUNT) {
        return keel_fail(error, KEEL_TOO_LARGE, "a world holds at most %zu actors", count);
    }
    if (!keel_array_reserve(world->memory, &world->free_slots, count + 1) ||
        !keel_array_push(world->memory, &world->slots, NULL)) {
        return keel_fail_memory(error);
    }
    world->free_slots.items[world->free_slots.count++] = (uint32_t)count;
    return KEEL_OK;
}

KeelStatus keel_world_add(KeelWorld *world, KeelMemory *memory, KeelVec3 position,
                          KeelActor **actor, KeelError *error)
{
    KeelStatus status = reserve_slot(world, error);
    if (status != KEEL_OK) {
        return status;
    }
    uint32_t slot = world->free_slots.items[world->free_slots.count - 1];
    KeelActorId id = keel_reference_make(KEEL_ACTOR_REFERENCE, slot, world->last_serial + 1);
    KeelActor *added = keel_allocate(memory, sizeof *added);
    if (!added || !keel_space_add(&world->space, id, position)) {
        keel_free(added);
        return keel_fail_memory(error);
    }
    added->id = id;
    world->free_slots.count--;
    world->last_serial++;
    world->listed_count++;
    world->slots.items[slot] = added;
    keel_list_append(&world->actors, &added->in_world);
    *actor = added;
    return KEEL_OK;
}

static void free_extras(KeelWorld *world, KeelActor *actor)
{
    KeelActorExtras *extras = actor->extras;
    keel_actor_detach(world, actor);
    keel_actor_bury_name(world, actor);
    if (extras->origin) {
        world->release_origin(extras->origin);
    }
    keel_free(extras);
}

void keel_world_remove(KeelWorld *world, KeelActor *actor)
{
    for (KeelActor *child; (child = keel_actor_first_child(actor));) {
        keel_world_remove(world, child);
    }
    keel_net_actor_remove(world, actor);
    while (actor->components) {
        keel_component_remove(world, actor->components);
    }
    keel_actor_clear_tags(world, actor);
    if (actor->extras) {
        free_extras(world, actor);
    }
    uint32_t slot = keel_reference_slot(actor->id);
    world->listed_count -= keel_actor_is_listed(actor);
    keel_space_remove(&world->space, slot);
    world->slots.items[slot] = NULL;
    world->free_slots.items[world->free_slots.count++] = slot;
    keel_list_remove(&actor->in_world);
    keel_free(actor);
}

static void set_own_flag(KeelWorld *world, KeelActor *actor, KeelActorFlag flag, bool is_set)
{
    bool was_listed = keel_actor_is_listed(actor);
    actor->flags = is_set ? actor->flags | flag : actor->flags & ~(uint32_t)flag;
    if (keel_actor_is_listed(actor) != was_listed) {
        world->listed_count = was_listed ? world->listed_count - 1 : world->listed_count + 1;
        keel_space_set_indexed(&world->space, keel_reference_slot(actor->id), !was_listed);
    }
}

static bool should_be_inactive(const KeelActor *actor)
{
    const KeelActor *parent = keel_actor_parent(actor);
    return actor->flags & KEEL_ACTOR_SWITCHED_OFF ||
           (parent && parent->flags & KEEL_ACTOR_INACTIVE);
}

void keel_actor_update_activity(KeelWorld *world, KeelActor *root)
{
    if (should_be_inactive(root) == (bool)(root->flags & KEEL_ACTOR_INACTIVE)) {
        return;
    }
    for (KeelActor *actor = root; actor; actor = keel_actor_walk(root, actor)) {
        set_own_flag(world, actor, KEEL_ACTOR_INACTIVE, should_be_inactive(actor));
    }
}

void keel_actor_set_flag(KeelWorld *world, KeelActor *actor, KeelActorFlag flag, bool is_set)
{
    set_own_flag(world, actor, flag, is_set);
    keel_actor_update_activity(world, actor);
}

KeelActorExtras *keel_actor_extras(KeelActor *actor)
{
    if (!actor->extras) {
        actor->extras = keel_allocate(keel_memory_of(actor), sizeof *actor->extras);
        if (actor->extras) {
            actor->extras->actor = actor;
            actor->extras->scale = KEEL_IDENTITY.scale;
        }
    }
    return actor->extras;
}
