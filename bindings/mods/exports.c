#include "bindings/mods/exports.h"

#include "bindings/runtime/calls.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"

// Its address is the Lua registry's key for the exported table. That is kept rather than copied,
// so that a reload which patches it reaches those who have imported it.
static const char exports_key;

// The upvalues of an imported function.
enum { PACKAGE_NAME = 1, FUNCTION_NAME, FULL_NAME };

void exports_set(lua_State *L, int argument)
{
    luaL_checktype(L, argument, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, argument);) {
        int value = lua_gettop(L);
        if (lua_type(L, value - 1) != LUA_TSTRING) {
            raise_argument(L, argument, "each export needs a name, as in { spawn = spawn }");
        }
        if (!lua_isfunction(L, value)) {
            const char *label = lua_pushfstring(L, "the export '%s'", lua_tostring(L, value - 1));
            check_named_value(L, value, label);
            close_value_guard(L, -1);
        }
        lua_settop(L, value - 1);
    }
    lua_pushvalue(L, argument);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &exports_key);
}

// In the exporting package

// Gives a table of the exported values, and one whose keys are the names of the functions.
static int describe_exports(lua_State *L)
{
    enum { VALUES = 1, FUNCTIONS, EXPORTS };
    lua_newtable(L);
    lua_newtable(L);
    bool has_exports = lua_rawgetp(L, LUA_REGISTRYINDEX, &exports_key) == LUA_TTABLE;
    for (lua_pushnil(L); has_exports && lua_next(L, EXPORTS); lua_pop(L, 1)) {
        lua_pushvalue(L, -2);
        if (lua_isfunction(L, -2) && lua_type(L, -1) == LUA_TSTRING) {
            lua_pushboolean(L, true);
            lua_rawset(L, FUNCTIONS);
        } else {
            lua_pushvalue(L, -2);
            lua_rawset(L, VALUES);
        }
    }
    lua_settop(L, FUNCTIONS);
    return 2;
}

static int push_describer(lua_State *L, void *unused)
{
    (void)unused;
    lua_pushcfunction(L, describe_exports);
    return 0;
}

static int push_export(lua_State *L, void *name)
{
    bool has_exports = lua_rawgetp(L, LUA_REGISTRYINDEX, &exports_key) == LUA_TTABLE;
    lua_pushstring(L, name);
    if (!has_exports || lua_rawget(L, -2) != LUA_TFUNCTION) {
        lua_pushfstring(L, "%s no longer exports a function '%s'", vm_of(L)->name, name);
        lua_error(L);
    }
    return 0;
}

// In the importing package

static int call_import(lua_State *L)
{
    size_t size = 0;
    const char *package = lua_tolstring(L, lua_upvalueindex(PACKAGE_NAME), &size);
    PackageCall call = {
        .callee = package_find(runtime_of(L), package, size),
        .name = lua_tostring(L, lua_upvalueindex(FULL_NAME)),
        .push = push_export,
        .context = (void *)lua_tostring(L, lua_upvalueindex(FUNCTION_NAME)),
    };
    if (!call.callee) {
        raise_error(L, "cannot call '%s': the package '%s' has stopped", call.name, package);
    }
    return package_call(L, 1, call);
}

void push_imports(lua_State *L, Package *owner)
{
    PackageCall call = {.callee = owner, .name = "mods.import", .push = push_describer};
    package_call(L, lua_gettop(L) + 1, call);
    int functions = lua_gettop(L);
    int imports = functions - 1;
    for (lua_pushnil(L); lua_next(L, functions); lua_pop(L, 1)) {
        const char *name = lua_tostring(L, -2);
        lua_pushstring(L, owner->vm.name);
        lua_pushstring(L, name);
        lua_pushfstring(L, "%s.%s", owner->vm.name, name);
        lua_pushcclosure(L, call_import, FULL_NAME);
        lua_setfield(L, imports, name);
    }
    lua_settop(L, imports);
}
