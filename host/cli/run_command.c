#include "bindings/runtime/package.h"
#include "bindings/screens/canvas.h"
#include "host/cli/commands.h"
#include "host/cli/game.h"
#include "host/cli/net_flags.h"
#include "host/cli/recovery.h"
#include "host/console/server.h"
#include "host/platform/signals.h"
#include "host/platform/trace_file.h"

#include <stdlib.h>
#include <string.h>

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

// What lasts from one try at loading the game to the next. Each try has a runtime of its own.
typedef struct Run {
    Host *host;
    const CommandLine *line;
    const char *path; // NULL for an empty game
    RuntimeOptions options;
    ConsoleServer *server; // NULL without a console
    int client;
    bool has_clients;

    bool has_window;
    KeelScreenSize size;
    uint64_t fingerprint; // of the files, just before the last try
    KeelBuffer report;    // why that failed
    LoadFailure failure;
} Run;

// Clients are told the game's name, which is known only once it has loaded.
static bool admit_clients(Run *run, Runtime *runtime)
{
    ConsoleServer *server = run->server;
    const CommandLine *line = run->line;
    if (!server || run->has_clients) {
        return true;
    }
    run->has_clients = true;
    console_server_set_game(server, runtime->game->manifest.name);
    KeelError error;
    if ((line->wants_console &&
         console_server_listen(server, line->console_path, &error) != KEEL_OK) ||
        (run->client >= 0 && console_server_adopt(server, run->client, &error) != KEEL_OK)) {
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

// Answers the :reload that asked for this try, and hands the clients to the next runtime.
static void answer_clients(Run *run, KeelConsoleKind kind, const char *text, const char *prompt)
{
    const KeelConsolePort *port = &run->host->platform.console;
    if (run->failure.asker != 0) {
        KeelConsoleFrame frame = {.kind = kind, .name = prompt, .text = text, .size = strlen(text)};
        port->send(port->context, run->failure.asker, &frame);
    }
    if (run->failure.wants_retry && run->server) {
        console_server_rejoin(run->server);
    }
}

static void take_window(const Run *run, Runtime *runtime, const char *title)
{
    canvas_of(runtime)->has_said_headless = true;
    canvas_open_window(runtime, title, run->size.width, run->size.height);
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
    run->fingerprint =
        run->path && run->line->pace.is_watching ? recovery_fingerprint(run->path) : 0;
    if (run->path ? !runtime_load_game(runtime, run->path)
                  : !runtime_load_empty_game(runtime, ".")) {
        return false;
    }
    if (!admit_clients(run, runtime)) {
        return true;
    }
    game_load_mods(runtime, run->line);
    runtime_start(runtime);
    const char *name = runtime->game->manifest.name;
    if (run->has_window && !canvas_of(runtime)->has_window) {
        take_window(run, runtime, name);
    }
    if (has_raised_at_once(run, runtime)) {
        return false;
    }
    answer_clients(run, KEEL_CONSOLE_RESULT, run->failure.reply.message, name);
    game_play(run->host, runtime, run->line->pace);
    return true;
}

static void note_failure(Run *run, Runtime *runtime)
{
    const CommandLine *line = run->line;
    if (!run->has_window || canvas_of(runtime)->has_window) {
        run->size = canvas_size(runtime);
    }
    run->has_window |= canvas_of(runtime)->has_window;
    keel_buffer_free(&run->report);
    run->report.memory = run->host->memory;
    keel_buffer_append_text(&run->report,
                            runtime->load_failure ? runtime->load_failure : "the log says why");
    const char *text = keel_buffer_text(&run->report);
    answer_clients(run, KEEL_CONSOLE_ERROR, line->has_prompt ? "the game did not load" : text,
                   "main");
    bool is_batch = run->client >= 0 && !line->has_prompt;
    run->failure = (LoadFailure){
        .text = text,
        .is_watched = line->pace.is_watching && !is_batch,
        .has_console = run->server && !is_batch,
    };
}

// An empty game stands in for the one that failed. True if that is to be tried again.
static bool show_failure(Run *run)
{
    LoadFailure *failure = &run->failure;
    bool can_recover = failure->is_watched || failure->has_console;
    bool stays = can_recover || (run->has_window && run->client < 0);
    if (!run->path || !(stays || run->line->screenshot_path)) {
        return false;
    }
    RuntimeOptions options = run->options;
    options.user_folder = NULL;
    options.data_folder = NULL;
    options.setting_overrides = (TextList){0};
    Runtime *runtime = game_create(run->host, &options);
    if (!runtime) {
        return false;
    }
    if (runtime_load_empty_game(runtime, ".") && (!can_recover || admit_clients(run, runtime))) {
        canvas_of(runtime)->size = run->size;
        if (run->has_window || failure->is_watched) {
            take_window(run, runtime, "The game did not load");
            run->has_window = canvas_of(runtime)->has_window;
        }
        error_screen_show(runtime, failure);
        if (can_recover) {
            runtime_log(runtime, KEEL_LOG_INFO, "the game did not load; fix it and %s",
                        failure->is_watched ? "save" : "type :reload");
        }
        if (stays) {
            recovery_wait(run->host, runtime, run->line->pace, failure, run->path,
                          run->fingerprint);
        }
        take_screenshot(runtime, failure->wants_retry ? NULL : run->line->screenshot_path);
    }
    game_close(runtime);
    return failure->wants_retry;
}

static int play(Host *host, const CommandLine *line, ConsoleServer *server, int client)
{
    // `run` needs a path, so there it may also stand after the `--`.
    bool has_path = line->plain_count > 0 || client < 0;
    Run run = {.host = host, .line = line, .server = server, .client = client};
    run.path = has_path ? line->operands.items[0] : NULL;
    run.options = game_options(host, line);
    run.options.arguments = words_from(&line->operands, has_path ? 1 : 0);
    signals_catch_stop();
    host->screen.allows_window = !line->is_headless;
    if (line->net.timeout > 0) {
        host->network.timeout = line->net.timeout;
    }
    int status = EXIT_FAILURE;
    for (Runtime *runtime; (runtime = game_create(host, &run.options));) {
        if (play_game(&run, runtime)) {
            bool is_taken = take_screenshot(runtime, line->screenshot_path);
            status = game_close(runtime);
            status = status == EXIT_SUCCESS && !is_taken ? EXIT_FAILURE : status;
            break;
        }
        note_failure(&run, runtime);
        game_close(runtime);
        if (!show_failure(&run)) {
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
