// The order of keys, for wherever it must not depend on how a table was built.
#pragma once

#include "core/value/table.h"

// By key: booleans, numbers, strings by their bytes, and actors and players oldest first.
void keel_pairs_sort(KeelPair *pairs, size_t count);

// Below, at or above zero, as `a` comes before `b` in that order, is it, or comes after it.
int keel_key_compare(KeelValue a, KeelValue b);
