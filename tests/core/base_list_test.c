#include "tests/core/support/test.h"

#include "core/base/list.h"

enum { ITEMS = 12, LISTS = 2 };

typedef struct Item {
    int list;  // LISTS for none
    int stamp; // when it was appended
    KeelLink link;
} Item;

static void assert_list_agrees(const KeelList *list, int index, const Item *items)
{
    size_t expected = 0;
    for (int i = 0; i < ITEMS; i++) {
        expected += items[i].list == index;
    }
    assert_int_equal(list->count, expected);
    KeelLink *previous = NULL;
    for (KeelLink *link = list->first; link; link = link->next) {
        const Item *item = KEEL_CONTAINER(link, Item, link);
        assert_int_equal(item->list, index);
        assert_ptr_equal(link->list, list);
        assert_ptr_equal(link->previous, previous);
        assert_true(!previous || KEEL_CONTAINER(previous, Item, link)->stamp < item->stamp);
        previous = link;
        expected--;
    }
    assert_ptr_equal(list->last, previous);
    assert_int_equal(expected, 0);
}

static void lists_keep_the_order_of_appending(void **state)
{
    (void)state;
    TestRandom random = {1};
    KeelList lists[LISTS] = {0};
    Item items[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        items[i] = (Item){.list = LISTS};
    }
    for (int step = 0; step < 20000; step++) {
        Item *item = &items[test_random(&random) % ITEMS];
        item->list = (int)test_random_between(&random, 0, LISTS);
        item->stamp = step;
        if (item->list < LISTS) {
            keel_list_append(&lists[item->list], &item->link);
        } else {
            keel_list_remove(&item->link);
            assert_null(item->link.list);
        }
        for (int i = 0; i < LISTS; i++) {
            assert_list_agrees(&lists[i], i, items);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_keep_the_order_of_appending),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
