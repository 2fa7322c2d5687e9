// Numbers for things that are added and removed again.
#pragma once

#include <stdint.h>

// Unique in the process, across threads and runtimes. Later ones are greater. Zero is "none".
typedef uint64_t KeelHandle;

KeelHandle keel_handle_generate(void);
