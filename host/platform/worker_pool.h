// The platform's worker threads: one to a core, each started when there is first work for it.
#pragma once

#include "core/base/memory.h"
#include "core/base/workers.h"

// False when out of memory.
bool worker_pool_open(KeelMemory *memory, KeelWorkers *workers);

// Ends the threads. Every job must have been withdrawn or collected. Harmless on zeroed workers.
void worker_pool_close(KeelWorkers *workers);
