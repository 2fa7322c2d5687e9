#include "core/base/encoding.h"

#include "core/base/text.h"

#include <string.h>
#include <utf8proc.h>

enum {
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT = 0xfffd,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_COUNT = 0x400,
    FIRST_PAIRED = 0x10000,
};

static const char UTF8_MARK[] = "\xef\xbb\xbf";

static void append_utf8(KeelBuffer *out, int32_t code)
{
    utf8proc_uint8_t bytes[4];
    keel_buffer_append(out, bytes, (size_t)utf8proc_encode_char(code, bytes));
}

static int32_t read_unit(KeelUnits units, const char *bytes)
{
    int32_t first = (unsigned char)bytes[0];
    int32_t second = (unsigned char)bytes[1];
    return units == KEEL_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static void append_unit(KeelBuffer *out, KeelUnits units, int32_t unit)
{
    bool big = units == KEEL_UTF16_BIG;
    keel_buffer_append_byte(out, (char)(big ? unit >> 8 : unit));
    keel_buffer_append_byte(out, (char)(big ? unit : unit >> 8));
}

static bool is_surrogate(int32_t unit, int32_t first)
{
    return unit >= first && unit < first + SURROGATE_COUNT;
}

// Without a mark, UTF-16 shows by the NUL in its first character, which is ASCII in these files.
static KeelEncoding detect(const char *bytes, size_t size)
{
    for (KeelUnits units = KEEL_UTF16_LITTLE; size >= 2 && units <= KEEL_UTF16_BIG; units++) {
        int32_t first = read_unit(units, bytes);
        if (first == BYTE_ORDER_MARK || (first > 0 && first < 0x80)) {
            return (KeelEncoding){units, first == BYTE_ORDER_MARK};
        }
    }
    return (KeelEncoding){KEEL_UTF8, size >= 3 && memcmp(bytes, UTF8_MARK, 3) == 0};
}

static bool read_utf16(KeelUnits units, const char *bytes, size_t size, KeelBuffer *out)
{
    if (size % 2 != 0) {
        return false;
    }
    for (size_t at = 0; at < size; at += 2) {
        int32_t code = read_unit(units, bytes + at);
        int32_t next = at + 2 < size ? read_unit(units, bytes + at + 2) : 0;
        if (is_surrogate(code, HIGH_SURROGATE) && is_surrogate(next, LOW_SURROGATE)) {
            code = FIRST_PAIRED + (code - HIGH_SURROGATE) * SURROGATE_COUNT + next - LOW_SURROGATE;
            at += 2;
        } else if (code == 0 || !utf8proc_codepoint_valid(code)) {
            return false;
        }
        append_utf8(out, code);
    }
    return true;
}

KeelStatus keel_encoding_read(const char *bytes, size_t size, KeelEncoding *encoding,
                              KeelBuffer *out, KeelError *error)
{
    *encoding = detect(bytes, size);
    size_t before = out->size;
    bool is_text = true;
    if (encoding->units != KEEL_UTF8) {
        size_t mark = encoding->has_mark ? 2 : 0;
        is_text = read_utf16(encoding->units, bytes + mark, size - mark, out);
    } else if (size > 0) {
        size_t mark = encoding->has_mark ? 3 : 0;
        is_text = !memchr(bytes, '\0', size);
        keel_buffer_append(out, bytes + mark, size - mark);
    }
    if (!is_text) {
        keel_buffer_truncate(out, before);
        return keel_fail(error, KEEL_DAMAGED, "not a text file; save it as UTF-8");
    }
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}

void keel_encoding_write(KeelEncoding encoding, const char *text, size_t size, KeelBuffer *out)
{
    if (encoding.units == KEEL_UTF8) {
        keel_buffer_append_text(out, encoding.has_mark ? UTF8_MARK : "");
        keel_buffer_append(out, text, size);
        return;
    }
    if (encoding.has_mark) {
        append_unit(out, encoding.units, BYTE_ORDER_MARK);
    }
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t taken = utf8proc_iterate((const utf8proc_uint8_t *)text + at,
                                                  (utf8proc_ssize_t)(size - at), &code);
        at += taken > 0 ? (size_t)taken : 1;
        if (code >= FIRST_PAIRED) {
            code -= FIRST_PAIRED;
            append_unit(out, encoding.units, HIGH_SURROGATE + code / SURROGATE_COUNT);
            code = LOW_SURROGATE + code % SURROGATE_COUNT;
        }
        append_unit(out, encoding.units, taken > 0 ? code : REPLACEMENT);
    }
}

void keel_encoding_repair(KeelBuffer *out, const char *bytes, size_t size)
{
    // Bytes 0x80 to 0x9f. The others have Unicode's own numbers.
    static const uint16_t WINDOWS_1252[32] = {
        0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008d, 0x017d, 0x008f, 0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178,
    };
    if (keel_text_is_utf8(bytes, size)) {
        keel_buffer_append(out, bytes, size);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        append_utf8(out, byte >= 0x80 && byte < 0xa0 ? WINDOWS_1252[byte - 0x80] : byte);
    }
}
