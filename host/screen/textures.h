// One renderer's copies of images and atlas pages. Those used most recently are kept.
#pragma once

#include "core/base/list.h"
#include "core/base/map.h"
#include "core/base/screen.h"

#include <SDL.h>

// Start with the first two members set. It must not move.
typedef struct Textures {
    KeelMemory *memory;
    SDL_Renderer *renderer;
    KeelMap by_key;
    KeelList by_use; // the least recently used first
    size_t bytes;
    uint64_t frame;
} Textures;

// The texture of the batch's image or page, which is good until the next call. On failure it is
// NULL, and SDL_GetError says why.
SDL_Texture *textures_find(Textures *textures, const KeelBatch *batch);

// Frees what has long been unused, such as the old version of a changed image.
void textures_end_frame(Textures *textures);

// Leaves the cache empty and usable.
void textures_clear(Textures *textures);
