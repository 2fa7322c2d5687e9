// The scripts that run as replicas come, change and go.
#include "bindings/net/motion.h"
#include "bindings/net/replicas_private.h"
#include "bindings/net/roster.h"
#include "bindings/net/shared_level.h"
#include "bindings/prefabs/instances.h"
#include "bindings/values/convert.h"
#include "bindings/values/references.h"
#include "bindings/world/component_state.h"
#include "core/prefab/tables.h"
#include "core/world/hierarchy.h"
#include "core/world/net_ties.h"

#include <stdio.h>

enum { MISFIT_WARNING_LIMIT = 10 };

static bool queue_change(void *context, KeelComponent *component, KeelValue name, KeelValue old)
{
    Replicas *replicas = context;
    if (!((Component *)component)->has_had[STAGE_BEGIN_PLAY]) {
        return true;
    }
    FieldChange change = {component_id(component), name, old};
    if (!keel_array_push(replicas->runtime->memory, &replicas->changes, change)) {
        return false;
    }
    keel_value_retain(name);
    keel_value_retain(old);
    return true;
}

static void end_component(void *context, KeelComponent *component)
{
    component_remove(((Replicas *)context)->runtime, component, END_REMOVED);
}

static void warn_of_misfit(void *context, const KeelComponent *component, const char *reason)
{
    Replicas *replicas = context;
    if (replicas->misfit_count++ < MISFIT_WARNING_LIMIT) {
        runtime_log(replicas->runtime, KEEL_LOG_WARNING,
                    "the server's %s differs from this one, so a value is left out: %s",
                    keel_schema_name(component->type->schema), reason);
    }
}

static int push_old(lua_State *L, void *change)
{
    push_value(L, field_reading(L, ((const FieldChange *)change)->old));
    return 1;
}

static void tell_of_change(Runtime *runtime, FieldChange *change)
{
    KeelComponent *component = component_resolve(runtime, change->component);
    if (component && !((Component *)component)->is_ending) {
        char method[sizeof "on_rep_" + KEEL_SCHEMA_NAME_LIMIT];
        (void)snprintf(method, sizeof method, "on_rep_%s", keel_text_of(change->name));
        component_call(component, method, push_old, change);
    }
}

// With `is_told` false, they are only dropped.
static void finish_changes(Replicas *replicas, bool is_told)
{
    for (size_t i = 0; i < replicas->changes.count; i++) {
        FieldChange change = replicas->changes.items[i];
        if (is_told) {
            tell_of_change(replicas->runtime, &change);
        }
        keel_value_release(change.name);
        keel_value_release(change.old);
    }
    keel_array_free(&replicas->changes);
}

// All have their `init` before any has its `begin_play`, as in one spawn.
static bool start_waiting(Replicas *replicas)
{
    Runtime *runtime = replicas->runtime;
    KeelActorIds *roots = &replicas->core.to_start;
    KeelActorIds ids = {0};
    bool is_listed = true;
    for (size_t i = 0; i < roots->count; i++) {
        KeelActor *root = keel_world_actor(&runtime->world->core, roots->items[i]);
        for (KeelActor *actor = root; actor; actor = keel_actor_walk(root, actor)) {
            is_listed &= keel_array_push(runtime->memory, &ids, actor->id);
        }
    }
    keel_array_free(roots);
    if (ids.count > 0) {
        roster_find_pawns(runtime);
    }
    actors_start(runtime, ids.items, ids.count, false);
    keel_array_free(&ids);
    return is_listed;
}

void replicas_catch_up(Runtime *runtime)
{
    Replicas *replicas = replicas_of(runtime);
    if (!replicas || !replicas->ids.is_client) {
        return;
    }
    KeelError error;
    if (keel_replicas_resolve(&replicas->core, &error) != KEEL_OK) {
        net_disconnect(runtime, error.message);
    } else if (!start_waiting(replicas)) {
        net_disconnect(runtime, keel_status_text(KEEL_NO_MEMORY));
    }
    finish_changes(replicas, true);
}

static KeelStatus place(Runtime *runtime, KeelActorId id, KeelReader *body, KeelError *error)
{
    KeelMotionSample sample;
    KeelActor *actor = keel_world_actor(&runtime->world->core, id);
    body->failed |= !motion_read_whole(body, &sample);
    if (actor && !body->failed && motion_place(runtime, actor, &sample) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    return keel_reader_finish(body, error);
}

static KeelStatus receive_spawn(Replicas *replicas, KeelReader *body, KeelError *error)
{
    KeelActorId id = 0;
    KeelStatus status = keel_replica_read_spawn(&replicas->core, body, &id, error);
    return status == KEEL_OK ? place(replicas->runtime, id, body, error) : status;
}

static KeelStatus receive_changes(Replicas *replicas, KeelReader *body, KeelError *error)
{
    KeelActorId id = 0;
    KeelStatus status = keel_replica_read_changes(&replicas->core, body, &id, error);
    bool has_new_parent = status == KEEL_OK && keel_reader_has_more(body);
    return has_new_parent ? place(replicas->runtime, id, body, error) : status;
}

static KeelStatus receive_end(Replicas *replicas, KeelReader *body, KeelError *error)
{
    KeelNetId id = keel_read_unsigned(body);
    EndReason reason =
        keel_read_flag(body) ? shared_level_end_reason(replicas->runtime) : END_IRRELEVANT;
    KeelStatus status = keel_reader_finish(body, error);
    if (status != KEEL_OK) {
        return status;
    }
    replicas_catch_up(replicas->runtime);
    KeelActor *actor = keel_net_ids_find(&replicas->ids, id);
    if (actor && !keel_replica_free_children(&replicas->core, actor)) {
        return keel_fail_memory(error);
    }
    actor_destroy(replicas->runtime, actor ? actor->id : 0, reason);
    return KEEL_OK;
}

// A field may change twice in what one frame brings, and `on_rep` is to see each value.
static bool has_changes_for(const Replicas *replicas, KeelReader body)
{
    const KeelActor *actor = keel_net_ids_find(&replicas->ids, keel_read_unsigned(&body));
    for (size_t i = 0; actor && i < replicas->changes.count; i++) {
        if (replicas->changes.items[i].component.actor == actor->id) {
            return true;
        }
    }
    return false;
}

KeelStatus replicas_receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                            KeelReader *body, KeelError *error)
{
    enum { WAITING_CHANGES_LIMIT = 256 }; // which keeps the search short
    (void)connection;
    Replicas *replicas = replicas_of(runtime);
    if (kind == KEEL_MESSAGE_SPAWN) {
        return receive_spawn(replicas, body, error);
    }
    if (kind == KEEL_MESSAGE_END) {
        return receive_end(replicas, body, error);
    }
    if (replicas->changes.count >= WAITING_CHANGES_LIMIT || has_changes_for(replicas, *body)) {
        replicas_catch_up(runtime);
    }
    return receive_changes(replicas, body, error);
}

// Ends the replicas, or else the client's own actors with `net`; but no state actor.
static void end_all(Runtime *runtime, bool are_replicas)
{
    KeelActorIds ids = {0};
    bool is_listed = true;
    for (KeelLink *link = runtime->world->core.net.all.first; link; link = link->next) {
        const KeelNetActor *net = KEEL_CONTAINER(link, KeelNetActor, in_all);
        if (net->is_replica == are_replicas && !(net->actor->flags & KEEL_ACTOR_STATE)) {
            is_listed &= keel_array_push(runtime->memory, &ids, net->actor->id);
        }
    }
    for (size_t i = 0; i < ids.count; i++) {
        actor_destroy(runtime, ids.items[i], END_REMOVED);
    }
    keel_array_free(&ids);
    if (!is_listed) {
        runtime_log(runtime, KEEL_LOG_ERROR, "not enough memory to end the replicated actors");
    }
}

void replicas_note_made(Replicas *replicas, const KeelNetActor *net)
{
    Runtime *runtime = replicas->runtime;
    bool is_starting = runtime->is_started && !replicas->has_seen_start;
    if (replicas->ids.is_client && (runtime->reload || is_starting)) {
        // Without memory the actor stays, as a local one.
        (void)keel_array_push(runtime->memory, &replicas->doubles, net->actor->id);
    }
}

void replicas_end_doubles(Replicas *replicas)
{
    Runtime *runtime = replicas->runtime;
    replicas->has_seen_start = runtime->is_started;
    for (size_t i = 0; i < replicas->doubles.count; i++) {
        KeelActor *actor = keel_world_actor(&runtime->world->core, replicas->doubles.items[i]);
        const KeelNetActor *net = actor ? keel_actor_net(actor) : NULL;
        if (net && !net->is_replica && !(actor->flags & KEEL_ACTOR_STATE)) {
            actor_destroy(runtime, actor->id, END_REMOVED);
        }
    }
    keel_array_free(&replicas->doubles);
}

void replicas_open_client(Replicas *replicas)
{
    replicas->has_seen_start = replicas->runtime->is_started;
    replicas->core = (KeelReplicas){
        .ids = &replicas->ids,
        .prefabs = prefabs_of(replicas->runtime),
        .hooks = {end_component, queue_change, warn_of_misfit},
        .context = replicas,
        .late.memory = replicas->runtime->memory,
    };
    end_all(replicas->runtime, false);
}

// Scripts hold on to state actors, so those stay as they last were, as this machine's own.
static void keep_state_actors(KeelWorld *world)
{
    for (KeelLink *link = world->net.all.first, *next; link; link = next) {
        next = link->next;
        const KeelNetActor *net = KEEL_CONTAINER(link, KeelNetActor, in_all);
        if (net->is_replica && net->actor->flags & KEEL_ACTOR_STATE) {
            KeelActor *actor = net->actor;
            KeelNetOptions options = net->options;
            KeelReference owner = net->owner;
            keel_net_actor_remove(world, actor);
            if (keel_net_actor_configure(world, actor, &options) == KEEL_OK) {
                keel_net_actor_set_owner(world, keel_actor_net(actor), owner, NULL);
            }
        }
    }
}

void replicas_close_client(Replicas *replicas)
{
    Runtime *runtime = replicas->runtime;
    finish_changes(replicas, false);
    keel_array_free(&replicas->doubles);
    if (!runtime->is_ended) {
        end_all(runtime, true);
        keep_state_actors(&runtime->world->core);
    }
}
