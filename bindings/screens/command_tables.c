// The draw list as tests read it.
#include "bindings/screens/canvas.h"
#include "bindings/vm/table_fields.h"

#include <math.h>

/// One thing that was drawn. Positions and sizes are on the screen, after all transforms.
/// @class keel.DrawCommand
/// @field kind "clear"|"rect"|"circle"|"line"|"bar"|"throbber"|"image"|"text"
/// @field x number where the call's x went
/// @field y number
/// @field color number[] red, green, blue and alpha
/// @field clip number[] x, y, width and height
/// @field rotation? number unless it is 0
/// @field width? number of a box, an image, text, or a line's stroke
/// @field height? number
/// @field x2? number the end of a line
/// @field y2? number
/// @field radius? number
/// @field outline? number
/// @field fraction? number of a bar
/// @field text? string as it was given
/// @field size? number of text
/// @field font? string
/// @field path? string of an image, within its package

static void set_unless_zero(lua_State *L, const char *name, double value)
{
    if (value != 0) {
        set_number_field(L, name, value);
    }
}

static void set_four(lua_State *L, const char *name, const double values[4])
{
    lua_createtable(L, 4, 0);
    for (int i = 0; i < 4; i++) {
        // The list's colours are floats: 0.1 is to read as 0.1 again.
        lua_pushnumber(L, round(values[i] * 1e6) / 1e6);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, name);
}

static void set_details(lua_State *L, const KeelDrawList *list, const KeelDrawCommand *command)
{
    const KeelMatrix *matrix = &command->pen.matrix;
    KeelDrawKind kind = command->kind;
    KeelBox box = command->box;
    double scale = hypot(matrix->xx, matrix->yx);
    if (kind == KEEL_DRAW_LINE) {
        KeelVec2 end = keel_matrix_apply(matrix, box.x + box.width, box.y + box.height);
        set_number_field(L, "x2", end.x);
        set_number_field(L, "y2", end.y);
        set_number_field(L, "width", command->shape.stroke * scale);
        return;
    }
    if (kind != KEEL_DRAW_CIRCLE && kind != KEEL_DRAW_THROBBER) {
        set_number_field(L, "width", box.width * scale);
        set_number_field(L, "height", box.height * hypot(matrix->xy, matrix->yy));
    }
    if (kind == KEEL_DRAW_TEXT) {
        lua_pushlstring(L, list->text.items + command->text.first_byte, command->text.byte_count);
        lua_setfield(L, -2, "text");
        set_number_field(L, "size", command->text.size * scale);
        set_text_field(L, "font", keel_draw_font(command->asset, command->text.font).name);
    } else if (kind == KEEL_DRAW_IMAGE) {
        set_text_field(L, "path", keel_file_path(command->asset->file));
    } else if (kind == KEEL_DRAW_BAR) {
        set_number_field(L, "fraction", command->shape.fraction);
    } else {
        set_unless_zero(L, "radius", command->shape.radius * scale);
        set_unless_zero(L, "outline", command->shape.stroke * scale);
    }
}

void push_draw_list(lua_State *L, const KeelDrawList *list)
{
    static const char *const kinds[] = {
        [KEEL_DRAW_CLEAR] = "clear", [KEEL_DRAW_RECT] = "rect", [KEEL_DRAW_CIRCLE] = "circle",
        [KEEL_DRAW_LINE] = "line",   [KEEL_DRAW_BAR] = "bar",   [KEEL_DRAW_THROBBER] = "throbber",
        [KEEL_DRAW_IMAGE] = "image", [KEEL_DRAW_TEXT] = "text",
    };
    lua_createtable(L, (int)list->commands.count, 0);
    for (size_t i = 0; i < list->commands.count; i++) {
        const KeelDrawCommand *command = &list->commands.items[i];
        KeelPen pen = command->pen;
        KeelVec2 at = keel_matrix_apply(&pen.matrix, command->box.x, command->box.y);
        double turn = command->kind == KEEL_DRAW_IMAGE ? command->image.rotation : 0;
        lua_newtable(L);
        set_text_field(L, "kind", kinds[command->kind]);
        set_number_field(L, "x", at.x);
        set_number_field(L, "y", at.y);
        set_unless_zero(L, "rotation", atan2(pen.matrix.yx, pen.matrix.xx) + turn);
        set_four(L, "color",
                 (double[]){pen.color.red, pen.color.green, pen.color.blue, pen.color.alpha});
        set_four(L, "clip", (double[]){pen.clip.x, pen.clip.y, pen.clip.width, pen.clip.height});
        set_details(L, list, command);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}
