#include "core/base/tags.h"

#include "core/base/text.h"

KeelStatus keel_tag_check(const char *tag, size_t size, KeelError *error)
{
    if (size > KEEL_TAG_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "a tag has at most %d bytes", KEEL_TAG_LIMIT);
    }
    for (size_t i = 0; i <= size; i++) {
        bool ends_part = i == size || tag[i] == '.';
        bool is_empty_part = ends_part && (i == 0 || tag[i - 1] == '.');
        bool is_blank = i < size && ((unsigned char)tag[i] <= ' ' || tag[i] == '\x7f');
        if (is_empty_part || is_blank) {
            return keel_fail(error, KEEL_INVALID,
                             "'%.*s' is not a tag; join names without spaces, as in 'Team.Red'",
                             (int)size, tag);
        }
    }
    return KEEL_OK;
}

bool keel_tag_matches(const char *tag, const char *parent)
{
    while (*parent && keel_lower(*tag) == keel_lower(*parent)) {
        tag++;
        parent++;
    }
    return *parent == '\0' && (*tag == '\0' || *tag == '.');
}
