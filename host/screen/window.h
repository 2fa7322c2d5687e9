// The game's one window, and what the keyboard and the mouse do in it.
#pragma once

#include "core/input/event.h"
#include "host/screen/textures.h"

// Start with `textures.memory` set. It must not move.
typedef struct Window {
    SDL_Window *handle; // NULL while closed
    Textures textures;  // with the window's renderer
    int asked_width;
    int asked_height;
    int wheel_notches; // not yet reported; up is positive
    SDL_Point mouse;
} Window;

// As in KeelScreen.
KeelStatus window_open(Window *window, const char *title, int width, int height, KeelError *error);
KeelScreenSize window_size(const Window *window);
bool window_poll(Window *window, KeelEvent *event, bool *wants_to_close);

// Harmless on one that is not open.
void window_close(Window *window);
