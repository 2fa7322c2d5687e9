#include "bindings/vm/report.h"

#include "bindings/vm/interrupt.h"
#include "core/base/array.h"
#include "core/base/hash.h"

#include <inttypes.h>

// A place is this many script lines deep, so that the callers of one helper are told apart.
enum { PLACE_DEPTH = 3 };

// Scripts made at run time could fail in any number of places. Beyond these, all are reported.
enum { REMEMBERED_LIMIT = 1024 };

typedef struct Failure {
    uint64_t count;
    char message[];
} Failure;

typedef struct Failures {
    KeelMap by_place;
    KEEL_ARRAY(Failure *) in_order;

    // What the message handler found, kept for report_error.
    uint64_t place;
    KeelBuffer traceback;

    KeelBuffer warning; // Lua hands one over in pieces
} Failures;

// Warnings are how Lua tells of an error in __gc, and what `warn` writes.
static void collect_warning(void *context, const char *piece, int is_continued)
{
    Vm *vm = context;
    KeelBuffer *warning = &vm->failures->warning;
    bool is_control = warning->size == 0 && !is_continued && piece[0] == '@';
    keel_buffer_append_text(warning, piece);
    if (!is_continued && !is_control) {
        vm_log(vm, KEEL_LOG_WARNING, "%s", keel_buffer_text(warning));
    }
    if (!is_continued) {
        keel_buffer_free(warning);
    }
}

bool report_open(Vm *vm)
{
    vm->failures = keel_allocate(vm->memory, sizeof *vm->failures);
    if (!vm->failures) {
        return false;
    }
    vm->failures->traceback.memory = vm->memory;
    vm->failures->warning.memory = vm->memory;
    lua_setwarnf(vm->main, collect_warning, vm);
    return true;
}

static void log_repeats(const Vm *vm, const Failure *failure, const char *when)
{
    vm_log(vm, KEEL_LOG_ERROR, "%" PRIu64 " times %s: %s", failure->count, when, failure->message);
}

void report_forget(Vm *vm)
{
    Failures *failures = vm->failures;
    for (size_t i = 0; i < failures->in_order.count; i++) {
        if (failures->in_order.items[i]->count > 1) {
            log_repeats(vm, failures->in_order.items[i], "in all");
        }
    }
    keel_map_free_with_values(&failures->by_place);
    keel_array_free(&failures->in_order);
}

void report_close(Vm *vm)
{
    Failures *failures = vm->failures;
    if (!failures) {
        return;
    }
    report_forget(vm);
    keel_buffer_free(&failures->traceback);
    keel_buffer_free(&failures->warning);
    keel_free(failures);
    vm->failures = NULL;
}

// Zero if no script is on the stack, as when a file does not compile.
static uint64_t hash_place(lua_State *L)
{
    uint64_t hash = 0;
    lua_Debug frame;
    int lines = 0;
    for (int level = 0; lines < PLACE_DEPTH && lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (frame.currentline > 0) {
            hash += keel_hash_bytes(frame.short_src, strlen(frame.short_src));
            hash = keel_hash_integer(hash + (uint64_t)frame.currentline);
            lines++;
        }
    }
    return hash;
}

// Keel's own frames tell a script's author nothing, and are left out.
static const char nameless_frame[] = "\n\t[C]: in ?";

void report_append_traceback(KeelBuffer *kept, const char *traceback)
{
    keel_buffer_append_byte(kept, '\n');
    for (const char *found = strstr(traceback, nameless_frame); found;) {
        keel_buffer_append(kept, traceback, (size_t)(found - traceback));
        traceback = found + strlen(nameless_frame);
        found = strstr(traceback, nameless_frame);
    }
    keel_buffer_append_text(kept, traceback);
}

int report_describe(lua_State *L)
{
    if (lua_type(L, 1) == LUA_TSTRING) {
        return 1;
    }
    if (lua_isnumber(L, 1) || luaL_getmetafield(L, 1, "__tostring") != LUA_TNIL) {
        luaL_tolstring(L, 1, NULL);
    } else {
        lua_pushfstring(L, "(the error is a %s value)", luaL_typename(L, 1));
    }
    return 1;
}

int report_trace(lua_State *L)
{
    report_describe(L);
    Failures *failures = vm_of(L)->failures;
    keel_buffer_free(&failures->traceback);
    failures->place = hash_place(L);
    if (failures->place != 0 && !keel_map_get_id(&failures->by_place, failures->place)) {
        luaL_traceback(L, L, NULL, 1);
        report_append_traceback(&failures->traceback, lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    return 1;
}

int report_describe_with_traceback(lua_State *L)
{
    report_describe(L);
    const char *message = lua_tostring(L, -1);
    luaL_traceback(L, L, message, 1);
    luaL_gsub(L, lua_tostring(L, -1), nameless_frame, "");
    return 1;
}

const char *report_message(lua_State *L)
{
    return lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "(the error is not a string)";
}

// Out of memory, the error is simply reported in full again next time.
static void remember(Vm *vm, uint64_t place, const char *message)
{
    Failures *failures = vm->failures;
    size_t count = failures->in_order.count;
    if (count == REMEMBERED_LIMIT ||
        !keel_array_reserve(vm->memory, &failures->in_order, count + 1)) {
        return;
    }
    size_t size = strcspn(message, "\n");
    Failure *failure =
        keel_map_allocate_id(vm->memory, &failures->by_place, place, sizeof *failure + size + 1);
    if (!failure) {
        return;
    }
    failure->count = 1;
    memcpy(failure->message, message, size);
    failures->in_order.items[failures->in_order.count++] = failure;
}

static bool is_power_of_ten(uint64_t number)
{
    while (number % 10 == 0) {
        number /= 10;
    }
    return number == 1;
}

static void report(Vm *vm, uint64_t place, const char *message, const char *traceback)
{
    if (place == 0) {
        place = keel_hash_bytes(message, strlen(message));
    }
    Failure *failure = keel_map_get_id(&vm->failures->by_place, place);
    if (failure) {
        failure->count++;
        vm->group->on_error(vm, NULL);
        if (failure->count >= 100 && is_power_of_ten(failure->count)) {
            log_repeats(vm, failure, "so far");
        }
        return;
    }
    remember(vm, place, message);
    KeelBuffer text = {.memory = vm->memory};
    keel_buffer_format(&text, "%s%s", message, traceback);
    vm->group->on_error(vm, text.failed ? message : text.bytes);
    keel_buffer_free(&text);
}

void report_text(Vm *vm, const char *message)
{
    report(vm, 0, message, "");
}

void report_error(lua_State *L, int status)
{
    Vm *vm = vm_of(L);
    Failures *failures = vm->failures;
    interrupt_heed_refusal(vm);
    if (interrupt_is_unwinding(vm)) {
        // The interrupt has said all there is to say.
    } else if (status == LUA_ERRMEM) {
        report_text(vm, "not enough memory; look for data that only grows, or endless recursion");
    } else if (vm->group->claim_error) {
        vm->group->claim_error(vm, report_message(L));
    } else {
        report(vm, failures->place, report_message(L), keel_buffer_text(&failures->traceback));
    }
    failures->place = 0;
    keel_buffer_free(&failures->traceback);
}
