// What the user typed, read by the tables of commands and flags.
#pragma once

#include "bindings/runtime/runtime.h"
#include "host/cli/frame_loop.h"
#include "host/platform/platform.h"

enum { EXIT_WRONG_USE = 2 };

// Borrows its texts from argv and the tables.
typedef KEEL_ARRAY(const char *) Words;

// Zero stands for a flag that was not given.
typedef struct NetFlags {
    const char *listen_address;
    const char *connect_address;
    const char *password;
    const char *player_name;
    int64_t max_players;
    double timeout;
} NetFlags;

typedef struct CommandLine {
    KeelMemory *memory;
    const struct Command *command; // NULL if none was named
    bool wants_help;
    bool wants_version;

    Words operands;     // the words that are not flags
    size_t plain_count; // how many of them came before `--`
    Words mods;
    Words setting_overrides;
    Words statements;
    Words luaunit_flags; // with their values

    bool wants_console;
    const char *console_path; // NULL for the default
    bool wants_json;
    bool has_prompt; // a person is typing at `keel repl`

    bool is_headless;
    NetFlags net;
    Pace pace;
    double rate;          // 0 for the default
    int64_t cpu_limit;    // in milliseconds; 0 for the default
    int64_t memory_limit; // in MiB; 0 for the default
    bool has_seed;
    int64_t seed;
    const char *game_path;
    const char *user_folder;
    const char *trace_path;
    const char *zip_path;
    const char *screenshot_path;
} CommandLine;

// Reads the words after the program's name. Free the line even after a failure.
KeelStatus command_line_read(CommandLine *line, KeelMemory *memory, int count, char **words,
                             KeelError *error);
void command_line_free(CommandLine *line);

KeelStatus words_add(CommandLine *line, Words *words, const char *word, KeelError *error);

// The words from the index `first` on.
TextList words_from(const Words *words, size_t first);
