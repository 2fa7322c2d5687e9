#include "core/input/input.h"

#include "core/base/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static bool normalize_key(KeelEvent *event)
{
    KeelKey key;
    if (!event->name[0] || keel_key_read(event->name, strlen(event->name), &key, NULL) != KEEL_OK) {
        return false;
    }
    memcpy(event->name, key.name, sizeof key.name);
    return true;
}

static bool normalize(KeelEvent *event)
{
    event->text[KEEL_EVENT_TEXT_SIZE - 1] = '\0';
    switch (event->type) {
    case KEEL_EVENT_KEY:
        return normalize_key(event);
    case KEEL_EVENT_TEXT:
        return event->text[0] && keel_text_is_utf8(event->text, strlen(event->text));
    case KEEL_EVENT_BUTTON:
    case KEEL_EVENT_MOTION:
        return (unsigned)event->button < KEEL_BUTTON_COUNT && isfinite(event->x) &&
               isfinite(event->y);
    default:
        return event->type == KEEL_EVENT_FOCUS_LOST;
    }
}

static KeelEvent *queued(KeelInput *input, size_t index)
{
    return &input->queue[(input->first + index) % KEEL_EVENT_LIMIT];
}

KeelStatus keel_input_push(KeelInput *input, KeelEvent event)
{
    if (!normalize(&event)) {
        return KEEL_INVALID;
    }
    // Of several moves in a row, only the last matters.
    if (event.type == KEEL_EVENT_MOTION && input->count > 0 &&
        queued(input, input->count - 1)->type == KEEL_EVENT_MOTION) {
        input->count--;
    }
    if (input->count >= KEEL_EVENT_LIMIT - 1) {
        input->count = KEEL_EVENT_LIMIT;
        *queued(input, input->count - 1) = (KeelEvent){.type = KEEL_EVENT_FOCUS_LOST};
        return KEEL_TOO_LARGE;
    }
    *queued(input, input->count++) = event;
    return KEEL_OK;
}

size_t keel_input_begin_frame(KeelInput *input)
{
    input->pressed_count = 0;
    return input->count;
}

KeelEvent keel_input_take(KeelInput *input)
{
    assert(input->count > 0);
    KeelEvent event = *queued(input, 0);
    input->first = (input->first + 1) % KEEL_EVENT_LIMIT;
    input->count--;
    if (event.type == KEEL_EVENT_BUTTON || event.type == KEEL_EVENT_MOTION) {
        input->mouse_x = event.x;
        input->mouse_y = event.y;
    }
    return event;
}

static bool is_key(const KeelEvent *event, const char *name)
{
    return event->type == KEEL_EVENT_KEY && strcmp(event->name, name) == 0;
}

KeelHeld *keel_input_find(KeelInput *input, const KeelEvent *event)
{
    for (size_t i = 0; i < input->held_count; i++) {
        const KeelEvent *press = &input->held[i].press;
        bool is_same_button = press->type == event->type && press->button == event->button;
        if (event->type == KEEL_EVENT_KEY ? is_key(press, event->name) : is_same_button) {
            return &input->held[i];
        }
    }
    return NULL;
}

KeelHeld *keel_input_hold(KeelInput *input, const KeelEvent *press)
{
    if (input->held_count == KEEL_HELD_LIMIT || input->pressed_count == KEEL_EVENT_LIMIT) {
        return NULL;
    }
    if (press->type == KEEL_EVENT_KEY) {
        memcpy(input->pressed[input->pressed_count++].name, press->name, sizeof press->name);
    }
    KeelHeld *held = &input->held[input->held_count++];
    *held = (KeelHeld){.press = *press};
    return held;
}

void keel_input_consume(KeelInput *input, KeelHeld *held)
{
    held->is_consumed = true;
    if (held->press.type == KEEL_EVENT_KEY) {
        input->pressed_count--;
    }
}

void keel_input_let_go(KeelInput *input, KeelHeld *held)
{
    *held = input->held[--input->held_count];
}

bool keel_input_is_down(const KeelInput *input, const KeelKey *key)
{
    for (size_t i = 0; i < input->held_count; i++) {
        if (is_key(&input->held[i].press, key->name)) {
            return !input->held[i].is_consumed;
        }
    }
    return false;
}

bool keel_input_was_pressed(const KeelInput *input, const KeelKey *key)
{
    for (size_t i = 0; i < input->pressed_count; i++) {
        if (strcmp(input->pressed[i].name, key->name) == 0) {
            return true;
        }
    }
    return false;
}
