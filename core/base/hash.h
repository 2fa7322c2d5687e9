// Hashes for tables in memory. Nothing stored may depend on them.
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t keel_hash_integer(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15U;
    value ^= value >> 32;
    value *= 0x9e3779b97f4a7c15U;
    return value ^ (value >> 29);
}

static inline uint64_t keel_hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325U; // FNV-1a
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    }
    return keel_hash_integer(hash);
}
