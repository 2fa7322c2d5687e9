// A printed path must parse, and print as itself.
#include "core/value/patch_path.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    static const char *const seeds[] = {"items[id=gold].count[1][-2.5e3][true]",
                                        "stats[\"odd \\x00\\\" key\"][base:Range]['a'] = nil"};
    if (index < 2) {
        keel_buffer_append_text(out, seeds[index]);
    }
    return index < 2;
}

static KeelStatus respell(const KeelBuffer *text, KeelBuffer *out)
{
    KeelPatchPath path;
    KeelError error;
    KeelStatus status = text->failed ? KEEL_NO_MEMORY
                                     : keel_patch_path_parse(out->memory, keel_buffer_text(text),
                                                             text->size, &path, &error);
    if (status == KEEL_OK) {
        keel_patch_path_print(out, &path);
        keel_patch_path_free(&path);
    }
    return out->failed ? KEEL_NO_MEMORY : status;
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    KeelBuffer given = {.memory = memory};
    KeelBuffer once = given;
    KeelBuffer twice = given;
    keel_buffer_append(&given, bytes, size);
    if (respell(&given, &once) == KEEL_OK) {
        KeelStatus status = respell(&once, &twice);
        FUZZ_CHECK(status == KEEL_NO_MEMORY ||
                   (status == KEEL_OK && strcmp(once.bytes, twice.bytes) == 0));
    }
    keel_buffer_free(&given);
    keel_buffer_free(&once);
    keel_buffer_free(&twice);
}
