#include "core/value/pairs.h"

#include <stdlib.h>
#include <string.h>

int keel_key_compare(KeelValue a, KeelValue b)
{
    if (keel_is_number(a) && keel_is_number(b)) {
        return keel_number_compare(a, b);
    }
    if (a.type != b.type) {
        return a.type < b.type ? -1 : 1;
    }
    if (a.type == KEEL_BOOLEAN) {
        return a.boolean - b.boolean;
    }
    if (keel_is_reference(a)) {
        uint64_t left = keel_reference_serial(a.reference);
        uint64_t right = keel_reference_serial(b.reference);
        return (left > right) - (left < right);
    }
    size_t common = a.string->size < b.string->size ? a.string->size : b.string->size;
    int order = memcmp(a.string->bytes, b.string->bytes, common);
    return order != 0 ? order : (a.string->size > common) - (b.string->size > common);
}

static int compare_keys(const void *first, const void *second)
{
    return keel_key_compare(((const KeelPair *)first)->key, ((const KeelPair *)second)->key);
}

void keel_pairs_sort(KeelPair *pairs, size_t count)
{
    if (count > 1) {
        qsort(pairs, count, sizeof *pairs, compare_keys);
    }
}
