#include "host/platform/image_decoder.h"

#include <spng.h>
#include <stdbool.h>
#include <string.h>
#include <turbojpeg.h>

// For what a PNG carries besides pixels, which may be compressed text of any length.
enum { PNG_METADATA_LIMIT = 64 << 20 };

static KeelStatus allocate_pixels(KeelMemory *memory, KeelImage *image, KeelError *error)
{
    if (image->width > KEEL_IMAGE_SIDE_LIMIT || image->height > KEEL_IMAGE_SIDE_LIMIT ||
        (uint64_t)image->width * image->height > KEEL_IMAGE_PIXEL_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "the image is %u by %u pixels, and the limit is %d a side and %d in all; "
                         "scale it down or split it",
                         image->width, image->height, KEEL_IMAGE_SIDE_LIMIT,
                         KEEL_IMAGE_PIXEL_LIMIT);
    }
    image->pixels = keel_reallocate(memory, NULL, keel_image_size(image));
    return image->pixels ? KEEL_OK : keel_fail_memory(error);
}

static KeelStatus fail_damaged(KeelError *error, const char *format, const char *reason)
{
    return keel_fail(error, KEEL_DAMAGED, "the %s image is damaged (%s); export it again", format,
                     reason);
}

static KeelStatus fail_png(KeelError *error, int code)
{
    if (code == SPNG_EMEM) {
        return keel_fail_memory(error);
    }
    return fail_damaged(error, "PNG", spng_strerror(code));
}

static KeelStatus read_png(spng_ctx *png, KeelMemory *memory, KeelImage *image, KeelError *error)
{
    struct spng_ihdr header;
    int code = spng_get_ihdr(png, &header);
    if (code != SPNG_OK) {
        return fail_png(error, code);
    }
    *image = (KeelImage){.width = header.width, .height = header.height};
    KeelStatus status = allocate_pixels(memory, image, error);
    if (status != KEEL_OK) {
        return status;
    }
    code = spng_decode_image(png, image->pixels, keel_image_size(image), SPNG_FMT_RGBA8,
                             SPNG_DECODE_TRNS);
    return code == SPNG_OK ? KEEL_OK : fail_png(error, code);
}

static KeelStatus decode_png(KeelMemory *memory, const void *bytes, size_t size, KeelImage *image,
                             KeelError *error)
{
    spng_ctx *png = spng_ctx_new(0);
    if (!png) {
        return keel_fail_memory(error);
    }
    spng_set_chunk_limits(png, PNG_METADATA_LIMIT, PNG_METADATA_LIMIT);
    spng_set_png_buffer(png, bytes, size);
    KeelStatus status = read_png(png, memory, image, error);
    spng_ctx_free(png);
    return status;
}

static KeelStatus read_jpeg(tjhandle jpeg, KeelMemory *memory, const void *bytes, size_t size,
                            KeelImage *image, KeelError *error)
{
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int colors = 0;
    if (tjDecompressHeader3(jpeg, bytes, size, &width, &height, &subsampling, &colors) != 0) {
        return fail_damaged(error, "JPEG", tjGetErrorStr2(jpeg));
    }
    if (width <= 0 || height <= 0) {
        return fail_damaged(error, "JPEG", "it has no picture");
    }
    if (colors == TJCS_CMYK || colors == TJCS_YCCK) {
        return keel_fail(error, KEEL_REFUSED, "the JPEG image is CMYK; export it as RGB");
    }
    *image = (KeelImage){.width = (uint32_t)width, .height = (uint32_t)height};
    KeelStatus status = allocate_pixels(memory, image, error);
    if (status != KEEL_OK) {
        return status;
    }
    // To libjpeg, a file that ends early deserves only a warning and a grey remainder.
    int flags = TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS;
    if (tjDecompress2(jpeg, bytes, size, image->pixels, width, 0, height, TJPF_RGBA, flags) != 0) {
        return fail_damaged(error, "JPEG", tjGetErrorStr2(jpeg));
    }
    return KEEL_OK;
}

static KeelStatus decode_jpeg(KeelMemory *memory, const void *bytes, size_t size, KeelImage *image,
                              KeelError *error)
{
    tjhandle jpeg = tjInitDecompress();
    if (!jpeg) {
        return keel_fail_memory(error);
    }
    KeelStatus status = read_jpeg(jpeg, memory, bytes, size, image, error);
    tjDestroy(jpeg);
    return status;
}

static bool has_signature(const void *bytes, size_t size, const char *signature)
{
    return size >= strlen(signature) && memcmp(bytes, signature, strlen(signature)) == 0;
}

KeelStatus decode_image(KeelMemory *memory, const void *bytes, size_t size, KeelImage *image,
                        KeelError *error)
{
    KeelImage decoded = {0};
    KeelStatus status;
    if (has_signature(bytes, size, "\x89PNG")) {
        status = decode_png(memory, bytes, size, &decoded, error);
    } else if (has_signature(bytes, size, "\xff\xd8\xff")) {
        status = decode_jpeg(memory, bytes, size, &decoded, error);
    } else {
        status = keel_fail(error, KEEL_DAMAGED,
                           "the file is neither a PNG nor a JPEG image; export it as one of them");
    }
    if (status == KEEL_OK) {
        *image = decoded;
    } else {
        keel_free(decoded.pixels);
    }
    return status;
}
