// Appending triangles to a mesh, in as few batches as their order allows.
#include "core/draw/painter.h"

#include <math.h>

// Renderers overflow on corners that are very far out, so quads are cut this far beyond the clip.
enum { GUARD_PIXELS = 2048, CORNER_LIMIT = 16 };

typedef struct Corner {
    double at[2];
    double u;
    double v;
} Corner;

typedef struct Polygon {
    Corner corners[CORNER_LIMIT];
    size_t count;
} Polygon;

KeelBox keel_box_snap(KeelBox box)
{
    double x = floor(box.x + 0.5);
    double y = floor(box.y + 0.5);
    return (KeelBox){x, y, floor(box.x + box.width + 0.5) - x, floor(box.y + box.height + 0.5) - y};
}

static bool can_join(const KeelBatch *a, const KeelBatch *b)
{
    return a->image == b->image && a->page == b->page && a->is_smooth == b->is_smooth &&
           memcmp(&a->clip, &b->clip, sizeof a->clip) == 0;
}

// NULL once the mesh can take no more.
static KeelVertex *add_vertices(KeelPainter *painter, size_t count)
{
    KeelMesh *mesh = painter->mesh;
    size_t first = mesh->vertices.count;
    if (first + count > KEEL_MESH_VERTEX_LIMIT) {
        painter->status = keel_fail(painter->error, KEEL_TOO_LARGE,
                                    "a frame has at most %d triangles; draw fewer round shapes",
                                    KEEL_MESH_VERTEX_LIMIT / 3);
        painter->is_full = true;
        return NULL;
    }
    size_t batches = mesh->batches.count;
    bool joins = batches > 0 && can_join(&mesh->batches.items[batches - 1], &painter->batch);
    painter->batch.first = first;
    if (!keel_array_reserve(painter->memory, &mesh->vertices, first + count) ||
        (!joins && !keel_array_push(painter->memory, &mesh->batches, painter->batch))) {
        painter->status = keel_fail_memory(painter->error);
        painter->is_full = true;
        return NULL;
    }
    mesh->batches.items[mesh->batches.count - 1].count += count;
    mesh->vertices.count += count;
    return mesh->vertices.items + first;
}

static uint8_t to_byte(double fraction)
{
    return (uint8_t)(fraction * UINT8_MAX + 0.5); // NOLINT(bugprone-incorrect-roundings): >= 0
}

static void add_fan(KeelPainter *painter, const Corner *corners, size_t count, double coverage)
{
    KeelColor color = painter->color;
    KeelVertex vertex = {.color = {to_byte(color.red), to_byte(color.green), to_byte(color.blue),
                                   to_byte(color.alpha * coverage)}};
    bool is_seen = count >= 3 && vertex.color[3] > 0;
    KeelVertex *out = is_seen ? add_vertices(painter, (count - 2) * 3) : NULL;
    for (size_t i = 0; out && i < (count - 2) * 3; i++) {
        const Corner *corner = &corners[i % 3 == 0 ? 0 : i / 3 + i % 3];
        vertex.x = (float)corner->at[0];
        vertex.y = (float)corner->at[1];
        vertex.u = (float)corner->u;
        vertex.v = (float)corner->v;
        out[i] = vertex;
    }
}

void keel_paint_pixels(KeelPainter *painter, KeelBox box, double coverage)
{
    box = keel_box_intersect(box, painter->clip);
    double right = box.x + box.width;
    double bottom = box.y + box.height;
    Corner corners[] = {{.at = {box.x, box.y}},
                        {.at = {right, box.y}},
                        {.at = {right, bottom}},
                        {.at = {box.x, bottom}}};
    if (box.width > 0) {
        add_fan(painter, corners, KEEL_COUNT(corners), coverage);
    }
}

// Keeps what is on one side of a line across an axis: above `limit` if `side` is 1, else below.
static void cut(Polygon *polygon, int axis, double limit, double side)
{
    Polygon kept = {.count = 0};
    for (size_t i = 0; i < polygon->count && kept.count + 2 <= CORNER_LIMIT; i++) {
        Corner a = polygon->corners[i];
        Corner b = polygon->corners[(i + 1) % polygon->count];
        bool keeps_a = (a.at[axis] - limit) * side >= 0;
        if (keeps_a) {
            kept.corners[kept.count++] = a;
        }
        if (keeps_a != ((b.at[axis] - limit) * side >= 0)) {
            double share = (limit - a.at[axis]) / (b.at[axis] - a.at[axis]);
            a.at[axis] = limit;
            a.at[!axis] += (b.at[!axis] - a.at[!axis]) * share;
            a.u += (b.u - a.u) * share;
            a.v += (b.v - a.v) * share;
            kept.corners[kept.count++] = a;
        }
    }
    *polygon = kept;
}

void keel_paint_texture(KeelPainter *painter, const KeelMatrix *matrix, KeelBox box, KeelBox source)
{
    static const KeelVec2 shares[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    KeelBox clip = painter->clip;
    KeelBox bounds = keel_matrix_bounds(matrix, box);
    if (keel_box_intersect(bounds, clip).width == 0) {
        return;
    }
    Polygon polygon;
    polygon.count = KEEL_COUNT(shares);
    for (size_t i = 0; i < polygon.count; i++) {
        KeelVec2 share = shares[i];
        KeelVec2 at =
            keel_matrix_apply(matrix, box.x + box.width * share.x, box.y + box.height * share.y);
        polygon.corners[i] = (Corner){
            {at.x, at.y}, source.x + source.width * share.x, source.y + source.height * share.y};
    }
    if (fmax(bounds.width, bounds.height) > GUARD_PIXELS) {
        cut(&polygon, 0, clip.x - GUARD_PIXELS, 1);
        cut(&polygon, 0, clip.x + clip.width + GUARD_PIXELS, -1);
        cut(&polygon, 1, clip.y - GUARD_PIXELS, 1);
        cut(&polygon, 1, clip.y + clip.height + GUARD_PIXELS, -1);
    }
    add_fan(painter, polygon.corners, polygon.count, 1);
}
