// From a command line to a running game: the steps that commands share.
#pragma once

#include "host/cli/command_line.h"

// The standard modules and what the flags ask for. It borrows from both arguments.
RuntimeOptions game_options(const Host *host, const CommandLine *line);

// NULL once the reason has been logged.
Runtime *game_create(Host *host, const RuntimeOptions *options);

// Loads the game's, the user's and the line's mods. False if one of the line's did not load.
bool game_load_mods(Runtime *runtime, const CommandLine *line);

// Runs frames until the run is over. See frame_loop_run.
void game_play(Host *host, Runtime *runtime, Pace pace);

// Ends and destroys the runtime, and gives the exit status.
int game_close(Runtime *runtime);
