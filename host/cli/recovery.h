// Between a load that failed and the next try: the error screen, a console, and a wait for a save.
#pragma once

#include "host/cli/run.h"

// Keeps why the game did not load, and tells the client that asked for the try.
void recovery_note_failure(Run *run, Runtime *runtime);

// An empty game stands in for the one that failed. True if that is to be tried again.
bool recovery_show_failure(Run *run);
