#include "core/base/version.h"
#include "host/cli/commands.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int obey(Host *host, const CommandLine *line)
{
    if (line->wants_help) {
        print_help(line->command);
        return EXIT_SUCCESS;
    }
    if (line->wants_version) {
        puts("keel " KEEL_VERSION);
        return EXIT_SUCCESS;
    }
    if (!line->command) {
        return refuse_command_line(host, line, "name a command, as in 'keel run game.lua'");
    }
    return line->command->run(host, line);
}

// What a game prints is by the way. What any other command prints is its result.
static bool has_lost_result(Host *host, const CommandLine *line)
{
    output_flush(&host->output);
    bool is_game = line->command && line->command->bit == FOR_RUN;
    return !is_game && host->output.print_error != 0 && host->output.print_error != EPIPE;
}

static int read_and_obey(Host *host, int count, char **words)
{
    CommandLine line;
    KeelError error;
    int status = command_line_read(&line, host->memory, count, words, &error) == KEEL_OK
                     ? obey(host, &line)
                     : refuse_command_line(host, &line, "%s", error.message);
    if (has_lost_result(host, &line) && status == EXIT_SUCCESS) {
        status = EXIT_FAILURE;
    }
    command_line_free(&line);
    return status;
}

int main(int argc, char **argv)
{
    Host host;
    int status = EXIT_FAILURE;
    if (host_open(&host)) {
        status = read_and_obey(&host, argc - 1, argv + 1);
    } else {
        fputs("error: not enough memory\n", stderr);
    }
    host_close(&host);
    return status;
}
