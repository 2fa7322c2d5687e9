#include "bindings/library/polling.h"
#include "bindings/vm/arguments.h"
#include "core/pattern/pattern.h"

#include <string.h>

enum { SUBJECT = 1, PATTERN = 2, REPLACEMENT = 3 };
enum { BYTES_BETWEEN_POLLS = 1 << 16 };

typedef struct Iteration {
    KeelMatcher matcher;
    const char *from; // NULL if that is beyond the subject
    const char *last_end;
} Iteration;

static bool should_stop(void *vm)
{
    return interrupt_is_unwinding(vm);
}

// Member by member, because clearing the captures would take as long as a short match.
static void check_matcher(lua_State *L, KeelMatcher *matcher)
{
    size_t size = 0;
    matcher->subject = luaL_checklstring(L, SUBJECT, &size);
    matcher->subject_end = matcher->subject + size;
    matcher->pattern = luaL_checklstring(L, PATTERN, &size);
    matcher->pattern_end = matcher->pattern + size;
    matcher->should_stop = should_stop;
    matcher->context = vm_of(L);
    matcher->credit = 0;
}

// Where argument 3 says to begin, or NULL if that is beyond the subject's end.
static const char *check_start(lua_State *L, const KeelMatcher *matcher)
{
    lua_Integer size = matcher->subject_end - matcher->subject;
    lua_Integer position = luaL_optinteger(L, 3, 1);
    if (position > 0) {
        return position - 1 > size ? NULL : matcher->subject + (position - 1);
    }
    return position == 0 || position < -size ? matcher->subject : matcher->subject_end + position;
}

static bool take_anchor(KeelMatcher *matcher)
{
    bool is_anchored = *matcher->pattern == '^';
    matcher->pattern += is_anchored;
    return is_anchored;
}

static bool check_found(lua_State *L, const KeelMatcher *matcher, KeelMatch result)
{
    static const char *const faults[] = {
        [KEEL_MATCH_TOO_COMPLEX] = "pattern too complex",
        [KEEL_MATCH_TOO_MANY_CAPTURES] = "too many captures",
        [KEEL_MATCH_LONE_ESCAPE] = "malformed pattern (ends with '%')",
        [KEEL_MATCH_OPEN_SET] = "malformed pattern (missing ']')",
        [KEEL_MATCH_BAD_BALANCE] = "malformed pattern (missing arguments to '%b')",
        [KEEL_MATCH_BAD_FRONTIER] = "missing '[' after '%f' in pattern",
        [KEEL_MATCH_BAD_CLOSE] = "invalid pattern capture",
    };
    if (result == KEEL_MATCH_STOPPED) {
        interrupt_raise(L);
    } else if (result == KEEL_MATCH_BAD_REFERENCE) {
        luaL_error(L, "invalid capture index %%%d", matcher->bad_reference);
    } else if (faults[result]) {
        luaL_error(L, "%s", faults[result]);
    }
    return result == KEEL_MATCH_FOUND;
}

// In a pattern without captures, the whole match stands for the first.
static const KeelCapture *check_capture(lua_State *L, const KeelMatcher *matcher, int index)
{
    if (index >= matcher->capture_count) {
        if (index > 0) {
            luaL_error(L, "invalid capture index %%%d", index + 1);
        }
        return &matcher->whole;
    }
    if (!matcher->captures[index].end) {
        luaL_error(L, "unfinished capture");
    }
    return &matcher->captures[index];
}

static void push_capture(lua_State *L, const KeelMatcher *matcher, const KeelCapture *capture)
{
    if (capture->is_position) {
        lua_pushinteger(L, capture->start - matcher->subject + 1);
    } else {
        lua_pushlstring(L, capture->start, (size_t)(capture->end - capture->start));
    }
}

static int push_captures(lua_State *L, const KeelMatcher *matcher, int at_least)
{
    int count = matcher->capture_count > at_least ? matcher->capture_count : at_least;
    if (count > LUA_MINSTACK / 2) {
        check_stack(L, count, "too many captures");
    }
    for (int i = 0; i < count; i++) {
        push_capture(L, matcher, check_capture(L, matcher, i));
    }
    return count;
}

static bool is_plain(const KeelMatcher *matcher)
{
    for (const char *part = matcher->pattern; part < matcher->pattern_end; part++) {
        part += strcspn(part, "$%(*+-.?[^");
        if (*part != '\0') {
            return false;
        }
    }
    return true;
}

static bool search(lua_State *L, KeelMatcher *matcher, const char *from)
{
    bool is_anchored = take_anchor(matcher);
    return check_found(L, matcher, keel_pattern_search(matcher, from, is_anchored, NULL));
}

static bool search_plain(lua_State *L, KeelMatcher *matcher, const char *from)
{
    return check_found(L, matcher, keel_pattern_search_plain(matcher, from));
}

static int string_find(lua_State *L)
{
    KeelMatcher matcher;
    check_matcher(L, &matcher);
    const char *from = check_start(L, &matcher);
    bool is_literal = lua_toboolean(L, 4) || is_plain(&matcher);
    if (!from || !(is_literal ? search_plain(L, &matcher, from) : search(L, &matcher, from))) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, matcher.whole.start - matcher.subject + 1);
    lua_pushinteger(L, matcher.whole.end - matcher.subject);
    return 2 + push_captures(L, &matcher, 0);
}

static int string_match(lua_State *L)
{
    KeelMatcher matcher;
    check_matcher(L, &matcher);
    const char *from = check_start(L, &matcher);
    if (from && search(L, &matcher, from)) {
        return push_captures(L, &matcher, 1);
    }
    lua_pushnil(L);
    return 1;
}

static int next_match(lua_State *L)
{
    Iteration *iteration = lua_touserdata(L, lua_upvalueindex(3));
    KeelMatcher *matcher = &iteration->matcher;
    if (!iteration->from) {
        return 0;
    }
    KeelMatch result = keel_pattern_search(matcher, iteration->from, false, iteration->last_end);
    if (!check_found(L, matcher, result)) {
        return 0;
    }
    iteration->from = matcher->whole.end;
    iteration->last_end = matcher->whole.end;
    return push_captures(L, matcher, 1);
}

static int string_gmatch(lua_State *L)
{
    KeelMatcher matcher;
    check_matcher(L, &matcher);
    const char *from = check_start(L, &matcher);
    lua_settop(L, PATTERN); // the closure keeps both strings alive
    Iteration *iteration = lua_newuserdatauv(L, sizeof *iteration, 0);
    memcpy(&iteration->matcher, &matcher, offsetof(KeelMatcher, whole));
    iteration->from = from;
    iteration->last_end = NULL;
    lua_pushcclosure(L, next_match, 3);
    return 1;
}

static void add_span(luaL_Buffer *out, const char *start, const char *end)
{
    if (start < end) {
        luaL_addlstring(out, start, (size_t)(end - start));
    }
}

static void add_escape(luaL_Buffer *out, const KeelMatcher *matcher, char code)
{
    lua_State *L = out->L;
    if (code == '%') {
        luaL_addchar(out, '%');
        return;
    }
    if (code < '0' || code > '9') {
        luaL_error(L, "invalid use of '%%' in replacement string");
    }
    const KeelCapture *capture =
        code == '0' ? &matcher->whole : check_capture(L, matcher, code - '1');
    if (capture->is_position) {
        push_capture(L, matcher, capture);
        luaL_addvalue(out);
    } else {
        add_span(out, capture->start, capture->end);
    }
}

static void add_template(luaL_Buffer *out, const KeelMatcher *matcher)
{
    size_t size = 0;
    const char *rest = lua_tolstring(out->L, REPLACEMENT, &size);
    const char *end = rest + size;
    for (const char *escape = NULL; (escape = memchr(rest, '%', (size_t)(end - rest)));) {
        interrupt_poll(out->L);
        add_span(out, rest, escape);
        add_escape(out, matcher, escape[1]);
        rest = escape + 2;
    }
    add_span(out, rest, end);
}

// Adds what the function or table gives for the match. False if that says to keep the match.
static bool add_answer(luaL_Buffer *out, const KeelMatcher *matcher, int type)
{
    lua_State *L = out->L;
    if (type == LUA_TFUNCTION) {
        lua_pushvalue(L, REPLACEMENT);
        lua_call(L, push_captures(L, matcher, 1), 1);
    } else {
        push_capture(L, matcher, check_capture(L, matcher, 0));
        lua_gettable(L, REPLACEMENT);
    }
    if (!lua_toboolean(L, -1)) {
        lua_pop(L, 1);
        add_span(out, matcher->whole.start, matcher->whole.end);
        return false;
    }
    if (!lua_isstring(L, -1)) {
        luaL_error(L, "invalid replacement value (a %s)", luaL_typename(L, -1));
    }
    luaL_addvalue(out);
    return true;
}

static int string_gsub(lua_State *L)
{
    KeelMatcher matcher;
    check_matcher(L, &matcher);
    int type = lua_type(L, REPLACEMENT);
    lua_Integer most = luaL_optinteger(L, 4, LUA_MAXINTEGER);
    bool is_template = type == LUA_TSTRING || type == LUA_TNUMBER;
    luaL_argexpected(L, is_template || type == LUA_TFUNCTION || type == LUA_TTABLE, REPLACEMENT,
                     "string/function/table");
    bool is_anchored = take_anchor(&matcher);
    most = is_anchored && most > 1 ? 1 : most;

    luaL_Buffer out;
    luaL_buffinit(L, &out);
    const char *rest = matcher.subject;
    bool has_changed = false;
    lua_Integer count = 0;
    for (; count < most; count++) {
        interrupt_poll(L);
        KeelMatch result = keel_pattern_search(&matcher, rest, is_anchored, count ? rest : NULL);
        if (!check_found(L, &matcher, result)) {
            break;
        }
        add_span(&out, rest, matcher.whole.start);
        if (is_template) {
            add_template(&out, &matcher);
        }
        has_changed |= is_template || add_answer(&out, &matcher, type);
        rest = matcher.whole.end;
    }
    if (has_changed) {
        add_span(&out, rest, matcher.subject_end);
        luaL_pushresult(&out);
    } else {
        lua_pushvalue(L, SUBJECT);
    }
    lua_pushinteger(L, count);
    return 2;
}

// Repeats the first `period` bytes until `total` are there.
static void fill(lua_State *L, char *bytes, size_t period, size_t total)
{
    size_t stride = period;
    for (size_t done = period; done < total;) {
        interrupt_poll(L);
        size_t size = total - done < stride ? total - done : stride;
        memcpy(bytes + done, bytes, size);
        done += size;
        stride = stride < BYTES_BETWEEN_POLLS ? done : stride;
    }
}

static int string_rep(lua_State *L)
{
    size_t size = 0;
    size_t separator_size = 0;
    const char *text = luaL_checklstring(L, 1, &size);
    lua_Integer count = luaL_checkinteger(L, 2);
    const char *separator = luaL_optlstring(L, 3, "", &separator_size);
    size_t period = size + separator_size;
    if (count <= 0 || period == 0) {
        lua_pushliteral(L, "");
        return 1;
    }
    if (period > (size_t)(INT_MAX / count)) {
        return luaL_error(L, "resulting string too large");
    }
    size_t total = period * (size_t)count - separator_size;
    luaL_Buffer out;
    char *bytes = luaL_buffinitsize(L, &out, total);
    memcpy(bytes, text, size);
    if (count > 1) {
        memcpy(bytes + size, separator, separator_size);
        fill(L, bytes, period, total);
    }
    luaL_pushresultsize(&out, total);
    return 1;
}

void polling_string_open(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"find", string_find}, {"match", string_match}, {"gmatch", string_gmatch},
        {"gsub", string_gsub}, {"rep", string_rep},     {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
