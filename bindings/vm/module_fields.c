#include "bindings/vm/module_fields.h"

#include "bindings/vm/arguments.h"
#include "core/base/text.h"

#include <string.h>

// Each function here has the list of fields as its upvalue.
static const ModuleField *fields_of(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(1));
}

// The field that argument 2 names, or NULL.
static const ModuleField *find_field(lua_State *L)
{
    const char *name = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
    const ModuleField *field = fields_of(L);
    while (field->name && strcmp(field->name, name) != 0) {
        field++;
    }
    return field->name ? field : NULL;
}

static int read_field(lua_State *L)
{
    const ModuleField *field = find_field(L);
    return field ? field->get(L) : 0;
}

// A script may add keys of its own, but a mistyped field would silently do nothing.
static void refuse_near_miss(lua_State *L)
{
    if (lua_type(L, 2) != LUA_TSTRING) {
        return;
    }
    KeelNearest nearest = {.wanted = lua_tostring(L, 2)};
    for (const ModuleField *field = fields_of(L); field->name; field++) {
        keel_nearest_offer(&nearest, field->name);
    }
    if (nearest.name) {
        raise_error(L, "this module has no field '%s'%s", nearest.wanted,
                    keel_nearest_hint(&nearest));
    }
}

static int write_field(lua_State *L)
{
    const ModuleField *field = find_field(L);
    lua_settop(L, 3);
    if (!field) {
        refuse_near_miss(L);
        lua_rawset(L, 1);
        return 0;
    }
    lua_replace(L, 1);
    lua_settop(L, 1);
    return field->set(L);
}

// The table's own keys come first, and then the fields.
static int next_pair(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 2);
    const ModuleField *last = find_field(L);
    if (!last && lua_next(L, 1)) {
        return 2;
    }
    const ModuleField *field = last ? last + 1 : fields_of(L);
    if (!field->name) {
        return 0;
    }
    lua_pushstring(L, field->name);
    return 1 + field->get(L);
}

static int list_pairs(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushcclosure(L, next_pair, 1);
    lua_pushvalue(L, 1);
    return 2;
}

void module_fields_add(lua_State *L, const ModuleField *fields)
{
    static const luaL_Reg metamethods[] = {
        {"__index", read_field}, {"__newindex", write_field}, {"__pairs", list_pairs}, {0}};
    lua_createtable(L, 0, 4);
    lua_pushlightuserdata(L, (void *)fields);
    luaL_setfuncs(L, metamethods, 1);
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_setmetatable(L, -2);
}
