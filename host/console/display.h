// The terminal under a prompt. Finished lines scroll away above a foot that is drawn again at each
// change: the game's unfinished line, the progress line, and the statement being typed.
// All text is escaped here. Nothing is sure to show before display_draw.
#pragma once

#include "host/console/editor.h"

typedef struct Display {
    KeelMemory *memory;
    bool has_color;
    KeelBuffer name;       // stands before the prompt's ">"
    KeelBuffer unfinished; // output that has had no newline yet
    ProgressLine progress;
    KeelBuffer foot; // what shows of it, up to and with the character under the cursor
} Display;

Display display_open(Host *host);
void display_close(Display *display);

// Output, in pieces of any size.
void display_write(Display *display, const char *text, size_t size);

// Output that starts and ends a line.
void display_say(Display *display, const char *format, ...) KEEL_PRINTF(2, 3);

// Names, each ending with a newline, in columns.
void display_list(Display *display, const char *names);

// Draws the foot. There is no draft while code runs.
void display_draw(Display *display, const Draft *draft);

// Leaves a draft on the screen for good, with `mark` after it.
void display_keep(Display *display, const Draft *draft, const char *mark);

void display_clear(Display *display);

// Hands the terminal to another program, or takes it back.
void display_set_active(Display *display, bool is_active);
