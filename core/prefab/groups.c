#include "core/prefab/groups.h"

#include "core/base/glob.h"
#include "core/prefab/group_tables.h"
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

static KeelValue list_of(const KeelOrigin *origin)
{
    bool is_inherited = origin->active.type == KEEL_NIL && origin->template;
    return is_inherited ? origin->template->active : origin->active;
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
    for (size_t i = 0; i < keel_group_table_count(board->origin); i++) {
        KeelValue group = keel_named(keel_group_table(board->origin, i), name);
        if (group.type != KEEL_NIL) {
            select_group(board, group);
        }
    }
}

static void select_groups(Board *board, const char *pattern)
{
    if (keel_has_default_groups(board->origin)) {
        select_parts(board, pattern);
    }
    if (!keel_is_glob(pattern)) {
        select_named_group(board, pattern);
        return;
    }
    KeelPair group;
    for (KeelGroupCursor cursor = {0}; keel_next_group(board->origin, &cursor, &group);) {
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
