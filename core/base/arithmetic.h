// For inner loops, where fmin, fmax and floor would be calls. A NaN as the first argument gives
// the second.
#pragma once

#include <stdint.h>

static inline double keel_lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double keel_greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double keel_clamp(double value, double low, double high)
{
    return keel_lesser(keel_greater(value, low), high);
}

// The result must fit.
static inline int64_t keel_round_down(double value)
{
    int64_t whole = (int64_t)value;
    return whole - (value < (double)whole);
}
