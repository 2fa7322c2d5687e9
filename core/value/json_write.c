#include "core/value/json.h"

#include "core/base/array.h"
#include "core/base/text.h"
#include "core/value/describe.h"
#include "core/value/pairs.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

#include <inttypes.h>
#include <math.h>

typedef struct Writer {
    KeelBuffer *out; // running out of memory anywhere sets its `failed`
    KeelJsonLayout layout;
    bool is_lossless;
    bool writes_actors;
    size_t depth;
    KeelError *error;
    KeelValuePath path; // to what was refused, filled in on the way back up
} Writer;

typedef KEEL_ARRAY(KeelPair) Members;

// Each `write` is false if it met something that JSON cannot hold.
static bool write_value(Writer *writer, KeelValue value);

static void write_text(Writer *writer, const char *text)
{
    keel_buffer_append_text(writer->out, text);
}

static void break_line(Writer *writer)
{
    if (writer->layout == KEEL_JSON_PRETTY) {
        keel_buffer_format(writer->out, "\n%*s", (int)writer->depth * 2, "");
    }
}

static void open_bracket(Writer *writer, const char *bracket)
{
    write_text(writer, bracket);
    writer->depth++;
}

static void start_item(Writer *writer, size_t index)
{
    write_text(writer, index > 0 ? "," : "");
    break_line(writer);
}

static void close_bracket(Writer *writer, const char *bracket, size_t count)
{
    writer->depth--;
    if (count > 0) {
        break_line(writer);
    }
    write_text(writer, bracket);
}

static bool write_float(Writer *writer, double number)
{
    KeelNumberText text = keel_number_text(number);
    if (isfinite(number)) {
        write_text(writer, text.text);
    } else if (writer->is_lossless) {
        keel_buffer_format(writer->out, "{\"$float\":\"%s\"}", text.text);
    } else {
        keel_error_set(writer->error, "JSON cannot hold %s", isnan(number) ? "NaN" : "infinity");
        return false;
    }
    return true;
}

static bool write_string(Writer *writer, const KeelString *string)
{
    if (keel_text_is_utf8(string->bytes, string->size)) {
        keel_json_append_string(writer->out, string->bytes, string->size);
        return true;
    }
    if (!writer->is_lossless) {
        keel_error_set(writer->error, "JSON cannot hold a string that is not UTF-8");
        return false;
    }
    write_text(writer, "{\"$bytes\":\"");
    for (size_t i = 0; i < string->size; i++) {
        keel_buffer_format(writer->out, "%02x", (unsigned char)string->bytes[i]);
    }
    write_text(writer, "\"}");
    return true;
}

static void add_member(Writer *writer, Members *members, KeelValue key, KeelValue value)
{
    if (!keel_array_push(writer->out->memory, members, (KeelPair){key, value})) {
        writer->out->failed = true;
    }
}

// The keys and values of a table, a struct or a set, sorted by key. They are borrowed.
static Members sorted_members(Writer *writer, KeelValue value)
{
    Members members = {0};
    if (value.type == KEEL_TABLE) {
        KeelPair pair;
        for (size_t cursor = 0; keel_table_next(value.node, &cursor, &pair);) {
            add_member(writer, &members, pair.key, pair.value);
        }
    } else if (value.type == KEEL_STRUCT) {
        const KeelSchema *schema = keel_struct_schema(value.node);
        for (size_t i = 0; i < schema->field_count; i++) {
            add_member(writer, &members, schema->fields[i].name, keel_struct_get(value.node, i));
        }
    } else {
        for (size_t position = 1; position <= keel_set_count(value.node); position++) {
            KeelValue instance = keel_set_get(value.node, position);
            add_member(writer, &members, keel_struct_schema(instance.node)->name, instance);
        }
    }
    keel_pairs_sort(members.items, members.count);
    return members;
}

static bool write_under(Writer *writer, KeelValue key, KeelValue value)
{
    if (!write_value(writer, value)) {
        keel_value_path_prepend(&writer->path, key);
        return false;
    }
    return true;
}

// The list of a table, or the structs of a set.
static bool write_array(Writer *writer, KeelValue list)
{
    bool is_set = list.type == KEEL_SET;
    size_t count = is_set ? keel_set_count(list.node) : keel_table_length(list.node);
    open_bracket(writer, "[");
    for (size_t i = 0; i < count; i++) {
        KeelValue key = keel_integer((int64_t)i + 1);
        KeelValue item = is_set ? keel_set_get(list.node, i + 1) : keel_table_get(list.node, key);
        start_item(writer, i);
        if (!write_under(writer, key, item)) {
            return false;
        }
    }
    close_bracket(writer, "]", count);
    return true;
}

// A field's declaration makes a set of a list again, so there the list is enough.
static bool write_field(Writer *writer, KeelValue value)
{
    return value.type == KEEL_SET ? write_array(writer, value) : write_value(writer, value);
}

static bool write_members(Writer *writer, KeelValue owner, const Members *members)
{
    bool is_typed = writer->is_lossless && owner.type == KEEL_STRUCT;
    open_bracket(writer, "{");
    if (is_typed) {
        write_text(writer, "\"$type\":");
        write_value(writer, keel_struct_schema(owner.node)->name);
    }
    for (size_t i = 0; i < members->count; i++) {
        KeelPair pair = members->items[i];
        start_item(writer, i + is_typed);
        keel_json_append_string(writer->out, pair.key.string->bytes, pair.key.string->size);
        write_text(writer, writer->layout == KEEL_JSON_PRETTY ? ": " : ":");
        if (is_typed) {
            write_field(writer, pair.value);
        } else if (!write_under(writer, pair.key, pair.value)) {
            return false;
        }
    }
    close_bracket(writer, "}", members->count);
    return true;
}

static void write_pairs(Writer *writer, const Members *members)
{
    write_text(writer, "{\"$pairs\":[");
    for (size_t i = 0; i < members->count; i++) {
        write_text(writer, i > 0 ? ",[" : "[");
        write_value(writer, members->items[i].key);
        write_text(writer, ",");
        write_value(writer, members->items[i].value);
        write_text(writer, "]");
    }
    write_text(writer, "]}");
}

static bool can_name_member(const Writer *writer, KeelValue key)
{
    if (key.type != KEEL_STRING || !keel_text_is_utf8(key.string->bytes, key.string->size)) {
        return false;
    }
    // Jansson reads no name with a NUL in it.
    return !memchr(key.string->bytes, '\0', key.string->size) &&
           !(writer->is_lossless && key.string->bytes[0] == '$');
}

static void explain_key(Writer *writer, const Members *members, KeelValue key)
{
    KeelValue first = members->items[0].key;
    KeelValue last = members->items[members->count - 1].key;
    if (key.type == KEEL_STRING) {
        keel_error_set(writer->error, "JSON cannot hold the key %s: use UTF-8 without NULs",
                       keel_value_brief(key).text);
    } else if (key.type != KEEL_INTEGER || key.integer < 1) {
        keel_error_set(writer->error, "JSON cannot hold the key %s: use strings, or 1 to n",
                       keel_value_brief(key).text);
    } else if (last.type == KEEL_STRING) {
        keel_error_set(writer->error, "JSON cannot hold a table that mixes the keys %s and %s",
                       keel_value_brief(first).text, keel_value_brief(last).text);
    } else {
        size_t gap = 0;
        while (keel_value_equal(members->items[gap].key, keel_integer((int64_t)gap + 1)) &&
               gap + 1 < members->count) {
            gap++;
        }
        keel_error_set(writer->error,
                       "JSON cannot hold a list that has the key %s but no %zu: "
                       "fill the gap, or use strings as keys",
                       keel_value_brief(members->items[gap].key).text, gap + 1);
    }
}

static bool write_object(Writer *writer, KeelValue value)
{
    Members members = sorted_members(writer, value);
    size_t named = value.type == KEEL_TABLE ? 0 : members.count;
    while (named < members.count && can_name_member(writer, members.items[named].key)) {
        named++;
    }
    bool is_written = writer->is_lossless;
    if (named == members.count) {
        is_written = write_members(writer, value, &members);
    } else if (writer->is_lossless) {
        write_pairs(writer, &members);
    } else {
        explain_key(writer, &members, members.items[named].key);
    }
    keel_array_free(&members);
    return is_written;
}

static bool write_lossless_set(Writer *writer, KeelValue set)
{
    KeelStructFilter filter = keel_set_filter(set.node);
    write_text(writer, "{\"$set\":");
    write_array(writer, set);
    if (filter.base.type != KEEL_NIL) {
        write_text(writer, ",\"base\":");
        write_value(writer, filter.base);
    }
    write_text(writer, filter.exclude_base ? ",\"exclude_base\":true}" : "}");
    return true;
}

static bool refuse_world_part(KeelError *error, KeelValue part)
{
    keel_error_set(error, "JSON cannot hold %s; write a name or an id in its place",
                   keel_value_brief(part).text);
    return false;
}

static bool write_actor(Writer *writer, KeelValue actor)
{
    if (!writer->writes_actors) {
        return refuse_world_part(writer->error, actor);
    }
    keel_buffer_format(writer->out, "\"%" PRIu64 "\"", actor.reference);
    return true;
}

static bool write_value(Writer *writer, KeelValue value)
{
    switch (value.type) {
    case KEEL_NIL:
        write_text(writer, "null");
        break;
    case KEEL_BOOLEAN:
        write_text(writer, value.boolean ? "true" : "false");
        break;
    case KEEL_INTEGER:
        keel_buffer_format(writer->out, "%" PRId64, value.integer);
        break;
    case KEEL_FLOAT:
        return write_float(writer, value.number);
    case KEEL_STRING:
        return write_string(writer, value.string);
    case KEEL_ACTOR:
        return write_actor(writer, value);
    case KEEL_PLAYER:
    case KEEL_PREFAB_REF:
        return refuse_world_part(writer->error, value);
    case KEEL_TABLE:
        return keel_table_is_list(value.node) ? write_array(writer, value)
                                              : write_object(writer, value);
    case KEEL_STRUCT:
        return write_object(writer, value);
    case KEEL_SET:
        return writer->is_lossless ? write_lossless_set(writer, value)
                                   : write_object(writer, value);
    }
    return true;
}

static KeelStatus encode(Writer writer, KeelValue value)
{
    KeelBuffer *out = writer.out;
    KeelError *error = writer.error;
    size_t start = out->size;
    if (write_value(&writer, value) && !out->failed) {
        return KEEL_OK;
    }
    keel_buffer_truncate(out, start);
    if (out->failed) {
        return keel_fail_memory(error);
    }
    if (error && writer.path.text[0]) {
        keel_error_set(error, "at %s: %s", writer.path.text, error->message);
    }
    return KEEL_INVALID;
}

KeelStatus keel_json_encode(KeelBuffer *out, KeelValue value, KeelJsonLayout layout,
                            KeelError *error)
{
    return encode((Writer){.out = out, .layout = layout, .error = error}, value);
}

KeelStatus keel_json_encode_with_actors(KeelBuffer *out, KeelValue value, KeelError *error)
{
    return encode((Writer){.out = out, .writes_actors = true, .error = error}, value);
}

KeelStatus keel_json_encode_field(KeelBuffer *out, KeelValue value, KeelError *error)
{
    KeelValue part = keel_value_find_world_part(value);
    if (part.type != KEEL_NIL) {
        refuse_world_part(error, part);
        return KEEL_INVALID;
    }
    size_t start = out->size;
    write_field(&(Writer){.out = out, .is_lossless = true}, value);
    if (out->failed) {
        keel_buffer_truncate(out, start);
        return keel_fail_memory(error);
    }
    return KEEL_OK;
}
