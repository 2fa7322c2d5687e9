#include "core/net/actor_state.h"
#include "core/net/replica_values.h"
#include "core/prefab/difference.h"
#include "core/prefab/follow.h"
#include "core/prefab/tables.h"
#include "core/value/struct.h"
#include "core/world/hierarchy.h"

static const KeelOwner GUARD = {.is_replica = true};

// One message. After a failure, it does nothing more.
typedef struct Reading {
    KeelReplicas *replicas;
    KeelWorld *world;
    KeelReader *body;
    KeelNetId id;
    bool is_spawn;
    KeelStatus status;
    KeelError *error;
} Reading;

bool keel_component_is_replica(const KeelComponent *component)
{
    return keel_node_owner(component->data.node) == &GUARD;
}

static void note_failure(Reading *reading, KeelStatus status)
{
    if (reading->status == KEEL_OK) {
        reading->status = status == KEEL_NO_MEMORY ? keel_fail_memory(reading->error) : status;
    }
}

static bool is_sound(const Reading *reading)
{
    return reading->status == KEEL_OK && !reading->body->failed;
}

// Found afresh each time, as an end_play may have made it go. NULL then, and after a failure.
static KeelActor *subject(const Reading *reading)
{
    KeelActor *actor = keel_net_ids_find(reading->replicas->ids, reading->id);
    return actor && is_sound(reading) && keel_actor_net(actor)->content ? actor : NULL;
}

static void take_value(Reading *reading, KeelValuePlace place, KeelReader bytes)
{
    const KeelActor *actor = subject(reading);
    if (actor) {
        note_failure(reading, keel_replica_take_value(reading->replicas, keel_actor_net(actor),
                                                      place, bytes, reading->error));
    }
}

static void start_later(Reading *reading)
{
    const KeelActor *actor = subject(reading);
    KeelActorIds *ids = &reading->replicas->to_start;
    if (actor && !(ids->count > 0 && ids->items[ids->count - 1] == actor->id) &&
        !keel_array_push(reading->world->memory, ids, actor->id)) {
        note_failure(reading, KEEL_NO_MEMORY);
    }
}

// In a spawn, a property that is left out is nil, whatever the prefab says.
static void read_properties(Reading *reading)
{
    uint64_t head = keel_read_at_most(reading->body, (UINT64_C(2) << KEEL_PROPERTY_COUNT) - 1);
    const KeelActor *actor = subject(reading);
    for (KeelProperty each = 0; each < KEEL_PROPERTY_COUNT; each++) {
        bool is_given = head >> (each + 1) & 1;
        KeelReader bytes = is_given ? keel_read_bytes(reading->body) : (KeelReader){0};
        if (actor && (is_given || reading->is_spawn)) {
            take_value(reading, (KeelValuePlace){.actor = actor->id, .property = each}, bytes);
            start_later(reading);
        }
    }
    KeelNetActor *net = actor ? keel_actor_net(actor) : NULL;
    if (net && net->is_owned_here != (head & 1)) {
        net->is_owned_here = head & 1;
        keel_net_actor_notify(reading->world, net, KEEL_NET_OWNED);
    }
}

// Passes over them if the component is NULL.
static void read_fields(Reading *reading, const KeelComponent *component)
{
    for (;;) {
        char name[KEEL_SCHEMA_NAME_LIMIT + 1];
        keel_read_text(reading->body, name, sizeof name);
        if (!is_sound(reading) || name[0] == '\0') {
            return;
        }
        KeelReader bytes = keel_read_bytes(reading->body);
        if (component) {
            KeelValuePlace place = {.actor = component->actor->id, .component = component->id};
            note_failure(reading,
                         keel_string_new(reading->world->memory, name, strlen(name), &place.field));
            take_value(reading, place, bytes);
            keel_value_release(place.field);
        }
    }
}

static KeelComponent *read_key(Reading *reading)
{
    enum { BYTE_BITS = 8 };
    uint32_t key = 0;
    for (size_t i = 0; i < sizeof key; i++) {
        key |= (uint32_t)keel_read_byte(reading->body) << (i * BYTE_BITS);
    }
    const KeelActor *actor = subject(reading);
    KeelComponent *component = actor ? actor->components : NULL;
    while (component &&
           !(keel_component_is_replica(component) && keel_component_key(component) == key)) {
        component = component->next;
    }
    return component;
}

static void remove_component(Reading *reading, KeelComponent *component)
{
    KeelReplicas *replicas = reading->replicas;
    if (!component) {
        return;
    }
    KeelList *holder = keel_actor_net(component->actor)->content;
    keel_late_values_forget_component(&replicas->late, holder, component->id);
    if (replicas->hooks.remove_component) {
        replicas->hooks.remove_component(replicas->context, component);
    } else {
        keel_component_remove(reading->world, component);
    }
}

// One that this machine's scripts have added becomes the server's, so what they hold stays good.
static bool can_adopt(const KeelComponent *component, KeelComponentNews news)
{
    return !keel_component_is_replica(component) &&
           (news == KEEL_NEWS_INHERITED || !keel_component_is_inherited(component));
}

// NULL for a type that only the server has.
static KeelComponent *add_component(Reading *reading, const char *name, KeelComponentNews news)
{
    KeelActor *actor = subject(reading);
    KeelComponent *component = actor ? keel_component_named(actor, name) : NULL;
    if (component && !can_adopt(component, news)) {
        remove_component(reading, component);
        actor = subject(reading);
        component = actor ? keel_component_named(actor, name) : NULL;
    }
    KeelComponentType *type = keel_type_named(reading->world, name);
    if (actor && type && !component) {
        note_failure(reading, keel_component_add(reading->world, actor, type, (KeelValue){0},
                                                 &component, reading->error));
    }
    if (component) {
        keel_node_set_owner(component->data.node, &GUARD);
        start_later(reading);
    }
    return component;
}

static void read_added(Reading *reading, KeelComponentNews news)
{
    KeelFullName name;
    keel_read_text(reading->body, name.text, sizeof name.text);
    uint64_t mode = keel_read_at_most(reading->body, KEEL_REPLICATION_EVERYONE);
    KeelComponent *component = add_component(reading, name.text, news);
    if (component) {
        component->replication = (KeelReplication)mode;
    }
    read_fields(reading, component);
}

static void read_components(Reading *reading)
{
    while (is_sound(reading)) {
        KeelComponentNews news = keel_read_at_most(reading->body, KEEL_NEWS_INHERITED);
        switch (news) {
        case KEEL_NEWS_END:
            return;
        case KEEL_NEWS_CHANGED:
            read_fields(reading, read_key(reading));
            break;
        case KEEL_NEWS_REMOVED:
            remove_component(reading, read_key(reading));
            break;
        default:
            read_added(reading, news);
        }
    }
}

static bool has_replicated_field(const KeelSchema *schema)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].is_replicated) {
            return true;
        }
    }
    return false;
}

// A state actor was here before, and may have components that are this machine's own business.
static bool is_left_over(const KeelComponent *component)
{
    return !keel_component_is_replica(component) && !component->type->is_one_sided &&
           (!(component->actor->flags & KEEL_ACTOR_STATE) ||
            has_replicated_field(component->type->schema));
}

// Those that the server's actor lacks. What an end_play adds meanwhile stays.
static void remove_left_overs(Reading *reading)
{
    KeelHandle last = keel_handle_generate();
    KeelHandle done = 0;
    for (const KeelActor *actor; (actor = subject(reading));) {
        KeelComponent *component = actor->components;
        while (component &&
               !(component->id > done && component->id < last && is_left_over(component))) {
            component = component->next;
        }
        if (!component) {
            return;
        }
        done = component->id;
        remove_component(reading, component);
    }
}

static KeelValue read_value(Reading *reading)
{
    KeelValue value = {0};
    KeelReader bytes = keel_read_bytes(reading->body);
    if (is_sound(reading)) {
        note_failure(reading,
                     keel_replica_decode(reading->replicas, bytes, &value, reading->error));
    }
    return value;
}

static void read_parts(Reading *reading)
{
    while (is_sound(reading) && keel_read_flag(reading->body)) {
        KeelValue named = read_value(reading);
        KeelActor *part =
            named.type == KEEL_ACTOR ? keel_world_actor(reading->world, named.reference) : NULL;
        keel_value_release(named);
        KeelFullName type;
        keel_read_text(reading->body, type.text, sizeof type.text);
        bool is_own = part && keel_net_anchor(reading->world, part) == subject(reading);
        read_fields(reading, is_own ? keel_component_named(part, type.text) : NULL);
    }
}

static void make_replica(Reading *reading, KeelActor *actor)
{
    if (keel_actor_is_replica(actor)) {
        reading->body->failed = true;
        return;
    }
    KeelList *holder = keel_allocate(reading->world->memory, sizeof *holder);
    note_failure(reading, holder ? keel_net_actor_make_replica(reading->world, actor, reading->id,
                                                               reading->error)
                                 : KEEL_NO_MEMORY);
    if (reading->status != KEEL_OK) {
        keel_free(holder);
        return;
    }
    keel_actor_net(actor)->content = holder;
    keel_late_values_arrive(&reading->replicas->late, reading->id);
}

static void build_from(Reading *reading, KeelActor *actor, KeelValue plan)
{
    KeelPrefabs *prefabs = reading->replicas->prefabs;
    KeelChanges changes = {0};
    if (keel_value_find_world_part(plan).type != KEEL_NIL) {
        reading->body->failed = true;
        return;
    }
    note_failure(reading, keel_difference_restore(prefabs, actor, plan, reading->error));
    if (is_sound(reading)) {
        note_failure(reading,
                     keel_instances_follow(prefabs, &actor->id, 1, &changes, reading->error));
    }
    keel_changes_free(&changes);
    // A prefab that only the server has: the actor does without what that would have added.
    if (actor->flags & KEEL_ACTOR_ABSENT) {
        keel_origin_free(keel_actor_origin(actor));
        keel_actor_set_flag(reading->world, actor, KEEL_ACTOR_ABSENT, false);
    }
}

static void build_actor(Reading *reading)
{
    KeelValue plan = read_value(reading);
    KeelActor *actor = NULL;
    if (is_sound(reading)) {
        note_failure(reading, keel_world_add(reading->world, reading->world->memory, (KeelVec3){0},
                                             &actor, reading->error));
    }
    if (actor && plan.type != KEEL_NIL) {
        build_from(reading, actor, plan);
    }
    keel_value_release(plan);
    if (actor && is_sound(reading)) {
        make_replica(reading, actor);
    }
    if (actor && !is_sound(reading)) {
        keel_world_remove(reading->world, actor);
    }
}

// NULL after a failure.
static KeelActorId *read_player_state(Reading *reading)
{
    char id[KEEL_PLAYER_TEXT_LIMIT + 1];
    KeelPlayer *player = NULL;
    keel_read_text(reading->body, id, sizeof id);
    if (!is_sound(reading)) {
        return NULL;
    }
    KeelStatus status =
        keel_players_know(reading->replicas->ids->players, id, &player, reading->error);
    note_failure(reading, status == KEEL_INVALID ? KEEL_DAMAGED : status);
    return status == KEEL_OK ? &player->state : NULL;
}

static void read_actor(Reading *reading)
{
    KeelSpawnKind kind = keel_read_at_most(reading->body, KEEL_SPAWN_PLAYER_STATE);
    if (kind == KEEL_SPAWN_ACTOR) {
        build_actor(reading);
        return;
    }
    KeelActorId *state = kind == KEEL_SPAWN_WORLD_STATE
                             ? &reading->replicas->ids->players->world_state
                             : read_player_state(reading);
    if (state && is_sound(reading)) {
        note_failure(reading, keel_state_actor_ensure(reading->world, state, reading->error));
    }
    if (state && is_sound(reading)) {
        make_replica(reading, keel_world_actor(reading->world, *state));
    }
}

static Reading begin(KeelReplicas *replicas, KeelReader *body, bool is_spawn, KeelError *error)
{
    KeelNetId id = keel_read_at_most(body, INT64_MAX);
    body->failed |= id == 0;
    return (Reading){replicas, replicas->ids->world, body, id, is_spawn, KEEL_OK, error};
}

static KeelStatus finish(const Reading *reading, KeelActorId *actor)
{
    *actor = subject(reading) ? subject(reading)->id : 0;
    return reading->status == KEEL_OK ? keel_reader_check(reading->body, reading->error)
                                      : reading->status;
}

KeelStatus keel_replica_read_spawn(KeelReplicas *replicas, KeelReader *body, KeelActorId *actor,
                                   KeelError *error)
{
    Reading reading = begin(replicas, body, true, error);
    read_actor(&reading);
    read_properties(&reading);
    read_components(&reading);
    remove_left_overs(&reading);
    read_parts(&reading);
    return finish(&reading, actor);
}

KeelStatus keel_replica_read_changes(KeelReplicas *replicas, KeelReader *body, KeelActorId *actor,
                                     KeelError *error)
{
    Reading reading = begin(replicas, body, false, error);
    read_properties(&reading);
    read_components(&reading);
    return finish(&reading, actor);
}

bool keel_replica_free_children(KeelReplicas *replicas, KeelActor *actor)
{
    KeelWorld *world = replicas->ids->world;
    bool is_listed = true;
    for (KeelActor *child = keel_actor_first_child(actor), *next; child; child = next) {
        next = keel_actor_next_sibling(child);
        if (!keel_actor_is_replica(child)) {
            is_listed &= keel_replica_free_children(replicas, child);
        } else if (!(child->flags & KEEL_ACTOR_ENDING)) {
            keel_actor_detach(world, child);
            is_listed &= keel_array_push(world->memory, &replicas->to_start, child->id);
        }
    }
    return is_listed;
}

void keel_replica_release(KeelReplicas *replicas, KeelNetActor *net)
{
    if (net->content) {
        keel_late_values_forget_all(&replicas->late, net->content);
    }
    keel_free(net->content);
    net->content = NULL;
    for (KeelComponent *each = net->actor->components; each; each = each->next) {
        keel_node_set_owner(each->data.node, NULL);
    }
}

void keel_replicas_free(KeelReplicas *replicas)
{
    keel_late_values_free(&replicas->late);
    keel_array_free(&replicas->to_start);
}
