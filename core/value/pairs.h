// The order of keys, for wherever it must not depend on how a table was built.
#pragma once

#include "core/value/table.h"

// By key: booleans, numbers, strings by their bytes, and actors and players oldest first.
void keel_pairs_sort(KeelPair *pairs, size_t count);
