// --listen, --connect and the flags that go with them.
#pragma once

#include "host/cli/command_line.h"

// KEEL_INVALID for flags that make no sense together.
KeelStatus net_flags_check(const NetFlags *flags, KeelError *error);

// Listens or connects, if asked to. Call it before the game loads, whose first line may ask which
// it is. False once the reason has been logged.
bool net_flags_apply(const NetFlags *flags, bool is_headless, Runtime *runtime);
