#include "bindings/screens/layers.h"

#include "bindings/screens/canvas.h"

#include <assert.h>

static const char *const NAMES[] = {"settings", "loading", "debugger", "error"};

typedef struct Layers {
    bool is_shown[KEEL_COUNT(NAMES)];
} Layers;

typedef struct LayerCall {
    const char *name;
    const char *function;
    PushArguments push;
    void *context;
    bool result;
} LayerCall;

static bool *shown_flag(const Runtime *runtime, const char *name)
{
    size_t index = 0;
    while (index + 1 < KEEL_COUNT(NAMES) && strcmp(NAMES[index], name) != 0) {
        index++;
    }
    assert(strcmp(NAMES[index], name) == 0);
    return &((Layers *)runtime_state(runtime, &layers_module))->is_shown[index];
}

void screens_show(Runtime *runtime, const char *name, bool is_shown)
{
    *shown_flag(runtime, name) = is_shown;
}

bool screens_is_shown(const Runtime *runtime, const char *name)
{
    return *shown_flag(runtime, name);
}

static void call_layer(lua_State *L, void *context)
{
    LayerCall *call = context;
    lua_getglobal(L, "require");
    lua_pushfstring(L, "screens.%s", call->name);
    lua_call(L, 1, 1);
    if (lua_getfield(L, 1, call->function) == LUA_TNIL) {
        return;
    }
    int count = call->push ? call->push(L, call->context) : 0;
    lua_pushvalue(L, 2);
    lua_insert(L, -count - 1);
    lua_call(L, count, 1);
    call->result = lua_toboolean(L, -1);
}

static bool open_builtin(Runtime *runtime)
{
    return runtime->builtin->vm.main || package_open(runtime->builtin) == KEEL_OK;
}

bool screens_call(Runtime *runtime, const char *name, const char *function, PushArguments push,
                  void *context)
{
    LayerCall call = {name, function, push, context, false};
    return open_builtin(runtime) && vm_call(&runtime->builtin->vm, call_layer, &call) &&
           call.result;
}

bool screens_offer(Runtime *runtime, const char *function, PushArguments push, void *context)
{
    for (size_t i = KEEL_COUNT(NAMES); i > 0; i--) {
        if (screens_is_shown(runtime, NAMES[i - 1]) &&
            screens_call(runtime, NAMES[i - 1], function, push, context)) {
            return true;
        }
    }
    return false;
}

void screens_draw(Runtime *runtime)
{
    for (size_t i = 0; i < KEEL_COUNT(NAMES); i++) {
        LayerCall call = {.name = NAMES[i], .function = "draw"};
        if (screens_is_shown(runtime, NAMES[i]) && open_builtin(runtime)) {
            canvas_run(runtime->builtin, call_layer, &call);
        }
    }
}

const Module layers_module = {.name = "layers", .state_size = sizeof(Layers)};
