#include "core/base/tags.h"
#include "core/base/text.h"
#include "core/messages/channels.h"
#include "tests/core/support/test.h"

enum { LISTENERS = 40, PACKAGES = 3 };

static const char *const tags[] = {"A", "a.b", "A.B", "A.BC", "A.B.C", "a.B.c.D", "B", "B.A"};

// Listeners stand in the order in which they were added.
typedef struct Model {
    KeelChannels channels;
    KeelListener listeners[LISTENERS];
    const char *tags[LISTENERS]; // NULL while not listening
    bool is_partial[LISTENERS];
} Model;

static const char *random_tag(TestRandom *random)
{
    return tags[test_random_between(random, 0, KEEL_COUNT(tags) - 1)];
}

static bool hears(const Model *model, int index, const char *tag)
{
    const char *own = model->tags[index];
    return own && (model->is_partial[index] ? keel_tag_matches(tag, own)
                                            : keel_text_equal_ignoring_case(tag, own));
}

static void compare(KeelMemory *memory, const Model *model, const char *tag)
{
    KeelTurns turns = {0};
    bool has_gathered = keel_channels_gather(memory, &model->channels, tag, &turns);
    size_t count = 0;
    for (uint32_t order = 0; has_gathered && order < PACKAGES; order++) {
        for (int i = 0; i < LISTENERS; i++) {
            if (model->listeners[i].turn.order == order && hears(model, i, tag)) {
                assert_true(count < turns.count);
                assert_int_equal(turns.items[count++].id, model->listeners[i].turn.id);
            }
        }
    }
    assert_int_equal(turns.count, count);
    keel_array_free(&turns);
}

static void play(KeelMemory *memory, uint64_t seed)
{
    TestRandom random = {seed};
    Model model = {0};
    for (int i = 0; i < LISTENERS; i++) {
        KeelListener *listener = &model.listeners[i];
        const char *tag = random_tag(&random);
        listener->turn.order = (uint32_t)test_random_between(&random, 0, PACKAGES - 1);
        listener->turn.id = keel_handle_generate();
        model.is_partial[i] = test_random_between(&random, 0, 1);
        if (keel_channels_add(memory, &model.channels, listener, tag, model.is_partial[i])) {
            model.tags[i] = tag;
        }
        int64_t leaving = test_random_between(&random, 0, LISTENERS - 1);
        keel_channels_remove(&model.channels, &model.listeners[leaving]);
        model.tags[leaving] = NULL;
        compare(memory, &model, random_tag(&random));
    }
    for (int i = 0; i < LISTENERS; i++) {
        keel_channels_remove(&model.channels, &model.listeners[i]);
    }
    assert_int_equal(model.channels.by_tag.count, 0);
    keel_channels_free(&model.channels);
}

static void channels_agree_with_asking_every_listener(void **state)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        play(*state, seed);
    }
}

static void channels_survive_each_failed_allocation(void **state)
{
    long count = 0;
    do {
        test_memory_fail_after(count++);
        play(*state, 1);
    } while (test_memory_has_failed());
    assert_true(count > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(channels_agree_with_asking_every_listener),
        MEMORY_TEST(channels_survive_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
