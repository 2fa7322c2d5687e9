// The modules that every runtime has.
#pragma once

#include "bindings/runtime/module.h"

extern const Module app_module;
extern const Module clock_module;
extern const Module component_changes_module;
extern const Module console_module;
extern const Module debugger_module;
extern const Module files_module;
extern const Module grid_module;
extern const Module handle_module;
extern const Module json_module;
extern const Module log_module;
extern const Module messages_module;
extern const Module mods_module;
extern const Module prefab_module;
extern const Module profile_module;
extern const Module settings_module;
extern const Module structs_module;
extern const Module tags_module;
extern const Module task_module;
extern const Module world_module;

// Ends with NULL.
extern const Module *const standard_modules[];
