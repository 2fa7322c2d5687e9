#include "bindings/library/polling.h"

#include "bindings/vm/heap.h"

enum { LIST = 1, ORDER = 2 };
enum { READS = 1, WRITES = 2, MEASURES = 4 };

// Lua 5.4.4 and older blame the list for a bad position in table.remove.
enum { REMOVE_BLAMES = LUA_VERSION_RELEASE_NUM > 50404 ? 2 : 1 };

// Any value will do for a table if it has the metamethods for its uses.
static void check_list(lua_State *L, int argument, int uses)
{
    static const char *const metamethods[] = {"__index", "__newindex", "__len"};
    if (lua_istable(L, argument)) {
        return;
    }
    for (int i = 0; i < 3; i++) {
        if (uses & (1 << i)) {
            if (luaL_getmetafield(L, argument, metamethods[i]) == LUA_TNIL) {
                luaL_checktype(L, argument, LUA_TTABLE);
            }
            lua_pop(L, 1);
        }
    }
}

static lua_Integer check_length(lua_State *L, int uses)
{
    check_list(L, LIST, uses | MEASURES);
    return luaL_len(L, LIST);
}

static inline void copy_item(lua_State *L, lua_Integer from, int target, lua_Integer to)
{
    interrupt_poll(L);
    lua_geti(L, LIST, from);
    lua_seti(L, target, to);
}

static int table_insert(lua_State *L)
{
    lua_Unsigned end = (lua_Unsigned)check_length(L, READS | WRITES) + 1;
    lua_Integer position = (lua_Integer)end;
    int argument_count = lua_gettop(L);
    if (argument_count == 3) {
        position = luaL_checkinteger(L, 2);
        luaL_argcheck(L, (lua_Unsigned)position - 1 < end, 2, "position out of bounds");
    } else if (argument_count != 2) {
        return luaL_error(L, "wrong number of arguments to 'insert'");
    }
    for (lua_Integer gap = (lua_Integer)end; gap > position; gap--) {
        copy_item(L, gap - 1, LIST, gap);
    }
    lua_seti(L, LIST, position);
    return 0;
}

static int table_remove(lua_State *L)
{
    lua_Integer length = check_length(L, READS | WRITES);
    lua_Integer gap = luaL_optinteger(L, 2, length);
    luaL_argcheck(L, gap == length || (lua_Unsigned)gap - 1 <= (lua_Unsigned)length, REMOVE_BLAMES,
                  "position out of bounds");
    lua_geti(L, LIST, gap);
    for (; gap < length; gap++) {
        copy_item(L, gap + 1, LIST, gap);
    }
    lua_pushnil(L);
    lua_seti(L, LIST, gap);
    return 1;
}

static int table_move(lua_State *L)
{
    lua_Integer first = luaL_checkinteger(L, 2);
    lua_Integer last = luaL_checkinteger(L, 3);
    lua_Integer to = luaL_checkinteger(L, 4);
    int target = lua_isnoneornil(L, 5) ? LIST : 5;
    check_list(L, LIST, READS);
    check_list(L, target, WRITES);
    if (first <= last) {
        lua_Unsigned distance = (lua_Unsigned)last - (lua_Unsigned)first;
        luaL_argcheck(L, distance < LUA_MAXINTEGER, 3, "too many elements to move");
        lua_Integer span = (lua_Integer)distance;
        luaL_argcheck(L, to <= LUA_MAXINTEGER - span, 4, "destination wrap around");
        bool goes_backwards =
            to > first && to <= last && (target == LIST || lua_compare(L, LIST, target, LUA_OPEQ));
        for (lua_Integer i = 0; i <= span; i++) {
            lua_Integer offset = goes_backwards ? span - i : i;
            copy_item(L, first + offset, target, to + offset);
        }
    }
    lua_pushvalue(L, target);
    return 1;
}

static int table_concat(lua_State *L)
{
    lua_Integer length = check_length(L, READS);
    size_t separator_size = 0;
    const char *separator = luaL_optlstring(L, 2, "", &separator_size);
    lua_Integer first = luaL_optinteger(L, 3, 1);
    lua_Integer last = luaL_optinteger(L, 4, length);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (lua_Integer i = first; i <= last; i++) {
        interrupt_poll(L);
        int type = lua_geti(L, LIST, i);
        if (type != LUA_TSTRING && type != LUA_TNUMBER) {
            return luaL_error(L, "invalid value (%s) at index %I in table for 'concat'",
                              lua_typename(L, type), i);
        }
        luaL_addvalue(&out);
        if (i == last) {
            break;
        }
        luaL_addlstring(&out, separator, separator_size);
    }
    luaL_pushresult(&out);
    return 1;
}

static int table_unpack(lua_State *L)
{
    lua_Integer first = luaL_optinteger(L, 2, 1);
    lua_Integer last = lua_isnoneornil(L, 3) ? luaL_len(L, LIST) : luaL_checkinteger(L, 3);
    if (first > last) {
        return 0;
    }
    lua_Unsigned span = (lua_Unsigned)last - (lua_Unsigned)first;
    KeelStatus status = span < INT_MAX ? heap_grow_stack(L, (int)span + 1) : KEEL_TOO_LARGE;
    if (status != KEEL_OK) {
        return luaL_error(L, "%s",
                          status == KEEL_TOO_LARGE ? "too many results to unpack"
                                                   : keel_status_text(status));
    }
    for (int i = 0; i <= (int)span; i++) {
        interrupt_poll(L);
        lua_geti(L, LIST, first + i);
    }
    return (int)span + 1;
}

// A quicksort around the median of three. It compares the same pairs in the same order as Lua's,
// so that ties end up alike. Lua's own with a polling comparison would pay a call for each pair.

typedef struct Sort {
    lua_State *L;
    bool has_order;
    uint64_t scatter; // 0 until a split has been lopsided; then it picks the pivots
} Sort;

// The stack slots of the items in hand.
enum { PIVOT = 3, LEFT = 4, RIGHT = 5 };
enum { LONG_RANGE = 100, LOPSIDED = 128 };

static inline bool precedes(const Sort *sort, int slot, int other_slot)
{
    lua_State *L = sort->L;
    interrupt_poll(L);
    if (!sort->has_order) {
        return lua_compare(L, slot, other_slot, LUA_OPLT);
    }
    lua_pushvalue(L, ORDER);
    lua_pushvalue(L, slot);
    lua_pushvalue(L, other_slot);
    lua_call(L, 2, 1);
    bool answer = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return answer;
}

// Pops two items: the upper into `position`, and the lower into `other_position`.
static void store_pair(lua_State *L, lua_Integer position, lua_Integer other_position)
{
    lua_seti(L, LIST, position);
    lua_seti(L, LIST, other_position);
}

static void order_ends(const Sort *sort, lua_Integer low, lua_Integer high)
{
    lua_geti(sort->L, LIST, low);
    lua_geti(sort->L, LIST, high);
    if (precedes(sort, LEFT, PIVOT)) {
        store_pair(sort->L, low, high);
    }
    lua_settop(sort->L, ORDER);
}

static void order_middle(const Sort *sort, lua_Integer low, lua_Integer middle, lua_Integer high)
{
    lua_State *L = sort->L;
    lua_geti(L, LIST, middle);
    lua_geti(L, LIST, low);
    if (precedes(sort, PIVOT, LEFT)) {
        store_pair(L, middle, low);
        return;
    }
    lua_pop(L, 1);
    lua_geti(L, LIST, high);
    if (precedes(sort, LEFT, PIVOT)) {
        store_pair(L, middle, high);
    }
    lua_settop(L, ORDER);
}

static void pass_item(lua_State *L, bool has_overrun)
{
    if (has_overrun) {
        luaL_error(L, "invalid order function for sorting");
    }
    lua_pop(L, 1);
}

// Splits the range around the item at `middle`, and says where that ends up.
static lua_Integer split(const Sort *sort, lua_Integer low, lua_Integer middle, lua_Integer high)
{
    lua_State *L = sort->L;
    lua_Integer parked = high - 1;
    lua_geti(L, LIST, middle);
    lua_pushvalue(L, PIVOT);
    lua_geti(L, LIST, parked);
    store_pair(L, middle, parked);
    for (lua_Integer left = low + 1, right = parked - 1;; left++, right--) {
        for (lua_geti(L, LIST, left); precedes(sort, LEFT, PIVOT); lua_geti(L, LIST, ++left)) {
            pass_item(L, left == parked);
        }
        for (lua_geti(L, LIST, right); precedes(sort, PIVOT, RIGHT); lua_geti(L, LIST, --right)) {
            pass_item(L, right < left);
        }
        if (right < left) {
            lua_pop(L, 1);
            store_pair(L, parked, left);
            return left;
        }
        store_pair(L, left, right);
    }
}

static lua_Integer choose_middle(const Sort *sort, lua_Integer low, lua_Integer high)
{
    if (sort->scatter == 0 || high - low < LONG_RANGE) {
        return (low + high) / 2;
    }
    lua_Integer quarter = (high - low) / 4;
    return low + quarter + (lua_Integer)(sort->scatter >> 32) % (2 * quarter);
}

// Only the smaller side is a call, which keeps the depth below 32.
static void sort_range(Sort sort, lua_Integer low, lua_Integer high)
{
    while (low < high) {
        order_ends(&sort, low, high);
        if (high - low == 1) {
            return;
        }
        lua_Integer middle = choose_middle(&sort, low, high);
        order_middle(&sort, low, middle, high);
        if (high - low == 2) {
            return;
        }
        middle = split(&sort, low, middle, high);
        lua_Integer smaller = middle - low < high - middle ? middle - low : high - middle;
        if (smaller < high - middle) {
            sort_range(sort, low, middle - 1);
            low = middle + 1;
        } else {
            sort_range(sort, middle + 1, high);
            high = middle - 1;
        }
        if ((high - low) / LOPSIDED > smaller) {
            sort.scatter = (sort.scatter + (uint64_t)high) * UINT64_C(0x9e3779b97f4a7c15);
        }
    }
}

static int table_sort(lua_State *L)
{
    lua_Integer length = check_length(L, READS | WRITES);
    if (length > 1) {
        luaL_argcheck(L, length < INT_MAX, LIST, "array too big");
        Sort sort = {.L = L, .has_order = !lua_isnoneornil(L, ORDER)};
        if (sort.has_order) {
            luaL_checktype(L, ORDER, LUA_TFUNCTION);
        }
        lua_settop(L, ORDER);
        sort_range(sort, 1, length);
    }
    return 0;
}

void polling_table_open(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"insert", table_insert},
        {"remove", table_remove},
        {"move", table_move},
        {"concat", table_concat},
        {"unpack", table_unpack},
        {"sort", table_sort},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
