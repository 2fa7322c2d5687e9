#include "core/net/actor_state.h"
#include "core/net/modes.h"
#include "core/prefab/difference.h"
#include "core/prefab/tables.h"
#include "core/value/struct.h"

// After a failure, it writes nothing more of use.
typedef struct Writer {
    KeelStateWriter *to;
    KeelBuffer *out;
    KeelWorld *world;
    const KeelActorState *state;
    uint64_t since; // 0 for a spawn
    bool was_owner;
    bool is_owner;
    KeelBuffer scratch;
    KeelStatus status;
} Writer;

static void note_failure(Writer *writer, KeelStatus status)
{
    if (writer->status == KEEL_OK) {
        writer->status = status == KEEL_NO_MEMORY ? keel_fail_memory(writer->to->error) : status;
    }
}

// With its size, so that a reader can pass over it or keep it.
static void write_value(Writer *writer, KeelValue value)
{
    KeelCodec codec = keel_net_ids_codec(writer->to->ids);
    keel_buffer_truncate(&writer->scratch, 0);
    if (writer->status == KEEL_OK) {
        note_failure(writer, keel_codec_encode(&codec, &writer->scratch, value, writer->to->error));
    }
    keel_write_bytes(writer->out, keel_buffer_text(&writer->scratch), writer->scratch.size);
}

static void write_properties(Writer *writer, const KeelActor *actor)
{
    KeelValue values[KEEL_PROPERTY_COUNT] = {0};
    uint64_t mask = 0;
    for (KeelProperty each = 0; each < KEEL_PROPERTY_COUNT; each++) {
        if (writer->state->stamps[each] > writer->since) {
            note_failure(writer, keel_property_get(writer->world, actor, each, &values[each]));
            mask |= (uint64_t)(writer->since > 0 || values[each].type != KEEL_NIL) << each;
        }
    }
    keel_write_unsigned(writer->out, mask << 1 | writer->is_owner);
    for (KeelProperty each = 0; each < KEEL_PROPERTY_COUNT; each++) {
        if (mask >> each & 1) {
            write_value(writer, values[each]);
        }
        keel_value_release(values[each]);
    }
    writer->to->has_news = mask != 0 || writer->is_owner != writer->was_owner;
    writer->to->has_new_parent = mask >> KEEL_PROPERTY_PARENT & 1;
}

static void write_key(Writer *writer, KeelComponentNews news, uint32_t key)
{
    enum { BYTE_BITS = 8 };
    keel_write_byte(writer->out, news);
    for (size_t i = 0; i < sizeof key; i++) {
        keel_write_byte(writer->out, (uint8_t)(key >> (i * BYTE_BITS)));
    }
    writer->to->has_news = true;
}

typedef enum Selection {
    SELECT_NOTHING,
    SELECT_CHANGES,
    SELECT_ALL,
    SELECT_TO_FORGET, // the names of all, for a client that may no longer see them
} Selection;

// `noted` is NULL for a component of a part, of which only what was given is sent.
static void write_fields(Writer *writer, const KeelComponent *component,
                         const KeelComponentState *noted, Selection selection)
{
    const KeelNode *data = component->data.node;
    const KeelSchema *schema = keel_struct_schema(data);
    for (size_t i = 0; selection != SELECT_NOTHING && i < schema->field_count; i++) {
        const char *name = keel_field_name(&schema->fields[i]);
        bool is_replicated = noted && schema->fields[i].is_replicated;
        KeelValue given = keel_named(component->given, name);
        bool is_due = selection == SELECT_CHANGES
                          ? is_replicated && noted->fields[i].stamp > writer->since
                          : is_replicated || given.type != KEEL_NIL;
        if (!is_due) {
            continue;
        }
        keel_write_text(writer->out, name);
        if (selection == SELECT_TO_FORGET) {
            keel_write_bytes(writer->out, "", 0);
        } else if (is_replicated) {
            write_value(writer, keel_struct_get(data, i));
        } else {
            write_value(writer, keel_table_get(given.node, keel_integer(1)));
        }
    }
    keel_write_text(writer->out, "");
}

static bool has_changed_fields(const Writer *writer, const KeelComponentState *noted)
{
    for (size_t i = 0; i < noted->schema->field_count; i++) {
        if (noted->schema->fields[i].is_replicated && noted->fields[i].stamp > writer->since) {
            return true;
        }
    }
    return false;
}

// For a component that the client has.
static Selection select_fields(const Writer *writer, const KeelComponentState *noted)
{
    bool reaches = keel_replication_reaches(noted->mode, writer->is_owner);
    if (noted->mode_stamp > writer->since ||
        reaches != keel_replication_reaches(noted->mode, writer->was_owner)) {
        return reaches ? SELECT_ALL : SELECT_TO_FORGET;
    }
    return reaches && has_changed_fields(writer, noted) ? SELECT_CHANGES : SELECT_NOTHING;
}

static void write_component(Writer *writer, const KeelComponent *component,
                            const KeelComponentState *noted)
{
    if (noted->stamp > writer->since) {
        bool is_inherited = keel_component_is_inherited(component);
        bool reaches = keel_replication_reaches(noted->mode, writer->is_owner);
        keel_write_byte(writer->out, is_inherited ? KEEL_NEWS_INHERITED : KEEL_NEWS_ADDED);
        keel_write_text(writer->out, keel_schema_name(component->type->schema));
        keel_write_byte(writer->out, component->replication);
        write_fields(writer, component, noted, reaches ? SELECT_ALL : SELECT_NOTHING);
        writer->to->has_news = true;
        return;
    }
    Selection selection = select_fields(writer, noted);
    if (selection != SELECT_NOTHING) {
        write_key(writer, KEEL_NEWS_CHANGED, noted->key);
        write_fields(writer, component, noted, selection);
    }
}

static void write_components(Writer *writer, const KeelActor *actor)
{
    const KeelComponentState *states = writer->state->components.items;
    size_t count = writer->state->components.count;
    for (size_t i = 0; writer->since > 0 && i < count; i++) {
        if (states[i].component == 0 && states[i].stamp > writer->since) {
            write_key(writer, KEEL_NEWS_REMOVED, states[i].key);
        }
    }
    for (const KeelComponent *each = actor->components; each; each = each->next) {
        for (size_t i = 0; i < count; i++) {
            if (states[i].component == each->id) {
                write_component(writer, each, &states[i]);
            }
        }
    }
    keel_write_byte(writer->out, KEEL_NEWS_END);
}

// NULL unless the client is to build it along with its maker.
static KeelActor *built_part(const Writer *writer, const KeelPart *part)
{
    KeelActor *actor = keel_part_actor(writer->world, part);
    return actor && !keel_actor_net(actor) ? actor : NULL;
}

// Takes the value.
static void put(Writer *writer, KeelValue *table, const char *name, KeelValue value)
{
    if (writer->status == KEEL_OK && (table->type != KEEL_NIL || value.type != KEEL_NIL)) {
        note_failure(writer,
                     keel_put_named(writer->world->memory, table, name, value, writer->to->error));
    } else {
        keel_value_release(value);
    }
}

static KeelValue describe_parts(Writer *writer, const KeelOrigin *origin);

// Its difference without the fields. Nil if the prefab says it all.
static KeelValue describe_part(Writer *writer, KeelActor *part)
{
    KeelValue plan = {0};
    note_failure(writer, keel_difference_take(writer->to->prefabs, writer->world->memory, part,
                                              false, &plan, writer->to->error));
    put(writer, &plan, "overrides", (KeelValue){0});
    put(writer, &plan, "parts", describe_parts(writer, keel_actor_origin(part)));
    if (writer->status != KEEL_OK ||
        (keel_actor_is_inherited(part) && keel_table_count(plan.node) == 1)) {
        keel_value_assign(&plan, (KeelValue){0});
    }
    return plan;
}

static KeelValue describe_parts(Writer *writer, const KeelOrigin *origin)
{
    KeelValue parts = {0};
    for (size_t i = 0; writer->status == KEEL_OK && origin && i < origin->parts.count; i++) {
        KeelActor *part = built_part(writer, &origin->parts.items[i]);
        put(writer, &parts, keel_text_of(origin->parts.items[i].name),
            part ? describe_part(writer, part) : keel_boolean(false));
    }
    return parts;
}

// What a client builds the actor from, in the form of a difference.
static void write_plan(Writer *writer, const KeelOrigin *origin)
{
    KeelValue plan = {0};
    if (origin) {
        put(writer, &plan, "prefab", keel_value_retain(origin->address));
        put(writer, &plan, "groups", keel_value_retain(origin->groups));
        put(writer, &plan, "default_groups", origin->default_groups);
        put(writer, &plan, "parts", describe_parts(writer, origin));
    }
    write_value(writer, plan);
    keel_value_release(plan);
}

static void write_part_fields(Writer *writer, const KeelActor *part)
{
    for (const KeelComponent *each = part->components; each; each = each->next) {
        if (each->given.type != KEEL_NIL &&
            keel_replication_reaches(keel_component_replication(each), writer->is_owner)) {
            keel_write_flag(writer->out, true);
            write_value(writer, keel_reference(part->id));
            keel_write_text(writer->out, keel_schema_name(each->type->schema));
            write_fields(writer, each, NULL, SELECT_ALL);
        }
    }
}

static void write_parts(Writer *writer, const KeelOrigin *origin)
{
    for (size_t i = 0; origin && i < origin->parts.count; i++) {
        const KeelActor *part = built_part(writer, &origin->parts.items[i]);
        if (part) {
            write_part_fields(writer, part);
            write_parts(writer, keel_actor_origin(part));
        }
    }
}

static void write_kind(Writer *writer, const KeelActor *actor)
{
    const KeelPlayers *players = writer->to->ids->players;
    if (actor->id == players->world_state) {
        keel_write_byte(writer->out, KEEL_SPAWN_WORLD_STATE);
        return;
    }
    for (size_t i = 0; actor->flags & KEEL_ACTOR_STATE && i < players->known.count; i++) {
        if (players->known.items[i]->state == actor->id) {
            keel_write_byte(writer->out, KEEL_SPAWN_PLAYER_STATE);
            keel_write_text(writer->out, players->known.items[i]->id);
            return;
        }
    }
    keel_write_byte(writer->out, KEEL_SPAWN_ACTOR);
    write_plan(writer, keel_actor_origin(actor));
}

static KeelStatus write_actor(KeelStateWriter *to, KeelActor *actor, bool is_spawn)
{
    KeelWorld *world = to->ids->world;
    const KeelActorState *state = keel_actor_state_note(world, keel_actor_net(actor));
    if (!state) {
        return keel_fail_memory(to->error);
    }
    Writer writer = {
        .to = to,
        .out = to->out,
        .world = world,
        .state = state,
        .since = is_spawn ? 0 : to->audience.stamp,
        .was_owner = to->audience.is_owner,
        .is_owner = state->owning_player != 0 && state->owning_player == to->audience.player,
        .scratch = {.memory = world->memory},
    };
    keel_write_unsigned(to->out, keel_actor_net(actor)->id);
    if (is_spawn) {
        write_kind(&writer, actor);
    }
    write_properties(&writer, actor);
    write_components(&writer, actor);
    if (is_spawn) {
        write_parts(&writer, keel_actor_origin(actor));
        keel_write_flag(to->out, false);
    }
    note_failure(&writer, to->out->failed || writer.scratch.failed ? KEEL_NO_MEMORY : KEEL_OK);
    keel_buffer_free(&writer.scratch);
    if (writer.status == KEEL_OK) {
        to->audience.stamp = state->stamp;
        to->audience.is_owner = writer.is_owner;
    }
    return writer.status;
}

KeelStatus keel_actor_write_spawn(KeelStateWriter *writer, KeelActor *actor)
{
    return write_actor(writer, actor, true);
}

KeelStatus keel_actor_write_changes(KeelStateWriter *writer, KeelActor *actor)
{
    return write_actor(writer, actor, false);
}
