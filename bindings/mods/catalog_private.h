// What the parts of catalog.h share: discovery.c finds mods, ordering.c sorts them, and catalog.c
// keeps and judges them.
#pragma once

#include "bindings/mods/catalog.h"

void catalog_free_mod(Mod *mod);

// Takes the mod over and puts it last. A namesake is freed. On failure the mod is freed.
bool catalog_put(Catalog *catalog, Mod *mod);

// Puts the mods in load order, and skips those that require each other. False when out of memory.
bool catalog_sort(Catalog *catalog);

void catalog_warn(const Catalog *catalog, const char *format, ...) KEEL_PRINTF(2, 3);
