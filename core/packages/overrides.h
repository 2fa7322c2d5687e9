// A package's file at overrides/<package>/<path> stands in for that package's asset.
#pragma once

#include "core/packages/files.h"

// A file, and the files that it is among. Both are borrowed.
typedef struct KeelFileOrigin {
    KeelFiles *files;
    const KeelFile *file;
} KeelFileOrigin;

// Whether there is any file under overrides/.
bool keel_overrides_exist(KeelFiles *files, KeelMemory *memory);

// What `files` has in place of a file of the named package, or NULL. Scripts and manifests are
// never replaced.
const KeelFile *keel_override_find(KeelFiles *files, const char *package, const KeelFile *file);

// Warns that an override cannot be read, so that the file which it replaces is used.
void keel_override_report_broken(const KeelOutput *output, KeelMemory *memory,
                                 const KeelFile *override, const char *reason);

// `asset` is "base:img/logo.png", and lasts as long as the call. The others are indices of mods.
typedef void KeelVisitClash(void *context, const char *asset, size_t winner, size_t loser);

// Visits each override that loses to a later mod's. `mods` are in load order.
KeelStatus keel_overrides_visit_clashes(KeelFiles *const *mods, size_t count, KeelMemory *memory,
                                        KeelVisitClash *visit, void *context, KeelError *error);
