// A struct is rebuilt aside, from its base and its patch, and then grafted onto the living one.
#include "core/base/text.h"
#include "core/value/graft.h"
#include "core/value/patch_place.h"
#include "core/value/table.h"

// A leaf to write after the patch, which overrides a whole around it.
typedef struct Restored {
    const char *path; // NULL for none
    KeelValue value;
} Restored;

static KeelStatus rebuild(KeelValue *root, KeelOverrides *overrides, const KeelNode *base,
                          KeelValue patch, Restored restored, KeelError *error)
{
    KeelValue fresh;
    if (keel_value_copy(keel_memory_of(root->node), keel_node_value((KeelNode *)base), &fresh) !=
        KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelOverrides kept = {0};
    KeelStatus status = keel_patch_apply(fresh.node, &kept, patch, KEEL_PATCH_KEEP, error);
    if (status == KEEL_OK && restored.path) {
        status = keel_patch_set(fresh.node, &kept, restored.path, restored.value, error);
    }
    if (status != KEEL_OK) {
        keel_value_release(fresh);
        keel_overrides_free(&kept);
        return status;
    }
    keel_graft(root, fresh, &kept);
    keel_overrides_free(overrides);
    *overrides = kept;
    return KEEL_OK;
}

static KeelStatus collect(const KeelNode *root, const KeelOverrides *overrides, KeelValue *patch,
                          KeelError *error)
{
    return keel_patch_collect(keel_memory_of(root), root, overrides, KEEL_PATCH_ALL, patch, error);
}

KeelStatus keel_patch_rebase(KeelValue *root, KeelOverrides *overrides, const KeelNode *base,
                             KeelError *error)
{
    KeelValue patch = {0};
    KeelStatus status = collect(root->node, overrides, &patch, error);
    if (status == KEEL_OK) {
        status = rebuild(root, overrides, base, patch, (Restored){0}, error);
    }
    keel_value_release(patch);
    return status;
}

// Prints a path as it was given, and as the struct's own patch has it: an element may be asked for
// by position and be known by a selector, or the reverse.
static KeelStatus spell(KeelValue root, const KeelOverrides *overrides, const char *text,
                        KeelBuffer *given, KeelBuffer *known, KeelError *error)
{
    KeelPatchPath path;
    KeelStatus status = keel_patch_path_parse(given->memory, text, strlen(text), &path, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelValue from = root;
    for (size_t i = 0; i < path.count; i++) {
        KeelPlace place = {0};
        keel_place_step(from, overrides, path.steps[i], &place, NULL);
        from = keel_place_value(place);
        keel_patch_step_print(given, path.steps[i]);
        keel_patch_step_print(known,
                              place.slot ? keel_place_name(place, overrides) : path.steps[i]);
    }
    keel_patch_path_free(&path);
    return given->failed || known->failed ? keel_fail_memory(error) : KEEL_OK;
}

static bool is_at_or_below(const char *path, const char *top)
{
    // The NUL that ends a path is found too.
    return keel_text_starts_with(path, top) && strchr(".[ ", path[strlen(top)]);
}

// Drops the entries at or below the path, and returns whether there were any. `is_inside` tells
// whether an entry around the path stays.
static bool drop_entries(KeelValue patch, const char *given, const char *known, bool *is_inside)
{
    bool has_dropped = false;
    KeelPair entry;
    for (size_t cursor = 0;
         patch.type == KEEL_TABLE && keel_table_next(patch.node, &cursor, &entry);) {
        const char *path = entry.key.string->bytes;
        if (is_at_or_below(path, given) || is_at_or_below(path, known)) {
            keel_table_take(patch.node, entry.key, (KeelValue){0}, NULL);
            has_dropped = true;
        } else {
            *is_inside |= is_at_or_below(known, path);
        }
    }
    return has_dropped;
}

static KeelStatus revert_path(KeelValue *root, KeelOverrides *overrides, const KeelNode *base,
                              const char *given, const char *known, KeelError *error)
{
    KeelValue patch = {0};
    KeelStatus status = collect(root->node, overrides, &patch, error);
    bool is_inside = false;
    Restored restored = {0};
    if (status == KEEL_OK && !drop_entries(patch, given, known, &is_inside)) {
        // Also what refuses a mistyped path.
        status = keel_patch_get(base, given, &restored.value, error);
        restored.path = is_inside ? given : NULL;
    }
    if (status == KEEL_OK) {
        status = rebuild(root, overrides, base, patch, restored, error);
    }
    keel_value_release(patch);
    return status;
}

KeelStatus keel_patch_revert(KeelValue *root, KeelOverrides *overrides, const KeelNode *base,
                             const char *path, KeelError *error)
{
    if (!path) {
        return rebuild(root, overrides, base, (KeelValue){0}, (Restored){0}, error);
    }
    KeelBuffer given = {.memory = keel_memory_of(root->node)};
    KeelBuffer known = given;
    KeelStatus status = spell(*root, overrides, path, &given, &known, error);
    if (status == KEEL_OK) {
        status = revert_path(root, overrides, base, keel_buffer_text(&given),
                             keel_buffer_text(&known), error);
    }
    keel_buffer_free(&given);
    keel_buffer_free(&known);
    return status;
}
