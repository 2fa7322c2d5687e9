// Pages of settings for scripts: as tables, and as text.
#pragma once

#include "bindings/vm/vm.h"
#include "core/settings/pages.h"

// Pushes a userdata that owns the pages. They are good until a script runs.
const KeelPages *push_arranged_pages(lua_State *L, KeelPageFilter filter);

// Pushes a list of keel.SettingsPage.
void push_page_tables(lua_State *L, const KeelPages *pages);

// Pushes the text that print_pages prints, above other slots that must stay on the stack.
KeelStatus push_listed_pages(lua_State *L, const char *package, const char *name, KeelError *error);

// Prints the page of that name, else that of the block with that id, or with NULL every page.
// A bare id is one of `package`. KEEL_NOT_FOUND suggests the nearest name.
KeelStatus print_pages(lua_State *L, const char *package, const char *name, KeelError *error);
