#include "host/cli/run.h"

#include "bindings/runtime/package.h"
#include "bindings/screens/canvas.h"

#include <stdlib.h>
#include <string.h>

bool run_admit_clients(Run *run, Runtime *runtime)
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

void run_answer_clients(Run *run, KeelConsoleKind kind, const char *text, const char *prompt)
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

void run_take_window(const Run *run, Runtime *runtime, const char *title)
{
    canvas_of(runtime)->has_said_headless = true;
    canvas_open_window(runtime, title, run->size.width, run->size.height);
}

bool run_take_screenshot(Runtime *runtime, const char *path)
{
    KeelError error;
    if (path && canvas_screenshot(runtime, path, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "no screenshot: %s", error.message);
        return false;
    }
    return true;
}
