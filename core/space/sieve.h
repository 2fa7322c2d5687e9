// The innermost loop of a search.
#pragma once

#include "core/base/vectorize.h"
#include "core/space/query.h"

// How many hits beyond the last a sieve may write.
enum { KEEL_SIEVE_OVERRUN = 8 };

// Writes the points that lie in the area to `hits`, in order, and returns how many.
size_t keel_sieve(const KeelArea *area, const KeelVec2 *points, const KeelActorId *actors,
                  size_t count, KeelHit *hits);

#ifdef KEEL_AVX2
// What keel_sieve may choose for a circle and at least four points. A test calls it directly.
KEEL_AVX2 size_t keel_sieve_circle_avx2(const KeelArea *area, const KeelVec2 *points,
                                        const KeelActorId *actors, size_t count, KeelHit *hits);
#endif
