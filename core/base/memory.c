#include "core/base/memory.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct KeelMemory {
    KeelAllocator allocator;
    // The bytes in use, plus OPEN_WEIGHT until the account is closed. Zero means unreachable.
    atomic_size_t weight;
    atomic_size_t limit;
    atomic_bool was_refused;
};

enum { OPEN_WEIGHT = 1 };

typedef struct Header {
    alignas(max_align_t) KeelMemory *memory;
    size_t size; // with this header
} Header;

static void *system_resize(void *context, void *block, size_t old_size, size_t new_size)
{
    (void)context;
    (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

const KeelAllocator keel_system_allocator = {.resize = system_resize};

KeelMemory *keel_memory_open(KeelAllocator allocator)
{
    KeelMemory *memory = allocator.resize(allocator.context, NULL, 0, sizeof *memory);
    if (memory) {
        memory->allocator = allocator;
        atomic_init(&memory->weight, OPEN_WEIGHT);
        atomic_init(&memory->limit, 0);
        atomic_init(&memory->was_refused, false);
    }
    return memory;
}

uint64_t keel_memory_secret(const KeelMemory *memory)
{
    return memory->allocator.hash_secret;
}

static void lighten(KeelMemory *memory, size_t weight)
{
    if (atomic_fetch_sub(&memory->weight, weight) == weight) {
        memory->allocator.resize(memory->allocator.context, memory, sizeof *memory, 0);
    }
}

void keel_memory_close(KeelMemory *memory)
{
    if (memory) {
        lighten(memory, OPEN_WEIGHT);
    }
}

size_t keel_memory_used(const KeelMemory *memory)
{
    return atomic_load(&memory->weight) - OPEN_WEIGHT;
}

void keel_memory_set_limit(KeelMemory *memory, size_t bytes)
{
    atomic_store(&memory->limit, bytes);
    atomic_store(&memory->was_refused, false);
}

bool keel_memory_was_refused(const KeelMemory *memory)
{
    return atomic_load(&memory->was_refused);
}

static bool may_grow(KeelMemory *memory, size_t growth)
{
    size_t limit = atomic_load(&memory->limit);
    if (limit > 0 && keel_memory_used(memory) + growth > limit) {
        atomic_store(&memory->was_refused, true);
        return false;
    }
    return true;
}

KeelMemory *keel_memory_of(const void *block)
{
    return ((const Header *)block - 1)->memory;
}

void *keel_reallocate(KeelMemory *memory, void *block, size_t size)
{
    if (size > PTRDIFF_MAX - sizeof(Header)) {
        return NULL;
    }
    Header *old = block ? (Header *)block - 1 : NULL;
    KeelMemory *account = old ? old->memory : memory;
    size_t old_size = old ? old->size : 0;
    size_t new_size = sizeof(Header) + size;
    if (new_size > old_size && !may_grow(account, new_size - old_size)) {
        return NULL;
    }
    Header *header = account->allocator.resize(account->allocator.context, old, old_size, new_size);
    if (!header) {
        return NULL;
    }
    *header = (Header){account, new_size};
    atomic_fetch_add(&account->weight, new_size - old_size); // wraps as needed when shrinking
    return header + 1;
}

void *keel_allocate(KeelMemory *memory, size_t size)
{
    void *block = keel_reallocate(memory, NULL, size);
    return block ? memset(block, 0, size) : NULL;
}

char *keel_copy_bytes(KeelMemory *memory, const void *bytes, size_t size)
{
    char *copy = keel_reallocate(memory, NULL, size + 1);
    if (!copy) {
        return NULL;
    }
    if (size > 0) {
        memcpy(copy, bytes, size);
    }
    copy[size] = '\0';
    return copy;
}

char *keel_copy_text(KeelMemory *memory, const char *text)
{
    return keel_copy_bytes(memory, text, strlen(text));
}

void keel_free(void *block)
{
    if (!block) {
        return;
    }
    Header *header = (Header *)block - 1;
    KeelMemory *memory = header->memory;
    size_t size = header->size;
    memory->allocator.resize(memory->allocator.context, header, size, 0);
    lighten(memory, size);
}
