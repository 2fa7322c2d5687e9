// Ending a mod while the game goes on.
#pragma once

#include "bindings/runtime/package.h"

// The mod runs no more Lua, even in frames on the stack, and all that it added is released. So it
// is with every mod that needs it. The log gets "the mod NAME was stopped: REASON" for each, and
// the packages are freed between frames. Harmless on one that has stopped. It does not raise, but
// may run other packages' scripts, so call it only where any entry may be released.
void mod_stop(Package *mod, const char *reason);

// The same at the game's wish, which is no error.
void mod_unload(Package *mod);
