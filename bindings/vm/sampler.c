#include "bindings/vm/sampler.h"

#include "core/base/hash.h"

#include <stdlib.h>

// A line has its own copy of the names, since its package may go first. NULL when out of memory.
static SampledLine *find_line(Sampler *sampler, const char *package, Place place)
{
    size_t package_size = strlen(package) + 1;
    size_t source_size = strlen(place.source) + 1;
    uint64_t key = keel_hash_integer(keel_hash_bytes(package, package_size) + (uint64_t)place.line);
    key ^= keel_hash_bytes(place.source, source_size);
    SampledLine *line = keel_map_get_id(&sampler->by_place, key);
    if (line || !keel_array_reserve(sampler->memory, &sampler->lines, sampler->lines.count + 1)) {
        return line;
    }
    line = keel_map_allocate_id(sampler->memory, &sampler->by_place, key,
                                sizeof *line + package_size + source_size);
    if (!line) {
        return NULL;
    }
    char *names = (char *)(line + 1);
    line->package = memcpy(names, package, package_size);
    line->source = memcpy(names + package_size, place.source, source_size);
    line->line = place.line;
    sampler->lines.items[sampler->lines.count++] = line;
    return line;
}

void sampler_place(VmCall *call, Place place)
{
    int count = atomic_exchange(&call->samples, 0);
    Sampler *sampler = call->vm->group->sampler;
    SampledLine *line = sampler ? find_line(sampler, call->vm->name, place) : NULL;
    if (line) {
        line->count += (uint64_t)count;
    }
}

static int compare_lines(const void *first, const void *second)
{
    const SampledLine *a = *(SampledLine *const *)first;
    const SampledLine *b = *(SampledLine *const *)second;
    if (a->count != b->count) {
        return a->count > b->count ? -1 : 1;
    }
    int order = strcmp(a->package, b->package);
    order = order != 0 ? order : strcmp(a->source, b->source);
    return order != 0 ? order : a->line - b->line;
}

void sampler_sort(Sampler *sampler)
{
    if (sampler->lines.count > 0) {
        qsort(sampler->lines.items, sampler->lines.count, sizeof(SampledLine *), compare_lines);
    }
}

void sampler_clear(Sampler *sampler)
{
    keel_map_free_with_values(&sampler->by_place);
    keel_array_free(&sampler->lines);
    *sampler = (Sampler){.memory = sampler->memory};
}
