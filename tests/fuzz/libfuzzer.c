// libFuzzer's way into a target. It writes the seeds into the corpus, which is the last argument.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size);

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    KeelBuffer seed = {.memory = keel_memory_open(keel_system_allocator)};
    for (size_t i = 0; fuzz_seed(i, &seed); i++) {
        char path[FILENAME_MAX];
        (void)snprintf(path, sizeof path, "%s/seed%zu", (*arguments)[*count - 1], i);
        FILE *file = fopen(path, "wb");
        if (file) {
            FUZZ_CHECK(fwrite(seed.bytes, 1, seed.size, file) == seed.size && fclose(file) == 0);
        }
        keel_buffer_free(&seed);
    }
    keel_memory_close(seed.memory);
    return 0;
}

int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size)
{
    KeelMemory *memory = keel_memory_open(keel_system_allocator);
    fuzz_run(memory, (const char *)bytes, size);
    FUZZ_CHECK(keel_memory_used(memory) == 0);
    keel_memory_close(memory);
    return 0;
}
