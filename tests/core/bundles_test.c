#include "core/loading/bundles.h"

#include "tests/core/support/fake_disk.h"
#include "tests/core/support/fake_workers.h"
#include "tests/core/support/test.h"

enum { FILES = 6, BROKEN = 4, IMAGE = 5, IMAGE_BYTES = 2 * 3 * KEEL_PIXEL_SIZE };

static const KeelEmbeddedFile CONTENTS[FILES] = {
    {"a.txt", "alpha", 5},          {"b.txt", "", 0},         {"c.txt", "charlie", 7},
    {"d.json", "[1, 2, 3, 4]", 12}, {"img/bad.png", "no", 2}, {"img/good.PNG", "image", 5},
};

static KeelStatus decode(KeelMemory *memory, const void *bytes, size_t size, KeelImage *image,
                         KeelError *error)
{
    if (size != 5 || memcmp(bytes, "image", size) != 0) {
        return keel_fail(error, KEEL_DAMAGED, "not an image");
    }
    *image = (KeelImage){2, 3, keel_allocate(memory, IMAGE_BYTES)};
    return image->pixels ? KEEL_OK : keel_fail_memory(error);
}

typedef struct Scene {
    KeelMemory *memory;
    FakeWorkers workers;
    KeelPlatform platform;
    KeelFiles *files;
    KeelBundles bundles;
} Scene;

static void open_scene(Scene *scene, KeelMemory *memory)
{
    *scene = (Scene){.memory = memory, .platform.decode_image = decode};
    scene->platform.workers = fake_workers_open(&scene->workers);
    scene->bundles.assets = (KeelAssets){.platform = &scene->platform, .memory = memory};
    assert_int_equal(keel_files_open_embedded(memory, CONTENTS, FILES, &scene->files, NULL), 0);
}

static void close_scene(Scene *scene)
{
    keel_files_release(scene->files);
    keel_assets_close(&scene->bundles.assets);
    assert_int_equal(scene->bundles.assets.count, 0);
    assert_int_equal(scene->bundles.assets.bytes, 0);
    assert_int_equal(scene->bundles.assets.unclaimed_bytes, 0);
}

// `patterns` ends with NULL.
static KeelStatus load(Scene *scene, KeelBundle *bundle, int64_t priority,
                       const char *const *patterns)
{
    keel_bundle_open(&scene->bundles, bundle, scene->memory, priority);
    for (; *patterns; patterns++) {
        KeelStatus status = keel_bundle_request(bundle, scene->files, "game:", *patterns, NULL);
        if (status != KEEL_OK) {
            return status;
        }
    }
    keel_bundle_start(bundle);
    return KEEL_OK;
}

#define LOAD(scene, bundle, priority, ...)                                                         \
    load((scene), (bundle), (priority), (const char *const[]){__VA_ARGS__, NULL})

// Returns the number of events.
static int pump(Scene *scene)
{
    keel_bundles_pump(&scene->bundles);
    int count = 0;
    for (KeelBundleEvent event; keel_bundles_next_event(&scene->bundles, &event);) {
        count++;
    }
    return count;
}

static const char *run_next(Scene *scene)
{
    fake_workers_start(&scene->workers);
    KeelJob *job = fake_workers_finish(&scene->workers);
    return job ? keel_file_path(KEEL_CONTAINER(job, KeelAsset, job)->file) : "";
}

static void entries_keep_their_order_and_their_failures(void **state)
{
    static const char *const PATHS[] = {"c.txt", "gone.txt",    "a.txt",       "b.txt",
                                        "*.ogg", "img/bad.png", "img/good.PNG"};
    static const char *const FAILURES[] = {
        NULL, "gone.txt", NULL, NULL, "game:*.ogg", "img/bad.png: not an image", NULL};
    Scene scene;
    open_scene(&scene, *state);
    KeelBundle bundle;
    assert_int_equal(LOAD(&scene, &bundle, 0, "c.txt", "gone.txt", "*.txt", "*.ogg", "img/*"), 0);
    keel_assets_finish(&scene.bundles.assets);
    assert_false(bundle.is_done);
    assert_int_equal(pump(&scene), 2);
    assert_int_equal(bundle.count, KEEL_COUNT(PATHS));
    assert_int_equal(bundle.failures, 3);
    const KeelBundleEntry *entry = bundle.first;
    for (size_t i = 0; i < KEEL_COUNT(PATHS); i++, entry = entry->next) {
        const char *failure = keel_bundle_entry_failure(entry);
        assert_string_equal(entry->path, PATHS[i]);
        assert_true(FAILURES[i] ? failure && strstr(failure, FAILURES[i]) : !failure);
    }
    assert_string_equal(bundle.first->asset->bytes, "charlie");
    assert_int_equal(bundle.last->asset->image.height, 3);
    assert_int_equal(pump(&scene), 0);
    keel_bundle_close(&bundle);
    close_scene(&scene);
}

static void a_higher_priority_goes_first_and_lifts_shared_files(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelBundle low;
    KeelBundle high;
    LOAD(&scene, &low, -1, "*.txt");
    LOAD(&scene, &high, 5, "d.json", "c.txt");
    assert_string_equal(run_next(&scene), "d.json");
    pump(&scene);
    assert_true(high.progress == 13.0 / 21);
    assert_string_equal(run_next(&scene), "c.txt");
    pump(&scene);
    assert_true(high.is_done && !low.is_done);
    assert_string_equal(run_next(&scene), "a.txt");
    keel_bundle_close(&low);
    assert_string_equal(run_next(&scene), "");
    keel_bundle_close(&high);
    close_scene(&scene);
}

static void bundles_may_come_and_go_between_events(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelBundle bundles[4];
    for (int i = 0; i < 3; i++) {
        LOAD(&scene, &bundles[i], 0, "a.txt");
    }
    run_next(&scene);
    keel_bundles_pump(&scene.bundles);
    KeelBundleEvent event;
    assert_true(keel_bundles_next_event(&scene.bundles, &event));
    assert_ptr_equal(event.bundle, &bundles[0]);
    keel_bundle_close(&bundles[0]);
    keel_bundle_close(&bundles[1]);
    LOAD(&scene, &bundles[3], 0, "a.txt");
    while (keel_bundles_next_event(&scene.bundles, &event)) {
        assert_ptr_equal(event.bundle, &bundles[2]);
    }
    assert_true(bundles[2].is_done && !bundles[3].is_done);
    assert_int_equal(pump(&scene), 2);
    keel_bundle_close(&bundles[2]);
    keel_bundle_close(&bundles[3]);
    close_scene(&scene);
}

static void runtimes_that_share_workers_get_only_their_own_files(void **state)
{
    Scene first;
    Scene second;
    open_scene(&first, *state);
    open_scene(&second, *state);
    second.bundles.assets.platform = &first.platform;
    KeelBundle bundles[2];
    LOAD(&first, &bundles[0], 0, "a.txt");
    LOAD(&second, &bundles[1], 0, "*.txt");
    keel_assets_finish(&second.bundles.assets);
    pump(&first);
    assert_int_equal(first.bundles.assets.count, 1);
    assert_int_equal(second.bundles.assets.count, 0);
    keel_bundle_close(&bundles[0]);
    close_scene(&first);
    pump(&second);
    assert_true(bundles[1].is_done);
    keel_bundle_close(&bundles[1]);
    close_scene(&second);
}

static void every_allocation_may_fail(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Scene scene;
        open_scene(&scene, *state);
        const KeelFile *file = NULL;
        keel_files_find(scene.files, "d.json", &file, NULL);
        test_memory_fail_after(count);
        KeelBundle bundle;
        KeelStatus status = LOAD(&scene, &bundle, 0, "**", "gone.txt", "a.txt");
        if (status == KEEL_OK) {
            keel_assets_finish(&scene.bundles.assets);
            pump(&scene);
            assert_true(bundle.is_done && bundle.progress == 1);
            assert_in_range(bundle.failures, 2, 2 + test_memory_has_failed());
            assert_string_equal(keel_bundle_find(&bundle, file)->path, "d.json");
        } else {
            assert_int_equal(status, KEEL_NO_MEMORY);
        }
        keel_bundle_close(&bundle);
        close_scene(&scene);
        assert_int_equal(keel_memory_used(*state), 0);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
    }
}

// The model knows a set of files by a bit for each, and leaves out the one that cannot load.
enum { SLOTS = 4 };

typedef struct Model {
    TestRandom random;
    Scene scene;
    KeelBundle bundles[SLOTS];
    unsigned wanted[SLOTS]; // 0 for a free slot
    bool is_done[SLOTS];
    KeelAsset *kept[FILES];
    unsigned read;     // by the workers, since the last pump
    unsigned resident; // after the last pump, and not dropped since
} Model;

static unsigned bit_of(const KeelAsset *asset)
{
    unsigned index = 0;
    while (strcmp(CONTENTS[index].path, keel_file_path(asset->file)) != 0) {
        index++;
    }
    return 1U << index;
}

static size_t total(unsigned set, size_t per_file, size_t per_image)
{
    size_t sum = set & 1U << IMAGE ? per_image : 0;
    for (unsigned i = 0; i < FILES; i++) {
        sum += set & 1U << i ? CONTENTS[i].size + per_file : 0;
    }
    return sum;
}

static void toggle_bundle(Model *model, int64_t slot)
{
    if (model->wanted[slot]) {
        keel_bundle_close(&model->bundles[slot]);
        model->wanted[slot] = 0;
        return;
    }
    const char *paths[4] = {0};
    for (int i = 0; i < 3; i++) {
        int64_t index = test_random_between(&model->random, 0, FILES - 1);
        index = index == BROKEN ? IMAGE : index;
        paths[i] = CONTENTS[index].path;
        model->wanted[slot] |= 1U << index;
    }
    int64_t priority = test_random_between(&model->random, 0, 2);
    assert_int_equal(load(&model->scene, &model->bundles[slot], priority, paths), KEEL_OK);
    model->is_done[slot] = false;
}

static void toggle_reference(Model *model, int64_t index)
{
    if (model->kept[index]) {
        keel_asset_release(model->kept[index]);
        model->kept[index] = NULL;
    } else if (model->resident & 1U << index) {
        const KeelFile *file = NULL;
        keel_files_find(model->scene.files, CONTENTS[index].path, &file, NULL);
        model->kept[index] = keel_assets_find(&model->scene.bundles.assets, file);
        keel_asset_retain(model->kept[index]);
        assert_memory_equal(model->kept[index]->bytes, CONTENTS[index].bytes, CONTENTS[index].size);
    }
}

static void finish_job(Model *model)
{
    KeelJob *job = fake_workers_finish(&model->scene.workers);
    const KeelAsset *asset = job ? KEEL_CONTAINER(job, KeelAsset, job) : NULL;
    if (asset && asset->state == KEEL_ASSET_LOADING) {
        assert_false((model->read | model->resident) & bit_of(asset)); // never read twice
        model->read |= bit_of(asset);
    }
}

static void pump_and_compare(Model *model)
{
    model->resident |= model->read;
    model->read = 0;
    keel_bundles_pump(&model->scene.bundles);
    int ends[SLOTS] = {0};
    for (KeelBundleEvent event; keel_bundles_next_event(&model->scene.bundles, &event);) {
        ends[event.bundle - model->bundles] += event.change == KEEL_BUNDLE_DONE;
    }
    for (int slot = 0; slot < SLOTS; slot++) {
        unsigned wanted = model->wanted[slot];
        bool is_done = wanted && (wanted & model->resident) == wanted;
        assert_int_equal(ends[slot], is_done && !model->is_done[slot]);
        model->is_done[slot] = is_done;
        if (wanted) {
            double loaded = (double)total(wanted & model->resident, 1, 0);
            assert_true(model->bundles[slot].progress == loaded / (double)total(wanted, 1, 0));
        }
    }
}

static void compare_memory(Model *model)
{
    unsigned claimed = 0;
    unsigned kept = 0;
    for (int slot = 0; slot < SLOTS; slot++) {
        claimed |= model->wanted[slot];
    }
    for (unsigned i = 0; i < FILES; i++) {
        kept |= model->kept[i] ? 1U << i : 0;
    }
    model->resident &= claimed | kept;
    const KeelAssets *assets = &model->scene.bundles.assets;
    assert_int_equal(assets->count, total(model->resident, 1, 0) - total(model->resident, 0, 0));
    assert_int_equal(assets->bytes, total(model->resident, 0, IMAGE_BYTES));
    assert_int_equal(assets->unclaimed_bytes, total(kept & ~claimed, 0, IMAGE_BYTES));
}

static void take_a_step(Model *model)
{
    double choice = test_random_fraction(&model->random);
    if (choice < 0.2) {
        toggle_bundle(model, test_random_between(&model->random, 0, SLOTS - 1));
    } else if (choice < 0.3) {
        toggle_reference(model, test_random_between(&model->random, 0, FILES - 1));
    } else if (choice < 0.55) {
        fake_workers_start(&model->scene.workers);
    } else if (choice < 0.85) {
        finish_job(model);
    } else {
        pump_and_compare(model);
    }
    compare_memory(model);
}

// Each run ends wherever it happens to be, as a game that quits in mid-load does.
static void bundles_agree_with_a_plain_model(void **state)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        Model model = {.random = {seed}};
        open_scene(&model.scene, *state);
        for (int step = 0; step < 400; step++) {
            take_a_step(&model);
        }
        for (int slot = 0; slot < SLOTS; slot++) {
            if (model.wanted[slot]) {
                toggle_bundle(&model, slot);
            }
        }
        for (int i = 0; i < FILES; i++) {
            if (model.kept[i]) {
                toggle_reference(&model, i);
            }
        }
        close_scene(&model.scene);
    }
}

// Swaps the embedded files for a folder, and loads its two files.
static FakeDisk *load_from_disk(Scene *scene, KeelBundle *bundle)
{
    FakeDisk *disk = fake_disk_new();
    fake_disk_write(disk, "/game/a.txt", "one");
    fake_disk_write(disk, "/game/b.png", "image");
    scene->platform.output = fake_disk_platform(disk)->output;
    keel_files_release(scene->files);
    assert_int_equal(keel_files_open_loose(fake_disk_platform(disk), scene->memory, "/game",
                                           &scene->files, NULL),
                     KEEL_OK);
    assert_int_equal(LOAD(scene, bundle, 0, "a.txt", "b.png"), KEEL_OK);
    keel_assets_finish(&scene->bundles.assets);
    return disk;
}

static void refresh(Scene *scene)
{
    KeelAssets *assets = &scene->bundles.assets;
    keel_assets_refresh(assets);
    while (assets->jobs_out > 0 || assets->unsent.count > 0) {
        keel_assets_finish(assets);
        pump(scene);
    }
}

static void changed_files_are_read_again(void **state)
{
    Scene scene;
    open_scene(&scene, *state);
    KeelBundle bundle;
    FakeDisk *disk = load_from_disk(&scene, &bundle);
    const KeelAsset *text = bundle.first->asset;
    const KeelAsset *image = bundle.last->asset;
    fake_disk_write(disk, "/game/a.txt", "two"); // after the read, but before it is collected
    refresh(&scene);
    assert_string_equal(text->bytes, "two");

    uint64_t text_version = text->version;
    uint64_t image_version = image->version;
    keel_assets_refresh(&scene.bundles.assets);
    keel_assets_finish(&scene.bundles.assets);
    fake_disk_write(disk, "/game/a.txt", "three"); // likewise for a reload
    fake_disk_write(disk, "/game/b.png", "torn");
    refresh(&scene);
    refresh(&scene);
    assert_string_equal(text->bytes, "three");
    assert_int_not_equal(text->version, text_version);
    assert_int_equal(image->version, image_version);
    assert_int_equal(image->image.height, 3);
    assert_int_equal(scene.bundles.assets.bytes, 5 + 5 + IMAGE_BYTES);
    const char *warning = strstr(fake_disk_log(disk), "cannot reload /game/b.png");
    assert_non_null(warning);
    assert_null(strstr(warning + 1, "cannot reload"));
    assert_non_null(strstr(fake_disk_log(disk), "reloaded /game/a.txt"));
    keel_bundle_close(&bundle);
    close_scene(&scene);
    fake_disk_free(disk);
}

static void a_reload_may_lack_memory_and_outlive_its_bundle(void **state)
{
    bool has_failed = true;
    for (long count = 0; has_failed; count++) {
        Scene scene;
        open_scene(&scene, *state);
        KeelBundle bundle;
        FakeDisk *disk = load_from_disk(&scene, &bundle);
        pump(&scene);
        fake_disk_write(disk, "/game/a.txt", "longer");
        test_memory_fail_after(count);
        refresh(&scene);
        has_failed = test_memory_has_failed();
        test_memory_fail_after(-1);
        const char *bytes = bundle.first->asset->bytes;
        assert_true(strcmp(bytes, "longer") == 0 || (has_failed && strcmp(bytes, "one") == 0));
        fake_disk_write(disk, "/game/a.txt", "the last");
        keel_assets_refresh(&scene.bundles.assets);
        keel_bundle_close(&bundle);
        close_scene(&scene);
        fake_disk_free(disk);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(entries_keep_their_order_and_their_failures),
        MEMORY_TEST(a_higher_priority_goes_first_and_lifts_shared_files),
        MEMORY_TEST(bundles_may_come_and_go_between_events),
        MEMORY_TEST(runtimes_that_share_workers_get_only_their_own_files),
        MEMORY_TEST(every_allocation_may_fail),
        MEMORY_TEST(bundles_agree_with_a_plain_model),
        MEMORY_TEST(changed_files_are_read_again),
        MEMORY_TEST(a_reload_may_lack_memory_and_outlive_its_bundle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
