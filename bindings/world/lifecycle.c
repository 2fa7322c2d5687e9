#include "bindings/world/lifecycle.h"

#include "bindings/runtime/callbacks.h"
#include "bindings/world/component_life.h"
#include "core/world/hierarchy.h"

// A barrel that blows up the next one would otherwise run out of stack after some sixty.
enum { NESTED_ENDINGS_LIMIT = 16 };

typedef struct Ending {
    KeelActorId id;
    EndReason reason;
} Ending;

const char *end_reason_name(EndReason reason)
{
    static const char *const names[] = {
        [END_DESTROYED] = "destroyed",   [END_TRAVEL] = "travel", [END_REMOVED] = "removed",
        [END_IRRELEVANT] = "irrelevant", [END_QUIT] = "quit",
    };
    return names[reason];
}

static int push_spawned(lua_State *L, void *id)
{
    push_actor(L, *(const KeelActorId *)id);
    return 1;
}

static void announce_spawn(Runtime *runtime, KeelActorId id)
{
    KeelActor *actor = keel_world_actor(&runtime->world->core, id);
    if (actor && keel_actor_is_listed(actor) && !(actor->flags & KEEL_ACTOR_ANNOUNCED)) {
        actor->flags |= KEEL_ACTOR_ANNOUNCED;
        callbacks_call(runtime, &runtime->world->on_spawn, push_spawned, &id);
    }
}

static void reach_all(Runtime *runtime, const KeelActorId *ids, size_t count, ComponentStage stage)
{
    for (size_t i = 0; i < count; i++) {
        if (stage == STAGE_BEGIN_PLAY) {
            announce_spawn(runtime, ids[i]);
        }
        if (actor_is_valid(&runtime->world->core, ids[i])) {
            components_reach(runtime, ids[i], stage);
        }
    }
}

void actors_start(Runtime *runtime, const KeelActorId *ids, size_t count, bool is_loaded)
{
    reach_all(runtime, ids, count, STAGE_INIT);
    if (is_loaded) {
        reach_all(runtime, ids, count, STAGE_POST_LOAD);
    }
    reach_all(runtime, ids, count, STAGE_BEGIN_PLAY);
}

bool actors_start_tree(Runtime *runtime, KeelActor *root)
{
    KeelActorIds ids = {0};
    bool has_room = true;
    for (KeelActor *actor = root; actor && has_room; actor = keel_actor_walk(root, actor)) {
        has_room = keel_array_push(runtime->memory, &ids, actor->id);
    }
    actors_start(runtime, ids.items, ids.count, false);
    keel_array_free(&ids);
    return has_room;
}

// Scripts cannot attach or detach what is ending, so from here on the tree keeps its shape. A part
// that is ending already is cut loose, and left to the call that began that.
static void mark_ending(KeelWorld *world, KeelActor *actor)
{
    keel_actor_set_flag(world, actor, KEEL_ACTOR_ENDING, true);
    for (KeelActor *child = keel_actor_first_child(actor), *next; child; child = next) {
        next = keel_actor_next_sibling(child);
        if (child->flags & KEEL_ACTOR_ENDING) {
            keel_actor_detach(world, child);
        } else {
            mark_ending(world, child);
        }
    }
}

static int push_ending(lua_State *L, void *context)
{
    const Ending *ending = context;
    push_actor(L, ending->id);
    lua_pushstring(L, end_reason_name(ending->reason));
    return 2;
}

static void end_one(Runtime *runtime, KeelActor *actor, EndReason reason)
{
    Ending ending = {actor->id, reason};
    if (actor->flags & KEEL_ACTOR_ANNOUNCED) {
        callbacks_call(runtime, &runtime->world->on_destroy, push_ending, &ending);
    }
    if (actor->components) {
        components_end(runtime, actor->id, reason);
    }
    if (actor->extras) {
        registry_release_dependants(&actor->extras->dependants);
    }
}

static KeelActor *first_leaf(KeelActor *actor)
{
    while (keel_actor_first_child(actor)) {
        actor = keel_actor_first_child(actor);
    }
    return actor;
}

// Only this frees an actor that is ending, so the pointers outlast the scripts.
static void finish_ending(Runtime *runtime, Ending ending)
{
    KeelActor *root = keel_world_actor(&runtime->world->core, ending.id);
    for (KeelActor *actor = first_leaf(root); actor != root;) {
        end_one(runtime, actor, ending.reason);
        KeelActor *sibling = keel_actor_next_sibling(actor);
        actor = sibling ? first_leaf(sibling) : keel_actor_parent(actor);
    }
    end_one(runtime, root, ending.reason);
    keel_world_remove(&runtime->world->core, root);
}

void actor_destroy(Runtime *runtime, KeelActorId id, EndReason reason)
{
    World *world = runtime->world;
    if (!actor_is_valid(&world->core, id)) {
        return;
    }
    mark_ending(&world->core, keel_world_actor(&world->core, id));
    Ending ending = {id, reason};
    if (world->ending_depth >= NESTED_ENDINGS_LIMIT &&
        keel_array_push(runtime->memory, &world->endings, ending)) {
        return;
    }
    world->ending_depth++;
    finish_ending(runtime, ending);
    if (world->ending_depth == 1) {
        for (size_t i = 0; i < world->endings.count; i++) {
            finish_ending(runtime, world->endings.items[i]);
        }
        keel_array_free(&world->endings);
    }
    world->ending_depth--;
}

static bool is_spared(const KeelActor *actor, uint32_t spared)
{
    while (actor && !(actor->flags & spared)) {
        actor = keel_actor_parent(actor);
    }
    return actor != NULL;
}

// The first actor in the list, from `link` on, that is a root and is to go.
static KeelActor *next_doomed(const KeelLink *link, uint32_t spared)
{
    for (; link; link = link->next) {
        KeelActor *actor = KEEL_CONTAINER(link, KeelActor, in_world);
        if (!keel_actor_parent(actor) && !(actor->flags & (spared | KEEL_ACTOR_ENDING))) {
            return actor;
        }
    }
    return NULL;
}

void actors_destroy_all(Runtime *runtime, EndReason reason, uint32_t spared)
{
    KeelWorld *world = &runtime->world->core;
    for (KeelLink *link = spared ? world->actors.first : NULL; link; link = link->next) {
        KeelActor *actor = KEEL_CONTAINER(link, KeelActor, in_world);
        if (actor->flags & spared && !(actor->flags & KEEL_ACTOR_ENDING) &&
            !is_spared(keel_actor_parent(actor), spared)) {
            keel_actor_detach(world, actor);
        }
    }
    // Scripts may remove any actor meanwhile, so the search goes on from the last one passed over
    // if that is still there. A second round finds those that an end_play detached.
    uint64_t last_serial = world->last_serial;
    for (int round = 0; round < 2; round++) {
        KeelActor *doomed = next_doomed(world->actors.first, spared);
        while (doomed && keel_reference_serial(doomed->id) <= last_serial) {
            const KeelLink *before = doomed->in_world.previous;
            KeelActorId passed = before ? KEEL_CONTAINER(before, KeelActor, in_world)->id : 0;
            actor_destroy(runtime, doomed->id, reason);
            const KeelActor *from = keel_world_actor(world, passed);
            doomed = next_doomed(from ? &from->in_world : world->actors.first, spared);
        }
    }
}
