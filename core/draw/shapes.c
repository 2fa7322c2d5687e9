// Every plain shape is a rounded box, painted as runs of pixels that it covers equally. A fringe
// of fading triangles would be smaller, but SDL's software renderer rounds vertices to pixels.
#include "core/base/arithmetic.h"
#include "core/draw/painter.h"

#include <math.h>

enum { THROBBER_DOTS = 10 };

static const double FULL_TURN = 6.283185307179586;
static const double BAR_TRACK_ALPHA = 0.2;
static const double THROBBER_DOT_SHARE = 0.17; // of its radius
static const double THROBBER_LEAST_ALPHA = 0.12;

// Centred on the origin.
typedef struct Shape {
    KeelVec2 half;
    double radius;
    double thickness;       // from its edge inwards
    KeelMatrix from_pixels; // to the shape's own space
    double step;            // what one pixel to the right is there
    double reach;           // at least what half a pixel in any direction is there
} Shape;

typedef struct Sample {
    double coverage;
    double run; // how many pixels from here are sure to have it
} Sample;

static double length(double x, double y)
{
    return sqrt(x * x + y * y);
}

static Sample sample_shape(const Shape *shape, double x, double y)
{
    const KeelMatrix *inverse = &shape->from_pixels;
    KeelVec2 at = keel_matrix_apply(inverse, x + 0.5, y + 0.5);
    KeelVec2 out = {fabs(at.x) - shape->half.x + shape->radius,
                    fabs(at.y) - shape->half.y + shape->radius};
    KeelVec2 normal = {out.x > out.y, out.x <= out.y};
    double distance = keel_greater(out.x, out.y);
    if (out.x > 0 && out.y > 0) {
        distance = length(out.x, out.y);
        normal = (KeelVec2){copysign(out.x / distance, at.x), copysign(out.y / distance, at.y)};
    }
    distance -= shape->radius;
    double inner = distance + shape->thickness;
    double pixel = length(normal.x * inverse->xx + normal.y * inverse->yx,
                          normal.x * inverse->xy + normal.y * inverse->yy);
    double coverage =
        keel_clamp(0.5 - distance / pixel, 0, 1) - keel_clamp(0.5 - inner / pixel, 0, 1);
    double run = floor((fmin(fabs(distance), fabs(inner)) - shape->reach) / shape->step);
    return (Sample){keel_greater(coverage, 0), keel_greater(run, 1)};
}

static void paint_row(KeelPainter *painter, const Shape *shape, double left, double right, double y)
{
    double start = left;
    double coverage = 0;
    double x = left;
    while (x < right) {
        Sample sample = sample_shape(shape, x, y);
        if (sample.coverage != coverage) {
            if (coverage > 0) {
                keel_paint_pixels(painter, (KeelBox){start, y, x - start, 1}, coverage);
            }
            start = x;
            coverage = sample.coverage;
        }
        x += sample.run;
    }
    if (coverage > 0) {
        keel_paint_pixels(painter, (KeelBox){start, y, right - start, 1}, coverage);
    }
}

static KeelMatrix invert(KeelMatrix matrix, double determinant)
{
    KeelMatrix inverse = {.xx = matrix.yy / determinant,
                          .xy = -matrix.xy / determinant,
                          .yx = -matrix.yx / determinant,
                          .yy = matrix.xx / determinant};
    return keel_matrix_multiply(inverse, keel_matrix_turn(0, -matrix.dx, -matrix.dy));
}

static void paint_rounded(KeelPainter *painter, KeelMatrix matrix, KeelBox box, double radius,
                          double stroke)
{
    double determinant = matrix.xx * matrix.yy - matrix.xy * matrix.yx;
    Shape shape = {.half = {box.width / 2, box.height / 2}};
    double least_half = fmin(shape.half.x, shape.half.y);
    if (!isnormal(determinant) || least_half <= 0) {
        return;
    }
    KeelBox area = keel_matrix_bounds(&matrix, box);
    area = (KeelBox){floor(area.x) - 1, floor(area.y) - 1, ceil(area.width) + 3,
                     ceil(area.height) + 3};
    area = keel_box_intersect(area, painter->clip);

    KeelMatrix centre = keel_matrix_turn(0, box.x + shape.half.x, box.y + shape.half.y);
    shape.from_pixels = invert(keel_matrix_multiply(matrix, centre), determinant);
    shape.radius = fmin(radius, least_half);
    shape.thickness = stroke > 0 && stroke < least_half ? stroke : 2 * least_half;
    shape.step = length(shape.from_pixels.xx, shape.from_pixels.yx);
    shape.reach = length(shape.step, length(shape.from_pixels.xy, shape.from_pixels.yy)) / 2;
    for (int row = 0; row < (int)area.height && !painter->is_full; row++) {
        paint_row(painter, &shape, area.x, area.x + area.width, area.y + row);
    }
}

// Upright edges go between pixels, so that they are crisp and tiles leave no seams.
static void paint_box(KeelPainter *painter, KeelMatrix matrix, KeelBox box, double radius,
                      double stroke)
{
    double scale = fabs(matrix.xx);
    bool is_plain = radius == 0 && stroke == 0;
    KeelBox bounds = keel_matrix_bounds(&matrix, box);
    if (!keel_matrix_is_upright(&matrix) || fmin(bounds.width, bounds.height) < 1 ||
        (!is_plain && scale != fabs(matrix.yy))) {
        paint_rounded(painter, matrix, box, radius, stroke);
    } else if (is_plain) {
        keel_paint_pixels(painter, keel_box_snap(bounds), 1);
    } else {
        paint_rounded(painter, KEEL_UNIT_MATRIX, keel_box_snap(bounds), radius * scale,
                      stroke * scale);
    }
}

static void paint_circle(KeelPainter *painter, double x, double y, double radius, double stroke)
{
    KeelBox box = {x - radius, y - radius, 2 * radius, 2 * radius};
    paint_rounded(painter, painter->matrix, box, radius, stroke);
}

static void paint_line(KeelPainter *painter, KeelBox span, double width)
{
    double size = length(span.width, span.height);
    if (size > 0) {
        KeelVec2 along = {span.width / size, span.height / size};
        KeelMatrix turn = {along.x, -along.y, span.x, along.y, along.x, span.y};
        KeelMatrix matrix = keel_matrix_multiply(painter->matrix, turn);
        KeelBox box = {0, -width / 2, size, width};
        if (matrix.xx == 0 && matrix.yy == 0) { // a vertical line is an upright box too
            box = keel_matrix_bounds(&matrix, box);
            matrix = KEEL_UNIT_MATRIX;
        }
        paint_box(painter, matrix, box, 0, 0);
    }
}

static void paint_bar(KeelPainter *painter, KeelBox box, double fraction)
{
    float alpha = painter->color.alpha;
    painter->color.alpha = (float)(alpha * BAR_TRACK_ALPHA);
    paint_box(painter, painter->matrix, box, box.height / 2, 0);
    painter->color.alpha = alpha;

    // A short fill keeps the round end of the track, and is cut off instead.
    KeelBox fill = {box.x, box.y, box.width * fraction, box.height};
    KeelBox shown = keel_box_snap(keel_matrix_bounds(&painter->matrix, fill));
    if (fill.width < box.height && keel_matrix_is_upright(&painter->matrix)) {
        painter->clip = keel_box_intersect(painter->clip, shown);
        fill.width = fmin(box.width, box.height);
    }
    paint_box(painter, painter->matrix, fill, box.height / 2, 0);
}

static void paint_throbber(KeelPainter *painter, KeelBox box, double radius, double turn)
{
    float alpha = painter->color.alpha;
    double dot = radius * THROBBER_DOT_SHARE;
    for (int i = 0; i < THROBBER_DOTS; i++) {
        double place = (double)i / THROBBER_DOTS;
        double freshness = 1 - fmod(turn - place + 1, 1);
        painter->color.alpha = (float)(alpha * fmax(freshness * freshness, THROBBER_LEAST_ALPHA));
        paint_circle(painter, box.x + sin(place * FULL_TURN) * (radius - dot),
                     box.y - cos(place * FULL_TURN) * (radius - dot), dot, 0);
    }
}

void keel_paint_shape(KeelPainter *painter, const KeelDrawCommand *command)
{
    KeelBox box = command->box;
    switch (command->kind) {
    case KEEL_DRAW_CIRCLE:
        paint_circle(painter, box.x, box.y, command->shape.radius, command->shape.stroke);
        break;
    case KEEL_DRAW_LINE:
        paint_line(painter, box, command->shape.stroke);
        break;
    case KEEL_DRAW_BAR:
        paint_bar(painter, box, command->shape.fraction);
        break;
    case KEEL_DRAW_THROBBER:
        paint_throbber(painter, box, command->shape.radius, command->shape.fraction);
        break;
    default:
        paint_box(painter, painter->matrix, box, command->shape.radius, command->shape.stroke);
    }
}
