// Holding each mod to its limit on assets.
#pragma once

#include "bindings/loading/bundles.h"

// Stops the bundle's package, if that is a mod whose bundles and asset objects keep too much in
// memory. Any entry may be gone afterwards.
void asset_limit_enforce(const Bundle *bundle);
