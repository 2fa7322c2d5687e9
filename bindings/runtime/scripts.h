// Compiling and running a package's scripts.
#pragma once

#include "bindings/runtime/package.h"

// A file that a package's state has compiled. It lives as long as the package.
typedef struct Script {
    KeelLink link;        // in the package's `loaded_scripts`, once it has run to its end
    const char *name;     // as errors show it
    const char *module;   // its key in package.loaded, or NULL
    KeelFiles *files;     // retained; NULL for a lone script, whose name is its path
    const KeelFile *file; // among them
    uint64_t loaded_hash; // of the text that last ran to its end
    uint64_t tried_hash;  // of the text that was last compiled
    char *failure;        // why its present text did not reload, or NULL
} Script;

// Appends the script's present text.
KeelStatus script_read(const Package *package, const Script *script, KeelBuffer *text,
                       KeelError *error);

// Pushes the script's present text as a function, or raises.
void script_push_again(lua_State *L, Script *script);

// The same for a game that is a lone script, which counts as loaded from then on.
void script_push_lone(lua_State *L);

// Runs the function on top of the stack as a task that is its file's top level, with the command
// line's arguments. `wrapper`, unless NULL, runs in its place and is given it as first argument.
void script_spawn(lua_State *L, lua_CFunction wrapper);

void scripts_free(Package *package);

// Pushes a file of `owner` as a function of the state `L`, or raises. A BOM and a #! line are
// skipped, and bytecode is refused.
void script_push(lua_State *L, Package *owner, const char *path);
void script_push_file(lua_State *L, Package *owner, const KeelFile *file);

// The same for a script's text, which errors will call `name`.
void script_push_text(lua_State *L, const char *text, size_t size, const char *name);

// The name of the file that the function at `index` comes from. It lives as long as the package.
const char *script_name(lua_State *L, int index);

// Calls the function below the arguments as the top level of its file, like lua_call, so that the
// registry knows what that file added.
void script_run_top_level(lua_State *L, int argument_count, int result_count);

// The same as a function, whose first argument is the file's.
int script_top_level(lua_State *L);

// Until the running C function ends, what is added belongs to the file `name`. Inserts a
// to-be-closed value at `index`.
void script_enter_file(lua_State *L, const char *name, int index);
