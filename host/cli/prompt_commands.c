// `keel attach` and `keel repl`: one client, on a game that runs already or on one of its own.
#include "host/cli/commands.h"
#include "host/console/batch.h"
#include "host/console/own_game.h"
#include "host/console/prompt.h"
#include "host/console/socket_file.h"

#include <stdlib.h>

static bool is_interactive(const CommandLine *line)
{
    return line->statements.count == 0 && has_capable_terminal();
}

// Opens the client, and leaves it open.
static int converse(Client *client, Host *host, const CommandLine *line, GameLink link)
{
    // A game of one's own logs through its pipe already.
    bool wants_logs = is_interactive(line) && !link.is_own;
    client_open(client, host, link,
                (line->wants_json ? KEEL_CONSOLE_JSON : 0) |
                    (wants_logs ? KEEL_CONSOLE_INTERACTIVE : 0));
    if (is_interactive(line)) {
        return prompt_run(client);
    }
    return batch_run(client, words_from(&line->statements, 0), line->wants_json);
}

int repl_command(Host *host, const CommandLine *line)
{
    if (line->plain_count > 1) {
        return refuse_script_arguments(host, line);
    }
    CommandLine game_line = *line;
    game_line.has_prompt = is_interactive(line);
    OwnGame game;
    if (!own_game_fork(&game, host, game_line.has_prompt)) {
        return EXIT_FAILURE;
    }
    if (game.process == 0) {
        return run_game(host, &game_line, game.link.socket);
    }
    Client client;
    int status = converse(&client, host, line, game.link);
    int game_status = own_game_end(&game, &client);
    client_close(&client);
    return game_status != EXIT_SUCCESS ? game_status : status;
}

static void list_choices(Host *host, const ConsoleSockets *sockets)
{
    KeelBuffer list = {.memory = host->memory};
    for (size_t i = 0; i < sockets->count; i++) {
        keel_buffer_format(&list, "\nkeel attach %s", sockets->items[i]);
    }
    output_error(&host->output, "%zu games are running; choose one:%s", sockets->count,
                 keel_buffer_text(&list));
    keel_buffer_free(&list);
}

// These two give -1 once the reason has been logged.
static int connect_to(Host *host, const char *path)
{
    int socket = -1;
    KeelError error;
    if (console_socket_connect(path, &socket, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
        return -1;
    }
    return socket;
}

static int connect_to_only_game(Host *host)
{
    int socket = -1;
    ConsoleSockets sockets = {0};
    KeelError error;
    if (console_sockets_list(host->memory, &sockets, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
    } else if (sockets.count == 0) {
        output_error(&host->output, "found no running game; start one with "
                                    "'keel run PATH --console', or name its socket");
    } else if (sockets.count > 1) {
        list_choices(host, &sockets);
    } else {
        socket = connect_to(host, sockets.items[0]);
    }
    console_sockets_free(&sockets);
    return socket;
}

int attach_command(Host *host, const CommandLine *line)
{
    if (line->operands.count > 1) {
        return refuse_command_line(host, line, "unexpected '%s'; code goes after -e",
                                   line->operands.items[1]);
    }
    int socket = line->operands.count == 1 ? connect_to(host, line->operands.items[0])
                                           : connect_to_only_game(host);
    if (socket < 0) {
        return EXIT_FAILURE;
    }
    Client client;
    int status = converse(&client, host, line, (GameLink){socket, false, -1, -1});
    client_close(&client);
    return status;
}
