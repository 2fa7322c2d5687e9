#include "core/grid/disk.h"

#include "core/grid/axis.h"

#include <math.h>
#include <stdlib.h>

static double gap_squared(const KeelDisk *disk, double position, int64_t center, int32_t shift)
{
    double gap = disk->size > 0 ? keel_axis_gap(position, center, shift, disk->size) : shift;
    return gap * gap;
}

static double column_squared(const KeelDisk *disk, int32_t x)
{
    return gap_squared(disk, disk->position.x, disk->center.x, x);
}

static double row_squared(const KeelDisk *disk, int32_t y)
{
    return gap_squared(disk, disk->position.y, disk->center.y, y);
}

// The outermost column of a row on one side (1 or -1), found from that of the row before.
static int32_t row_end(const KeelDisk *disk, double row, double limit, int32_t x, int32_t side)
{
    while (column_squared(disk, x + side) + row <= limit) {
        x += side;
    }
    while (x != 0 && column_squared(disk, x) + row > limit) {
        x -= side;
    }
    return x;
}

// A radius within which there are sure to be `count` cells, with a margin for rounded edges.
static double radius_holding(const KeelDisk *disk, size_t count)
{
    const double pi = 3.14159265358979323846;
    return (sqrt((double)count / pi) + 2) * (disk->size > 0 ? disk->size : 1);
}

// Finds the rows, but shrinks a disk that has many more than the `wanted` nearest cells.
static KeelStatus fill_rows(KeelMemory *memory, KeelDisk *disk, double radius, size_t wanted)
{
    size_t enough = wanted > KEEL_GRID_LIST_LIMIT ? KEEL_GRID_LIST_LIMIT + 1 : wanted;
    radius = fmin(radius, radius_holding(disk, enough));
    double limit = radius * radius;
    disk->first_row = 0;
    while (row_squared(disk, disk->first_row - 1) <= limit) {
        disk->first_row--;
    }
    disk->rows.count = 0;
    disk->cell_count = 0;
    KeelDiskRow row = {0};
    for (int32_t y = disk->first_row; row_squared(disk, y) <= limit; y++) {
        double squared = row_squared(disk, y);
        row.first = row_end(disk, squared, limit, row.first, -1);
        row.last = row_end(disk, squared, limit, row.last, 1);
        if (!keel_array_push(memory, &disk->rows, row)) {
            return KEEL_NO_MEMORY;
        }
        disk->cell_count += (size_t)(row.last - row.first) + 1;
    }
    bool is_too_large = wanted > KEEL_GRID_LIST_LIMIT && disk->cell_count > KEEL_GRID_LIST_LIMIT;
    return is_too_large ? KEEL_TOO_LARGE : KEEL_OK;
}

static KeelStatus fill_circle(KeelMemory *memory, KeelDisk *disk, KeelVec2 position, double radius,
                              double size, size_t wanted)
{
    KeelStatus status = radius >= 0 ? keel_grid_cell(position, size, &disk->center) : KEEL_INVALID;
    if (status != KEEL_OK) {
        return status;
    }
    int exponent = -ilogb(size);
    disk->position = (KeelVec2){ldexp(position.x, exponent), ldexp(position.y, exponent)};
    disk->size = ldexp(size, exponent);
    return fill_rows(memory, disk, ldexp(radius, exponent), wanted);
}

static bool fits_64_bits(const KeelDisk *disk)
{
    KeelDiskRow widest = disk->rows.items[-disk->first_row];
    int64_t last_row = disk->first_row + (int64_t)disk->rows.count - 1;
    KeelCell corner;
    return keel_grid_add(disk->center, (KeelCell){widest.first, disk->first_row}, &corner) &&
           keel_grid_add(disk->center, (KeelCell){widest.last, last_row}, &corner);
}

KeelStatus keel_disk_set(KeelMemory *memory, KeelDisk *disk, KeelVec2 position, double radius,
                         double size)
{
    KeelStatus status = fill_circle(memory, disk, position, radius, size, SIZE_MAX);
    return status == KEEL_OK && !fits_64_bits(disk) ? KEEL_OUT_OF_RANGE : status;
}

KeelDiskCell keel_disk_cell(const KeelDisk *disk, int32_t x, int32_t y)
{
    // A position on an edge is at distance 0 from more cells than its own.
    double rank = x == 0 && y == 0 ? -1 : column_squared(disk, x) + row_squared(disk, y);
    return (KeelDiskCell){rank, x, y};
}

static int compare_cells(const void *first, const void *second)
{
    const KeelDiskCell *a = first;
    const KeelDiskCell *b = second;
    if (a->rank != b->rank) {
        return a->rank < b->rank ? -1 : 1;
    }
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

void keel_disk_sort(KeelDiskCell *cells, size_t count)
{
    if (count > 1) {
        qsort(cells, count, sizeof *cells, compare_cells);
    }
}

// All `cell_count` of them, for the caller to free. NULL when out of memory.
static KeelDiskCell *sorted_cells(KeelMemory *memory, const KeelDisk *disk)
{
    KeelDiskCell *cells = keel_allocate(memory, disk->cell_count * sizeof *cells);
    if (!cells) {
        return NULL;
    }
    KeelDiskCell *next = cells;
    for (size_t i = 0; i < disk->rows.count; i++) {
        for (int32_t x = disk->rows.items[i].first; x <= disk->rows.items[i].last; x++) {
            *next++ = keel_disk_cell(disk, x, disk->first_row + (int32_t)i);
        }
    }
    keel_disk_sort(cells, disk->cell_count);
    return cells;
}

static KeelStatus list_nearest(KeelMemory *memory, const KeelDisk *disk, size_t wanted,
                               KeelCells *cells)
{
    KeelCells list = {.count = wanted < disk->cell_count ? wanted : disk->cell_count};
    KeelDiskCell *sorted = sorted_cells(memory, disk);
    KeelStatus status =
        sorted && keel_array_reserve(memory, &list, list.count) ? KEEL_OK : KEEL_NO_MEMORY;
    for (size_t i = 0; status == KEEL_OK && i < list.count; i++) {
        if (!keel_grid_add(disk->center, (KeelCell){sorted[i].x, sorted[i].y}, &list.items[i])) {
            status = KEEL_OUT_OF_RANGE;
        }
    }
    keel_free(sorted);
    if (status == KEEL_OK) {
        *cells = list;
    } else {
        keel_array_free(&list);
    }
    return status;
}

KeelStatus keel_grid_cells_in_radius(KeelMemory *memory, KeelVec2 position, double radius,
                                     double size, size_t max_cells, KeelCells *cells)
{
    KeelDisk disk = {0};
    KeelStatus status = fill_circle(memory, &disk, position, radius, size, max_cells);
    if (status == KEEL_OK) {
        status = list_nearest(memory, &disk, max_cells, cells);
    }
    keel_array_free(&disk.rows);
    return status;
}

KeelStatus keel_grid_cells_in_disk(KeelMemory *memory, KeelCell center, double radius,
                                   KeelCells *cells)
{
    KeelDisk disk = {.center = center};
    KeelStatus status = radius >= 0 ? fill_rows(memory, &disk, radius, SIZE_MAX) : KEEL_INVALID;
    if (status == KEEL_OK) {
        status = list_nearest(memory, &disk, SIZE_MAX, cells);
    }
    keel_array_free(&disk.rows);
    return status;
}
