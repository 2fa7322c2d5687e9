#include "core/world/tagging.h"

#include "core/base/tags.h"
#include "core/base/text.h"

static void lower(char *key, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        key[i] = keel_lower(text[i]);
    }
}

static KeelTag *find_tag(const KeelWorld *world, const char *text, size_t size)
{
    char key[KEEL_TAG_LIMIT] = {0};
    lower(key, text, size);
    return keel_map_get(&world->tags, key, size);
}

KeelTag *keel_world_tag(const KeelWorld *world, const char *text)
{
    return find_tag(world, text, strlen(text));
}

// Frees the tag, and those above it, as far as nothing needs them.
static void prune(KeelWorld *world, KeelTag *tag)
{
    while (tag && tag->taggings.count == 0 && tag->children.count == 0) {
        KeelTag *parent = tag->parent;
        keel_list_remove(&tag->in_parent);
        keel_map_remove(&world->tags, tag->key, strlen(tag->key));
        keel_free(tag);
        tag = parent;
    }
}

static KeelTag *make_tag(KeelWorld *world, KeelMemory *memory, const char *text, size_t size)
{
    KeelTag *tag = keel_allocate(memory, sizeof *tag + 2 * (size + 1));
    if (!tag) {
        return NULL;
    }
    lower(tag->key, text, size);
    tag->spelling = memcpy(tag->key + size + 1, text, size);
    if (!keel_map_put(world->memory, &world->tags, tag->key, size, tag)) {
        keel_free(tag);
        return NULL;
    }
    return tag;
}

static KeelTag *open_tag(KeelWorld *world, KeelMemory *memory, const char *text)
{
    KeelTag *parent = NULL;
    size_t size = 0;
    do {
        size += strcspn(text + size + 1, ".") + 1;
        KeelTag *tag = find_tag(world, text, size);
        tag = tag ? tag : make_tag(world, memory, text, size);
        if (!tag) {
            prune(world, parent);
            return NULL;
        }
        if (parent && !tag->parent) {
            tag->parent = parent;
            keel_list_append(&parent->children, &tag->in_parent);
        }
        parent = tag;
    } while (text[size]);
    return parent;
}

// The pointer to the actor's tagging with that tag, or to the NULL at the end.
static KeelTagging **find_tagging(KeelActor *actor, const KeelTag *tag)
{
    KeelTagging **place = &actor->tags;
    while (*place && (*place)->tag != tag) {
        place = &(*place)->next;
    }
    return place;
}

KeelStatus keel_actor_add_tag(KeelWorld *world, KeelActor *actor, const char *text)
{
    KeelTag *tag = open_tag(world, keel_memory_of(actor), text);
    if (!tag) {
        return KEEL_NO_MEMORY;
    }
    KeelTagging **place = find_tagging(actor, tag);
    if (*place) {
        return KEEL_OK;
    }
    *place = keel_allocate(keel_memory_of(actor), sizeof **place);
    if (!*place) {
        prune(world, tag);
        return KEEL_NO_MEMORY;
    }
    **place = (KeelTagging){.tag = tag, .actor = actor};
    keel_list_append(&tag->taggings, &(*place)->in_tag);
    return KEEL_OK;
}

static void remove_tagging(KeelWorld *world, KeelTagging **place)
{
    KeelTagging *tagging = *place;
    *place = tagging->next;
    keel_list_remove(&tagging->in_tag);
    prune(world, tagging->tag);
    keel_free(tagging);
}

void keel_actor_remove_tag(KeelWorld *world, KeelActor *actor, const char *text)
{
    KeelTagging **place = find_tagging(actor, keel_world_tag(world, text));
    if (*place) {
        remove_tagging(world, place);
    }
}

void keel_actor_clear_tags(KeelWorld *world, KeelActor *actor)
{
    while (actor->tags) {
        remove_tagging(world, &actor->tags);
    }
}

bool keel_actor_has_tag(const KeelActor *actor, const KeelTag *tag)
{
    for (const KeelTagging *tagging = actor->tags; tagging; tagging = tagging->next) {
        for (const KeelTag *own = tagging->tag; own; own = own->parent) {
            if (own == tag) {
                return true;
            }
        }
    }
    return false;
}
