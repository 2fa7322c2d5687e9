#include "host/screen/textures.h"

#include "host/screen/atlas.h"

enum { BYTE_LIMIT = 512 << 20, TEXTURE_LIMIT = 8192, KEPT_FRAMES = 600 };

typedef struct TextureKey {
    uint64_t address;
    uint64_t version;
} TextureKey;

typedef struct Texture {
    KeelLink link;
    TextureKey key;
    SDL_Texture *handle;
    size_t bytes;
    uint64_t used_in_frame;

    // How far a page had got when it was last copied.
    int glyph_count;
    int shelf_top;
} Texture;

static Texture *oldest(const Textures *textures)
{
    return textures->by_use.first ? KEEL_CONTAINER(textures->by_use.first, Texture, link) : NULL;
}

static void evict(Textures *textures, Texture *texture)
{
    keel_map_remove(&textures->by_key, &texture->key, sizeof texture->key);
    keel_list_remove(&texture->link);
    textures->bytes -= texture->bytes;
    SDL_DestroyTexture(texture->handle);
    keel_free(texture);
}

void textures_clear(Textures *textures)
{
    while (oldest(textures)) {
        evict(textures, oldest(textures));
    }
    keel_map_free(&textures->by_key);
}

void textures_end_frame(Textures *textures)
{
    textures->frame++;
    while (oldest(textures) && textures->frame - oldest(textures)->used_in_frame > KEPT_FRAMES) {
        evict(textures, oldest(textures));
    }
}

// SDL's limit is 0 where there is none.
static int fit_side(uint32_t side, int limit)
{
    return limit > 0 && (int)side > limit ? limit : (int)side;
}

// Texture coordinates are fractions, so a smaller copy can stand in for a too large image.
static SDL_Texture *upload(SDL_Renderer *renderer, const KeelImage *image)
{
    SDL_RendererInfo info = {0};
    SDL_GetRendererInfo(renderer, &info);
    int width = fit_side(image->width, info.max_texture_width);
    int height = fit_side(image->height, info.max_texture_height);
    SDL_Surface *surface = SDL_CreateRGBSurfaceWithFormatFrom(
        image->pixels, (int)image->width, (int)image->height, 32,
        (int)image->width * KEEL_PIXEL_SIZE, SDL_PIXELFORMAT_RGBA32);
    if (surface && (width < surface->w || height < surface->h)) {
        SDL_Surface *whole = surface;
        surface = SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_RGBA32);
        if (surface && SDL_SoftStretchLinear(whole, NULL, surface, NULL) != 0) {
            SDL_FreeSurface(surface);
            surface = NULL;
        }
        SDL_FreeSurface(whole);
    }
    SDL_Texture *handle = surface ? SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32,
                                                      SDL_TEXTUREACCESS_STATIC, width, height)
                                  : NULL;
    if (handle) {
        SDL_UpdateTexture(handle, NULL, surface->pixels, surface->pitch);
        SDL_SetTextureBlendMode(handle, SDL_BLENDMODE_BLEND);
    }
    SDL_FreeSurface(surface);
    return handle;
}

static Texture *add(Textures *textures, TextureKey key, const KeelImage *image)
{
    size_t bytes = keel_image_size(image);
    while (oldest(textures) &&
           (textures->bytes + bytes > BYTE_LIMIT || textures->by_use.count >= TEXTURE_LIMIT)) {
        evict(textures, oldest(textures));
    }
    SDL_Texture *handle = upload(textures->renderer, image);
    if (!handle) {
        return NULL;
    }
    Texture *texture = keel_allocate(textures->memory, sizeof *texture);
    if (texture) {
        *texture = (Texture){.key = key, .handle = handle, .bytes = bytes};
    }
    if (!texture ||
        !keel_map_put(textures->memory, &textures->by_key, &texture->key, sizeof key, texture)) {
        SDL_DestroyTexture(handle);
        keel_free(texture);
        SDL_OutOfMemory();
        return NULL;
    }
    textures->bytes += bytes;
    return texture;
}

static void copy_new_glyphs(Texture *texture, const AtlasPage *page)
{
    int pitch = ATLAS_SIDE * KEEL_PIXEL_SIZE;
    SDL_Rect rows = {0, texture->shelf_top, ATLAS_SIDE, page->shelf_bottom - texture->shelf_top};
    SDL_UpdateTexture(texture->handle, &rows, page->image.pixels + (ptrdiff_t)rows.y * pitch,
                      pitch);
    texture->glyph_count = page->glyph_count;
    texture->shelf_top = page->shelf_top;
}

SDL_Texture *textures_find(Textures *textures, const KeelBatch *batch)
{
    const AtlasPage *page = batch->page;
    const KeelImage *image = page ? &page->image : batch->image;
    TextureKey key = {(uintptr_t)image, page ? page->serial : batch->version};
    Texture *texture = keel_map_get(&textures->by_key, &key, sizeof key);
    if (!texture) {
        texture = add(textures, key, image);
    }
    if (!texture) {
        return NULL;
    }
    keel_list_append(&textures->by_use, &texture->link);
    texture->used_in_frame = textures->frame;
    if (page && page->glyph_count != texture->glyph_count) {
        copy_new_glyphs(texture, page);
    }
    return texture->handle;
}
