#include "bindings/mods/catalog_private.h"

#include "core/packages/load_order.h"

enum { SHOWN_LINKS = 10 };

static const KeelDependencies NO_DEPENDENCIES;

// A circular mod that this one requires. A circular mod always has one.
static const Mod *next_in_circle(const Catalog *catalog, const Mod *mod)
{
    const KeelDependencies *dependencies = &mod->manifest.dependencies;
    for (size_t i = 0; i < dependencies->count; i++) {
        const Mod *next = catalog_find(catalog, dependencies->items[i].name);
        if (dependencies->items[i].kind == KEEL_DEPENDENCY_REQUIRED && next && next->is_circular) {
            return next;
        }
    }
    return mod;
}

static void skip_circular(Catalog *catalog, Mod *mod)
{
    const Mod *chain[SHOWN_LINKS] = {mod};
    KeelError names;
    keel_error_set(&names, "%s", mod->manifest.name);
    bool is_closed = false;
    for (size_t count = 1; count < SHOWN_LINKS && !is_closed; count++) {
        chain[count] = next_in_circle(catalog, chain[count - 1]);
        keel_error_set(&names, "%s -> %s", names.message, chain[count]->manifest.name);
        for (size_t i = 0; i < count; i++) {
            is_closed |= chain[i] == chain[count];
        }
    }
    keel_error_set(&names, "its dependencies go round in a circle: %s%s; make one optional with ?",
                   names.message, is_closed ? "" : " -> ...");
    catalog_set_state(catalog, mod, MOD_SKIPPED, names.message);
}

static void note_dependencies(const Catalog *catalog, const Mod *mod)
{
    const KeelDependencies *dependencies = &mod->manifest.dependencies;
    for (size_t i = 0; i < dependencies->count; i++) {
        KeelDependencyKind kind = dependencies->items[i].kind;
        Mod *other = catalog_find(catalog, dependencies->items[i].name);
        if (!other || other->state != MOD_PENDING) {
            continue;
        }
        other->is_opposed |= kind == KEEL_DEPENDENCY_CONFLICT;
        if (kind == KEEL_DEPENDENCY_OPTIONAL && other->place > mod->place) {
            catalog_warn(catalog,
                         "the mod %s loads before its optional dependency %s, to break a cycle",
                         mod->manifest.name, other->manifest.name);
        }
    }
}

static void take_order(Catalog *catalog, const KeelOrderItem *items)
{
    size_t count = catalog->mods.count;
    for (size_t i = 0; i < count; i++) {
        Mod *mod = items[i].owner;
        mod->place = i;
        mod->is_circular = items[i].is_circular;
        catalog->mods.items[i] = mod;
    }
    for (size_t i = 0; i < count; i++) {
        if (items[i].is_circular) {
            skip_circular(catalog, items[i].owner);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (catalog->mods.items[i]->state == MOD_PENDING) {
            note_dependencies(catalog, catalog->mods.items[i]);
        }
    }
}

bool catalog_sort(Catalog *catalog)
{
    size_t count = catalog->mods.count;
    KeelOrderItem *items = keel_allocate(catalog->memory, (count + 1) * sizeof *items);
    if (!items) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        Mod *mod = catalog->mods.items[i];
        items[i] = (KeelOrderItem){
            .name = mod->manifest.name,
            .dependencies =
                mod->state == MOD_PENDING ? &mod->manifest.dependencies : &NO_DEPENDENCIES,
            .owner = mod,
        };
    }
    bool is_sorted = keel_load_order_sort(catalog->memory, items, count) == KEEL_OK;
    if (is_sorted) {
        take_order(catalog, items);
    }
    keel_free(items);
    return is_sorted;
}

void catalog_narrow(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->mods.count; i++) {
        catalog->mods.items[i]->is_needed = catalog->mods.items[i]->source == MOD_FROM_PATH;
    }
    for (size_t i = catalog->mods.count; i-- > 0;) {
        Mod *mod = catalog->mods.items[i];
        if (!mod->is_needed) {
            catalog_set_state(catalog, mod, MOD_DISABLED, NULL);
            continue;
        }
        const KeelDependencies *dependencies = &mod->manifest.dependencies;
        for (size_t j = 0; j < dependencies->count; j++) {
            Mod *other = catalog_find(catalog, dependencies->items[j].name);
            if (other && dependencies->items[j].kind != KEEL_DEPENDENCY_CONFLICT) {
                other->is_needed = true;
            }
        }
    }
}
