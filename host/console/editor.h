// Edits one whole statement at a time. libedit supplies the keys, the history and the terminal's
// modes. It neither reads nor draws, since it could not do so among a game's output.
#pragma once

#include "host/platform/platform.h"

typedef struct Editor Editor;

// A statement as it stands.
typedef struct Draft {
    KeelBuffer text;
    size_t cursor;     // in bytes
    KeelBuffer search; // the line that shows a search of the history, or empty
} Draft;

typedef struct EditorHooks {
    void *context;
    int32_t (*read_key)(void *context); // a character, or -1 to give up the statement
    void (*complete)(void *context);
    void (*clear_screen)(void *context);
} EditorHooks;

// Takes over the terminal until it is closed. NULL once the reason has been logged.
Editor *editor_open(Host *host, EditorHooks hooks);
void editor_close(Editor *editor);

// The finished statement that was entered, or NULL if it was given up.
const Draft *editor_read(Editor *editor);

// What is being typed. A draft is good until the next call on the editor.
const Draft *editor_draft(Editor *editor);

// Puts `text` in place of the `size` bytes before the cursor.
void editor_replace(Editor *editor, size_t size, const char *text);
