// keel.testing, which a host adds to the standard modules when it runs a test.
#pragma once

#include "bindings/runtime/module.h"

extern const Module testing_module;

// Whether testing.step or testing.advance has asked for frames beyond the next one.
bool testing_is_stepping(const Runtime *runtime);
