#include "bindings/vm/place.h"

#include <string.h>

const char *place_intern(Vm *vm, const char *source)
{
    size_t size = strlen(source);
    char *kept = keel_map_get(&vm->sources, source, size);
    if (kept) {
        return kept;
    }
    kept = keel_copy_bytes(vm->memory, source, size);
    if (!kept || !keel_map_put(vm->memory, &vm->sources, kept, size, kept)) {
        keel_free(kept);
        return "?";
    }
    return kept;
}

Place place_of_caller(lua_State *L)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (frame.currentline > 0) {
            // Lua's short form cuts a long path, and stands in for the text of a loaded string.
            const char *source = frame.source[0] == '@' ? frame.source + 1 : frame.short_src;
            return (Place){place_intern(vm_of(L), source), frame.currentline};
        }
    }
    return (Place){"?", 0};
}
