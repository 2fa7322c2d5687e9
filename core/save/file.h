// The container of a save: a short summary, which can be read alone, and a compressed body. Both
// are bytes that mean nothing here. Every call touches only its arguments, so any thread may make
// it. docs/save-format.md describes the bytes.
#pragma once

#include "core/base/buffer.h"

enum {
    KEEL_SAVE_VERSION = 1,
    KEEL_SAVE_HEAD_SIZE = 36,
    KEEL_SAVE_SUMMARY_LIMIT = 16 << 10,
    KEEL_SAVE_BODY_LIMIT = 1 << 30, // expanded

    KEEL_SAVE_SLOT_LIMIT = 64, // bytes of a name
};

// Borrowed.
typedef struct KeelSaveBytes {
    const char *bytes;
    size_t size;
} KeelSaveBytes;

// Appends a whole file.
KeelStatus keel_save_file_pack(KeelBuffer *out, KeelSaveBytes summary, KeelSaveBytes body,
                               KeelError *error);

// The two readers give KEEL_REFUSED for a newer format, and KEEL_DAMAGED for a file that is cut
// short, damaged or no save. The message reads on from the file's name: "is cut short: ...".
// `summary` points into `file`.

// Needs only the file's prefix, and says nothing about the body.
KeelStatus keel_save_file_summary(KeelSaveBytes file, KeelSaveBytes *summary, KeelError *error);

// Checks all of the file, and appends the body. `summary` may be NULL.
KeelStatus keel_save_file_unpack(KeelSaveBytes file, KeelSaveBytes *summary, KeelBuffer *body,
                                 KeelError *error);

// Whether `name` + ".sav" is a plain file's name on every system. KEEL_INVALID says why not.
KeelStatus keel_save_check_slot(const char *name, size_t size, KeelError *error);
