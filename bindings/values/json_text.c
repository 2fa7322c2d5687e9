#include "bindings/values/json_text.h"

#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "core/value/json.h"

int push_json(lua_State *L, const char *bytes, size_t size, const char *name)
{
    KeelValue *value = push_value_guard(L);
    int guard = lua_gettop(L);
    KeelError error;
    KeelStatus status = keel_json_decode(vm_of(L)->memory, bytes, size, value, &error);
    check_memory(L, status != KEEL_NO_MEMORY);
    if (status != KEEL_OK) {
        if (name) {
            keel_error_set(&error, "%s: %s", name, error.message);
        }
        lua_pop(L, 1);
        return push_failure(L, error.message);
    }
    push_value(L, *value);
    close_value_guard(L, guard);
    lua_remove(L, guard);
    return 1;
}
