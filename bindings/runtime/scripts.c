#include "bindings/runtime/scripts.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/class.h"
#include "bindings/vm/place.h"
#include "bindings/vm/scratch.h"

static bool begins_with(const char *text, size_t size, const char *start)
{
    return size >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

// The bytes before the code: a BOM, and a #! line up to its newline, which keeps line numbers.
static size_t preamble_size(const char *text, size_t size)
{
    static const char bom[] = "\xEF\xBB\xBF";
    size_t skipped = begins_with(text, size, bom) ? strlen(bom) : 0;
    if (begins_with(text + skipped, size - skipped, "#")) {
        while (skipped < size && text[skipped] != '\n' && text[skipped] != '\r') {
            skipped++;
        }
    }
    return skipped;
}

void script_push_text(lua_State *L, const char *text, size_t size, const char *name)
{
    if (begins_with(text, size, "\xFF\xFE") || begins_with(text, size, "\xFE\xFF")) {
        raise_error(L, "%s is saved as UTF-16; save it as UTF-8", name);
    }
    size_t skipped = preamble_size(text, size);
    if (begins_with(text + skipped, size - skipped, LUA_SIGNATURE)) {
        raise_error(L, "%s is compiled Lua, which Keel does not load; ship its source", name);
    }
    const char *chunk_name = lua_pushfstring(L, "@%s", name);
    if (luaL_loadbufferx(L, text + skipped, size - skipped, chunk_name, "t") != LUA_OK) {
        lua_error(L);
    }
    lua_remove(L, -2);
}

// A C function of its own, so that the file's text is freed as soon as it is compiled.
static int compile_file(lua_State *L)
{
    Package *owner = lua_touserdata(L, 1);
    const KeelFile *file = lua_touserdata(L, 2);
    const char *name = lua_pushfstring(L, "%s:%s", owner->manifest.name, keel_file_path(file));
    KeelBuffer *text = push_scratch(L);
    KeelError error;
    check_result(L, keel_files_read(owner->files, file, KEEL_SCRIPT_LIMIT, text, &error), &error);
    script_push_text(L, keel_buffer_text(text), text->size, name);
    return 1;
}

void script_push_file(lua_State *L, Package *owner, const KeelFile *file)
{
    lua_pushcfunction(L, compile_file);
    lua_pushlightuserdata(L, owner);
    lua_pushlightuserdata(L, (void *)file);
    lua_call(L, 2, 1);
}

void script_push(lua_State *L, Package *owner, const char *path)
{
    const KeelFile *file = NULL;
    KeelError error;
    check_result(L, keel_files_find(owner->files, path, &file, &error), &error);
    script_push_file(L, owner, file);
}

const char *script_name(lua_State *L, int index)
{
    lua_Debug function;
    lua_pushvalue(L, index);
    lua_getinfo(L, ">S", &function);
    return place_intern(vm_of(L), function.source + 1);
}

// Puts `top_file` back however the file ends, without catching its error and so losing the stack.
static int leave_file(lua_State *L)
{
    package_of_vm(vm_of(L))->top_file = *(const char **)lua_touserdata(L, 1);
    return 0;
}

static const Class file_scope_class = {
    .name = "file scope",
    .metamethods = (const luaL_Reg[]){{"__close", leave_file}, {0}},
};

static int run_in_file_scope(lua_State *L)
{
    Package *package = package_of(L);
    const char *name = script_name(L, 1);
    const char **outer = class_new(L, &file_scope_class, sizeof *outer, 0);
    *outer = package->top_file;
    lua_insert(L, 1);
    lua_toclose(L, 1);
    package->top_file = name;
    lua_call(L, lua_gettop(L) - 2, LUA_MULTRET);
    return lua_gettop(L) - 1;
}

void script_run_top_level(lua_State *L, int argument_count, int result_count)
{
    lua_pushcfunction(L, run_in_file_scope);
    lua_insert(L, -argument_count - 2);
    lua_call(L, argument_count + 1, result_count);
}
