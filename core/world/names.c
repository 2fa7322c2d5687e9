#include "core/world/names.h"

#include <inttypes.h>
#include <stdio.h>

enum { EPITAPH_COUNT = 1024, SHOWN_NAME_SIZE = 56 };

// Exists while an actor has it.
typedef struct KeelName {
    KeelList bearers; // their extras
    char text[];
} KeelName;

// An actor's place among these follows from its serial.
typedef struct KeelEpitaph {
    KeelActorId id;
    char name[SHOWN_NAME_SIZE];
} KeelEpitaph;

static KeelName *open_name(KeelWorld *world, KeelMemory *memory, const char *text)
{
    size_t size = strlen(text);
    KeelName *name = keel_map_get(&world->names, text, size);
    if (name) {
        return name;
    }
    name = keel_allocate(memory, sizeof *name + size + 1);
    if (!name) {
        return NULL;
    }
    memcpy(name->text, text, size);
    if (!keel_map_put(world->memory, &world->names, name->text, size, name)) {
        keel_free(name);
        return NULL;
    }
    return name;
}

static void drop_name(KeelWorld *world, KeelActorExtras *extras)
{
    KeelName *name = extras->name;
    keel_list_remove(&extras->in_name);
    extras->name = NULL;
    if (name && name->bearers.count == 0) {
        keel_map_remove(&world->names, name->text, strlen(name->text));
        keel_free(name);
    }
}

KeelStatus keel_actor_set_name(KeelWorld *world, KeelActor *actor, const char *name)
{
    if (!name) {
        if (actor->extras) {
            drop_name(world, actor->extras);
        }
        return KEEL_OK;
    }
    KeelActorExtras *extras = keel_actor_extras(actor);
    KeelName *shared = extras ? open_name(world, keel_memory_of(actor), name) : NULL;
    if (!shared) {
        return KEEL_NO_MEMORY;
    }
    if (shared != extras->name) {
        drop_name(world, extras);
        extras->name = shared;
        keel_list_append(&shared->bearers, &extras->in_name);
    }
    return KEEL_OK;
}

const char *keel_actor_name(const KeelActor *actor)
{
    return actor->extras && actor->extras->name ? actor->extras->name->text : NULL;
}

const KeelList *keel_world_bearers(const KeelWorld *world, const char *name, size_t size)
{
    const KeelName *shared = keel_map_get(&world->names, name, size);
    return shared ? &shared->bearers : NULL;
}

KeelActor *keel_world_find(const KeelWorld *world, const char *name)
{
    const KeelList *bearers = keel_world_bearers(world, name, strlen(name));
    for (KeelLink *link = bearers ? bearers->first : NULL; link; link = link->next) {
        KeelActor *actor = KEEL_CONTAINER(link, KeelActorExtras, in_name)->actor;
        if (keel_actor_is_listed(actor)) {
            return actor;
        }
    }
    return NULL;
}

static KeelEpitaph *epitaph_of(const KeelWorld *world, KeelActorId id)
{
    return world->epitaphs ? &world->epitaphs[keel_reference_serial(id) % EPITAPH_COUNT] : NULL;
}

void keel_actor_bury_name(KeelWorld *world, KeelActor *actor)
{
    const char *name = keel_actor_name(actor);
    if (name && !world->epitaphs) {
        world->epitaphs = keel_allocate(world->memory, EPITAPH_COUNT * sizeof *world->epitaphs);
    }
    KeelEpitaph *epitaph = name ? epitaph_of(world, actor->id) : NULL;
    if (epitaph) {
        epitaph->id = actor->id;
        (void)snprintf(epitaph->name, sizeof epitaph->name, "%s", name);
    }
    drop_name(world, actor->extras);
}

KeelActorLabel keel_actor_label(const KeelWorld *world, KeelActorId id)
{
    const KeelActor *actor = keel_world_actor(world, id);
    const KeelEpitaph *epitaph = epitaph_of(world, id);
    const char *name = actor ? keel_actor_name(actor) : NULL;
    if (epitaph && epitaph->id == id) {
        name = epitaph->name;
    }
    KeelActorLabel label;
    (void)snprintf(label.text, sizeof label.text, "actor %" PRIu64 "%s%.*s%s",
                   keel_reference_serial(id), name ? " \"" : "", SHOWN_NAME_SIZE - 1,
                   name ? name : "", name ? "\"" : "");
    return label;
}
