// The machine's files and zips.
#pragma once

#include "core/base/file_system.h"

// It holds no state, so there is nothing to close.
KeelFileSystem host_file_system(void);
