#include "core/grid/streamer.h"

#include "core/base/list.h"
#include "core/base/map.h"
#include "core/grid/disk.h"

// A cell that some focus keeps, or that has yet to leave.
typedef struct Chunk {
    KeelCell cell;
    KeelLink event;   // in `entering` or `leaving` while the next two flags differ
    bool is_wanted;   // it has been within the radius, and kept ever since
    bool has_entered; // as far as the events taken so far say
    size_t keepers;   // the foci that have it within their radius plus the slack
} Chunk;

typedef struct Reach {
    KeelDisk wanted;
    KeelDisk kept;
} Reach;

typedef struct Focus {
    uint64_t id;
    KeelLink link;
    Reach reach;
} Focus;

struct KeelStreamer {
    KeelMemory *memory;
    KeelStreamerOptions options;
    KeelMap chunks; // by cell
    KeelMap foci;   // by id
    KeelList foci_by_age;
    KeelList entering;
    KeelList leaving;

    // The move under way. Kept, so that a move which changes no cell allocates nothing.
    Reach next;
    KEEL_ARRAY(KeelDiskCell) arrivals;
};

// False stops the walk.
typedef bool (*Visit)(KeelStreamer *streamer, KeelCell cell);

// The columns of a row, in the grid's own coordinates. False if the disk has no such row.
static bool find_row(const KeelDisk *disk, int64_t y, int64_t *first, int64_t *last)
{
    // A row before the first wraps to a number beyond the last.
    uint64_t index = (uint64_t)y - (uint64_t)(disk->center.y + disk->first_row);
    if (index >= disk->rows.count) {
        return false;
    }
    *first = disk->center.x + disk->rows.items[index].first;
    *last = disk->center.x + disk->rows.items[index].last;
    return true;
}

static bool visit_run(KeelStreamer *streamer, int64_t y, int64_t first, int64_t last, Visit visit)
{
    for (int64_t step = 0; step <= last - first; step++) {
        if (!visit(streamer, (KeelCell){first + step, y})) {
            return false;
        }
    }
    return true;
}

static bool visit_row(KeelStreamer *streamer, const KeelDisk *disk, size_t index,
                      const KeelDisk *except, Visit visit)
{
    int64_t y = disk->center.y + disk->first_row + (int64_t)index;
    int64_t first = disk->center.x + disk->rows.items[index].first;
    int64_t last = disk->center.x + disk->rows.items[index].last;
    int64_t skip_first = 0;
    int64_t skip_last = 0;
    if (!find_row(except, y, &skip_first, &skip_last) || skip_first > last || skip_last < first) {
        return visit_run(streamer, y, first, last, visit);
    }
    return (skip_first <= first || visit_run(streamer, y, first, skip_first - 1, visit)) &&
           (skip_last >= last || visit_run(streamer, y, skip_last + 1, last, visit));
}

// Visits the cells of one disk that the other lacks, by y and then x.
static bool visit_cells(KeelStreamer *streamer, const KeelDisk *disk, const KeelDisk *except,
                        Visit visit)
{
    for (size_t i = 0; i < disk->rows.count; i++) {
        if (!visit_row(streamer, disk, i, except, visit)) {
            return false;
        }
    }
    return true;
}

static Chunk *find_chunk(const KeelStreamer *streamer, KeelCell cell)
{
    return keel_map_get(&streamer->chunks, &cell, sizeof cell);
}

static void forget_if_idle(KeelStreamer *streamer, Chunk *chunk)
{
    if (chunk->keepers == 0 && !chunk->has_entered) {
        keel_map_remove(&streamer->chunks, &chunk->cell, sizeof chunk->cell);
        keel_free(chunk);
    }
}

static void set_wanted(KeelStreamer *streamer, Chunk *chunk, bool is_wanted)
{
    if (chunk->is_wanted == is_wanted) {
        return;
    }
    chunk->is_wanted = is_wanted;
    if (is_wanted == chunk->has_entered) {
        keel_list_remove(&chunk->event);
    } else {
        keel_list_append(is_wanted ? &streamer->entering : &streamer->leaving, &chunk->event);
    }
}

static bool make_chunk(KeelStreamer *streamer, KeelCell cell)
{
    if (find_chunk(streamer, cell)) {
        return true;
    }
    Chunk *chunk = keel_allocate(streamer->memory, sizeof *chunk);
    if (!chunk) {
        return false;
    }
    chunk->cell = cell;
    if (!keel_map_put(streamer->memory, &streamer->chunks, &chunk->cell, sizeof cell, chunk)) {
        keel_free(chunk);
        return false;
    }
    return true;
}

static bool unmake_chunk(KeelStreamer *streamer, KeelCell cell)
{
    Chunk *chunk = find_chunk(streamer, cell);
    if (chunk) {
        forget_if_idle(streamer, chunk);
    }
    return true;
}

static bool add_keeper(KeelStreamer *streamer, KeelCell cell)
{
    find_chunk(streamer, cell)->keepers++;
    return true;
}

static bool drop_keeper(KeelStreamer *streamer, KeelCell cell)
{
    Chunk *chunk = find_chunk(streamer, cell);
    chunk->keepers--;
    if (chunk->keepers == 0) {
        set_wanted(streamer, chunk, false);
        forget_if_idle(streamer, chunk);
    }
    return true;
}

static bool note_arrival(KeelStreamer *streamer, KeelCell cell)
{
    const KeelDisk *disk = &streamer->next.wanted;
    int32_t x = (int32_t)(cell.x - disk->center.x);
    int32_t y = (int32_t)(cell.y - disk->center.y);
    return keel_array_push(streamer->memory, &streamer->arrivals, keel_disk_cell(disk, x, y));
}

static KeelStatus find_next_reach(KeelStreamer *streamer, KeelVec2 position)
{
    KeelStreamerOptions options = streamer->options;
    KeelStatus status = keel_disk_set(streamer->memory, &streamer->next.kept, position,
                                      options.radius + options.slack, options.size);
    if (status != KEEL_OK) {
        return status;
    }
    return keel_disk_set(streamer->memory, &streamer->next.wanted, position, options.radius,
                         options.size);
}

// Allocates all that a move needs, and changes nothing that shows.
static bool prepare_move(KeelStreamer *streamer, const Reach *old)
{
    const Reach *next = &streamer->next;
    streamer->arrivals.count = 0;
    if (visit_cells(streamer, &next->wanted, &old->wanted, note_arrival) &&
        visit_cells(streamer, &next->kept, &old->kept, make_chunk)) {
        return true;
    }
    visit_cells(streamer, &next->kept, &old->kept, unmake_chunk);
    return false;
}

static void finish_move(KeelStreamer *streamer, Focus *focus)
{
    Reach old = focus->reach;
    focus->reach = streamer->next;
    streamer->next = old;
    visit_cells(streamer, &focus->reach.kept, &old.kept, add_keeper);
    visit_cells(streamer, &old.kept, &focus->reach.kept, drop_keeper);

    KeelCell center = focus->reach.wanted.center;
    keel_disk_sort(streamer->arrivals.items, streamer->arrivals.count);
    for (size_t i = 0; i < streamer->arrivals.count; i++) {
        KeelDiskCell offset = streamer->arrivals.items[i];
        KeelCell cell = {center.x + offset.x, center.y + offset.y};
        set_wanted(streamer, find_chunk(streamer, cell), true);
    }
}

static void free_reach(Reach *reach)
{
    keel_array_free(&reach->wanted.rows);
    keel_array_free(&reach->kept.rows);
}

// A focus that reaches no cell yet. NULL when out of memory.
static Focus *add_focus(KeelStreamer *streamer, uint64_t id)
{
    Focus *focus = keel_map_allocate_id(streamer->memory, &streamer->foci, id, sizeof *focus);
    if (!focus) {
        return NULL;
    }
    focus->id = id;
    keel_list_append(&streamer->foci_by_age, &focus->link);
    return focus;
}

KeelStatus keel_streamer_set_focus(KeelStreamer *streamer, uint64_t id, KeelVec2 position)
{
    KeelStatus status = find_next_reach(streamer, position);
    if (status != KEEL_OK) {
        return status;
    }
    Focus *known = keel_map_get_id(&streamer->foci, id);
    Focus *focus = known ? known : add_focus(streamer, id);
    if (focus && prepare_move(streamer, &focus->reach)) {
        finish_move(streamer, focus);
        return KEEL_OK;
    }
    if (!known) {
        keel_streamer_remove_focus(streamer, id);
    }
    return KEEL_NO_MEMORY;
}

bool keel_streamer_remove_focus(KeelStreamer *streamer, uint64_t id)
{
    Focus *focus = keel_map_remove_id(&streamer->foci, id);
    if (!focus) {
        return false;
    }
    visit_cells(streamer, &focus->reach.kept, &(KeelDisk){0}, drop_keeper);
    keel_list_remove(&focus->link);
    free_reach(&focus->reach);
    keel_free(focus);
    return true;
}

void keel_streamer_clear(KeelStreamer *streamer)
{
    while (streamer->foci_by_age.first) {
        Focus *oldest = KEEL_CONTAINER(streamer->foci_by_age.first, Focus, link);
        keel_streamer_remove_focus(streamer, oldest->id);
    }
}

bool keel_streamer_next_event(KeelStreamer *streamer, KeelStreamerEvent *event)
{
    KeelLink *link = streamer->leaving.first ? streamer->leaving.first : streamer->entering.first;
    if (!link) {
        return false;
    }
    keel_list_remove(link);
    Chunk *chunk = KEEL_CONTAINER(link, Chunk, event);
    chunk->has_entered = chunk->is_wanted;
    *event = (KeelStreamerEvent){chunk->cell, .is_enter = chunk->has_entered};
    forget_if_idle(streamer, chunk);
    return true;
}

KeelStatus keel_streamer_new(KeelMemory *memory, KeelStreamerOptions options,
                             KeelStreamer **streamer)
{
    KeelStreamer *made = keel_allocate(memory, sizeof *made);
    if (!made) {
        return KEEL_NO_MEMORY;
    }
    made->memory = memory;
    made->options = options;
    // A trial at the origin checks the options now rather than at the first focus.
    KeelStatus status = options.slack >= 0 ? find_next_reach(made, (KeelVec2){0}) : KEEL_INVALID;
    if (status != KEEL_OK) {
        keel_streamer_free(made);
        return status;
    }
    *streamer = made;
    return KEEL_OK;
}

void keel_streamer_free(KeelStreamer *streamer)
{
    if (!streamer) {
        return;
    }
    keel_streamer_clear(streamer);
    keel_map_free_with_values(&streamer->chunks);
    keel_map_free(&streamer->foci);
    free_reach(&streamer->next);
    keel_array_free(&streamer->arrivals);
    keel_free(streamer);
}
