#include "core/tiles/path_log.h"

static bool is_turn(KeelCell before, KeelCell cell, KeelCell after)
{
    return cell.x - before.x != after.x - cell.x || cell.y - before.y != after.y - cell.y;
}

void keel_path_log_add(KeelPathLog *log, const KeelCell *cells, size_t count, double size)
{
    KeelLoggedPath *path = &log->paths[log->next];
    log->next = (log->next + 1) % KEEL_LOGGED_PATHS;
    path->count = 0;
    for (size_t i = 0; i < count && path->count < KEEL_LOGGED_CORNERS; i++) {
        if (i == 0 || i == count - 1 || is_turn(cells[i - 1], cells[i], cells[i + 1])) {
            path->corners[path->count++] = keel_grid_cell_center(cells[i], size);
        }
    }
}
