// The body of a save is a run of named sections, each a stream of plain values. To add one, write
// a Section and list it in sections.c. docs/save-format.md says what each holds.
#pragma once

#include "bindings/runtime/callbacks.h"
#include "core/save/slots.h"
#include "core/save/snapshot.h"

// The state of save_module.
typedef struct Saves {
    KeelSlots slots;
    Callbacks on_read;
    KeelBuffer unknown_sections; // of the last save to be read, for the next to be written
    bool is_closed;              // the run is ending, and so are its actors
} Saves;

typedef struct SaveWriter {
    Runtime *runtime;
    KeelCapture *capture;
    KeelBuffer out;
} SaveWriter;

// A section as it was read; empty if the save has none. Its values are not trusted.
typedef struct SectionValues {
    Runtime *runtime;
    KeelRestore *restore;
    KEEL_ARRAY(KeelValue) values; // a step may put others in their place, for the next
} SectionValues;

// No step raises, and any but `write` may be NULL.
typedef struct Section {
    const char *name;
    KeelStatus (*write)(SaveWriter *writer, KeelError *error);

    // Before and after the actors are built. They change nothing that a script can see.
    KeelStatus (*prepare)(SectionValues *section, KeelError *error);
    KeelStatus (*check)(SectionValues *section, KeelError *error);

    // Once the old actors have ended: before the new ones are listed, and after.
    void (*clear)(SectionValues *section);
    void (*apply)(SectionValues *section);

    // Frees what the other steps left, however far the read came.
    void (*close)(const Runtime *runtime);
} Section;

extern const Section actors_section;
extern const Section clock_section;
extern const Section players_section;
extern const Section storage_section;
extern const Section tilemaps_section;

extern const Module save_module;

Saves *saves_of(const Runtime *runtime);

// Appends a plain value to the section, and releases it.
KeelStatus section_put(SaveWriter *writer, KeelValue value, KeelError *error);
KeelStatus section_put_text(SaveWriter *writer, const char *text, KeelError *error);

// Whether the values come in whole rows of these types.
bool section_has_rows(const SectionValues *section, const KeelType *types, size_t width);

// Fills the job's summary and body from the world as it is. Runs no script.
KeelStatus save_encode(Runtime *runtime, KeelSlotJob *job, KeelError *error);

// The name of the level that a save was made in: a string, which is empty for none.
KeelStatus save_decode_level(Runtime *runtime, const KeelSlotJob *job, KeelValue *level,
                             KeelError *error);

// Builds the world of a save and arrives in it, or fails and changes nothing.
struct Passage;
KeelStatus save_arrive(struct Passage *passage, const KeelBuffer *body, KeelError *error);
