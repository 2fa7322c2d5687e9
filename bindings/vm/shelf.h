// Lua values that C holds on to, by number, as with luaL_ref. The shelf grows a page at a time, so
// a million values cause no long frame, and it can say where one lies, for prefetching.
#pragma once

#include <lua.h>

// A page is a C closure, whose upvalues are its places: Lua gives no address within a table.
enum { SHELF_PAGE_SIZE = 128 };

typedef struct Shelf {
    lua_State *pages; // never runs: its stack holds them, so a place's page is at place / size
    int first_free;   // 0 for none. Each free place holds the number of the next
} Shelf;

// These two may raise.
void shelf_open(lua_State *L, Shelf *shelf);

// Pops a value and returns its place, which is never 0.
int shelf_put(lua_State *L, Shelf *shelf);

// Frees a place and sets it to 0. Harmless on 0.
void shelf_drop(Shelf *shelf, int *place);

static inline void shelf_push(lua_State *L, const Shelf *shelf, int place)
{
    lua_getupvalue(shelf->pages, place / SHELF_PAGE_SIZE, place % SHELF_PAGE_SIZE + 1);
    lua_xmove(shelf->pages, L, 1);
}

// What a push of the place will read. Only for prefetching.
typedef struct ShelfAddress {
    const void *page;
    const void *place;
} ShelfAddress;

ShelfAddress shelf_address(const Shelf *shelf, int place);
