// Decides which cells should be loaded around any number of moving foci. A cell enters when it
// comes within `radius` of a focus, and leaves when it is beyond `radius + slack` of them all.
#pragma once

#include "core/base/memory.h"
#include "core/grid/grid.h"

typedef struct KeelStreamer KeelStreamer;

typedef struct KeelStreamerOptions {
    double size;
    double radius;
    double slack;
} KeelStreamerOptions;

typedef struct KeelStreamerEvent {
    KeelCell cell;
    bool is_enter;
} KeelStreamerEvent;

// KEEL_TOO_LARGE if a focus would cover more cells than a list may hold.
KeelStatus keel_streamer_new(KeelMemory *memory, KeelStreamerOptions options,
                             KeelStreamer **streamer);

// Harmless on NULL. Events that were not taken are dropped.
void keel_streamer_free(KeelStreamer *streamer);

// Adds or moves the focus of that id. It costs the rows that the focus covers, plus the cells that
// it gains or loses.
KeelStatus keel_streamer_set_focus(KeelStreamer *streamer, uint64_t id, KeelVec2 position);

// False if there is no such focus.
bool keel_streamer_remove_focus(KeelStreamer *streamer, uint64_t id);

// Removes every focus, oldest first, so that every cell that has entered will leave.
void keel_streamer_clear(KeelStreamer *streamer);

// Takes the next event, or is false. Leaves come before enters, and a move's enters nearest first.
// Foci may change between two calls: an event that a change undoes is dropped, so the events of
// one cell always alternate, and start with an enter.
bool keel_streamer_next_event(KeelStreamer *streamer, KeelStreamerEvent *event);
