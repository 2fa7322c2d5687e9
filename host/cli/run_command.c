#include "bindings/runtime/package.h"
#include "bindings/screens/canvas.h"
#include "host/cli/commands.h"
#include "host/cli/fingerprint.h"
#include "host/cli/game.h"
#include "host/cli/net_flags.h"
#include "host/cli/recovery.h"
#include "host/console/server.h"
#include "host/platform/signals.h"
#include "host/platform/trace_file.h"

#include <stdlib.h>
#include <string.h>

// False once the reason has been logged.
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

// On a screen, a lone script that raises before its first wait has failed as an init.lua would.
static bool has_raised_at_once(const Run *run, Runtime *runtime)
{
    return runtime->game->lone_script && runtime->load_failure && !runtime->is_quitting &&
           strstr(runtime->load_failure, "in main chunk") &&
           (canvas_of(runtime)->has_window || run->line->screenshot_path);
}

// False if the game did not load.
static bool play_game(Run *run, Runtime *runtime)
{
    if (!net_flags_apply(&run->line->net, run->line->is_headless, runtime)) {
        runtime_quit(runtime, EXIT_FAILURE);
        return true;
    }
    run->fingerprint = run->path && run->line->pace.is_watching ? game_fingerprint(run->path) : 0;
    if (run->path ? !runtime_load_game(runtime, run->path)
                  : !runtime_load_empty_game(runtime, ".")) {
        return false;
    }
    if (!run_admit_clients(run, runtime)) {
        return true;
    }
    game_load_mods(runtime, run->line);
    runtime_start(runtime);
    const char *name = runtime->game->manifest.name;
    if (run->has_window && !canvas_of(runtime)->has_window) {
        run_take_window(run, runtime, name);
    }
    if (has_raised_at_once(run, runtime)) {
        return false;
    }
    run_answer_clients(run, KEEL_CONSOLE_RESULT, run->failure.reply.message, name);
    game_play(run->host, runtime, run->line->pace);
    return true;
}

static int play(Host *host, const CommandLine *line, ConsoleServer *server, int client)
{
    // `run` needs a path, so there it may also stand after the `--`.
    bool has_path = line->plain_count > 0 || client < 0;
    Run run = {.host = host, .line = line, .server = server, .client = client};
    run.path = has_path ? line->operands.items[0] : NULL;
    run.options = game_options(host, line);
    run.options.is_examined = false;
    run.options.arguments = words_from(&line->operands, has_path ? 1 : 0);
    signals_catch_stop();
    host->screen.allows_window = !line->is_headless;
    if (line->net.timeout > 0) {
        host->network.timeout = line->net.timeout;
    }
    int status = EXIT_FAILURE;
    for (Runtime *runtime; (runtime = game_create(host, &run.options));) {
        if (play_game(&run, runtime)) {
            bool is_taken = run_take_screenshot(runtime, line->screenshot_path);
            status = game_close(runtime);
            status = status == EXIT_SUCCESS && !is_taken ? EXIT_FAILURE : status;
            break;
        }
        recovery_note_failure(&run, runtime);
        game_close(runtime);
        if (!recovery_show_failure(&run)) {
            break;
        }
    }
    keel_buffer_free(&run.report);
    return status;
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
