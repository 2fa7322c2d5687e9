// Gives a living tree the contents of another, node for node. For this folder only.
#pragma once

#include "core/value/patch.h"

// Makes `*root` hold the values and marks of `fresh`, a root struct that nothing else refers to
// and that is consumed. Each node that has a counterpart there stays the same node. It allocates
// nothing, so it cannot stop halfway. `overrides` are those of `fresh`.
void keel_graft(KeelValue *root, KeelValue fresh, const KeelOverrides *overrides);
