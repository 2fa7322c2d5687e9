// The order of keys, for wherever it must not depend on how a table was built.
#pragma once

#include "core/value/table.h"

// By key: booleans, then numbers, then strings by their bytes.
void keel_pairs_sort(KeelPair *pairs, size_t count);
