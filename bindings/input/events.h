// Handing a runtime's input events to Keel's screens and to scripts. Nothing here raises.
#pragma once

#include "bindings/runtime/callbacks.h"
#include "core/input/input.h"

// True consumes the event.
typedef bool (*InputHook)(Runtime *runtime, const KeelEvent *event);

// The state of input_module.
typedef struct Input {
    KeelInput core; // a host feeds it with keel_input_push
    Callbacks on_key;
    Callbacks on_mouse;
    Callbacks on_text;

    // Who sees keys, buttons and text before any listener, in this order. Each may be NULL, and is
    // set by its module's `create`.
    InputHook shortcut; // for keys such as F3, which need no Lua state
    InputHook screens;
} Input;

extern const Module input_module;

// By KeelButton, and then NULL.
extern const char *const BUTTON_NAMES[];

Input *input_of(const Runtime *runtime);

// The input phase: delivers the events that were queued before it.
void input_deliver(Runtime *runtime, void *state);

// A PushArguments for a KeelEvent of a key, a button or text: what a listener is called with.
int push_input_event(lua_State *L, void *event);
