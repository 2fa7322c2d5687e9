// Names as scripts give them: one without a colon is of the calling package.
#pragma once

#include "bindings/vm/vm.h"

#include <string.h>

// Pushes "package:name". Unlike keel_full_name, it takes a name of any length.
static inline const char *push_full_name(lua_State *L, const char *name)
{
    const char *package = vm_of(L)->name;
    return strchr(name, ':') ? lua_pushstring(L, name) : lua_pushfstring(L, "%s:%s", package, name);
}
