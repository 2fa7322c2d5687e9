#include "bindings/modules/l_component.h"

#include "bindings/net/rpc_declarations.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/world/component_state.h"
#include "core/net/replica.h"
#include "core/value/struct.h"
#include "core/world/names.h"

/// The table that holds a component type's methods. Keel calls `init`, `post_load`, `begin_play`,
/// `tick(dt)`, `on_overlap(other)`, `on_overlap_end(other)`, `draw`, `end_play(reason)` and
/// `on_reload`, if it has them. For the network it calls `on_rep_FIELD(old)`,
/// `net_priority(player)` and `net_dormant(player)`.
/// @class keel.ComponentType: keel.Component
/// @field super keel.ComponentType the type that it extends, if any

/// A part of an actor. Its declared fields are checked and shared; any other key is private.
/// @class keel.Component
/// @field actor keel.Actor
/// @field [string] any

/// @class keel.ComponentDefinition
/// @field name string without the package's name
/// @field extends? keel.ComponentType|string a type of this package, whose fields and methods it gets
/// @field fields? keel.FieldDeclaration[]
/// @field layer? number higher ones draw later; 0, or that of the type it extends, if left out
/// @field replication? "default"|"owner_only"|"everyone" which clients get its state
/// @field default_replication? "owner_only"|"everyone" what "default" means; else "everyone"
/// @field tick_on? "authority"|"server"|"clients"|"everywhere" "authority" skips only replicas
/// @field rpc? table<string, keel.RpcDeclaration> the methods whose calls go to other machines

static ComponentType *option_parent(lua_State *L)
{
    ComponentType *parent = (ComponentType *)option_component_type(L, 1, "extends");
    if (parent && parent->package != package_of(L)) {
        raise_error(L, "%s is another package's and cannot be extended; change it with world.hook",
                    type_name(parent));
    }
    return parent;
}

static TypeOptions check_type_options(lua_State *L, const ComponentType *parent)
{
    TypeOptions options = {.layer = option_number(L, 1, "layer", parent ? parent->layer : 0)};
    options.replication = option_choice(L, 1, "replication", keel_replication_names, INHERITED);
    options.default_replication =
        option_choice(L, 1, "default_replication", keel_replication_names, INHERITED);
    options.tick_on = option_choice(L, 1, "tick_on", keel_tick_place_names, INHERITED);
    return options;
}

/// Defines the component type `package:name`. Add its methods to the result.
/// @function world.component
/// @param definition keel.ComponentDefinition
/// @return keel.ComponentType type
static int world_component(lua_State *L)
{
    static const char *const options[] = {"name",    "extends",     "fields",
                                          "layer",   "replication", "default_replication",
                                          "tick_on", "rpc",         NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    check_options(L, 1, options);
    option_require(L, 1, "name");
    const char *name = option_text(L, 1, "name", NULL);
    ComponentType *parent = option_parent(L);
    TypeOptions type_options = check_type_options(L, parent);
    rpc_check_option(L);
    option_push(L, 1, "fields", LUA_TNONE);
    type_define(L, name, parent, lua_gettop(L), type_options);
    rpc_declare(L, check_component_type(L, lua_gettop(L)));
    return 1;
}

static int push_component_or_nil(lua_State *L, KeelComponent *component)
{
    if (component) {
        push_component(L, component);
    } else {
        lua_pushnil(L);
    }
    return 1;
}

// Gives an owned struct from the fields at argument 3, or nil if there are none.
static KeelValue check_data(lua_State *L, const KeelComponentType *type)
{
    KeelValue data = {0};
    KeelValue fields = check_value(L, 3);
    if (fields.type != KEEL_NIL && fields.type != KEEL_TABLE) {
        raise_argument(L, 3, "a table of fields expected, got %s", luaL_typename(L, 3));
    }
    KeelError error;
    if (fields.type == KEEL_TABLE &&
        keel_struct_from_table(vm_of(L)->memory, type->schema, fields.node, &data, &error) !=
            KEEL_OK) {
        raise_argument(L, 3, "%s", error.message);
    }
    return data;
}

/// Adds a component, which has had `init` and, on an actor in play, `begin_play` when this returns.
/// @method keel.Actor:add
/// @param type keel.ComponentType|string
/// @param fields? table<string, any> values for its declared fields
/// @return keel.Component component nil if those methods removed it again
static int actor_add(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    KeelWorld *world = &runtime->world->core;
    lua_settop(L, 3);
    KeelActor *actor = check_actor(L, 1);
    KeelComponentType *type = check_component_type(L, 2);
    if (!actor_is_valid(world, actor->id)) {
        raise_error(L, "cannot add %s to %s, which is being destroyed",
                    keel_schema_name(type->schema), keel_actor_label(world, actor->id).text);
    }
    KeelComponent *component = NULL;
    KeelError error;
    KeelValue data = check_data(L, type);
    check_result(L, keel_component_add(world, actor, type, data, &component, &error), &error);
    ComponentId id = component_id(component);
    component_start(runtime, id);
    return push_component_or_nil(L, component_resolve(runtime, id));
}

/// Its component of exactly that type, else the first of a type that extends it.
/// @method keel.Actor:get
/// @param type keel.ComponentType|string
/// @return keel.Component? component
static int actor_get(lua_State *L)
{
    const KeelActor *actor = check_actor(L, 1);
    const KeelComponentType *type = check_component_type(L, 2);
    return push_component_or_nil(L, keel_component_find(actor, type));
}

/// Ends the component that `get` would give, with the reason "removed".
/// @method keel.Actor:remove
/// @param type keel.ComponentType|string
/// @return boolean removed false if it has none
static int actor_remove(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    const KeelActor *actor = check_actor(L, 1);
    KeelComponent *component = keel_component_find(actor, check_component_type(L, 2));
    if (component && keel_component_is_replica(component)) {
        refuse_replica(L, actor, "remove a component of");
    }
    lua_pushboolean(L, component != NULL);
    if (component) {
        component_remove(runtime, component, END_REMOVED);
    }
    return 1;
}

// NULL if the component has gone.
static Component *check_self(lua_State *L)
{
    Component *component = (Component *)component_of_self(L, 1);
    if (!component && !self_is_at(L, 1)) {
        raise_argument(L, 1, "a component expected, got %s; call its methods with a colon",
                       luaL_typename(L, 1));
    }
    return component;
}

/// Turns `tick` off, or on for every frame, or on for once in so many seconds of game time.
/// @method keel.Component:set_tick
/// @param pace boolean|number
static int component_set_tick(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    Component *component = check_self(L);
    if (!component) {
        raise_error(L, "cannot set the tick of %s", luaL_tolstring(L, 1, NULL));
    }
    if (!lua_isboolean(L, 2) && lua_type(L, 2) != LUA_TNUMBER) {
        raise_argument(L, 2, "true, false or seconds expected, got %s", luaL_typename(L, 2));
    }
    double seconds = lua_isboolean(L, 2) ? 0 : check_non_negative(L, 2);
    component->is_tick_off = !lua_toboolean(L, 2);
    component->is_stalled = false;
    ticks_set_interval(component, keel_clock_ticks(&runtime->clock, seconds));
    ticks_update(component);
    return 0;
}

/// Says which clients get the state of this one component. Call it before `begin_play`, as in `init`.
/// @method keel.Component:set_replication
/// @param mode "default"|"owner_only"|"everyone" "default" leaves it to its type
static int component_set_replication(lua_State *L)
{
    Component *component = check_self(L);
    KeelReplication mode = check_choice(L, 2, keel_replication_names);
    if (!component || component->has_had[STAGE_BEGIN_PLAY]) {
        raise_error(L, "the replication of %s can change only before begin_play; set it in init",
                    luaL_tolstring(L, 1, NULL));
    }
    component->core.replication = mode;
    return 0;
}

/// False for good once it is removed or its actor is destroyed.
/// @method keel.Component:is_valid
/// @return boolean valid
static int component_is_valid(lua_State *L)
{
    const Component *component = check_self(L);
    lua_pushboolean(L, component && !component->is_ending &&
                           actor_is_valid(peek_world(L), component->core.actor->id));
    return 1;
}

const Class component_class = {
    .name = "keel.Component",
    .methods = (const luaL_Reg[]){{"set_tick", component_set_tick},
                                  {"set_replication", component_set_replication},
                                  {"is_valid", component_is_valid},
                                  {0}},
};

const luaL_Reg component_functions[] = {{"component", world_component}, {NULL, NULL}};

const luaL_Reg actor_component_methods[] = {
    {"add", actor_add},
    {"get", actor_get},
    {"remove", actor_remove},
    {NULL, NULL},
};

static void step(Runtime *runtime, void *state)
{
    ticks_run(runtime, state);
}

static bool is_busy(const Runtime *runtime, const void *state)
{
    return ticks_are_pending(runtime, state);
}

static void destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    Components *components = state;
    keel_array_free(&components->types);
    keel_map_free(&components->by_self);
}

const Module components_module = {
    .state_size = sizeof(Components),
    .step[PHASE_COMPONENTS] = step,
    .is_busy = is_busy,
    .destroy = destroy,
};
