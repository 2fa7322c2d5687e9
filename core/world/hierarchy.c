#include "core/world/hierarchy.h"

#include "core/world/names.h"
#include "core/world/transform.h"

static KeelActor *sibling_at(const KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, KeelActorExtras, in_parent)->actor : NULL;
}

KeelActor *keel_actor_parent(const KeelActor *actor)
{
    return actor->extras ? actor->extras->parent : NULL;
}

KeelActor *keel_actor_first_child(const KeelActor *actor)
{
    return actor->extras ? sibling_at(actor->extras->children.first) : NULL;
}

KeelActor *keel_actor_next_sibling(const KeelActor *actor)
{
    return actor->extras ? sibling_at(actor->extras->in_parent.next) : NULL;
}

KeelActor *keel_actor_walk(const KeelActor *root, const KeelActor *actor)
{
    KeelActor *next = keel_actor_first_child(actor);
    for (; !next && actor != root; actor = keel_actor_parent(actor)) {
        next = keel_actor_next_sibling(actor);
    }
    return next;
}

static KeelActor *first_among_children(const KeelActor *parent, const KeelList *bearers)
{
    KeelActor *child = keel_actor_first_child(parent);
    while (child && (child->extras->in_name.list != bearers || child->flags & KEEL_ACTOR_ABSENT)) {
        child = keel_actor_next_sibling(child);
    }
    return child;
}

// Only the order of the children can decide between two of them.
static KeelActor *first_among_bearers(const KeelActor *parent, const KeelList *bearers)
{
    KeelActor *found = NULL;
    for (KeelLink *link = bearers->first; link; link = link->next) {
        const KeelActorExtras *bearer = KEEL_CONTAINER(link, KeelActorExtras, in_name);
        if (bearer->parent != parent || bearer->actor->flags & KEEL_ACTOR_ABSENT) {
            continue;
        }
        if (found) {
            return first_among_children(parent, bearers);
        }
        found = bearer->actor;
    }
    return found;
}

// It searches the shorter list: a level has many children, and a common name many bearers.
static KeelActor *follow_step(const KeelWorld *world, const KeelActor *actor, const char *step,
                              size_t size)
{
    if (size == 2 && memcmp(step, "..", size) == 0) {
        return keel_actor_parent(actor);
    }
    const KeelList *bearers = keel_world_bearers(world, step, size);
    if (!bearers || !actor->extras) {
        return NULL;
    }
    return bearers->count < actor->extras->children.count ? first_among_bearers(actor, bearers)
                                                          : first_among_children(actor, bearers);
}

KeelActor *keel_actor_child(const KeelWorld *world, KeelActor *actor, const char *path)
{
    while (actor && *path) {
        size_t size = strcspn(path, "/");
        actor = size == 1 && *path == '.' ? actor : follow_step(world, actor, path, size);
        path += size + (path[size] == '/');
    }
    return actor;
}

KeelTransform keel_actor_transform(const KeelWorld *world, const KeelActor *actor)
{
    KeelTransform transform = KEEL_IDENTITY;
    transform.position = keel_actor_position(world, actor);
    if (actor->extras) {
        transform.rotation = actor->extras->rotation;
        transform.scale = actor->extras->scale;
    }
    return transform;
}

KeelTransform keel_actor_local(const KeelWorld *world, const KeelActor *actor)
{
    return keel_actor_parent(actor) ? actor->extras->local : keel_actor_transform(world, actor);
}

// Gives an actor that has extras its world transform, and brings its children along.
static void place(KeelWorld *world, KeelActor *actor, KeelTransform transform)
{
    keel_space_move(&world->space, keel_reference_slot(actor->id), transform.position);
    actor->extras->rotation = transform.rotation;
    actor->extras->scale = transform.scale;
    for (KeelActor *child = keel_actor_first_child(actor); child;
         child = keel_actor_next_sibling(child)) {
        place(world, child, keel_transform_compose(transform, child->extras->local));
    }
}

// Only what changes is worked back to the parent's space, so that rounding leaves the rest alone.
static void place_in_world(KeelWorld *world, KeelActor *actor, KeelTransform transform)
{
    KeelActorExtras *extras = actor->extras;
    if (extras->parent) {
        KeelTransform old = keel_actor_transform(world, actor);
        KeelTransform *local = &extras->local;
        KeelTransform found =
            keel_transform_relative(keel_actor_transform(world, extras->parent), transform, *local);
        local->position =
            keel_vec3_equal(old.position, transform.position) ? local->position : found.position;
        local->rotation =
            keel_vec3_equal(old.rotation, transform.rotation) ? local->rotation : found.rotation;
        local->scale = keel_vec3_equal(old.scale, transform.scale) ? local->scale : found.scale;
    }
    place(world, actor, transform);
}

void keel_actor_set_position(KeelWorld *world, KeelActor *actor, KeelVec3 position)
{
    position = keel_vec3_limit(position);
    if (!actor->extras) {
        keel_space_move(&world->space, keel_reference_slot(actor->id), position);
        return;
    }
    KeelTransform transform = keel_actor_transform(world, actor);
    transform.position = position;
    place_in_world(world, actor, transform);
}

KeelStatus keel_actor_set_transform(KeelWorld *world, KeelActor *actor, KeelTransform transform)
{
    if (!actor->extras && keel_vec3_equal(transform.rotation, KEEL_IDENTITY.rotation) &&
        keel_vec3_equal(transform.scale, KEEL_IDENTITY.scale)) {
        keel_actor_set_position(world, actor, transform.position);
        return KEEL_OK;
    }
    if (!keel_actor_extras(actor)) {
        return KEEL_NO_MEMORY;
    }
    place_in_world(world, actor, keel_transform_limit(transform));
    return KEEL_OK;
}

KeelStatus keel_actor_set_local(KeelWorld *world, KeelActor *actor, KeelTransform local)
{
    const KeelActor *parent = keel_actor_parent(actor);
    if (!parent) {
        return keel_actor_set_transform(world, actor, local);
    }
    actor->extras->local = keel_transform_limit(local);
    place(world, actor,
          keel_transform_compose(keel_actor_transform(world, parent), actor->extras->local));
    return KEEL_OK;
}

// A move of a parent or a child involves the other.
static void update_watch(KeelWorld *world, const KeelActor *actor)
{
    bool has_family = keel_actor_parent(actor) || keel_actor_first_child(actor);
    keel_space_set_watched(&world->space, keel_reference_slot(actor->id), has_family);
}

// An actor's relevancy may be that of any ancestor.
static void tell_network(KeelWorld *world, KeelActor *root)
{
    for (KeelActor *actor = root; actor; actor = keel_actor_walk(root, actor)) {
        if (keel_actor_net(actor)) {
            keel_net_actor_notify(world, keel_actor_net(actor), KEEL_NET_TIED);
        }
    }
}

static void set_parent(KeelWorld *world, KeelActor *child, KeelActor *parent)
{
    KeelActor *former = child->extras->parent;
    keel_list_remove(&child->extras->in_parent);
    child->extras->parent = parent;
    if (parent) {
        keel_list_append(&parent->extras->children, &child->extras->in_parent);
        update_watch(world, parent);
    }
    if (former) {
        update_watch(world, former);
    }
    update_watch(world, child);
    keel_actor_update_activity(world, child);
    if (world->net.observers.count > 0) {
        tell_network(world, child);
    }
}

static int count_levels(const KeelActor *actor)
{
    int most = 0;
    for (const KeelActor *child = keel_actor_first_child(actor); child;
         child = keel_actor_next_sibling(child)) {
        int levels = count_levels(child);
        most = levels > most ? levels : most;
    }
    return most + 1;
}

KeelStatus keel_actor_attach(KeelWorld *world, KeelActor *child, KeelActor *parent,
                             KeelError *error)
{
    int levels = count_levels(child);
    const KeelActor *above = parent;
    do {
        if (above == child) {
            return keel_fail(error, KEEL_REFUSED, "attaching %s to %s would make a cycle",
                             keel_actor_label(world, child->id).text,
                             keel_actor_label(world, parent->id).text);
        }
        levels++;
        above = keel_actor_parent(above);
    } while (above);
    if (levels > KEEL_HIERARCHY_DEPTH_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "attaching %s would make more than %d levels",
                         keel_actor_label(world, child->id).text, KEEL_HIERARCHY_DEPTH_LIMIT);
    }
    if (!keel_actor_extras(child) || !keel_actor_extras(parent)) {
        return keel_fail_memory(error);
    }
    child->extras->local = keel_transform_relative(
        keel_actor_transform(world, parent), keel_actor_transform(world, child), KEEL_IDENTITY);
    set_parent(world, child, parent);
    return KEEL_OK;
}

void keel_actor_detach(KeelWorld *world, KeelActor *child)
{
    if (keel_actor_parent(child)) {
        set_parent(world, child, NULL);
    }
}

static void move_with_family(void *context, uint32_t slot, KeelVec3 displacement)
{
    KeelWorld *world = context;
    KeelActor *actor = world->slots.items[slot];
    KeelVec3 from = keel_actor_position(world, actor);
    keel_actor_set_position(
        world, actor,
        (KeelVec3){from.x + displacement.x, from.y + displacement.y, from.z + displacement.z});
}

void keel_world_integrate(KeelWorld *world, double seconds)
{
    keel_space_integrate(&world->space, seconds, move_with_family, world);
}
