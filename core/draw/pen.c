// Transforms and clips.
#include "core/draw/list.h"

#include <math.h>

// Far beyond any use, and small enough that no product of a few such numbers overflows.
static const double MATRIX_LIMIT = 1e30;

KeelMatrix keel_matrix_multiply(KeelMatrix outer, KeelMatrix inner)
{
    KeelVec2 origin = keel_matrix_apply(&outer, inner.dx, inner.dy);
    return (KeelMatrix){
        .xx = outer.xx * inner.xx + outer.xy * inner.yx,
        .xy = outer.xx * inner.xy + outer.xy * inner.yy,
        .dx = origin.x,
        .yx = outer.yx * inner.xx + outer.yy * inner.yx,
        .yy = outer.yx * inner.xy + outer.yy * inner.yy,
        .dy = origin.y,
    };
}

KeelMatrix keel_matrix_turn(double radians, double x, double y)
{
    return (KeelMatrix){cos(radians), -sin(radians), x, sin(radians), cos(radians), y};
}

KeelVec2 keel_matrix_apply(const KeelMatrix *matrix, double x, double y)
{
    return (KeelVec2){matrix->xx * x + matrix->xy * y + matrix->dx,
                      matrix->yx * x + matrix->yy * y + matrix->dy};
}

KeelBox keel_matrix_bounds(const KeelMatrix *matrix, KeelBox box)
{
    KeelVec2 corner = keel_matrix_apply(matrix, box.x, box.y);
    KeelVec2 across = {matrix->xx * box.width, matrix->yx * box.width};
    KeelVec2 down = {matrix->xy * box.height, matrix->yy * box.height};
    return (KeelBox){
        .x = corner.x + fmin(across.x, 0) + fmin(down.x, 0),
        .y = corner.y + fmin(across.y, 0) + fmin(down.y, 0),
        .width = fabs(across.x) + fabs(down.x),
        .height = fabs(across.y) + fabs(down.y),
    };
}

KeelBox keel_box_intersect(KeelBox a, KeelBox b)
{
    double x = fmax(a.x, b.x);
    double y = fmax(a.y, b.y);
    double width = fmin(a.x + a.width, b.x + b.width) - x;
    double height = fmin(a.y + a.height, b.y + b.height) - y;
    return width > 0 && height > 0 ? (KeelBox){x, y, width, height} : (KeelBox){0};
}

bool keel_pen_transform(KeelPen *pen, KeelMatrix inner)
{
    KeelMatrix product = keel_matrix_multiply(pen->matrix, inner);
    double magnitude = fabs(product.xx) + fabs(product.xy) + fabs(product.dx) + fabs(product.yx) +
                       fabs(product.yy) + fabs(product.dy);
    if (!(magnitude <= MATRIX_LIMIT)) {
        return false;
    }
    pen->matrix = product;
    return true;
}

void keel_pen_clip(KeelPen *pen, KeelBox box)
{
    pen->clip = keel_box_intersect(pen->clip, keel_matrix_bounds(&pen->matrix, box));
}
