// Finds the actors that patches concern, so that a patch costs nothing for the rest of the world.
#include "core/prefab/follow.h"
#include "core/prefab/origin.h"
#include "core/prefab/tables.h"
#include "core/world/hierarchy.h"

#include <stdlib.h>

typedef struct Search {
    KeelWorld *world;
    KeelActorIds found;
    KeelMap seen;
    bool has_failed;
} Search;

// Done here rather than at each spawn, since most games patch nothing while they play.
static void file_instances(KeelPrefabs *prefabs)
{
    for (KeelLink *link = prefabs->unfiled.first; link;) {
        KeelOrigin *origin = KEEL_CONTAINER(link, KeelOrigin, in_instances);
        link = link->next;
        if (origin->address.type == KEEL_NIL) {
            keel_list_remove(&origin->in_instances);
            continue;
        }
        const char *address = keel_text_of(origin->address);
        KeelPrefab *prefab = keel_map_get(&prefabs->by_name, address, strcspn(address, "/"));
        if (prefab) {
            keel_list_append(&prefab->instances, &origin->in_instances);
        }
    }
}

static void add(Search *search, KeelActor *actor)
{
    KeelMemory *memory = search->world->memory;
    if (actor && !search->has_failed && !keel_map_get_id(&search->seen, actor->id)) {
        search->has_failed = !keel_map_put_id(memory, &search->seen, actor->id, actor) ||
                             !keel_array_push(memory, &search->found, actor->id);
    }
}

// A prefab.ref of a relative may lead to a part that the patch adds or takes away.
static void add_relatives(Search *search, const KeelActor *actor)
{
    add(search, keel_actor_parent(actor));
    add(search, keel_actor_maker(search->world, actor));
    for (KeelActor *child = keel_actor_first_child(actor); child;
         child = keel_actor_next_sibling(child)) {
        add(search, child);
    }
    const KeelOrigin *origin = keel_actor_origin(actor);
    for (size_t i = 0; origin && i < origin->parts.count; i++) {
        add(search, keel_part_actor(search->world, &origin->parts.items[i]));
    }
}

static void find_concerned(Search *search, KeelPrefabs *prefabs)
{
    file_instances(prefabs);
    while (prefabs->patched.first) {
        KeelPrefab *prefab = KEEL_CONTAINER(prefabs->patched.first, KeelPrefab, in_patched);
        keel_list_remove(&prefab->in_patched);
        for (KeelLink *link = prefab->instances.first; link; link = link->next) {
            add(search, KEEL_CONTAINER(link, KeelOrigin, in_instances)->actor);
        }
    }
    for (size_t i = 0; i < search->found.count; i++) {
        add_relatives(search, keel_world_actor(search->world, search->found.items[i]));
    }
}

static int compare_ages(const void *a, const void *b)
{
    uint64_t first = keel_reference_serial(*(const KeelActorId *)a);
    uint64_t second = keel_reference_serial(*(const KeelActorId *)b);
    return (first > second) - (first < second);
}

KeelStatus keel_instances_follow_patches(KeelPrefabs *prefabs, KeelChanges *changes,
                                         KeelError *error)
{
    Search search = {.world = prefabs->world};
    find_concerned(&search, prefabs);
    keel_map_free(&search.seen);
    KeelActorIds *ids = &search.found;
    KeelStatus status = search.has_failed ? keel_fail_memory(error) : KEEL_OK;
    if (status == KEEL_OK && ids->count > 0) {
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ages);
        status = keel_instances_follow(prefabs, ids->items, ids->count, changes, error);
    }
    keel_array_free(ids);
    return status;
}
