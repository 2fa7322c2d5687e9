// Calling scripts back. Order is load order, then registration order. One that is removed during
// a dispatch is not called afterwards, one that is added waits for the next, and one that raises
// is reported and spares the rest.
#pragma once

#include "bindings/runtime/registry.h"

enum { DISPATCH_DEPTH_LIMIT = 64 };

// A listener keeps its function in this slot.
enum { LISTENER_SLOT };

extern const EntryKind listener_kind;

// Pushes a callback's arguments and returns how many. It runs under protection and may raise.
typedef int (*PushArguments)(lua_State *L, void *context);

// Calls the function in an entry's slot, if there is one. False if it raised. `push` may be NULL.
bool entry_call(Entry *entry, int slot, PushArguments push, void *context);

// The whole body of a binding like app.on_tick: adds the function at argument 1, pushes its
// handle and returns 1.
int callbacks_add(lua_State *L, Callbacks *callbacks);

// Appends their turns to the runtime's. It logs a lack of memory, since most events have no caller
// to tell.
bool callbacks_gather(Runtime *runtime, const Callbacks *callbacks);

// Dispatches do not raise. They fail, calling nobody, when out of memory, and with KEEL_TOO_LARGE
// when nested deeper than the limit. A binding passes the status on to check_dispatch.
KeelStatus callbacks_call(Runtime *runtime, Callbacks *callbacks, PushArguments push,
                          void *context);

// Calls only those that the package added.
KeelStatus callbacks_call_in(Package *package, Callbacks *callbacks, PushArguments push,
                             void *context);

// Starts each one as a task, with no arguments.
KeelStatus callbacks_spawn(Runtime *runtime, Callbacks *callbacks);

void check_dispatch(lua_State *L, KeelStatus status);

// Calls every listener of a message channel with the payload that `push` pushes, which must be
// one value and each listener's own copy, and then the channel.
KeelStatus messages_send(Runtime *runtime, const char *channel, PushArguments push, void *context);

// The same with the player who sent it as a third argument, unless that is 0.
KeelStatus messages_send_from(Runtime *runtime, KeelReference sender, const char *channel,
                              PushArguments push, void *context);

// Adds the function at `argument` as a listener of a valid channel, and pushes its handle.
Entry *messages_listen(lua_State *L, const char *channel, bool is_partial, int argument);
