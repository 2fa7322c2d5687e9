// Making a zip whose bytes depend only on the paths and contents of its files.
#pragma once

#include "core/packages/files.h"

// Appends a zip of the listed files, which must be those of a folder, in the list's order.
KeelStatus zip_writer_pack(const KeelFileList *list, KeelBuffer *out, KeelError *error);
