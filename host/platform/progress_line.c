#include "host/platform/progress_line.h"

#include "core/base/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>
#include <uv.h>

#define ERASE_REST "\033[K"
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum {
    USUAL_WIDTH = 80,
    BAR_CELLS = 20,
    BAR_TRIM = sizeof "[] 100% " - 1,
    THROBBER_CELLS = 3,
    THROB_NANOSECONDS = 100 * 1000 * 1000,
};

static int terminal_width(void)
{
    struct winsize size = {0};
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return is_known ? size.ws_col : USUAL_WIDTH;
}

static void append_bar(KeelBuffer *out, int cells, double fraction)
{
    bool is_known = fraction >= 0;
    int first = is_known ? 0 : (int)(uv_hrtime() / THROB_NANOSECONDS % (uint64_t)cells);
    int end = is_known ? (int)(fraction * cells) : first + THROBBER_CELLS;
    keel_buffer_append_byte(out, '[');
    for (int cell = 0; cell < cells; cell++) {
        keel_buffer_append_byte(out, cell >= first && cell < end ? '#' : '.');
    }
    if (is_known) {
        keel_buffer_format(out, "] %3d%% ", (int)(fraction * 100 + 1e-9));
    } else {
        keel_buffer_append_text(out, "]      ");
    }
}

// `text` is escaped, and so is valid UTF-8.
static void append_to_fit(KeelBuffer *out, const char *text, int columns)
{
    while (*text) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
        bool is_space = code == '\n' || code == '\t';
        columns -= is_space ? 1 : utf8proc_charwidth(code);
        if (size <= 0 || columns < 0) {
            return;
        }
        keel_buffer_append(out, is_space ? " " : text, (size_t)size);
        text += size;
    }
}

void progress_line_compose(KeelBuffer *out, const ProgressLine *line)
{
    int columns = terminal_width() - 1;
    int cells = columns / 3 < BAR_CELLS ? columns / 3 : BAR_CELLS;
    if (cells > 0 && cells + BAR_TRIM <= columns) {
        append_bar(out, cells, line->fraction);
        columns -= cells + BAR_TRIM;
    }
    append_to_fit(out, keel_buffer_text(&line->text), columns);
}

ProgressLine progress_line_make(KeelMemory *memory, bool has_terminal)
{
    return (ProgressLine){
        .relay = -1,
        .has_terminal = has_terminal,
        .text = {.memory = memory},
        .shown = {.memory = memory},
    };
}

void progress_line_free(ProgressLine *line)
{
    progress_line_set(line, NULL, 0);
}

static void relay(ProgressLine *line, const char *text, double fraction)
{
    ProgressRecord record = {.is_active = text != NULL, .fraction = fraction};
    (void)snprintf(record.text, sizeof record.text, "%s", text ? text : "");
    if (write(line->relay, &record, sizeof record) < 0) {
        line->relay = -1;
    }
}

void progress_line_set(ProgressLine *line, const char *text, double fraction)
{
    if (line->relay >= 0) {
        relay(line, text, fraction);
    }
    keel_buffer_free(&line->text);
    line->is_active = line->has_terminal && text;
    line->fraction = fraction > 1 ? 1 : fraction;
    if (line->is_active) {
        keel_text_escape(&line->text, text, strlen(text));
    } else {
        progress_line_erase(line);
    }
}

void progress_line_draw(ProgressLine *line)
{
    if (!line->is_active) {
        return;
    }
    KeelBuffer next = {.memory = line->shown.memory};
    progress_line_compose(&next, line);
    if (strcmp(keel_buffer_text(&next), keel_buffer_text(&line->shown)) != 0) {
        // After an unfinished line of other output there is less room, and it must not wrap.
        fprintf(stderr, SAVE_CURSOR WRAP_OFF "%s" ERASE_REST WRAP_ON RESTORE_CURSOR,
                keel_buffer_text(&next));
    }
    keel_buffer_free(&line->shown);
    line->shown = next;
}

void progress_line_erase(ProgressLine *line)
{
    if (line->shown.size > 0) {
        fputs(ERASE_REST, stderr);
    }
    keel_buffer_free(&line->shown);
}
