// Actors, players and prefab references, as values in Lua.
#pragma once

#include "bindings/vm/vm.h"
#include "core/value/value.h"

// An actor or a player is light userdata. Pushes nil for 0. Does not allocate.
static inline void push_reference(lua_State *L, KeelReference reference)
{
    if (reference == 0) {
        lua_pushnil(L);
    } else {
        lua_pushlightuserdata(L, (void *)(uintptr_t)reference); // NOLINT(performance-no-int-to-ptr)
    }
}

// What a declared field that holds `value` reads as: nil for an actor that was destroyed or a
// player who is absent, and otherwise the value itself.
static inline KeelValue field_reading(lua_State *L, KeelValue value)
{
    if (!keel_is_reference(value)) {
        return value;
    }
    Vm *vm = vm_of(L);
    bool is_present = vm->group->is_present && vm->group->is_present(vm, value.reference);
    return is_present ? value : (KeelValue){0};
}

// Pushes what `prefab.ref(path)` gives, which is copied as a KEEL_PREFAB_REF.
void push_prefab_ref(lua_State *L, const char *path);

// Its path, borrowed, or NULL if something else is there. Does not allocate.
const char *to_prefab_ref(lua_State *L, int index);

// Marks the metatable on top of the stack as that of components. They are refused as values, where
// a table would otherwise be copied without its declared fields and methods.
void mark_component_metatable(lua_State *L);

// Whether the value at the index has such a metatable. Does not allocate.
bool has_component_metatable(lua_State *L, int index);
