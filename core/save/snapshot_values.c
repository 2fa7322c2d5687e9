#include "core/save/snapshot_values.h"

#include "core/save/draft.h"
#include "core/value/codec.h"
#include "core/value/describe.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

// A table with one of these keys stands for something else.
#define ACTOR_KEY "keel:actor"
#define PLAYER_KEY "keel:player"
#define REF_KEY "keel:ref"
#define PAIRS_KEY "keel:pairs"

// One walk over a value, in either direction.
typedef struct Walk {
    KeelNumbering numbering;
    KeelStatus (*convert)(struct Walk *walk, KeelValue value, KeelValue *result);
    KeelError *error;
    bool has_stand_ins;
} Walk;

static KeelDraft draft_of(const Walk *walk)
{
    return (KeelDraft){.memory = walk->numbering.stage->memory, .error = walk->error};
}

static bool has_key(KeelValue table, const char *name)
{
    return keel_named(table, name).type != KEEL_NIL;
}

// Nil once the draft has failed.
static KeelValue converted(Walk *walk, KeelDraft *draft, KeelValue value)
{
    KeelValue result = {0};
    if (draft->status == KEEL_OK) {
        draft->status = walk->convert(walk, value, &result);
    }
    return result;
}

static void put_converted(Walk *walk, KeelDraft *draft, KeelValue key, KeelValue value)
{
    KeelValue result = converted(walk, draft, value);
    if (draft->status == KEEL_OK) {
        draft->status = keel_table_take(draft->table.node, key, result, walk->error);
    }
}

static void convert_fields(Walk *walk, KeelDraft *draft, const KeelNode *instance)
{
    const KeelSchema *schema = keel_struct_schema(instance);
    keel_draft_put(draft, KEEL_STRUCT_KEY, keel_value_retain(schema->name));
    for (size_t i = 0; i < schema->field_count; i++) {
        if (!schema->fields[i].is_unsaved) {
            put_converted(walk, draft, schema->fields[i].name, keel_struct_get(instance, i));
        }
    }
}

// A table, with each value in it converted. A struct or a set becomes its stand-in.
static KeelStatus convert_node(Walk *walk, KeelValue node, KeelValue *result)
{
    KeelDraft draft = draft_of(walk);
    walk->has_stand_ins |= node.type != KEEL_TABLE || has_key(node, KEEL_STRUCT_KEY) ||
                           has_key(node, KEEL_SET_KEY) || has_key(node, KEEL_DERIVED_SET_KEY);
    if (node.type == KEEL_STRUCT) {
        convert_fields(walk, &draft, node.node);
        return keel_draft_finish(&draft, result);
    }
    KeelPair pair;
    size_t cursor = 0;
    while (keel_draft_is_ready(&draft) && keel_node_next(node.node, &cursor, &pair)) {
        put_converted(walk, &draft, pair.key, pair.value);
    }
    if (node.type == KEEL_SET) {
        KeelStructFilter filter = keel_set_filter(node.node);
        keel_draft_put_text(&draft, filter.exclude_base ? KEEL_DERIVED_SET_KEY : KEEL_SET_KEY,
                            filter.base.type == KEEL_STRING ? keel_text_of(filter.base) : "");
    }
    return keel_draft_finish(&draft, result);
}

static bool needs_pairs(KeelValue table)
{
    KeelPair pair;
    size_t cursor = 0;
    while (keel_table_next(table.node, &cursor, &pair)) {
        if (keel_is_reference(pair.key)) {
            return true;
        }
    }
    return has_key(table, ACTOR_KEY) || has_key(table, PLAYER_KEY) || has_key(table, REF_KEY) ||
           has_key(table, PAIRS_KEY);
}

static void pack_pairs(Walk *walk, KeelDraft *draft, const KeelNode *table)
{
    keel_draft_put(draft, PAIRS_KEY, keel_boolean(true));
    KeelPair pair;
    size_t cursor = 0;
    while (keel_table_next(table, &cursor, &pair)) {
        keel_draft_put(draft, NULL, converted(walk, draft, pair.key));
        keel_draft_put(draft, NULL, converted(walk, draft, pair.value));
    }
}

static void pack_actor(const Walk *walk, KeelDraft *draft, KeelActorId actor)
{
    const KeelStage *stage = walk->numbering.stage;
    int64_t id = walk->numbering.id_of(walk->numbering.context, actor);
    keel_draft_put(draft, ACTOR_KEY, keel_integer(id));
    const KeelActor *outsider = id == 0 ? keel_world_actor(stage->world, actor) : NULL;
    if (outsider && stage->run != 0 && !(outsider->flags & KEEL_ACTOR_UNSAVED)) {
        keel_draft_put(draft, "run", keel_integer(stage->run));
        keel_draft_put(draft, "outside", keel_integer((int64_t)actor));
    }
}

static KeelStatus pack(Walk *walk, KeelValue value, KeelValue *packed)
{
    KeelDraft draft = draft_of(walk);
    if (value.type == KEEL_ACTOR) {
        pack_actor(walk, &draft, value.reference);
    } else if (value.type == KEEL_PLAYER) {
        const KeelPlayers *players = walk->numbering.stage->players;
        const KeelPlayer *player = keel_players_get(players, value.reference);
        keel_draft_put_text(&draft, PLAYER_KEY, player ? player->id : "");
    } else if (value.type == KEEL_PREFAB_REF) {
        keel_draft_put_text(&draft, REF_KEY, value.string->bytes);
    } else if (value.type == KEEL_TABLE && needs_pairs(value)) {
        pack_pairs(walk, &draft, value.node);
    } else if (keel_is_node(value)) {
        return convert_node(walk, value, packed);
    } else {
        *packed = keel_value_retain(value);
        return KEEL_OK;
    }
    return keel_draft_finish(&draft, packed);
}

KeelStatus keel_value_pack(KeelNumbering numbering, KeelValue value, KeelValue *packed,
                           KeelError *error)
{
    return pack(&(Walk){.numbering = numbering, .convert = pack, .error = error}, value, packed);
}

static KeelStatus refuse_mark(const Walk *walk, KeelValue packed, const char *key)
{
    return keel_fail(walk->error, KEEL_DAMAGED, "\"%s\" cannot be %s", key,
                     keel_value_brief(keel_named(packed, key)).text);
}

static KeelActorId find_outsider(const KeelStage *stage, KeelValue packed)
{
    KeelValue outside = keel_named(packed, "outside");
    bool is_of_this_run =
        stage->run != 0 && keel_value_equal(keel_named(packed, "run"), keel_integer(stage->run));
    bool is_there = is_of_this_run && outside.type == KEEL_INTEGER &&
                    keel_world_actor(stage->world, (KeelActorId)outside.integer);
    return is_there ? (KeelActorId)outside.integer : 0;
}

static KeelStatus unpack_actor(const Walk *walk, KeelValue packed, KeelValue *value)
{
    KeelValue id = keel_value_to_integer(keel_named(packed, ACTOR_KEY));
    if (id.type != KEEL_INTEGER || id.integer < 0) {
        return refuse_mark(walk, packed, ACTOR_KEY);
    }
    KeelActorId actor = id.integer == 0
                            ? find_outsider(walk->numbering.stage, packed)
                            : walk->numbering.actor_of(walk->numbering.context, id.integer);
    *value = keel_reference(actor != 0 ? actor : KEEL_GONE_ACTOR);
    return KEEL_OK;
}

static KeelStatus unpack_player(const Walk *walk, KeelValue packed, KeelValue *value)
{
    if (!keel_is_text(keel_named(packed, PLAYER_KEY))) {
        return refuse_mark(walk, packed, PLAYER_KEY);
    }
    const char *id = keel_text_of(keel_named(packed, PLAYER_KEY));
    KeelPlayer *player = NULL;
    KeelStatus status = KEEL_OK;
    if (id[0] != '\0') {
        status = keel_players_know(walk->numbering.stage->players, id, &player, walk->error);
    }
    KeelReference nobody = keel_reference_make(KEEL_PLAYER_REFERENCE, KEEL_SLOT_COUNT - 1, 0);
    *value = keel_reference(player ? player->reference : nobody);
    return status;
}

static KeelStatus unpack_ref(const Walk *walk, KeelValue packed, KeelValue *value)
{
    if (!keel_is_text(keel_named(packed, REF_KEY))) {
        return refuse_mark(walk, packed, REF_KEY);
    }
    const char *path = keel_text_of(keel_named(packed, REF_KEY));
    KeelMemory *memory = walk->numbering.stage->memory;
    bool is_made = keel_prefab_ref_new(memory, path, strlen(path), value) == KEEL_OK;
    return is_made ? KEEL_OK : keel_fail_memory(walk->error);
}

static KeelStatus unpack_pairs(Walk *walk, KeelValue packed, KeelValue *value)
{
    KeelDraft draft = draft_of(walk);
    int64_t length = (int64_t)keel_table_length(packed.node);
    for (int64_t i = 1; keel_draft_is_ready(&draft) && i < length; i += 2) {
        KeelValue key = converted(walk, &draft, keel_table_get(packed.node, keel_integer(i)));
        if (key.type != KEEL_ACTOR || key.reference != KEEL_GONE_ACTOR) {
            put_converted(walk, &draft, key, keel_table_get(packed.node, keel_integer(i + 1)));
        }
        keel_value_release(key);
    }
    return keel_draft_finish(&draft, value);
}

static KeelStatus unpack(Walk *walk, KeelValue packed, KeelValue *value)
{
    if (!keel_is_node(packed)) {
        *value = keel_value_retain(packed);
        return KEEL_OK;
    }
    if (has_key(packed, ACTOR_KEY)) {
        return unpack_actor(walk, packed, value);
    }
    if (has_key(packed, PLAYER_KEY)) {
        return unpack_player(walk, packed, value);
    }
    if (has_key(packed, REF_KEY)) {
        return unpack_ref(walk, packed, value);
    }
    return has_key(packed, PAIRS_KEY) ? unpack_pairs(walk, packed, value)
                                      : convert_node(walk, packed, value);
}

KeelStatus keel_value_unpack(KeelNumbering numbering, KeelValue packed, KeelValue *value,
                             KeelError *error)
{
    Walk walk = {.numbering = numbering, .convert = unpack, .error = error};
    *value = (KeelValue){0};
    KeelStatus status = unpack(&walk, packed, value);
    if (status != KEEL_OK || !walk.has_stand_ins) {
        return status;
    }
    KeelValue flat = *value;
    *value = (KeelValue){0};
    status = keel_codec_revive(numbering.stage->memory, numbering.stage->schemas, flat, value);
    keel_value_release(flat);
    return status == KEEL_OK ? KEEL_OK : keel_fail_memory(error);
}
