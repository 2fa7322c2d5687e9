#include "host/cli/commands.h"

#include "core/base/text.h"

#include <stdio.h>
#include <unistd.h>

const Command commands[] = {
    {
        .name = "run",
        .bit = FOR_RUN,
        .operands = "PATH [-- ARGS]",
        .summary = "Run a game or a lone script",
        .details = "PATH is a .lua file, a package folder or a package zip. Scripts find ARGS in\n"
                   "app.args. The run ends at app.quit, on Ctrl-C, after --frames, or else when\n"
                   "nothing is left to wait for.\n",
        .run = run_command,
    },
    {
        .name = "repl",
        .bit = FOR_RUN | FOR_PROMPT,
        .operands = "[PATH] [-- ARGS]",
        .summary = "Run a game with a prompt on it",
        .details = "As 'keel run', with a Lua prompt on the live game. Without PATH the game is\n"
                   "empty, and its files are this folder's. Ctrl-D ends it. With -e or a pipe,\n"
                   "it runs that code, prints the results and ends.\n",
        .run = repl_command,
    },
    {
        .name = "attach",
        .bit = FOR_PROMPT,
        .operands = "[SOCKET]",
        .summary = "Open a prompt on a running game",
        .details = "The game must run with --console. Without SOCKET, it finds the one such game\n"
                   "or lists them. Ctrl-D detaches. With -e or a pipe, it runs that code and\n"
                   "prints the results.\n",
        .run = attach_command,
    },
    {
        .name = "test",
        .bit = FOR_TEST,
        .operands = "[PATH] [NAME...]",
        .summary = "Run a package's tests with luaunit",
        .details = "PATH is a package (default: this folder), whose tests/**_test.lua are run, or\n"
                   "one such file. A NAME is test_function, TestClass or TestClass.test_method.\n"
                   "A PATTERN is a Lua pattern. Each test gets a fresh game and user folder.\n"
                   "A mod needs --game, and its tests run in its own state.\n",
        .run = test_command,
    },
    {
        .name = "new",
        .bit = FOR_NEW,
        .operands = "game|mod DIR",
        .summary = "Start a game or a mod",
        .details = "Writes a working package that is named after DIR, with a test and completion\n"
                   "for editors. It overwrites nothing. With --game, the mod depends on GAME.\n",
        .run = new_command,
    },
    {
        .name = "check",
        .bit = FOR_CHECK,
        .operands = "PATH",
        .summary = "Look for problems in a package",
        .details = "PATH is a package folder or zip. Its manifest is validated, and every script\n"
                   "is compiled. Nothing runs, unless --game has it loaded as a mod of GAME.\n"
                   "PATH may also be a .lua file, which is compiled.\n",
        .run = check_command,
    },
    {
        .name = "pack",
        .bit = FOR_PACK,
        .operands = "DIR",
        .summary = "Check a package and write its zip",
        .details =
            "Leaves out tests/, dot files and what .keelignore lists. The same files always\n"
            "give the same bytes. It prints the zip's path.\n",
        .run = pack_command,
    },
    {
        .name = "mods",
        .bit = FOR_MODS,
        .operands = "GAME [ACTION]",
        .summary = "List, install and turn off a game's mods",
        .details = "No script runs. Actions:\n"
                   "  list          the mods in load order, and their clashes (the default)\n"
                   "  install ZIP   check a mod, and copy it to the user folder\n"
                   "  remove NAME   delete a mod's zip from the user folder\n"
                   "  disable NAME  keep a mod from loading\n"
                   "  enable NAME   let it load again\n",
        .run = mods_command,
    },
    {
        .name = "settings",
        .bit = FOR_SETTINGS,
        .operands = "GAME [ACTION]",
        .summary = "Read and edit a game's settings",
        .details = "Actions:\n"
                   "  list [PAGE]                  the pages, with their values (the default)\n"
                   "  get PACKAGE:BLOCK.KEY        print one value\n"
                   "  set PACKAGE:BLOCK.KEY VALUE  change a value, and save it\n"
                   "  reset PACKAGE:BLOCK[.KEY]    go back to the default\n",
        .run = settings_command,
    },
    {
        .name = "help",
        .bit = FOR_HELP,
        .operands = "[COMMAND]",
        .summary = "Explain a command",
        .details = "Without a COMMAND, it lists them all.\n",
        .run = help_command,
    },
    {0},
};

const Command *command_find(const char *name, KeelError *error)
{
    KeelNearest nearest = {.wanted = name};
    for (const Command *command = commands; command->name; command++) {
        if (strcmp(name, command->name) == 0) {
            return command;
        }
        keel_nearest_offer(&nearest, command->name);
    }
    if (!nearest.name && access(name, F_OK) == 0) {
        keel_error_set(error, "unknown command '%s'; did you mean 'keel run %s'?", name, name);
    } else {
        keel_error_set(error, "unknown command '%s'%s", name, keel_nearest_hint(&nearest));
    }
    return NULL;
}

int refuse_command_line(Host *host, const CommandLine *line, const char *format, ...)
{
    char reason[KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (line->command) {
        output_error(&host->output, "%s\nsee 'keel %s --help'", reason, line->command->name);
    } else {
        output_error(&host->output, "%s\nsee 'keel --help'", reason);
    }
    return EXIT_WRONG_USE;
}
