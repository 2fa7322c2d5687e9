// Turning a draw list into triangles.
#pragma once

#include "core/draw/list.h"

enum { KEEL_MESH_VERTEX_LIMIT = 6000000 };

// Replaces what the mesh held. It borrows the list's images and the screen's glyphs. After a
// failure the mesh has all that could be made, and can still be shown.
KeelStatus keel_mesh_build(KeelMesh *mesh, KeelMemory *memory, const KeelDrawList *list,
                           const KeelScreen *screen, KeelScreenSize size, KeelError *error);

void keel_mesh_free(KeelMesh *mesh);
