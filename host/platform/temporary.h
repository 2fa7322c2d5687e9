// Throwaway folders.
#pragma once

#include "core/base/memory.h"
#include "core/base/status.h"

// Makes an empty folder that only this user can open, and gives its path.
KeelStatus temporary_folder_make(KeelMemory *memory, char **path, KeelError *error);

// Removes all that the folder holds, without following links.
void temporary_folder_empty(const char *path);

// Removes the folder too, and frees the path. Harmless on NULL.
void temporary_folder_remove(char *path);
