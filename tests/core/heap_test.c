#include "core/base/heap.h"

#include "tests/core/support/test.h"

enum { NODES = 300 };

// Checks the shape that keeps changes logarithmic, and returns the number of nodes.
static int check_shape(const KeelHeapNode *node, const KeelHeapNode *parent)
{
    if (!node) {
        return 0;
    }
    int right_rank = node->right ? node->right->rank : 0;
    assert_ptr_equal(node->parent, parent);
    assert_int_equal(node->rank, right_rank + 1);
    assert_true((node->left ? node->left->rank : 0) >= right_rank);
    return 1 + check_shape(node->left, node) + check_shape(node->right, node);
}

static void agrees_with_a_search_of_all_nodes(void **state)
{
    (void)state;
    TestRandom random = {1};
    KeelHeapNode nodes[NODES] = {0};
    bool is_in[NODES] = {0};
    KeelHeap heap = {0};
    for (uint64_t step = 0; step < 20000; step++) {
        int64_t index = test_random_between(&random, 0, NODES - 1);
        keel_heap_remove(&heap, &nodes[index]);
        is_in[index] = test_random_fraction(&random) < 0.6;
        if (is_in[index]) {
            nodes[index].priority = test_random_between(&random, -3, 3);
            nodes[index].order = step;
            keel_heap_add(&heap, &nodes[index]);
        }
        const KeelHeapNode *best = NULL;
        int count = 0;
        for (const KeelHeapNode *node = nodes; node < nodes + NODES; node++) {
            bool is_better = !best || node->priority > best->priority ||
                             (node->priority == best->priority && node->order < best->order);
            best = is_in[node - nodes] && is_better ? node : best;
            count += is_in[node - nodes];
        }
        assert_ptr_equal(heap.first, best);
        assert_int_equal(check_shape(heap.first, NULL), count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_a_search_of_all_nodes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
