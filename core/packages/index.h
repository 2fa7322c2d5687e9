// What is known of the names below a folder. It grows as folders are read, and never forgets a
// name, so that a KeelFile stays good whatever happens on the disk. For core/packages alone.
#pragma once

#include "core/base/map.h"
#include "core/packages/files.h"

#include <stdatomic.h>

typedef enum KeelFileState {
    KEEL_FILE_ABSENT,
    KEEL_FILE_PLAIN,
    KEEL_FILE_FOLDER,
    KEEL_FILE_UNUSABLE, // a pipe, a broken link or the like: the package does without it
    KEEL_FILE_REFUSED,  // against the rules: a package that has it does not open
} KeelFileState;

// A file or a folder. Workers read the texts, which never change, and the size.
struct KeelFile {
    const char *path;     // within the package, composed
    const char *key;      // the path, folded
    const char *location; // the path for the file system
    const char *name;     // the end of the location
    _Atomic uint64_t size;

    KeelFile *parent;
    KeelFile *first_child;
    KeelFile *next_sibling;
    KeelFile *next_alike; // with the same key

    KeelFileState state;
    char *detail; // of a folder, its location without links; of a bad name, what is wrong
    bool is_read; // the folder's children are all known
    bool is_seen; // by the reading that is under way
    bool has_warned;
};

typedef struct KeelIndex {
    KeelMemory *memory;
    KeelFileSystem system;
    bool lets_links_leave;
    KeelFile *root;
    KeelMap by_key;
    size_t file_count;
    size_t folder_count;
} KeelIndex;

// The caller fills in the first three fields and zeroes the rest. Reads nothing of the folder.
// Closing, which is due even if this fails, leaves the index ready to be opened again.
KeelStatus keel_index_open(KeelIndex *index, const char *folder, KeelError *error);
void keel_index_close(KeelIndex *index);

// Brings a folder's children up to date, but not theirs.
KeelStatus keel_index_read_folder(KeelIndex *index, KeelFile *folder, KeelError *error);

// The same for the one child of exactly that name, which is NULL if there is none.
KeelStatus keel_index_probe(KeelIndex *index, KeelFile *folder, const char *name, KeelFile **child,
                            KeelError *error);

// The known child of that name in any letter case, the closest spelling first, or NULL.
KeelStatus keel_index_find(KeelIndex *index, const KeelFile *folder, const char *name,
                           KeelFile **child, KeelError *error);

// A sibling whose name differs only in letter case or composition, or NULL.
const KeelFile *keel_index_twin(const KeelIndex *index, const KeelFile *file);

// The last name of the file's path.
const char *keel_index_last_name(const KeelFile *file);
