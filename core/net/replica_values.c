#include "core/net/replica_values.h"

#include "core/prefab/refs.h"
#include "core/prefab/tables.h"
#include "core/value/struct.h"
#include "core/world/hierarchy.h"

KeelStatus keel_replica_decode(KeelReplicas *replicas, KeelReader bytes, KeelValue *value,
                               KeelError *error)
{
    KeelCodec codec = keel_net_ids_codec(replicas->ids);
    KeelStatus status = keel_read_value(&bytes, &codec, replicas->late.memory, value, error);
    return status == KEEL_OK ? keel_reader_finish(&bytes, error) : status;
}

static bool is_nobody(KeelValue value)
{
    return keel_is_reference(value) && keel_reference_serial(value.reference) == 0;
}

// An actor that is not here reads as nil under a key. In a list it keeps its place, so that the
// items after it are found where the server has them.
static void clear_nobodies(KeelValue value)
{
    KeelPair pair;
    for (size_t cursor = 0; keel_is_node(value) && keel_node_next(value.node, &cursor, &pair);) {
        if (value.type != KEEL_TABLE || !is_nobody(pair.value)) {
            clear_nobodies(pair.value);
        } else if (pair.key.type != KEEL_INTEGER || pair.key.integer < 1 ||
                   (uint64_t)pair.key.integer > keel_table_length(value.node)) {
            keel_table_set(value.node, pair.key, (KeelValue){0}, NULL);
        }
    }
}

static KeelValue reading_of(const KeelWorld *world, KeelValue value)
{
    bool is_gone = value.type == KEEL_ACTOR && !keel_world_actor(world, value.reference);
    return is_gone || is_nobody(value) ? (KeelValue){0} : value;
}

static KeelComponent *component_at(const KeelWorld *world, KeelValuePlace place)
{
    const KeelActor *actor = keel_world_actor(world, place.actor);
    KeelComponent *component = actor ? actor->components : NULL;
    while (component && component->id != place.component) {
        component = component->next;
    }
    return component;
}

static KeelStatus pass_over(const KeelReplicas *replicas, const KeelComponent *component,
                            KeelStatus status, const KeelError *problem)
{
    if (status != KEEL_NO_MEMORY && replicas->hooks.misfit) {
        replicas->hooks.misfit(replicas->context, component, problem->message);
    }
    return status == KEEL_NO_MEMORY ? status : KEEL_OK;
}

// Takes the value.
static KeelStatus write_field(KeelReplicas *replicas, KeelComponent *component, size_t field,
                              KeelValue value)
{
    const KeelWorld *world = replicas->ids->world;
    KeelNode *data = component->data.node;
    KeelValue old = keel_value_retain(keel_struct_get(data, field));
    if (keel_is_node(old) && keel_value_equal(old, value)) {
        keel_value_release(value); // views of it stay alive
        keel_value_release(old);
        return KEEL_OK;
    }
    const KeelOwner *guard = keel_node_owner(data);
    KeelError problem;
    keel_node_set_owner(data, NULL);
    KeelStatus status = keel_struct_take(data, field, value, &problem);
    keel_node_set_owner(data, guard);
    KeelValue before = reading_of(world, old);
    KeelValue name = keel_struct_schema(data)->fields[field].name;
    if (status != KEEL_OK) {
        status = pass_over(replicas, component, status, &problem);
    } else if (replicas->hooks.field_changed &&
               !keel_value_equal(before, reading_of(world, keel_struct_get(data, field))) &&
               !replicas->hooks.field_changed(replicas->context, component, name, before)) {
        status = KEEL_NO_MEMORY;
    }
    keel_value_release(old);
    return status;
}

static KeelStatus base_value(KeelReplicas *replicas, const KeelComponent *component, KeelValue name,
                             KeelValue *value, KeelError *error)
{
    KeelValue base = {0};
    size_t field = 0;
    KeelStatus status = keel_component_base(replicas->prefabs, component, &base, error);
    if (status == KEEL_OK) {
        status = keel_schema_find_field(keel_struct_schema(base.node), keel_text_of(name),
                                        name.string->size, &field, error);
    }
    if (status == KEEL_OK) {
        status = keel_value_copy(replicas->late.memory, keel_struct_get(base.node, field), value);
    }
    keel_value_release(base);
    return status;
}

static KeelStatus put_field(KeelReplicas *replicas, KeelValuePlace place, KeelReader bytes,
                            KeelError *error)
{
    KeelComponent *component = component_at(replicas->ids->world, place);
    if (!component) {
        return KEEL_OK;
    }
    KeelError problem;
    KeelValue value = {0};
    size_t field = 0;
    KeelStatus status =
        keel_schema_find_field(keel_struct_schema(component->data.node), keel_text_of(place.field),
                               place.field.string->size, &field, &problem);
    if (status == KEEL_OK && bytes.size == 0) {
        status = base_value(replicas, component, place.field, &value, &problem);
    }
    if (status != KEEL_OK) {
        return pass_over(replicas, component, status, &problem);
    }
    status = bytes.size > 0 ? keel_replica_decode(replicas, bytes, &value, error) : KEEL_OK;
    if (status != KEEL_OK) {
        keel_value_release(value);
        return status;
    }
    clear_nobodies(value);
    return write_field(replicas, component, field, value);
}

static KeelStatus put_property(KeelReplicas *replicas, KeelValuePlace place, KeelReader bytes,
                               bool *is_blocked, KeelError *error)
{
    KeelWorld *world = replicas->ids->world;
    KeelActor *actor = keel_world_actor(world, place.actor);
    KeelValue value = {0};
    KeelStatus status = bytes.size ? keel_replica_decode(replicas, bytes, &value, error) : KEEL_OK;
    if (status == KEEL_OK && !(actor->flags & KEEL_ACTOR_ENDING)) {
        status = keel_property_set(replicas->prefabs, actor, place.property, value);
        *is_blocked = status == KEEL_REFUSED;
        if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
            status = *is_blocked ? KEEL_OK
                                 : keel_fail(error, KEEL_DAMAGED, "an actor's state is damaged");
        }
    }
    keel_value_release(value);
    return status;
}

static KeelStatus put(KeelReplicas *replicas, KeelValuePlace place, KeelReader bytes,
                      bool *is_blocked, KeelError *error)
{
    return place.component ? put_field(replicas, place, bytes, error)
                           : put_property(replicas, place, bytes, is_blocked, error);
}

static void block(KeelReplicas *replicas, KeelLateValue *late, bool is_blocked)
{
    late->is_blocked = is_blocked;
    if (is_blocked) {
        keel_list_append(&replicas->late.due, &late->in_due);
    }
}

KeelStatus keel_replica_take_value(KeelReplicas *replicas, KeelNetActor *net, KeelValuePlace place,
                                   KeelReader bytes, KeelError *error)
{
    KeelNetIdList named = {0};
    bool is_blocked = false;
    keel_late_values_forget(&replicas->late, net->content, place);
    replicas->ids->seen = &named;
    KeelStatus status = put(replicas, place, bytes, &is_blocked, error);
    replicas->ids->seen = NULL;
    if (status == KEEL_OK && named.count > 0) {
        KeelLateValue *late =
            keel_late_values_keep(&replicas->late, net->content, place, bytes, &named);
        if (late) {
            block(replicas, late, is_blocked);
        } else {
            status = KEEL_NO_MEMORY;
        }
    }
    keel_array_free(&named);
    return status == KEEL_NO_MEMORY ? keel_fail_memory(error) : status;
}

static KeelStatus resolve(KeelReplicas *replicas, KeelLateValue *late, KeelError *error)
{
    KeelWorld *world = replicas->ids->world;
    bool is_blocked = false;
    KeelReader bytes = {.bytes = late->bytes, .size = late->size};
    if (late->place.component) {
        return put_field(replicas, late->place, bytes, error);
    }
    KeelActor *actor = keel_world_actor(world, late->place.actor);
    KeelTransform local = keel_actor_local(world, actor);
    KeelStatus status = put_property(replicas, late->place, bytes, &is_blocked, error);
    // The server took it to be attached all along, and so has told its place in its parent.
    if (status == KEEL_OK && late->is_blocked && late->place.property == KEEL_PROPERTY_PARENT) {
        status = keel_actor_set_local(world, actor, local);
    }
    block(replicas, late, is_blocked);
    bool is_listed = keel_array_push(world->memory, &replicas->to_start, actor->id);
    return is_listed ? status : KEEL_NO_MEMORY;
}

KeelStatus keel_replicas_resolve(KeelReplicas *replicas, KeelError *error)
{
    KeelList *due = &replicas->late.due;
    KeelStatus status = KEEL_OK;
    for (size_t left = due->count; status == KEEL_OK && left > 0; left--) {
        KeelLateValue *late = KEEL_CONTAINER(due->first, KeelLateValue, in_due);
        keel_list_remove(&late->in_due);
        status = resolve(replicas, late, error);
    }
    return status == KEEL_NO_MEMORY ? keel_fail_memory(error) : status;
}
