// Where an actor's groups are declared. For this folder only.
#pragma once

#include "core/prefab/origin.h"
#include "core/prefab/tables.h"

static inline bool keel_has_default_groups(const KeelOrigin *origin)
{
    if (origin->default_groups.type != KEEL_NIL) {
        return origin->default_groups.boolean;
    }
    return !origin->template || !origin->template->lacks_default_groups;
}

// The template's tables of groups come first, and the actor's own last.
static inline size_t keel_group_table_count(const KeelOrigin *origin)
{
    return (origin->template ? origin->template->groups.count : 0) + 1;
}

static inline KeelValue keel_group_table(const KeelOrigin *origin, size_t index)
{
    return index + 1 < keel_group_table_count(origin) ? origin->template->groups.items[index]
                                                      : origin->groups;
}

// Walks the named groups. One name comes again for each recipe that adds to it.
typedef struct KeelGroupCursor {
    size_t table;
    size_t pair;
} KeelGroupCursor;

static inline bool keel_next_group(const KeelOrigin *origin, KeelGroupCursor *cursor,
                                   KeelPair *group)
{
    for (; cursor->table < keel_group_table_count(origin);
         *cursor = (KeelGroupCursor){.table = cursor->table + 1}) {
        if (keel_next_pair(keel_group_table(origin, cursor->table), &cursor->pair, group)) {
            return true;
        }
    }
    return false;
}
