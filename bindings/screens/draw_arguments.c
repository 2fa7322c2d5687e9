#include "bindings/screens/draw_arguments.h"

#include "bindings/loading/bundles.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"

#include <math.h>

enum { DEFAULT_TEXT_SIZE = 16 };

static const double PLACE_LIMIT = 1e15;

Canvas *check_drawing(lua_State *L)
{
    Canvas *canvas = canvas_of(runtime_of(L));
    if (!canvas->is_drawing) {
        raise_error(L, "nothing is being drawn now; draw in app.on_draw or a component's draw");
    }
    return canvas;
}

double check_place(lua_State *L, int argument)
{
    double value = check_number(L, argument);
    if (fabs(value) > PLACE_LIMIT) {
        raise_argument(L, argument, "%g is beyond the limit of %g", value, PLACE_LIMIT);
    }
    return value;
}

double check_length(lua_State *L, int argument)
{
    return fmax(check_place(L, argument), 0);
}

KeelBox check_point(lua_State *L, int argument)
{
    double x = check_place(L, argument);
    return (KeelBox){.x = x, .y = check_place(L, argument + 1)};
}

KeelBox check_box(lua_State *L, int argument)
{
    KeelBox box = check_point(L, argument);
    box.width = check_length(L, argument + 2);
    box.height = check_length(L, argument + 3);
    return box;
}

double option_length(lua_State *L, int argument, const char *name, double absent)
{
    double value = option_number(L, argument, name, absent);
    if (value > PLACE_LIMIT && value != absent) {
        raise_argument(L, argument, "option '%s' is beyond the limit of %g", name, PLACE_LIMIT);
    }
    return fmax(value, 0);
}

double check_fraction(lua_State *L, int argument)
{
    return fmin(fmax(check_number(L, argument), 0), 1);
}

// NULL, and the reason, unless the value at the index is an asset or the path of a loaded one.
static KeelAsset *to_loaded(lua_State *L, int index, const char *what, KeelError *error)
{
    if (class_test(L, index, &asset_class)) {
        return (KeelAsset *)check_asset(L, index);
    }
    if (lua_type(L, index) != LUA_TSTRING) {
        keel_error_set(error, "asset or its path expected, got %s", luaL_typename(L, index));
        return NULL;
    }
    const char *name = lua_tostring(L, index);
    if (strlen(name) != lua_rawlen(L, index)) {
        keel_error_set(error, "a path may not contain a zero byte");
        return NULL;
    }
    const char *path = NULL;
    Package *package = NULL;
    const KeelFile *file = NULL;
    if (package_resolve(package_of(L), name, &package, &path, error) != KEEL_OK ||
        keel_files_find(package->files, path, &file, error) != KEEL_OK) {
        keel_error_set(error, "cannot find the %s: %s", what, error->message);
        return NULL;
    }
    KeelAsset *asset = keel_assets_find(&bundles_of(package->runtime)->core.assets, file);
    if (!asset || asset->state != KEEL_ASSET_READY) {
        keel_error_set(error, "the %s '%s' %s", what, name,
                       asset ? "is still loading; wait for its bundle"
                             : "is not loaded, or failed to load; see bundle.load");
        return NULL;
    }
    return asset;
}

KeelAsset *check_image(lua_State *L, int argument)
{
    KeelError error;
    KeelAsset *asset = to_loaded(L, argument, "image", &error);
    if (!asset) {
        raise_argument(L, argument, "%s", error.message);
    }
    return asset;
}

KeelBox check_source(lua_State *L, int argument, int index, const KeelImage *image)
{
    double values[] = {0, 0, image->width, image->height};
    bool is_given = lua_istable(L, index);
    for (int i = 0; is_given && i < 4; i++) {
        values[i] = lua_rawgeti(L, index, i + 1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
        lua_pop(L, 1);
    }
    KeelBox box = {values[0], values[1], values[2], values[3]};
    if (!(box.x >= 0 && box.y >= 0 && box.width >= 0 && box.height >= 0 &&
          box.x + box.width <= image->width && box.y + box.height <= image->height)) {
        raise_argument(L, argument,
                       "option 'source' must be { x, y, width, height } within %u by %u",
                       image->width, image->height);
    }
    return box;
}

static KeelFont option_font(lua_State *L, int argument, KeelAsset **asset)
{
    static const char *const built_in[] = {"default", "bold", "mono", NULL};
    int choice = 0;
    *asset = NULL;
    if (option_push(L, argument, "font", LUA_TNONE)) {
        const char *name = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
        KeelError error;
        if (!name || strpbrk(name, "./:")) {
            *asset = to_loaded(L, lua_gettop(L), "font", &error);
            choice = *asset ? 0 : -1;
        } else {
            choice = find_choice(name, built_in, &error);
        }
        if (choice < 0) {
            raise_argument(L, argument, "option 'font': %s", error.message);
        }
    }
    return keel_draw_font(*asset, built_in[choice]);
}

KeelText check_styled_text(lua_State *L, int options, KeelAsset **font_asset)
{
    static const char *const names[] = {"size", "font", "align", "wrap", "fit", NULL};
    static const char *const alignments[] = {"left", "center", "right", NULL};
    KeelText text = {.screen = &runtime_of(L)->platform->screen};
    text.bytes = luaL_checklstring(L, 1, &text.byte_count);
    if (text.byte_count > KEEL_DRAW_TEXT_LIMIT) {
        raise_argument(L, 1, "the text is longer than the limit of %d bytes", KEEL_DRAW_TEXT_LIMIT);
    }
    lua_settop(L, options);
    check_options(L, options, names);
    text.size = option_length(L, options, "size", DEFAULT_TEXT_SIZE);
    text.align = (KeelAlign)option_choice(L, options, "align", alignments, KEEL_ALIGN_LEFT);
    text.wrap = option_length(L, options, "wrap", INFINITY);
    text.fit = option_length(L, options, "fit", INFINITY);
    text.font = option_font(L, options, font_asset);
    return text;
}
