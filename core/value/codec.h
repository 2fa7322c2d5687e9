// Values to and from bytes, the same on every machine. A value has exactly one encoding, whatever
// the order in which it was built. Encoded values can follow each other in a stream of any length.
// docs/save-format.md describes the bytes.
#pragma once

#include "core/base/buffer.h"
#include "core/value/reference.h"
#include "core/value/schemas.h"

enum { KEEL_CODEC_VERSION = 1 };

// A struct whose type is unknown, or no longer takes its fields, decodes as a stand-in: a table of
// those fields, with the type's name under KEEL_STRUCT_KEY. So does a set that holds one: a list,
// with its base's name ("" for any) under one of the other two keys. A stand-in encodes as what it
// stands for, so nothing is lost.
#define KEEL_STRUCT_KEY "keel:struct"
#define KEEL_SET_KEY "keel:set"
#define KEEL_DERIVED_SET_KEY "keel:derived_set"

// Zeroed knows no types, and refuses actors and players.
typedef struct KeelCodec {
    const KeelSchemas *schemas; // for decoding
    bool is_for_save;           // encoding leaves out the fields that say `save = false`
    void *context;

    // The stored id of an actor or a player: an integer or a string, which the codec only borrows,
    // or nil for one that is gone or left out. A message of failure reads on from the path to the
    // value: "is an actor, which ...".
    KeelStatus (*to_id)(void *context, KeelReference reference, KeelValue *id, KeelError *error);

    // The reverse, never asked about nil. 0 makes a reference that reads as nil.
    KeelStatus (*from_id)(void *context, KeelReferenceKind kind, KeelValue id,
                          KeelReference *reference, KeelError *error);
} KeelCodec;

// Appends one value. A message of failure has the path to the offender.
KeelStatus keel_codec_encode(const KeelCodec *codec, KeelBuffer *out, KeelValue value,
                             KeelError *error);

// What is left of a stream. The bytes are borrowed.
typedef struct KeelCodecInput {
    const char *bytes;
    size_t size;
} KeelCodecInput;

// Reads one value, and steps `input` over it. The bytes may be anything: KEEL_DAMAGED if they are
// no encoding or pass a value's limits, and KEEL_REFUSED if they are of a newer version.
KeelStatus keel_codec_decode(const KeelCodec *codec, KeelMemory *memory, KeelCodecInput *input,
                             KeelValue *value, KeelError *error);

// A copy in which each stand-in that `schemas` now has a fitting type for is the real thing.
// Fields that the type has gained hold their defaults. Fails only for lack of memory.
KeelStatus keel_codec_revive(KeelMemory *memory, const KeelSchemas *schemas, KeelValue value,
                             KeelValue *revived);
