// From the bytes of a file to Jansson's tree. Only json_read.c needs it.
#pragma once

#include "core/base/memory.h"
#include "core/base/status.h"

#include <jansson.h>

// Jansson's memory is on no account, so text is refused before it is parsed if it plainly holds
// more than a value may. The lossless form spends several brackets on one value, and so it gives
// an `allowance` above 1, which multiplies the limits. The caller gives `tree` to json_decref.
KeelStatus keel_json_parse(KeelMemory *memory, const char *bytes, size_t size, size_t allowance,
                           json_t **tree, KeelError *error);
