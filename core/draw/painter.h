// What the files behind mesh.h share.
#pragma once

#include "core/draw/mesh.h"

typedef struct KeelPainter {
    KeelMesh *mesh;
    KeelMemory *memory;
    KeelStatus status; // of the last failure
    KeelError *error;
    bool is_full;

    // Of the command in hand, in real pixels.
    KeelMatrix matrix;
    KeelColor color;
    KeelBox clip;
    KeelBatch batch;
} KeelPainter;

static inline bool keel_matrix_is_upright(const KeelMatrix *matrix)
{
    return matrix->xy == 0 && matrix->yx == 0;
}

// Moves each edge to the nearest boundary between pixels.
KeelBox keel_box_snap(KeelBox box);

// Fills whole pixels with the colour, its alpha multiplied by `coverage`.
void keel_paint_pixels(KeelPainter *painter, KeelBox box, double coverage);

// Stretches the part `source`, from 0 to 1, of the batch's texture over a box after a matrix.
void keel_paint_texture(KeelPainter *painter, const KeelMatrix *matrix, KeelBox box,
                        KeelBox source);

// Any command but an image or text.
void keel_paint_shape(KeelPainter *painter, const KeelDrawCommand *command);
