/// The keyboard and the mouse. Keel's screens see an event first, then the newest listener, and one
/// that returns true consumes it. Key names are SDL's, in lower case: "w", "space", "left shift".
/// @module input
#include "bindings/modules/l_input.h"

#include "bindings/screens/layers.h"
#include "bindings/vm/arguments.h"

#include <string.h>

/// @alias keel.MouseButton "left"|"middle"|"right"|"wheel_up"|"wheel_down"

KeelKey check_key(lua_State *L, int argument)
{
    size_t size = 0;
    const char *name = check_string(L, argument, &size);
    KeelKey key;
    KeelError error;
    if (keel_key_read(name, size, &key, &error) != KEEL_OK) {
        raise_argument(L, argument, "%s", error.message);
    }
    return key;
}

/// Whether a key is held. A press that was consumed does not count.
/// @param key string
/// @return boolean is_down
static int l_input_is_down(lua_State *L)
{
    KeelKey key = check_key(L, 1);
    KeelInput *core = &input_of(runtime_of(L))->core;
    if (package_of(L)->role != PACKAGE_BUILTIN) {
        lua_pushboolean(L, keel_input_is_down(core, &key));
        return 1;
    }
    // Keel's screens consume every key, and still need to know of Shift.
    KeelEvent event = {.type = KEEL_EVENT_KEY};
    memcpy(event.name, key.name, sizeof key.name);
    lua_pushboolean(L, keel_input_find(core, &event) != NULL);
    return 1;
}

/// Whether a key went down in this frame, even if it is up again. Repeats and consumed presses do
/// not count.
/// @param key string
/// @return boolean pressed
static int l_input_pressed(lua_State *L)
{
    KeelKey key = check_key(L, 1);
    lua_pushboolean(L, keel_input_was_pressed(&input_of(runtime_of(L))->core, &key));
    return 1;
}

/// Where the mouse is, in logical pixels from the top left.
/// @return number x, number y
static int l_input_mouse(lua_State *L)
{
    const KeelInput *core = &input_of(runtime_of(L))->core;
    lua_pushnumber(L, core->mouse_x);
    lua_pushnumber(L, core->mouse_y);
    return 2;
}

/// Calls `callback` when a key goes down, repeats or comes up.
/// @param callback fun(key: string, down: boolean, is_repeat: boolean): boolean?
/// @return keel.Handle listener
static int l_input_on_key(lua_State *L)
{
    return callbacks_add(L, &input_of(runtime_of(L))->on_key);
}

/// Calls `callback` when a button goes down or comes up. A notch of the wheel is a press alone.
/// @param callback fun(button: keel.MouseButton, down: boolean, x: number, y: number): boolean?
/// @return keel.Handle listener
static int l_input_on_mouse(lua_State *L)
{
    return callbacks_add(L, &input_of(runtime_of(L))->on_mouse);
}

/// Calls `callback` with what is typed, as UTF-8.
/// @param callback fun(text: string): boolean?
/// @return keel.Handle listener
static int l_input_on_text(lua_State *L)
{
    return callbacks_add(L, &input_of(runtime_of(L))->on_text);
}

static int open_input(lua_State *L)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"is_down", l_input_is_down},
        {"pressed", l_input_pressed},
        {"mouse", l_input_mouse},
        {"on_key", l_input_on_key},
        {"on_mouse", l_input_on_mouse},
        {"on_text", l_input_on_text},
        {NULL, NULL},
    };
    luaL_newlib(L, FUNCTIONS);
    return 1;
}

static bool offer_to_screens(Runtime *runtime, const KeelEvent *event)
{
    static const char *const FUNCTIONS[] = {
        [KEEL_EVENT_KEY] = "key",
        [KEEL_EVENT_BUTTON] = "mouse",
        [KEEL_EVENT_TEXT] = "text",
    };
    KeelEvent offered = *event;
    return screens_offer(runtime, FUNCTIONS[event->type], push_input_event, &offered);
}

static void create(Runtime *runtime, void *state)
{
    (void)runtime;
    ((Input *)state)->screens = offer_to_screens;
}

const Module input_module = {
    .name = "input",
    .open = open_input,
    .state_size = sizeof(Input),
    .create = create,
    .step[PHASE_INPUT] = input_deliver,
};
