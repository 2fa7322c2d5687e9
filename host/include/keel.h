// Keel inside an engine's own loop, from C99 or C++11. docs/embedding.md is the guide.
//
// A runtime belongs to the thread that created it; only the hold calls may come from another.
// Text is UTF-8, and is copied unless a comment says otherwise. No exception and no longjmp may
// leave a callback. A later release may add members at the end of a struct, unless it says that it
// will not grow, and values to an enum.
#ifndef KEEL_H
#define KEEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Of this header. A program that is built with it runs with this library or any later one.
#define KEEL_VERSION_MAJOR 0
#define KEEL_VERSION_MINOR 1
#define KEEL_VERSION_PATCH 0

// Marks what the libraries export. They export nothing else.
#define KEEL_API extern

typedef struct KeelRuntime KeelRuntime;

// An actor, a hold or a listener, in the runtime that gave it. 0 is none.
typedef uint64_t KeelId;

typedef enum KeelResult {
    KEEL_SUCCESS = 0,
    KEEL_ERROR_MEMORY = 1,
    KEEL_ERROR_INVALID = 2, // an argument breaks a rule
    KEEL_ERROR_LIMIT = 3,   // a stated limit would be passed
    KEEL_ERROR_NOT_FOUND = 4,
    KEEL_ERROR_DAMAGED = 5, // data does not read as its format says
    KEEL_ERROR_REFUSED = 6, // not now, not from this thread, or not supported
    KEEL_ERROR_IO = 7,
    KEEL_ERROR_SCRIPT = 8, // a package did not load; the log has the whole report
} KeelResult;

// The library's, such as "0.1.0".
KEEL_API const char *keel_library_version(void);

// Why the calling thread's latest failed call failed. Good until the next one fails.
KEEL_API const char *keel_last_error(void);

// The platform

typedef enum KeelSeverity {
    KEEL_SEVERITY_DEBUG = 0,
    KEEL_SEVERITY_INFO = 1,
    KEEL_SEVERITY_WARNING = 2,
    KEEL_SEVERITY_ERROR = 3,
} KeelSeverity;

typedef struct KeelFileFacts {
    bool is_folder;
    uint64_t size;
    int64_t modified_at; // nanoseconds since 1970, or 0 if unknown
} KeelFileFacts;

// Hears of one name in a folder. On false, stop listing.
typedef bool KeelNameVisitor(void *visitor, const char *name);

// What the engine does in Keel's place. Each member may be NULL, which leaves it to Keel.
// They get the `context` of the options, and must not call Keel, but for the hold calls in `log`,
// `print` and `open_window`.
typedef struct KeelPlatformTable {
    // Like realloc, from any thread, and aligned as that is. A new size of 0 frees the block.
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);

    // An entry of the log, whose `package` may be NULL, and what a script printed, with its
    // newline. The text is as scripts wrote it, so escape it. Without these, both are dropped.
    void (*log)(void *context, KeelSeverity severity, const char *package, const char *text,
                size_t size);
    void (*print)(void *context, const char *text, size_t size);

    // The game has called app.window, which gives this answer. Keel itself opens no window.
    bool (*open_window)(void *context, const char *title, int width, int height);

    // Real seconds that never fall. From any thread, and a signal handler unless those are refused.
    double (*now)(void *context);

    // Bytes that nobody can guess. False if there are none.
    bool (*fill_random)(void *context, void *bytes, size_t size);

    // Must have `run(job)` called once, now or later, on any thread. Keel may wait for that, so
    // it must not depend on the runtime's thread coming back to the engine.
    void (*start_job)(void *context, void (*run)(void *job), void *job);

    // Files in place of the disk, from any thread. Give the first three together; without the
    // last two, nothing can be stored. Each gives KEEL_ERROR_NOT_FOUND for a path that is not
    // there. `read_file` fills in as many bytes as `inspect_file` said. `write_file` makes the
    // folders above the file, and leaves either the old contents or the new.
    KeelResult (*inspect_file)(void *context, const char *path, KeelFileFacts *facts);
    KeelResult (*read_file)(void *context, const char *path, void *bytes, size_t size);
    KeelResult (*list_folder)(void *context, const char *path, KeelNameVisitor *visit,
                              void *visitor);
    KeelResult (*write_file)(void *context, const char *path, const void *bytes, size_t size);
    KeelResult (*remove_file)(void *context, const char *path);
} KeelPlatformTable;

// A runtime's life

// Start from all zeroes, which is the default of each member. Lists end with NULL.
typedef struct KeelOptions {
    const KeelPlatformTable *platform;
    void *context; // the engine's own

    double rate;         // frames in a second of game time; 60 by default
    double cpu_limit;    // seconds that a mod may use in one frame; 1 by default
    size_t memory_limit; // bytes for each mod; 256 MiB by default
    int64_t seed;        // of math.random, if `has_seed`

    bool has_seed;
    bool refuses_signals; // no SIGURG handler, and so nothing stops a script's endless loop
    bool stores_nothing;  // no settings, saves or user's mods are read or written
    bool serves_console;  // for `keel attach`, once the game has loaded

    const char *user_folder;   // by default, the one that `keel run` uses
    const char *console_path;  // of the socket; by default, where `keel attach` looks
    const char *screen_folder; // holds libkeel_screen.so, for text; by default, as installed

    const char *const *mods;      // folders and zips, besides the game's and the user's
    const char *const *arguments; // app.args
    const char *const *settings;  // each "PACKAGE:BLOCK.KEY=VALUE"
} KeelOptions;

// For keel_create, and for other languages. The sizes let the two structs grow.
KEEL_API KeelResult keel_create_sized(const KeelOptions *options, size_t options_size,
                                      size_t platform_size, KeelRuntime **runtime);

// `options` may be NULL. On failure the runtime is NULL.
static inline KeelResult keel_create(const KeelOptions *options, KeelRuntime **runtime)
{
    return keel_create_sized(options, sizeof(KeelOptions), sizeof(KeelPlatformTable), runtime);
}

// Loads a game (a .lua file, a folder or a zip) and then its mods. Once. A mod that fails is
// logged and spares the rest. After a failure, destroy the runtime.
KEEL_API KeelResult keel_load(KeelRuntime *runtime, const char *path);

// Runs one frame of 1 / rate seconds, and never waits. The first call starts the game.
// A script's error goes to the log, and is no failure of this call.
KEEL_API KeelResult keel_step(KeelRuntime *runtime);

// Collects garbage for about that long at most, which later frames then need not.
KEEL_API KeelResult keel_use_idle_time(KeelRuntime *runtime, double seconds);

// Waits until the next frame can deliver every load and save that is under way.
KEEL_API KeelResult keel_finish_work(KeelRuntime *runtime);

// Takes up the scripts and assets that have changed. A script that fails keeps its old version.
KEEL_API KeelResult keel_reload(KeelRuntime *runtime);

// Whether the game has asked to end, or has ended.
KEEL_API bool keel_is_quitting(const KeelRuntime *runtime);

// Whether a later frame could still do anything by itself.
KEEL_API bool keel_is_busy(const KeelRuntime *runtime);

// Seconds, as clock.now gives them.
KEEL_API double keel_game_time(const KeelRuntime *runtime);

// The `context` of the options.
KEEL_API void *keel_context(const KeelRuntime *runtime);

// Where the console listens, or NULL.
KEEL_API const char *keel_console_socket(const KeelRuntime *runtime);

// Runs app.on_quit and stores what is unsaved. `status`, unless it is NULL, gets what `keel run`
// would exit with: what the game gave to app.quit, or 1 after an error that it did not catch.
KEEL_API KeelResult keel_end(KeelRuntime *runtime, int *status);

// Ends it if need be, and frees it. Harmless on NULL. No other thread may still be using it.
KEEL_API KeelResult keel_destroy(KeelRuntime *runtime);

// Input, which the next frame delivers. Positions are in logical pixels from the top left.

// `name` is as keel.input has it, such as "a" or "space". A press of what is down is a repeat.
KEEL_API KeelResult keel_feed_key(KeelRuntime *runtime, const char *name, bool is_down);

// "left", "middle" or "right"; a notch of "wheel_up" or "wheel_down" is a press with no release.
KEEL_API KeelResult keel_feed_button(KeelRuntime *runtime, const char *name, bool is_down, double x,
                                     double y);
KEEL_API KeelResult keel_feed_motion(KeelRuntime *runtime, double x, double y);
KEEL_API KeelResult keel_feed_text(KeelRuntime *runtime, const char *text);

// Lets go of all that is held.
KEEL_API KeelResult keel_feed_focus_lost(KeelRuntime *runtime);

// Drawing. All that these give is good until the next call that runs scripts.

// It will not grow.
typedef struct KeelRectangle {
    double x, y, width, height;
} KeelRectangle;

// An image, or a page of glyphs. Cache it by `id`, and upload it again when `version` differs.
typedef struct KeelTexture {
    uint64_t id; // never that of another in this runtime
    uint64_t version;
    uint32_t width, height;
    const uint8_t *pixels; // red, green, blue and straight alpha, in rows from the top
} KeelTexture;

typedef enum KeelItemKind {
    KEEL_ITEM_CLEAR = 0,
    KEEL_ITEM_RECT = 1,
    KEEL_ITEM_CIRCLE = 2,
    KEEL_ITEM_LINE = 3,
    KEEL_ITEM_BAR = 4,
    KEEL_ITEM_THROBBER = 5,
    KEEL_ITEM_IMAGE = 6,
    KEEL_ITEM_TEXT = 7,
} KeelItemKind;

// A character, and the pen's place on its baseline, from the text's anchor. It will not grow.
typedef struct KeelDrawGlyph {
    uint32_t character;
    float x, y;
} KeelDrawGlyph;

// One call of keel.draw. The members that its kind does not use are zero.
typedef struct KeelDrawItem {
    KeelItemKind kind;
    float color[4];     // straight alpha
    double matrix[6];   // takes a point to (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5])
    KeelRectangle clip; // on the screen

    // Before the matrix. For a circle or a throbber, x and y are the centre. A line goes from x, y
    // by width, height. Text has its anchor in x and y, and its measured size.
    KeelRectangle box;

    double radius;
    double stroke;   // the width of a line, or of an outline inside the edge; 0 fills
    double fraction; // of a bar that is full, or of a throbber's turn

    const KeelTexture *image;
    KeelRectangle source; // in the image's pixels
    double rotation;      // in radians, about the box's centre
    bool is_smooth;

    const char *text; // with no NUL after it
    size_t text_size;
    const KeelDrawGlyph *glyphs;
    size_t glyph_count;
    const char *font;       // "default", "bold", "mono", or a file's path
    const void *font_bytes; // that file's, or NULL
    size_t font_byte_count;
    double font_size;
} KeelDrawItem;

// One character's picture, in real pixels.
typedef struct KeelGlyphImage {
    const KeelTexture *page; // white, with the coverage as alpha; NULL for a space
    KeelRectangle source;    // on the page
    double x, y;             // of its top left corner, from the pen
} KeelGlyphImage;

// Laid out like SDL_Vertex. In real pixels, with u and v from 0 to 1. It will not grow.
typedef struct KeelDrawVertex {
    float x, y;
    uint8_t color[4]; // straight alpha; multiplies the texture
    float u, v;
} KeelDrawVertex;

// Triangles to blend in one call.
typedef struct KeelDrawBatch {
    const KeelDrawVertex *vertices; // each three are a triangle
    size_t vertex_count;
    const KeelTexture *texture; // NULL for plain colour
    bool is_smooth;             // linear filtering, else nearest
    KeelRectangle clip;         // in whole real pixels
} KeelDrawBatch;

// The size that scripts see, in logical pixels, and how many real pixels one of those is.
// Until this is called, it is what the game gave to app.window, or 1280 by 720.
KEEL_API KeelResult keel_set_view(KeelRuntime *runtime, int width, int height, double density);

// Runs the draw callbacks, which fill the list anew.
KEEL_API KeelResult keel_draw(KeelRuntime *runtime);

// The list's items, back to front; NULL after the last. Each call reuses the struct.
// Skip an item whose kind is new to you.
KEEL_API const KeelDrawItem *keel_get_item(KeelRuntime *runtime, size_t index);

// Renders a character in the font of the text item at `index`, with `size` pixels to the em, from 1
// to 512. Each call reuses the struct, and may change the page's version.
KEEL_API KeelResult keel_get_glyph_image(KeelRuntime *runtime, size_t index, uint32_t character,
                                         int size, const KeelGlyphImage **image);

// Turns the list into triangles, text included. After a failure, the batches are all that could
// be made.
KEEL_API KeelResult keel_triangulate(KeelRuntime *runtime);

// Those batches, back to front over opaque black; NULL after the last. Each call reuses the struct.
KEEL_API const KeelDrawBatch *keel_get_batch(KeelRuntime *runtime, size_t index);

// Loading holds, from any thread. From the runtime's own they take effect at once, and from
// another at the next frame.

KEEL_API KeelResult keel_add_hold(KeelRuntime *runtime, const char *reason, int64_t priority,
                                  KeelId *hold);

// From 0 to 1; below 0 is unknown.
KEEL_API KeelResult keel_set_hold_progress(KeelRuntime *runtime, KeelId hold, double progress);

// For the loading screen. NULL takes it away.
KEEL_API KeelResult keel_set_hold_text(KeelRuntime *runtime, KeelId hold, const char *text);

// It needs no memory.
KEEL_API KeelResult keel_release_hold(KeelRuntime *runtime, KeelId hold);

// Messages

// Good for the listener's call. In the JSON, an actor is its id in a string of decimal digits.
typedef struct KeelMessage {
    const char *channel;
    const char *json;    // the payload; NULL if JSON cannot hold it
    const char *problem; // why not, or NULL
    KeelId actor;        // the payload, if it is an actor
} KeelMessage;

typedef void KeelMessageListener(KeelRuntime *runtime, const KeelMessage *message, void *context);

// Delivers a payload to the channel's listeners before it returns. NULL is nil.
KEEL_API KeelResult keel_send(KeelRuntime *runtime, const char *channel, const char *json);

// A partial listener also hears the channels below its own. The engine's listeners are called
// after the packages'. `id` may be NULL.
KEEL_API KeelResult keel_listen(KeelRuntime *runtime, const char *channel, bool is_partial,
                                KeelMessageListener *listener, void *context, KeelId *id);
KEEL_API KeelResult keel_release_listener(KeelRuntime *runtime, KeelId id);

// Actors. One that has been destroyed gives KEEL_ERROR_NOT_FOUND.

// In world space. It will not grow.
typedef struct KeelPose {
    double position[3];
    double rotation[3]; // yaw, pitch and roll, in radians
    double scale[3];
} KeelPose;

// The actor that has had the name longest.
KEEL_API KeelResult keel_find_actor(KeelRuntime *runtime, const char *name, KeelId *actor);

// Counts the actors with a tag, or all for NULL, and writes the oldest `capacity` of them.
KEEL_API KeelResult keel_list_actors(KeelRuntime *runtime, const char *tag, KeelId *actors,
                                     size_t capacity, size_t *count);

// NULL if it has none. Good until the next call that runs scripts.
KEEL_API KeelResult keel_get_actor_name(KeelRuntime *runtime, KeelId actor, const char **name);

KEEL_API KeelResult keel_get_actor_pose(KeelRuntime *runtime, KeelId actor, KeelPose *pose);

// Its children come along.
KEEL_API KeelResult keel_set_actor_pose(KeelRuntime *runtime, KeelId actor, const KeelPose *pose);
KEEL_API KeelResult keel_set_actor_position(KeelRuntime *runtime, KeelId actor, double x, double y,
                                            double z);

// The engine's own Lua modules, written against Lua 5.4's <lua.h>

struct lua_State;

// Lets the game, and mods too if `is_for_mods`, `require` the name. `open` is as for
// package.preload, and runs once for each package that does. Before keel_load.
KEEL_API KeelResult keel_add_module(KeelRuntime *runtime, const char *name,
                                    int (*open)(struct lua_State *L), bool is_for_mods);

// These are for a module's functions.
KEEL_API KeelRuntime *keel_runtime_of(struct lua_State *L);

// 0 if the value at the index is no actor.
KEEL_API KeelId keel_to_actor(struct lua_State *L, int index);

// Pushes nil for 0.
KEEL_API void keel_push_actor(struct lua_State *L, KeelId actor);

#ifdef __cplusplus
}
#endif

#endif
