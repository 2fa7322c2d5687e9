// Help, written from the tables of commands and flags.
#include "host/cli/flags.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXPLANATION_COLUMN = 33 };

static void print_explanation(int column, const char *text)
{
    printf("%*s%s\n", column < EXPLANATION_COLUMN ? EXPLANATION_COLUMN - column : 1, "", text);
}

static void print_flag(const Flag *flag)
{
    int column = printf("  ");
    if (flag->short_name) {
        column += printf("%s, ", flag->short_name);
    }
    column += printf("%s", flag->name);
    if (flag->value_name) {
        column += printf(flag->is_value_optional ? "[=%s]" : " %s", flag->value_name);
    }
    print_explanation(column, flag->help);
}

static void print_commands(void)
{
    printf("Keel runs games written in Lua.\n\nUsage: keel COMMAND [OPTIONS]\n\nCommands:\n");
    for (const Command *command = commands; command->name; command++) {
        print_explanation(printf("  %s %s", command->name, command->operands), command->summary);
    }
}

void print_help(const Command *command)
{
    if (command) {
        printf("Usage: keel %s [OPTIONS] %s\n\n%s.\n\n%s", command->name, command->operands,
               command->summary, command->details);
    } else {
        print_commands();
    }
    printf("\nOptions:\n");
    for (const Flag *flag = flags; flag->name; flag++) {
        if (flag_is_for(flag, command)) {
            print_flag(flag);
        }
    }
}

int help_command(Host *host, const CommandLine *line)
{
    if (line->operands.count > 1) {
        return refuse_command_line(host, line, "name one command, not %zu", line->operands.count);
    }
    const Command *command = NULL;
    if (line->operands.count == 1) {
        KeelError error;
        command = command_find(line->operands.items[0], &error);
        if (!command) {
            return refuse_command_line(host, line, "%s", error.message);
        }
    }
    print_help(command);
    return EXIT_SUCCESS;
}
