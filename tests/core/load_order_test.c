#include "core/packages/load_order.h"

#include "core/packages/version.h"
#include "tests/core/support/test.h"

#include <stdio.h>

enum { MOST = 9, ROUNDS = 3000, CHAIN = 100000, NAME_SIZE = 16 };

static void versions_compare_as_numbers(void **state)
{
    (void)state;
    const char *rising[] = {"0",        "0.0.0.1",    "0.9",       "1.0-1",    "1.0-alpha",
                            "1.0-beta", "1.0-beta.2", "1-beta.10", "1.0-RC2",  "1.0-rc10",
                            "1.0",      "1.9",        "1.10",      "999999999"};
    for (size_t i = 0; i < KEEL_COUNT(rising); i++) {
        assert_true(keel_version_is_valid(rising[i]));
        for (size_t j = 0; j < KEEL_COUNT(rising); j++) {
            int order = keel_version_compare(rising[i], rising[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
    }
    assert_int_equal(keel_version_compare("1.0", "01.0.0"), 0);
}

static void ranges_need_every_bound(void **state)
{
    (void)state;
    assert_true(keel_range_has(">= 0.0.0", "0.0"));
    assert_true(keel_range_has("", "3"));
    assert_true(keel_range_has(">=1<2 != 1.5", "1.10"));
    assert_false(keel_range_has(">=1<2 != 1.5", "1.5.0"));
    assert_false(keel_range_has(">= 1.0 < 2.0", "2"));
    assert_false(keel_range_has(">= 1.0", "1.0-beta"));
    assert_true(keel_range_has("= 1 == 1.0 <= 1 > 0.9", "1.0.0"));
    const char *wrong[] = {"1.0", ">=", "=> 1", "~1", ">= 1.x", ">= 1 2"};
    for (size_t i = 0; i < KEEL_COUNT(wrong); i++) {
        assert_int_equal(keel_range_check(wrong[i], NULL), KEEL_INVALID);
    }
}

static void dependencies_parse_whole_or_not_at_all(void **state)
{
    KeelDependencies list = {0};
    const char *text = " base>= 1.0 < 2.0 ,? weather,, !old_raid < 3,";
    for (long count = 0; list.count == 0; count++) {
        test_memory_fail_after(count);
        KeelStatus status = keel_dependencies_parse(*state, text, &list, NULL);
        assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
    }
    test_memory_fail_after(-1);
    assert_int_equal(list.count, 3);
    assert_string_equal(list.items[0].range, ">= 1.0 < 2.0");
    assert_string_equal(list.items[1].name, "weather");
    assert_false(keel_dependency_allows(&list.items[0], NULL));
    assert_true(keel_dependency_allows(&list.items[1], NULL));
    assert_false(keel_dependency_allows(&list.items[2], "2"));
    assert_true(keel_dependency_allows(&list.items[2], "3"));
    keel_dependencies_free(&list);
    const char *wrong[] = {"?", "? ,a", "a b", "a 1.0", "a >= 1, < 2", "!?a", "-a"};
    for (size_t i = 0; i < KEEL_COUNT(wrong); i++) {
        assert_int_equal(keel_dependencies_parse(*state, wrong[i], &list, NULL), KEEL_INVALID);
    }
}

typedef struct Model {
    int count;
    bool names[MOST][MOST];
    bool needs[MOST][MOST];
    bool reaches[MOST][MOST];
    bool is_circular[MOST];
    bool is_placed[MOST];
} Model;

static void close_paths(bool paths[MOST][MOST])
{
    for (int via = 0; via < MOST; via++) {
        for (int from = 0; from < MOST; from++) {
            for (int to = 0; to < MOST; to++) {
                paths[from][to] |= paths[from][via] && paths[via][to];
            }
        }
    }
}

static void find_cycles(Model *model)
{
    bool needed[MOST][MOST];
    memcpy(needed, model->needs, sizeof needed);
    close_paths(needed);
    for (int from = 0; from < MOST; from++) {
        for (int to = 0; to < MOST; to++) {
            model->is_circular[from] |= needed[from][to] && needed[to][to];
        }
        for (int to = 0; to < MOST; to++) {
            model->reaches[from][to] = model->names[from][to] && !model->is_circular[from];
        }
    }
    close_paths(model->reaches);
}

// 0 if it waits for nothing, 1 if only within a cycle, 2 if it is circular, 3 if it must wait.
static int rank_of(const Model *model, int from)
{
    int rank = 0;
    for (int to = 0; to < model->count; to++) {
        if (model->names[from][to] && to != from && !model->is_placed[to] &&
            !model->is_circular[to]) {
            rank |= model->needs[from][to] || !model->reaches[to][from] ? 3 : 1;
        }
    }
    return model->is_circular[from] ? 2 : rank;
}

static int place_next(Model *model)
{
    int best = -1;
    for (int i = 0; i < model->count; i++) {
        if (!model->is_placed[i] && (best < 0 || rank_of(model, i) < rank_of(model, best))) {
            best = i;
        }
    }
    assert_true(best >= 0);
    model->is_placed[best < 0 ? 0 : best] = true;
    return best;
}

static void invent(TestRandom *random, Model *model, int from, char *text)
{
    for (int64_t left = test_random_between(random, 0, 3); left > 0; left--) {
        int to = (int)test_random_between(random, 0, model->count); // the last is absent
        char sign = "! ? ?"[test_random_between(random, 0, 4)];
        *text++ = sign;
        *text++ = (char)('a' + to);
        *text++ = ',';
        if (to < model->count) {
            model->names[from][to] = true;
            model->needs[from][to] |= sign == ' ';
        }
    }
}

static void check_one_graph(KeelMemory *memory, TestRandom *random)
{
    Model model = {.count = (int)test_random_between(random, 0, MOST)};
    char names[MOST][2] = {{0}};
    KeelDependencies lists[MOST] = {{0}};
    KeelOrderItem items[MOST] = {{0}};
    for (int i = 0; i < model.count; i++) {
        char text[NAME_SIZE] = "";
        invent(random, &model, i, text);
        assert_int_equal(keel_dependencies_parse(memory, text, &lists[i], NULL), KEEL_OK);
        names[i][0] = (char)('a' + i);
        int64_t place = test_random_between(random, 0, i);
        items[i] = items[place];
        items[place] = (KeelOrderItem){.name = names[i], .dependencies = &lists[i]};
    }
    find_cycles(&model);
    assert_int_equal(keel_load_order_sort(memory, items, (size_t)model.count), KEEL_OK);
    for (int i = 0; i < model.count; i++) {
        int found = items[i].name[0] - 'a';
        assert_int_equal(found, place_next(&model));
        assert_int_equal(items[i].is_circular, model.is_circular[found]);
        keel_dependencies_free(&lists[i]);
    }
}

static void order_agrees_with_the_model(void **state)
{
    TestRandom random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        check_one_graph(*state, &random);
    }
}

typedef struct Link {
    char name[NAME_SIZE];
    KeelDependency next;
    KeelDependencies list;
} Link;

// Each requires the next, and the last would like the first.
static void a_long_ring_is_broken_at_its_optional_link(void **state)
{
    Link *links = keel_allocate(*state, CHAIN * sizeof *links);
    KeelOrderItem *items = keel_allocate(*state, CHAIN * sizeof *items);
    for (int i = 0; i < CHAIN; i++) {
        (void)snprintf(links[i].name, NAME_SIZE, "m%d", i);
        links[i].next.name = links[(i + 1) % CHAIN].name;
        links[i].list = (KeelDependencies){&links[i].next, 1, 1};
        items[i] = (KeelOrderItem){.name = links[i].name, .dependencies = &links[i].list};
    }
    links[CHAIN - 1].next.kind = KEEL_DEPENDENCY_OPTIONAL;
    assert_int_equal(keel_load_order_sort(*state, items, CHAIN), KEEL_OK);
    for (int i = 0; i < CHAIN; i++) {
        assert_ptr_equal(items[i].name, links[CHAIN - 1 - i].name);
    }
    keel_free(links);
    keel_free(items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_compare_as_numbers),
        cmocka_unit_test(ranges_need_every_bound),
        MEMORY_TEST(dependencies_parse_whole_or_not_at_all),
        MEMORY_TEST(order_agrees_with_the_model),
        MEMORY_TEST(a_long_ring_is_broken_at_its_optional_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
