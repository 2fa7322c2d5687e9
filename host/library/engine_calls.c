// Who may call keel.h when, and how a call fails.
#include "host/library/embedding.h"

#include <langinfo.h>
#include <stdio.h>

static _Thread_local KeelError last_error;

const char *keel_last_error(void)
{
    return last_error.message;
}

KeelResult call_fail(KeelResult result, const char *format, ...)
{
    KeelError words;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words.message, sizeof words.message, format, arguments);
    va_end(arguments);
    last_error = words;
    return result;
}

KeelResult call_result(KeelStatus status, const KeelError *error)
{
    static const KeelResult RESULTS[] = {
        [KEEL_NO_MEMORY] = KEEL_ERROR_MEMORY,    [KEEL_INVALID] = KEEL_ERROR_INVALID,
        [KEEL_OUT_OF_RANGE] = KEEL_ERROR_LIMIT,  [KEEL_TOO_LARGE] = KEEL_ERROR_LIMIT,
        [KEEL_NOT_FOUND] = KEEL_ERROR_NOT_FOUND, [KEEL_DAMAGED] = KEEL_ERROR_DAMAGED,
        [KEEL_REFUSED] = KEEL_ERROR_REFUSED,     [KEEL_IO_ERROR] = KEEL_ERROR_IO,
    };
    if (status == KEEL_OK) {
        return KEEL_SUCCESS;
    }
    return call_fail(RESULTS[status], "%s", error ? error->message : keel_status_text(status));
}

KeelResult call_missing(const char *call, const char *argument)
{
    return call_fail(KEEL_ERROR_INVALID, "%s: '%s' must not be NULL", call, argument);
}

bool is_own_thread(const KeelRuntime *runtime)
{
    return pthread_equal(runtime->thread, pthread_self());
}

const char *call_obstacle(const KeelRuntime *runtime)
{
    if (!is_own_thread(runtime)) {
        return "call it from the thread that created the runtime";
    }
    if (runtime->is_in_platform || !runtime->core) {
        return "the platform's callbacks cannot call it; wait until Keel returns";
    }
    const Vm *vm = runtime->core->vms.current;
    if (vm && vm_is_finalizing(vm->running)) {
        return "it cannot be called from __gc";
    }
    return NULL;
}

KeelResult call_check(const KeelRuntime *runtime, const char *call)
{
    if (!runtime) {
        return call_missing(call, "runtime");
    }
    const char *obstacle = call_obstacle(runtime);
    return obstacle ? call_fail(KEEL_ERROR_REFUSED, "%s: %s", call, obstacle) : KEEL_SUCCESS;
}

KeelResult call_check_outside(const KeelRuntime *runtime, const char *call)
{
    RETURN_IF_FAILED(call_check(runtime, call));
    if (runtime->core->vms.current) {
        return call_fail(KEEL_ERROR_REFUSED,
                         "%s: a listener or a module cannot call it; wait until Keel returns",
                         call);
    }
    return KEEL_SUCCESS;
}

KeelResult call_check_playing(const KeelRuntime *runtime, const char *call)
{
    RETURN_IF_FAILED(call_check_outside(runtime, call));
    if (!runtime->is_loaded) {
        return call_fail(KEEL_ERROR_REFUSED, "%s: no game is loaded; call keel_load first", call);
    }
    if (runtime->core->is_ended) {
        return call_fail(KEEL_ERROR_REFUSED, "%s: the game has ended", call);
    }
    return KEEL_SUCCESS;
}

locale_t use_decimal_point(void)
{
    static _Thread_local locale_t plain;
    if (strcmp(nl_langinfo(RADIXCHAR), ".") == 0) {
        return (locale_t)0; // with which uselocale changes nothing
    }
    if (!plain) {
        plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    }
    return uselocale(plain);
}
