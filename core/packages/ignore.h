// .keelignore: which of a package's files are not shipped. docs/modding.md has the syntax.
#pragma once

#include "core/packages/files.h"

#define KEEL_IGNORE_FILE ".keelignore"

// Takes the files that the text ignores out of the list, and keeps the order of the rest. The text
// is in any encoding that keel_encoding_read knows. Errors call it `location`.
KeelStatus keel_ignore_apply(const KeelBuffer *text, const char *location, KeelFileList *list,
                             KeelError *error);
