#include "core/input/keys.h"

#include "core/base/array.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

// clang-format off
static const char *const SORTED_NAMES[] = {
    "ac back", "ac bookmarks", "ac forward", "ac home", "ac refresh", "ac search", "ac stop",
    "again", "alterase", "app1", "app2", "application", "audiofastforward", "audiomute",
    "audionext", "audioplay", "audioprev", "audiorewind", "audiostop", "backspace",
    "brightnessdown", "brightnessup", "calculator", "call", "cancel", "capslock", "clear",
    "clear / again", "computer", "copy", "crsel", "currencysubunit", "currencyunit", "cut",
    "decimalseparator", "delete", "displayswitch", "down", "eject", "end", "endcall", "escape",
    "execute", "exsel", "f1", "f10", "f11", "f12", "f13", "f14", "f15", "f16", "f17", "f18", "f19",
    "f2", "f20", "f21", "f22", "f23", "f24", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "find",
    "help", "home", "insert", "kbdillumdown", "kbdillumtoggle", "kbdillumup", "keypad !",
    "keypad #", "keypad %", "keypad &", "keypad &&", "keypad (", "keypad )", "keypad *", "keypad +",
    "keypad +/-", "keypad ,", "keypad -", "keypad .", "keypad /", "keypad 0", "keypad 00",
    "keypad 000", "keypad 1", "keypad 2", "keypad 3", "keypad 4", "keypad 5", "keypad 6",
    "keypad 7", "keypad 8", "keypad 9", "keypad :", "keypad <", "keypad =", "keypad = (as400)",
    "keypad >", "keypad @", "keypad ^", "keypad a", "keypad b", "keypad backspace", "keypad binary",
    "keypad c", "keypad clear", "keypad clearentry", "keypad d", "keypad decimal", "keypad e",
    "keypad enter", "keypad f", "keypad hexadecimal", "keypad memadd", "keypad memclear",
    "keypad memdivide", "keypad memmultiply", "keypad memrecall", "keypad memstore",
    "keypad memsubtract", "keypad octal", "keypad space", "keypad tab", "keypad xor", "keypad {",
    "keypad |", "keypad ||", "keypad }", "left", "left alt", "left ctrl", "left gui", "left shift",
    "mail", "mediaselect", "menu", "modeswitch", "mute", "numlock", "oper", "out", "pagedown",
    "pageup", "paste", "pause", "power", "printscreen", "prior", "return", "right", "right alt",
    "right ctrl", "right gui", "right shift", "scrolllock", "select", "separator", "sleep",
    "softleft", "softright", "space", "stop", "sysreq", "tab", "thousandsseparator", "undo", "up",
    "volumedown", "volumeup", "www",
};

// What other engines and keyboards call a key, where spelling would not lead to it.
static const struct { const char *written, *meant; } OTHER_NAMES[] = {
    {"enter", "return"}, {"esc", "escape"}, {"del", "delete"}, {" ", "space"},
    {"shift", "left shift"}, {"lshift", "left shift"}, {"rshift", "right shift"},
    {"ctrl", "left ctrl"}, {"lctrl", "left ctrl"}, {"rctrl", "right ctrl"},
    {"alt", "left alt"}, {"lalt", "left alt"}, {"ralt", "right alt"},
};
// clang-format on

static bool read_character(const char *name, size_t size, KeelKey *key)
{
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t taken =
        utf8proc_iterate((const utf8proc_uint8_t *)name, (utf8proc_ssize_t)size, &code);
    if (taken != (utf8proc_ssize_t)size || code <= ' ' ||
        utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
        return false;
    }
    utf8proc_encode_char(utf8proc_tolower(code), (utf8proc_uint8_t *)key->name);
    return true;
}

static int compare_names(const void *wanted, const void *item)
{
    return strcmp(wanted, *(const char *const *)item);
}

static bool read_words(const char *name, size_t size, KeelKey *key)
{
    for (size_t i = 0; i < size && i + 1 < sizeof key->name; i++) {
        key->name[i] = keel_lower(name[i]);
    }
    return strlen(key->name) == size && bsearch(key->name, SORTED_NAMES, KEEL_COUNT(SORTED_NAMES),
                                                sizeof *SORTED_NAMES, compare_names);
}

static KeelStatus refuse(const char *name, const char *lowered, KeelError *error)
{
    KeelNearest nearest = {.wanted = lowered};
    for (size_t i = 0; i < KEEL_COUNT(OTHER_NAMES); i++) {
        if (strcmp(lowered, OTHER_NAMES[i].written) == 0) {
            nearest.wanted = OTHER_NAMES[i].meant;
        }
    }
    for (size_t i = 0; i < KEEL_COUNT(SORTED_NAMES); i++) {
        keel_nearest_offer(&nearest, SORTED_NAMES[i]);
    }
    return keel_fail(error, KEEL_INVALID,
                     "must name a key, such as 'w', 'space' or 'left shift', got '%.80s'%s", name,
                     keel_nearest_hint(&nearest));
}

KeelStatus keel_key_read(const char *name, size_t size, KeelKey *key, KeelError *error)
{
    KeelKey read = {0};
    if (size > 0 && !read_character(name, size, &read) && !read_words(name, size, &read)) {
        return refuse(name, read.name, error);
    }
    *key = read;
    return KEEL_OK;
}

const char *keel_key_text(const KeelKey *key)
{
    KeelKey character = {0};
    if (read_character(key->name, strlen(key->name), &character)) {
        return key->name;
    }
    return strcmp(key->name, "space") == 0 ? " " : NULL;
}
