// Whatever decodes must encode as the same bytes.
#include "core/value/codec.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    static const char *const seeds[] = {
        "\x01\x54\x01\x2f\x85\x01\x32hi\x41p",
        "\x01\x62\x51\x03zzzzzzzz\x17\x04\x11\x05\x31p\x02",
        "\x01\x81\x33m:A\x72\x33m:B\x31x\x11\x31y\x51\x71\x33m:C\x31z\x02",
    };
    if (index < 3) {
        keel_buffer_append_text(out, seeds[index]);
    }
    return index < 3;
}

// `context` is an array of the ids that were read, by serial.
enum { ID_LIMIT = 64 };

static KeelStatus to_id(void *context, KeelReference reference, KeelValue *id, KeelError *error)
{
    (void)error;
    *id = ((KeelValue *)context)[keel_reference_serial(reference)];
    return KEEL_OK;
}

static KeelStatus from_id(void *context, KeelReferenceKind kind, KeelValue id,
                          KeelReference *reference, KeelError *error)
{
    KeelValue *ids = context;
    for (size_t serial = 1; serial < ID_LIMIT; serial++) {
        if (ids[serial].type == KEEL_NIL) {
            ids[serial] = keel_value_retain(id);
            *reference = keel_reference_make(kind, 0, serial);
            return KEEL_OK;
        }
    }
    return keel_fail(error, KEEL_TOO_LARGE, "too many ids");
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    KeelValue ids[ID_LIMIT] = {0};
    KeelCodec codec = {.context = ids, .to_id = to_id, .from_id = from_id};
    KeelCodecInput input = {bytes, size};
    KeelValue value = {0};
    KeelBuffer again = {.memory = memory};
    KeelError error;
    if (keel_codec_decode(&codec, memory, &input, &value, &error) == KEEL_OK) {
        KeelStatus status = keel_codec_encode(&codec, &again, value, &error);
        FUZZ_CHECK(status == KEEL_NO_MEMORY ||
                   (status == KEEL_OK && again.size == size - input.size &&
                    memcmp(again.bytes, bytes, again.size) == 0));
    }
    keel_buffer_free(&again);
    keel_value_release(value);
    for (size_t i = 0; i < ID_LIMIT; i++) {
        keel_value_release(ids[i]);
    }
}
