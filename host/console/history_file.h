// Statements kept between runs. Each ends with a NUL and is appended in one write, so that
// several prompts can share the file.
#pragma once

#include "host/platform/platform.h"

enum { HISTORY_LIMIT = 1000 };

// Appends the stored statements to `stored`, oldest first. Returns a descriptor to add to and then
// close, or -1 with the reason in `error`.
int history_file_open(Host *host, KeelBuffer *stored, KeelError *error);

void history_file_add(int descriptor, const char *statement);
