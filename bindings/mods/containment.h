// Has each mod that breaks a limit stopped. Scripts see nothing of this module.
#pragma once

#include "bindings/runtime/module.h"

extern const Module containment_module;
