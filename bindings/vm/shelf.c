#include "bindings/vm/shelf.h"

#include "bindings/vm/arguments.h"

static int never_called(lua_State *L)
{
    (void)L;
    return 0;
}

void shelf_open(lua_State *L, Shelf *shelf)
{
    *shelf = (Shelf){.pages = lua_newthread(L)};
    lua_rawsetp(L, LUA_REGISTRYINDEX, shelf);
}

// Making the closure may run finalizers. They leave the shelf alone, since Keel raises within one.
static void add_page(lua_State *L, Shelf *shelf)
{
    enum { PAGE_AND_VALUE = 2 };
    check_stack(L, SHELF_PAGE_SIZE, NULL);
    check_memory(L, lua_checkstack(shelf->pages, PAGE_AND_VALUE));
    int first = (lua_gettop(shelf->pages) + 1) * SHELF_PAGE_SIZE;
    for (int i = 1; i < SHELF_PAGE_SIZE; i++) {
        lua_pushinteger(L, first + i);
    }
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, never_called, SHELF_PAGE_SIZE);
    lua_xmove(L, shelf->pages, 1);
    shelf->first_free = first;
}

// Pops the value from the pages' own stack.
static void store(const Shelf *shelf, int place)
{
    lua_setupvalue(shelf->pages, place / SHELF_PAGE_SIZE, place % SHELF_PAGE_SIZE + 1);
}

int shelf_put(lua_State *L, Shelf *shelf)
{
    if (shelf->first_free == 0) {
        add_page(L, shelf);
    }
    int place = shelf->first_free;
    shelf_push(shelf->pages, shelf, place);
    shelf->first_free = (int)lua_tointeger(shelf->pages, -1);
    lua_pop(shelf->pages, 1);
    lua_xmove(L, shelf->pages, 1);
    store(shelf, place);
    return place;
}

void shelf_drop(Shelf *shelf, int *place)
{
    if (*place != 0) {
        lua_pushinteger(shelf->pages, shelf->first_free);
        store(shelf, *place);
        shelf->first_free = *place;
        *place = 0;
    }
}

ShelfAddress shelf_address(const Shelf *shelf, int place)
{
    int page = place / SHELF_PAGE_SIZE;
    return (ShelfAddress){lua_topointer(shelf->pages, page),
                          lua_upvalueid(shelf->pages, page, place % SHELF_PAGE_SIZE + 1)};
}
