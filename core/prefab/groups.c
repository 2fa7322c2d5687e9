#include "core/prefab/groups.h"

#include "core/base/glob.h"
#include "core/base/text.h"
#include "core/prefab/recipe.h"
#include "core/world/hierarchy.h"

// An entry of a list, or the rest of one that reaches into a part. The text is borrowed.
typedef struct Rule {
    const char *text;
    bool is_negative;
} Rule;

typedef KEEL_ARRAY(Rule) Rules;

typedef struct PartState {
    bool is_on;
    size_t seen_in; // the last round that came to it
    Rules reaching;
} PartState;

typedef struct Switch {
    KeelActor *actor;
    bool is_on;
} Switch;

typedef struct Switcher {
    KeelPrefabs *prefabs;
    KeelMemory *memory;
    KeelGlob *glob; // too large for the frames of a recursion
    KEEL_ARRAY(Switch) switches;
    bool has_failed;
} Switcher;

// The groups of one actor, while its lists are worked through, a round for each rule.
typedef struct Board {
    Switcher *switcher;
    const KeelOrigin *origin;
    PartState *parts;
    KeelMap seen; // the named groups of this round, by their tables
    KEEL_ARRAY(const char *) included;
    size_t round;
    Rule rule; // with what follows its first "/" for a text, or NULL
} Board;

static bool has_default_groups(const KeelOrigin *origin)
{
    if (origin->default_groups.type != KEEL_NIL) {
        return origin->default_groups.boolean;
    }
    return !origin->template || !origin->template->lacks_default_groups;
}

static KeelValue list_of(const KeelOrigin *origin)
{
    bool is_inherited = origin->active.type == KEEL_NIL && origin->template;
    return is_inherited ? origin->template->active : origin->active;
}

// Walks the named groups. One name comes again for each recipe that adds to it.
typedef struct GroupCursor {
    size_t table;
    size_t pair;
} GroupCursor;

// The template's tables of groups come first, and the actor's own last.
static size_t count_tables(const KeelOrigin *origin)
{
    return (origin->template ? origin->template->groups.count : 0) + 1;
}

static KeelValue table_at(const KeelOrigin *origin, size_t index)
{
    return index + 1 < count_tables(origin) ? origin->template->groups.items[index]
                                            : origin->groups;
}

static bool next_group(const KeelOrigin *origin, GroupCursor *cursor, KeelPair *group)
{
    for (; cursor->table < count_tables(origin);
         *cursor = (GroupCursor){.table = cursor->table + 1}) {
        if (keel_next_pair(table_at(origin, cursor->table), &cursor->pair, group)) {
            return true;
        }
    }
    return false;
}

// False for a plain name.
static bool parse_pattern(Switcher *switcher, const char *pattern)
{
    if (!keel_is_glob(pattern)) {
        return false;
    }
    if (!switcher->glob) {
        switcher->glob = keel_allocate(switcher->memory, sizeof *switcher->glob);
        switcher->has_failed |= !switcher->glob;
    }
    return switcher->glob && keel_glob_parse(pattern, switcher->glob, NULL) == KEEL_OK;
}

static void select_part(Board *board, size_t index)
{
    PartState *part = &board->parts[index];
    if (part->seen_in == board->round) {
        return;
    }
    part->seen_in = board->round;
    if (!board->rule.is_negative || !board->rule.text) {
        part->is_on = !board->rule.is_negative;
    }
    if (board->rule.text) {
        Switcher *switcher = board->switcher;
        switcher->has_failed |= !keel_array_push(switcher->memory, &part->reaching, board->rule);
    }
}

static void select_parts(Board *board, const char *pattern)
{
    const KeelOrigin *origin = board->origin;
    if (!parse_pattern(board->switcher, pattern)) {
        const KeelPart *part = keel_origin_part(origin, pattern, strlen(pattern));
        if (part) {
            select_part(board, (size_t)(part - origin->parts.items));
        }
        return;
    }
    for (size_t i = 0; i < origin->parts.count; i++) {
        if (keel_glob_matches(board->switcher->glob, keel_text_of(origin->parts.items[i].name))) {
            select_part(board, i);
        }
    }
}

static void select_group(Board *board, KeelValue group)
{
    Switcher *switcher = board->switcher;
    uint64_t id = (uintptr_t)group.node;
    if (keel_map_get_id(&board->seen, id)) {
        return;
    }
    switcher->has_failed |= !keel_map_put_id(switcher->memory, &board->seen, id, board);
    KeelPair item;
    for (size_t cursor = 0; keel_next_pair(keel_named(group, "elements"), &cursor, &item);) {
        select_parts(board, keel_text_of(item.value));
    }
    for (size_t cursor = 0; keel_next_pair(keel_named(group, "include"), &cursor, &item);) {
        const char *pattern = keel_text_of(item.value);
        switcher->has_failed |= !keel_array_push(switcher->memory, &board->included, pattern);
    }
}

static void select_named_group(Board *board, const char *name)
{
    for (size_t i = 0; i < count_tables(board->origin); i++) {
        KeelValue group = keel_named(table_at(board->origin, i), name);
        if (group.type != KEEL_NIL) {
            select_group(board, group);
        }
    }
}

static void select_groups(Board *board, const char *pattern)
{
    if (has_default_groups(board->origin)) {
        select_parts(board, pattern);
    }
    if (!keel_is_glob(pattern)) {
        select_named_group(board, pattern);
        return;
    }
    KeelPair group;
    for (GroupCursor cursor = {0}; next_group(board->origin, &cursor, &group);) {
        const char *name = keel_text_of(group.key);
        // Parsed each time, since a group's elements use the same glob.
        if (parse_pattern(board->switcher, pattern) ? keel_glob_matches(board->switcher->glob, name)
                                                    : strcmp(pattern, name) == 0) {
            select_group(board, group.value);
        }
    }
}

static void play_round(Board *board, Rule rule)
{
    size_t size = strcspn(rule.text, "/");
    char *head = keel_copy_bytes(board->switcher->memory, rule.text, size);
    if (!head) {
        board->switcher->has_failed = true;
        return;
    }
    board->round++;
    board->rule = (Rule){rule.text[size] ? rule.text + size + 1 : NULL, rule.is_negative};
    select_groups(board, head);
    while (!board->switcher->has_failed && board->included.count > 0) {
        select_groups(board, board->included.items[--board->included.count]);
    }
    keel_map_free(&board->seen);
    keel_free(head);
}

static Rule rule_of(KeelValue entry)
{
    const char *text = keel_text_of(entry);
    return (Rule){text + (text[0] == '!'), text[0] == '!'};
}

// Lists that only take away start from all.
static bool starts_from_none(KeelValue list, const Rules *reaching)
{
    bool has_positive = list.type != KEEL_NIL && keel_is_empty(list);
    KeelPair entry;
    for (size_t cursor = 0; keel_next_pair(list, &cursor, &entry);) {
        has_positive |= !rule_of(entry.value).is_negative;
    }
    for (size_t i = 0; list.type == KEEL_NIL && i < reaching->count; i++) {
        has_positive |= !reaching->items[i].is_negative;
    }
    return has_positive;
}

static void play_lists(Board *board, const Rules *reaching)
{
    for (size_t i = 0; i < board->origin->parts.count; i++) {
        board->parts[i].is_on = true;
    }
    KeelValue list = list_of(board->origin);
    if (starts_from_none(list, reaching)) {
        play_round(board, (Rule){"*", true}); // which spares the parts that are in no group
    }
    KeelPair entry;
    for (size_t cursor = 0; keel_next_pair(list, &cursor, &entry);) {
        play_round(board, rule_of(entry.value));
    }
    for (size_t i = 0; i < reaching->count; i++) {
        play_round(board, reaching->items[i]);
    }
}

// A patch may take away what a definition names, so in a template it is only reported.
static void report_unknown_names(KeelPrefabs *prefabs, const KeelOrigin *origin)
{
    const KeelTemplate *template = origin->template;
    for (size_t i = 0; template && i <= template->groups.count; i++) {
        bool is_list = i == template->groups.count;
        KeelValue active = is_list ? template->active : (KeelValue){0};
        KeelValue groups = is_list ? (KeelValue){0} : template->groups.items[i];
        KeelError error;
        if (keel_groups_check(prefabs->world, origin->actor, active, groups, &error) != KEEL_OK) {
            keel_prefabs_report(prefabs, NULL, false, "in the prefab %s: %s",
                                keel_text_of(origin->address), error.message);
        }
    }
}

static void decide(Switcher *switcher, const KeelOrigin *origin, const Rules *reaching)
{
    if (!origin || origin->parts.count == 0) {
        return;
    }
    Board board = {.switcher = switcher, .origin = origin};
    board.parts = keel_allocate(switcher->memory, origin->parts.count * sizeof *board.parts);
    if (!board.parts) {
        switcher->has_failed = true;
        return;
    }
    report_unknown_names(switcher->prefabs, origin);
    play_lists(&board, reaching);
    for (size_t i = 0; i < origin->parts.count; i++) {
        KeelActor *actor = keel_part_actor(switcher->prefabs->world, &origin->parts.items[i]);
        Switch change = {actor, board.parts[i].is_on};
        if (actor && change.is_on == ((actor->flags & KEEL_ACTOR_SWITCHED_OFF) != 0)) {
            switcher->has_failed |= !keel_array_push(switcher->memory, &switcher->switches, change);
        }
        if (actor) {
            decide(switcher, keel_actor_origin(actor), &board.parts[i].reaching);
        }
        keel_array_free(&board.parts[i].reaching);
    }
    keel_array_free(&board.included);
    keel_free(board.parts);
}

// The outermost of the actor's makers whose list reaches into its parts, or the actor itself.
static const KeelOrigin *find_governor(const KeelWorld *world, const KeelActor *actor)
{
    const KeelOrigin *governor = keel_actor_origin(actor);
    while ((actor = keel_actor_maker(world, actor)) && keel_actor_origin(actor)) {
        const KeelOrigin *origin = keel_actor_origin(actor);
        KeelPair entry;
        for (size_t cursor = 0; keel_next_pair(list_of(origin), &cursor, &entry);) {
            governor = strchr(keel_text_of(entry.value), '/') ? origin : governor;
        }
    }
    return governor;
}

KeelStatus keel_groups_apply(KeelPrefabs *prefabs, KeelActor *actor, KeelActorIds *switched)
{
    Switcher switcher = {.prefabs = prefabs, .memory = prefabs->world->memory};
    decide(&switcher, find_governor(prefabs->world, actor), &(Rules){0});
    for (size_t i = 0; switched && i < switcher.switches.count; i++) {
        KeelActor *root = switcher.switches.items[i].actor;
        for (KeelActor *below = root; below; below = keel_actor_walk(root, below)) {
            switcher.has_failed |= !keel_array_push(switcher.memory, switched, below->id);
        }
    }
    for (size_t i = 0; !switcher.has_failed && i < switcher.switches.count; i++) {
        Switch change = switcher.switches.items[i];
        keel_actor_set_flag(prefabs->world, change.actor, KEEL_ACTOR_SWITCHED_OFF, !change.is_on);
    }
    keel_array_free(&switcher.switches);
    keel_free(switcher.glob);
    return switcher.has_failed ? KEEL_NO_MEMORY : KEEL_OK;
}

static KeelStatus check_name(const KeelOrigin *origin, const char *name, bool is_group,
                             KeelError *error)
{
    bool takes_parts = origin && (!is_group || has_default_groups(origin));
    if (keel_is_glob(name) || (takes_parts && keel_origin_part(origin, name, strlen(name)))) {
        return KEEL_OK;
    }
    for (size_t i = 0; origin && is_group && i < count_tables(origin); i++) {
        if (keel_named(table_at(origin, i), name).type != KEEL_NIL) {
            return KEEL_OK;
        }
    }
    KeelPair group;
    KeelNearest nearest = {.wanted = name};
    for (GroupCursor cursor = {0}; origin && is_group && next_group(origin, &cursor, &group);) {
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
        status = check_rule(world, actor, rule_of(pair.value).text, error);
    }
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(groups, &cursor, &pair);) {
        status = check_names(origin, keel_named(pair.value, "elements"), false, error);
        if (status == KEEL_OK) {
            status = check_names(origin, keel_named(pair.value, "include"), true, error);
        }
    }
    return status;
}

KeelStatus keel_actor_set_active(KeelPrefabs *prefabs, KeelActor *actor, KeelValue active,
                                 KeelActorIds *switched, KeelError *error)
{
    KeelStatus status =
        active.type == KEEL_NIL ? KEEL_OK : keel_recipe_check_key("active", active, error);
    if (status == KEEL_OK) {
        status = keel_groups_check(prefabs->world, actor, active, (KeelValue){0}, error);
    }
    KeelOrigin *origin = keel_actor_origin(actor);
    if (status != KEEL_OK || !origin) {
        return status;
    }
    KeelValue old = origin->active;
    origin->active = active;
    status = keel_groups_apply(prefabs, actor, switched);
    origin->active = old;
    if (status != KEEL_OK) {
        return keel_fail_memory(error);
    }
    keel_value_assign(&origin->active, active);
    return KEEL_OK;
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
    for (size_t i = 0; origin && has_default_groups(origin) && i < origin->parts.count; i++) {
        const KeelPart *part = &origin->parts.items[i];
        is_added &= part->kept.type != KEEL_NIL || add_name(memory, names, part->name);
    }
    KeelPair group;
    for (GroupCursor cursor = {0}; origin && next_group(origin, &cursor, &group);) {
        is_added &= add_name(memory, names, group.key);
    }
    return is_added;
}
