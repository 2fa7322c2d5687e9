// The platform's image decoder.
#pragma once

#include "core/base/memory.h"
#include "core/base/status.h"

#include <stdint.h>

enum {
    KEEL_IMAGE_SIDE_LIMIT = 16384,
    KEEL_IMAGE_PIXEL_LIMIT = 8192 * 8192,
    KEEL_PIXEL_SIZE = 4,
};

typedef struct KeelImage {
    uint32_t width;
    uint32_t height;
    uint8_t *pixels; // red, green, blue and straight alpha, in rows from the top; for keel_free
} KeelImage;

// Decodes a PNG or a JPEG, whichever the bytes are. From any thread. The error names no file.
typedef KeelStatus KeelDecodeImage(KeelMemory *memory, const void *bytes, size_t size,
                                   KeelImage *image, KeelError *error);

static inline size_t keel_image_size(const KeelImage *image)
{
    return (size_t)image->width * image->height * KEEL_PIXEL_SIZE;
}
