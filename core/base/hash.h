// Hashes for tables in memory. Nothing stored may depend on them.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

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

// For keys that a stranger may choose: which of them collide depends on the secret.

// Both halves of the full product count, so no change to the input has a known effect.
static inline uint64_t keel_hash_secret_integer(uint64_t secret, uint64_t value)
{
    __extension__ typedef unsigned __int128 Product;
    Product product = (Product)(value ^ secret) * (keel_hash_integer(~secret) | 1);
    return keel_hash_integer((uint64_t)product ^ (uint64_t)(product >> 64));
}

static inline uint64_t keel_hash_secret_bytes(uint64_t secret, const char *bytes, size_t size)
{
    uint64_t hash = keel_hash_integer(secret + size);
    for (; size >= sizeof hash; bytes += sizeof hash, size -= sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes, sizeof word);
        hash = keel_hash_secret_integer(secret, hash + word);
    }
    uint64_t rest = 0;
    for (size_t i = 0; i < size; i++) {
        rest = rest << 8 | (unsigned char)bytes[i];
    }
    return keel_hash_secret_integer(secret, hash + rest);
}
