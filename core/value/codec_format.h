// What the codec's writer and reader share. For this folder only.
#pragma once

#include "core/value/codec.h"
#include "core/value/layout.h"

// The high half of a value's first byte. The low half is a number, or says that one follows.
typedef enum KeelTag {
    KEEL_TAG_SIMPLE,
    KEEL_TAG_NATURAL,
    KEEL_TAG_NEGATIVE,
    KEEL_TAG_STRING,
    KEEL_TAG_PREFAB_REF,
    KEEL_TAG_LIST,
    KEEL_TAG_TABLE,
    KEEL_TAG_STRUCT,
    KEEL_TAG_SET,
    KEEL_TAG_DERIVED_SET,
} KeelTag;

// The numbers that go with KEEL_TAG_SIMPLE.
enum {
    KEEL_SIMPLE_NIL,
    KEEL_SIMPLE_FALSE,
    KEEL_SIMPLE_TRUE,
    KEEL_SIMPLE_FLOAT,
    KEEL_SIMPLE_ACTOR,
    KEEL_SIMPLE_PLAYER,
};

enum { KEEL_NUMBER_FOLLOWS = 15 };

#define KEEL_ONE_NAN UINT64_C(0x7ff8000000000000)

// A key as it is stored. For an actor or a player, `value` is its id.
typedef struct KeelStoredKey {
    KeelReferenceKind kind;
    KeelValue value;
} KeelStoredKey;

int keel_stored_key_compare(KeelStoredKey a, KeelStoredKey b);

// What a table stands in for, and under `name` the type or the base, borrowed. KEEL_TAG_TABLE if
// it is only a table.
KeelTag keel_stand_in_tag(const KeelNode *table, KeelValue *name);

// The key that marks a stand-in for that tag.
const char *keel_stand_in_key(KeelTag tag);

// Replaces an owned stand-in, whose members are as real as they can be, with the real thing if
// there can be one. Leaves all else.
KeelStatus keel_stand_in_resolve(KeelMemory *memory, const KeelSchemas *schemas, KeelValue *value);
