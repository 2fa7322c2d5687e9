#include "bindings/runtime/scripts.h"

#include "bindings/runtime/tasks.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/class.h"
#include "bindings/vm/place.h"
#include "bindings/vm/scratch.h"
#include "core/base/array.h"
#include "core/base/hash.h"
#include "core/base/text.h"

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

// Lua shows only the first byte of a character that is not ASCII, as a number.
static const char *advice(const char *message)
{
    static const char *const by_ending[][2] = {
        {"near '<\\194>'", "; look for a no-break space, and use a plain one"},
        {"near '<\\226>'", "; look for a curly quote or a dash, and use a plain one"},
    };
    for (size_t i = 0; i < KEEL_COUNT(by_ending); i++) {
        if (keel_text_ends_with(message, by_ending[i][0])) {
            return by_ending[i][1];
        }
    }
    bool is_byte = strstr(message, "near '<\\") && keel_text_ends_with(message, ">'");
    return is_byte ? "; outside strings and comments, Lua takes only printable ASCII" : NULL;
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
        const char *ending = advice(lua_tostring(L, -1));
        if (ending) {
            lua_pushstring(L, ending);
            lua_concat(L, 2);
        }
        lua_error(L);
    }
    lua_remove(L, -2);
}

KeelStatus script_read(const Package *package, const Script *script, KeelBuffer *text,
                       KeelError *error)
{
    if (script->files) {
        return keel_files_read(script->files, script->file, KEEL_SCRIPT_LIMIT, text, error);
    }
    const KeelFileSystem *disk = &package->runtime->platform->files;
    return disk->read(disk->context, script->name, KEEL_SCRIPT_LIMIT, text, error);
}

// A C function of its own, so that the file's text is freed as soon as it is compiled.
static int compile(lua_State *L)
{
    Script *script = lua_touserdata(L, 1);
    KeelBuffer *text = push_scratch(L);
    KeelError error;
    check_result(L, script_read(package_of(L), script, text, &error), &error);
    script->tried_hash = keel_hash_bytes(text->bytes, text->size);
    script_push_text(L, keel_buffer_text(text), text->size, script->name);
    return 1;
}

void script_push_again(lua_State *L, Script *script)
{
    lua_pushcfunction(L, compile);
    lua_pushlightuserdata(L, script);
    lua_call(L, 1, 1);
}

static Script *find_script(const Package *package, const char *name)
{
    return keel_map_get(&package->scripts, name, strlen(name));
}

static Script *open_script(lua_State *L, const char *name)
{
    Package *package = package_of(L);
    Script *script = find_script(package, name);
    if (script) {
        return script;
    }
    const char *kept = place_intern(&package->vm, name);
    script = strcmp(kept, name) == 0 ? keel_allocate(package->vm.memory, sizeof *script) : NULL;
    if (!script ||
        !keel_map_put(package->vm.memory, &package->scripts, kept, strlen(kept), script)) {
        keel_free(script);
        raise_error(L, "not enough memory");
    }
    script->name = kept;
    return script;
}

static void mark_loaded(Package *package, Script *script)
{
    script->loaded_hash = script->tried_hash;
    if (!script->link.list) {
        keel_list_append(&package->loaded_scripts, &script->link);
    }
}

void script_push_file(lua_State *L, Package *owner, const KeelFile *file)
{
    Script *script =
        open_script(L, lua_pushfstring(L, "%s:%s", owner->manifest.name, keel_file_path(file)));
    lua_pop(L, 1);
    keel_files_retain(owner->files);
    keel_files_release(script->files);
    script->files = owner->files;
    script->file = file;
    script_push_again(L, script);
}

void script_push_lone(lua_State *L)
{
    Package *package = package_of(L);
    Script *script = open_script(L, package->lone_script);
    script_push_again(L, script);
    mark_loaded(package, script);
}

void scripts_free(Package *package)
{
    size_t cursor = 0;
    for (Script *script; (script = keel_map_next(&package->scripts, &cursor));) {
        keel_files_release(script->files);
        keel_free(script->failure);
    }
    keel_map_free_with_values(&package->scripts);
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

void script_enter_file(lua_State *L, const char *name, int index)
{
    Package *package = package_of(L);
    const char **outer = class_new(L, &file_scope_class, sizeof *outer, 0);
    *outer = package->top_file;
    lua_insert(L, index);
    lua_toclose(L, index);
    package->top_file = name;
}

int script_top_level(lua_State *L)
{
    Package *package = package_of(L);
    const char *name = script_name(L, 1);
    Script *script = find_script(package, name);
    if (script && lua_type(L, 2) == LUA_TSTRING) {
        script->module = place_intern(&package->vm, lua_tostring(L, 2));
    }
    script_enter_file(L, name, 1);
    lua_call(L, lua_gettop(L) - 2, LUA_MULTRET);
    if (script) {
        mark_loaded(package, script);
    }
    return lua_gettop(L) - 1;
}

void script_run_top_level(lua_State *L, int argument_count, int result_count)
{
    lua_pushcfunction(L, script_top_level);
    lua_insert(L, -argument_count - 2);
    lua_call(L, argument_count + 1, result_count);
}

void script_spawn(lua_State *L, lua_CFunction wrapper)
{
    const TextList *arguments = &runtime_of(L)->options.arguments;
    const char *name = script_name(L, -1);
    int function = lua_gettop(L);
    check_stack(L, (int)arguments->count + 1, "too many arguments");
    if (wrapper) {
        lua_pushcfunction(L, wrapper);
        lua_insert(L, function);
    }
    for (size_t i = 0; i < arguments->count; i++) {
        lua_pushstring(L, arguments->items[i]);
    }
    Entry *task = task_new(L, lua_gettop(L) - function);
    task->place = (Place){name, 1};
    task->file = name;
    ((Task *)task)->top_file = name;
    task_run(task);
}
