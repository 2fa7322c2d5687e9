#include "host/console/statement.h"

#include "core/base/text.h"

#include <lauxlib.h>
#include <string.h>

typedef enum Syntax { SYNTAX_WHOLE, SYNTAX_UNFINISHED, SYNTAX_WRONG } Syntax;

static Syntax check_syntax(lua_State *L, const char *code, size_t size)
{
    int status = luaL_loadbufferx(L, code, size, "=", "t");
    if (status == LUA_OK) {
        return SYNTAX_WHOLE;
    }
    bool has_met_end = status == LUA_ERRSYNTAX && keel_text_ends_with(lua_tostring(L, -1), "<eof>");
    return has_met_end ? SYNTAX_UNFINISHED : SYNTAX_WRONG;
}

bool statement_is_unfinished(const KeelBuffer *text)
{
    lua_State *L = luaL_newstate();
    if (!L) {
        return false;
    }
    KeelBuffer returned = {.memory = text->memory};
    keel_buffer_append_text(&returned, "return ");
    keel_buffer_append(&returned, keel_buffer_text(text), text->size);
    Syntax expression = check_syntax(L, keel_buffer_text(&returned), returned.size);
    Syntax chunk = check_syntax(L, keel_buffer_text(text), text->size);
    keel_buffer_free(&returned);
    lua_close(L);
    return expression != SYNTAX_WHOLE && chunk != SYNTAX_WHOLE &&
           (expression == SYNTAX_UNFINISHED || chunk == SYNTAX_UNFINISHED);
}

bool statement_is_blank(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '\0';
}
