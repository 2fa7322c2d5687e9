// A console for scripts: statements come from the command line or a pipe, and results go out bare.
#pragma once

#include "bindings/runtime/runtime.h"
#include "host/console/client.h"

// Runs the statements up to the first that fails. With none, runs all of standard input.
// Returns the exit status.
int batch_run(Client *client, TextList statements, bool wants_json);
