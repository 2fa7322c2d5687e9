// The platform's image decoder: libspng for PNG and TurboJPEG for JPEG.
#pragma once

#include "core/base/image.h"

KeelDecodeImage decode_image;
