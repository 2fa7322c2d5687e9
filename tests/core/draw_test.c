#include "core/draw/mesh.h"
#include "tests/core/support/test.h"

#include <math.h>

enum { SIDE = 100, ELLIPSIS = 0x2026 };

static KeelStatus fake_metrics(void *context, const KeelFont *font, KeelFontMetrics *metrics,
                               KeelError *error)
{
    (void)context, (void)font, (void)error;
    *metrics = (KeelFontMetrics){.ascent = 0.75, .line_height = 1.25};
    return KEEL_OK;
}

static double ems_of(uint32_t character)
{
    return character == 'i' ? 0.25 : 0.5;
}

static double fake_advance(void *context, const KeelFont *font, uint32_t previous,
                           uint32_t character, double *kerning)
{
    (void)context, (void)font, (void)previous;
    *kerning = 0;
    return ems_of(character);
}

static KeelStatus fake_glyph(void *context, const KeelFont *font, uint32_t character, int size,
                             KeelGlyph *glyph, KeelError *error)
{
    (void)context, (void)character, (void)error, (void)font;
    static char page;
    *glyph = (KeelGlyph){&page, 1024, 1024, 0, 0, size / 2, size, 0, size};
    return KEEL_OK;
}

static const KeelScreen SCREEN = {
    .font_metrics = fake_metrics, .advance = fake_advance, .glyph = fake_glyph};

static KeelText text_of(const char *bytes)
{
    return (KeelText){&SCREEN, bytes,           strlen(bytes), {.name = "default"},
                      8,       KEEL_ALIGN_LEFT, INFINITY,      INFINITY};
}

static void open_list(KeelDrawList *list, KeelMatrix matrix)
{
    *list = (KeelDrawList){.pen = {matrix, {1, 1, 1, 1}, {0, 0, SIDE, SIDE}}, .opacity = 1};
}

static void random_text_stays_within_its_width(void **state)
{
    static const char *const pieces[] = {"i", "m", "\xc3\xa9", " ", "\n", "\r\n", "mim"};
    static const size_t visible[] = {1, 1, 1, 0, 0, 0, 3};
    TestRandom random = {1};
    for (int round = 0; round < 3000; round++) {
        KeelBuffer bytes = {.memory = *state};
        size_t expected = 0;
        for (int64_t i = test_random_between(&random, 0, 30); i > 0; i--) {
            int64_t piece = test_random_between(&random, 0, KEEL_COUNT(pieces) - 1);
            keel_buffer_append_text(&bytes, pieces[piece]);
            expected += visible[piece];
        }
        KeelText text = text_of(keel_buffer_text(&bytes));
        double limit = (double)test_random_between(&random, 4, 60);
        bool wraps = round % 2 == 0;
        *(wraps ? &text.wrap : &text.fit) = limit;
        text.align = (KeelAlign)(round % 3);
        KeelPlacedGlyphs glyphs = {0};
        KeelVec2 extent;
        assert_int_equal(keel_text_layout(&text, *state, &glyphs, &extent, NULL), KEEL_OK);
        assert_true(extent.x <= limit);
        assert_true(!wraps || glyphs.count == expected);
        double left = -extent.x * (round % 3) / 2;
        for (size_t i = 0; i < glyphs.count; i++) {
            KeelPlacedGlyph glyph = glyphs.items[i];
            assert_true(glyph.x >= left && glyph.y < extent.y);
            assert_true(glyph.x + ems_of(glyph.character) * text.size <= left + extent.x);
        }
        keel_array_free(&glyphs);
        keel_buffer_free(&bytes);
    }
}

static void text_breaks_at_spaces_and_is_cut_with_an_ellipsis(void **state)
{
    KeelText text = text_of("aa bbb  c");
    KeelPlacedGlyphs glyphs = {0};
    KeelVec2 extent;
    text.wrap = 16;
    assert_int_equal(keel_text_layout(&text, NULL, NULL, &extent, NULL), KEEL_OK);
    assert_true(extent.x == 12 && extent.y == 30);
    text.wrap = INFINITY;
    text.fit = 16;
    assert_int_equal(keel_text_layout(&text, *state, &glyphs, &extent, NULL), KEEL_OK);
    assert_int_equal(glyphs.count, 3);
    assert_int_equal(glyphs.items[2].character, ELLIPSIS);
    text = text_of("\xc3");
    assert_int_equal(keel_text_layout(&text, *state, &glyphs, &extent, NULL), KEEL_INVALID);
    keel_array_free(&glyphs);
}

// In real pixels, weighted by alpha.
static double painted_area(KeelMemory *memory, KeelDrawList *list, double density)
{
    KeelMesh mesh = {0};
    KeelScreenSize size = {SIDE, SIDE, density};
    assert_int_equal(keel_mesh_build(&mesh, memory, list, &SCREEN, size, NULL), KEEL_OK);
    assert_int_equal(mesh.batches.count, 1);
    double area = 0;
    for (size_t i = 0; i < mesh.vertices.count; i += 3) {
        const KeelVertex *v = &mesh.vertices.items[i];
        double cross =
            (v[1].x - v[0].x) * (v[2].y - v[0].y) - (v[2].x - v[0].x) * (v[1].y - v[0].y);
        area += fabs(cross) / 2 * v->color[3] / UINT8_MAX;
    }
    keel_mesh_free(&mesh);
    keel_draw_free(list);
    return area;
}

static void shapes_cover_their_true_area(void **state)
{
    const double pi = acos(-1);
    const struct {
        KeelDrawCommand command;
        double area;
    } cases[] = {
        {{.kind = KEEL_DRAW_CIRCLE, .shape = {.radius = 20}}, pi * 400},
        {{.kind = KEEL_DRAW_CIRCLE, .shape = {.radius = 20, .stroke = 2}}, pi * (400 - 324)},
        {{.kind = KEEL_DRAW_RECT, .box = {-9, -9, 30, 20}, .shape = {.radius = 5}}, 500 + pi * 25},
        {{.kind = KEEL_DRAW_LINE, .box = {-9, -9, 30, 0}, .shape = {.stroke = 2}}, 60},
    };
    TestRandom random = {2};
    for (size_t i = 0; i < 200; i++) {
        KeelDrawList list;
        open_list(&list, keel_matrix_turn(test_random_fraction(&random) * 7, 50.3, 49.9));
        assert_true(keel_pen_transform(&list.pen, (KeelMatrix){.xx = 1.5, .yy = -1}));
        assert_int_equal(keel_draw_add(&list, *state, cases[i % 4].command, NULL), KEEL_OK);
        double ratio = painted_area(*state, &list, 2) / (cases[i % 4].area * 1.5 * 4);
        assert_true(fabs(ratio - 1) < 0.02);
    }
}

static void a_huge_shape_costs_only_the_screen(void **state)
{
    KeelDrawList list;
    open_list(&list, KEEL_UNIT_MATRIX);
    KeelDrawCommand circle = {.kind = KEEL_DRAW_CIRCLE, .shape = {.radius = 1e15}};
    assert_int_equal(keel_draw_add(&list, *state, circle, NULL), KEEL_OK);
    assert_true(painted_area(*state, &list, 1) == SIDE * SIDE);
}

static void glyphs_are_rendered_at_their_size_on_the_screen(void **state)
{
    KeelDrawList list;
    open_list(&list, (KeelMatrix){.xx = 3, .yy = 3});
    KeelText text = text_of("ab");
    assert_int_equal(keel_draw_add_text(&list, *state, &text, NULL, &(KeelBox){0}, NULL), KEEL_OK);
    assert_true(painted_area(*state, &list, 2) == 2 * 24 * 48);
}

static void each_allocation_may_fail(void **state)
{
    KeelStatus status = KEEL_NO_MEMORY;
    for (long count = 0; status != KEEL_OK; count++) {
        KeelDrawList list;
        KeelMesh mesh = {0};
        KeelText text = text_of("some words");
        open_list(&list, KEEL_UNIT_MATRIX);
        test_memory_fail_after(count);
        status = keel_draw_add_text(&list, *state, &text, NULL, &(KeelBox){0}, NULL);
        if (status == KEEL_OK) {
            KeelScreenSize size = {SIDE, SIDE, 1};
            status = keel_mesh_build(&mesh, *state, &list, &SCREEN, size, NULL);
        } else {
            assert_int_equal(list.commands.count + list.text.count + list.glyphs.count, 0);
        }
        assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
        keel_mesh_free(&mesh);
        keel_draw_free(&list);
    }
    test_memory_fail_after(-1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(random_text_stays_within_its_width),
        MEMORY_TEST(text_breaks_at_spaces_and_is_cut_with_an_ellipsis),
        MEMORY_TEST(shapes_cover_their_true_area),
        MEMORY_TEST(a_huge_shape_costs_only_the_screen),
        MEMORY_TEST(glyphs_are_rendered_at_their_size_on_the_screen),
        MEMORY_TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
