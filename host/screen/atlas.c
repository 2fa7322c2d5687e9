#include "host/screen/atlas.h"

enum {
    GAP = 1, // so that filtering never reaches a neighbour
    SIDE_LIMIT = ATLAS_SIDE - 2 * GAP,
    KEPT_PAGES = 8,
    KEPT_GLYPHS = 1 << 16,
};

void atlas_clear(Atlas *atlas)
{
    for (size_t i = 0; i < atlas->page_count; i++) {
        keel_free(atlas->pages[i].image.pixels);
    }
    atlas->page_count = 0;
    keel_map_free_with_values(&atlas->glyphs);
}

void atlas_trim(Atlas *atlas)
{
    if (atlas->page_count > KEPT_PAGES || atlas->glyphs.count > KEPT_GLYPHS) {
        atlas_clear(atlas);
    }
}

static KeelStatus add_page(Atlas *atlas, KeelError *error)
{
    if (atlas->page_count == ATLAS_PAGE_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "one frame's glyphs cover more than %d megapixels; use fewer large sizes",
                         ATLAS_PAGE_LIMIT);
    }
    KeelImage image = {.width = ATLAS_SIDE, .height = ATLAS_SIDE};
    image.pixels = keel_allocate(atlas->memory, keel_image_size(&image));
    if (!image.pixels) {
        return keel_fail_memory(error);
    }
    // Clear white, since filtering would mix black into the edges.
    for (size_t i = 0; i < keel_image_size(&image); i += KEEL_PIXEL_SIZE) {
        memset(image.pixels + i, UINT8_MAX, KEEL_PIXEL_SIZE - 1);
    }
    atlas->pages[atlas->page_count++] = (AtlasPage){.image = image, .serial = ++atlas->last_serial};
    return KEEL_OK;
}

static bool place_on(AtlasPage *page, KeelGlyph *glyph)
{
    bool fits_shelf = page->shelf_width + glyph->width <= SIDE_LIMIT;
    int left = fits_shelf ? page->shelf_width : 0;
    int top = fits_shelf ? page->shelf_top : page->shelf_bottom;
    if (top + glyph->height > SIDE_LIMIT) {
        return false;
    }
    glyph->page = page;
    glyph->x = left + GAP;
    glyph->y = top + GAP;
    page->glyph_count++;
    page->shelf_top = top;
    page->shelf_width = glyph->x + glyph->width;
    if (page->shelf_bottom < glyph->y + glyph->height) {
        page->shelf_bottom = glyph->y + glyph->height;
    }
    return true;
}

static KeelStatus store(Atlas *atlas, const FT_Bitmap *bitmap, KeelGlyph *glyph, KeelError *error)
{
    while (atlas->page_count == 0 || !place_on(&atlas->pages[atlas->page_count - 1], glyph)) {
        KeelStatus status = add_page(atlas, error);
        if (status != KEEL_OK) {
            return status;
        }
    }
    uint8_t *pixels = atlas->pages[atlas->page_count - 1].image.pixels;
    for (int y = 0; y < glyph->height; y++) {
        for (int x = 0; x < glyph->width; x++) {
            int alpha = ((glyph->y + y) * ATLAS_SIDE + glyph->x + x + 1) * KEEL_PIXEL_SIZE - 1;
            pixels[alpha] = bitmap->buffer[y * bitmap->pitch + x];
        }
    }
    return KEEL_OK;
}

static KeelStatus render(Atlas *atlas, FontGlyph source, int size, KeelGlyph *glyph,
                         KeelError *error)
{
    FT_Face face = source.font->face;
    FT_GlyphSlot slot = face->glyph;
    // Light hinting is vertical only, so it suits unhinted advances.
    bool is_loaded =
        FT_Set_Pixel_Sizes(face, 0, (FT_UInt)size) == 0 &&
        FT_Load_Glyph(face, source.index, FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP) == 0;
    if (is_loaded && (slot->bitmap.width > SIDE_LIMIT || slot->bitmap.rows > SIDE_LIMIT)) {
        return keel_fail(error, KEEL_TOO_LARGE, "a glyph is more than %d pixels across",
                         SIDE_LIMIT);
    }
    if (!is_loaded || FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL) != 0 ||
        slot->bitmap.pixel_mode != FT_PIXEL_MODE_GRAY) {
        return keel_fail(error, KEEL_DAMAGED, "a glyph of the font is damaged");
    }
    *glyph = (KeelGlyph){
        .page_width = ATLAS_SIDE,
        .page_height = ATLAS_SIDE,
        .left = slot->bitmap_left,
        .top = slot->bitmap_top,
    };
    if (slot->bitmap.width == 0 || slot->bitmap.rows == 0) {
        return KEEL_OK;
    }
    glyph->width = (int)slot->bitmap.width;
    glyph->height = (int)slot->bitmap.rows;
    return store(atlas, &slot->bitmap, glyph, error);
}

KeelStatus atlas_find(Atlas *atlas, FontGlyph source, int size, KeelGlyph *glyph, KeelError *error)
{
    if (size < 1 || size > KEEL_GLYPH_SIZE_LIMIT) {
        return keel_fail(error, KEEL_INVALID, "a glyph's size must be from 1 to %d pixels",
                         KEEL_GLYPH_SIZE_LIMIT);
    }
    uint64_t key = source.font->serial << 34 | (uint64_t)source.index << 10 | (uint64_t)size;
    KeelGlyph *cached = keel_map_get_id(&atlas->glyphs, key);
    if (cached) {
        *glyph = *cached;
        return KEEL_OK;
    }
    KeelStatus status = render(atlas, source, size, glyph, error);
    if (status != KEEL_OK) {
        return status;
    }
    cached = (KeelGlyph *)keel_copy_bytes(atlas->memory, glyph, sizeof *glyph);
    if (!cached || !keel_map_put_id(atlas->memory, &atlas->glyphs, key, cached)) {
        keel_free(cached);
        return keel_fail_memory(error);
    }
    return KEEL_OK;
}
