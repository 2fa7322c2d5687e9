// The functions of keel.world that find actors by place, and those that work on lists of them.
#pragma once

#include "bindings/world/actors.h"

extern const luaL_Reg query_functions[];
extern const luaL_Reg bulk_functions[];

// Raises unless the item of the list at `list` is an actor that is still there. `what` names the
// list in the error, which blames `argument`.
KeelActorId check_listed_actor(lua_State *L, int list, lua_Integer item, int argument,
                               const char *what);

// Clears what follows the first `count` items, which are not nil, of the list at an absolute index.
void cut_list(lua_State *L, int list, size_t count);

// The fastest function that does to this list what lua_rawseti does.
typedef void (*StoreItem)(lua_State *L, int list, lua_Integer item);
StoreItem raw_store_for(lua_State *L, int list);
