// The engine's keyboard and mouse.
#include "bindings/input/events.h"
#include "core/base/text.h"
#include "host/library/embedding.h"

static KeelResult feed(KeelRuntime *runtime, const char *call, KeelEvent event)
{
    RETURN_IF_FAILED(call_check(runtime, call));
    KeelStatus status = keel_input_push(&input_of(runtime->core)->core, event);
    if (status == KEEL_TOO_LARGE) {
        return call_fail(KEEL_ERROR_LIMIT, "%s: %d events wait already; call keel_step", call,
                         KEEL_EVENT_LIMIT - 1); // the last place is kept for the loss of focus
    }
    if (status != KEEL_OK) {
        return call_fail(KEEL_ERROR_INVALID, "%s: %s", call,
                         event.type == KEEL_EVENT_KEY ? "the key needs a name"
                                                      : "the position must be finite");
    }
    return KEEL_SUCCESS;
}

KeelResult keel_feed_key(KeelRuntime *runtime, const char *name, bool is_down)
{
    if (!name) {
        return call_missing(__func__, "name");
    }
    KeelKey key;
    KeelError error;
    if (keel_key_read(name, strlen(name), &key, &error) != KEEL_OK) {
        return call_fail(KEEL_ERROR_INVALID, "keel_feed_key: 'name' %s", error.message);
    }
    KeelEvent event = {.type = KEEL_EVENT_KEY, .is_down = is_down};
    memcpy(event.name, key.name, strlen(key.name));
    return feed(runtime, __func__, event);
}

KeelResult keel_feed_button(KeelRuntime *runtime, const char *name, bool is_down, double x,
                            double y)
{
    KeelEvent event = {.type = KEEL_EVENT_BUTTON, .is_down = is_down, .x = x, .y = y};
    for (; name && BUTTON_NAMES[event.button]; event.button++) {
        if (strcmp(BUTTON_NAMES[event.button], name) == 0) {
            return feed(runtime, __func__, event);
        }
    }
    return call_fail(
        KEEL_ERROR_INVALID,
        "keel_feed_button: 'name' must be left, middle, right, wheel_up or wheel_down");
}

KeelResult keel_feed_motion(KeelRuntime *runtime, double x, double y)
{
    return feed(runtime, __func__, (KeelEvent){.type = KEEL_EVENT_MOTION, .x = x, .y = y});
}

// Long text becomes several events, each of whole characters.
KeelResult keel_feed_text(KeelRuntime *runtime, const char *text)
{
    RETURN_IF_FAILED(call_check(runtime, __func__));
    if (!text || !keel_text_is_utf8(text, strlen(text))) {
        return call_fail(KEEL_ERROR_INVALID, "keel_feed_text: 'text' must be UTF-8");
    }
    while (*text != '\0') {
        KeelEvent event = {.type = KEEL_EVENT_TEXT};
        size_t size = strnlen(text, sizeof event.text - 1);
        while (keel_is_inside_character(text[size])) {
            size--;
        }
        memcpy(event.text, text, size);
        RETURN_IF_FAILED(feed(runtime, __func__, event));
        text += size;
    }
    return KEEL_SUCCESS;
}

KeelResult keel_feed_focus_lost(KeelRuntime *runtime)
{
    return feed(runtime, __func__, (KeelEvent){.type = KEEL_EVENT_FOCUS_LOST});
}
