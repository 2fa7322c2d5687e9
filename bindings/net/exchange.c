#include "bindings/net/exchange.h"

#include "bindings/world/players.h"

#include <math.h>
#include <stdio.h>

enum { WARNING_BURST = 20, FRAMES_PER_WARNING = 60 };

KeelReference exchange_local_player(const Runtime *runtime)
{
    const KeelPlayer *me = runtime_players(runtime)->me;
    return me ? me->reference : 0;
}

void exchange_warn(Runtime *runtime, const char *format, ...)
{
    Exchange *exchange = exchange_of(runtime);
    double frames = (double)(runtime->clock.frame - exchange->warned_in_frame);
    double owed = fmax(0, exchange->warnings_owed - frames / FRAMES_PER_WARNING) + 1;
    if (owed > WARNING_BURST) {
        return;
    }
    exchange->warnings_owed = owed;
    exchange->warned_in_frame = runtime->clock.frame;

    char text[KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    runtime_log(runtime, KEEL_LOG_WARNING, "%s%s", text,
                owed + 1 > WARNING_BURST ? " (more like this may go untold)" : "");
}

static void blame_client(Vm *vm, const char *message)
{
    Runtime *runtime = package_of_vm(vm)->runtime;
    exchange_warn(runtime, "%s is refused, as it raised: %s", exchange_of(runtime)->blamed.message,
                  message);
}

void exchange_begin_blame(Runtime *runtime, const char *format, ...)
{
    KeelError *blamed = &exchange_of(runtime)->blamed;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(blamed->message, sizeof blamed->message, format, arguments);
    va_end(arguments);
    runtime->vms.claim_error = blame_client;
}

void exchange_end_blame(Runtime *runtime)
{
    runtime->vms.claim_error = NULL;
}

const Module exchange_module = {.state_size = sizeof(Exchange)};
