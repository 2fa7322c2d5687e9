#include "host/screen/png.h"

#include <spng.h>

// A screenshot holds up a frame, so speed counts for more than size.
enum { COMPRESSION_LEVEL = 3 };

static int append(spng_ctx *encoder, void *context, void *bytes, size_t size)
{
    (void)encoder;
    KeelBuffer *out = context;
    keel_buffer_append(out, bytes, size);
    return out->failed ? SPNG_IO_ERROR : SPNG_OK;
}

static bool encode_rows(spng_ctx *encoder, const SDL_Surface *rgb, KeelBuffer *out)
{
    struct spng_ihdr header = {
        .width = (uint32_t)rgb->w,
        .height = (uint32_t)rgb->h,
        .bit_depth = 8,
        .color_type = SPNG_COLOR_TYPE_TRUECOLOR,
    };
    spng_set_png_stream(encoder, append, out);
    spng_set_ihdr(encoder, &header);
    spng_set_option(encoder, SPNG_IMG_COMPRESSION_LEVEL, COMPRESSION_LEVEL);
    spng_set_option(encoder, SPNG_FILTER_CHOICE, SPNG_DISABLE_FILTERING);
    int result = spng_encode_image(encoder, NULL, 0, SPNG_FMT_PNG,
                                   SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
    for (const char *row = rgb->pixels; result == SPNG_OK; row += rgb->pitch) {
        result = spng_encode_row(encoder, row, (size_t)rgb->w * 3);
    }
    return result == SPNG_EOI;
}

KeelStatus png_encode(SDL_Surface *surface, KeelBuffer *out, KeelError *error)
{
    SDL_Surface *rgb = SDL_ConvertSurfaceFormat(surface, SDL_PIXELFORMAT_RGB24, 0);
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    bool is_encoded = rgb && encoder && encode_rows(encoder, rgb, out);
    spng_ctx_free(encoder);
    SDL_FreeSurface(rgb);
    return is_encoded ? KEEL_OK : keel_fail_memory(error);
}
