#include "bindings/runtime/package.h"
#include "host/cli/commands.h"
#include "host/cli/game.h"
#include "host/console/server.h"
#include "host/platform/signals.h"
#include "host/platform/trace_file.h"

#include <stdlib.h>

static KeelStatus open_console(Host *host, const CommandLine *line, const char *game, int client,
                               ConsoleServer **server, KeelError *error)
{
    KeelStatus status = console_server_open(host->memory, game, server, error);
    if (status != KEEL_OK) {
        return status;
    }
    host->platform.console = console_server_port(*server);
    if (line->wants_console) {
        status = console_server_listen(*server, line->console_path, error);
    }
    if (status == KEEL_OK && client >= 0) {
        status = console_server_adopt(*server, client, error);
    }
    return status;
}

// Only once the game has loaded is its name known. False once the reason has been logged.
static bool serve(Host *host, const CommandLine *line, Runtime *runtime, int client,
                  ConsoleServer **server)
{
    if (!line->wants_console && client < 0) {
        return true;
    }
    KeelError error;
    if (open_console(host, line, runtime->game->manifest.name, client, server, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
        runtime_quit(runtime, EXIT_FAILURE);
        return false;
    }
    if (line->wants_console) {
        runtime_log(runtime, KEEL_LOG_INFO, "the console is open: keel attach %s",
                    console_server_path(*server));
    }
    return true;
}

static bool load_game(Runtime *runtime, const char *path)
{
    return path ? runtime_load_game(runtime, path) : runtime_load_empty_game(runtime, ".");
}

int run_game(Host *host, const CommandLine *line, int client)
{
    // `run` needs a path, so there it may also stand after the `--`.
    bool has_path = line->plain_count > 0 || client < 0;
    TraceFile trace;
    if (!trace_file_open(&trace, host, line->trace_path)) {
        return EXIT_FAILURE;
    }
    RuntimeOptions options = game_options(host, line);
    options.arguments = words_from(&line->operands, has_path ? 1 : 0);
    Runtime *runtime = game_create(host, &options);
    if (!runtime) {
        trace_file_close(&trace);
        return EXIT_FAILURE;
    }
    signals_catch_stop();
    ConsoleServer *server = NULL;
    if (load_game(runtime, has_path ? line->operands.items[0] : NULL) &&
        serve(host, line, runtime, client, &server)) {
        game_load_mods(runtime, line);
        runtime_start(runtime);
        game_play(host, runtime, line->pace);
    }
    int status = game_close(runtime);
    output_flush(&host->output);
    console_server_close(server, status);
    trace_file_close(&trace);
    return status;
}

int refuse_script_arguments(Host *host, const CommandLine *line)
{
    return refuse_command_line(host, line, "unexpected '%s'; a script's arguments go after --",
                               line->operands.items[1]);
}

int run_command(Host *host, const CommandLine *line)
{
    if (line->operands.count == 0) {
        return refuse_command_line(host, line, "name a .lua file, a package folder or a zip");
    }
    return line->plain_count > 1 ? refuse_script_arguments(host, line) : run_game(host, line, -1);
}
