#include "host/screen/fonts.h"

#include <freetype/ftadvanc.h>

#include <limits.h>
#include <stdio.h>

enum {
    LOADED_FONT_LIMIT = 64,
    LOADED_BYTE_LIMIT = 2 * KEEL_FONT_BYTE_LIMIT,
    LINE_HEIGHT_LIMIT = 16,  // in ems
    FINGERPRINT_BYTES = 256, // a font file starts with the checksums of its tables
};

static const struct {
    const char *name;
    const char *file;
} BUILT_IN[BUILT_IN_FONT_COUNT] = {
    {"default", "DejaVuSans.ttf"},
    {"bold", "DejaVuSans-Bold.ttf"},
    {"mono", "DejaVuSansMono.ttf"},
};

static const char *const SYSTEM_FOLDERS[] = {
    "/usr/share/fonts/truetype/dejavu",        // Debian, Ubuntu
    "/usr/share/fonts/dejavu-sans-fonts",      // Fedora
    "/usr/share/fonts/dejavu-sans-mono-fonts", // Fedora
    "/usr/share/fonts/TTF",                    // Arch, Void
    "/usr/share/fonts/dejavu",                 // Alpine, Gentoo
    "/usr/share/fonts/truetype",               // openSUSE
    "/usr/local/share/fonts/dejavu",
};

KeelStatus fonts_open(Fonts *fonts, KeelMemory *memory, const char *own_folder, KeelError *error)
{
    *fonts = (Fonts){.memory = memory, .own_folder = keel_copy_text(memory, own_folder)};
    if (!fonts->own_folder || FT_Init_FreeType(&fonts->library) != 0) {
        return keel_fail_memory(error);
    }
    return KEEL_OK;
}

static void free_font(Font *font)
{
    if (font) {
        FT_Done_Face(font->face);
        keel_free(font);
    }
}

static void evict_oldest(Fonts *fonts)
{
    Font *font = KEEL_CONTAINER(fonts->loaded.first, Font, link);
    keel_list_remove(&font->link);
    fonts->loaded_bytes -= font->size;
    free_font(font);
}

void fonts_close(Fonts *fonts)
{
    while (fonts->loaded.first) {
        evict_oldest(fonts);
    }
    for (size_t i = 0; i < BUILT_IN_FONT_COUNT; i++) {
        free_font(fonts->built_in[i]);
    }
    FT_Done_FreeType(fonts->library);
    keel_free(fonts->own_folder);
}

static Font *new_font(Fonts *fonts, size_t size)
{
    Font *font = keel_allocate(fonts->memory, sizeof *font + size);
    if (font) {
        font->serial = ++fonts->last_serial;
        font->size = size;
    }
    return font;
}

static bool is_usable(FT_Face face)
{
    return FT_IS_SCALABLE(face) && face->units_per_EM > 0 && face->height > 0 &&
           face->height <= LINE_HEIGHT_LIMIT * face->units_per_EM;
}

static FT_Face open_file(const Fonts *fonts, const char *folder, const char *file)
{
    char path[PATH_MAX];
    FT_Face face = NULL;
    if (snprintf(path, sizeof path, "%s/%s", folder, file) >= (int)sizeof path ||
        FT_New_Face(fonts->library, path, 0, &face) != 0) {
        return NULL;
    }
    if (!is_usable(face)) {
        FT_Done_Face(face);
        return NULL;
    }
    return face;
}

static KeelStatus find_built_in(Fonts *fonts, size_t index, Font **found, KeelError *error)
{
    *found = fonts->built_in[index];
    if (*found) {
        return KEEL_OK;
    }
    const char *file = BUILT_IN[index].file;
    FT_Face face = open_file(fonts, fonts->own_folder, file);
    for (size_t i = 0; !face && i < KEEL_COUNT(SYSTEM_FOLDERS); i++) {
        face = open_file(fonts, SYSTEM_FOLDERS[i], file);
    }
    if (!face) {
        return keel_fail(error, KEEL_NOT_FOUND,
                         "cannot find %s; install fonts-dejavu-core, or put the file in %s", file,
                         fonts->own_folder);
    }
    Font *font = new_font(fonts, 0);
    if (!font) {
        FT_Done_Face(face);
        return keel_fail_memory(error);
    }
    font->face = face;
    fonts->built_in[index] = font;
    *found = font;
    return KEEL_OK;
}

static KeelStatus load(Fonts *fonts, const KeelFont *source, Font **loaded, KeelError *error)
{
    if (source->size > KEEL_FONT_BYTE_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "it is larger than the limit of %d MiB",
                         KEEL_FONT_BYTE_LIMIT >> 20);
    }
    Font *font = new_font(fonts, source->size);
    if (!font) {
        return keel_fail_memory(error);
    }
    font->version = source->version;
    memcpy(font->bytes, source->bytes, source->size);
    FT_Error failure = FT_New_Memory_Face(fonts->library, (const FT_Byte *)font->bytes,
                                          (FT_Long)font->size, 0, &font->face);
    if (failure != 0 || !is_usable(font->face)) {
        free_font(font);
        return keel_fail(error, KEEL_DAMAGED,
                         "it is damaged, or is not a TrueType or OpenType font with outlines");
    }
    while (fonts->loaded.count >= LOADED_FONT_LIMIT ||
           fonts->loaded_bytes + font->size > LOADED_BYTE_LIMIT) {
        evict_oldest(fonts);
    }
    keel_list_append(&fonts->loaded, &font->link);
    fonts->loaded_bytes += font->size;
    *loaded = font;
    return KEEL_OK;
}

// The version alone would not do, since one screen may serve several runtimes.
static bool is_copy_of(const Font *font, const KeelFont *source)
{
    size_t compared = font->size < FINGERPRINT_BYTES ? font->size : FINGERPRINT_BYTES;
    return font->version == source->version && font->size == source->size &&
           memcmp(font->bytes, source->bytes, compared) == 0;
}

static KeelStatus find_font(Fonts *fonts, const KeelFont *source, Font **found, KeelError *error)
{
    if (!source->bytes) {
        for (size_t i = 0; i < BUILT_IN_FONT_COUNT; i++) {
            if (strcmp(source->name, BUILT_IN[i].name) == 0) {
                return find_built_in(fonts, i, found, error);
            }
        }
        return keel_fail(error, KEEL_DAMAGED, "it is empty");
    }
    for (KeelLink *link = fonts->loaded.last; link; link = link->previous) {
        *found = KEEL_CONTAINER(link, Font, link);
        if (is_copy_of(*found, source)) {
            keel_list_append(&fonts->loaded, link);
            return KEEL_OK;
        }
    }
    return load(fonts, source, found, error);
}

KeelStatus fonts_metrics(Fonts *fonts, const KeelFont *source, KeelFontMetrics *metrics,
                         KeelError *error)
{
    Font *font = NULL;
    KeelStatus status = find_font(fonts, source, &font, error);
    if (status == KEEL_OK) {
        double em = font->face->units_per_EM;
        metrics->ascent = font->face->ascender / em;
        metrics->line_height = font->face->height / em;
    }
    return status;
}

KeelStatus fonts_find_glyph(Fonts *fonts, const KeelFont *source, uint32_t character,
                            FontGlyph *glyph, KeelError *error)
{
    Font *font = NULL;
    KeelStatus status = find_font(fonts, source, &font, error);
    if (status != KEEL_OK) {
        return status;
    }
    *glyph = (FontGlyph){font, FT_Get_Char_Index(font->face, character)};
    if (glyph->index == 0 && find_built_in(fonts, 0, &font, NULL) == KEEL_OK) {
        FT_UInt index = FT_Get_Char_Index(font->face, character);
        if (index != 0) {
            *glyph = (FontGlyph){font, index};
        }
    }
    return KEEL_OK;
}

double fonts_advance(Fonts *fonts, const KeelFont *source, uint32_t previous, uint32_t character,
                     double *kerning)
{
    *kerning = 0;
    FontGlyph glyph;
    FT_Fixed advance = 0;
    if (fonts_find_glyph(fonts, source, character, &glyph, NULL) != KEEL_OK ||
        FT_Get_Advance(glyph.font->face, glyph.index, FT_LOAD_NO_SCALE, &advance) != 0) {
        return 0;
    }
    FT_Face face = glyph.font->face;
    FT_Vector shift;
    if (previous != 0 && FT_HAS_KERNING(face) &&
        FT_Get_Kerning(face, FT_Get_Char_Index(face, previous), glyph.index, FT_KERNING_UNSCALED,
                       &shift) == 0) {
        *kerning = (double)shift.x / face->units_per_EM;
    }
    return (double)advance / face->units_per_EM;
}
