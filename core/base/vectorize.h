// Vector instructions, chosen at run time. Each use has a plain twin with the very same results.
// The sanitizer build takes the twins, so that the tests run both.
#pragma once

#include <stdbool.h>

#if defined(__x86_64__) && !defined(KEEL_NO_VECTORS)
#include <immintrin.h>

// Marks a function that may be called only if keel_has_avx512.
#define KEEL_AVX512 __attribute__((target("avx512f,avx512dq,avx512vl,bmi,bmi2,popcnt")))

static inline bool keel_has_avx512(void)
{
    return __builtin_cpu_supports("avx512dq");
}

// Likewise, for the many processors that have only this.
#define KEEL_AVX2 __attribute__((target("avx2,bmi,bmi2")))

static inline bool keel_has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#endif
