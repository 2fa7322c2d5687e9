// The table of flags.
#pragma once

#include "host/cli/commands.h"

typedef struct Flag {
    const char *name;
    const char *short_name; // or NULL
    const char *value_name; // NULL if it takes no value
    unsigned commands;      // the bits of those that take it
    const char *help;

    KeelStatus (*read)(CommandLine *line, const struct Flag *flag, const char *value,
                       KeelError *error);
    size_t offset; // of the member of CommandLine, for a `read` that serves several flags

    bool is_value_optional; // it is then given only after "="
} Flag;

// Ends with an entry whose name is NULL.
extern const Flag flags[];

// Here and below, a NULL command stands for the program itself.
bool flag_is_for(const Flag *flag, const Command *command);

// NULL, with advice in `error`, unless the command has a flag of that name.
const Flag *flag_find(const Command *command, const char *name, size_t size, KeelError *error);
