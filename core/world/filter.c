#include "core/world/filter.h"

#include <stdlib.h>

typedef struct Gathering {
    KeelMemory *memory;
    KeelFilter filter;
    KeelActorIds *ids;
    bool has_failed;
} Gathering;

bool keel_filter_admits(KeelFilter filter, const KeelActor *actor)
{
    return keel_actor_is_listed(actor) &&
           (!filter.wants_tag || keel_actor_has_tag(actor, filter.tag)) &&
           (!filter.component || keel_component_find(actor, filter.component));
}

static void offer(Gathering *gathering, const KeelActor *actor)
{
    if (keel_filter_admits(gathering->filter, actor)) {
        gathering->has_failed |= !keel_array_push(gathering->memory, gathering->ids, actor->id);
    }
}

static void offer_tagged(Gathering *gathering, const KeelTag *tag)
{
    for (KeelLink *link = tag->taggings.first; link; link = link->next) {
        offer(gathering, KEEL_CONTAINER(link, KeelTagging, in_tag)->actor);
    }
    for (KeelLink *link = tag->children.first; link; link = link->next) {
        offer_tagged(gathering, KEEL_CONTAINER(link, KeelTag, in_parent));
    }
}

static void offer_with_component(Gathering *gathering, const KeelWorld *world)
{
    size_t cursor = 0;
    for (const KeelComponentType *type; (type = keel_map_next(&world->component_types, &cursor));) {
        bool is_wanted = keel_component_type_is_a(type, gathering->filter.component);
        for (KeelLink *link = is_wanted ? type->components.first : NULL; link; link = link->next) {
            offer(gathering, KEEL_CONTAINER(link, KeelComponent, in_type)->actor);
        }
    }
}

static int compare_ages(const void *first, const void *second)
{
    uint64_t a = keel_reference_serial(*(const KeelActorId *)first);
    uint64_t b = keel_reference_serial(*(const KeelActorId *)second);
    return (a > b) - (a < b);
}

// An actor comes twice if two of its tags or components match.
static void sort_and_thin(KeelActorIds *ids)
{
    size_t kept = 1;
    while (kept < ids->count && compare_ages(&ids->items[kept - 1], &ids->items[kept]) < 0) {
        kept++;
    }
    if (kept >= ids->count) {
        return;
    }
    qsort(ids->items, ids->count, sizeof *ids->items, compare_ages);
    kept = 1;
    for (size_t i = 1; i < ids->count; i++) {
        if (ids->items[i] != ids->items[kept - 1]) {
            ids->items[kept++] = ids->items[i];
        }
    }
    ids->count = kept;
}

bool keel_world_gather(const KeelWorld *world, KeelMemory *memory, KeelFilter filter,
                       KeelActorIds *ids)
{
    Gathering gathering = {memory, filter, ids, false};
    if (filter.tag) {
        offer_tagged(&gathering, filter.tag);
    } else if (filter.component) {
        offer_with_component(&gathering, world);
    } else if (!filter.wants_tag) {
        for (KeelLink *link = world->actors.first; link; link = link->next) {
            offer(&gathering, KEEL_CONTAINER(link, KeelActor, in_world));
        }
    }
    if (gathering.has_failed) {
        keel_array_free(ids);
        return false;
    }
    sort_and_thin(ids);
    return true;
}
