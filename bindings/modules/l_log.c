#include "bindings/modules/modules.h"
#include "bindings/runtime/globals.h"

/// Entries for the log, which goes to standard error. Each carries its package's name. Arguments
/// are shown as `tostring` gives them, with spaces between.
/// @module log

static int write_entry(lua_State *L, KeelLogLevel level)
{
    push_joined_arguments(L, " ");
    size_t size = 0;
    const char *text = lua_tolstring(L, -1, &size);
    const Vm *vm = vm_of(L);
    const KeelOutput *output = &vm->group->platform->output;
    output->log(output->context, level, vm->name, text, size);
    return 0;
}

/// Logs a detail for whoever works on the package.
/// @param ... any
static int l_log_debug(lua_State *L)
{
    return write_entry(L, KEEL_LOG_DEBUG);
}

/// Logs something that happened.
/// @param ... any
static int l_log_info(lua_State *L)
{
    return write_entry(L, KEEL_LOG_INFO);
}

/// Logs something that looks wrong.
/// @param ... any
static int l_log_warn(lua_State *L)
{
    return write_entry(L, KEEL_LOG_WARNING);
}

/// Logs a failure. It does not raise, and leaves the exit status alone.
/// @param ... any
static int l_log_error(lua_State *L)
{
    return write_entry(L, KEEL_LOG_ERROR);
}

static int open_log(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"debug", l_log_debug}, {"info", l_log_info}, {"warn", l_log_warn},
        {"error", l_log_error}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module log_module = {.name = "log", .open = open_log};
