// The events that wait for the next frame, and what those before them have left held.
#pragma once

#include "core/base/handle.h"
#include "core/input/keys.h"

enum { KEEL_EVENT_LIMIT = 256, KEEL_HELD_LIMIT = 32 };

// A key or a button between its press and its release.
typedef struct KeelHeld {
    KeelEvent press;
    bool is_consumed;
    KeelHandle oldest_listener; // those before it did not hear the press, and get no release
} KeelHeld;

// Zeroed is empty. It owns nothing.
typedef struct KeelInput {
    KeelEvent queue[KEEL_EVENT_LIMIT]; // a ring
    size_t first;
    size_t count;

    KeelHeld held[KEEL_HELD_LIMIT];
    size_t held_count;
    KeelKey pressed[KEEL_EVENT_LIMIT]; // in this frame, and not consumed
    size_t pressed_count;
    double mouse_x;
    double mouse_y;
} KeelInput;

// Queues an event, with its key's name in lower case. KEEL_INVALID for an unknown key or button,
// text that is not UTF-8, or a position that is not finite. KEEL_TOO_LARGE when the queue is full;
// it then ends with a loss of focus, so that a dropped release leaves nothing held.
KeelStatus keel_input_push(KeelInput *input, KeelEvent event);

// Forgets the last frame's presses. Returns how many events to take in this one.
size_t keel_input_begin_frame(KeelInput *input);

// Takes the oldest event, which must exist, and moves the mouse to it.
KeelEvent keel_input_take(KeelInput *input);

// What a key's or a button's event is about, or NULL if that is not held. The pointer is good
// until the next keel_input_let_go.
KeelHeld *keel_input_find(KeelInput *input, const KeelEvent *event);

// Notes the press of what is not held. NULL if too much is held already.
KeelHeld *keel_input_hold(KeelInput *input, const KeelEvent *press);

// Makes the latest press count as neither down nor pressed.
void keel_input_consume(KeelInput *input, KeelHeld *held);

void keel_input_let_go(KeelInput *input, KeelHeld *held);

bool keel_input_is_down(const KeelInput *input, const KeelKey *key);
bool keel_input_was_pressed(const KeelInput *input, const KeelKey *key);
