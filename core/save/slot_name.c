// A slot's name becomes a file's, so it keeps to what Linux, macOS and Windows all take.
#include "core/base/array.h"
#include "core/base/text.h"
#include "core/save/file.h"

// Windows takes these for devices, whatever follows a dot.
static bool is_reserved(const char *name)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", "com#", "lpt#"};
    char stem[sizeof "com#"] = "";
    size_t size = strcspn(name, ".");
    while (size > 0 && name[size - 1] == ' ') {
        size--;
    }
    for (size_t i = 0; size < sizeof stem && i < size; i++) {
        stem[i] = keel_lower(name[i]);
    }
    bool is_numbered = stem[3] >= '0' && stem[3] <= '9';
    for (size_t i = 0; i < KEEL_COUNT(devices); i++) {
        if (strncmp(stem, devices[i], 3) == 0 && (devices[i][3] ? is_numbered : stem[3] == '\0')) {
            return true;
        }
    }
    return false;
}

static bool has_control(const char *name, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)name[i];
        bool is_c1 = byte == 0xc2 && i + 1 < size && (unsigned char)name[i + 1] < 0xa0;
        if (byte < ' ' || byte == 0x7f || is_c1) {
            return true;
        }
    }
    return false;
}

static const char *find_fault(const char *name, size_t size)
{
    if (strpbrk(name, "/\\") || strstr(name, "..")) {
        return "is a path; use a name without '/', '\\' or '..'";
    }
    if (strpbrk(name, "<>:\"|?*")) {
        return "may not have any of < > : \" | ? *";
    }
    if (strchr(". ", name[0]) || strchr(". ", name[size - 1])) {
        return "may not start or end with a dot or a space";
    }
    return is_reserved(name) ? "is reserved on Windows; use another" : NULL;
}

KeelStatus keel_save_check_slot(const char *name, size_t size, KeelError *error)
{
    if (size == 0 || size > KEEL_SAVE_SLOT_LIMIT) {
        return keel_fail(error, KEEL_INVALID, "a slot's name must have 1 to %d bytes, got %zu",
                         KEEL_SAVE_SLOT_LIMIT, size);
    }
    if (!keel_text_is_utf8(name, size) || has_control(name, size)) {
        return keel_fail(error, KEEL_INVALID,
                         "a slot's name must be UTF-8 text without control characters");
    }
    char text[KEEL_SAVE_SLOT_LIMIT + 1] = "";
    memcpy(text, name, size);
    const char *fault = find_fault(text, size);
    return fault ? keel_fail(error, KEEL_INVALID, "the slot's name '%s' %s", text, fault) : KEEL_OK;
}
