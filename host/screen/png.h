// Screenshots as PNG files.
#pragma once

#include "core/base/buffer.h"

#include <SDL.h>

// Appends the surface as a PNG without alpha.
KeelStatus png_encode(SDL_Surface *surface, KeelBuffer *out, KeelError *error);
