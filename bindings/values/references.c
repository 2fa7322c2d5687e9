#include "bindings/values/references.h"

#include "bindings/vm/class.h"

#include <string.h>

// Its address is a key in metatables.
static const char COMPONENT_MARK = 0;

static int prefab_refs_equal(lua_State *L)
{
    const char *left = to_prefab_ref(L, 1);
    const char *right = to_prefab_ref(L, 2);
    lua_pushboolean(L, left && right && strcmp(left, right) == 0);
    return 1;
}

static int prefab_ref_to_string(lua_State *L)
{
    lua_pushfstring(L, "prefab.ref \"%s\"", to_prefab_ref(L, 1));
    return 1;
}

/// Stands for an actor of a prefab, until the prefab is spawned.
/// @class keel.PrefabRef

static const Class prefab_ref_class = {
    .name = "keel.PrefabRef",
    .metamethods =
        (const luaL_Reg[]){{"__eq", prefab_refs_equal}, {"__tostring", prefab_ref_to_string}, {0}},
};

void push_prefab_ref(lua_State *L, const char *path)
{
    size_t size = strlen(path) + 1;
    memcpy(class_new(L, &prefab_ref_class, size, 0), path, size);
}

const char *to_prefab_ref(lua_State *L, int index)
{
    return class_test(L, index, &prefab_ref_class);
}

void mark_component_metatable(lua_State *L)
{
    lua_pushboolean(L, true);
    lua_rawsetp(L, -2, &COMPONENT_MARK);
}

bool has_component_metatable(lua_State *L, int index)
{
    if (!lua_getmetatable(L, index)) {
        return false;
    }
    bool is_marked = lua_rawgetp(L, -1, &COMPONENT_MARK) != LUA_TNIL;
    lua_pop(L, 2);
    return is_marked;
}
