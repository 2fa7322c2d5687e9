// The one line on which a terminal shows loading. It is drawn on standard error, from the cursor
// on, and leaves the cursor where it was, so erasing it leaves no trace.
#pragma once

#include "core/base/buffer.h"

// A change of the line, small enough for a pipe to carry whole.
typedef struct ProgressRecord {
    bool is_active;
    double fraction;
    char text[496];
} ProgressRecord;

typedef struct ProgressLine {
    int relay;         // a pipe for ProgressRecords, if another process draws the line; else -1
    bool has_terminal; // without one it never becomes active
    bool is_active;
    KeelBuffer text;
    double fraction;
    KeelBuffer shown; // what the terminal shows; empty once erased
} ProgressLine;

ProgressLine progress_line_make(KeelMemory *memory, bool has_terminal);
void progress_line_free(ProgressLine *line);

// Says what to draw next. A fraction below 0 is unknown, and a NULL text ends the line.
void progress_line_set(ProgressLine *line, const char *text, double fraction);

// Both write only if that changes what is shown. Erase before any other output.
void progress_line_draw(ProgressLine *line);
void progress_line_erase(ProgressLine *line);

// Appends the line as plain text that fits the terminal, for one who draws it elsewhere.
void progress_line_compose(KeelBuffer *out, const ProgressLine *line);
