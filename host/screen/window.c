#include "host/screen/window.h"

// Display libraries and graphics drivers never free some of what they allocate as they start.
// Only that is excused: nothing of ours is allocated meanwhile.
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/lsan_interface.h>
#define BEGIN_EXCUSING_LEAKS() __lsan_disable()
#define END_EXCUSING_LEAKS() __lsan_enable()
#else
#define BEGIN_EXCUSING_LEAKS() (void)0
#define END_EXCUSING_LEAKS() (void)0
#endif

enum { WHEEL_NOTCH_LIMIT = 16 };

static void set_hints(void)
{
    SDL_SetHintWithPriority(SDL_HINT_NO_SIGNAL_HANDLERS, "1", SDL_HINT_OVERRIDE);
    // The frame loop keeps the time, and must not wait for the monitor.
    SDL_SetHintWithPriority(SDL_HINT_RENDER_VSYNC, "0", SDL_HINT_OVERRIDE);
    // Otherwise SDL would settle for a driver that shows nothing.
    SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,wayland");
    SDL_SetHint(SDL_HINT_RENDER_BATCHING, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
}

// A driver finishes starting only when it first draws.
static void warm_up(SDL_Renderer *renderer)
{
    SDL_RenderClear(renderer);
    SDL_RenderFillRect(renderer, NULL);
    SDL_RenderPresent(renderer);
}

static KeelStatus create(Window *window, const char *title, int width, int height, KeelError *error)
{
    set_hints();
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        keel_error_set(error, "the display cannot be reached (%s)", SDL_GetError());
        SDL_Quit();
        return KEEL_IO_ERROR;
    }
    SDL_Window *handle =
        SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                         SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI | SDL_WINDOW_HIDDEN);
    // SDL tries the accelerated renderers first, and software last.
    SDL_Renderer *renderer = handle ? SDL_CreateRenderer(handle, -1, 0) : NULL;
    if (!renderer) {
        keel_error_set(error, "the display gives no window (%s)", SDL_GetError());
        SDL_Quit();
        return KEEL_IO_ERROR;
    }
    SDL_SetWindowMaximumSize(handle, KEEL_WINDOW_SIDE_LIMIT, KEEL_WINDOW_SIDE_LIMIT);
    SDL_ShowWindow(handle);
    warm_up(renderer);
    window->handle = handle;
    window->textures.renderer = renderer;
    return KEEL_OK;
}

KeelStatus window_open(Window *window, const char *title, int width, int height, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    if (window->handle) {
        SDL_SetWindowTitle(window->handle, title);
        // A reloaded script asks again, which must not undo the player's resizing.
        if (width != window->asked_width || height != window->asked_height) {
            SDL_SetWindowSize(window->handle, width, height);
        }
    } else {
        BEGIN_EXCUSING_LEAKS();
        status = create(window, title, width, height, error);
        END_EXCUSING_LEAKS();
    }
    window->asked_width = width;
    window->asked_height = height;
    return status;
}

void window_close(Window *window)
{
    if (window->handle) {
        textures_clear(&window->textures);
        SDL_DestroyRenderer(window->textures.renderer);
        SDL_DestroyWindow(window->handle);
        SDL_Quit();
        window->handle = NULL;
    }
}

KeelScreenSize window_size(const Window *window)
{
    KeelScreenSize size = {.density = 1};
    SDL_GetWindowSize(window->handle, &size.width, &size.height);
    int real_width = 0;
    SDL_GetWindowSizeInPixels(window->handle, &real_width, NULL);
    if (size.width > 0 && real_width > 0) {
        size.density = (double)real_width / size.width;
    }
    return size;
}

static bool read_button(const SDL_MouseButtonEvent *source, KeelEvent *event)
{
    static const KeelButton BUTTONS[] = {KEEL_BUTTON_LEFT, KEEL_BUTTON_MIDDLE, KEEL_BUTTON_RIGHT};
    if (source->button < SDL_BUTTON_LEFT || source->button > SDL_BUTTON_RIGHT) {
        return false;
    }
    *event = (KeelEvent){
        .type = KEEL_EVENT_BUTTON,
        .button = BUTTONS[source->button - SDL_BUTTON_LEFT],
        .is_down = source->state == SDL_PRESSED,
        .x = source->x,
        .y = source->y,
    };
    return true;
}

static bool read_key(const SDL_KeyboardEvent *source, KeelEvent *event)
{
    *event = (KeelEvent){
        .type = KEEL_EVENT_KEY,
        .is_down = source->state == SDL_PRESSED,
        .is_repeat = source->repeat != 0,
    };
    return SDL_strlcpy(event->name, SDL_GetKeyName(source->keysym.sym), sizeof event->name) > 0;
}

// False for an event that the game does not hear of as it stands.
static bool read_event(Window *window, const SDL_Event *source, KeelEvent *event)
{
    switch (source->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        return read_key(&source->key, event);
    case SDL_TEXTINPUT:
        *event = (KeelEvent){.type = KEEL_EVENT_TEXT};
        SDL_utf8strlcpy(event->text, source->text.text, sizeof event->text);
        return true;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        return read_button(&source->button, event);
    case SDL_MOUSEMOTION:
        window->mouse = (SDL_Point){source->motion.x, source->motion.y};
        *event = (KeelEvent){.type = KEEL_EVENT_MOTION, .x = window->mouse.x, .y = window->mouse.y};
        return true;
    case SDL_MOUSEWHEEL:
        window->wheel_notches = SDL_clamp(source->wheel.y, -WHEEL_NOTCH_LIMIT, WHEEL_NOTCH_LIMIT);
        return false;
    case SDL_WINDOWEVENT:
        *event = (KeelEvent){.type = KEEL_EVENT_FOCUS_LOST};
        return source->window.event == SDL_WINDOWEVENT_FOCUS_LOST;
    case SDL_RENDER_DEVICE_RESET:
        textures_clear(&window->textures);
        return false;
    default:
        return false;
    }
}

static KeelEvent take_notch(Window *window)
{
    bool is_up = window->wheel_notches > 0;
    window->wheel_notches += is_up ? -1 : 1;
    return (KeelEvent){
        .type = KEEL_EVENT_BUTTON,
        .button = is_up ? KEEL_BUTTON_WHEEL_UP : KEEL_BUTTON_WHEEL_DOWN,
        .is_down = true,
        .x = window->mouse.x,
        .y = window->mouse.y,
    };
}

bool window_poll(Window *window, KeelEvent *event, bool *wants_to_close)
{
    SDL_Event source;
    while (window->wheel_notches == 0) {
        if (!SDL_PollEvent(&source)) {
            return false;
        }
        if (source.type == SDL_QUIT) {
            *wants_to_close = true;
        } else if (read_event(window, &source, event)) {
            return true;
        }
    }
    *event = take_notch(window);
    return true;
}
