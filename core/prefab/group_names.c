// The names of an actor's groups: checking those that lists use, and listing them.
#include "core/base/glob.h"
#include "core/base/text.h"
#include "core/prefab/group_tables.h"
#include "core/prefab/groups.h"

static KeelStatus check_name(const KeelOrigin *origin, const char *name, bool is_group,
                             KeelError *error)
{
    bool takes_parts = origin && (!is_group || keel_has_default_groups(origin));
    if (keel_is_glob(name) || (takes_parts && keel_origin_part(origin, name, strlen(name)))) {
        return KEEL_OK;
    }
    for (size_t i = 0; origin && is_group && i < keel_group_table_count(origin); i++) {
        if (keel_named(keel_group_table(origin, i), name).type != KEEL_NIL) {
            return KEEL_OK;
        }
    }
    KeelPair group;
    KeelNearest nearest = {.wanted = name};
    for (KeelGroupCursor cursor = {0};
         origin && is_group && keel_next_group(origin, &cursor, &group);) {
        keel_nearest_offer(&nearest, keel_text_of(group.key));
    }
    for (size_t i = 0; takes_parts && i < origin->parts.count; i++) {
        keel_nearest_offer(&nearest, keel_text_of(origin->parts.items[i].name));
    }
    return keel_fail(error, KEEL_NOT_FOUND, "there is no %s '%s'%s", is_group ? "group" : "child",
                     name, keel_nearest_hint(&nearest));
}

static KeelStatus check_rule(const KeelWorld *world, const KeelActor *actor, const char *text,
                             KeelError *error)
{
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK && actor) {
        char head[KEEL_GLOB_LIMIT + 1];
        size_t size = strcspn(text, "/");
        memcpy(head, text, size);
        head[size] = '\0';
        status = check_name(keel_actor_origin(actor), head, true, error);
        const KeelPart *part = keel_origin_part(keel_actor_origin(actor), head, size);
        actor = part && text[size] ? keel_part_actor(world, part) : NULL;
        text += size + 1;
    }
    return status;
}

static KeelStatus check_names(const KeelOrigin *origin, KeelValue list, bool are_groups,
                              KeelError *error)
{
    KeelStatus status = KEEL_OK;
    KeelPair item;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(list, &cursor, &item);) {
        status = check_name(origin, keel_text_of(item.value), are_groups, error);
    }
    return status;
}

KeelStatus keel_groups_check(const KeelWorld *world, const KeelActor *actor, KeelValue active,
                             KeelValue groups, KeelError *error)
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(active, &cursor, &pair);) {
        const char *rule = keel_text_of(pair.value);
        status = check_rule(world, actor, rule + (rule[0] == '!'), error);
    }
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(groups, &cursor, &pair);) {
        status = check_names(origin, keel_named(pair.value, "elements"), false, error);
        if (status == KEEL_OK) {
            status = check_names(origin, keel_named(pair.value, "include"), true, error);
        }
    }
    return status;
}

static bool add_name(KeelMemory *memory, KeelValues *names, KeelValue name)
{
    size_t position = 0;
    if (keel_search_names(names->items, names->count, sizeof name, keel_text_of(name),
                          name.string->size, &position)) {
        return true;
    }
    if (!keel_array_push(memory, names, name)) {
        return false;
    }
    KeelValue *place = &names->items[position];
    memmove(place + 1, place, (names->count - 1 - position) * sizeof name);
    *place = name;
    return true;
}

bool keel_actor_groups(KeelMemory *memory, const KeelActor *actor, KeelValues *names)
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    bool is_added = true;
    for (size_t i = 0; origin && keel_has_default_groups(origin) && i < origin->parts.count; i++) {
        const KeelPart *part = &origin->parts.items[i];
        is_added &= part->kept.type != KEEL_NIL || add_name(memory, names, part->name);
    }
    KeelPair group;
    for (KeelGroupCursor cursor = {0}; origin && keel_next_group(origin, &cursor, &group);) {
        is_added &= add_name(memory, names, group.key);
    }
    return is_added;
}
