// An engine with its own loop, one loading hold and one Lua module of its own.
// It runs a game for two seconds of game time. With Keel installed:
//
//     cc main.c $(pkg-config --cflags --libs keel lua5.4) -o engine && ./engine GAME
#include <keel.h>
#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 60, FRAMES = 2 * RATE, SHADERS = 30 };

typedef struct Engine {
    KeelId warming_up; // the hold, until every shader is ready
    int ready_shaders;
    size_t triangles; // in the last frame
} Engine;

static void show_print(void *context, const char *text, size_t size)
{
    (void)context;
    fwrite(text, 1, size, stdout);
}

static void show_log(void *context, KeelSeverity severity, const char *package, const char *text,
                     size_t size)
{
    (void)context;
    if (severity >= KEEL_SEVERITY_WARNING) {
        fprintf(stderr, "[%s] %.*s\n", package ? package : "keel", (int)size, text);
    }
}

// Scripts call this as require("engine").triangles().
static int l_triangles(lua_State *L)
{
    const Engine *engine = keel_context(keel_runtime_of(L));
    lua_pushinteger(L, (lua_Integer)engine->triangles);
    return 1;
}

static int open_engine(lua_State *L)
{
    static const luaL_Reg functions[] = {{"triangles", l_triangles}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

// Stands in for work that the game has to wait for. Its loading screen shows the progress.
static void compile_a_shader(Engine *engine, KeelRuntime *runtime)
{
    engine->ready_shaders++;
    keel_set_hold_progress(runtime, engine->warming_up, (double)engine->ready_shaders / SHADERS);
    if (engine->ready_shaders == SHADERS) {
        keel_release_hold(runtime, engine->warming_up);
    }
}

// A real renderer would bind each batch's texture, set its clip and draw its vertices.
static void render(Engine *engine, KeelRuntime *runtime)
{
    if (keel_draw(runtime) != KEEL_SUCCESS || keel_triangulate(runtime) != KEEL_SUCCESS) {
        fprintf(stderr, "part of the frame is missing: %s\n", keel_last_error());
    }
    engine->triangles = 0;
    const KeelDrawBatch *batch;
    for (size_t i = 0; (batch = keel_get_batch(runtime, i)); i++) {
        engine->triangles += batch->vertex_count / 3;
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s GAME\n", argv[0]);
        return 2;
    }
    Engine engine = {0};
    KeelPlatformTable platform = {.print = show_print, .log = show_log};
    KeelOptions options = {.platform = &platform, .context = &engine, .rate = RATE};
    KeelRuntime *runtime;
    if (keel_create(&options, &runtime) != KEEL_SUCCESS ||
        keel_add_module(runtime, "engine", open_engine, false) != KEEL_SUCCESS ||
        keel_add_hold(runtime, "shaders", 0, &engine.warming_up) != KEEL_SUCCESS ||
        keel_set_hold_text(runtime, engine.warming_up, "Compiling shaders") != KEEL_SUCCESS ||
        keel_load(runtime, argv[1]) != KEEL_SUCCESS) {
        fprintf(stderr, "error: %s\n", keel_last_error());
        keel_destroy(runtime);
        return EXIT_FAILURE;
    }

    // A real loop would feed input here, and wait for each frame's time.
    for (int frame = 0; frame < FRAMES && !keel_is_quitting(runtime); frame++) {
        if (engine.ready_shaders < SHADERS) {
            compile_a_shader(&engine, runtime);
        }
        keel_step(runtime);
        render(&engine, runtime);
    }

    int status = EXIT_FAILURE;
    keel_end(runtime, &status);
    keel_destroy(runtime);
    return status;
}
