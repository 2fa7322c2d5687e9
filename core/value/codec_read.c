// Nothing is allocated on the word of a length, and only what the writer would write is accepted.
#include "core/value/codec_format.h"
#include "core/value/table.h"

#include <math.h>

typedef struct Reader {
    const KeelCodec *codec;
    KeelMemory *memory;
    const unsigned char *at;
    const unsigned char *end;
    size_t depth;
    size_t size;     // at most what all that was read counts towards the value's size
    size_t defaults; // the size of the defaults of each struct that was tried
    KeelError *error;
} Reader;

// Each struct starts as its defaults, which a few bytes can ask for again and again.
static const size_t DEFAULTS_LIMIT = (size_t)KEEL_VALUE_SIZE_LIMIT * 16;

typedef struct Head {
    KeelTag tag;
    uint64_t number;
} Head;

// Each reader may leave a value for its caller to release, also when it fails.
static KeelStatus read_value(Reader *reader, KeelValue *value);

static KeelStatus refuse(Reader *reader, const char *reason)
{
    return keel_fail(reader->error, KEEL_DAMAGED, "a stored value %s", reason);
}

static KeelStatus need(Reader *reader, uint64_t bytes)
{
    return bytes <= (uint64_t)(reader->end - reader->at) ? KEEL_OK : refuse(reader, "is cut short");
}

static KeelStatus charge(Reader *reader, size_t size)
{
    reader->size += size;
    return reader->size <= KEEL_VALUE_SIZE_LIMIT ? KEEL_OK : refuse(reader, "is too large");
}

// Nine bytes hold 63 bits, which is all that any number needs.
static KeelStatus read_varint(Reader *reader, uint64_t *number)
{
    *number = 0;
    for (int shift = 0; shift < 63; shift += 7) {
        if (need(reader, 1) != KEEL_OK) {
            return KEEL_DAMAGED;
        }
        unsigned byte = *reader->at++;
        *number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return byte > 0 || shift == 0 ? KEEL_OK : refuse(reader, "has a padded number");
        }
    }
    return refuse(reader, "has too long a number");
}

static KeelStatus read_head(Reader *reader, Head *head)
{
    if (need(reader, 1) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    unsigned byte = *reader->at++;
    *head = (Head){(KeelTag)(byte >> 4), byte & 0xf};
    uint64_t more = 0;
    if (head->number == KEEL_NUMBER_FOLLOWS && read_varint(reader, &more) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    head->number += more;
    return head->number <= INT64_MAX ? KEEL_OK : refuse(reader, "has too long a number");
}

static KeelStatus read_float(Reader *reader, KeelValue *value)
{
    if (need(reader, sizeof(uint64_t)) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 8) {
        bits |= (uint64_t)*reader->at++ << shift;
    }
    *value = keel_float(0);
    memcpy(&value->number, &bits, sizeof bits);
    return !isnan(value->number) || bits == KEEL_ONE_NAN ? KEEL_OK
                                                         : refuse(reader, "has an unknown NaN");
}

static KeelStatus read_text(Reader *reader, Head head, KeelValue *value)
{
    if (need(reader, head.number) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    if (head.number > KEEL_VALUE_SIZE_LIMIT) {
        return refuse(reader, "is too large");
    }
    const char *bytes = (const char *)reader->at;
    reader->at += head.number;
    return head.tag == KEEL_TAG_STRING
               ? keel_string_new(reader->memory, bytes, head.number, value)
               : keel_prefab_ref_new(reader->memory, bytes, head.number, value);
}

static KeelStatus read_scalar(Reader *reader, Head head, KeelValue *value)
{
    if (head.tag == KEEL_TAG_STRING || head.tag == KEEL_TAG_PREFAB_REF) {
        return read_text(reader, head, value);
    }
    if (head.tag == KEEL_TAG_NATURAL || head.tag == KEEL_TAG_NEGATIVE) {
        int64_t number = (int64_t)head.number;
        *value = keel_integer(head.tag == KEEL_TAG_NATURAL ? number : -1 - number);
        return KEEL_OK;
    }
    if (head.tag != KEEL_TAG_SIMPLE || head.number > KEEL_SIMPLE_FLOAT) {
        return refuse(reader, "has an unknown or misplaced tag");
    }
    if (head.number == KEEL_SIMPLE_FLOAT) {
        return read_float(reader, value);
    }
    *value = head.number == KEEL_SIMPLE_NIL ? (KeelValue){0}
                                            : keel_boolean(head.number == KEEL_SIMPLE_TRUE);
    return KEEL_OK;
}

// A scalar, or a reference with its id.
static KeelStatus read_stored(Reader *reader, Head head, KeelStoredKey *stored)
{
    if (head.tag != KEEL_TAG_SIMPLE ||
        (head.number != KEEL_SIMPLE_ACTOR && head.number != KEEL_SIMPLE_PLAYER)) {
        return read_scalar(reader, head, &stored->value);
    }
    stored->kind = head.number == KEEL_SIMPLE_ACTOR ? KEEL_ACTOR_REFERENCE : KEEL_PLAYER_REFERENCE;
    KeelStatus status = read_head(reader, &head);
    status = status == KEEL_OK ? read_scalar(reader, head, &stored->value) : status;
    KeelType type = stored->value.type;
    if (status == KEEL_OK && type != KEEL_NIL && type != KEEL_INTEGER && type != KEEL_STRING) {
        return refuse(reader, "has an id that is no integer or string");
    }
    return status;
}

// A reference to nobody has the serial 0, and keeps its place in a list.
static KeelStatus load(Reader *reader, KeelStoredKey stored, KeelValue *value)
{
    if (stored.kind == KEEL_NO_REFERENCE) {
        *value = keel_value_retain(stored.value);
        return KEEL_OK;
    }
    const KeelCodec *codec = reader->codec;
    if (!codec->from_id) {
        return refuse(reader, "has an actor or a player where none may be");
    }
    KeelReference reference = 0;
    KeelStatus status = KEEL_OK;
    if (stored.value.type != KEEL_NIL) {
        status =
            codec->from_id(codec->context, stored.kind, stored.value, &reference, reader->error);
    }
    *value = keel_reference(reference ? reference : keel_reference_make(stored.kind, 0, 0));
    return status;
}

static KeelStatus put(Reader *reader, KeelNode *table, KeelValue key, KeelValue value)
{
    KeelStatus status = keel_table_take(table, key, value, NULL);
    return status == KEEL_OK || status == KEEL_NO_MEMORY ? status : refuse(reader, "is too large");
}

// A nil `key` drops the value.
static KeelStatus read_member(Reader *reader, KeelNode *table, KeelValue key)
{
    KeelValue value = {0};
    KeelStatus status = read_value(reader, &value);
    if (status == KEEL_OK && value.type == KEEL_NIL) {
        return refuse(reader, "has a nil among its members");
    }
    if (status != KEEL_OK || key.type == KEEL_NIL) {
        keel_value_release(value);
        return status;
    }
    return put(reader, table, key, value);
}

static KeelStatus read_items(Reader *reader, KeelNode *table, uint64_t count)
{
    KeelStatus status = need(reader, count);
    for (uint64_t i = 1; i <= count && status == KEEL_OK; i++) {
        status = read_member(reader, table, keel_integer((int64_t)i));
    }
    return status;
}

static bool is_key(KeelStoredKey key, KeelTag tag, size_t items)
{
    KeelValue value = key.value;
    if (key.kind != KEEL_NO_REFERENCE) {
        return tag == KEEL_TAG_TABLE && value.type != KEEL_NIL;
    }
    if (tag == KEEL_TAG_STRUCT) {
        return value.type == KEEL_STRING && (value.string->size != strlen(KEEL_STRUCT_KEY) ||
                                             strcmp(value.string->bytes, KEEL_STRUCT_KEY) != 0);
    }
    if (value.type == KEEL_INTEGER) {
        return value.integer < 1 || (uint64_t)value.integer > items + 1;
    }
    if (value.type == KEEL_FLOAT) {
        return !isnan(value.number) && keel_value_to_integer(value).type == KEEL_FLOAT;
    }
    return value.type == KEEL_BOOLEAN || value.type == KEEL_STRING;
}

// Replaces `last`, the key before, with the one that it reads.
static KeelStatus read_key(Reader *reader, KeelTag tag, size_t items, KeelStoredKey *last)
{
    Head head;
    KeelStoredKey key = {0};
    KeelStatus status = read_head(reader, &head);
    status = status == KEEL_OK ? read_stored(reader, head, &key) : status;
    if (status == KEEL_OK && !is_key(key, tag, items)) {
        status = refuse(reader, "has a key that cannot be one");
    } else if (status == KEEL_OK && last->value.type != KEEL_NIL &&
               keel_stored_key_compare(*last, key) >= 0) {
        status = refuse(reader, "has its keys out of order");
    }
    keel_value_release(last->value);
    *last = key;
    return status;
}

static KeelStatus read_pairs(Reader *reader, KeelNode *table, Head head)
{
    size_t items = keel_table_length(table);
    KeelStoredKey stored = {0};
    KeelStatus status = need(reader, head.number);
    for (uint64_t i = 0; i < head.number && status == KEEL_OK; i++) {
        KeelValue key = {0};
        status = read_key(reader, head.tag, items, &stored);
        status = status == KEEL_OK ? load(reader, stored, &key) : status;
        if (status == KEEL_OK && head.tag == KEEL_TAG_TABLE) {
            status = charge(reader, keel_key_size(key));
        }
        if (status == KEEL_OK) {
            bool is_nobody = keel_is_reference(key) && keel_reference_serial(key.reference) == 0;
            status = read_member(reader, table, is_nobody ? (KeelValue){0} : key);
        }
        keel_value_release(key);
    }
    keel_value_release(stored.value);
    return status;
}

static KeelStatus read_table(Reader *reader, KeelNode *table, Head head)
{
    Head list;
    if (read_head(reader, &list) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    if (list.tag != KEEL_TAG_LIST || head.number == 0) {
        return refuse(reader, "has an unknown or misplaced tag");
    }
    KeelStatus status = read_items(reader, table, list.number);
    status = status == KEEL_OK ? read_pairs(reader, table, head) : status;
    KeelValue name;
    if (status == KEEL_OK && keel_stand_in_tag(table, &name) != KEEL_TAG_TABLE) {
        return refuse(reader, "has a table that poses as a struct or a set");
    }
    return status;
}

static KeelStatus charge_defaults(Reader *reader, const KeelString *name)
{
    const KeelSchemas *schemas = reader->codec->schemas;
    const KeelSchema *schema =
        schemas ? keel_map_get(&schemas->by_name, name->bytes, name->size) : NULL;
    for (size_t i = 0; schema && i < schema->field_count; i++) {
        reader->defaults += KEEL_VALUE_COST + keel_value_size(schema->fields[i].initial);
    }
    return reader->defaults <= DEFAULTS_LIMIT ? KEEL_OK : refuse(reader, "has too many structs");
}

// A struct or a set is read as its stand-in first.
static KeelStatus read_typed(Reader *reader, Head head, KeelValue *value)
{
    Head text;
    if (read_head(reader, &text) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    if (text.tag != KEEL_TAG_STRING || text.number >= sizeof(KeelFullName)) {
        return refuse(reader, "has a type without a proper name");
    }
    KeelValue name = {0};
    KeelStatus status = read_text(reader, text, &name);
    if (status != KEEL_OK) {
        return status;
    }
    status = keel_table_take_named(value->node, keel_stand_in_key(head.tag), name, NULL);
    if (status == KEEL_OK && head.tag == KEEL_TAG_STRUCT) {
        status = charge_defaults(reader, name.string);
        status = status == KEEL_OK ? read_pairs(reader, value->node, head) : status;
    } else if (status == KEEL_OK) {
        status = read_items(reader, value->node, head.number);
    }
    return status == KEEL_OK ? keel_stand_in_resolve(reader->memory, reader->codec->schemas, value)
                             : status;
}

static KeelStatus read_node(Reader *reader, Head head, KeelValue *value)
{
    if (reader->depth == KEEL_VALUE_DEPTH_LIMIT) {
        return refuse(reader, "nests too deeply");
    }
    KeelStatus status = charge(reader, KEEL_NODE_COST);
    status = status == KEEL_OK ? keel_table_new(reader->memory, value) : status;
    if (status != KEEL_OK) {
        return status;
    }
    reader->depth++;
    if (head.tag == KEEL_TAG_LIST) {
        status = read_items(reader, value->node, head.number);
    } else if (head.tag == KEEL_TAG_TABLE) {
        status = read_table(reader, value->node, head);
    } else {
        status = read_typed(reader, head, value);
    }
    reader->depth--;
    return status;
}

static KeelStatus read_value(Reader *reader, KeelValue *value)
{
    Head head;
    if (read_head(reader, &head) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    if (head.tag >= KEEL_TAG_LIST && head.tag <= KEEL_TAG_DERIVED_SET) {
        return read_node(reader, head, value);
    }
    KeelStoredKey stored = {0};
    KeelStatus status = read_stored(reader, head, &stored);
    status = status == KEEL_OK ? load(reader, stored, value) : status;
    keel_value_release(stored.value);
    return status == KEEL_OK ? charge(reader, keel_value_size(*value)) : status;
}

KeelStatus keel_codec_decode(const KeelCodec *codec, KeelMemory *memory, KeelCodecInput *input,
                             KeelValue *value, KeelError *error)
{
    Reader reader = {codec, memory, (const unsigned char *)input->bytes, .error = error};
    if (input->size == 0 || *reader.at == 0) {
        return refuse(&reader, input->size == 0 ? "is cut short" : "has no version");
    }
    reader.end = reader.at + input->size;
    unsigned version = *reader.at++;
    if (version > KEEL_CODEC_VERSION) {
        return keel_fail(error, KEEL_REFUSED,
                         "a stored value is of version %u, and this program reads up to %d",
                         version, KEEL_CODEC_VERSION);
    }
    KeelValue made = {0};
    KeelStatus status = read_value(&reader, &made);
    if (status != KEEL_OK) {
        keel_value_release(made);
        return status == KEEL_NO_MEMORY ? keel_fail_memory(error) : status;
    }
    if (keel_is_node(made)) {
        keel_node_clear_marks(made.node);
    }
    *value = made;
    *input = (KeelCodecInput){(const char *)reader.at, (size_t)(reader.end - reader.at)};
    return KEEL_OK;
}
