#include "host/cli/commands.h"
#include "host/cli/game.h"
#include "host/platform/signals.h"
#include "host/platform/trace_file.h"

#include <stdlib.h>

int run_command(Host *host, const CommandLine *line)
{
    if (line->operands.count == 0) {
        return refuse_command_line(host, line, "name a .lua file, a package folder or a zip");
    }
    if (line->plain_count > 1) {
        return refuse_command_line(host, line, "unexpected '%s'; a script's arguments go after --",
                                   line->operands.items[1]);
    }
    TraceFile trace;
    if (!trace_file_open(&trace, host, line->trace_path)) {
        return EXIT_FAILURE;
    }
    RuntimeOptions options = game_options(host, line);
    options.arguments = words_from(&line->operands, 1);
    Runtime *runtime = game_create(host, &options);
    if (!runtime) {
        trace_file_close(&trace);
        return EXIT_FAILURE;
    }
    signals_catch_stop();
    if (runtime_load_game(runtime, line->operands.items[0])) {
        game_load_mods(runtime, line);
        runtime_start(runtime);
        game_play(host, runtime, line->pace);
    }
    int status = game_close(runtime);
    trace_file_close(&trace);
    return status;
}
