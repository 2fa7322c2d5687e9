// The files of one package. A folder and its zip behave the same.
#pragma once

#include "core/base/array.h"
#include "core/base/platform.h"

#include <stdint.h>

enum {
    KEEL_FILE_LIMIT = 1 << 30,
    KEEL_SCRIPT_LIMIT = 16 << 20,
    KEEL_MANIFEST_LIMIT = 1 << 20,
    KEEL_ENTRY_LIMIT = 200000, // files in a package; folders have a limit of their own, the same
    KEEL_PATH_LIMIT = 1024,    // bytes of a path within a package
};

#define KEEL_MANIFEST_FILE "mod.ini"

// A file that is compiled into the program.
typedef struct KeelEmbeddedFile {
    const char *path;
    const char *bytes;
    size_t size;
} KeelEmbeddedFile;

typedef struct KeelFiles KeelFiles;

// One file of a package. Borrowed from its KeelFiles, and good until they are released.
typedef struct KeelFile KeelFile;

// Opens a package's folder or zip, and checks every name in it.
KeelStatus keel_files_open(const KeelPlatform *platform, KeelMemory *memory, const char *path,
                           KeelFiles **files, KeelError *error);

// The same for a package at a location within `outer`, which may be a zip.
KeelStatus keel_files_open_within(const KeelPlatform *platform, KeelMemory *memory,
                                  KeelFiles *outer, const char *location, KeelFiles **files,
                                  KeelError *error);

// Opens the folder of a lone script. It may be anyone's home, so it is read only as needed.
KeelStatus keel_files_open_loose(const KeelPlatform *platform, KeelMemory *memory,
                                 const char *folder, KeelFiles **files, KeelError *error);

// Borrows `embedded` for as long as the files are open.
KeelStatus keel_files_open_embedded(KeelMemory *memory, const KeelEmbeddedFile *embedded,
                                    size_t count, KeelFiles **files, KeelError *error);

// Open files start with one reference. Releasing is harmless on NULL.
void keel_files_retain(KeelFiles *files);
void keel_files_release(KeelFiles *files);

// The machine's folder that holds the files, or NULL if they are in a zip or embedded.
const char *keel_files_folder(const KeelFiles *files);

// What reads and lists the package's locations, whether they are on the disk or in a zip.
const KeelFileSystem *keel_files_system(const KeelFiles *files);

// Gives the location of a folder at the top of the package, in any letter case, or NULL.
KeelStatus keel_files_find_top_folder(KeelFiles *files, const char *name, const char **location);

// Whether keel_files_open_loose opened them.
bool keel_files_are_loose(const KeelFiles *files);

// Reads a folder's names and sizes again. Every KeelFile stays good, and a path keeps its KeelFile
// even if it goes and comes back. Workers may be reading meanwhile. What would have stopped the
// opening now only fails the search for that one name.
KeelStatus keel_files_refresh(KeelFiles *files, KeelError *error);

// Visits the machine's path of the top folder, and of each below it in which a name was looked for.
typedef void KeelVisitFolder(void *context, const char *folder);
void keel_files_visit_used_folders(const KeelFiles *files, KeelVisitFolder *visit, void *context);

// Finds a file by its path within the package, or says KEEL_NOT_FOUND. A path in the wrong
// letter case is found too, and the platform's log gets one warning with the real spelling.
KeelStatus keel_files_find(KeelFiles *files, const char *path, const KeelFile **file,
                           KeelError *error);

// Zeroed is empty. Free it with keel_array_free.
typedef KEEL_ARRAY(const KeelFile *) KeelFileList;

// Appends the files that match a glob (see keel_is_glob in core/base/glob.h), sorted by the bytes
// of their paths. Letter case does not count, and a glob that is the very name of a file, such as
// "tile[1].png", gives just that file. No match is no failure; a malformed glob is KEEL_INVALID.
KeelStatus keel_files_list(KeelFiles *files, const char *glob, KeelMemory *memory,
                           KeelFileList *list, KeelError *error);

// The real spelling of the path within the package.
const char *keel_file_path(const KeelFile *file);

// Where the file is, for messages: "mods/raid.zip/img/logo.png".
const char *keel_file_location(const KeelFile *file);

// The size in bytes when the file was last looked at. A read may give another. From any thread.
uint64_t keel_file_size(const KeelFile *file);

// Appends the file's bytes. From any thread, while the caller holds a reference to the files.
KeelStatus keel_files_read(KeelFiles *files, const KeelFile *file, size_t limit, KeelBuffer *out,
                           KeelError *error);
