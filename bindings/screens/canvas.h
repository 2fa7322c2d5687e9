// A runtime's drawing: the window, and the phase in which scripts fill the draw list.
#pragma once

#include "bindings/runtime/callbacks.h"
#include "core/draw/list.h"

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

// Runs `body` in the same way, in screen space.
bool canvas_run(Package *package, VmBody body, void *context);
