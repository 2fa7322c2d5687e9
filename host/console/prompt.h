// A console for a person at a terminal.
#pragma once

#include "host/console/client.h"

// Returns the exit status, once the user leaves or the game ends. The terminal is then as it was.
int prompt_run(Client *client);
