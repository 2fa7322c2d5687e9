// The work is done by scripts/keel/commands/settings.lua, on a game that is loaded but not started.
#include "host/cli/commands.h"
#include "host/cli/game.h"

#include <stdlib.h>

int settings_command(Host *host, const CommandLine *line)
{
    if (line->operands.count == 0) {
        return refuse_command_line(host, line, "name the game: a package folder or a zip");
    }
    RuntimeOptions options = game_options(host, line);
    options.arguments = words_from(&line->operands, 1);
    Runtime *runtime = game_create(host, &options);
    if (!runtime) {
        return EXIT_FAILURE;
    }
    // Standard output is for the answer alone, not for what the game prints as it loads.
    output_divert(&host->output, true);
    if (runtime_load_game(runtime, line->operands.items[0])) {
        game_load_mods(runtime, line);
        output_divert(&host->output, false);
        if (runtime_run_builtin(runtime, "commands/settings.lua")) {
            game_play(host, runtime, (Pace){.is_fast = true});
        }
    }
    return game_close(runtime);
}
