// A game in a child process, for a prompt that has one of its own.
#pragma once

#include "host/console/client.h"

#include <sys/types.h>

typedef struct OwnGame {
    pid_t process; // 0 in the child
    GameLink link; // in the child, the other ends
} OwnGame;

// Returns twice, as fork does, so no thread may exist yet. The child is asked to stop when the
// parent goes. What it writes goes to the link if `is_piped`, and else to standard error.
// False once the reason has been logged.
bool own_game_fork(OwnGame *game, Host *host, bool is_piped);

// Asks the game to end, shows its last output and gives its exit status. A signal meanwhile, which
// the client hears, kills it.
int own_game_end(OwnGame *game, const Client *client);
