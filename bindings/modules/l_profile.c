#include "bindings/modules/modules.h"
#include "bindings/runtime/tracing.h"
#include "bindings/runtime/watchdog.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/table_fields.h"

/// Finding where time and memory go.
/// @module profile

/// A stretch of a script in the trace. It ends when it is closed.
/// @class keel.Zone

/// @class keel.PackageUsage
/// @field name string
/// @field cpu_time number seconds that its own scripts have run
/// @field memory integer bytes: the sum of the next two
/// @field lua_memory integer bytes in its Lua state, garbage included
/// @field core_memory integer bytes that the core holds for it

// The one zone that stands for all while there is no trace.
enum { IDLE_ZONE = 1 };

static int close_zone(lua_State *L);

static const Class zone_class = {
    .name = "keel.Zone",
    .metamethods = (const luaL_Reg[]){{"__close", close_zone}, {NULL, NULL}},
};

static int close_zone(lua_State *L)
{
    const Runtime *runtime = package_of_vm(vm_of(L))->runtime;
    if (is_tracing(runtime)) {
        keel_trace_end_zone(runtime->trace, *(KeelSpan *)class_check(L, 1, &zone_class));
    }
    return 0;
}

/// Marks the rest of a block in the trace: `local _ <close> = profile.zone "name"`. Without
/// `--trace` it records nothing and makes no garbage.
/// @param name string
/// @return keel.Zone zone
static int l_profile_zone(lua_State *L)
{
    KeelTraceLabel label = {.category = "zone"};
    label.name = check_string(L, 1, &label.name_size);
    const Package *package = package_of_vm(vm_of(L));
    if (!is_tracing(package->runtime)) {
        lua_pushvalue(L, lua_upvalueindex(IDLE_ZONE));
        return 1;
    }
    label.package = package->vm.name;
    KeelSpan *span = class_new(L, &zone_class, sizeof *span, 0);
    *span = keel_trace_begin_zone(package->runtime->trace, label);
    return 1;
}

static void push_usage(lua_State *L, Package *package)
{
    const Vm *vm = &package->vm;
    size_t lua_bytes = vm->lua_bytes;
    size_t core_bytes = keel_memory_used(vm->memory);
    lua_createtable(L, 0, 5);
    set_text_field(L, "name", vm->name);
    set_number_field(L, "cpu_time", watchdog_usage(package).own_seconds);
    set_count_field(L, "memory", lua_bytes + core_bytes);
    set_count_field(L, "lua_memory", lua_bytes);
    set_count_field(L, "core_memory", core_bytes);
}

/// The CPU time and memory of each package, in load order.
/// @return keel.PackageUsage[] packages
static int l_profile_packages(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    lua_createtable(L, (int)runtime->packages.count, 0);
    for (size_t i = 0; i < runtime->packages.count; i++) {
        push_usage(L, runtime->packages.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

/// What the core holds for no one package, such as loaded assets and connections.
/// @return integer bytes
static int l_profile_shared_memory(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)keel_memory_used(runtime_of(L)->memory));
    return 1;
}

static int open_profile(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"zone", l_profile_zone},
        {"packages", l_profile_packages},
        {"shared_memory", l_profile_shared_memory},
        {NULL, NULL},
    };
    luaL_newlibtable(L, functions);
    class_new(L, &zone_class, sizeof(KeelSpan), 0);
    luaL_setfuncs(L, functions, 1);
    return 1;
}

const Module profile_module = {.name = "profile", .open = open_profile};
