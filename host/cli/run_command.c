#include "bindings/runtime/package.h"
#include "bindings/screens/canvas.h"
#include "host/cli/commands.h"
#include "host/cli/game.h"
#include "host/console/server.h"
#include "host/platform/signals.h"
#include "host/platform/trace_file.h"

#include <stdlib.h>

// These two give false once the reason has been logged.
static bool open_console(Host *host, ConsoleServer **server)
{
    KeelError error;
    if (console_server_open(host->memory, server, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
        return false;
    }
    host->platform.console = console_server_port(*server);
    return true;
}

// Clients are told the game's name, which is known only once it has loaded.
static bool admit_clients(ConsoleServer *server, Runtime *runtime, const CommandLine *line,
                          int client)
{
    console_server_set_game(server, runtime->game->manifest.name);
    KeelError error;
    if ((line->wants_console &&
         console_server_listen(server, line->console_path, &error) != KEEL_OK) ||
        (client >= 0 && console_server_adopt(server, client, &error) != KEEL_OK)) {
        runtime_log(runtime, KEEL_LOG_ERROR, "%s", error.message);
        runtime_quit(runtime, EXIT_FAILURE);
        return false;
    }
    if (line->wants_console) {
        runtime_log(runtime, KEEL_LOG_INFO, "the console is open: keel attach %s",
                    console_server_path(server));
    }
    return true;
}

static bool load_game(Runtime *runtime, const char *path)
{
    return path ? runtime_load_game(runtime, path) : runtime_load_empty_game(runtime, ".");
}

// False once the reason has been logged.
static bool take_screenshot(Runtime *runtime, const char *path)
{
    KeelError error;
    if (path && canvas_screenshot(runtime, path, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "no screenshot: %s", error.message);
        return false;
    }
    return true;
}

static int play(Host *host, const CommandLine *line, ConsoleServer *server, int client)
{
    // `run` needs a path, so there it may also stand after the `--`.
    bool has_path = line->plain_count > 0 || client < 0;
    RuntimeOptions options = game_options(host, line);
    options.arguments = words_from(&line->operands, has_path ? 1 : 0);
    Runtime *runtime = game_create(host, &options);
    if (!runtime) {
        return EXIT_FAILURE;
    }
    signals_catch_stop();
    host->screen.allows_window = !line->is_headless;
    if (load_game(runtime, has_path ? line->operands.items[0] : NULL) &&
        (!server || admit_clients(server, runtime, line, client))) {
        game_load_mods(runtime, line);
        runtime_start(runtime);
        game_play(host, runtime, line->pace);
    }
    bool is_taken = take_screenshot(runtime, line->screenshot_path);
    int status = game_close(runtime);
    return status == EXIT_SUCCESS && !is_taken ? EXIT_FAILURE : status;
}

int run_game(Host *host, const CommandLine *line, int client)
{
    TraceFile trace;
    if (!trace_file_open(&trace, host, line->trace_path)) {
        return EXIT_FAILURE;
    }
    int status = EXIT_FAILURE;
    ConsoleServer *server = NULL;
    bool has_console = line->wants_console || client >= 0;
    if (!has_console || open_console(host, &server)) {
        status = play(host, line, server, client);
    }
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
