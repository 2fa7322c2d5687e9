#include "bindings/modules/l_actor.h"

#include "bindings/modules/l_component.h"
#include "bindings/modules/l_net_actor.h"
#include "bindings/modules/l_prefab.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/lifecycle.h"
#include "bindings/world/overlap_events.h"
#include "core/collision/slide.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "core/world/net_ties.h"

/// A thing in the world. It lives until it is destroyed, and is always the same Lua value, so it
/// can be a table's key. After that, any use but `id`, `is_valid` and `destroy` raises.
/// @class keel.Actor
/// @field id integer for this run only
/// @field name? string

static int get_id(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)keel_reference_serial(check_actor_id(L, 1)));
    return 1;
}

static int get_name(lua_State *L)
{
    const char *name = keel_actor_name(check_actor(L, 1));
    lua_pushstring(L, name);
    return 1;
}

/// Whether it has not been destroyed. Once false, it stays so.
/// @method keel.Actor:is_valid
/// @return boolean valid
static int l_actor_is_valid(lua_State *L)
{
    lua_pushboolean(L, actor_is_valid(peek_world(L), check_actor_id(L, 1)));
    return 1;
}

static void refuse_to_destroy_replicas(lua_State *L, const KeelActor *root)
{
    bool has_replicas = peek_world(L)->net.replicas_by_id.count > 0;
    for (const KeelActor *each = root; has_replicas && each; each = keel_actor_walk(root, each)) {
        refuse_replica(L, each, "destroy");
    }
}

/// Destroys it and its children. Harmless when repeated.
/// @method keel.Actor:destroy
static int l_actor_destroy(lua_State *L)
{
    KeelActorId id = check_actor_id(L, 1);
    const KeelActor *actor = keel_world_actor(world_of(L), id);
    if (actor && actor->flags & KEEL_ACTOR_STATE) {
        raise_error(L, "a state actor cannot be destroyed; remove its components instead");
    }
    if (actor_is_valid(world_of(L), id)) {
        refuse_to_destroy_replicas(L, actor);
    }
    actor_destroy(runtime_of(L), id, END_DESTROYED);
    return 0;
}

/// Where it is, in world space.
/// @method keel.Actor:position
/// @return number x, number y, number z
static int l_actor_position(lua_State *L)
{
    uint32_t slot = keel_reference_slot(check_present_actor(L, 1));
    return push_vec3(L, keel_space_position(&peek_world(L)->space, slot));
}

/// Puts it somewhere in world space. Its children come along.
/// @method keel.Actor:set_position
/// @param x number
/// @param y number
/// @param z? number stays as it is if left out
static int l_actor_set_position(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelActor *actor = check_actor(L, 1);
    keel_actor_set_position(world, actor, check_vec3(L, 2, keel_actor_position(world, actor).z));
    return 0;
}

/// Moves it by a distance in world space.
/// @method keel.Actor:move
/// @param dx number
/// @param dy number
/// @param dz? number
static int l_actor_move(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelActor *actor = check_actor(L, 1);
    KeelVec3 from = keel_actor_position(world, actor);
    KeelVec3 by = check_vec3(L, 2, 0);
    keel_actor_set_position(world, actor, (KeelVec3){from.x + by.x, from.y + by.y, from.z + by.z});
    return 0;
}

/// Moves it as far as solid shapes and solid tiles allow, sliding along them. It needs a shape.
/// `by` is the first actor that was in its way, and nil if only tiles were.
/// @method keel.Actor:slide
/// @param dx number
/// @param dy number
/// @return boolean blocked, keel.Actor? by
static int l_actor_slide(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelActorId id = check_present_actor(L, 1);
    double dx = check_coordinate(L, 2);
    double dy = check_coordinate(L, 3);
    KeelSlide slide;
    KeelError error;
    if (keel_actor_slide(world, id, dx, dy, &slide, &error) != KEEL_OK) {
        raise_error(L, "%s: %s", keel_actor_label(world, id).text, error.message);
    }
    lua_pushboolean(L, slide.is_blocked);
    push_actor(L, slide.blocker);
    return 2;
}

/// Where it is relative to its parent, or in world space if it has none.
/// @method keel.Actor:local_position
/// @return number x, number y, number z
static int l_actor_local_position(lua_State *L)
{
    return push_vec3(L, keel_actor_local(peek_world(L), check_actor(L, 1)).position);
}

/// Puts it somewhere relative to its parent.
/// @method keel.Actor:set_local_position
/// @param x number
/// @param y number
/// @param z? number stays as it is if left out
static int l_actor_set_local_position(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelActor *actor = check_actor(L, 1);
    KeelTransform local = keel_actor_local(world, actor);
    local.position = check_vec3(L, 2, local.position.z);
    check_status(L, keel_actor_set_local(world, actor, local));
    return 0;
}

/// How it is turned in world space, in radians. Yaw turns X towards Y.
/// @method keel.Actor:rotation
/// @return number yaw, number pitch, number roll
static int l_actor_rotation(lua_State *L)
{
    return push_vec3(L, keel_actor_transform(peek_world(L), check_actor(L, 1)).rotation);
}

/// Turns it in world space. An angle that is left out stays as it is.
/// @method keel.Actor:set_rotation
/// @param yaw number
/// @param pitch? number
/// @param roll? number
static int l_actor_set_rotation(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelActor *actor = check_actor(L, 1);
    KeelTransform transform = keel_actor_transform(world, actor);
    transform.rotation.x = check_number(L, 2);
    transform.rotation.y = luaL_opt(L, check_number, 3, transform.rotation.y);
    transform.rotation.z = luaL_opt(L, check_number, 4, transform.rotation.z);
    check_status(L, keel_actor_set_transform(world, actor, transform));
    return 0;
}

/// Its scale in world space.
/// @method keel.Actor:scale
/// @return number x, number y, number z
static int l_actor_scale(lua_State *L)
{
    return push_vec3(L, keel_actor_transform(peek_world(L), check_actor(L, 1)).scale);
}

/// Scales it in world space. One number scales all three axes.
/// @method keel.Actor:set_scale
/// @param x number
/// @param y? number
/// @param z? number stays as it is if only this is left out
static int l_actor_set_scale(lua_State *L)
{
    KeelWorld *world = world_of(L);
    KeelActor *actor = check_actor(L, 1);
    KeelTransform transform = keel_actor_transform(world, actor);
    double x = check_number(L, 2);
    bool is_uniform = lua_isnoneornil(L, 3) && lua_isnoneornil(L, 4);
    transform.scale = is_uniform ? (KeelVec3){x, x, x} : check_vec3(L, 2, transform.scale.z);
    check_status(L, keel_actor_set_transform(world, actor, transform));
    return 0;
}

/// Its own velocity in world space, in units a second.
/// @method keel.Actor:velocity
/// @return number x, number y, number z
static int l_actor_velocity(lua_State *L)
{
    uint32_t slot = keel_reference_slot(check_present_actor(L, 1));
    return push_vec3(L, keel_space_velocity(&peek_world(L)->space, slot));
}

/// Gives it a velocity, by which Keel moves it every frame, after the ticks.
/// @method keel.Actor:set_velocity
/// @param x number
/// @param y number
/// @param z? number stays as it is if left out
__attribute__((flatten)) static int l_actor_set_velocity(lua_State *L)
{
    KeelSpace *space = &world_of(L)->space;
    uint32_t slot = keel_reference_slot(check_present_actor(L, 1));
    KeelVec3 velocity = check_vec3(L, 2, keel_space_velocity(space, slot).z);
    check_memory(L, keel_space_set_velocity(space, slot, velocity));
    return 0;
}

/// Gives it a tag, such as `Team.Red`.
/// @method keel.Actor:add_tag
/// @param tag string
static int l_actor_add_tag(lua_State *L)
{
    KeelActor *actor = check_actor(L, 1);
    check_status(L, keel_actor_add_tag(world_of(L), actor, check_tag(L, 2)));
    return 0;
}

/// Takes exactly that tag away, if it has it.
/// @method keel.Actor:remove_tag
/// @param tag string
static int l_actor_remove_tag(lua_State *L)
{
    KeelActor *actor = check_actor(L, 1);
    keel_actor_remove_tag(world_of(L), actor, check_tag(L, 2));
    return 0;
}

/// Whether it has that tag or one below it: `Team.Red` answers for `Team`.
/// @method keel.Actor:has_tag
/// @param tag string
/// @return boolean has
static int l_actor_has_tag(lua_State *L)
{
    const KeelActor *actor = check_actor(L, 1);
    lua_pushboolean(L, keel_actor_has_tag(actor, keel_world_tag(peek_world(L), check_tag(L, 2))));
    return 1;
}

/// Its tags, in the order they were added.
/// @method keel.Actor:tags
/// @return string[] tags
static int l_actor_tags(lua_State *L)
{
    const KeelActor *actor = check_actor(L, 1);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const KeelTagging *tagging = actor->tags; tagging; tagging = tagging->next) {
        lua_pushstring(L, tagging->tag->spelling);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

// An inactive parent switches its children off, and another one may switch them on again.
static void start_tree(lua_State *L, KeelActor *root, uint32_t old_flags)
{
    if ((root->flags ^ old_flags) & KEEL_ACTOR_INACTIVE) {
        check_memory(L, actors_start_tree(runtime_of(L), root));
    }
}

/// Makes it a child, where it stands. It then follows its parent, and is destroyed with it.
/// @method keel.Actor:attach
/// @param parent keel.Actor
static int l_actor_attach(lua_State *L)
{
    KeelActor *child = check_valid_actor(L, 1);
    KeelActor *parent = check_valid_actor(L, 2);
    uint32_t flags = child->flags;
    if (flags & KEEL_ACTOR_STATE) {
        raise_error(L, "a state actor cannot be attached; attach to it instead");
    }
    refuse_replica(L, child, "attach");
    KeelError error;
    check_result(L, keel_actor_attach(world_of(L), child, parent, &error), &error);
    start_tree(L, child, flags);
    return 0;
}

/// Frees it from its parent, if any, where it stands.
/// @method keel.Actor:detach
static int l_actor_detach(lua_State *L)
{
    KeelActor *child = check_valid_actor(L, 1);
    uint32_t flags = child->flags;
    refuse_replica(L, child, "detach");
    keel_actor_detach(world_of(L), child);
    start_tree(L, child, flags);
    return 0;
}

static int push_found(lua_State *L, const KeelActor *actor)
{
    push_actor(L, actor ? actor->id : 0);
    return 1;
}

/// The actor that it is attached to.
/// @method keel.Actor:parent
/// @return keel.Actor? parent
static int l_actor_parent(lua_State *L)
{
    return push_found(L, keel_actor_parent(check_actor(L, 1)));
}

/// Its children, inactive ones too, in the order they were attached.
/// @method keel.Actor:children
/// @return keel.Actor[] children
static int l_actor_children(lua_State *L)
{
    const KeelActor *actor = check_actor(L, 1);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const KeelActor *child = keel_actor_first_child(actor); child;
         child = keel_actor_next_sibling(child)) {
        if (!(child->flags & ~actor->flags & (KEEL_ACTOR_ENDING | KEEL_ACTOR_ABSENT))) {
            push_actor(L, child->id);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

/// The actor at a path of names such as `"room_a/chest"`, where `..` is the parent.
/// @method keel.Actor:child
/// @param path string
/// @return keel.Actor? child
static int l_actor_child(lua_State *L)
{
    KeelActor *actor = check_actor(L, 1);
    return push_found(L, keel_actor_child(world_of(L), actor, check_text(L, 2)));
}

static int set_flag(lua_State *L, KeelActorFlag flag, bool when)
{
    KeelActor *actor = check_actor(L, 1);
    keel_actor_set_flag(world_of(L), actor, flag, check_boolean(L, 2) == when);
    return 0;
}

static int push_flag(lua_State *L, KeelActorFlag flag, bool when)
{
    lua_pushboolean(L, ((check_actor(L, 1)->flags & flag) != 0) == when);
    return 1;
}

/// Hides it, or shows it again.
/// @method keel.Actor:set_hidden
/// @param hidden boolean
static int l_actor_set_hidden(lua_State *L)
{
    return set_flag(L, KEEL_ACTOR_HIDDEN, true);
}

/// Whether it is hidden itself, whatever its parent is.
/// @method keel.Actor:is_hidden
/// @return boolean is_hidden
static int l_actor_is_hidden(lua_State *L)
{
    return push_flag(L, KEEL_ACTOR_HIDDEN, true);
}

/// Says whether it takes part in collision.
/// @method keel.Actor:set_collision
/// @param collides boolean
static int l_actor_set_collision(lua_State *L)
{
    return set_flag(L, KEEL_ACTOR_NO_COLLISION, false);
}

/// Whether its own collision is on.
/// @method keel.Actor:has_collision
/// @return boolean has_collision
static int l_actor_has_collision(lua_State *L)
{
    return push_flag(L, KEEL_ACTOR_NO_COLLISION, false);
}

/// Says whether it, and its children, outlive a travel.
/// @method keel.Actor:set_persistent
/// @param persistent boolean
static int l_actor_set_persistent(lua_State *L)
{
    return set_flag(L, KEEL_ACTOR_PERSISTENT, true);
}

/// Whether it is persistent itself, whatever its parent is.
/// @method keel.Actor:is_persistent
/// @return boolean is_persistent
static int l_actor_is_persistent(lua_State *L)
{
    return push_flag(L, KEEL_ACTOR_PERSISTENT, true);
}

/// Says who caused it, such as the pawn that fired a bullet.
/// @method keel.Actor:set_instigator
/// @param instigator? keel.Actor
static int l_actor_set_instigator(lua_State *L)
{
    vm_refuse_finalizer(L);
    KeelActor *actor = check_actor(L, 1);
    KeelActorId instigator = lua_isnoneornil(L, 2) ? 0 : check_actor(L, 2)->id;
    check_memory(L, keel_actor_set_instigator(world_of(L), actor, instigator) == KEEL_OK);
    return 0;
}

/// Who caused it, unless that one has been destroyed.
/// @method keel.Actor:instigator
/// @return keel.Actor? instigator
static int l_actor_instigator(lua_State *L)
{
    const KeelActorExtras *extras = check_actor(L, 1)->extras;
    push_actor(L, extras && actor_is_valid(peek_world(L), extras->instigator) ? extras->instigator
                                                                              : 0);
    return 1;
}

static int describe_actor(lua_State *L)
{
    KeelActorId id = check_actor_id(L, 1);
    lua_pushfstring(L, "%s%s", keel_actor_label(peek_world(L), id).text,
                    actor_is_valid(peek_world(L), id) ? "" : " (destroyed)");
    return 1;
}

static const luaL_Reg own_methods[] = {
    {"is_valid", l_actor_is_valid},
    {"destroy", l_actor_destroy},
    {"position", l_actor_position},
    {"set_position", l_actor_set_position},
    {"move", l_actor_move},
    {"slide", l_actor_slide},
    {"local_position", l_actor_local_position},
    {"set_local_position", l_actor_set_local_position},
    {"rotation", l_actor_rotation},
    {"set_rotation", l_actor_set_rotation},
    {"scale", l_actor_scale},
    {"set_scale", l_actor_set_scale},
    {"velocity", l_actor_velocity},
    {"set_velocity", l_actor_set_velocity},
    {"add_tag", l_actor_add_tag},
    {"remove_tag", l_actor_remove_tag},
    {"has_tag", l_actor_has_tag},
    {"tags", l_actor_tags},
    {"attach", l_actor_attach},
    {"detach", l_actor_detach},
    {"parent", l_actor_parent},
    {"children", l_actor_children},
    {"child", l_actor_child},
    {"set_hidden", l_actor_set_hidden},
    {"is_hidden", l_actor_is_hidden},
    {"set_collision", l_actor_set_collision},
    {"has_collision", l_actor_has_collision},
    {"set_persistent", l_actor_set_persistent},
    {"is_persistent", l_actor_is_persistent},
    {"set_instigator", l_actor_set_instigator},
    {"instigator", l_actor_instigator},
    {NULL, NULL},
};

// clang-format off
static const luaL_Reg *const method_lists[] = {
    own_methods,
    actor_component_methods,
    actor_net_methods,
    actor_overlap_methods,
    actor_prefab_methods,
};
// clang-format on

const Class actor_class = {
    .name = "keel.Actor",
    .properties = (const luaL_Reg[]){{"id", get_id}, {"name", get_name}, {0}},
    .metamethods = (const luaL_Reg[]){{"__tostring", describe_actor}, {0}},
};

void push_actor_methods(lua_State *L)
{
    class_push_metatable(L, &actor_class);
    lua_getfield(L, -1, "__methods");
    lua_remove(L, -2);
    for (size_t i = 0; i < KEEL_COUNT(method_lists); i++) {
        luaL_setfuncs(L, method_lists[i], 0);
    }
}
