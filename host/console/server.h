// The game's end of the console: Unix sockets, served by a thread of its own, so that frames never
// wait for a client and an interrupt is heard while Lua is stuck. Call it from one thread.
#pragma once

#include "core/base/console_port.h"
#include "core/base/memory.h"
#include "core/base/status.h"

typedef struct ConsoleServer ConsoleServer;

// Starts the thread, with no client and no socket yet.
KeelStatus console_server_open(KeelMemory *memory, ConsoleServer **server, KeelError *error);

// The name that clients are told. Set it before listening or adopting.
void console_server_set_game(ConsoleServer *server, const char *game);

// For KeelPlatform.console. It lasts until the close.
KeelConsolePort console_server_port(ConsoleServer *server);

// Makes every client join again, for a runtime that takes over from another.
void console_server_rejoin(ConsoleServer *server);

// Listens, once, on a socket that only this user can open. A NULL path means
// <console_socket_folder>/<game>-<pid>.sock. A stale socket is replaced; anything else is refused.
KeelStatus console_server_listen(ConsoleServer *server, const char *path, KeelError *error);

// Where it listens, or NULL. It lasts until the close.
const char *console_server_path(const ConsoleServer *server);

// Serves a connected socket, such as one end of a socketpair. Takes it over, even on failure.
KeelStatus console_server_adopt(ConsoleServer *server, int descriptor, KeelError *error);

// Tells every client that the game ended with `status`, gives that half a second at most to get
// through, and removes the socket. Call it once no runtime uses the port. Harmless on NULL.
void console_server_close(ConsoleServer *server, int status);
