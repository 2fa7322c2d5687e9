#include "core/value/describe.h"

#include "core/base/text.h"
#include "core/value/layout.h"
#include "core/value/struct.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool keel_is_identifier(const char *name, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        char letter = keel_lower(name[i]);
        bool is_digit = letter >= '0' && letter <= '9';
        if (!(letter >= 'a' && letter <= 'z') && letter != '_' && !(is_digit && i > 0)) {
            return false;
        }
    }
    return size > 0;
}

// Shows the start of a long string, and never half a character.
static KeelBrief quote(const char *bytes, size_t size)
{
    enum { SHOWN = 60 }; // bytes, each of which may take four
    size_t shown = size < SHOWN ? size : SHOWN;
    while (shown < size && shown > SHOWN - 3 && keel_is_inside_character(bytes[shown])) {
        shown--;
    }
    bool is_utf8 = keel_text_is_utf8(bytes, shown);
    KeelBrief brief = {"\""};
    size_t used = 1;
    for (size_t i = 0; i < shown; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        char *end = brief.text + used;
        size_t room = sizeof brief.text - used;
        if (byte == '"' || byte == '\\' || byte == '\n') {
            used += (size_t)snprintf(end, room, "\\%c", byte == '\n' ? 'n' : byte);
        } else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !is_utf8)) {
            used += (size_t)snprintf(end, room, "\\x%02x", byte);
        } else {
            brief.text[used++] = (char)byte;
        }
    }
    (void)snprintf(brief.text + used, sizeof brief.text - used, shown < size ? "...\"" : "\"");
    return brief;
}

static KeelBrief join(const char *first, const char *second)
{
    KeelBrief brief;
    (void)snprintf(brief.text, sizeof brief.text, "%s%s", first, second);
    return brief;
}

KeelBrief keel_value_brief(KeelValue value)
{
    KeelBrief brief;
    switch (value.type) {
    case KEEL_NIL:
        return join("nil", "");
    case KEEL_BOOLEAN:
        return join(value.boolean ? "true" : "false", "");
    case KEEL_INTEGER:
        (void)snprintf(brief.text, sizeof brief.text, "%" PRId64, value.integer);
        return brief;
    case KEEL_FLOAT:
        return join(isnan(value.number) ? "NaN" : keel_number_text(value.number).text, "");
    case KEEL_STRING:
        return quote(value.string->bytes, value.string->size);
    case KEEL_ACTOR:
    case KEEL_PLAYER:
        (void)snprintf(brief.text, sizeof brief.text, "%s %" PRIu64, keel_type_name(value.type),
                       keel_reference_serial(value.reference));
        return brief;
    case KEEL_PREFAB_REF:
        (void)snprintf(brief.text, sizeof brief.text, "prefab.ref %.300s",
                       quote(value.string->bytes, value.string->size).text);
        return brief;
    case KEEL_STRUCT:
        return join("a ", keel_schema_name(keel_struct_schema(value.node)));
    default:
        return join("a ", keel_type_name(value.type));
    }
}

static bool is_short_identifier(const char *name, size_t size)
{
    enum { LONGEST = 100 };
    return size <= LONGEST && keel_is_identifier(name, size);
}

static void describe_key(KeelBuffer *out, KeelValue key)
{
    if (key.type == KEEL_STRING && is_short_identifier(key.string->bytes, key.string->size)) {
        keel_buffer_format(out, "%s = ", key.string->bytes);
    } else {
        keel_buffer_format(out, "[%s] = ", keel_value_brief(key).text);
    }
}

// `end` is the size of `out` at which to stop.
static void describe(KeelBuffer *out, KeelValue value, size_t end)
{
    if (!keel_is_node(value)) {
        keel_buffer_append_text(out, keel_value_brief(value).text);
        return;
    }
    if (value.type == KEEL_STRUCT) {
        keel_buffer_format(out, "%s ", keel_schema_name(keel_struct_schema(value.node)));
    }
    keel_buffer_append_text(out, value.type == KEEL_SET ? "set {" : "{");
    int64_t count = 0;
    bool is_list = true;
    KeelPair pair;
    for (size_t cursor = 0; keel_node_next(value.node, &cursor, &pair);) {
        keel_buffer_append_text(out, count++ > 0 ? ", " : " ");
        if (out->size >= end || out->failed) {
            keel_buffer_append_text(out, "...");
            break;
        }
        is_list = is_list && pair.key.type == KEEL_INTEGER && pair.key.integer == count;
        if (!is_list) {
            describe_key(out, pair.key);
        }
        describe(out, pair.value, end);
    }
    keel_buffer_append_text(out, count > 0 ? " }" : "}");
}

void keel_value_describe(KeelBuffer *out, KeelValue value, size_t limit)
{
    describe(out, value, limit < SIZE_MAX - out->size ? out->size + limit : SIZE_MAX);
}

static void prepend(KeelValuePath *path, const char *open, const char *step, const char *close)
{
    const char *dot = path->text[0] == '\0' || path->text[0] == '[' ? "" : ".";
    KeelValuePath longer;
    int size =
        snprintf(longer.text, sizeof longer.text, "%s%s%s%s%s", open, step, close, dot, path->text);
    if (size < 0 || (size_t)size >= sizeof longer.text) {
        size_t end = sizeof longer.text - sizeof "...";
        while (end > 0 && keel_is_inside_character(longer.text[end])) {
            end--;
        }
        memcpy(longer.text + end, "...", sizeof "...");
    }
    *path = longer;
}

// `name` ends with a NUL.
static void prepend_name(KeelValuePath *path, const char *name, size_t size)
{
    if (is_short_identifier(name, size)) {
        prepend(path, "", name, "");
    } else {
        prepend(path, "[", quote(name, size).text, "]");
    }
}

void keel_value_path_prepend(KeelValuePath *path, KeelValue key)
{
    if (key.type == KEEL_STRING) {
        prepend_name(path, key.string->bytes, key.string->size);
    } else {
        prepend(path, "[", keel_value_brief(key).text, "]");
    }
}

static KeelValue key_in_parent(const KeelNode *node)
{
    const KeelNode *parent = node->parent;
    if (parent->type == KEEL_STRUCT) {
        return parent->schema->fields[node->field].name;
    }
    size_t index = 0;
    for (const KeelSlot *slot; (slot = keel_node_slot(parent, index)); index++) {
        if (keel_is_node(slot->value) && slot->value.node == node) {
            break;
        }
    }
    return index < parent->list.count ? keel_integer((int64_t)index + 1)
                                      : parent->entries.items[index - parent->list.count].key;
}

KeelBrief keel_value_path_complete(KeelValuePath *path, const KeelNode *node)
{
    for (; node->parent; node = node->parent) {
        keel_value_path_prepend(path, key_in_parent(node));
    }
    return node->type == KEEL_STRUCT ? join(keel_schema_name(node->schema), "")
                                     : join("the ", keel_type_name(node->type));
}
