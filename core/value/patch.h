// Patches: the one form in which prefab variants, saves, snapshots and network spawns say how a
// struct differs from its base. A patch is a plain table from paths to values:
//
//     { hp = 80, ["items[id=gold].count"] = 3, ["stats.speed = nil"] = true }
//
// A path that ends with " = nil" removes a key or empties a field. patch_path.h has the syntax.
// Wherever a patch is given, nil stands for an empty one. `root` is a struct in no other node,
// whose marks are its overrides; keel_value_copy of a base gives one that has none.
#pragma once

#include "core/value/node.h"

// What the marks alone cannot say. It belongs beside one root struct, and goes to every call on
// that struct. Zeroed is empty.
typedef struct KeelOverrides {
    KeelNode *selectors; // each `[id=gold]` by which an element of a list is known
    KeelNode *orphans;   // a patch of the overrides that have no target, or no longer fit it
} KeelOverrides;

void keel_overrides_free(KeelOverrides *overrides);

typedef enum KeelPatchMode {
    KEEL_PATCH_STRICT, // an entry that does not fit fails the call, with a message that names it
    KEEL_PATCH_KEEP,   // it becomes an orphan, which each rebase tries again
} KeelPatchMode;

// Writes the entries in the order of their paths' bytes, so a whole comes before its parts. Each
// is all or nothing, but those before a failure stay: apply to a copy that you can drop.
// `overrides` may be NULL when strict, for a struct that is to be a base.
KeelStatus keel_patch_apply(KeelNode *root, KeelOverrides *overrides, KeelValue patch,
                            KeelPatchMode mode, KeelError *error);

// One strict entry. `value` may be nil, and `overrides` NULL.
KeelStatus keel_patch_set(KeelNode *root, KeelOverrides *overrides, const char *path,
                          KeelValue value, KeelError *error);

// What is at a path, borrowed. Nil if only the last key is missing from its table or set.
KeelStatus keel_patch_get(const KeelNode *root, const char *path, KeelValue *value,
                          KeelError *error);

// Adds copies of the list `items` to the end of the list, or to the set, at a path: all or
// none. It is for a base, whose marks do not count.
KeelStatus keel_patch_append(KeelNode *root, const char *path, KeelValue items, KeelError *error);

typedef enum KeelPatchScope {
    KEEL_PATCH_ALL,     // the overrides, and the orphans that no later write has replaced
    KEEL_PATCH_SAVED,   // the same without the fields that say `save = false`
    KEEL_PATCH_ORPHANS, // only those orphans
} KeelPatchScope;

// A new patch, which is nil when there is nothing to put in it. `overrides` may be NULL.
KeelStatus keel_patch_collect(KeelMemory *memory, const KeelNode *root,
                              const KeelOverrides *overrides, KeelPatchScope scope,
                              KeelValue *patch, KeelError *error);

// Makes `*root` what `base` is with the overrides applied, in place: views keep working, and only
// the fields that change get a version and are told to the owner. `base` may be of a newer schema;
// if that has another number of fields, `*root` becomes a new node with the same owner.
KeelStatus keel_patch_rebase(KeelValue *root, KeelOverrides *overrides, const KeelNode *base,
                             KeelError *error);

// The same, without the overrides and orphans at or below `path`, or without any if it is NULL.
// A path into something that is overridden as a whole gets the base's value; the whole stays.
KeelStatus keel_patch_revert(KeelValue *root, KeelOverrides *overrides, const KeelNode *base,
                             const char *path, KeelError *error);
