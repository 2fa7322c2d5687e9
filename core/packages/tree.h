// A flat list of paths, such as a zip's, made to look like a folder on a disk. A package then
// reads both through the same code, which is why they behave the same.
#pragma once

#include "core/base/file_system.h"

typedef struct KeelTree KeelTree;

// Gives the bytes of a file, or the target of a link, by the number that it was added with.
typedef struct KeelTreeReader {
    void *context;
    KeelStatus (*read)(void *context, size_t number, size_t limit, KeelBuffer *out,
                       KeelError *error);
} KeelTreeReader;

// An empty folder at the path `root`, or NULL when out of memory. Freeing is harmless on NULL.
KeelTree *keel_tree_new(KeelMemory *memory, const char *root, KeelTreeReader reader);
void keel_tree_free(KeelTree *tree);

// Adds a path below the root, and the folders above it, which may stay if it fails. Refuses what
// keel_path_clean does, and a path that is taken.
KeelStatus keel_tree_add(KeelTree *tree, const char *path, KeelPathInfo info, size_t number,
                         KeelError *error);

// Has `read`, `inspect`, `list` and `resolve`; the middle two want folders spelt without links.
// Resolving a link that leads out of the tree gives "/". Borrows the tree, which must not change
// any more.
KeelFileSystem keel_tree_file_system(KeelTree *tree);
