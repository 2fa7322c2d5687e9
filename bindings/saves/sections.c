#include "bindings/saves/sections.h"

#include "bindings/saves/levels.h"
#include "bindings/saves/snapshots.h"
#include "bindings/saves/storage.h"
#include "core/value/codec.h"

// Each step goes through them in this order.
static const Section *const SECTIONS[] = {
    &actors_section, &clock_section, &players_section, &tilemaps_section, &storage_section,
};

enum { SECTION_COUNT = KEEL_COUNT(SECTIONS) };

static const KeelCodec PLAIN = {0};

Saves *saves_of(const Runtime *runtime)
{
    Saves *saves = runtime_state(runtime, &save_module);
    saves->slots.user_folder = runtime->user_folder;
    return saves;
}

static KeelStatus put(KeelBuffer *out, KeelValue value, KeelError *error)
{
    KeelStatus status = keel_codec_encode(&PLAIN, out, value, error);
    keel_value_release(value);
    return status;
}

static KeelStatus put_text(KeelBuffer *out, const char *text, KeelError *error)
{
    KeelValue string = {0};
    if (keel_string_new(out->memory, text, strlen(text), &string) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    return put(out, string, error);
}

KeelStatus section_put(SaveWriter *writer, KeelValue value, KeelError *error)
{
    return put(&writer->out, value, error);
}

KeelStatus section_put_text(SaveWriter *writer, const char *text, KeelError *error)
{
    return put_text(&writer->out, text, error);
}

bool section_has_rows(const SectionValues *section, const KeelType *types, size_t width)
{
    for (size_t i = 0; i < section->values.count; i++) {
        if (section->values.items[i].type != types[i % width]) {
            return false;
        }
    }
    return section->values.count % width == 0;
}

static KeelStatus write_section(SaveWriter *writer, const Section *section, KeelBuffer *body,
                                KeelError *error)
{
    keel_buffer_truncate(&writer->out, 0);
    KeelStatus status = section->write(writer, error);
    if (status == KEEL_OK) {
        status = put_text(body, section->name, error);
    }
    if (status == KEEL_OK) {
        status = put(body, keel_integer((int64_t)writer->out.size), error);
    }
    keel_buffer_append(body, keel_buffer_text(&writer->out), writer->out.size);
    return status;
}

KeelStatus save_encode(Runtime *runtime, KeelSlotJob *job, KeelError *error)
{
    SaveWriter writer = {.runtime = runtime, .out.memory = runtime->memory};
    const char *level = levels_of(runtime)->current;
    KeelStatus status = put_text(&job->summary, level ? level : "", error);
    if (status == KEEL_OK) {
        status = keel_capture_open(runtime_stage(runtime, runtime->memory), NULL, &writer.capture,
                                   error);
    }
    for (size_t i = 0; i < SECTION_COUNT && status == KEEL_OK; i++) {
        status = write_section(&writer, SECTIONS[i], &job->body, error);
    }
    const KeelBuffer *unknown = &saves_of(runtime)->unknown_sections;
    keel_buffer_append(&job->body, keel_buffer_text(unknown), unknown->size);
    keel_capture_close(writer.capture);
    keel_buffer_free(&writer.out);
    return status == KEEL_OK && job->body.failed ? keel_fail_memory(error) : status;
}

static KeelStatus take(Runtime *runtime, KeelCodecInput *input, KeelType type, KeelValue *value,
                       KeelError *error)
{
    KeelStatus status = keel_codec_decode(&PLAIN, runtime->memory, input, value, error);
    if (status == KEEL_OK && value->type != type) {
        status = keel_fail(error, KEEL_DAMAGED, "%s expected, got %s", keel_type_name(type),
                           keel_type_name(value->type));
        keel_value_release(*value);
        *value = (KeelValue){0};
    }
    return status;
}

KeelStatus save_decode_level(Runtime *runtime, const KeelSlotJob *job, KeelValue *level,
                             KeelError *error)
{
    KeelCodecInput input = {keel_buffer_text(&job->summary), job->summary.size};
    return take(runtime, &input, KEEL_STRING, level, error);
}

typedef struct SaveReader {
    Runtime *runtime;
    KeelRestore *restore;
    SectionValues sections[SECTION_COUNT];
    KeelBuffer unknown;
} SaveReader;

static KeelStatus decode_values(SectionValues *section, KeelCodecInput input, KeelError *error)
{
    KeelMemory *memory = section->runtime->memory;
    KeelStatus status = KEEL_OK;
    while (input.size > 0 && status == KEEL_OK) {
        KeelValue value = {0};
        status = keel_codec_decode(&PLAIN, memory, &input, &value, error);
        if (status == KEEL_OK && !keel_array_push(memory, &section->values, value)) {
            keel_value_release(value);
            status = keel_fail_memory(error);
        }
    }
    return status;
}

static KeelStatus read_section(SaveReader *reader, KeelCodecInput *input, KeelError *error)
{
    const char *start = input->bytes;
    KeelValue name = {0};
    KeelValue size = {0};
    KeelStatus status = take(reader->runtime, input, KEEL_STRING, &name, error);
    if (status != KEEL_OK) {
        return status;
    }
    size_t index = 0;
    while (index < SECTION_COUNT && strcmp(SECTIONS[index]->name, name.string->bytes) != 0) {
        index++;
    }
    keel_value_release(name);
    status = take(reader->runtime, input, KEEL_INTEGER, &size, error);
    if (status != KEEL_OK) {
        return status;
    }
    if ((uint64_t)size.integer > input->size) {
        return keel_fail(error, KEEL_DAMAGED, "a section is longer than the save");
    }
    KeelCodecInput values = {input->bytes, (size_t)size.integer};
    input->bytes += values.size;
    input->size -= values.size;
    if (index < SECTION_COUNT) {
        return decode_values(&reader->sections[index], values, error);
    }
    keel_buffer_append(&reader->unknown, start, (size_t)(input->bytes - start));
    return reader->unknown.failed ? keel_fail_memory(error) : KEEL_OK;
}

static KeelStatus build(SaveReader *reader, const KeelBuffer *body, KeelError *error)
{
    Runtime *runtime = reader->runtime;
    KeelStatus status =
        keel_restore_open(runtime_stage(runtime, runtime->memory), &reader->restore, error);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        reader->sections[i] = (SectionValues){.runtime = runtime, .restore = reader->restore};
    }
    KeelCodecInput input = {body->bytes, body->size};
    while (input.size > 0 && status == KEEL_OK) {
        status = read_section(reader, &input, error);
    }
    for (size_t i = 0; i < SECTION_COUNT && status == KEEL_OK; i++) {
        status = SECTIONS[i]->prepare ? SECTIONS[i]->prepare(&reader->sections[i], error) : KEEL_OK;
    }
    if (status == KEEL_OK) {
        status = keel_restore_build(reader->restore, error);
    }
    for (size_t i = 0; i < SECTION_COUNT && status == KEEL_OK; i++) {
        status = SECTIONS[i]->check ? SECTIONS[i]->check(&reader->sections[i], error) : KEEL_OK;
    }
    return status;
}

static const KeelActorIds *settle(Runtime *runtime, void *context)
{
    SaveReader *reader = context;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (SECTIONS[i]->clear) {
            SECTIONS[i]->clear(&reader->sections[i]);
        }
    }
    const KeelActorIds *actors = keel_restore_commit(reader->restore);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (SECTIONS[i]->apply) {
            SECTIONS[i]->apply(&reader->sections[i]);
        }
    }
    Saves *saves = saves_of(runtime);
    KeelBuffer old = saves->unknown_sections;
    saves->unknown_sections = reader->unknown;
    reader->unknown = old;
    callbacks_call(runtime, &saves->on_read, push_saved_version, NULL);
    return actors;
}

KeelStatus save_arrive(Passage *passage, const KeelBuffer *body, KeelError *error)
{
    Runtime *runtime = passage->entry.package->runtime;
    SaveReader reader = {.runtime = runtime, .unknown.memory = runtime->memory};
    Arrival arrival = {runtime->world->core.last_serial, true, settle, &reader};
    KeelStatus status = build(&reader, body, error);
    if (status == KEEL_OK) {
        passage_arrive(passage, &arrival);
    }
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (SECTIONS[i]->close) {
            SECTIONS[i]->close(runtime);
        }
    }
    keel_restore_close(reader.restore);
    keel_buffer_free(&reader.unknown);
    for (SectionValues *section = reader.sections; section < reader.sections + SECTION_COUNT;
         section++) {
        for (size_t i = 0; i < section->values.count; i++) {
            keel_value_release(section->values.items[i]);
        }
        keel_array_free(&section->values);
    }
    return status;
}
