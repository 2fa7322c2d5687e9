// One run of a game, and the steps that the game shares with the screen that shows its failure.
#pragma once

#include "bindings/screens/error_screen.h"
#include "host/cli/command_line.h"
#include "host/console/server.h"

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

// Clients are told the game's name, which is known only once it has loaded. False once the
// reason has been logged.
bool run_admit_clients(Run *run, Runtime *runtime);

// Answers the :reload that asked for this try, and hands the clients to the next runtime.
void run_answer_clients(Run *run, KeelConsoleKind kind, const char *text, const char *prompt);

void run_take_window(const Run *run, Runtime *runtime, const char *title);

// False once the reason has been logged.
bool run_take_screenshot(Runtime *runtime, const char *path);
