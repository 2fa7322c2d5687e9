// Where a statement ends. The client decides this itself, so that typing never waits for the game.
#pragma once

#include "core/base/buffer.h"

// Whether the text is the start of a Lua expression or chunk, and needs more lines.
bool statement_is_unfinished(const KeelBuffer *text);

bool statement_is_blank(const char *text);
