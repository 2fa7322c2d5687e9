// Draws a mesh with an SDL renderer, be it a window's or a screenshot's.
#pragma once

#include "host/screen/textures.h"

// Draws over black, with the renderer that the textures belong to. A batch that fails spares the
// others.
KeelStatus painter_draw(Textures *textures, const KeelMesh *mesh, KeelError *error);

// Appends the mesh's picture as a PNG. It needs no display.
KeelStatus painter_capture(KeelMemory *memory, const KeelMesh *mesh, KeelBuffer *png,
                           KeelError *error);
