// What calls and relayed messages share, with or without a network: who is calling, which channels
// are open, who watches, and how refusals are told.
#pragma once

#include "bindings/net/network.h"
#include "bindings/runtime/callbacks.h"

// The state of exchange_module.
typedef struct Exchange {
    KeelReference caller; // of the call to the server that is running, or 0
    KeelList accepted;    // see relay.c
    Callbacks on_send;
    KeelError blamed;     // names what a client sent unchecked, while scripts run for it
    double warnings_owed; // see exchange_warn
    int64_t warned_in_frame;
} Exchange;

extern const Module exchange_module;

static inline Exchange *exchange_of(const Runtime *runtime)
{
    return runtime_state(runtime, &exchange_module);
}

// The player at this machine, or 0.
KeelReference exchange_local_player(const Runtime *runtime);

// Says why something was dropped. A client can cause these at will, so after a burst only one a
// second reaches the log.
void exchange_warn(Runtime *runtime, const char *format, ...) KEEL_PRINTF(2, 3);

// Between these two, scripts run on a client's values that nothing has checked. Their errors are
// warnings that name what was sent, so that no client can fail the server's run. They do not nest.
void exchange_begin_blame(Runtime *runtime, const char *format, ...) KEEL_PRINTF(2, 3);
void exchange_end_blame(Runtime *runtime);
