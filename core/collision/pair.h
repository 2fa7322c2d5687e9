// X and Y, worked on together and without branches. A comparison gives all ones where it holds.
// For the ray's source file alone, which is why the names are short.
#pragma once

#include "core/base/arithmetic.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef double Pair __attribute__((vector_size(16)));
typedef int64_t Cell __attribute__((vector_size(16)));

enum { X, Y };

static inline Pair choose(Cell condition, Pair chosen, Pair other)
{
    return (Pair)(((Cell)chosen & condition) | ((Cell)other & ~condition));
}

// These two give `b` where `a` is NaN.
static inline Pair lesser(Pair a, Pair b)
{
#ifdef __SSE2__
    return _mm_min_pd(a, b);
#else
    return choose(a < b, a, b);
#endif
}

static inline Pair greater(Pair a, Pair b)
{
#ifdef __SSE2__
    return _mm_max_pd(a, b);
#else
    return choose(a > b, a, b);
#endif
}

static inline Pair swapped(Pair pair)
{
    return (Pair){pair[Y], pair[X]};
}

static inline Pair swapped_if(Cell condition, Pair pair)
{
    return choose(condition, swapped(pair), pair);
}

static inline Pair mirrored(Pair pair, Cell mirror)
{
    return (Pair)((Cell)pair ^ (mirror & INT64_MIN));
}

static inline Pair absolute(Pair pair)
{
    return (Pair)((Cell)pair & INT64_MAX);
}

// A sum with this has no fraction, and its last bits count in whole numbers. Before AVX-512, no
// instruction converts both halves at once.
static const Pair ROUNDER = {0x1.8p52, 0x1.8p52};

static inline Cell nearest_cell(Pair point)
{
    return (Cell)(point + ROUNDER) - (Cell)ROUNDER;
}

static inline Pair nearest_corner(Pair point)
{
    return point + ROUNDER - ROUNDER;
}

static inline Pair corner_of(Cell cell)
{
    return (Pair)(cell + (Cell)ROUNDER) - ROUNDER;
}
