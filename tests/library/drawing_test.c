// The draw list, as items and as triangles.
#include "tests/library/engine.h"

#include <math.h>

// Two pixels: opaque red, and half-clear blue.
static const uint8_t PNG[] = {
    0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0x00, 0x00, 0x00, 0x0d, 0x49, 0x48, 0x44,
    0x52, 0x00, 0x00, 0x00, 0x02, 0x00, 0x00, 0x00, 0x01, 0x08, 0x06, 0x00, 0x00, 0x00, 0xf4,
    0x22, 0x7f, 0x8a, 0x00, 0x00, 0x00, 0x0e, 0x49, 0x44, 0x41, 0x54, 0x78, 0xda, 0x63, 0xf8,
    0xcf, 0xc0, 0x00, 0x42, 0x0d, 0x00, 0x0f, 0x7a, 0x03, 0x7e, 0x6a, 0x81, 0x31, 0xe1, 0x00,
    0x00, 0x00, 0x00, 0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82,
};
static const uint8_t PIXELS[] = {255, 0, 0, 255, 0, 0, 255, 128};

#define assert_rectangle(actual, ...)                                                              \
    assert_memory_equal(&(actual), (&(KeelRectangle){__VA_ARGS__}), sizeof(KeelRectangle))

// Runs `body` as the draw callback of a game that has loaded two.png.
static KeelRuntime *draw(Engine *engine, const char *body)
{
    Transcript source = {""};
    note(&source, "local draw = keel.draw keel.bundle.load '*.png'\n");
    note(&source, "keel.app.on_draw(function() %s end)", body);
    engine_write_bytes(engine, "game/two.png", PNG, sizeof PNG);
    KeelRuntime *runtime = engine_load(engine, source.text);
    assert_succeeds(keel_finish_work(runtime));
    assert_succeeds(keel_step(runtime));
    assert_succeeds(keel_draw(runtime));
    return runtime;
}

static void each_shape_is_an_item(void **state)
{
    KeelRuntime *runtime =
        draw(*state, "draw.clear(0, 0.5, 1) draw.color(1, 0, 0, 0.25)\n"
                     "draw.clip(1, 2, 30, 40) draw.translate(5, 6) draw.scale(2)\n"
                     "draw.rect(1, 2, 30, 40, { radius = 3, outline = 4 })\n"
                     "draw.circle(7, 8, 9) draw.line(1, 2, 4, 6, { width = 3 })\n"
                     "draw.bar(0, 0, 10, 2, 0.75) draw.throbber(3, 4, 5)");
    const KeelDrawItem *item = keel_get_item(runtime, 0);
    assert_int_equal(item->kind, KEEL_ITEM_CLEAR);
    assert_memory_equal(item->color, ((float[]){0, 0.5F, 1, 1}), sizeof item->color);
    assert_rectangle(item->clip, 0, 0, 1280, 720);

    item = keel_get_item(runtime, 1);
    assert_int_equal(item->kind, KEEL_ITEM_RECT);
    assert_memory_equal(item->color, ((float[]){1, 0, 0, 0.25F}), sizeof item->color);
    assert_memory_equal(item->matrix, ((double[]){2, 0, 5, 0, 2, 6}), sizeof item->matrix);
    assert_rectangle(item->clip, 1, 2, 30, 40);
    assert_rectangle(item->box, 1, 2, 30, 40);
    assert_true(item->radius == 3 && item->stroke == 4 && !item->image && !item->text);

    item = keel_get_item(runtime, 2);
    assert_int_equal(item->kind, KEEL_ITEM_CIRCLE);
    assert_true(item->box.x == 7 && item->box.y == 8 && item->radius == 9 && item->stroke == 0);

    item = keel_get_item(runtime, 3);
    assert_int_equal(item->kind, KEEL_ITEM_LINE);
    assert_rectangle(item->box, 1, 2, 3, 4);
    assert_true(item->stroke == 3);

    item = keel_get_item(runtime, 4);
    assert_true(item->kind == KEEL_ITEM_BAR && item->fraction == 0.75);
    item = keel_get_item(runtime, 5);
    assert_true(item->kind == KEEL_ITEM_THROBBER && item->radius == 5);
    assert_null(keel_get_item(runtime, 6));
    assert_null(keel_get_item(runtime, SIZE_MAX));
}

static void an_image_has_its_pixels_in_both_forms(void **state)
{
    KeelRuntime *runtime =
        draw(*state, "draw.image('two.png', 3, 4, { source = { 1, 0, 1, 1 },\n"
                     "  width = 8, height = 6, rotation = 0.5, smooth = true })");
    const KeelDrawItem *item = keel_get_item(runtime, 0);
    assert_int_equal(item->kind, KEEL_ITEM_IMAGE);
    assert_rectangle(item->box, 3, 4, 8, 6);
    assert_rectangle(item->source, 1, 0, 1, 1);
    assert_true(item->rotation == 0.5 && item->is_smooth);
    KeelTexture image = *item->image;
    assert_true(image.id != 0 && image.width == 2 && image.height == 1);
    assert_memory_equal(image.pixels, PIXELS, sizeof PIXELS);

    assert_succeeds(keel_triangulate(runtime));
    const KeelDrawBatch *batch = keel_get_batch(runtime, 0);
    assert_true(batch->is_smooth && batch->vertex_count == 6);
    assert_true(batch->texture->id == image.id && batch->texture->pixels == image.pixels);
    assert_null(keel_get_batch(runtime, 1));
}

static void a_changed_image_is_told_from_the_old_one(void **state)
{
    Engine *engine = *state;
    KeelRuntime *runtime = draw(engine, "draw.image('two.png', 0, 0)");
    KeelTexture old = *keel_get_item(runtime, 0)->image;
    assert_succeeds(keel_draw(runtime));
    const KeelTexture *image = keel_get_item(runtime, 0)->image;
    assert_true(image->id == old.id && image->version == old.version);

    uint8_t longer[sizeof PNG + 1] = {0};
    memcpy(longer, PNG, sizeof PNG);
    engine_write_bytes(engine, "game/two.png", longer, sizeof longer);
    assert_succeeds(keel_triangulate(runtime));
    assert_succeeds(keel_reload(runtime));
    assert_succeeds(keel_finish_work(runtime));
    assert_succeeds(keel_step(runtime));

    // An engine may show the last frame again.
    assert_memory_equal(keel_get_batch(runtime, 0)->texture->pixels, PIXELS, sizeof PIXELS);
    assert_succeeds(keel_draw(runtime));
    image = keel_get_item(runtime, 0)->image;
    assert_true(image->id != old.id || image->version != old.version);
}

static void text_has_its_glyphs_and_their_images(void **state)
{
    KeelRuntime *runtime = draw(*state, "draw.text('Hé H', 10, 20, { size = 40, font = 'bold' })");
    const KeelDrawItem *item = keel_get_item(runtime, 0);
    assert_int_equal(item->kind, KEEL_ITEM_TEXT);
    assert_int_equal(item->text_size, strlen("Hé H"));
    assert_memory_equal(item->text, "Hé H", item->text_size);
    assert_string_equal(item->font, "bold");
    assert_true(!item->font_bytes && item->font_size == 40);
    assert_true(item->box.x == 10 && item->box.y == 20 && item->box.width > 80);
    assert_int_equal(item->glyphs[1].character, 0xe9);
    assert_true(item->glyphs[1].x > item->glyphs[0].x && item->glyphs[0].y > 20);

    const KeelGlyphImage *glyph;
    assert_succeeds(keel_get_glyph_image(runtime, 0, 'H', 40, &glyph));
    KeelTexture page = *glyph->page;
    size_t in_the_stem = (size_t)(glyph->source.y + 5) * page.width + (size_t)glyph->source.x + 3;
    assert_memory_equal(page.pixels + 4 * in_the_stem, "\xff\xff\xff\xff", 4);
    assert_true(glyph->y == -glyph->source.height);
    double left = round(item->box.x + item->glyphs[0].x) + glyph->x;
    double top = round(item->box.y + item->glyphs[0].y) + glyph->y;
    assert_succeeds(keel_get_glyph_image(runtime, 0, ' ', 40, &glyph));
    assert_null(glyph->page);

    assert_succeeds(keel_triangulate(runtime));
    const KeelDrawBatch *batch = keel_get_batch(runtime, 0);
    assert_int_equal(batch->vertex_count, 3 * 6);
    assert_true(batch->vertices[0].x == left && batch->vertices[0].y == top);
    assert_true(batch->texture->id == page.id && batch->texture->version != page.version);
}

static void bad_glyphs_are_refused(void **state)
{
    KeelRuntime *runtime =
        draw(*state, "draw.text('', 0, 0) draw.text('a', 0, 0) draw.clear(0, 0, 0)");
    size_t count = 0;
    while (keel_get_item(runtime, count)) {
        count++;
    }
    const KeelGlyphImage *glyph;
    assert_succeeds(keel_get_glyph_image(runtime, 0, UINT32_MAX, 9, &glyph));
    assert_fails(keel_get_glyph_image(runtime, 0, 'a', 513, &glyph), KEEL_ERROR_INVALID, "512");
    assert_null(glyph);
    assert_fails(keel_get_glyph_image(runtime, 0, 'a', 9, NULL), KEEL_ERROR_INVALID, "'image'");
    for (size_t index = count - 1; index <= count; index++) {
        assert_fails(keel_get_glyph_image(runtime, index, 'a', 9, &glyph), KEEL_ERROR_INVALID,
                     "is no text");
    }
}

static void triangles_are_in_real_pixels(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_set_view(engine_create(engine), 100, 50, 2));
    KeelRuntime *runtime =
        draw(engine, "print(draw.size()) draw.color(1, 0, 0) draw.rect(1, 2, 3, 4)");
    assert_reads(engine->printed, "100\t50\n");
    assert_null(keel_get_batch(runtime, 0));
    assert_succeeds(keel_triangulate(runtime));
    const KeelDrawBatch *batch = keel_get_batch(runtime, 0);
    assert_true(!batch->texture && batch->vertex_count == 6);
    assert_rectangle(batch->clip, 0, 0, 200, 100);
    for (size_t i = 0; i < batch->vertex_count; i++) {
        KeelDrawVertex vertex = batch->vertices[i];
        assert_true((vertex.x == 2 || vertex.x == 8) && (vertex.y == 4 || vertex.y == 12));
        assert_memory_equal(vertex.color, "\xff\0\0\xff", 4);
    }
    assert_succeeds(keel_draw(runtime));
    assert_null(keel_get_batch(runtime, 0));
}

static bool open_window(void *context, const char *title, int width, int height)
{
    note(&((Engine *)context)->heard, "%s %d %d\n", title, width, height);
    return true;
}

static const char WINDOWED[] =
    "print(keel.app.window { title = 'Hi', width = 320, height = 200 })\n"
    "keel.app.on_tick(function() print(keel.draw.size()) end)";

static void the_engine_answers_a_wish_for_a_window(void **state)
{
    Engine *engine = *state;
    engine->platform.open_window = open_window;
    KeelRuntime *runtime = engine_play(engine, WINDOWED);
    assert_reads(engine->heard, "Hi 320 200\n");
    assert_succeeds(keel_set_view(runtime, 640, 480, 1));
    assert_succeeds(keel_step(runtime));
    assert_reads(engine->printed, "true\n320\t200\n640\t480\n");
}

static void the_view_wins_over_that_wish(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_set_view(engine_create(engine), 640, 480, 1));
    engine_play(engine, WINDOWED);
    assert_reads(engine->printed, "false\n640\t480\n");
}

static void bad_views_are_refused(void **state)
{
    KeelRuntime *runtime = engine_create(*state);
    assert_fails(keel_set_view(runtime, 0, 1, 1), KEEL_ERROR_INVALID, "from 1 to 8192");
    assert_int_equal(keel_set_view(runtime, 1, 8193, 1), KEEL_ERROR_INVALID);
    assert_int_equal(keel_set_view(runtime, 1, 1, 0), KEEL_ERROR_INVALID);
    assert_int_equal(keel_set_view(runtime, 1, 1, NAN), KEEL_ERROR_INVALID);
}

static void a_hold_draws_the_loading_screen(void **state)
{
    KeelRuntime *runtime = engine_create(*state);
    KeelId hold;
    assert_succeeds(keel_add_hold(runtime, "shaders", 0, &hold));
    assert_succeeds(keel_set_hold_text(runtime, hold, "Compiling"));
    assert_succeeds(keel_set_hold_progress(runtime, hold, 0.5));
    draw(*state, "");
    Transcript shown = {""};
    const KeelDrawItem *item;
    for (size_t i = 0; (item = keel_get_item(runtime, i)); i++) {
        if (item->kind == KEEL_ITEM_TEXT) {
            note(&shown, "%.*s\n", (int)item->text_size, item->text);
        }
    }
    assert_contains(shown.text, "Compiling\n");
    assert_contains(shown.text, "50%");
}

static void only_text_needs_the_screen_module(void **state)
{
    Engine *engine = *state;
    engine->options.screen_folder = engine->folder;
    KeelRuntime *runtime =
        draw(engine, "draw.image('two.png', 0, 0) print(pcall(draw.text, '', 0, 0))");
    assert_contains(engine->printed.text, "the screen module is missing");
    assert_null(keel_get_item(runtime, 1));
    assert_succeeds(keel_triangulate(runtime));
    assert_non_null(keel_get_batch(runtime, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(each_shape_is_an_item),
        ENGINE_TEST(an_image_has_its_pixels_in_both_forms),
        ENGINE_TEST(a_changed_image_is_told_from_the_old_one),
        ENGINE_TEST(text_has_its_glyphs_and_their_images),
        ENGINE_TEST(bad_glyphs_are_refused),
        ENGINE_TEST(triangles_are_in_real_pixels),
        ENGINE_TEST(the_engine_answers_a_wish_for_a_window),
        ENGINE_TEST(the_view_wins_over_that_wish),
        ENGINE_TEST(bad_views_are_refused),
        ENGINE_TEST(a_hold_draws_the_loading_screen),
        ENGINE_TEST(only_text_needs_the_screen_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
