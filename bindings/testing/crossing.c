// A call is a row of encoded values: whether the code is a function, the code, for each upvalue the
// name of its module or else nil and its value, and then the arguments.
#include "bindings/testing/crossing.h"

#include "bindings/net/replicas.h"
#include "bindings/values/convert.h"
#include "bindings/values/references.h"
#include "bindings/vm/arguments.h"

#include <lualib.h>
#include <string.h>

typedef struct Crossing {
    const KeelBuffer *call;
    KeelBuffer *answer;
} Crossing;

static KeelStatus give_no_id(void *context, KeelReference reference, KeelValue *id,
                             KeelError *error)
{
    (void)context;
    (void)reference;
    (void)error;
    *id = (KeelValue){0};
    return KEEL_OK;
}

static KeelStatus give_no_reference(void *context, KeelReferenceKind kind, KeelValue id,
                                    KeelReference *reference, KeelError *error)
{
    (void)context;
    (void)kind;
    (void)id;
    (void)error;
    *reference = 0;
    return KEEL_OK;
}

// Without a connection, the two sides have no actor or player in common.
static KeelCodec codec_of(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    KeelCodec shared = replicas_codec(runtime);
    if (shared.to_id) {
        return shared;
    }
    return (KeelCodec){
        .schemas = &runtime->schemas,
        .to_id = give_no_id,
        .from_id = give_no_reference,
    };
}

// Pops the value. Errors call it `name`.
static void pack(lua_State *L, const char *name, KeelBuffer *out)
{
    KeelValue value = check_named_value(L, -1, name);
    KeelCodec codec = codec_of(L);
    KeelError error;
    check_result(L, keel_codec_encode(&codec, out, value, &error), &error);
    close_value_guard(L, -1);
    lua_pop(L, 2);
}

static void unpack(lua_State *L, KeelCodecInput *input)
{
    check_stack(L, LUA_MINSTACK, "too many values");
    KeelValue *value = push_value_guard(L);
    KeelCodec codec = codec_of(L);
    KeelError error;
    check_result(L, keel_codec_decode(&codec, vm_of(L)->memory, input, value, &error), &error);
    push_value(L, field_reading(L, *value));
    lua_remove(L, -2);
}

static int unpack_rest(lua_State *L, KeelCodecInput input)
{
    int count = 0;
    for (; input.size > 0; count++) {
        unpack(L, &input);
    }
    return count;
}

// Pushes the name under which `require` gives the table at `index`, or else nil.
static void push_module_name(lua_State *L, int index)
{
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING && lua_rawequal(L, -1, index)) {
            lua_pop(L, 1);
            lua_remove(L, -2);
            return;
        }
    }
    lua_pop(L, 1);
    lua_pushnil(L);
}

// Pops the upvalue. A copy of a table would look like the original and not be it, so is refused.
static void pack_upvalue(lua_State *L, const char *name, KeelBuffer *call)
{
    int type = lua_type(L, -1);
    if (type <= LUA_TSTRING) {
        lua_pushnil(L);
        pack(L, name, call);
        pack(L, name, call);
        return;
    }
    if (strcmp(name, "_ENV") == 0) {
        lua_pushliteral(L, LUA_GNAME);
    } else {
        push_module_name(L, lua_gettop(L));
    }
    if (lua_isnil(L, -1)) {
        raise_error(L,
                    "the function uses the local '%s', a %s, which the client cannot share; "
                    "pass it as an argument, or make it a global of the test's file",
                    name, lua_typename(L, type));
    }
    pack(L, name, call);
    lua_pop(L, 1);
}

static int append_bytecode(lua_State *L, const void *bytes, size_t size, void *buffer)
{
    (void)L;
    keel_buffer_append(buffer, bytes, size);
    return 0;
}

static void pack_function(lua_State *L, int argument, KeelBuffer *call)
{
    size_t start = call->size;
    lua_pushvalue(L, argument);
    lua_dump(L, append_bytecode, call, false);
    check_memory(L, !call->failed);
    lua_pushlstring(L, call->bytes + start, call->size - start);
    keel_buffer_truncate(call, start);
    pack(L, "the code", call);
    lua_pop(L, 1);
    const char *name = NULL;
    for (int i = 1; (name = lua_getupvalue(L, argument, i)); i++) {
        pack_upvalue(L, name, call);
    }
}

bool crossing_is_code(lua_State *L, int index)
{
    bool is_lua_function = lua_isfunction(L, index) && !lua_iscfunction(L, index);
    return is_lua_function || lua_type(L, index) == LUA_TSTRING;
}

void crossing_pack_call(lua_State *L, int argument, int argument_count, KeelBuffer *call)
{
    bool is_function = lua_isfunction(L, argument);
    lua_pushboolean(L, is_function);
    pack(L, "the code", call);
    if (is_function) {
        pack_function(L, argument, call);
    } else {
        lua_pushvalue(L, argument);
        pack(L, "the code", call);
    }
    for (int i = 1; i <= argument_count; i++) {
        lua_pushvalue(L, argument + i);
        pack(L, "an argument", call);
    }
    check_memory(L, !call->failed);
}

static void unpack_upvalue(lua_State *L, KeelCodecInput *input)
{
    unpack(L, input);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        unpack(L, input);
    } else if (strcmp(lua_tostring(L, -1), LUA_GNAME) == 0) {
        lua_pop(L, 1);
        lua_pushglobaltable(L);
    } else {
        lua_getglobal(L, "require");
        lua_insert(L, -2);
        lua_call(L, 1, 1);
    }
}

// The bytecode is safe to load: lua_dump made it, and no script has had hold of it.
static void unpack_code(lua_State *L, KeelCodecInput *input)
{
    unpack(L, input);
    bool is_function = lua_toboolean(L, -1);
    unpack(L, input);
    size_t size = 0;
    const char *code = lua_tolstring(L, -1, &size);
    if (luaL_loadbufferx(L, code, size, "=eval", is_function ? "b" : "t") != LUA_OK) {
        lua_error(L);
    }
    for (int i = 1; is_function && lua_getupvalue(L, -1, i); i++) {
        lua_pop(L, 1);
        unpack_upvalue(L, input);
        lua_setupvalue(L, -2, i);
    }
}

static void run_call(lua_State *L, void *context)
{
    const Crossing *crossing = context;
    KeelCodecInput input = {crossing->call->bytes, crossing->call->size};
    unpack_code(L, &input);
    int first = lua_gettop(L);
    lua_call(L, unpack_rest(L, input), LUA_MULTRET);
    check_stack(L, LUA_MINSTACK, "too many results");
    for (int i = first, last = lua_gettop(L); i <= last; i++) {
        lua_pushvalue(L, i);
        pack(L, "the result", crossing->answer);
    }
}

bool crossing_run(Package *package, const KeelBuffer *call, KeelBuffer *answer)
{
    KeelError error;
    if (vm_try(&package->vm, run_call, &(Crossing){call, answer}, &error)) {
        return true;
    }
    keel_buffer_truncate(answer, 0);
    keel_buffer_append_text(answer, error.message);
    return false;
}

int crossing_push_results(lua_State *L, const KeelBuffer *answer)
{
    check_memory(L, !answer->failed);
    return unpack_rest(L, (KeelCodecInput){answer->bytes, answer->size});
}
