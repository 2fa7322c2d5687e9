#include "core/net/actor_state.h"

#include "core/net/modes.h"
#include "core/net/net_actor.h"
#include "core/prefab/tables.h"
#include "core/value/struct.h"

uint32_t keel_component_key(const KeelComponent *component)
{
    uint32_t key = 0x811c9dc5U; // FNV-1a, which the protocol fixes
    for (const char *name = keel_schema_name(component->type->schema); *name; name++) {
        key = (key ^ (unsigned char)*name) * 0x01000193U;
    }
    return key;
}

// A client cannot work out from its prefab which actor a field names, as it may lack that actor.
static bool was_given(const KeelNode *data, size_t field)
{
    return keel_struct_field_version(data, field) > 0 || keel_struct_is_overridden(data, field) ||
           keel_value_find_world_part(keel_struct_get(data, field)).type != KEEL_NIL;
}

// A table cannot hold nil, so each value is the one item of a list.
static bool keep_field(KeelComponent *component, const KeelField *field, KeelValue value)
{
    KeelMemory *memory = keel_memory_of(component);
    KeelValue box;
    if (keel_table_new(memory, &box) != KEEL_OK) {
        return false;
    }
    if (keel_table_set(box.node, keel_integer(1), value, NULL) != KEEL_OK) {
        keel_value_release(box);
        return false;
    }
    return keel_put_named(memory, &component->given, keel_field_name(field), box, NULL) == KEEL_OK;
}

bool keel_component_keep_given(const KeelWorld *world, KeelComponent *component)
{
    KeelActor *actor = component->actor;
    const KeelActor *anchor =
        actor->flags & KEEL_ACTOR_STATE ? actor : keel_net_anchor(world, actor);
    if (!anchor || keel_actor_is_replica(anchor) || component->type->is_one_sided) {
        return true;
    }
    const KeelNode *data = component->data.node;
    const KeelSchema *schema = keel_struct_schema(data);
    bool is_kept = true;
    for (size_t i = 0; i < schema->field_count; i++) {
        if (!(schema->fields[i].is_replicated && anchor == actor) && was_given(data, i)) {
            is_kept &= keep_field(component, &schema->fields[i], keel_struct_get(data, i));
        }
    }
    return is_kept;
}

// All that one call notes gets the same stamp.
typedef struct Noter {
    KeelActorState *state;
    uint64_t stamp;
} Noter;

static uint64_t stamp_change(const Noter *noter)
{
    noter->state->stamp = noter->stamp;
    return noter->stamp;
}

static void note_properties(const Noter *noter, const KeelWorld *world, const KeelNetActor *net)
{
    KeelActorState *state = noter->state;
    uint64_t prints[KEEL_PROPERTY_COUNT];
    keel_properties_fingerprint(world, net->actor, prints);
    for (size_t i = 0; i < KEEL_PROPERTY_COUNT; i++) {
        if (prints[i] != state->prints[i]) {
            state->prints[i] = prints[i];
            state->stamps[i] = stamp_change(noter);
        }
    }
    KeelReference player = keel_net_owning_player(world, net);
    if (player != state->owning_player) {
        state->owning_player = player;
        stamp_change(noter);
    }
}

static void forget_fields(KeelComponentState *noted)
{
    keel_schema_release(noted->schema);
    keel_free(noted->fields);
    noted->schema = NULL;
    noted->fields = NULL;
}

// For a new component, and for one whose fields a reload has rearranged.
static bool note_all_fields(const Noter *noter, KeelComponentState *noted, const KeelNode *data)
{
    KeelSchema *schema = keel_struct_schema(data);
    forget_fields(noted);
    noted->fields =
        keel_allocate(keel_memory_of(noter->state), schema->field_count * sizeof *noted->fields);
    if (!noted->fields) {
        return false;
    }
    noted->schema = keel_schema_retain(schema);
    noted->version = keel_struct_version(data);
    for (size_t i = 0; i < schema->field_count; i++) {
        noted->fields[i] = (KeelFieldNote){keel_struct_field_version(data, i), stamp_change(noter)};
    }
    return true;
}

static bool note_fields(const Noter *noter, KeelComponentState *noted, const KeelNode *data)
{
    const KeelSchema *schema = keel_struct_schema(data);
    if (!noted->schema || noted->schema != schema) {
        return note_all_fields(noter, noted, data);
    }
    if (keel_struct_version(data) == noted->version) {
        return true;
    }
    noted->version = keel_struct_version(data);
    for (size_t i = 0; i < schema->field_count; i++) {
        uint64_t version = keel_struct_field_version(data, i);
        if (schema->fields[i].is_replicated && version != noted->fields[i].version) {
            noted->fields[i] = (KeelFieldNote){version, stamp_change(noter)};
        }
    }
    return true;
}

// Finds the place of an earlier component of that type, or makes one. NULL when out of memory.
static KeelComponentState *place_for(KeelActorState *state, uint32_t key)
{
    for (size_t i = 0; i < state->components.count; i++) {
        if (state->components.items[i].key == key) {
            return &state->components.items[i];
        }
    }
    if (!keel_array_push(keel_memory_of(state), &state->components,
                         (KeelComponentState){.key = key})) {
        return NULL;
    }
    return &state->components.items[state->components.count - 1];
}

static KeelComponentState *note_presence(const Noter *noter, const KeelComponent *component)
{
    KeelActorState *state = noter->state;
    for (size_t i = 0; i < state->components.count; i++) {
        if (state->components.items[i].component == component->id) {
            return &state->components.items[i];
        }
    }
    KeelComponentState *noted = place_for(state, keel_component_key(component));
    if (noted) {
        forget_fields(noted);
        noted->component = component->id;
        noted->stamp = stamp_change(noter);
    }
    return noted;
}

static bool note_component(const Noter *noter, const KeelComponent *component)
{
    KeelComponentState *noted = note_presence(noter, component);
    if (!noted) {
        return false;
    }
    KeelReplication mode = keel_component_replication(component);
    if (mode != noted->mode) {
        noted->mode = mode;
        noted->mode_stamp = stamp_change(noter);
    }
    return note_fields(noter, noted, component->data.node);
}

static void note_removals(const Noter *noter, const KeelActor *actor)
{
    for (size_t i = 0; i < noter->state->components.count; i++) {
        KeelComponentState *noted = &noter->state->components.items[i];
        const KeelComponent *component = actor->components;
        while (component && component->id != noted->component) {
            component = component->next;
        }
        if (!component && noted->component != 0) {
            forget_fields(noted);
            noted->component = 0;
            noted->stamp = stamp_change(noter);
        }
    }
}

const KeelActorState *keel_actor_state_note(const KeelWorld *world, KeelNetActor *net)
{
    if (!net->content) {
        net->content = keel_allocate(world->memory, sizeof(KeelActorState));
    }
    KeelActorState *state = net->content;
    if (!state) {
        return NULL;
    }
    Noter noter = {state, state->stamp + 1};
    if (state->stamp == 0) {
        stamp_change(&noter);
    }
    note_properties(&noter, world, net);
    note_removals(&noter, net->actor);
    for (const KeelComponent *each = net->actor->components; each; each = each->next) {
        if (!each->type->is_one_sided && !note_component(&noter, each)) {
            return NULL;
        }
    }
    return state;
}

void keel_actor_state_free(KeelNetActor *net)
{
    KeelActorState *state = net->content;
    if (!state) {
        return;
    }
    for (size_t i = 0; i < state->components.count; i++) {
        forget_fields(&state->components.items[i]);
    }
    keel_array_free(&state->components);
    keel_free(state);
    net->content = NULL;
}
