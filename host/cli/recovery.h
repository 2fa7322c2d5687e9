// Between a load that failed and the next try: the error screen, a console, and a wait for a save.
#pragma once

#include "bindings/screens/error_screen.h"
#include "host/cli/command_line.h"

// Changes when a script, manifest or zip of the game at `path` is saved, added or removed.
uint64_t recovery_fingerprint(const char *path);

// Steps a runtime that shows `failure` until the run is over or `wants_retry` is set. If the
// failure is watched, that happens once the game's fingerprint is no longer the one given.
void recovery_wait(Host *host, Runtime *runtime, Pace pace, LoadFailure *failure, const char *path,
                   uint64_t fingerprint);
