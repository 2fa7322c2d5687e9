#include "host/screen/painter.h"

#include "host/screen/png.h"

#include <assert.h>

static_assert(sizeof(KeelVertex) == sizeof(SDL_Vertex), "vertices go to SDL as they are");

static bool use_texture(SDL_Renderer *renderer, SDL_Texture *texture, bool is_smooth)
{
    SDL_ScaleMode wanted = is_smooth ? SDL_ScaleModeLinear : SDL_ScaleModeNearest;
    SDL_ScaleMode mode = wanted;
    if (!texture || SDL_GetTextureScaleMode(texture, &mode) != 0) {
        return false;
    }
    // SDL would apply the new mode to batches that it has queued already.
    return mode == wanted ||
           (SDL_RenderFlush(renderer) == 0 && SDL_SetTextureScaleMode(texture, wanted) == 0);
}

static bool draw_batch(Textures *textures, const KeelBatch *batch, const KeelVertex *vertices)
{
    SDL_Rect clip = {batch->clip.x, batch->clip.y, batch->clip.width, batch->clip.height};
    if (batch->count == 0 || SDL_RectEmpty(&clip)) {
        return true;
    }
    SDL_Texture *texture = NULL;
    if (batch->image || batch->page) {
        texture = textures_find(textures, batch);
        if (!use_texture(textures->renderer, texture, batch->is_smooth)) {
            return false;
        }
    }
    SDL_RenderSetClipRect(textures->renderer, &clip);
    return SDL_RenderGeometry(textures->renderer, texture,
                              (const SDL_Vertex *)(vertices + batch->first), (int)batch->count,
                              NULL, 0) == 0;
}

KeelStatus painter_draw(Textures *textures, const KeelMesh *mesh, KeelError *error)
{
    SDL_Renderer *renderer = textures->renderer;
    SDL_RenderSetClipRect(renderer, NULL);
    SDL_SetRenderDrawColor(renderer, 0, 0, 0, SDL_ALPHA_OPAQUE);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < mesh->batches.count; i++) {
        if (!draw_batch(textures, &mesh->batches.items[i], mesh->vertices.items)) {
            status = keel_fail(error, KEEL_IO_ERROR, "cannot draw: %s", SDL_GetError());
        }
    }
    SDL_RenderPresent(renderer);
    textures_end_frame(textures);
    return status;
}

KeelStatus painter_capture(KeelMemory *memory, const KeelMesh *mesh, KeelBuffer *png,
                           KeelError *error)
{
    SDL_Surface *surface =
        SDL_CreateRGBSurfaceWithFormat(0, mesh->width, mesh->height, 32, SDL_PIXELFORMAT_BGR888);
    SDL_Renderer *renderer = surface ? SDL_CreateSoftwareRenderer(surface) : NULL;
    if (!renderer) {
        SDL_FreeSurface(surface);
        return keel_fail(error, KEEL_IO_ERROR, "cannot draw: %s", SDL_GetError());
    }
    Textures textures = {.memory = memory, .renderer = renderer};
    KeelStatus status = painter_draw(&textures, mesh, error);
    if (status == KEEL_OK) {
        status = png_encode(surface, png, error);
    }
    textures_clear(&textures);
    SDL_DestroyRenderer(renderer);
    SDL_FreeSurface(surface);
    return status;
}
