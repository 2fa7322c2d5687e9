/// Shapes, images and text. Screen space is in logical pixels from the top left, with y down. Each
/// draw callback starts with white, no transform and no clip.
/// @module draw

#include "bindings/screens/draw_arguments.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "core/base/text.h"
#include "core/packages/path.h"

#include <math.h>

enum { SCREENSHOT_NAME_LIMIT = 128 };

static int add(lua_State *L, KeelDrawCommand command)
{
    KeelError error;
    KeelStatus status = keel_draw_add(&check_drawing(L)->list, vm_of(L)->memory, command, &error);
    check_result(L, status, &error);
    return 0;
}

static int transform(lua_State *L, KeelMatrix matrix)
{
    if (!keel_pen_transform(&check_drawing(L)->list.pen, matrix)) {
        raise_error(L, "the transform has grown too large; undo each step with draw.pop");
    }
    return 0;
}

static KeelColor check_rgb(lua_State *L)
{
    KeelColor color = {.red = (float)check_fraction(L, 1), .alpha = 1};
    color.green = (float)check_fraction(L, 2);
    color.blue = (float)check_fraction(L, 3);
    return color;
}

/// The size of the screen. It may be called at any time.
/// @return integer width, integer height
static int l_draw_size(lua_State *L)
{
    KeelScreenSize size = canvas_size(runtime_of(L));
    lua_pushinteger(L, size.width);
    lua_pushinteger(L, size.height);
    return 2;
}

/// Sets how components see the world, until it is called again. It may be called at any time.
/// @param x number the world point at the screen's centre
/// @param y number
/// @param zoom? number pixels to a unit; unchanged if left out
static int l_draw_camera(lua_State *L)
{
    Canvas *canvas = canvas_of(runtime_of(L));
    KeelBox point = check_point(L, 1);
    if (!lua_isnoneornil(L, 3)) {
        check_positive(L, 3);
        canvas->zoom = check_place(L, 3);
    }
    canvas->camera = (KeelVec2){point.x, point.y};
    return 0;
}

/// Covers all that was drawn so far, within the clip.
/// @param r number
/// @param g number
/// @param b number
static int l_draw_clear(lua_State *L)
{
    KeelColor color = check_rgb(L);
    add(L, (KeelDrawCommand){.kind = KEEL_DRAW_CLEAR});
    KeelDrawList *list = &check_drawing(L)->list;
    color.alpha = (float)list->opacity;
    list->commands.items[list->commands.count - 1].pen.color = color;
    return 0;
}

/// Sets the colour of what follows. It tints images.
/// @param r number from 0 to 1
/// @param g number
/// @param b number
/// @param a? number 1 if left out
static int l_draw_color(lua_State *L)
{
    KeelColor color = check_rgb(L);
    color.alpha = lua_isnoneornil(L, 4) ? 1 : (float)check_fraction(L, 4);
    check_drawing(L)->list.pen.color = color;
    return 0;
}

/// Saves the transform, the colour and the clip, for `draw.pop`.
static int l_draw_push(lua_State *L)
{
    Canvas *canvas = check_drawing(L);
    KeelDrawList *list = &canvas->list;
    if (list->depth == KEEL_DRAW_DEPTH_LIMIT) {
        raise_error(L, "draw.push is nested deeper than %d; give each one a draw.pop",
                    KEEL_DRAW_DEPTH_LIMIT);
    }
    if (list->depth == canvas->first_depth) {
        canvas->pushed_at = place_of_caller(L);
    }
    list->saved[list->depth++] = list->pen;
    return 0;
}

/// Brings back what the last `draw.push` saved.
static int l_draw_pop(lua_State *L)
{
    Canvas *canvas = check_drawing(L);
    if (canvas->list.depth <= canvas->first_depth) {
        raise_error(L, "this draw.pop has no draw.push before it");
    }
    canvas->list.pen = canvas->list.saved[--canvas->list.depth];
    return 0;
}

/// Moves what follows.
/// @param x number
/// @param y number
static int l_draw_translate(lua_State *L)
{
    KeelBox point = check_point(L, 1);
    return transform(L, keel_matrix_turn(0, point.x, point.y));
}

/// Scales what follows, about the origin. A factor below 0 mirrors it.
/// @param x number
/// @param y? number the same as x if left out
static int l_draw_scale(lua_State *L)
{
    double x = check_place(L, 1);
    return transform(L, (KeelMatrix){.xx = x, .yy = lua_isnoneornil(L, 2) ? x : check_place(L, 2)});
}

/// Turns what follows clockwise, about the origin.
/// @param radians number
static int l_draw_rotate(lua_State *L)
{
    return transform(L, keel_matrix_turn(check_number(L, 1), 0, 0));
}

/// Hides what falls outside this box or an earlier one, until `draw.pop`. A turned box clips by
/// the upright one around it.
/// @param x number
/// @param y number
/// @param width number
/// @param height number
static int l_draw_clip(lua_State *L)
{
    KeelBox box = check_box(L, 1);
    keel_pen_clip(&check_drawing(L)->list.pen, box);
    return 0;
}

// A stroke of 0 means a filled shape to the list, so an outline of no width is left out.
static int add_outlined(lua_State *L, KeelDrawCommand command, int options)
{
    double outline = option_length(L, options, "outline", INFINITY);
    command.shape.stroke = isinf(outline) ? 0 : outline;
    check_drawing(L);
    return outline > 0 ? add(L, command) : 0;
}

/// @class keel.RectOptions
/// @field radius? number of its corners
/// @field outline? number draws only a border this wide, inside the edge

/// A rectangle.
/// @param x number
/// @param y number
/// @param width number
/// @param height number
/// @param options? keel.RectOptions
static int l_draw_rect(lua_State *L)
{
    static const char *const options[] = {"radius", "outline", NULL};
    KeelDrawCommand command = {.kind = KEEL_DRAW_RECT, .box = check_box(L, 1)};
    check_options(L, 5, options);
    command.shape.radius = option_length(L, 5, "radius", 0);
    return add_outlined(L, command, 5);
}

/// @class keel.CircleOptions
/// @field outline? number draws only a ring this wide, inside the edge

/// A circle around a point.
/// @param x number
/// @param y number
/// @param radius number
/// @param options? keel.CircleOptions
static int l_draw_circle(lua_State *L)
{
    static const char *const options[] = {"outline", NULL};
    KeelDrawCommand command = {.kind = KEEL_DRAW_CIRCLE, .box = check_point(L, 1)};
    command.shape.radius = check_length(L, 3);
    check_options(L, 4, options);
    return add_outlined(L, command, 4);
}

/// @class keel.LineOptions
/// @field width? number 1 if left out

/// A straight line with flat ends.
/// @param x1 number
/// @param y1 number
/// @param x2 number
/// @param y2 number
/// @param options? keel.LineOptions
static int l_draw_line(lua_State *L)
{
    static const char *const options[] = {"width", NULL};
    KeelDrawCommand command = {.kind = KEEL_DRAW_LINE, .box = check_point(L, 1)};
    command.box.width = check_place(L, 3) - command.box.x;
    command.box.height = check_place(L, 4) - command.box.y;
    check_options(L, 5, options);
    command.shape.stroke = option_length(L, 5, "width", 1);
    return add(L, command);
}

/// A progress bar with round ends, over a faint track of the same colour.
/// @param x number
/// @param y number
/// @param width number
/// @param height number
/// @param fraction number from 0 to 1
static int l_draw_bar(lua_State *L)
{
    KeelDrawCommand command = {.kind = KEEL_DRAW_BAR, .box = check_box(L, 1)};
    command.shape.fraction = check_fraction(L, 5);
    return add(L, command);
}

/// A ring of dots that turns once a second, in a pause too.
/// @param x number
/// @param y number
/// @param radius number
static int l_draw_throbber(lua_State *L)
{
    const KeelClock *clock = &runtime_of(L)->clock;
    KeelDrawCommand command = {.kind = KEEL_DRAW_THROBBER, .box = check_point(L, 1)};
    command.shape.radius = check_length(L, 3);
    command.shape.fraction = fmod(keel_clock_unscaled_time(clock), 1);
    return add(L, command);
}

/// @class keel.ImageOptions
/// @field width? number with only one of width and height, the image keeps its shape
/// @field height? number
/// @field source? number[] the part to draw: x, y, width and height, in its pixels
/// @field rotation? number about its centre
/// @field smooth? boolean false keeps the pixels square when it is scaled

/// An image, tinted by the colour.
/// @param image keel.Asset|string an asset, or the path of one that is loaded
/// @param x number its top left corner
/// @param y number
/// @param options? keel.ImageOptions
static int l_draw_image(lua_State *L)
{
    static const char *const options[] = {"width", "height", "source", "rotation", "smooth", NULL};
    KeelDrawCommand command = {.kind = KEEL_DRAW_IMAGE, .box = check_point(L, 2)};
    lua_settop(L, 4);
    check_options(L, 4, options);
    double width = option_length(L, 4, "width", INFINITY);
    double height = option_length(L, 4, "height", INFINITY);
    command.image.rotation = option_number(L, 4, "rotation", 0);
    command.image.is_smooth = option_boolean(L, 4, "smooth", true);
    option_push(L, 4, "source",
                LUA_TTABLE); // first: a collection could free an asset found by path
    command.asset = check_image(L, 1);
    if (!command.asset->image.pixels) {
        raise_argument(L, 1, "'%s' is no image; use a .png or .jpg file",
                       keel_file_path(command.asset->file));
    }
    KeelBox source = check_source(L, 4, 5, &command.asset->image);
    double scale = fmin(width / source.width, height / source.height);
    scale = isfinite(scale) ? scale : 1;
    command.box.width = isinf(width) ? source.width * scale : width;
    command.box.height = isinf(height) ? source.height * scale : height;
    command.image.source = source;
    return add(L, command);
}

static int push_extent(lua_State *L, double width, double height)
{
    lua_pushnumber(L, width);
    lua_pushnumber(L, height);
    return 2;
}

/// @class keel.TextOptions
/// @field size? number 16 if left out
/// @field font? keel.Asset|string an asset, a loaded path, or "default", "bold" or "mono"
/// @field align? "left"|"center"|"right" which part of each line is at x
/// @field wrap? number breaks lines at this width
/// @field fit? number cuts a wider line, and ends it with an ellipsis

/// Text, in any number of lines.
/// @param text string|number in UTF-8
/// @param x number
/// @param y number the top of the first line
/// @param options? keel.TextOptions
/// @return number width, number height
static int l_draw_text(lua_State *L)
{
    KeelDrawList *list = &check_drawing(L)->list;
    KeelBox box = check_point(L, 2);
    KeelAsset *font = NULL;
    KeelText text = check_styled_text(L, 4, &font);
    KeelError error;
    check_result(L, keel_draw_add_text(list, vm_of(L)->memory, &text, font, &box, &error), &error);
    return push_extent(L, box.width, box.height);
}

/// The size that `draw.text` would give. It may be called at any time.
/// @param text string|number
/// @param options? keel.TextOptions
/// @return number width, number height
static int l_draw_measure(lua_State *L)
{
    KeelAsset *font = NULL;
    KeelText text = check_styled_text(L, 2, &font);
    KeelVec2 extent = {0};
    KeelError error;
    check_result(L, keel_text_layout(&text, NULL, NULL, &extent, &error), &error);
    return push_extent(L, extent.x, extent.y);
}

static const char *check_file_name(lua_State *L, int argument)
{
    const char *name = check_text(L, argument);
    size_t size = strlen(name);
    bool is_plain = size > 0 && size <= SCREENSHOT_NAME_LIMIT && name[0] != '.' &&
                    !strpbrk(name, "/\\:") && keel_text_is_utf8(name, size);
    for (size_t i = 0; i < size; i++) {
        is_plain &= (unsigned char)name[i] >= ' ';
    }
    if (!is_plain) {
        raise_argument(L, argument, "a plain file name of 1 to %d bytes expected, with no folder",
                       SCREENSHOT_NAME_LIMIT);
    }
    return name;
}

/// Draws the game now, with or without a window, and writes that to `screenshots/NAME.png` in the
/// user folder. A mod may not, nor a draw callback.
/// @param name string
/// @return string? path, string? message
static int l_draw_screenshot(lua_State *L)
{
    const char *name = check_file_name(L, 1);
    Runtime *runtime = runtime_of(L);
    check_not_mod(L, "write screenshots");
    if (canvas_of(runtime)->is_drawing) {
        raise_error(L, "a draw callback cannot take a screenshot; use task.defer");
    }
    if (!runtime->user_folder) {
        return push_failure(L, "this run has no user folder to keep screenshots in");
    }
    const char *ending = keel_path_has_extension(name, ".png") ? "" : ".png";
    const char *path =
        lua_pushfstring(L, "%s/screenshots/%s%s", runtime->user_folder, name, ending);
    KeelError error;
    return canvas_screenshot(runtime, path, &error) == KEEL_OK ? 1 : push_failure(L, error.message);
}

static int open_draw(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"bar", l_draw_bar},
        {"camera", l_draw_camera},
        {"circle", l_draw_circle},
        {"clear", l_draw_clear},
        {"clip", l_draw_clip},
        {"color", l_draw_color},
        {"image", l_draw_image},
        {"line", l_draw_line},
        {"measure", l_draw_measure},
        {"pop", l_draw_pop},
        {"push", l_draw_push},
        {"rect", l_draw_rect},
        {"rotate", l_draw_rotate},
        {"scale", l_draw_scale},
        {"screenshot", l_draw_screenshot},
        {"size", l_draw_size},
        {"text", l_draw_text},
        {"throbber", l_draw_throbber},
        {"translate", l_draw_translate},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

static bool has_window(const Runtime *runtime, const void *state)
{
    (void)runtime;
    return ((const Canvas *)state)->has_window;
}

const Module draw_module = {
    .name = "draw",
    .open = open_draw,
    .state_size = sizeof(Canvas),
    .create = canvas_create,
    .is_busy = has_window,
    .destroy = canvas_destroy,
};
