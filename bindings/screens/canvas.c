#include "bindings/screens/canvas.h"

#include "bindings/runtime/tracing.h"
#include "bindings/screens/layers.h"
#include "bindings/world/component_access.h"
#include "core/base/arithmetic.h"
#include "core/draw/mesh.h"

#include <assert.h>

enum { KEPT_COMMANDS = 4096 }; // room for this many stays from frame to frame, even if unused

// What a draw callback must not change for the one that it runs inside.
typedef struct Scope {
    KeelPen pen;
    double opacity;
    int depth;
    int first_depth;
    Place pushed_at;
} Scope;

void canvas_create(Runtime *runtime, void *state)
{
    (void)runtime;
    Canvas *canvas = state;
    canvas->size = (KeelScreenSize){KEEL_DEFAULT_WIDTH, KEEL_DEFAULT_HEIGHT, 1};
    canvas->zoom = 1;
}

void canvas_destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    Canvas *canvas = state;
    keel_draw_free(&canvas->list);
    keel_mesh_free(&canvas->mesh);
    keel_map_free_with_values(&canvas->warned);
}

KeelScreenSize canvas_size(const Runtime *runtime)
{
    Canvas *canvas = canvas_of(runtime);
    const KeelScreen *screen = &runtime->platform->screen;
    if (canvas->has_window && !canvas->is_drawing) {
        canvas->size = screen->window_size(screen->context);
    }
    return canvas->size;
}

bool canvas_open_window(Runtime *runtime, const char *title, int width, int height)
{
    Canvas *canvas = canvas_of(runtime);
    const KeelScreen *screen = &runtime->platform->screen;
    KeelError error = {"this program has no screen"};
    canvas->size = (KeelScreenSize){width, height, 1};
    if (screen->open_window &&
        screen->open_window(screen->context, title, width, height, &error) == KEEL_OK) {
        canvas->has_window = true;
    } else if (!canvas->has_window && !canvas->has_said_headless) {
        canvas->has_said_headless = true;
        if (!runtime->options.is_examined) {
            runtime_log(runtime, KEEL_LOG_INFO, "the game runs headless: %s", error.message);
        }
    }
    return canvas->has_window;
}

static Scope enter(Canvas *canvas)
{
    KeelDrawList *list = &canvas->list;
    Scope outer = {list->pen, list->opacity, list->depth, canvas->first_depth, canvas->pushed_at};
    KeelBox whole = {0, 0, canvas->size.width, canvas->size.height};
    list->pen = (KeelPen){KEEL_UNIT_MATRIX, {1, 1, 1, 1}, whole};
    canvas->first_depth = list->depth;
    return outer;
}

static void warn_of_push(Canvas *canvas, const Package *package)
{
    KeelError text;
    keel_error_set(&text, "%s:%d: this draw.push has no draw.pop before its callback ends",
                   canvas->pushed_at.source, canvas->pushed_at.line);
    size_t size = strlen(text.message);
    if (keel_map_get(&canvas->warned, text.message, size)) {
        return;
    }
    KeelMemory *memory = package->runtime->memory;
    char *key = keel_copy_text(memory, text.message);
    if (key && keel_map_put(memory, &canvas->warned, key, size, key)) {
        vm_log(&package->vm, KEEL_LOG_WARNING, "%s", key);
    } else {
        keel_free(key);
    }
}

static bool leave(Canvas *canvas, const Package *package, Scope outer, bool succeeded)
{
    if (succeeded && canvas->list.depth > outer.depth) {
        warn_of_push(canvas, package);
    }
    canvas->list.pen = outer.pen;
    canvas->list.opacity = outer.opacity;
    canvas->list.depth = outer.depth;
    canvas->first_depth = outer.first_depth;
    canvas->pushed_at = outer.pushed_at;
    return succeeded;
}

bool canvas_call(Entry *entry, int slot, PushArguments push, void *context, double alpha)
{
    const Package *package = entry->package;
    Canvas *canvas = canvas_of(package->runtime);
    size_t count = canvas->list.commands.count;
    Scope outer = enter(canvas);
    canvas->list.opacity *= keel_clamp(alpha, 0, 1);
    bool succeeded = entry_call(entry, slot, push, context);
    if (!succeeded) {
        keel_draw_truncate(&canvas->list, count);
    }
    return leave(canvas, package, outer, succeeded);
}

bool canvas_run(Package *package, VmBody body, void *context)
{
    Canvas *canvas = canvas_of(package->runtime);
    Scope outer = enter(canvas);
    return leave(canvas, package, outer, vm_call(&package->vm, body, context));
}

bool canvas_draw_component(Canvas *canvas, KeelComponent *component)
{
    const Package *package = component_type_package(component->type);
    Scope outer = enter(canvas);
    canvas->list.pen.matrix = (KeelMatrix){
        .xx = canvas->zoom,
        .yy = canvas->zoom,
        .dx = canvas->size.width / 2.0 - canvas->camera.x * canvas->zoom,
        .dy = canvas->size.height / 2.0 - canvas->camera.y * canvas->zoom,
    };
    return leave(canvas, package, outer, component_call(component, "draw", NULL, NULL));
}

static int call_wrapped(lua_State *L)
{
    const Package *package = package_of(L);
    Canvas *canvas = canvas_of(package->runtime);
    canvas->list.depth = 0; // the callback before may have raised
    Scope outer = enter(canvas);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_call(L, 0, 0);
    leave(canvas, package, outer, true);
    return 0;
}

void canvas_wrap(lua_State *L, int index)
{
    lua_pushvalue(L, index);
    lua_pushcclosure(L, call_wrapped, 1);
    lua_replace(L, index);
}

static void run_callbacks(Runtime *runtime, Canvas *canvas)
{
    canvas->list.depth = 0;
    canvas->list.opacity = 1;
    components_draw(runtime);
    callbacks_call(runtime, &canvas->on_draw, NULL, NULL);
    canvas->list.depth = 0;
    screens_draw(runtime);
}

const KeelDrawList *canvas_draw(Runtime *runtime)
{
    Canvas *canvas = canvas_of(runtime);
    KeelDrawList *list = &canvas->list;
    assert(!canvas->is_drawing);
    if (list->commands.capacity > KEPT_COMMANDS + 4 * list->commands.count) {
        keel_draw_free(list);
        keel_mesh_free(&canvas->mesh);
    }
    keel_draw_truncate(list, 0);
    canvas->size = canvas_size(runtime);
    canvas->is_drawing = true;
    TRACED(runtime, trace_begin(runtime, "phase", "draw"), run_callbacks(runtime, canvas));
    canvas->is_drawing = false;
    return list;
}

static KeelStatus build_mesh(Runtime *runtime, Canvas *canvas, KeelError *error)
{
    const KeelDrawList *list = canvas_draw(runtime);
    return keel_mesh_build(&canvas->mesh, runtime->memory, list, &runtime->platform->screen,
                           canvas->size, error);
}

void canvas_present(Runtime *runtime)
{
    Canvas *canvas = canvas_of(runtime);
    if (!canvas->has_window) {
        return;
    }
    const KeelScreen *screen = &runtime->platform->screen;
    KeelError error;
    bool is_whole = build_mesh(runtime, canvas, &error) == KEEL_OK;
    is_whole &= screen->present(screen->context, &canvas->mesh, &error) == KEEL_OK;
    if (!is_whole && !canvas->has_said_failure) {
        runtime_log(runtime, KEEL_LOG_WARNING, "part of the frame is not shown: %s", error.message);
    }
    canvas->has_said_failure = !is_whole;
}

KeelStatus canvas_screenshot(Runtime *runtime, const char *path, KeelError *error)
{
    Canvas *canvas = canvas_of(runtime);
    const KeelScreen *screen = &runtime->platform->screen;
    const KeelFileSystem *files = &runtime->platform->files;
    if (canvas->is_drawing) {
        return keel_fail(error, KEEL_REFUSED,
                         "a draw callback cannot take a screenshot; use task.defer");
    }
    if (!screen->capture) {
        return keel_fail(error, KEEL_REFUSED, "this program has no screen to take a screenshot");
    }
    KeelError partial;
    if (build_mesh(runtime, canvas, &partial) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_WARNING, "%s lacks part of the frame: %s", path,
                    partial.message);
    }
    KeelBuffer png = {.memory = runtime->memory};
    KeelStatus status = screen->capture(screen->context, &canvas->mesh, &png, error);
    if (status == KEEL_OK) {
        status = files->replace(files->context, path, png.bytes, png.size, error);
    }
    keel_buffer_free(&png);
    keel_draw_free(&canvas->list); // headless, no later frame would let go of its assets
    keel_mesh_free(&canvas->mesh);
    return status;
}
