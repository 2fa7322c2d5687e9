// The mean of fractions from 0 to 1 that come and go. The sum is kept in fixed point, so taking a
// fraction out undoes adding it, and no history of changes leaves a trace. Zeroed is empty.
#pragma once

#include <stdint.h>

enum { KEEL_MEAN_DIGITS = 4 };

typedef struct KeelMean {
    uint64_t sums[KEEL_MEAN_DIGITS]; // of each digit in base 2^32, the most significant first
    uint32_t count;
} KeelMean;

void keel_mean_add(KeelMean *mean, double fraction);

// The fraction must be one that was added.
void keel_mean_remove(KeelMean *mean, double fraction);

// Needs a count above 0. Exact wherever a double can hold the result, down to 2^-128.
double keel_mean_value(const KeelMean *mean);
