// Which zips Keel takes.
#pragma once

#include "core/packages/tree.h"

// Checks every entry, and makes them a tree at the zip's own path. The tree borrows the archive.
KeelStatus keel_archive_make_tree(KeelMemory *memory, const char *path, KeelArchive *archive,
                                  KeelTree **tree, KeelError *error);
