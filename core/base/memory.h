// Every allocation is charged to an account, so that a package answers for what the core holds
// on its behalf. A block remembers its account: freeing needs nothing but the block.
// All of this may be called from any thread, if the allocator may.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Like realloc, and told the old size. A new size of 0 frees the block and returns NULL.
typedef struct KeelAllocator {
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);
    void *context;
    uint64_t hash_secret; // keeps others from choosing keys that collide; see keel_memory_secret
} KeelAllocator;

extern const KeelAllocator keel_system_allocator;

typedef struct KeelMemory KeelMemory;

// NULL when out of memory. Blocks may outlive the close: the account goes with the last of them.
KeelMemory *keel_memory_open(KeelAllocator allocator);
void keel_memory_close(KeelMemory *memory);

// Bytes in use, with each block's bookkeeping.
size_t keel_memory_used(const KeelMemory *memory);

// Refuses whatever would take the account beyond `bytes`; 0 is no limit. Threads that allocate at
// the same moment may each pass it by one block.
void keel_memory_set_limit(KeelMemory *memory, size_t bytes);

// Whether the limit has refused anything since it was set.
bool keel_memory_was_refused(const KeelMemory *memory);

// For the hashes of tables that are kept on this account. Nothing else may depend on it.
uint64_t keel_memory_secret(const KeelMemory *memory);

// The account that a block is charged to.
KeelMemory *keel_memory_of(const void *block);

// A zeroed block, or NULL.
void *keel_allocate(KeelMemory *memory, size_t size);

// Resizes a block, or makes one from NULL; new bytes are not zeroed. An existing block stays on
// its own account. On failure returns NULL, and the old block is still good.
void *keel_reallocate(KeelMemory *memory, void *block, size_t size);

// A copy of `size` bytes with a NUL after them, or NULL.
char *keel_copy_bytes(KeelMemory *memory, const void *bytes, size_t size);
char *keel_copy_text(KeelMemory *memory, const char *text);

// Harmless on NULL.
void keel_free(void *block);
