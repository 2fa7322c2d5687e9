#include "core/value/json.h"

#include <string.h>
#include <utf8proc.h>

// The last two end a line in JavaScript and in some editors.
static bool needs_escape(utf8proc_int32_t code)
{
    return code < 0x20 || code == '"' || code == '\\' || (code >= 0x7f && code <= 0x9f) ||
           code == 0x2028 || code == 0x2029;
}

static void append_escape(KeelBuffer *out, utf8proc_int32_t code)
{
    static const char characters[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    const char *known = code > 0 && code < 0x80 ? strchr(characters, code) : NULL;
    if (known) {
        keel_buffer_append(out, (char[]){'\\', letters[known - characters]}, 2);
    } else {
        keel_buffer_format(out, "\\u%04x", (unsigned)code);
    }
}

void keel_json_append_string(KeelBuffer *out, const char *bytes, size_t size)
{
    keel_buffer_append_byte(out, '"');
    size_t written = 0;
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t taken = utf8proc_iterate((const utf8proc_uint8_t *)bytes + at,
                                                  (utf8proc_ssize_t)(size - at), &code);
        size_t next = at + (taken > 0 ? (size_t)taken : 1);
        if (taken <= 0 || needs_escape(code)) {
            keel_buffer_append(out, bytes + written, at - written);
            append_escape(out, taken > 0 ? code : 0xfffd);
            written = next;
        }
        at = next;
    }
    if (written < size) {
        keel_buffer_append(out, bytes + written, size - written);
    }
    keel_buffer_append_byte(out, '"');
}
