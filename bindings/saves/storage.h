// keel.storage, and what is remembered of it for packages that cannot speak for themselves.
#pragma once

#include "bindings/runtime/registry.h"

// Its state belongs to storage.c.
extern const Module storage_module;

// A PushArguments: the version that the calling package had in the save just read, or nil.
int push_saved_version(lua_State *L, void *unused);

// Runs the save.on_read callbacks of a mod that has loaded late, if storage was kept for it.
void storage_announce_kept(Package *mod);
