// The cells around a point: as rows, which are cheap to find, or as a sorted list.
#pragma once

#include "core/base/array.h"
#include "core/grid/grid.h"

enum { KEEL_GRID_LIST_LIMIT = 4000000 }; // cells

// A cell, counted from the centre of a disk.
typedef struct KeelDiskCell {
    double rank; // grows with the distance, and is lowest for the centre
    int32_t x;
    int32_t y;
} KeelDiskCell;

// Columns `first` to `last`, counted from the centre. No row of a disk is empty.
typedef struct KeelDiskRow {
    int32_t first;
    int32_t last;
} KeelDiskRow;

// Zeroed is empty. Free `rows` when done; setting a disk again reuses them.
typedef struct KeelDisk {
    KeelCell center;
    int32_t first_row; // counted from the centre
    KEEL_ARRAY(KeelDiskRow) rows;
    size_t cell_count;

    // Scaled by a power of two, which is exact, so that no square overflows or vanishes.
    KeelVec2 position;
    double size; // 0 where distances are counted in whole cells
} KeelDisk;

// Makes it the cells that touch a circle. KEEL_TOO_LARGE beyond the limit. After a failure the
// disk is only good for setting again or freeing.
KeelStatus keel_disk_set(KeelMemory *memory, KeelDisk *disk, KeelVec2 position, double radius,
                         double size);

KeelDiskCell keel_disk_cell(const KeelDisk *disk, int32_t x, int32_t y);

// The centre first, then by distance, y and x.
void keel_disk_sort(KeelDiskCell *cells, size_t count);

// The caller frees it with keel_array_free. Both lists are in the order of keel_disk_sort.
typedef KEEL_ARRAY(KeelCell) KeelCells;

// The first `max_cells` of the cells that touch a circle, whose radius may be infinite.
KeelStatus keel_grid_cells_in_radius(KeelMemory *memory, KeelVec2 position, double radius,
                                     double size, size_t max_cells, KeelCells *cells);

// The cells within `radius` cells of one.
KeelStatus keel_grid_cells_in_disk(KeelMemory *memory, KeelCell center, double radius,
                                   KeelCells *cells);
