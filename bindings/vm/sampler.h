// Counting where scripts are when the alarm samples them.
#pragma once

#include "bindings/vm/place.h"
#include "core/base/array.h"

typedef struct SampledLine {
    const char *package;
    const char *source; // "?", with line 0, for samples that no line answers for
    int line;
    uint64_t count;
} SampledLine;

// Zeroed but for `memory` is empty.
typedef struct Sampler {
    KeelMemory *memory;
    KeelMap by_place;
    KEEL_ARRAY(SampledLine *) lines;
    volatile uint64_t outside; // counted by the alarm
} Sampler;

// Counts the samples that the alarm has left with the call. Does not raise.
void sampler_place(VmCall *call, Place place);

// Puts the most sampled lines first.
void sampler_sort(Sampler *sampler);

void sampler_clear(Sampler *sampler);
