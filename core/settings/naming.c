#include "core/settings/naming.h"

#include "core/base/array.h"
#include "core/base/text.h"

static const char BRIDGE[] = "Bridge";

// What joins the words of a name: "Online - Sessions".
static const char JOINERS[] = " -_/>,.|";

static bool is_in_word(char letter)
{
    char lower = keel_lower(letter);
    return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') ||
           (unsigned char)letter > 0x7f;
}

static bool starts_with_words(const char *text, const char *phrase)
{
    while (*phrase && keel_lower(*text) == keel_lower(*phrase)) {
        text++;
        phrase++;
    }
    return *phrase == '\0' && !is_in_word(*text);
}

const char *keel_naming_find(const char *text, const char *phrase)
{
    for (const char *at = text; *at && *phrase; at++) {
        if ((at == text || !is_in_word(at[-1])) && starts_with_words(at, phrase)) {
            return at;
        }
    }
    return NULL;
}

bool keel_naming_is_bridge(const char *title)
{
    size_t size = strlen(title);
    if (size <= strlen(BRIDGE)) {
        return false;
    }
    const char *last_word = title + size - strlen(BRIDGE);
    return !is_in_word(last_word[-1]) && starts_with_words(last_word, BRIDGE);
}

// Removes the phrase and what joins it to the rest, from the text that begins at `start`.
static void drop_phrase(KeelBuffer *out, size_t start, const char *phrase)
{
    const char *found = out->failed ? NULL : keel_naming_find(out->bytes + start, phrase);
    if (!found) {
        return;
    }
    size_t from = (size_t)(found - out->bytes);
    const char *rest = found + strlen(phrase);
    rest += strspn(rest, JOINERS);
    size_t rest_size = strlen(rest);
    while (rest_size == 0 && from > start && strchr(JOINERS, out->bytes[from - 1])) {
        from--;
    }
    memmove(out->bytes + from, rest, rest_size);
    keel_buffer_truncate(out, from + rest_size);
}

void keel_naming_shorten(KeelBuffer *out, const char *name, const char *page)
{
    size_t start = out->size;
    keel_buffer_append_text(out, name);
    drop_phrase(out, start, page);
    drop_phrase(out, start, BRIDGE);
}

const char *keel_naming_topic(const char *name)
{
    static const struct {
        const char *words;
        const char *topic;
    } RULES[] = {
        {"HUD", "HUD & UI"},           {"UI", "HUD & UI"},    {"View Models", "HUD & UI"},
        {"Settings Menu", "HUD & UI"}, {"Cards", "HUD & UI"}, {"Save", "Saving"},
        {"Online", "Online"},          {"Time", "World"},     {"Water", "World"},
        {"Stater", "World"},           {"Camera", "World"},   {"Faction", "World"},
    };
    for (size_t i = 0; i < KEEL_COUNT(RULES); i++) {
        if (keel_naming_find(name, RULES[i].words)) {
            return RULES[i].topic;
        }
    }
    return NULL;
}
