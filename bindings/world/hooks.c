#include "bindings/world/hooks.h"

#include "bindings/runtime/calls.h"
#include "bindings/runtime/handles.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/foreign_component.h"
#include "core/world/names.h"

enum { FUNCTION_SLOT };

typedef struct MethodName {
    char text[KEEL_SCHEMA_NAME_LIMIT + 1];
} MethodName;

typedef struct Hook {
    Entry entry;
    MethodWrapper wrapper;
    MethodName method;
} Hook;

// How far one call has come on its way from the outermost hook to the method. It holds no list,
// so hooks may come and go meanwhile.
typedef struct Passage {
    ComponentId component;
    KeelTurn turn;     // of the hook that it has reached
    KeelHandle newest; // hooks that are newer than this wait for the next call
    MethodName method;
    bool is_in_hook;
    bool is_repeat; // a hook has called its `next` again, which is work of its own
} Passage;

// The upvalue of a `next`. Closed when its hook returns or raises.
typedef struct Gate {
    Passage passage;
    bool is_open;
} Gate;

static int run_hooks(lua_State *L);
static int call_next(lua_State *L);

static KeelTurn turn_of(const Hook *hook)
{
    return (KeelTurn){hook->entry.package->order, hook->entry.id};
}

static bool is_inside(KeelTurn inner, KeelTurn outer)
{
    return inner.order != outer.order ? inner.order < outer.order : inner.id < outer.id;
}

static const Hook *hook_to_pass(const Passage *passage, const KeelLink *link)
{
    const MethodWrapper *wrapper = KEEL_CONTAINER(link, MethodWrapper, in_type);
    if (wrapper->function != run_hooks || strcmp(wrapper->name, passage->method.text) != 0) {
        return NULL;
    }
    const Hook *hook = KEEL_CONTAINER(wrapper, Hook, wrapper);
    bool is_due = !hook->entry.is_set_aside && !hook->entry.package->vm.is_stopped &&
                  hook->entry.id <= passage->newest;
    return is_due && is_inside(turn_of(hook), passage->turn) ? hook : NULL;
}

// The outermost hook that the call has still to pass, or NULL.
static const Hook *next_hook(const Passage *passage, const KeelComponentType *type)
{
    const Hook *outermost = NULL;
    for (; type; type = type->parent) {
        for (const KeelLink *link = component_type_wrappers(type)->first; link; link = link->next) {
            const Hook *hook = hook_to_pass(passage, link);
            if (hook && (!outermost || is_inside(turn_of(outermost), turn_of(hook)))) {
                outermost = hook;
            }
        }
    }
    return outermost;
}

static int close_gate(lua_State *L)
{
    Gate *gate = lua_touserdata(L, 1);
    gate->is_open = false;
    return 0;
}

static const Class gate_class = {
    .name = "hook gate",
    .metamethods = (const luaL_Reg[]){{"__close", close_gate}, {0}},
};

// The continuation of a call that stood above `kept` slots.
static int return_results(lua_State *L, int status, lua_KContext kept)
{
    (void)status;
    return lua_gettop(L) - (int)kept;
}

static int call_above(lua_State *L, int kept)
{
    lua_callk(L, lua_gettop(L) - kept - 1, LUA_MULTRET, kept, return_results);
    return return_results(L, LUA_OK, kept);
}

// Takes a Gate, and then a function and its arguments.
static int call_while_open(lua_State *L)
{
    lua_toclose(L, 1);
    return call_above(L, 1);
}

// One step of a call: a hook, or with none left, the method.
typedef struct Step {
    Passage passage;
    KeelComponent *component;
    const Hook *hook;
} Step;

static int push_hook(lua_State *L, void *context)
{
    const Step *step = context;
    lua_pushcfunction(L, call_while_open);
    Gate *gate = class_new(L, &gate_class, sizeof *gate, 0);
    *gate = (Gate){step->passage, true};
    gate->passage.turn = turn_of(step->hook);
    gate->passage.is_in_hook = true;
    gate->passage.is_repeat = false;
    entry_push(L, &step->hook->entry, FUNCTION_SLOT);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, call_next, 1);
    push_component(L, step->component);
    return 4;
}

static int do_nothing(lua_State *L)
{
    (void)L;
    return 0;
}

static int push_method(lua_State *L, void *context)
{
    const Step *step = context;
    if (!component_push_bare_method(L, step->component->type, step->passage.method.text)) {
        lua_pushcfunction(L, do_nothing);
    }
    component_push_self(L, step->component);
    return 1;
}

// The stack holds `self` and the arguments. Within one package nothing is copied, and tasks may
// wait.
static int go_on(lua_State *L, const Passage *passage, KeelComponent *component)
{
    Step step = {*passage, component, next_hook(passage, component->type)};
    PackageCall call = {
        .callee = step.hook ? step.hook->entry.package : component_type_package(component->type),
        .name = passage->method.text,
        .push = step.hook ? push_hook : push_method,
        .context = &step,
        .is_unasked = step.hook != NULL,
        .is_passed_on = passage->is_in_hook && !passage->is_repeat,
    };
    if (call.callee != package_of(L)) {
        return package_call(L, 2, call);
    }
    int top = lua_gettop(L);
    int count = call.push(L, &step) + 1;
    lua_rotate(L, 2, count);
    lua_settop(L, top + count);
    return call_above(L, 1);
}

static int call_next(lua_State *L)
{
    Gate *gate = lua_touserdata(L, lua_upvalueindex(1));
    const Passage *passage = &gate->passage;
    if (!gate->is_open) {
        raise_error(L, "the hook on '%s' has returned, and its `next` works only until then",
                    passage->method.text);
    }
    KeelComponent *component = component_resolve(runtime_of(L), passage->component);
    if (!component) {
        raise_error(
            L, "cannot go on to '%s': its component has gone from %s; return without `next`",
            passage->method.text, keel_actor_label(peek_world(L), passage->component.actor).text);
    }
    if (component_of_self(L, 1) != component && to_foreign_component(L, 1) != component) {
        raise_error(L, "`next` takes the hook's own `self` first, as in next(self, ...)");
    }
    Passage onward = *passage;
    gate->passage.is_repeat = true;
    return go_on(L, &onward, component);
}

// A MethodWrapper's function.
static int run_hooks(lua_State *L)
{
    size_t size = 0;
    const char *name = lua_tolstring(L, lua_upvalueindex(1), &size);
    KeelComponent *component = component_of_self(L, 1);
    if (!component) {
        raise_error(L, "'%s' is a method: call it with a colon, on a component that has not gone",
                    name);
    }
    Passage passage = {
        .component = component_id(component),
        .turn = {UINT32_MAX, UINT64_MAX},
        .newest = keel_handle_generate(),
    };
    memcpy(passage.method.text, name, size + 1);
    return go_on(L, &passage, component);
}

static void release_hook(Entry *entry)
{
    component_type_unwrap(&((Hook *)entry)->wrapper);
}

static const EntryKind hook_kind = {
    .name = "hook",
    .class = &handle_class,
    .size = sizeof(Hook),
    .release = release_hook,
};

// A type need not have one of these for Keel to call it.
static const char *const CALLED_BY_KEEL[] = {"init",       "post_load",     "begin_play",
                                             "tick",       "end_play",      "on_reload",
                                             "on_overlap", "on_overlap_end"};

static void check_hookable(lua_State *L, const KeelComponentType *type, const char *name)
{
    KeelNearest nearest = {.wanted = name};
    for (size_t i = 0; i < KEEL_COUNT(CALLED_BY_KEEL); i++) {
        if (strcmp(name, CALLED_BY_KEEL[i]) == 0) {
            return;
        }
        keel_nearest_offer(&nearest, CALLED_BY_KEEL[i]);
    }
    if (!component_has_method(L, type, &nearest)) {
        raise_argument(L, 2, "%s has no method '%s'%s", keel_schema_name(type->schema), name,
                       keel_nearest_hint(&nearest));
    }
}

/// Wraps a method of a component type and of those that extend it, whoever calls it. The hook gets
/// `next`, the component and the arguments, and its results are the call's. `next(self, ...)` goes
/// on to the next hook, and at last to the method. The last loaded package is outermost.
/// @function world.hook
/// @param type keel.ComponentType|string
/// @param method string
/// @param hook fun(next: function, self: any, ...: any): ...
/// @return keel.Handle hook
int l_world_hook(lua_State *L)
{
    const char *name = check_text(L, 2);
    check_function(L, 3);
    if (strlen(name) > KEEL_SCHEMA_NAME_LIMIT) {
        raise_argument(L, 2, "a hooked method's name has at most %d bytes", KEEL_SCHEMA_NAME_LIMIT);
    }
    KeelComponentType *type = check_component_type(L, 1);
    check_hookable(L, type, name);
    Hook *hook = registry_add(L, &hook_kind);
    entry_keep(L, &hook->entry, FUNCTION_SLOT, 3);
    memcpy(hook->method.text, name, strlen(name) + 1);
    hook->wrapper = (MethodWrapper){.name = hook->method.text, .function = run_hooks};
    component_type_wrap(type, &hook->wrapper);
    return 1;
}
