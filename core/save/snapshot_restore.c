#include "core/prefab/difference.h"
#include "core/prefab/follow.h"
#include "core/save/snapshot_staging.h"
#include "core/save/snapshot_values.h"
#include "core/value/describe.h"
#include "core/value/table.h"
#include "core/world/hierarchy.h"
#include "core/world/net_ties.h"

#include <inttypes.h>

typedef struct Record {
    KeelValue value;    // until it is built
    KeelActorId built;  // in the place of `onto` too, until the commit
    KeelActorId onto;   // or 0
    KeelActorId parent; // one that has no record, or 0
    KeelReference owner;
    bool is_part;
} Record;

struct KeelRestore {
    KeelStage stage;
    KEEL_ARRAY(Record) records;
    uint64_t first_serial; // records are built in a row
    KeelActorIds made;     // all that the build added, parents first
    bool is_committed;
};

KeelStatus keel_restore_open(KeelStage stage, KeelRestore **restore, KeelError *error)
{
    *restore = keel_allocate(stage.memory, sizeof **restore);
    if (!*restore) {
        return keel_fail_memory(error);
    }
    (*restore)->stage = stage;
    return KEEL_OK;
}

KeelStatus keel_restore_add(KeelRestore *restore, KeelValue record, KeelError *error)
{
    size_t id = restore->records.count + 1;
    if (!keel_value_equal(keel_named(record, "id"), keel_integer((int64_t)id))) {
        return keel_fail(error, KEEL_DAMAGED, "actors[%zu] must be a table whose id is %zu", id,
                         id);
    }
    if (!keel_array_push(restore->stage.memory, &restore->records, (Record){.value = record})) {
        return keel_fail_memory(error);
    }
    keel_value_retain(record);
    return KEEL_OK;
}

static Record *record_with_id(const KeelRestore *restore, int64_t id)
{
    bool exists = id >= 1 && (uint64_t)id <= restore->records.count;
    return exists ? &restore->records.items[id - 1] : NULL;
}

static Record *record_built_as(const KeelRestore *restore, KeelActorId actor)
{
    int64_t id = (int64_t)keel_reference_serial(actor) - (int64_t)restore->first_serial + 1;
    Record *record = record_with_id(restore, id);
    return record && record->built == actor ? record : NULL;
}

KeelStatus keel_restore_onto(KeelRestore *restore, int64_t id, KeelActorId actor, KeelError *error)
{
    Record *record = record_with_id(restore, id);
    KeelActor *target = keel_world_actor(restore->stage.world, actor);
    if (!record || record->onto != 0 || !target) {
        return keel_fail(error, KEEL_DAMAGED, "actors[%" PRId64 "] cannot be a state actor", id);
    }
    record->onto = actor;
    return keel_actor_extras(target) ? KEEL_OK : keel_fail_memory(error);
}

KeelActorId keel_restore_actor(KeelRestore *restore, int64_t id)
{
    const Record *record = record_with_id(restore, id);
    if (!record) {
        return 0;
    }
    return record->onto != 0 ? record->onto : record->built;
}

static KeelActorId actor_of(void *restore, int64_t id)
{
    return keel_restore_actor(restore, id);
}

KeelStatus keel_restore_unpack(KeelRestore *restore, KeelValue packed, KeelValue *value,
                               KeelError *error)
{
    KeelNumbering numbering = {.stage = &restore->stage, .context = restore, .actor_of = actor_of};
    return keel_value_unpack(numbering, packed, value, error);
}

static KeelActor *built_actor(const KeelRestore *restore, const Record *record)
{
    return keel_world_actor(restore->stage.world, record->built);
}

static KeelStatus add_bare(KeelRestore *restore, Record *record, KeelError *error)
{
    KeelWorld *world = restore->stage.world;
    KeelActor *actor = NULL;
    KeelStatus status = keel_world_add(world, restore->stage.memory, (KeelVec3){0}, &actor, error);
    if (status != KEEL_OK) {
        return status;
    }
    record->built = actor->id;
    keel_actor_set_flag(world, actor, KEEL_ACTOR_SET_ASIDE, true);
    return record->onto == 0 || keel_actor_extras(actor) ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus attach_children(KeelRestore *restore, Record *record, KeelError *error)
{
    KeelValue children = keel_named(record->value, "children");
    if (children.type == KEEL_NIL) {
        return KEEL_OK;
    }
    if (children.type != KEEL_TABLE || !keel_table_is_list(children.node)) {
        return keel_fail(error, KEEL_DAMAGED, "children must be a list of ids");
    }
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    size_t cursor = 0;
    while (status == KEEL_OK && keel_table_next(children.node, &cursor, &pair)) {
        KeelValue id = keel_value_to_integer(pair.value);
        const Record *child = id.type == KEEL_INTEGER ? record_with_id(restore, id.integer) : NULL;
        if (!child || child->onto != 0 || keel_actor_parent(built_actor(restore, child))) {
            return keel_fail(error, KEEL_DAMAGED,
                             "the child %s is not the id of an actor that has no other parent",
                             keel_value_brief(id).text);
        }
        status = keel_actor_attach(restore->stage.world, built_actor(restore, child),
                                   built_actor(restore, record), error);
    }
    return status;
}

// Only a new actor may be a part, and of one maker, so that no other instance can be taken over.
static KeelStatus claim_parts(KeelRestore *restore, Record *maker, KeelValue difference,
                              KeelError *error)
{
    KeelValue parts = keel_named(difference, "parts");
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    size_t cursor = 0;
    while (status == KEEL_OK && keel_next_pair(parts, &cursor, &pair)) {
        if (pair.value.type != KEEL_ACTOR) {
            status = claim_parts(restore, maker, pair.value, error);
            continue;
        }
        Record *part = record_built_as(restore, pair.value.reference);
        if (!part || part->is_part || maker->onto != 0) {
            return keel_fail(error, KEEL_DAMAGED,
                             "the part %s is not an actor of the snapshot that has no other maker",
                             keel_value_brief(pair.key).text);
        }
        part->is_part = true;
    }
    return status;
}

static KeelStatus read_reference(KeelValue record, const char *key, KeelActorId *actor,
                                 KeelError *error)
{
    KeelValue value = keel_named(record, key);
    if (value.type != KEEL_NIL && value.type != KEEL_ACTOR) {
        return keel_fail(error, KEEL_DAMAGED, "%s must refer to an actor, got %s", key,
                         keel_value_brief(value).text);
    }
    *actor = value.type == KEEL_ACTOR && value.reference != KEEL_GONE_ACTOR ? value.reference : 0;
    return KEEL_OK;
}

static KeelStatus read_owner(Record *record, KeelValue live, KeelError *error)
{
    KeelValue owner = keel_named(live, "owner");
    if (owner.type != KEEL_PLAYER) {
        return read_reference(live, "owner", &record->owner, error);
    }
    record->owner = owner.reference;
    return KEEL_OK;
}

// Reads the keys that a record has besides those of a difference, and takes them out.
static KeelStatus read_relations(KeelRestore *restore, Record *record, KeelValue live,
                                 KeelError *error)
{
    KeelActor *actor = built_actor(restore, record);
    KeelActorId instigator = 0;
    KeelStatus status = read_reference(live, "instigator", &instigator, error);
    if (status == KEEL_OK) {
        status = read_reference(live, "parent", &record->parent, error);
    }
    if (status == KEEL_OK) {
        status = read_owner(record, live, error);
    }
    if (status == KEEL_OK && record->parent != 0 &&
        (record->onto != 0 || keel_actor_parent(actor) ||
         record_built_as(restore, record->parent))) {
        return keel_fail(error, KEEL_DAMAGED, "parent is only for one outside the snapshot");
    }
    if (keel_actor_set_instigator(restore->stage.world, actor, instigator) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    if (keel_value_equal(keel_named(live, "switched_off"), keel_boolean(true))) {
        keel_actor_set_flag(restore->stage.world, actor, KEEL_ACTOR_SWITCHED_OFF, true);
    }
    static const char *const keys[] = {"id",         "children", "parent",
                                       "instigator", "owner",    "switched_off"};
    for (size_t i = 0; i < KEEL_COUNT(keys) && status == KEEL_OK; i++) {
        if (keel_named(live, keys[i]).type != KEEL_NIL) {
            status = keel_table_take_named(live.node, keys[i], (KeelValue){0}, error);
        }
    }
    return status;
}

static KeelStatus apply_record(KeelRestore *restore, Record *record, KeelError *error)
{
    KeelValue live;
    KeelStatus status = keel_restore_unpack(restore, record->value, &live, error);
    keel_value_release(record->value);
    record->value = (KeelValue){0};
    if (status == KEEL_OK && live.type != KEEL_TABLE) {
        status = keel_fail(error, KEEL_DAMAGED, "it stands for %s", keel_value_brief(live).text);
    }
    if (status == KEEL_OK) {
        status = read_relations(restore, record, live, error);
    }
    if (status == KEEL_OK) {
        status = claim_parts(restore, record, live, error);
    }
    if (status == KEEL_OK) {
        status = keel_difference_restore(restore->stage.prefabs, built_actor(restore, record), live,
                                         error);
    }
    keel_value_release(live);
    return status;
}

typedef KeelStatus (*Pass)(KeelRestore *restore, Record *record, KeelError *error);

static KeelStatus run_pass(KeelRestore *restore, Pass pass, KeelError *error)
{
    for (size_t i = 0; i < restore->records.count; i++) {
        KeelStatus status = pass(restore, &restore->records.items[i], error);
        if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
            return keel_fail(error, KEEL_DAMAGED, "actors[%zu]: %s", i + 1,
                             error ? error->message : "");
        }
        if (status != KEEL_OK) {
            return keel_fail_memory(error);
        }
    }
    return KEEL_OK;
}

static KeelStatus list_tree(KeelRestore *restore, Record *record, KeelError *error)
{
    KeelActor *root = built_actor(restore, record);
    if (!root || keel_actor_parent(root)) {
        return KEEL_OK;
    }
    for (KeelActor *actor = root; actor; actor = keel_actor_walk(root, actor)) {
        keel_actor_set_flag(restore->stage.world, actor, KEEL_ACTOR_SET_ASIDE, true);
        if (!keel_array_push(restore->stage.memory, &restore->made, actor->id)) {
            return keel_fail_memory(error);
        }
    }
    return KEEL_OK;
}

static KeelStatus follow_prefabs(KeelRestore *restore, KeelError *error)
{
    KeelChanges changes = {0};
    KeelStatus status = keel_instances_follow(restore->stage.prefabs, restore->made.items,
                                              restore->made.count, &changes, error);
    keel_changes_free(&changes);
    restore->made.count = 0; // there may be new parts
    return status == KEEL_OK ? run_pass(restore, list_tree, error) : status;
}

// Last of all, because an actor may get `net` from its prefab.
static KeelStatus give_owner(KeelRestore *restore, Record *record, KeelError *error)
{
    const KeelActor *actor = built_actor(restore, record);
    KeelNetActor *net = actor ? keel_actor_net(actor) : NULL;
    return net ? keel_net_actor_set_owner(restore->stage.world, net, record->owner, error)
               : KEEL_OK;
}

KeelStatus keel_restore_build(KeelRestore *restore, KeelError *error)
{
    static const Pass passes[] = {add_bare, attach_children, apply_record, list_tree};
    restore->first_serial = restore->stage.world->last_serial + 1;
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < KEEL_COUNT(passes) && status == KEEL_OK; i++) {
        status = run_pass(restore, passes[i], error);
    }
    if (status == KEEL_OK) {
        status = follow_prefabs(restore, error);
    }
    return status == KEEL_OK ? run_pass(restore, give_owner, error) : status;
}

static void join_outsiders(KeelRestore *restore, const Record *record)
{
    KeelWorld *world = restore->stage.world;
    KeelActor *built = built_actor(restore, record);
    KeelActor *target = keel_world_actor(world, record->onto);
    KeelActor *parent = keel_world_actor(world, record->parent);
    if (built && target) {
        keel_actor_take_over(world, target, built);
    } else if (built && parent && !(parent->flags & KEEL_ACTOR_ENDING)) {
        // Where that is refused it stands alone, as it does when its parent has gone.
        (void)keel_actor_attach(world, built, parent, NULL);
    }
}

const KeelActorIds *keel_restore_commit(KeelRestore *restore)
{
    KeelWorld *world = restore->stage.world;
    for (size_t i = 0; i < restore->records.count; i++) {
        join_outsiders(restore, &restore->records.items[i]);
    }
    size_t count = 0;
    for (size_t i = 0; i < restore->made.count; i++) {
        KeelActorId id = restore->made.items[i];
        const Record *record = record_built_as(restore, id);
        KeelActor *actor = keel_world_actor(world, record && record->onto ? record->onto : id);
        if (actor) {
            keel_actor_set_flag(world, actor, KEEL_ACTOR_SET_ASIDE, false);
            restore->made.items[count] = actor->id;
            count += !(actor->flags & KEEL_ACTOR_ABSENT);
        }
    }
    restore->made.count = count;
    restore->is_committed = true;
    return &restore->made;
}

void keel_restore_close(KeelRestore *restore)
{
    if (!restore) {
        return;
    }
    for (size_t i = 0; i < restore->records.count; i++) {
        KeelActor *built = built_actor(restore, &restore->records.items[i]);
        if (built && !restore->is_committed) {
            keel_world_remove(restore->stage.world, built);
        }
        keel_value_release(restore->records.items[i].value);
    }
    keel_array_free(&restore->records);
    keel_array_free(&restore->made);
    keel_free(restore);
}
