#include "bindings/runtime/calls.h"

#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/report.h"
#include "core/base/hash.h"

#include <stdio.h>
#include <stdlib.h>

// The arguments on their way in, and then the results on their way out. It is userdata of the
// caller, so that an error in either state leaks nothing.
typedef KEEL_ARRAY(KeelValue) Parcel;

typedef struct Crossing {
    PackageCall call;
    Parcel *parcel;
} Crossing;

static void empty_parcel(Parcel *parcel)
{
    while (parcel->count > 0) {
        keel_value_release(parcel->items[--parcel->count]);
    }
}

static int collect_parcel(lua_State *L)
{
    Parcel *parcel = lua_touserdata(L, 1);
    empty_parcel(parcel);
    keel_array_free(parcel);
    return 0;
}

static const Class parcel_class = {
    .name = "parcel",
    .metamethods = (const luaL_Reg[]){{"__gc", collect_parcel}, {0}},
};

// Copies `count` values, from `first` up. `noun` is "argument" or "result".
static void pack(lua_State *L, const Crossing *crossing, int first, int count, const char *noun)
{
    Parcel *parcel = crossing->parcel;
    check_stack(L, LUA_MINSTACK, NULL);
    check_memory(L, keel_array_reserve(vm_of(L)->memory, parcel, (size_t)count));
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        char label[200];
        label[0] = '\0';
        if (lua_type(L, first + i) > LUA_TNUMBER) { // what can be refused
            (void)snprintf(label, sizeof label, "%s %d of '%s'", noun, i + 1, crossing->call.name);
        }
        KeelValue value = check_named_value(L, first + i, label[0] ? label : NULL);
        parcel->items[parcel->count++] = keel_value_retain(value);
        close_value_guard(L, -1);
        lua_pop(L, 1);
        size += keel_value_size(value);
        if (size > KEEL_VALUE_SIZE_LIMIT) {
            raise_error(L, "the %ss of '%s' are larger than %d MiB together", noun,
                        crossing->call.name, KEEL_VALUE_SIZE_LIMIT >> 20);
        }
    }
}

static int unpack(lua_State *L, Parcel *parcel)
{
    int count = (int)parcel->count;
    check_stack(L, count + LUA_MINSTACK, "too many values between packages");
    for (int i = 0; i < count; i++) {
        push_value(L, parcel->items[i]);
    }
    empty_parcel(parcel);
    return count;
}

// Whether the first line holds ":12: ", as it does after a file's name.
static bool has_place(const char *message)
{
    for (const char *at = message; *at && *at != '\n'; at++) {
        size_t digits = *at == ':' ? strspn(at + 1, "0123456789") : 0;
        if (digits > 0 && strncmp(at + 1 + digits, ": ", 2) == 0) {
            return true;
        }
    }
    return false;
}

// A message handler. The caller's traceback ends at the call, so the message must say where.
static int describe_with_place(lua_State *L)
{
    report_describe(L);
    const char *message = lua_tostring(L, -1);
    Place place = place_of_caller(L);
    if (place.line > 0 && !has_place(message)) {
        lua_pushfstring(L, "%s:%d: %s", place.source, place.line, message);
    }
    return 1;
}

static void run_in_callee(lua_State *L, void *context)
{
    const Crossing *crossing = context;
    VmCall *call = vm_of(L)->group->call;
    call->is_asked = !crossing->call.is_unasked;
    call->is_passed_on = crossing->call.is_passed_on;
    lua_pushcfunction(L, describe_with_place);
    int count = crossing->call.push(L, crossing->call.context);
    int function = lua_gettop(L) - count;
    count += unpack(L, crossing->parcel);
    if (lua_pcall(L, count, LUA_MULTRET, 1) != LUA_OK) {
        lua_error(L);
    }
    pack(L, crossing, function, lua_gettop(L) - function + 1, "result");
}

// An error keeps its text through a chain of calls, so the first to pass a text on has raised it.
static void note_origin(Calls *calls, const PackageCall *call, const char *message)
{
    size_t size = strlen(message);
    uint64_t hash = keel_hash_bytes(message, size);
    if (hash != calls->error_hash) {
        *calls = (Calls){calls->depth, hash, size, call->callee->role == PACKAGE_MOD, false};
    }
    calls->error_is_excused |= calls->error_is_mods && call->is_unasked;
}

bool call_excuses(const Runtime *runtime, const char *report)
{
    const Calls *calls = &runtime->calls;
    return calls->error_is_excused && strlen(report) >= calls->error_size &&
           keel_hash_bytes(report, calls->error_size) == calls->error_hash;
}

_Noreturn static void pass_on(lua_State *L, const PackageCall *call, KeelError *error)
{
    if (call->callee->vm.is_stopped) {
        keel_error_set(error, "cannot call '%s': the package '%s' has stopped", call->name,
                       call->callee->vm.name);
    }
    Place place = place_of_caller(L);
    if (place.line > 0 && !has_place(error->message)) {
        keel_error_set(error, "%s:%d: %s", place.source, place.line, error->message);
    }
    note_origin(&runtime_of(L)->calls, call, error->message);
    lua_pushstring(L, error->message);
    lua_error(L);
    abort(); // not reached
}

int package_call(lua_State *L, int first, PackageCall call)
{
    Runtime *runtime = runtime_of(L);
    if (runtime->calls.depth >= CALL_DEPTH_LIMIT || !vm_has_stack(&runtime->vms)) {
        raise_error(L,
                    "cannot call '%s': calls between packages are nested deeper than %d levels or "
                    "2 MiB of C stack; look for functions that call each other",
                    call.name, CALL_DEPTH_LIMIT);
    }
    int count = lua_gettop(L) - first + 1;
    Crossing crossing = {call, class_new(L, &parcel_class, sizeof(Parcel), 0)};
    pack(L, &crossing, first, count > 0 ? count : 0, "argument");

    KeelError error;
    runtime->calls.depth++;
    bool succeeded = vm_try(&call.callee->vm, run_in_callee, &crossing, &error);
    runtime->calls.depth--;
    if (!succeeded || call.callee->vm.is_stopped) {
        pass_on(L, &call, &error);
    }
    return unpack(L, crossing.parcel);
}
