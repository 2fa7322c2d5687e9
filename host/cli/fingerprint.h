// Telling that a game's files have changed, with no package to watch.
#pragma once

#include <stdint.h>

// Changes when a script, manifest or zip of the game at `path` is saved, added or removed.
uint64_t game_fingerprint(const char *path);
