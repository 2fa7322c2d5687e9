#include "core/value/codec_format.h"
#include "core/value/describe.h"
#include "core/value/pairs.h"

#include <math.h>
#include <stdlib.h>

typedef struct Member {
    KeelStoredKey stored; // owned
    KeelPair pair;
} Member;

typedef struct Writer {
    const KeelCodec *codec;
    KeelBuffer *out;
    KEEL_ARRAY(Member) members; // a stack, of each node that is being written
    KeelValuePath path;         // to the offender, built on the way out
    KeelError *error;
} Writer;

static KeelStatus write_value(Writer *writer, KeelValue value);

static void write_varint(KeelBuffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        keel_buffer_append_byte(out, (char)(number | 0x80));
    }
    keel_buffer_append_byte(out, (char)number);
}

static void write_head(KeelBuffer *out, KeelTag tag, uint64_t number)
{
    bool follows = number >= KEEL_NUMBER_FOLLOWS;
    keel_buffer_append_byte(out, (char)(tag << 4 | (follows ? KEEL_NUMBER_FOLLOWS : number)));
    if (follows) {
        write_varint(out, number - KEEL_NUMBER_FOLLOWS);
    }
}

static void write_float(KeelBuffer *out, double number)
{
    uint64_t bits = KEEL_ONE_NAN;
    if (!isnan(number)) {
        memcpy(&bits, &number, sizeof bits);
    }
    write_head(out, KEEL_TAG_SIMPLE, KEEL_SIMPLE_FLOAT);
    for (int shift = 0; shift < 64; shift += 8) {
        keel_buffer_append_byte(out, (char)(bits >> shift));
    }
}

static void write_scalar(KeelBuffer *out, KeelValue value)
{
    switch (value.type) {
    case KEEL_BOOLEAN:
        write_head(out, KEEL_TAG_SIMPLE, value.boolean ? KEEL_SIMPLE_TRUE : KEEL_SIMPLE_FALSE);
        break;
    case KEEL_INTEGER:
        write_head(out, value.integer < 0 ? KEEL_TAG_NEGATIVE : KEEL_TAG_NATURAL,
                   value.integer < 0 ? ~(uint64_t)value.integer : (uint64_t)value.integer);
        break;
    case KEEL_FLOAT:
        write_float(out, value.number);
        break;
    case KEEL_STRING:
    case KEEL_PREFAB_REF:
        write_head(out, value.type == KEEL_STRING ? KEEL_TAG_STRING : KEEL_TAG_PREFAB_REF,
                   value.string->size);
        keel_buffer_append(out, value.string->bytes, value.string->size);
        break;
    default:
        write_head(out, KEEL_TAG_SIMPLE, KEEL_SIMPLE_NIL);
    }
}

static void write_stored(KeelBuffer *out, KeelStoredKey stored)
{
    if (stored.kind != KEEL_NO_REFERENCE) {
        write_head(out, KEEL_TAG_SIMPLE,
                   stored.kind == KEEL_ACTOR_REFERENCE ? KEEL_SIMPLE_ACTOR : KEEL_SIMPLE_PLAYER);
    }
    write_scalar(out, stored.value);
}

// Borrows. Any scalar but a reference is stored as it is.
static KeelStatus store(Writer *writer, KeelValue value, KeelStoredKey *stored)
{
    *stored = (KeelStoredKey){KEEL_NO_REFERENCE, value};
    if (!keel_is_reference(value)) {
        return KEEL_OK;
    }
    *stored = (KeelStoredKey){.kind = keel_reference_kind(value.reference)};
    const KeelCodec *codec = writer->codec;
    if (!codec->to_id) {
        return keel_fail(writer->error, KEEL_INVALID, "is %s, which cannot be stored here",
                         keel_value_brief(value).text);
    }
    bool is_nobody = keel_reference_serial(value.reference) == 0;
    return is_nobody ? KEEL_OK
                     : codec->to_id(codec->context, value.reference, &stored->value, writer->error);
}

int keel_stored_key_compare(KeelStoredKey a, KeelStoredKey b)
{
    return a.kind != b.kind ? (int)a.kind - (int)b.kind : keel_key_compare(a.value, b.value);
}

static int compare_members(const void *a, const void *b)
{
    return keel_stored_key_compare(((const Member *)a)->stored, ((const Member *)b)->stored);
}

static KeelStatus write_member(Writer *writer, KeelPair pair)
{
    KeelStatus status = write_value(writer, pair.value);
    if (status != KEEL_OK) {
        keel_value_path_prepend(&writer->path, pair.key);
    }
    return status;
}

static KeelStatus write_items(Writer *writer, const KeelNode *node, size_t count)
{
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; i < count && status == KEEL_OK; i++) {
        KeelPair pair = {keel_integer((int64_t)i + 1), node->list.items[i].value};
        status = write_member(writer, pair);
    }
    return status;
}

static bool is_skipped(const Writer *writer, const KeelNode *node, KeelTag tag, KeelValue key,
                       size_t cursor)
{
    if (node->type == KEEL_STRUCT) {
        return writer->codec->is_for_save && node->schema->fields[cursor - 1].is_unsaved;
    }
    return tag == KEEL_TAG_STRUCT && key.string->size == strlen(KEEL_STRUCT_KEY) &&
           strcmp(key.string->bytes, KEEL_STRUCT_KEY) == 0;
}

// Pushes the pairs from `cursor` on. One whose key is gone from the world is left out.
static KeelStatus push_members(Writer *writer, const KeelNode *node, KeelTag tag, size_t cursor)
{
    Member member;
    while (keel_node_next(node, &cursor, &member.pair)) {
        KeelStatus status = store(writer, member.pair.key, &member.stored);
        if (status != KEEL_OK) {
            keel_value_path_prepend(&writer->path, member.pair.key);
            return status;
        }
        if (member.stored.value.type == KEEL_NIL ||
            is_skipped(writer, node, tag, member.pair.key, cursor)) {
            continue;
        }
        if (!keel_array_push(writer->out->memory, &writer->members, member)) {
            return KEEL_NO_MEMORY;
        }
        keel_value_retain(member.stored.value);
    }
    return KEEL_OK;
}

static KeelStatus write_members(Writer *writer, size_t first)
{
    size_t end = writer->members.count;
    if (end - first > 1) {
        qsort(writer->members.items + first, end - first, sizeof(Member), compare_members);
    }
    KeelStatus status = KEEL_OK;
    for (size_t i = first; i < end && status == KEEL_OK; i++) {
        Member member = writer->members.items[i];
        if (i > first && compare_members(&writer->members.items[i - 1], &member) == 0) {
            return keel_fail(writer->error, KEEL_INVALID, "has two keys with the id %s",
                             keel_value_brief(member.stored.value).text);
        }
        write_stored(writer->out, member.stored);
        status = write_member(writer, member.pair);
    }
    return status;
}

static size_t count_leading_items(const KeelNode *table)
{
    size_t count = 0;
    while (count < table->list.count && table->list.items[count].value.type != KEEL_NIL) {
        count++;
    }
    return count;
}

// A table or a struct.
static KeelStatus write_keyed(Writer *writer, const KeelNode *node, KeelTag tag, KeelValue name)
{
    size_t items = tag == KEEL_TAG_TABLE ? count_leading_items(node) : 0;
    size_t first = writer->members.count;
    KeelStatus status = push_members(writer, node, tag, items);
    size_t pairs = writer->members.count - first;
    if (tag == KEEL_TAG_STRUCT) {
        write_head(writer->out, tag, pairs);
        write_scalar(writer->out, name);
    } else {
        if (pairs > 0) {
            write_head(writer->out, tag, pairs);
        }
        write_head(writer->out, KEEL_TAG_LIST, items);
    }
    status = status == KEEL_OK ? write_items(writer, node, items) : status;
    status = status == KEEL_OK ? write_members(writer, first) : status;
    while (writer->members.count > first) {
        keel_value_release(writer->members.items[--writer->members.count].stored.value);
    }
    return status;
}

static KeelStatus write_set(Writer *writer, const KeelNode *set, KeelTag tag, KeelValue base)
{
    write_head(writer->out, tag, set->list.count);
    if (base.type == KEEL_NIL) {
        write_head(writer->out, KEEL_TAG_STRING, 0);
    } else {
        write_scalar(writer->out, base);
    }
    return write_items(writer, set, set->list.count);
}

static KeelStatus write_value(Writer *writer, KeelValue value)
{
    if (value.type == KEEL_STRUCT) {
        return write_keyed(writer, value.node, KEEL_TAG_STRUCT, value.node->schema->name);
    }
    if (value.type == KEEL_SET) {
        KeelStructFilter filter = value.node->filter;
        KeelTag tag = filter.exclude_base ? KEEL_TAG_DERIVED_SET : KEEL_TAG_SET;
        return write_set(writer, value.node, tag, filter.base);
    }
    if (value.type == KEEL_TABLE) {
        KeelValue name;
        KeelTag tag = keel_stand_in_tag(value.node, &name);
        return tag >= KEEL_TAG_SET ? write_set(writer, value.node, tag, name)
                                   : write_keyed(writer, value.node, tag, name);
    }
    KeelStoredKey stored;
    KeelStatus status = store(writer, value, &stored);
    if (status == KEEL_OK) {
        write_stored(writer->out, stored);
    }
    return status;
}

KeelStatus keel_codec_encode(const KeelCodec *codec, KeelBuffer *out, KeelValue value,
                             KeelError *error)
{
    if (keel_value_size(value) > KEEL_VALUE_SIZE_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "the value is larger than %d MiB",
                         KEEL_VALUE_SIZE_LIMIT >> 20);
    }
    Writer writer = {.codec = codec, .out = out, .error = error};
    size_t start = out->size;
    keel_buffer_append_byte(out, KEEL_CODEC_VERSION);
    KeelStatus status = write_value(&writer, value);
    keel_array_free(&writer.members);
    if (status == KEEL_OK && !out->failed) {
        return KEEL_OK;
    }
    keel_buffer_truncate(out, start);
    if (status == KEEL_OK || status == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    if (error && writer.path.text[0] != '\0') {
        keel_error_set(error, "'%s' %s", writer.path.text, error->message);
    } else if (error) {
        keel_error_set(error, "the value %s", error->message);
    }
    return status;
}
