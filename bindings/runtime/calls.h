// A synchronous call into another package, with copied arguments and results.
#pragma once

#include "bindings/runtime/callbacks.h"

enum { CALL_DEPTH_LIMIT = 64 };

typedef struct PackageCall {
    Package *callee;  // may be the caller's own, or stopped
    const char *name; // of the function, for errors; it lasts as long as the call

    // Runs in the callee and may raise. Pushes the function and then any arguments that go before
    // the copied ones, and returns how many of those there are.
    PushArguments push;
    void *context;

    bool is_unasked;   // the callee put itself in the way, as a hook does
    bool is_passed_on; // the caller is a hook that lets its own caller's call go on
} PackageCall;

// Calls with copies of the stack from `first` up, pushes copies of the results, and returns how
// many. The function cannot wait. Its error is raised here, as text with its file and line. So is
// a callee that has stopped, before or during the call, and a chain of calls that is too deep.
int package_call(lua_State *L, int first, PackageCall call);

// Whether the report is of an error that a mod raised, and that came to others through an unasked
// call. The game has not failed by leaving that uncaught.
bool call_excuses(const Runtime *runtime, const char *report);
