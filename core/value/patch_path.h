// The paths of patches, to and from text.
//
//     hp   stats.speed          a field, or a key that is an identifier
//     items[1]   stats["a b"]   any key: a number, true, false, or a string in either kind of
//                               quotes, with the escapes \\ \" \' \n and \xNN
//     items[id=gold]            the element of a list whose `id` is "gold"; both sides are keys
//     options[base:Range]       the struct of that type in a set; `options.Range` finds it too
//     stats.speed = nil         the same place, emptied
#pragma once

#include "core/base/buffer.h"
#include "core/value/value.h"

#define KEEL_PATCH_REMOVAL " = nil"

typedef struct KeelPatchStep {
    KeelValue key;
    KeelValue match; // what an element must have under `key`; nil in a plain step
} KeelPatchStep;

typedef struct KeelPatchPath {
    KeelPatchStep steps[KEEL_VALUE_DEPTH_LIMIT];
    size_t count; // at least 1
    bool is_removal;
} KeelPatchPath;

// `text` has a NUL after its `size` bytes. After a success, the caller frees the path.
KeelStatus keel_patch_path_parse(KeelMemory *memory, const char *text, size_t size,
                                 KeelPatchPath *path, KeelError *error);
void keel_patch_path_free(KeelPatchPath *path);

// Appends the one spelling that a step has. An empty `out` is the start of a path.
void keel_patch_step_print(KeelBuffer *out, KeelPatchStep step);

// Appends all of a path to an empty buffer.
void keel_patch_path_print(KeelBuffer *out, const KeelPatchPath *path);
