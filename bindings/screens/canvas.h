// A runtime's drawing: the window, and the phase in which scripts fill the draw list.
#pragma once

#include "bindings/runtime/callbacks.h"
#include "core/draw/list.h"

struct KeelComponent;

// The state of draw_module.
typedef struct Canvas {
    KeelDrawList list; // of the last frame that was drawn
    KeelMesh mesh;
    KeelScreenSize size;
    KeelVec2 camera;
    double zoom;
    Callbacks on_draw;

    bool has_window;
    bool has_said_headless;
    bool has_said_failure; // since the last frame that was shown
    bool is_drawing;

    int first_depth; // of pushes, when the running draw callback began
    Place pushed_at; // its last outermost push
    KeelMap warned;  // the pushes that were reported as never popped
} Canvas;

extern const Module draw_module;

static inline Canvas *canvas_of(const Runtime *runtime)
{
    return runtime_state(runtime, &draw_module);
}

// Runs every draw callback, and gives what they drew, which is good until the next call. A host
// calls it after the last step of a frame that it shows. Not from inside a draw callback.
const KeelDrawList *canvas_draw(Runtime *runtime);

// Draws, and shows that in the window. Does nothing without one. A failure is logged once.
void canvas_present(Runtime *runtime);

// Draws, and writes that to a PNG file. Also from a script, but refused inside a draw callback.
KeelStatus canvas_screenshot(Runtime *runtime, const char *path, KeelError *error);

// From inside a draw callback or a layer: calls the function in an entry's slot, in its own
// package's state, as a draw callback with all its alpha multiplied. False if it raised, which has
// been reported; what it drew is then dropped.
bool canvas_call(Entry *entry, int slot, PushArguments push, void *context, double alpha);

// Runs `body` as a draw callback in screen space. What it drew before an error stays.
bool canvas_run(Package *package, VmBody body, void *context);

// The same for a component's `draw`, in world space.
bool canvas_draw_component(Canvas *canvas, struct KeelComponent *component);

// Replaces the function at the index with one that runs it as a draw callback, for `on_draw`.
void canvas_wrap(lua_State *L, int index);

// The window's size or, without one, the size that the game asked for.
KeelScreenSize canvas_size(const Runtime *runtime);

// Opens the window or changes it. If there can be none, says so once and gives false.
bool canvas_open_window(Runtime *runtime, const char *title, int width, int height);

// For draw_module.
void canvas_create(Runtime *runtime, void *state);
void canvas_destroy(Runtime *runtime, void *state);

// Draws every component that has a `draw` method.
void components_draw(Runtime *runtime);

// Pushes the commands as a list of readable tables.
void push_draw_list(lua_State *L, const KeelDrawList *list);
