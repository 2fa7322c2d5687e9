// Keeps views working when a struct is replaced by one of a newer definition.
#pragma once

#include "bindings/vm/vm.h"
#include "core/value/value.h"

// Makes the state's view of the node `from` a view of `to`, and likewise for each node in it that
// has one of its kind under the same keys in `to`. A node of `to` that already has a view is
// skipped. The caller holds both values. It does not raise, and is harmless on an unopened state.
void views_retarget(Vm *vm, KeelValue from, KeelValue to);
