// What the component_*.c files and l_component.c share. Others use component_access.h.
#pragma once

#include "bindings/world/component_access.h"
#include "core/net/modes.h"

typedef struct Component {
    KeelComponent core;
    const void *self_address; // NULL until `self` is first needed
    int self;                 // a reference into its package's Lua registry

    // Each of these is set before the method is called.
    bool has_had[STAGE_BEGIN_PLAY + 1];
    bool is_ending;

    bool is_initialised; // `init` has returned
    bool has_ended;      // nothing can be bound to it any more

    // Kept by component_ticks.c.
    bool is_tick_off;
    bool is_stalled; // its tick never returned
    uint32_t seat;   // its index in the type's `selves`, or 0
    KeelLink in_ticks;
    uint64_t joined_round;
    KeelTicks interval; // 0 for every frame
    KeelTicks ticked_at;
    KeelTicks due_at;
} Component;

// Those of one type that would tick. Each is in one of the lists.
typedef struct TickBatch {
    KeelList joining; // they get a seat when their first frame comes
    KeelList seated;  // by seat
    KeelList timed;   // those with an interval
    KeelList waiting; // those of them that this frame has yet to look at
    int selves;       // a reference to the list that the loop walks, with false in empty seats
    uint32_t last_seat;
    bool is_stalled; // it ticks no more until a reload
} TickBatch;

enum { INHERITED = -1 };

// What a definition says besides its name, its parent and its fields.
typedef struct TypeOptions {
    double layer;
    int replication; // these three are of their enums in core/world/components.h, or INHERITED
    int default_replication;
    int tick_on;
} TypeOptions;

// It outlives reloads, each of which gives it another definition.
typedef struct ComponentType {
    KeelComponentType core;
    Package *package;
    struct TypeDefinition *definition;
    struct TypeDefinition *earlier; // the one before, while their file runs again
    int table;                      // a reference to the table that scripts know it by
    int metatable;                  // likewise, to that of each `self`
    KeelHandle redefined_at;        // components with an earlier id have run older code
    KeelList wrappers;
    TickBatch ticks;
    double layer;

    bool is_draw_stalled;    // its `draw` never returned, and runs no more until a reload
    bool is_overlap_stalled; // likewise `on_overlap` and `on_overlap_end`
    bool is_inspected;       // for methods that look like a misnamed `tick`
    bool is_reloaded;        // its components have not caught up yet
} ComponentType;

// What prefabs and saves, which build on components, need to hear. Neither runs a script.
typedef struct TypeWatch {
    void (*changed)(Runtime *runtime);
    void (*keep)(Runtime *runtime, const KeelComponent *component); // its type is going
} TypeWatch;

// The state of components_module.
typedef struct Components {
    KEEL_ARRAY(ComponentType *) types; // in load order, then in the order of definition
    KeelMap by_self;                   // components, by the address of their `self`
    const TypeWatch *watch;            // may be NULL

    // Kept by component_ticks.c, and put right when `types` changes.
    size_t next_to_tick;
    ComponentType *ticking;
    uint64_t round;
    KeelMachine machine;
} Components;

extern const Module components_module;
extern const Class component_class;

static inline Components *components_of(const Runtime *runtime)
{
    return runtime_state(runtime, &components_module);
}

static inline ComponentType *type_of(const Component *component)
{
    return (ComponentType *)component->core.type;
}

static inline const char *type_name(const ComponentType *type)
{
    return keel_schema_name(type->core.schema);
}

// component_type.c

// Defines a type, or in a reload defines it again, and pushes its table. `fields` is the index of
// its field list, or of nil. `parent` may be NULL.
void type_define(lua_State *L, const char *name, ComponentType *parent, int fields,
                 TypeOptions options);

// At home. Pushes the table that has its methods now.
void type_push_table(lua_State *L, const ComponentType *type);

// Makes the schema afresh, on that of the type it extends. A failure is logged.
void type_follow_parent(ComponentType *type);

// component_self.c

// Pushes a new metatable for the components of the type with that full name.
void self_push_metatable(lua_State *L, const char *name);

// Whether the value at the index is a `self`, also of a component that has gone.
bool self_is_at(lua_State *L, int index);

// A KeelComponentType's `release`.
void self_forget(KeelComponent *core);

// component_life.c

// Warns, once, of methods that look like a misnamed `tick`. Call it when the type has components.
void type_inspect(ComponentType *type);

// For a component that was added by itself: `init`, and `begin_play` if its actor plays.
void component_start(Runtime *runtime, ComponentId id);

// Removes every component of a type that is no longer defined, and keeps their data.
void components_abandon(ComponentType *type);

// component_ticks.c

// Starts or stops its ticks, to match its state and its actor's.
void ticks_update(Component *component);
void ticks_stop(Component *component);
void ticks_set_interval(Component *component, KeelTicks interval);
void ticks_run(Runtime *runtime, Components *components);
bool ticks_are_pending(const Runtime *runtime, const Components *components);

// component_reload.c

// Tells whoever builds on types that one has come, changed or gone.
void types_announce(Runtime *runtime);

// After a reload, call the first, bring the components' data to their types' schemas, and call
// the second, which runs `on_reload`.
void types_follow_parents(Components *components);
void types_finish_reload(Runtime *runtime, Components *components);
