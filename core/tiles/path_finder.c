#include "core/tiles/path_finder.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SIDE = KEEL_PATH_PAGE_SIDE, KEPT_PAGES = 512, STRAIGHT_STEPS = 4, ALL_STEPS = 8 };

// No way into a solid cell is cheaper than this, so one comparison rules out both it and a detour.
#define SOLID INT64_C(-1)
#define UNREACHED INT64_MAX

// The straight ones come first.
static const struct {
    int32_t x;
    int32_t y;
    unsigned corners; // a bit for each diagonal step that would cut this neighbour's corner
} steps[ALL_STEPS] = {
    {1, 0, 0x90}, {0, 1, 0x30}, {-1, 0, 0x60}, {0, -1, 0xC0},
    {1, 1, 0},    {-1, 1, 0},   {-1, -1, 0},   {1, -1, 0},
};

typedef struct KeelPathPage {
    KeelCell origin;
    int64_t costs[SIDE][SIDE];    // of the best way yet from the start
    uint8_t arrivals[SIDE][SIDE]; // the last step of that way
} Page;

typedef struct Search {
    KeelMemory *memory;
    KeelPathFinder *finder;
    const KeelTilemap *map;
    KeelPathRequest request;
    KeelError *error;
} Search;

void keel_path_finder_free(KeelPathFinder *finder)
{
    for (size_t i = 0; i < finder->pages.count; i++) {
        keel_free(finder->pages.items[i]);
    }
    keel_array_free(&finder->pages);
    keel_map_free(&finder->pages_in_use);
    keel_path_queue_free(&finder->queue);
}

static int32_t page_offset(int64_t coordinate)
{
    return (int32_t)((uint64_t)coordinate % SIDE);
}

static KeelCell page_origin(KeelCell cell)
{
    return (KeelCell){cell.x - page_offset(cell.x), cell.y - page_offset(cell.y)};
}

static uint64_t page_id(KeelCell origin)
{
    return (uint64_t)(uint32_t)origin.x << 32 | (uint32_t)origin.y;
}

static void fill_page(Page *page, const KeelTilemap *map, KeelCell origin)
{
    page->origin = origin;
    for (int y = 0; y < SIDE; y++) {
        uint64_t row = keel_tilemap_solid_from(map, origin.x, origin.y + y);
        for (int x = 0; x < SIDE; x++, row >>= 1) {
            page->costs[y][x] = row & 1 ? SOLID : UNREACHED;
        }
    }
}

static KeelStatus add_page(Search *search, KeelCell origin, Page **page)
{
    KeelPathFinder *finder = search->finder;
    size_t used = finder->pages_in_use.count;
    if (used == KEEL_PATH_PAGE_LIMIT) {
        return keel_fail(search->error, KEEL_NOT_FOUND, "the search spread too far");
    }
    if (used == finder->pages.count) {
        Page *fresh = keel_allocate(search->memory, sizeof *fresh);
        if (!fresh || !keel_array_push(search->memory, &finder->pages, fresh)) {
            keel_free(fresh);
            return keel_fail_memory(search->error);
        }
    }
    *page = finder->pages.items[used];
    if (!keel_map_put_id(search->memory, &finder->pages_in_use, page_id(origin), *page)) {
        return keel_fail_memory(search->error);
    }
    fill_page(*page, search->map, origin);
    return KEEL_OK;
}

// After a rare wide search, all memory is given back.
static void release_pages(KeelPathFinder *finder)
{
    for (size_t i = finder->pages_in_use.count; i > 0; i--) {
        keel_map_remove_id(&finder->pages_in_use, page_id(finder->pages.items[i - 1]->origin));
    }
    if (finder->pages.count > KEPT_PAGES) {
        keel_path_finder_free(finder);
    }
}

static KeelStatus locate(Search *search, KeelCell cell, KeelOpenCell *place)
{
    KeelCell origin = page_origin(cell);
    place->x = page_offset(cell.x);
    place->y = page_offset(cell.y);
    place->page = keel_map_get_id(&search->finder->pages_in_use, page_id(origin));
    return place->page ? KEEL_OK : add_page(search, origin, &place->page);
}

static KeelCell cell_at(KeelOpenCell place)
{
    return (KeelCell){place.page->origin.x + place.x, place.page->origin.y + place.y};
}

static bool is_same_cell(KeelCell a, KeelCell b)
{
    return a.x == b.x && a.y == b.y;
}

// The cost from a cell to the goal, were nothing in the way.
static inline int64_t least_cost(const KeelPathRequest *request, KeelCell cell)
{
    int64_t across = llabs(cell.x - request->goal.x);
    int64_t down = llabs(cell.y - request->goal.y);
    int64_t saving = request->is_diagonal ? 2 * KEEL_STRAIGHT_COST - KEEL_DIAGONAL_COST : 0;
    return (across + down) * KEEL_STRAIGHT_COST - (across < down ? across : down) * saving;
}

// Opens the cell, unless it is solid or has been reached as cheaply.
static inline bool reach(Search *search, KeelOpenCell place, int64_t cost, int step)
{
    if (cost >= place.page->costs[place.y][place.x]) {
        return true;
    }
    place.page->costs[place.y][place.x] = cost;
    place.page->arrivals[place.y][place.x] = (uint8_t)step;
    place.estimate = cost + least_cost(&search->request, cell_at(place));
    return keel_path_queue_add(search->memory, &search->finder->queue, place);
}

static KeelStatus reach_neighbors(Search *search, KeelOpenCell from, int64_t cost)
{
    int step_count = search->request.is_diagonal ? ALL_STEPS : STRAIGHT_STEPS;
    unsigned barred = 0;
    for (int step = 0; step < step_count; step++) {
        if (barred >> step & 1) {
            continue;
        }
        KeelOpenCell to = {0, from.page, from.x + steps[step].x, from.y + steps[step].y};
        if ((uint32_t)(to.x | to.y) >= SIDE) {
            KeelOpenCell outside;
            KeelStatus status = locate(search, cell_at(to), &outside);
            if (status != KEEL_OK) {
                return status;
            }
            to = outside;
        }
        barred |= to.page->costs[to.y][to.x] == SOLID ? steps[step].corners : 0;
        int64_t step_cost = step < STRAIGHT_STEPS ? KEEL_STRAIGHT_COST : KEEL_DIAGONAL_COST;
        if (!reach(search, to, cost + step_cost, step)) {
            return keel_fail_memory(search->error);
        }
    }
    return KEEL_OK;
}

static KeelStatus open_start(Search *search)
{
    KeelCell start = search->request.start;
    keel_path_queue_restart(&search->finder->queue, least_cost(&search->request, start));
    KeelOpenCell place;
    KeelStatus status = locate(search, start, &place);
    if (status == KEEL_OK && !reach(search, place, 0, 0)) {
        return keel_fail_memory(search->error);
    }
    return status;
}

static KeelStatus reach_goal(Search *search)
{
    int64_t visited = 0;
    KeelStatus status = open_start(search);
    while (status == KEEL_OK) {
        KeelOpenCell place;
        status = keel_path_queue_take(search->memory, &search->finder->queue, &place);
        if (status != KEEL_OK) {
            return status == KEEL_NOT_FOUND ? keel_fail(search->error, status, "no path")
                                            : keel_fail_memory(search->error);
        }
        int64_t cost = place.page->costs[place.y][place.x];
        if (cost + least_cost(&search->request, cell_at(place)) != place.estimate) {
            continue; // it has since been reached more cheaply
        }
        if (++visited > search->request.max_cells) {
            return keel_fail(search->error, KEEL_NOT_FOUND,
                             "no path within max_cells (%" PRId64 ")", search->request.max_cells);
        }
        if (is_same_cell(cell_at(place), search->request.goal)) {
            return KEEL_OK;
        }
        status = reach_neighbors(search, place, cost);
    }
    return status;
}

static KeelCell cell_before(const KeelPathFinder *finder, KeelCell cell)
{
    const Page *page = keel_map_get_id(&finder->pages_in_use, page_id(page_origin(cell)));
    int step = page->arrivals[page_offset(cell.y)][page_offset(cell.x)];
    return (KeelCell){cell.x - steps[step].x, cell.y - steps[step].y};
}

static KeelStatus trace_back(const Search *search, KeelCells *path)
{
    size_t count = 1;
    for (KeelCell cell = search->request.goal; !is_same_cell(cell, search->request.start);) {
        cell = cell_before(search->finder, cell);
        count++;
    }
    if (!keel_array_reserve(search->memory, path, count)) {
        return keel_fail_memory(search->error);
    }
    path->count = count;
    path->items[count - 1] = search->request.goal;
    for (size_t i = count - 1; i > 0; i--) {
        path->items[i - 1] = cell_before(search->finder, path->items[i]);
    }
    return KEEL_OK;
}

static bool is_in_range(KeelCell cell)
{
    return keel_tilemap_in_range(cell.x) && keel_tilemap_in_range(cell.y);
}

static KeelStatus check_request(const KeelTilemap *map, KeelPathRequest request, KeelError *error)
{
    if (!is_in_range(request.start) || !is_in_range(request.goal)) {
        return keel_fail(error, KEEL_INVALID, "a path's ends must be cells from -%d to %d",
                         KEEL_TILEMAP_MAX_CELL, KEEL_TILEMAP_MAX_CELL);
    }
    if (request.max_cells < 1 || request.max_cells > KEEL_PATH_CELL_LIMIT) {
        return keel_fail(error, KEEL_INVALID,
                         "option 'max_cells' must be from 1 to %d, got %" PRId64,
                         KEEL_PATH_CELL_LIMIT, request.max_cells);
    }
    if (keel_tilemap_is_solid(map, request.start.x, request.start.y)) {
        return keel_fail(error, KEEL_NOT_FOUND, "the start is solid");
    }
    if (keel_tilemap_is_solid(map, request.goal.x, request.goal.y)) {
        return keel_fail(error, KEEL_NOT_FOUND, "the goal is solid");
    }
    return KEEL_OK;
}

KeelStatus keel_path_find(KeelMemory *memory, KeelPathFinder *finder, const KeelTilemap *map,
                          KeelPathRequest request, KeelCells *path, KeelError *error)
{
    *path = (KeelCells){0};
    Search search = {memory, finder, map, request, error};
    KeelStatus status = check_request(map, request, error);
    if (status == KEEL_OK) {
        status = reach_goal(&search);
    }
    if (status == KEEL_OK) {
        status = trace_back(&search, path);
    }
    release_pages(finder);
    return status;
}
