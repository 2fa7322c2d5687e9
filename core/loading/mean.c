#include "core/loading/mean.h"

#define BASE 0x1p32

static uint64_t take_digit(double *fraction)
{
    uint64_t digit = (uint64_t)(*fraction * BASE);
    *fraction = *fraction * BASE - (double)digit;
    return digit;
}

void keel_mean_add(KeelMean *mean, double fraction)
{
    for (int i = 0; i < KEEL_MEAN_DIGITS; i++) {
        mean->sums[i] += take_digit(&fraction);
    }
    mean->count++;
}

void keel_mean_remove(KeelMean *mean, double fraction)
{
    for (int i = 0; i < KEEL_MEAN_DIGITS; i++) {
        mean->sums[i] -= take_digit(&fraction);
    }
    mean->count--;
}

// Dividing before rounding is what makes the mean of equal fractions equal to them.
double keel_mean_value(const KeelMean *mean)
{
    KeelMean quotient = *mean;
    uint64_t *digits = quotient.sums;
    for (int i = KEEL_MEAN_DIGITS - 1; i > 0; i--) {
        digits[i - 1] += digits[i] >> 32;
        digits[i] &= UINT32_MAX;
    }
    uint64_t remainder = 0;
    for (int i = 0; i < KEEL_MEAN_DIGITS; i++) {
        uint64_t dividend = (remainder << 32) + digits[i];
        digits[i] = dividend / mean->count;
        remainder = dividend % mean->count;
    }
    double value = 0;
    for (int i = KEEL_MEAN_DIGITS - 1; i >= 0; i--) {
        value = (value + (double)digits[i]) / BASE;
    }
    return value;
}
