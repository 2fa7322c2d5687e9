// What a keyboard or a mouse did. A plain value, which owns nothing.
#pragma once

#include <stdbool.h>

enum { KEEL_EVENT_TEXT_SIZE = 32 };

typedef enum KeelEventType {
    KEEL_EVENT_KEY,        // `name`, `is_down`, `is_repeat`
    KEEL_EVENT_BUTTON,     // `button`, `is_down`, `x`, `y`
    KEEL_EVENT_MOTION,     // `x`, `y`
    KEEL_EVENT_TEXT,       // `text`
    KEEL_EVENT_FOCUS_LOST, // lets go of all that is held
} KeelEventType;

// A notch of the wheel is a press with no release.
typedef enum KeelButton {
    KEEL_BUTTON_LEFT,
    KEEL_BUTTON_MIDDLE,
    KEEL_BUTTON_RIGHT,
    KEEL_BUTTON_WHEEL_UP,
    KEEL_BUTTON_WHEEL_DOWN,
    KEEL_BUTTON_COUNT,
} KeelButton;

typedef struct KeelEvent {
    KeelEventType type;
    bool is_down;
    bool is_repeat;
    KeelButton button;
    double x; // in logical pixels from the top left
    double y;
    union {
        char name[KEEL_EVENT_TEXT_SIZE]; // as SDL_GetKeyName gives it, in any letter case
        char text[KEEL_EVENT_TEXT_SIZE]; // UTF-8; both end with a NUL
    };
} KeelEvent;
