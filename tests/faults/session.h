// One play of tests/faults/game and its mod, on a server with a console and on a client. It has no
// threads and no real time, so it allocates alike every time and may be forked at any moment.
#pragma once

#include "core/base/memory.h"

typedef struct Transcript {
    uint64_t printed;     // a digest of the lines, in any order
    char complaint[2048]; // the first warning or error, or ""
    bool blames_memory;   // something said that memory had run out
    int finished_count;   // of the runtimes whose script reached its end
} Transcript;

enum { SESSION_RUNTIMES = 2 };

// `packages` is the folder of the game and the mod. What they store goes below the current folder.
Transcript session_play(KeelAllocator allocator, const char *packages);
