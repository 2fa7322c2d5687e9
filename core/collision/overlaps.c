#include "core/collision/overlaps.h"

#include "core/collision/colliders.h"
#include "core/world/hierarchy.h"

#include <stdlib.h>

typedef struct Search {
    KeelVec2 center;
    KeelShape shape;
    KeelFilter filter;
    KeelMemory *memory;
    KeelActorIds *found;
    bool has_failed;
} Search;

static void consider(void *context, const KeelCollider *other)
{
    Search *search = context;
    if (keel_shapes_overlap(search->shape, search->center, other->shape, other->center) &&
        keel_filter_admits(search->filter, other->actor) &&
        !keel_array_push(search->memory, search->found, other->actor->id)) {
        search->has_failed = true;
    }
}

static int compare_ages(KeelActorId first, KeelActorId second)
{
    uint64_t a = keel_reference_serial(first);
    uint64_t b = keel_reference_serial(second);
    return (a > b) - (a < b);
}

static int compare_actors(const void *first, const void *second)
{
    return compare_ages(*(const KeelActorId *)first, *(const KeelActorId *)second);
}

bool keel_actor_overlaps(const KeelWorld *world, const KeelActor *actor, KeelFilter filter,
                         KeelActorIds *found)
{
    found->count = 0;
    if (!keel_actor_collides(world, actor)) {
        return true;
    }
    KeelVec3 at = keel_actor_position(world, actor);
    KeelShape shape = keel_actor_shape(world, actor);
    Search search = {{at.x, at.y}, shape, filter, world->memory, .found = found};
    KeelVec2 min = {at.x - shape.half.x, at.y - shape.half.y};
    KeelVec2 max = {at.x + shape.half.x, at.y + shape.half.y};
    keel_colliders_visit(world, actor->id, (KeelVec2[]){min, max}, consider, &search);
    if (found->count > 1) {
        qsort(found->items, found->count, sizeof *found->items, compare_actors);
    }
    return !search.has_failed;
}

static int compare_contacts(const void *first, const void *second)
{
    const KeelContact *a = first;
    const KeelContact *b = second;
    if (a->actor != b->actor) {
        return compare_ages(a->actor, b->actor);
    }
    if (a->component != b->component) {
        return a->component < b->component ? -1 : 1;
    }
    return compare_ages(a->other, b->other);
}

static bool add_contacts(KeelContacts *contacts, const KeelWorld *world,
                         const KeelComponent *listener)
{
    if (!keel_actor_overlaps(world, listener->actor, (KeelFilter){0}, &contacts->found)) {
        return false;
    }
    for (size_t i = 0; i < contacts->found.count; i++) {
        KeelContact contact = {listener->actor->id, listener->id,
                               .other = contacts->found.items[i]};
        if (!keel_array_push(world->memory, &contacts->next, contact)) {
            return false;
        }
    }
    return true;
}

// Both lists are sorted, and `ended` has room for all of `current`.
static void match_contacts(KeelContacts *contacts)
{
    KeelContactList *next = &contacts->next;
    size_t at = 0;
    contacts->ended.count = 0;
    for (size_t i = 0; i < contacts->current.count; i++) {
        const KeelContact *old = &contacts->current.items[i];
        while (at < next->count && compare_contacts(&next->items[at], old) < 0) {
            at++;
        }
        if (at < next->count && compare_contacts(&next->items[at], old) == 0) {
            next->items[at].has_begun = old->has_begun;
        } else if (old->has_begun) {
            contacts->ended.items[contacts->ended.count++] = *old;
        }
    }
}

bool keel_contacts_update(KeelContacts *contacts, const KeelWorld *world,
                          const KeelComponent *const *listeners, size_t count)
{
    KeelContactList *next = &contacts->next;
    next->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!add_contacts(contacts, world, listeners[i])) {
            return false;
        }
    }
    if (!keel_array_reserve(world->memory, &contacts->ended, contacts->current.count)) {
        return false;
    }
    if (next->count > 1) {
        qsort(next->items, next->count, sizeof *next->items, compare_contacts);
    }
    match_contacts(contacts);
    KeelContactList spare = contacts->current;
    contacts->current = *next;
    *next = spare;
    return true;
}

void keel_contacts_free(KeelContacts *contacts)
{
    keel_array_free(&contacts->current);
    keel_array_free(&contacts->ended);
    keel_array_free(&contacts->next);
    keel_array_free(&contacts->found);
}
