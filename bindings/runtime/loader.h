// Bringing packages into a runtime. What a host calls is declared in runtime.h.
#pragma once

#include "bindings/runtime/package.h"

// Sets `runtime->builtin`, which is the runtime's to free even after a failure.
KeelStatus loader_add_builtin(Runtime *runtime);

// Loads a mod whose files are open and whose manifest is read; it keeps neither the path nor the
// manifest. On failure nothing of it is left, and only a script's error has been logged.
bool loader_load_read_mod(Runtime *runtime, const char *path, KeelFiles *files,
                          const KeelManifest *manifest, KeelError *reason);

// Frees the packages that have stopped. No script may be running.
void loader_free_stopped(Runtime *runtime);

// Sets `runtime->load_failure`.
void loader_note_failure(Runtime *runtime, const char *text);

// Runs the game as a task, if it is a lone script.
void loader_start_lone_script(Runtime *runtime);
