// The game's side of the console. C carries frames and runs code in other packages' states; what
// a request means is decided in scripts/keel/console/, where natives.lua describes the natives.
#pragma once

#include "bindings/runtime/package.h"
#include "core/base/console_port.h"

// The state of console_module.
typedef struct Console {
    Runtime *runtime;
    const KeelConsolePort *port; // NULL when no console is offered, and then all else is unused

    // The runtime uses a copy of the host's platform, whose output passes through here.
    const KeelPlatform *host;
    KeelPlatform tapped;
    void (*on_error)(Vm *vm, const char *text); // the runtime's own

    KEEL_ARRAY(KeelConsoleClient) log_readers;
    KeelBuffer *caught_errors; // also gets the errors that are logged, unless NULL

    int attempts;     // calls of the native `attempt` that are in progress
    KeelList waiters; // tasks that go on in the next console phase
} Console;

// What errors and listings call code that was typed.
#define PROMPT_SOURCE "prompt"

Console *console_of(const Runtime *runtime);

void console_send(const Console *console, KeelConsoleClient client, KeelConsoleKind kind,
                  const char *text, size_t size);

// Makes the runtime's prints, logs and errors pass through the console.
void console_tap_output(Console *console);

// Each adds its natives to the table on top of the stack.
void add_desk_natives(lua_State *L);    // for the package `keel`
void add_listing_natives(lua_State *L); // likewise
void add_world_natives(lua_State *L);   // likewise
void add_net_natives(lua_State *L);     // likewise
void add_guest_natives(lua_State *L);   // for any package
