// The table of commands.
#pragma once

#include "host/cli/command_line.h"

// A bit for each command, by which a flag says who takes it.
enum {
    FOR_PROGRAM = 1 << 0,
    FOR_RUN = 1 << 1,
    FOR_TEST = 1 << 2,
    FOR_SETTINGS = 1 << 3,
    FOR_HELP = 1 << 4,
    FOR_PROMPT = 1 << 5,
    FOR_MODS = 1 << 6,
    FOR_NEW = 1 << 7,
    FOR_CHECK = 1 << 8,
    FOR_PACK = 1 << 9,
    FOR_ALL = 0xffff,
};

typedef struct Command {
    const char *name;
    unsigned bit;
    const char *operands; // as the usage line shows them
    const char *summary;
    const char *details;

    // Returns the exit status.
    int (*run)(Host *host, const CommandLine *line);
} Command;

// Ends with an entry whose name is NULL.
extern const Command commands[];

// NULL, with advice in `error`, if there is none of that name.
const Command *command_find(const char *name, KeelError *error);

// Says what is wrong with the command line and where help is. Returns EXIT_WRONG_USE.
int refuse_command_line(Host *host, const CommandLine *line, const char *format, ...)
    KEEL_PRINTF(3, 4);

// A NULL command stands for the program itself.
void print_help(const Command *command);

// Refuses a second word before `--`.
int refuse_script_arguments(Host *host, const CommandLine *line);

// Runs the game that the line names, or else an empty one, and gives the exit status. `client` is
// the connected socket of a console's client, which it takes over, or -1.
int run_game(Host *host, const CommandLine *line, int client);

int run_command(Host *host, const CommandLine *line);
int repl_command(Host *host, const CommandLine *line);
int attach_command(Host *host, const CommandLine *line);
int test_command(Host *host, const CommandLine *line);
int new_command(Host *host, const CommandLine *line);
int check_command(Host *host, const CommandLine *line);
int pack_command(Host *host, const CommandLine *line);
int mods_command(Host *host, const CommandLine *line);
int settings_command(Host *host, const CommandLine *line);
int help_command(Host *host, const CommandLine *line);
