// Versions such as "1.2.0" and "2.0-beta.1", and ranges of them such as ">= 1.0 < 2.0".
#pragma once

#include "core/base/status.h"

#include <stdbool.h>

bool keel_version_is_valid(const char *text);

// Orders two valid versions, as strcmp does. Numbers are padded with zeros, and a pre-release is
// below its release.
int keel_version_compare(const char *a, const char *b);

// A range is any number of bounds, each one of `< <= = == != >= >` and a version.
KeelStatus keel_range_check(const char *range, KeelError *error);

// Whether a valid version meets every bound of a checked range. "" has them all.
bool keel_range_has(const char *range, const char *version);
