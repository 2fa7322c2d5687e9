// The last few paths found, for the debugger to draw. Zeroed is empty, and it owns nothing.
// A runtime keeps one beside its world.
#pragma once

#include "core/grid/grid.h"

enum { KEEL_LOGGED_PATHS = 16, KEEL_LOGGED_CORNERS = 64 };

// A line through the centres of a path's ends and turns, in world units. A path with more turns
// than fit is cut short.
typedef struct KeelLoggedPath {
    KeelVec2 corners[KEEL_LOGGED_CORNERS];
    size_t count; // 0 in a slot not yet used
} KeelLoggedPath;

typedef struct KeelPathLog {
    KeelLoggedPath paths[KEEL_LOGGED_PATHS];
    size_t next; // the oldest, which the next path replaces
} KeelPathLog;

// `size` is the side of a cell.
void keel_path_log_add(KeelPathLog *log, const KeelCell *cells, size_t count, double size);
